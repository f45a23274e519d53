//! Replaces one generated file, after recording any edits in it.

use std::path::PathBuf;

use super::{RESUME_PATHS, View, edits, notepad, notes, places, resume, write};
use crate::error::{Error, Result};
use crate::project::{Tracked, disk};
use crate::text::without_bom;
use crate::workspace::{Writable, Writer};

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// Someone has changed the ledger.
    Change,
    /// A hook or a read, which leaves a tracked file as git has it unless there is news.
    Routine,
}

/// Rewrites one file if what it shows has changed, and gives its path and text, if it has any.
pub fn rewrite(
    workspace: &Writable,
    view: View,
    cause: Cause,
) -> Result<Option<(PathBuf, String)>> {
    let (path, text, ageless) = match view {
        View::Resume => {
            let Some(mut resume) = workspace.ledger.snapshot(|| resume::view(workspace))? else {
                return Ok(None);
            };
            let text = resume.render();
            resume.stale = None;
            (places::resume_path(workspace), text, resume.render())
        }
        View::Notepad => (
            places::claim_notepad(workspace)?,
            workspace.ledger.snapshot(|| notepad::view(workspace))?.render(),
            String::new(),
        ),
    };
    let current = disk::read_if_present(&path)?.unwrap_or_default();
    let (stub, current) = resume::split_stub(&current);
    if current == text {
        return Ok(Some((path, text)));
    }
    notes::check_size(current, path.display())?;

    let relative = RESUME_PATHS.iter().find(|it| workspace.project.root.join(it) == path);
    let in_git = workspace.project.git.as_ref().zip(relative);
    // A tracked handoff does not give its age, which every commit would change.
    let (text, gits) = match in_git.and_then(|(git, relative)| git.tracked(relative)) {
        None => (text, String::new()),
        Some(Tracked::Text(gits)) => (ageless.clone(), gits),
        Some(Tracked::Conflict) if cause == Cause::Routine => return Ok(None),
        Some(Tracked::Conflict) => {
            return Err(Error::failed(format!(
                "{} has a conflict, so it was not written",
                path.display()
            ))
            .hint("take either side; `ledger resume` prints the handoff"));
        }
    };
    if current.lines().eq(text.lines()) {
        return Ok(Some((path, text)));
    }
    let (name, gits) = (view.name(workspace), resume::split_stub(without_bom(&gits)).1);
    let is_as_in_git = !gits.is_empty() && current.trim_end().lines().eq(gits.lines());
    if cause == Cause::Routine
        && is_as_in_git
        && workspace.ledger.generated_lines(&name)?.cover(&text)
    {
        return Ok(None);
    }

    workspace.transaction(|writer| {
        keep(writer, view, current, &text, gits)?;
        workspace.ledger.remember_generated(&name, &text, &format!("{ageless}{current}"))
    })?;
    if let Some((git, relative)) = in_git {
        workspace.tolerate(git.exclude(relative));
    }
    write(workspace, &path, [stub, &text].concat().as_bytes())?;
    Ok(Some((path, text)))
}

/// Records the lines of `current` that we never wrote. Lines that came from git are not hand edits.
fn keep(writer: &Writer, view: View, current: &str, next: &str, gits: &str) -> Result<()> {
    let mut ours = writer.ledger.generated_lines(&view.name(writer))?;
    let was_written = !ours.is_empty();
    let unchanged: Vec<_> = next.lines().filter(|line| ours.contains(line)).collect();
    ours.add(next);
    current
        .lines()
        .filter(|line| !resume::split_stub(line).0.is_empty())
        .for_each(|stub| ours.add(stub));
    if ours.cover(current) {
        return Ok(());
    }
    if !was_written {
        return edits::import(writer, view, current);
    }
    if !ours.cover(gits) {
        // An item of ours may have been forgotten since it was committed.
        let others = gits.lines().filter(|line| !line.starts_with("- ") || !ours.contains(line));
        edits::import(writer, view, &others.collect::<Vec<_>>().join("\n"))?;
        ours.add(gits);
    }
    edits::record(writer, view, current, &unchanged, &ours)
}
