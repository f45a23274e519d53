//! The folder in which each of a client's sessions began.
//!
//! A client may keep every project's transcripts together, and only their first rows tell them
//! apart. So what those said is kept in one file for all projects, which is safe to delete.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::clients::peek;
use crate::clients::shared::Client;
use crate::project::{disk, homes};

/// Opening fewer transcripts than this takes no longer than rewriting the file.
const WORTH_KEEPING: usize = 32;

/// Groups the transcripts by folder. Those that `is_known` are not opened, and come under `None`.
pub fn by_folder(
    client: &dyn Client,
    transcripts: Vec<PathBuf>,
    is_known: impl Fn(&Path) -> bool,
) -> BTreeMap<Option<String>, Vec<PathBuf>> {
    let file =
        homes::user_state().map(|dir| dir.join(format!("starts-{}.json", client.about().id)));
    let json = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
    let kept: Vec<(String, Vec<PathBuf>)> = serde_json::from_slice(&json).unwrap_or_default();
    let kept: HashMap<&OsStr, &String> = kept
        .iter()
        .flat_map(|(folder, paths)| paths.iter().map(move |path| (path.as_os_str(), folder)))
        .collect();

    let (mut groups, mut opened) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for path in transcripts {
        let folder = match kept.get(path.as_os_str()) {
            Some(&folder) => Some(folder.clone()),
            None if is_known(&path) => None,
            None => {
                let folder = peek(&path).ok().flatten().map(|header| header.folder);
                // One that does not say yet is asked again next time.
                let Some(folder) = folder.filter(|folder| !folder.is_empty()) else { continue };
                opened += 1;
                Some(folder)
            }
        };
        groups.entry(folder).or_default().push(path);
    }
    if let Some(file) = file.filter(|_| opened >= WORTH_KEEPING) {
        keep(&file, &groups);
    }
    groups
}

/// A sandbox may forbid it, which only costs time.
fn keep(file: &Path, groups: &BTreeMap<Option<String>, Vec<PathBuf>>) -> Option<()> {
    let named: Vec<_> = groups.iter().filter(|(folder, _)| folder.is_some()).collect();
    disk::create_private_dir(file.parent()?).ok()?;
    disk::replace(file, &serde_json::to_vec(&named).ok()?).ok()
}
