//! The line on top of the handoff that says a sweep is running, and whose sweep that is.
//!
//! The line has no room for a session, so a marker file lists those that began and have not
//! recorded. Where there is no marker, the stub counts as everyone's.

use std::fs;
use std::path::PathBuf;

use super::resume::{self, split_stub};
use super::{lock, remove, resume_file, resume_path};
use crate::error::Result;
use crate::model::{Id, Session, Time};
use crate::project::disk;
use crate::workspace::Workspace;

/// Puts the stub on top of the handoff, which stays whole below it. Another session's stub stays.
pub fn write(workspace: &Workspace, goal: &str) -> Result<()> {
    let _lock = lock(workspace)?;
    let path = resume_path(workspace);
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    let (stub, handoff) = split_stub(&current);
    let mut sessions = if stub.is_empty() { Vec::new() } else { others(workspace) };
    if sessions.is_empty() {
        // jj would put a file that is not excluded into the working commit.
        let project = &workspace.project;
        if let Some(git) = project.git.as_ref().filter(|git| git.jj.is_some())
            && let Some(name) =
                super::RESUME_PATHS.iter().find(|name| project.root.join(name) == path)
        {
            git.exclude(name)?;
        }
        super::write(workspace, &path, (resume::stub(goal, Time::now()) + handoff).as_bytes())?;
    }
    sessions.extend(own(workspace));
    mark(workspace, &sessions);
    Ok(())
}

/// Ends this session's sweep. The stub stays for another session's, unless the handoff below it
/// `is_renewed`: that session may never come back. If the stub was all there was, the file goes.
pub fn finish(workspace: &Workspace, is_renewed: bool) -> Result<()> {
    let _lock = lock(workspace)?;
    let others = if is_renewed { Vec::new() } else { others(workspace) };
    mark(workspace, &others);
    if !others.is_empty() {
        return Ok(());
    }
    let path = resume_path(workspace);
    match split_stub(&disk::read_if_present(&path)?.unwrap_or_default()) {
        ("", _) => Ok(()),
        (_, "") => remove(workspace, &path),
        (_, rest) => super::write(workspace, &path, rest.as_bytes()),
    }
}

/// Whether anyone's sweep began and was never recorded.
pub fn is_present(workspace: &Workspace) -> bool {
    resume_file(workspace).is_some_and(|text| !split_stub(&text).0.is_empty())
}

/// Whether this session's was.
pub fn is_own(workspace: &Workspace) -> bool {
    let is_among = |sessions: Vec<String>| {
        sessions.is_empty() || own(workspace).is_none_or(|own| sessions.contains(&own))
    };
    is_present(workspace) && is_among(marked(workspace))
}

fn own(workspace: &Workspace) -> Option<String> {
    workspace.session.as_deref().map(|session| Session::id(session).hex().to_string())
}

/// The other sessions that have begun a sweep. Outside a session, they cannot be told from ours.
fn others(workspace: &Workspace) -> Vec<String> {
    let Some(own) = own(workspace) else { return Vec::new() };
    marked(workspace).into_iter().filter(|session| *session != own).collect()
}

fn marked(workspace: &Workspace) -> Vec<String> {
    let text = marker(workspace).and_then(|path| fs::read_to_string(path).ok());
    text.unwrap_or_default().lines().map(str::to_owned).collect()
}

/// A sandbox may refuse this, and the sweep can do without.
fn mark(workspace: &Workspace, sessions: &[String]) {
    let Some(path) = marker(workspace) else { return };
    match sessions {
        [] => fs::remove_file(path).ok(),
        _ => fs::write(path, sessions.join("\n")).ok(),
    };
}

/// In a folder that is already there, so that a sweep with nothing new leaves no trace.
fn marker(workspace: &Workspace) -> Option<PathBuf> {
    let project = &workspace.project;
    let dir = project.git.as_ref().map_or(workspace.ledger.dir(), |git| Some(&git.common_dir))?;
    Some(dir.join(format!("ledger-sweep-{}", Id::of("worktree", &project.worktree()))))
}
