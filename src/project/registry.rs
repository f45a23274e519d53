//! Where this user's ledgers are: a small file for each, so that no two writers ever meet.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{DATABASE, Project, disk, homes};

/// Registers the project's ledger. If this fails, it is only missing from `--all-projects`.
pub fn add(project: &Project) {
    let Some((folder, dir)) = folder().zip(project.ledger_dir.to_str()) else { return };
    let entry = folder.join(entry_name(&project.ledger_dir));
    if !project.is_global() && !entry.exists() && disk::create_private_dir(&folder).is_ok() {
        disk::replace(&entry, dir.as_bytes()).ok();
    }
}

/// Whether a ledger was noted at this path, and not before its present folder was `born`.
pub(super) fn has_since(ledger_dir: &Path, born: Option<SystemTime>) -> bool {
    let entry = folder().and_then(|folder| folder.join(entry_name(ledger_dir)).metadata().ok());
    entry.is_some_and(|entry| entry.modified().ok() >= born)
}

fn entry_name(ledger_dir: &Path) -> String {
    blake3::hash(ledger_dir.to_string_lossy().as_bytes()).to_hex()[..16].to_owned()
}

/// The other projects whose ledgers are still there.
pub fn others(than: &Project) -> Vec<Project> {
    let entries = folder().map(|folder| disk::entries(&folder)).unwrap_or_default();
    let dirs = entries.iter().filter_map(|entry| fs::read_to_string(entry).ok()).map(PathBuf::from);
    let is_other = |dir: &PathBuf| *dir != than.ledger_dir && dir.join(DATABASE).exists();
    dirs.filter(is_other).filter_map(|dir| around(&dir)).collect()
}

fn around(ledger_dir: &Path) -> Option<Project> {
    let project = Project::discover(ledger_dir.parent()?).ok()?;
    Some(Project { ledger_dir: ledger_dir.to_owned(), ..project })
}

fn folder() -> Option<PathBuf> {
    Some(homes::user_state()?.join("projects"))
}
