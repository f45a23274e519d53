//! Where the project is, and where its ledger and files go.

pub mod background;
mod config;
pub mod disk;
mod git;
pub mod homes;
pub mod hook_log;
mod jj;
mod outside_git;
mod refs;
pub mod registry;
mod remote;
mod root;

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, OnPath, Result};
use crate::model::Origin;
pub use config::Config;
pub use git::{Git, Tracked};
pub use jj::Jj;
pub use refs::Move;
pub use remote::{Remote, SHARED_REF};
use root::is_home;

pub const DATABASE: &str = "ledger.db";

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
    /// `.ledger/` that lies in a repository, and below a home folder that is one.
    pub fn discover(start: &Path) -> Result<Self> {
        let start = dunce::canonicalize(start).map_err(|error| {
            Error::input(format!("cannot work in {}: {error}", start.display()))
                .hint("name a folder that exists")
                .caused_by(error)
        })?;
        let (root, git) = root::find(&start)?;
        let ledger_dir = match (homes::variable("LEDGER_DIR"), &git) {
            // A repository's settings can set the variable, and so plant a rule in every project.
            (Some(chosen), _) if is_global_folder(&start.join(&chosen)) => {
                return Err(Error::input("LEDGER_DIR names the folder of your global rules")
                    .hint("give the project another folder; `--global` acts on those rules"));
            }
            (Some(chosen), _) => start.join(chosen),
            (None, Some(git)) => awaiting_adoption(git).unwrap_or_else(|| in_git(git)),
            (None, None) => outside_git::dir(&root)?,
        };
        Ok(Self { root, ledger_dir, git })
    }

    /// The ledger of the person's global rules, as a project that is nothing but that ledger.
    pub fn global() -> Result<Self> {
        let dir = homes::global_ledger().ok_or_else(|| {
            Error::failed("global rules have no home folder to go in").hint("set HOME")
        })?;
        Ok(Self { root: dir.clone(), ledger_dir: dir, git: None })
    }

    pub fn is_global(&self) -> bool {
        homes::global_ledger().as_ref() == Some(&self.ledger_dir)
    }

    pub fn has_ledger(&self) -> bool {
        self.ledger_dir.join(DATABASE).exists()
    }

    /// A session belongs to the project that it started in, wherever its agent has since gone,
    /// unless that is another worktree of the same project. A session started in the home folder is
    /// not tied to it.
    pub fn of_session(folder: &Path, started_in: Option<&Path>) -> Result<Self> {
        let here = Self::discover(folder);
        let first =
            started_in.filter(|dir| *dir != folder).and_then(|dir| Self::discover(dir).ok());
        match (here, first) {
            (Ok(here), Some(first)) if here.ledger_dir == first.ledger_dir => Ok(here),
            (Ok(here), Some(first)) if is_home(&first.root) && here.git.is_some() => Ok(here),
            (_, Some(first)) => Ok(first),
            (here, None) => here,
        }
    }

    /// Other ledgers that may hold what was said here: one made while git was out of reach, and
    /// that of a home folder which is a repository.
    pub fn other_ledgers(&self) -> Vec<PathBuf> {
        let home = self.root.ancestors().find(|dir| self.git.is_none() && is_home(dir));
        let mut others = Vec::from_iter(home.and_then(Git::at).as_ref().map(in_git));
        others.extend(outside_git::own(&self.root));
        others.retain(|dir| *dir != self.ledger_dir && dir.join(DATABASE).exists());
        others
    }

    /// Says so if the project holds a ledger that came from elsewhere, and how to adopt it.
    pub fn foreign_ledger(&self) -> Option<Error> {
        let dir = outside_git::foreign(&self.root).filter(|dir| *dir != self.ledger_dir)?;
        let dir = homes::abbreviated(&dir);
        Some(
            Error::failed(format!(
                "{dir} was not made here, so its rules and settings are not used"
            ))
            .hint(format!(
                "if you trust it, `ledger import {dir}` takes in what it holds; then remove it"
            )),
        )
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn branch(&self) -> Option<String> {
        self.git.as_ref()?.branch()
    }

    /// The branch that the work in hand belongs to. Under jj it belongs to a change instead.
    pub fn work_branch(&self) -> Option<String> {
        self.git.as_ref().filter(|git| !git.is_led_by_jj())?.branch()
    }

    /// The commit that stands for the work in hand.
    pub fn head(&self) -> Option<String> {
        self.git.as_ref()?.work_commit()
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
            branch: self.work_branch(),
            worktree: self.worktree(),
            author: self.git.as_ref().and_then(Git::author),
        }
    }

    /// A path as the ledger stores it: with forward slashes, and relative if inside the worktree.
    pub fn relative(&self, path: &str) -> String {
        let spelt = |path: &str| crate::text::path::typed(path, &self.root.to_string_lossy());
        let stored = spelt(path);
        match Path::new(&stored).is_absolute().then(|| self.through_link(&stored)).flatten() {
            Some(inside) => spelt(&inside),
            None => stored,
        }
    }

    /// The real name of a path that reaches the worktree through a link.
    fn through_link(&self, path: &str) -> Option<String> {
        let folders: Vec<_> = Path::new(path).ancestors().collect();
        let reals =
            folders.iter().rev().map_while(|dir| Some((dir, dunce::canonicalize(dir).ok()?)));
        let (link, real) = reals.into_iter().find(|(_, real)| real.starts_with(&self.root))?;
        Some(format!("{}{}", real.to_str()?, path.strip_prefix(link.to_str()?)?))
    }

    /// Makes the ledger's folder, for its owner alone and out of git's sight.
    pub fn create_ledger_dir(&self) -> Result<()> {
        let is_new = !self.ledger_dir.exists();
        disk::create_private_dir(&self.ledger_dir)?;
        // A folder that was there before is the person's, and may hold files that they track.
        if is_new || outside_git::is_usual_place(&self.ledger_dir) {
            let ignore = self.ledger_dir.join(".gitignore");
            let file = disk::private_file().open(&ignore);
            file.and_then(|mut file| file.write_all(b"*\n")).on_ledger_path("write", &ignore)?;
        }
        self.seal_ledger_dir()
    }

    /// Marks a `.ledger/` as made here. Do this before creating the database, or another process
    /// may take it for a foreign one.
    pub fn seal_ledger_dir(&self) -> Result<()> {
        match outside_git::is_usual_place(&self.ledger_dir) {
            true => outside_git::seal(&self.ledger_dir),
            false => Ok(()),
        }
    }

    /// Where the ledger belongs, if it was made before its folder became a repository.
    pub fn adoptive_dir(&self) -> Option<PathBuf> {
        let git = self.git.as_ref().filter(|_| homes::variable("LEDGER_DIR").is_none())?;
        Some(in_git(git)).filter(|dir| *dir != self.ledger_dir)
    }
}

/// However it is spelt, and even before it has been made.
fn is_global_folder(dir: &Path) -> bool {
    let real = |dir: &Path| {
        dir.ancestors().find_map(|above| {
            Some(dunce::canonicalize(above).ok()?.join(dir.strip_prefix(above).ok()?))
        })
    };
    homes::global_ledger().is_some_and(|global| real(&global) == real(dir))
}

fn in_git(git: &Git) -> PathBuf {
    git.common_dir.join("ledger")
}

fn awaiting_adoption(git: &Git) -> Option<PathBuf> {
    let top = git.jj.as_ref().map_or(git.common_dir.parent(), Jj::first_root)?;
    if in_git(git).exists() { None } else { outside_git::own(top) }
}
