//! Writes RESUME.md and the notepad, without ever losing what a person wrote in them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::statement::Statement;
use super::{Workspace, edits, handoff, notepad};
use crate::error::{Error, Fault, OnPath, Result};
use crate::formats::resume;
use crate::model::{Origin, Time, Via};
use crate::project::{disk, homes};
use crate::store::Lines;

/// Where the handoff goes, in order of preference.
pub const RESUME_PATHS: [&str; 2] = ["RESUME.md", ".claude/RESUME.md"];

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
}

/// The lines last written to each file.
pub fn generated_lines(workspace: &Workspace) -> Result<Vec<Lines>> {
    let lines = |view: View| workspace.ledger.generated_lines(&view.name(workspace));
    VIEWS.into_iter().map(lines).collect()
}

/// Says that the ledger has all of the handoff file's text, so that none is taken for an edit.
pub fn settle_resume(workspace: &Workspace, text: &str) -> Result<()> {
    workspace.ledger.remember_generated(&View::Resume.name(workspace), text, "")
}

/// Brings both files up to date, and names those that are. The ledger already has everything, so
/// a file that cannot be written is only a warning.
pub fn refresh(workspace: &Workspace) -> Vec<String> {
    let Some(_lock) = workspace.tolerate(lock(workspace)) else { return Vec::new() };
    let write_both = || VIEWS.map(|view| workspace.tolerate(rewrite(workspace, view)));
    let appended = workspace.ledger.appended();
    let mut written = write_both();
    // An edit that was kept from one file may show in either.
    if workspace.ledger.appended() > appended {
        written = write_both();
    }
    written.into_iter().flatten().flatten().map(|path| shown(workspace, &path)).collect()
}

/// [`refresh`], for hooks, which make no files for a person who has never asked for any.
pub fn refresh_if_present(workspace: &Workspace) {
    let was_written =
        |view: View| workspace.ledger.has_generated(&view.name(workspace)).unwrap_or(false);
    if VIEWS.into_iter().any(was_written) {
        refresh(workspace);
    }
}

/// Names the generated files that exist.
pub fn present(workspace: &Workspace) -> Vec<String> {
    let paths = [Some(resume_path(workspace)), notepad_path(workspace).ok()].into_iter().flatten();
    paths.filter(|path| path.exists()).map(|path| shown(workspace, &path)).collect()
}

/// Puts the line that says a sweep is running on top of the handoff, which stays whole below it.
pub fn write_stub(workspace: &Workspace, goal: &str) -> Result<()> {
    let _lock = lock(workspace)?;
    let path = resume_path(workspace);
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    write(
        workspace,
        &path,
        (resume::stub(goal, Time::now()) + resume::split_stub(&current).1).as_bytes(),
    )
}

/// Takes the stub off again. If that was all there was, the file goes.
pub fn remove_stub(workspace: &Workspace) -> Result<()> {
    let _lock = lock(workspace)?;
    let path = resume_path(workspace);
    match resume::split_stub(&disk::read_if_present(&path)?.unwrap_or_default()) {
        ("", _) => Ok(()),
        (_, "") => remove(workspace, &path),
        (_, rest) => write(workspace, &path, rest.as_bytes()),
    }
}

/// Removes the handoff file if we wrote all of it and the ledger no longer has a handoff to show.
pub fn remove_spent_resume(workspace: &Workspace) -> Result<()> {
    let _lock = lock(workspace)?;
    let (path, ours) =
        (resume_path(workspace), workspace.ledger.generated_lines(&View::Resume.name(workspace))?);
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    let body = resume::split_stub(&current).1;
    if !body.is_empty()
        && body.lines().all(|line| ours.contains(line))
        && handoff::current(workspace)?.is_none()
    {
        remove(workspace, &path)?;
    }
    Ok(())
}

/// Whether a sweep began and was never recorded.
pub fn has_stub(workspace: &Workspace) -> bool {
    resume_file(workspace).is_some_and(|text| !resume::split_stub(&text).0.is_empty())
}

/// The handoff file as it is on disk.
pub fn resume_file(workspace: &Workspace) -> Option<String> {
    disk::read_if_present(&resume_path(workspace)).ok()?
}

