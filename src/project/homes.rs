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

/// Our own folder for what belongs to no project.
pub fn user_config() -> Option<PathBuf> {
    Some(variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?.join("ledger"))
}

/// Our own folder for what hooks leave behind.
pub fn user_state() -> Option<PathBuf> {
    Some(variable("XDG_STATE_HOME").or_else(|| Some(home()?.join(".local/state")))?.join("ledger"))
}

/// Our own folder for what the person would miss.
pub fn user_data() -> Option<PathBuf> {
    Some(variable("XDG_DATA_HOME").or_else(|| Some(home()?.join(".local/share")))?.join("ledger"))
}

/// The folder of the ledger that holds the person's global rules.
pub fn global_ledger() -> Option<PathBuf> {
    Some(user_data()?.join("global"))
}

/// A path for people to read, with `~` for the home folder.
pub fn abbreviated(path: &Path) -> String {
    match home().and_then(|home| Some(path.strip_prefix(home).ok()?.to_owned())) {
        Some(below) => Path::new("~").join(below).display().to_string(),
        None => path.display().to_string(),
    }
}
