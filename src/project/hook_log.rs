//! A short log of what went wrong in hooks, which may never say so themselves.
//!
//! It is the user's rather than the project's, since the ledger's folder may be the very fault.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{disk, homes};
use crate::model::Time;
use crate::text::{clean, clip};

const MOST_BYTES: u64 = 32 << 10;

pub fn path() -> Option<PathBuf> {
    Some(homes::user_state()?.join("hooks.log"))
}

/// The log's lines, oldest first: a time, the event, the folder and the fault.
pub fn lines() -> Vec<String> {
    let bytes = path().and_then(|path| fs::read(path).ok()).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
}

/// Gives up in silence, as there is nobody left to tell.
pub fn append(event: &str, folder: &Path, fault: &str) -> Option<()> {
    let path = path()?;
    disk::create_private_dir(path.parent()?).ok()?;
    if fs::metadata(&path).is_ok_and(|log| log.len() > MOST_BYTES) {
        let lines = lines();
        disk::replace(&path, (lines[lines.len() / 2..].join("\n") + "\n").as_bytes()).ok()?;
    }
    let entry = clip(&clean(&format!("{event} in {}: {fault}", folder.display())), 500);
    let line = format!("{} {entry}\n", Time::now().rfc3339());
    disk::private_file().append(true).open(path).ok()?.write_all(line.as_bytes()).ok()
}
