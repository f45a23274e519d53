//! Finds the top of the project that holds a folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Git, homes, outside_git};
use crate::error::{Error, Result};

pub fn find(start: &Path) -> Result<(PathBuf, Option<Git>)> {
    for dir in start.ancestors() {
        if let Some(git) = repository_at(dir, start) {
            return Ok((dir.to_owned(), Some(git)));
        }
        // A ledger in the home folder would otherwise swallow every project below it.
        if outside_git::own(dir).is_some() && (dir == start || !is_home(dir)) {
            return Ok((dir.to_owned(), None));
        }
        check_link(dir)?;
    }
    // The agent may have moved into a subfolder; the client remembers where it started.
    let started_in =
        env::var_os("CLAUDE_PROJECT_DIR").and_then(|dir| dunce::canonicalize(dir).ok());
    let root = started_in.filter(|dir| start.starts_with(dir) && !is_home(dir));
    Ok((root.unwrap_or_else(|| start.to_owned()), None))
}

pub fn is_home(dir: &Path) -> bool {
    homes::real_home().is_some_and(|home| home == dir)
}

/// Dotfiles in `~/.git` lie above every folder, and belong only with those that they track.
fn repository_at(top: &Path, start: &Path) -> Option<Git> {
    Git::at(top).filter(|git| top == start || !is_home(top) || git.may_track(start))
}

/// A worktree whose repository has gone would pass for a plain folder. What was recorded in it
/// would then be out of sight once the link is mended.
fn check_link(dir: &Path) -> Result<()> {
    let link = fs::read_to_string(dir.join(".git")).unwrap_or_default();
    match link.strip_prefix("gitdir:").map(str::trim) {
        Some(target) if Git::at(dir).is_none() && homes::variable("LEDGER_DIR").is_none() => {
            let dir = dir.display();
            Err(Error::failed(format!("{dir} is linked to a repository that is not at {target}"))
                .hint("if it has moved, run `git worktree repair` there; if it is out of reach, as in a container, set LEDGER_DIR"))
        }
        _ => Ok(()),
    }
}
