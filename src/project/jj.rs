//! Jujutsu, which keeps its commits in a git repository and may have no `.git` beside them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Debug, Clone)]
pub struct Jj {
    root: PathBuf,
    /// The folder that all workspaces share.
    repo: PathBuf,
}

impl Jj {
    /// The workspace whose top is at `root`.
    pub(super) fn at(root: &Path) -> Option<Self> {
        let own = root.join(".jj");
        let repo = own.join("repo");
        // In every workspace but the first, this is a file that names the first one's folder.
        let repo = fs::read_to_string(&repo).map_or(repo, |target| own.join(target.trim()));
        Some(Self { root: root.to_owned(), repo: dunce::canonicalize(repo).ok()? })
    }

    pub(super) fn git_dir(&self) -> Option<PathBuf> {
        let store = self.repo.join("store");
        Some(store.join(fs::read_to_string(store.join("git_target")).ok()?.trim()))
    }

    pub(super) fn first_root(&self) -> Option<&Path> {
        self.repo.parent()?.parent()
    }

    /// Changes with each of jj's operations.
    pub(super) fn operations(&self) -> PathBuf {
        self.repo.join("op_heads").join("heads")
    }

    /// The commits of these bookmarks, here and on remotes. jj does not always pass them on to git.
    pub fn bookmarks(&self, names: &[&str]) -> Vec<String> {
        let both = |name| format!("bookmarks(exact:{name:?}) | remote_bookmarks(exact:{name:?})");
        self.commits(&Vec::from_iter(names.iter().map(both)).join(" | "))
    }

    /// The commits of a revset; none where jj cannot be run. It takes no snapshot, so it changes
    /// nothing.
    pub fn commits(&self, revset: &str) -> Vec<String> {
        let mut jj = Command::new("jj");
        jj.args(["log", "--ignore-working-copy", "--no-graph", "--color=never", "--no-pager"]);
        jj.args(["--template", r#"commit_id ++ "\n""#, "--revisions", revset]);
        let printed = jj.current_dir(&self.root).stdin(Stdio::null()).output();
        let printed = printed.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&printed).lines().map(str::to_owned).collect()
    }
}
