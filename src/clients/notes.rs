//! The folder for notepads and session files.

use std::path::{Path, PathBuf};

use super::{ALL, claude};
use crate::project::homes;

/// Claude Code's folder, where people know to look. Someone who uses only other clients gets a
/// folder of ours instead, and keeps it if they take up Claude Code later.
pub fn notes_home() -> Option<PathBuf> {
    let usual = ALL[0].home()?;
    let Some(own) = homes::user_data().map(|dir| dir.join("notes")) else { return Some(usual) };
    let uses_another = || ALL.iter().any(|client| client.home().is_some_and(|home| home.is_dir()));
    Some(if own.is_dir() || (!usual.is_dir() && uses_another()) { own } else { usual })
}

/// The folder in it for the project at `root`.
pub fn project_notes(root: &Path) -> Option<PathBuf> {
    Some(claude::project_dir(&notes_home()?, root))
}
