//! One spelling for each file, whichever machine or worktree a transcript was recorded in.
//!
//! These paths may be another system's, so they are text here and never touch the disk.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text::clean;
use crate::text::path::{normalise, within};

/// Where clients and people keep worktrees inside a project, so that removed ones are known too.
const WORKTREE_FOLDERS: [&str; 2] = [".claude/worktrees/", ".worktrees/"];

/// The roots of a project's worktrees.
#[derive(Debug, Default)]
pub struct Worktrees(Vec<String>);

impl Worktrees {
    pub fn new(roots: &[PathBuf]) -> Self {
        Self(roots.iter().map(|root| normalise(&root.to_string_lossy(), "")).collect())
    }

    /// A normalised path, relative to the innermost worktree that holds it.
    pub fn relative<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.0.iter().filter_map(|root| within(path, root)).min_by_key(|rest| rest.len())
    }
}

/// The folders that a session's paths are read against.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Folders {
    pub start: String,
    current: String,
    #[serde(skip)]
    pub worktrees: Worktrees,
}

impl Folders {
    pub fn enter(&mut self, folder: &str) {
        if !folder.is_empty() && folder != self.current {
            self.current = clean(&normalise(folder, ""));
            if self.start.is_empty() {
                self.start.clone_from(&self.current);
            }
        }
    }

    /// The path as it is stored: relative inside the worktree, absolute outside it.
    pub fn name(&self, path: &str) -> String {
        let path = clean(&normalise(path, &self.current));
        // If the session began neither in nor above this project, the project was at that path
        // then: it has moved, or the transcript is from another machine.
        let elsewhere = || {
            let above = self.worktrees.0.iter().any(|root| within(root, &self.start).is_some());
            within(&path, &self.start).filter(|_| !above)
        };
        let Some(relative) = self.worktrees.relative(&path).or_else(elsewhere) else { return path };
        let nested = |folder: &&str| Some(relative.strip_prefix(folder)?.split_once('/')?.1);
        WORKTREE_FOLDERS.iter().find_map(nested).unwrap_or(relative).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_name() {
        let roots = ["/a/app", "/a/app/trees/fix", "/b/second"].map(PathBuf::from);
        for (start, path, name) in [
            ("/a/app", "/a/app/src/a.rs", "src/a.rs"),
            ("/a/app/src", "./x/../a.rs", "src/a.rs"),
            ("/a/app", "/a/app/trees/fix/src/a.rs", "src/a.rs"),
            ("/a/app", "/a/app/.claude/worktrees/gone/src/a.rs", "src/a.rs"),
            ("/b/second", "/b/second/src/a.rs", "src/a.rs"),
            ("/Users/far/away", "/Users/far/away/src/a.rs", "src/a.rs"),
            ("/a/app", "/a/app-2/a.rs", "/a/app-2/a.rs"),
            ("/a", "/a/other/a.rs", "/a/other/a.rs"),
            ("/", "/etc/hosts", "/etc/hosts"),
            ("/a/app", r"odd\name", r"odd\name"),
            (r"C:\p", r"C:\p\src\a.rs", "src/a.rs"),
            (r"C:\p", "c:/P/src/a.rs", "src/a.rs"),
            (r"C:\p", r"\\?\C:\p\src\a.rs", "src/a.rs"),
            (r"C:\p", r"src\a.rs", "src/a.rs"),
            (r"C:\p", r"D:\q\a.rs", "d:/q/a.rs"),
            (r"\\host\share", r"\\host\share\a.rs", "a.rs"),
        ] {
            let mut folders = Folders { worktrees: Worktrees::new(&roots), ..Folders::default() };
            folders.enter(start);
            assert_eq!(folders.name(path), name, "{path} from {start}");
        }
    }
}
