//! The files and folders that commits have renamed or deleted.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::graph::changed_files;
use crate::project::Git;

/// How many commits are read at a time, the latest.
const MOST_READ: &str = "--max-count=1000";

/// Past this many paths, only those that an item names are kept.
const MOST_KEPT: usize = 1_000;

/// They come from every branch that was checked out, so the caller checks them against the disk.
#[derive(Default, Serialize, Deserialize)]
pub struct Moves {
    /// The commit up to which history has been read.
    pub head: String,
    /// Each old path, and its latest name; none if it was deleted.
    pub paths: BTreeMap<String, Option<String>>,
}

impl Moves {
    pub fn read_up_to(
        &mut self,
        git: &Git,
        head: String,
        is_named: impl Fn(&str) -> bool,
    ) -> Option<()> {
        let read = if self.head.is_empty() { String::new() } else { format!("^{}\n", self.head) };
        let list =
            ["rev-list", "--reverse", "--no-merges", "--ignore-missing", MOST_READ, "--stdin"];
        let commits = git.feed(&list, &format!("{head}\n{read}"), None)?;
        for commit in changed_files(git, &Vec::from_iter(commits.lines()))? {
            let mut moved = BTreeMap::new();
            for (old, new) in commit.iter().filter(|(old, new)| new.as_ref() != Some(old)) {
                for (folder, to) in with_folders(old, new.as_deref()) {
                    let known = moved.entry(folder.to_owned()).or_insert(None);
                    *known = known.take().or(to.map(str::to_owned));
                }
            }
            for latest in self.paths.values_mut().filter(|_| !moved.is_empty()) {
                if let Some(next) = latest.as_ref().and_then(|path| moved.get(path)) {
                    latest.clone_from(next);
                }
            }
            self.paths.append(&mut moved);
            if self.paths.len() > MOST_KEPT {
                self.paths.retain(|path, _| is_named(path));
            }
        }
        self.head = head;
        Some(())
    }
}

/// Git knows only files. A folder has moved if the rest of a file's path stayed the same.
fn with_folders<'a>(
    old: &'a str,
    new: Option<&'a str>,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let folders =
        Path::new(old).ancestors().filter_map(Path::to_str).filter(|path| !path.is_empty());
    folders.map(move |path| (path, new.and_then(|new| new.strip_suffix(&old[path.len()..]))))
}
