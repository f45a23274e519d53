//! The files and folders that commits have renamed or deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::graph::changed_files;
use crate::project::Git;

/// How many commits are read at a time, the latest.
const MOST_READ: &str = "--max-count=1000";

/// Past this many paths, only those that an item names are kept, with their later names.
const MOST_KEPT: usize = 1_000;

/// Renames may go in a circle.
const MOST_RENAMES: usize = 32;

/// These come from every branch that was checked out, and a folder is listed as soon as one file
/// leaves it. So the caller checks them against the disk.
#[derive(Default, Serialize, Deserialize)]
pub struct Moves {
    /// The commit up to which history has been read.
    pub head: String,
    /// Each old path, and its next name; none if it was deleted.
    pub paths: BTreeMap<String, Option<String>>,
}

impl Moves {
    /// The names that a path went on to have, in order.
    pub fn later_names(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        let next = |path: &str| self.paths.get(path).and_then(Option::as_deref);
        std::iter::successors(next(path), move |path| next(path)).take(MOST_RENAMES)
    }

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
            self.paths.extend(moved);
        }
        if self.paths.len() > MOST_KEPT {
            let named = self.paths.keys().map(String::as_str).filter(|path| is_named(path));
            let kept = named.flat_map(|path| self.later_names(path).chain([path]));
            let kept: BTreeSet<_> = kept.map(str::to_owned).collect();
            self.paths.retain(|path, _| kept.contains(path));
        }
        self.head = head;
        Some(())
    }
}

/// The file's move, and the move that it implies for each folder above it: `a/b/c` to `x/b/c` also
/// takes `a/b` to `x/b`, and `a` to `x`.
fn with_folders<'a>(
    old: &'a str,
    new: Option<&'a str>,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let folders =
        Path::new(old).ancestors().filter_map(Path::to_str).filter(|path| !path.is_empty());
    folders.map(move |path| (path, new.and_then(|new| new.strip_suffix(&old[path.len()..]))))
}