/// The first place that holds a handoff, else the first that is free, else the ledger's folder.
pub fn resume_path(workspace: &Workspace) -> PathBuf {
    let project = &workspace.project;
    let mut places = RESUME_PATHS.map(|path| project.root.join(path)).to_vec();
    places.retain(|path| stays_inside(path, &project.root));
    let is_handoff = |path: &&PathBuf| {
        disk::read_if_present(path).ok().flatten().is_some_and(|text| resume::is_handoff(&text))
    };
    let chosen =
        places.iter().find(is_handoff).or_else(|| places.iter().find(|path| is_free(path)));
    chosen
        .cloned()
        .unwrap_or_else(|| project.ledger_dir.join(project.worktree()).join(RESUME_PATHS[0]))
}

pub fn notepad_path(workspace: &Workspace) -> Result<PathBuf> {
    let root = &workspace.project.root;
    let dir = homes::claude_project(root)
        .ok_or_else(|| Error::failed("the notepad has no home folder to go in").hint("set HOME"))?;
    let path = dir.join("notepad.md");
    if path.is_symlink() && !stays_inside(&path, root) {
        return Err(Error::failed(format!(
            "{} is a link out of the project, so it was not written",
            path.display()
        ))
        .hint("remove the link; `ledger notepad` prints the notepad"));
    }
    Ok(path)
}

/// Rewrites one file if what it shows has changed, and gives its path if it has anything to show.
fn rewrite(workspace: &Workspace, view: View) -> Result<Option<PathBuf>> {
    let (path, text) = match view {
        View::Resume => {
            (resume_path(workspace), handoff::resume(workspace)?.map(|resume| resume.render()))
        }
        View::Notepad => (notepad_path(workspace)?, Some(notepad::view(workspace)?.render())),
    };
    let Some(text) = text else { return Ok(None) };
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    let (stub, current) = resume::split_stub(&current);
    if current == text {
        return Ok(Some(path));
    }
    let name = view.name(workspace);
    workspace.ledger.transaction(|| {
        let mut ours = workspace.ledger.generated_lines(&name)?;
        ours.add(&text);
        for draft in edits::drafts(current, &ours) {
            // It belongs to no session, so that it stays until it is cleared.
            let origin = Origin { session: None, ..workspace.origin() };
            Statement { origin, ..Statement::new(workspace, Via::Hand) }
                .record(workspace, &draft)?;
        }
        workspace.ledger.remember_generated(&name, &text, current)
    })?;
    let in_worktree =
        RESUME_PATHS.iter().find(|relative| workspace.project.root.join(relative) == path);
    if let Some((git, relative)) = workspace.project.git.as_ref().zip(in_worktree) {
        workspace.tolerate(git.exclude(relative));
    }
    write(workspace, &path, [stub, &text].concat().as_bytes())?;
    Ok(Some(path))
}

/// There is nothing to lock, and nothing else writing, until the ledger exists. A sandbox that
/// refuses the lock still allows the stub.
fn lock(workspace: &Workspace) -> Result<Option<File>> {
    let Some(dir) = workspace.ledger.dir() else { return Ok(None) };
    match disk::lock(&dir.join("views.lock"), workspace.patience) {
        Err(error) if error.fault == Fault::ReadOnly => Ok(None),
        // A draft that a kill left behind holds text, which may since have been forgotten.
        lock => lock.inspect(|_| disk::remove_drafts(dir)).map(Some),
    }
}

/// Replaces a file, with its draft out of the worktree. The caller holds the lock.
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

/// Whether writing to the path would write inside `root`, whatever links are on the way.
fn stays_inside(path: &Path, root: &Path) -> bool {
    let nearest = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    nearest
        .and_then(|nearest| dunce::canonicalize(nearest).ok())
        .is_some_and(|real| real.starts_with(root))
}

/// `resume.md` takes the name too, since on some file systems it is the same file.
fn is_free(path: &Path) -> bool {
    let Some((dir, name)) = path.parent().zip(path.file_name()) else { return false };
    match fs::read_dir(dir) {
        Ok(siblings) => {
            !siblings.flatten().any(|sibling| sibling.file_name().eq_ignore_ascii_case(name))
        }
        Err(_) => !dir.exists(),
    }
}

pub fn shown(workspace: &Workspace, path: &Path) -> String {
    let is_in_home = homes::claude().is_some_and(|claude| path.starts_with(claude));
    match path.strip_prefix(&workspace.project.root) {
        Ok(inside) if !is_in_home => inside.display().to_string(),
        _ => homes::abbreviated(path),
    }
}
