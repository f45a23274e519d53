//! Writes RESUME.md and the notepad, without ever losing what a person wrote in them.

pub mod edits;
pub mod keep;
pub mod known;
pub mod notepad;
pub mod notes;
mod places;
pub mod resume;
mod rewrite;
pub mod session_file;
pub mod stub;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::{Fault, OnPath, Result};
use crate::handoff;
use crate::project::{Project, disk};
use crate::store::Lines;
use crate::workspace::{Workspace, Writable};
pub use places::{RESUME_PATHS, shown};
use places::{notepad_path, resume_path};
use rewrite::{Cause, rewrite};

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum View {
    Resume,
    Notepad,
}

const VIEWS: [View; 2] = [View::Resume, View::Notepad];

impl View {
    /// The name under which the ledger remembers what it wrote.
    fn name(self, workspace: &Workspace) -> String {
        format!("{self} {}", workspace.project.worktree())
    }

    fn path(self, workspace: &Workspace) -> Result<PathBuf> {
        match self {
            Self::Resume => Ok(resume_path(workspace)),
            Self::Notepad => notepad_path(workspace),
        }
    }

    /// Whether a file that we wrote has since gained a line.
    fn is_edited(self, workspace: &Workspace) -> Result<bool> {
        let ours = workspace.ledger.generated_lines(&self.name(workspace))?;
        let text = disk::read_if_present(&self.path(workspace)?)?.unwrap_or_default();
        Ok(!ours.is_empty() && !ours.cover(resume::split_stub(&text).1))
    }
}

/// What a refresh left on disk.
#[derive(Default)]
pub struct Refreshed {
    /// The files that are up to date.
    pub files: Vec<String>,
    /// The text of the handoff, if it is among them.
    pub resume: Option<String>,
}

/// The lines lately written to each file.
pub fn generated_lines(workspace: &Workspace) -> Result<Vec<Lines>> {
    let lines = |view: View| workspace.ledger.generated_lines(&view.name(workspace));
    VIEWS.into_iter().map(lines).collect()
}

/// Brings both files up to date. The ledger already has everything, so a file that cannot be
/// written is only a warning.
pub fn refresh(workspace: &Writable) -> Refreshed {
    refresh_for(workspace, Cause::Change)
}

fn refresh_for(workspace: &Writable, cause: Cause) -> Refreshed {
    if workspace.project.is_global() {
        return Refreshed::default();
    }
    let Some(_lock) = workspace.tolerate(lock(workspace)) else { return Refreshed::default() };
    let write_both =
        || VIEWS.map(|view| workspace.tolerate(rewrite(workspace, view, cause)).flatten());
    let appended = workspace.ledger.appended();
    let mut written = write_both();
    // An edit that was kept from one file may show in either.
    if workspace.ledger.appended() > appended {
        written = write_both();
    }
    let files = written.iter().flatten().map(|(path, _)| shown(workspace, path)).collect();
    let [resume, _] = written;
    Refreshed { files, resume: resume.map(|(_, text)| text) }
}

/// [`refresh`], for a command. An item that has ended since `row` is also removed from the other
/// worktrees' files, where it would look current. New items wait for their next write.
pub fn refresh_since(workspace: &Writable, row: i64) -> Refreshed {
    let written = refresh(workspace);
    if workspace.tolerate(workspace.ledger.has_ended_any_since(row)) == Some(true) {
        in_other_worktrees(workspace, |there| refresh_written(there, Cause::Change));
    }
    written
}

pub fn in_other_worktrees(workspace: &Writable, mut work: impl FnMut(&Writable)) {
    for root in workspace.project.worktree_roots().iter().skip(1).filter(|root| root.is_dir()) {
        let opened = Project::discover(root).and_then(|project| {
            let project = Project { ledger_dir: workspace.project.ledger_dir.clone(), ..project };
            Workspace::open(project, None, workspace.caller).map(Writable)
        });
        if let Some(there) = workspace.tolerate(opened) {
            work(&there);
            there.take_warnings().into_iter().for_each(|warning| workspace.warn(warning));
        }
    }
}

pub fn is_any_edited(workspace: &Workspace) -> bool {
    VIEWS.into_iter().any(|view| view.is_edited(workspace).unwrap_or(false))
}

/// Records hand edits now, so that the next step sees them, or overrides them as the later change.
pub fn take_edits(workspace: &Writable) {
    refresh_for(workspace, Cause::Routine);
}

/// [`refresh`], for hooks, which make no files for a person who has never asked for any.
pub fn refresh_if_present(workspace: &Writable) {
    refresh_written(workspace, Cause::Routine);
}

fn refresh_written(workspace: &Writable, cause: Cause) {
    let was_written = |view: View| {
        workspace.tolerate(workspace.ledger.has_generated(&view.name(workspace))) == Some(true)
    };
    if VIEWS.into_iter().any(was_written) {
        refresh_for(workspace, cause);
    }
}

/// Names the generated files that exist.
pub fn present(workspace: &Workspace) -> Vec<String> {
    existing(workspace).map(|path| shown(workspace, &path)).collect()
}

pub fn existing(workspace: &Workspace) -> impl Iterator<Item = PathBuf> {
    VIEWS.into_iter().flat_map(|view| view.path(workspace)).filter(|path| path.exists())
}

/// Removes the handoff file if we wrote all of it and the ledger no longer has a handoff to show.
pub fn remove_spent_resume(workspace: &Workspace) -> Result<()> {
    let _lock = lock(workspace)?;
    let (path, ours) =
        (resume_path(workspace), workspace.ledger.generated_lines(&View::Resume.name(workspace))?);
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    let body = resume::split_stub(&current).1;
    if !body.is_empty() && ours.cover(body) && handoff::current(workspace)?.is_none() {
        remove(workspace, &path)?;
    }
    Ok(())
}

/// The handoff file as it is on disk.
pub fn resume_file(workspace: &Workspace) -> Option<String> {
    disk::read_if_present(&resume_path(workspace)).ok()?
}

/// Until the ledger exists there is no other writer, so no lock is taken. In a sandbox that refuses
/// the lock, the stub can still be written.
fn lock(workspace: &Workspace) -> Result<Option<File>> {
    let Some(dir) = workspace.ledger.dir() else { return Ok(None) };
    match disk::lock(&dir.join("views.lock"), workspace.caller.lock_timeout()) {
        Err(error) if error.fault == Fault::ReadOnly => Ok(None),
        // A killed process may have left a temporary file, with text that has since been forgotten.
        lock => lock.inspect(|_| disk::remove_drafts(dir)).map(Some),
    }
}

/// Replaces a file, by way of a temporary one outside the worktree. The caller holds the lock.
fn write(workspace: &Workspace, path: &Path, content: &[u8]) -> Result<()> {
    disk::replace_from(workspace.ledger.dir(), path, content)
}

/// Removes a file, and the folder that was made for it if that is now empty.
fn remove(workspace: &Workspace, path: &Path) -> Result<()> {
    fs::remove_file(path).on_path("remove", path)?;
    if let Some(dir) = path.parent().filter(|dir| *dir != workspace.project.root) {
        fs::remove_dir(dir).ok();
    }
    Ok(())
}
