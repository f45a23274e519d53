//! The `.ledger/` of a project outside git, and telling it from one that came with a download.
//!
//! A stranger's ledger would set the rules and the settings, so only one that was made here is
//! opened. It holds a seal: its folder's birthmark, which no archive can carry over. The user's
//! state folder remembers each seal too, so that their own copy of the project still opens.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{DATABASE, Git, config, disk, homes, registry};
use crate::error::{Error, Result};

/// The second name is used when a foreign ledger has taken the first.
const NAMES: [&str; 2] = [".ledger", ".ledger-own"];

const SEAL: &str = "seal";

/// The ledger that was made in this folder. One that git tracks came with a clone.
pub fn own(root: &Path) -> Option<PathBuf> {
    let is_tracked =
        |dir: &Path| root.ancestors().find_map(Git::at).is_some_and(|git| git.may_track(dir));
    places(root).find(|dir| dir.join(DATABASE).exists() && was_made_here(dir) && !is_tracked(dir))
}

/// Where the folder's ledger is, or will be.
pub fn dir(root: &Path) -> Result<PathBuf> {
    own(root).or_else(|| places(root).find(|dir| !came_from_elsewhere(dir))).ok_or_else(|| {
        Error::failed(format!("{} in {} came from elsewhere", NAMES.join(" and "), root.display()))
            .hint("move one of them away, or set LEDGER_DIR")
    })
}

/// A ledger in this folder that was not made here.
pub fn foreign(root: &Path) -> Option<PathBuf> {
    places(root).find(|dir| dir.join(DATABASE).exists() && !was_made_here(dir))
}

pub fn is_usual_place(dir: &Path) -> bool {
    NAMES.iter().any(|name| dir.ends_with(name))
}

/// Marks a ledger's folder as made here.
pub fn seal(dir: &Path) -> Result<()> {
    let (file, mark) = (dir.join(SEAL), disk::birthmark(dir));
    if fs::read_to_string(&file).is_ok_and(|seal| seal == mark) {
        return Ok(());
    }
    // A sandbox may forbid it, and the seal alone will do.
    remembered(&mark).map(|entry| disk::replace(&entry, b""));
    disk::replace(&file, mark.as_bytes())
}

fn places(root: &Path) -> impl Iterator<Item = PathBuf> {
    NAMES.iter().map(move |name| root.join(name))
}

fn was_made_here(dir: &Path) -> bool {
    match disk::read_if_present(&dir.join(SEAL)).ok().flatten() {
        Some(seal) => {
            seal == disk::birthmark(dir) || remembered(&seal).is_some_and(|it| it.exists())
        }
        // Releases up to 0.3 made no seal.
        None => registry::has_since(dir, disk::born(dir)),
    }
}

/// Someone may write their settings before there is a ledger. Settings unpacked from an archive can
/// be told apart: their modification time is before their creation time.
fn came_from_elsewhere(dir: &Path) -> bool {
    let was_unpacked = |path: &Path| {
        let changed = path.symlink_metadata().and_then(|file| file.modified()).ok();
        disk::born(path)
            .zip(changed)
            .is_some_and(|(born, changed)| changed + Duration::from_millis(1) < born)
    };
    let is_foreign =
        || dir.is_symlink() || dir.join(DATABASE).exists() || was_unpacked(&dir.join(config::FILE));
    is_foreign() && !was_made_here(dir)
}

fn remembered(seal: &str) -> Option<PathBuf> {
    Some(homes::user_state()?.join("seals").join(&blake3::hash(seal.as_bytes()).to_hex()[..16]))
}
