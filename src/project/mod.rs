//! Where the project is, and where its ledger and files go.

mod config;
pub mod disk;
mod git;
pub mod homes;
pub mod hook_log;
mod remote;

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, OnPath, Result};
use crate::model::Origin;
pub use config::Config;
pub use git::Git;
pub use remote::{Remote, SHARED_REF};

pub const DATABASE: &str = "ledger.db";
const OUTSIDE_GIT: &str = ".ledger";

#[derive(Debug, Clone)]
pub struct Project {
    /// The top of this worktree, with symlinks resolved.
    pub root: PathBuf,
    /// The folder of the ledger, which may not exist yet.
    pub ledger_dir: PathBuf,
    pub git: Option<Git>,
}

impl Project {
    /// Finds the project that holds `start`, and creates nothing. Git is run only over a
    /// `.ledger/` that lies in a repository.
    pub fn discover(start: &Path) -> Result<Self> {
        let start = dunce::canonicalize(start).map_err(|error| {
            Error::input(format!("cannot work in {}: {error}", start.display()))
                .hint("name a folder that exists")
                .caused_by(error)
        })?;
        let (root, git) = find_root(&start);
        let ledger_dir = match (homes::variable("LEDGER_DIR"), &git) {
            (Some(chosen), _) => start.join(chosen),
            (None, Some(git)) => awaiting_adoption(git).unwrap_or_else(|| in_git(git)),
            (None, None) => root.join(OUTSIDE_GIT),
        };
        Ok(Self { root, ledger_dir, git })
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn branch(&self) -> Option<String> {
        self.git.as_ref()?.branch()
    }

    pub fn head(&self) -> Option<String> {
        self.git.as_ref()?.head()
    }

    /// Git's name for a linked worktree, which survives a move; empty for the main one.
    pub fn worktree(&self) -> String {
        self.git.as_ref().map(Git::worktree).unwrap_or_default()
    }

    /// The tops of all of the project's worktrees, this one's first.
    pub fn worktree_roots(&self) -> Vec<PathBuf> {
        let others =
            self.git.iter().flat_map(Git::worktree_roots).filter(|root| *root != self.root);
        std::iter::once(self.root.clone()).chain(others).collect()
    }

    pub fn origin(&self, session: Option<&str>) -> Origin {
        Origin {
            session: session.map(str::to_owned),
            branch: self.branch(),
            worktree: self.worktree(),
            author: self.git.as_ref().and_then(Git::author),
        }
    }

    /// A path as the ledger stores it: with forward slashes, and relative if inside the worktree.
    pub fn relative(&self, path: &str) -> String {
        crate::text::path::typed(path, &self.root.to_string_lossy())
    }

    /// Makes the ledger's folder, for its owner alone and out of git's sight.
    pub fn create_ledger_dir(&self) -> Result<()> {
        let is_new = !self.ledger_dir.exists();
        disk::create_private_dir(&self.ledger_dir)?;
        // A folder that was there before is the person's, and may hold files that they track.
        if is_new || self.ledger_dir.ends_with(OUTSIDE_GIT) {
            let ignore = self.ledger_dir.join(".gitignore");
            let file = disk::private_file().open(&ignore);
            file.and_then(|mut file| file.write_all(b"*\n")).on_ledger_path("write", &ignore)?;
        }
        Ok(())
    }

    /// Where the ledger belongs, if it was made before its folder became a repository.
    pub fn adoptive_dir(&self) -> Option<PathBuf> {
        let git = self.git.as_ref().filter(|_| homes::variable("LEDGER_DIR").is_none())?;
        Some(in_git(git)).filter(|dir| *dir != self.ledger_dir)
    }
}

fn in_git(git: &Git) -> PathBuf {
    git.common_dir.join("ledger")
}

fn awaiting_adoption(git: &Git) -> Option<PathBuf> {
    let top = git.common_dir.parent()?;
    (!in_git(git).exists() && has_own_ledger(top)).then(|| top.join(OUTSIDE_GIT))
}

/// Whether the folder holds a ledger that was made here. One that git tracks came with a clone,
/// and would let a stranger set the rules and the settings.
fn has_own_ledger(dir: &Path) -> bool {
    let ledger = dir.join(OUTSIDE_GIT);
    ledger.join(DATABASE).exists()
        && !dir.ancestors().find_map(Git::at).is_some_and(|git| git.may_track(&ledger))
}

fn find_root(start: &Path) -> (PathBuf, Option<Git>) {
    let is_home = |dir: &Path| {
        homes::home()
            .and_then(|home| dunce::canonicalize(home).ok())
            .is_some_and(|home| home == dir)
    };
    for dir in start.ancestors() {
        if let Some(git) = Git::at(dir) {
            return (dir.to_owned(), Some(git));
        }
        // A ledger in the home folder would otherwise swallow every project below it.
        if has_own_ledger(dir) && (dir == start || !is_home(dir)) {
            return (dir.to_owned(), None);
        }
    }
    // The agent may have moved into a subfolder; the client remembers where it started.
    let started_in =
        env::var_os("CLAUDE_PROJECT_DIR").and_then(|dir| dunce::canonicalize(dir).ok());
    let root = started_in.filter(|dir| start.starts_with(dir) && !is_home(dir));
    (root.unwrap_or_else(|| start.to_owned()), None)
}
