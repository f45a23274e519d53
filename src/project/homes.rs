//! The person's folders. Ours follow the XDG layout on every system.

use std::env;
use std::path::{Path, PathBuf};

/// A path from the environment; an empty variable counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn home() -> Option<PathBuf> {
    variable("HOME").or_else(|| variable("USERPROFILE"))
}

/// The home folder with its links resolved, to compare with a project's paths, which are so too.
pub fn real_home() -> Option<PathBuf> {
    dunce::canonicalize(home()?).ok()
}

/// Our own folder for what belongs to no project.
pub fn user_config() -> Option<PathBuf> {
    Some(variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?.join("ledger"))
}

/// Our own folder for what hooks leave behind.
pub fn user_state() -> Option<PathBuf> {
    Some(variable("XDG_STATE_HOME").or_else(|| Some(home()?.join(".local/state")))?.join("ledger"))
}

/// Our own folder for data that the person would not want to lose.
pub fn user_data() -> Option<PathBuf> {
    Some(variable("XDG_DATA_HOME").or_else(|| Some(home()?.join(".local/share")))?.join("ledger"))
}

/// The folder of the ledger that holds the person's global rules.
pub fn global_ledger() -> Option<PathBuf> {
    Some(user_data()?.join("global"))
}

/// A path for people to read, with `~` for the home folder.
pub fn abbreviated(path: &Path) -> String {
    let below = |home: Option<PathBuf>| Some(Path::new("~").join(path.strip_prefix(home?).ok()?));
    slashed(below(home()).or_else(|| below(real_home())).as_deref().unwrap_or(path))
}

/// The path with `/` between its parts, which git and every shell take, on Windows too.
pub fn slashed(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() }
}
