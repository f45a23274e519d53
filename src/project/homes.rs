//! The person's and the clients' folders, and what the clients put in the environment.

use std::env;
use std::path::{Path, PathBuf};

/// A path from the environment; an empty variable counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn home() -> Option<PathBuf> {
    variable("HOME").or_else(|| variable("USERPROFILE"))
}

pub fn claude() -> Option<PathBuf> {
    variable("CLAUDE_CONFIG_DIR").or_else(|| Some(home()?.join(".claude")))
}

pub fn codex() -> Option<PathBuf> {
    variable("CODEX_HOME").or_else(|| Some(home()?.join(".codex")))
}

/// Our own folder for what belongs to no project.
pub fn user_config() -> Option<PathBuf> {
    Some(variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?.join("ledger"))
}

/// Our own folder for what hooks leave behind.
pub fn user_state() -> Option<PathBuf> {
    Some(variable("XDG_STATE_HOME").or_else(|| Some(home()?.join(".local/state")))?.join("ledger"))
}

/// Where Claude Code keeps the transcripts and memory of sessions started in `dir`.
pub fn claude_project(dir: &Path) -> Option<PathBuf> {
    Some(claude()?.join("projects").join(slug(dir)))
}

/// Claude Code cuts a longer slug here, and adds a hash.
pub const SLUG_CHARS: usize = 200;

/// Claude Code's name for a folder. It works in JavaScript, and so in UTF-16 units.
pub fn slug(dir: &Path) -> String {
    let path = dir.to_string_lossy();
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let slug: String =
        path.encode_utf16().map(|unit| plain(unit).map_or('-', char::from)).collect();
    if slug.len() <= SLUG_CHARS {
        return slug;
    }
    // The client adds a hash of its own here; ours only has to keep projects apart.
    format!("{}-{}", &slug[..SLUG_CHARS], &blake3::hash(path.as_bytes()).to_hex()[..8])
}

/// The session of the agent whose shell we are running in.
pub fn client_session() -> Option<String> {
    let named = |name| env::var(name).ok().filter(|session: &String| !session.is_empty());
    ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID"].into_iter().find_map(named)
}

/// A path for people to read, with `~` for the home folder.
pub fn abbreviated(path: &Path) -> String {
    match home().and_then(|home| Some(path.strip_prefix(home).ok()?.to_owned())) {
        Some(below) => Path::new("~").join(below).display().to_string(),
        None => path.display().to_string(),
    }
}
