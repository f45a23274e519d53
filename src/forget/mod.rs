//! Erases things for good: from the database, its copies and the generated files.

mod plan;
mod remains;
mod secrets;
mod target;
mod words;

use std::path::PathBuf;

use crate::app::{App, Fresh, Guesses};
use crate::error::Result;
use crate::items::record::next_mark;
use crate::model::{Body, Status};
use crate::standing::Here;
use crate::views;
use crate::workspace::{Workspace, Writer};
use plan::Plan;
pub use remains::Remains;
pub use secrets::{has_secret, stored_secrets};
use serde::Serialize;
pub use target::Target;

/// How much goes.
#[derive(Debug, Default, Serialize)]
pub struct ForgetCounts {
    pub items: usize,
    /// Compaction summaries count as messages.
    pub messages: usize,
    pub sweeps: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub counts: ForgetCounts,
    /// Damaged databases cannot be edited, so they are removed whole.
    pub damaged_files: usize,
    pub remains: Remains,
}

pub fn preview(workspace: &Workspace, targets: &[Target]) -> Result<ForgetCounts> {
    Ok(Plan::of(workspace, targets)?.counts)
}

pub fn run(app: &mut App, targets: &[Target]) -> Result<Forgotten> {
    if matches!(targets, [Target::Before(_)]) && Plan::of(app, targets)?.erased.is_empty() {
        return Ok(Forgotten::default());
    }
    if !app.ledger.is_stored() {
        app.create_ledger()?;
        app.catch_up(Fresh::EVERYTHING, &[])?;
    }
    // Record hand edits first, or the erased text would come back as a hand edit.
    in_each_worktree(app, |_| Ok(()));
    let mut traces = remains::Traces::default();
    targets.iter().try_for_each(|target| traces.add(app, target))?;
    let counts = app.transaction(|writer| erase(writer, targets))?;
    app.refresh_guesses(Guesses::All)?;
    let outdated = in_each_worktree(app, views::remove_spent_resume);
    let damaged_files = scrub(app).map_err(|error| {
        error.hint(
            "it is gone from the ledger, but its bytes may linger; run the same command again",
        )
    })?;
    app.tolerate(app.back_up());
    Ok(Forgotten { counts, damaged_files, remains: traces.remains(app, outdated)? })
}

fn erase(writer: &Writer, targets: &[Target]) -> Result<ForgetCounts> {
    let (ledger, plan) = (&writer.ledger, Plan::of(writer, targets)?);
    for target in targets.iter().filter(|_| writer.session.is_some()) {
        if let Target::One(id) = target
            && let Some(item) = ledger.item(*id)?
        {
            crate::items::guards::check_agent_may_end(writer, &item)?;
        }
    }
    // A tombstone stays on this machine. These marks hold no text, and hide the items from teammates.
    let marks = plan.shared.iter().map(|&item| next_mark(writer, item, Status::Deleted));
    let mut marks = marks.collect::<Result<Vec<_>>>()?;
    for &id in &plan.barred {
        for old in Here::of(writer).displaced_by(id)? {
            marks.push(next_mark(writer, old.id, old.kind.live_status())?);
        }
    }
    ledger.erase(&plan.erased)?;
    for target in targets {
        match target {
            Target::Session(name) => ledger.erase_side_rows(name)?,
            Target::Before(time) => ledger.erase_early_before(*time)?,
            Target::Early(reply) => ledger.erase_early_reply(&reply.session)?,
            Target::One(_) => {}
        }
    }
    for mark in marks {
        writer.append(mark)?;
    }
    for target in plan.barred {
        if !ledger.is_forgotten(target)? {
            writer.append(Body::Tombstone(ledger.next_tombstone(target, false)?))?;
        }
    }
    Ok(plan.counts)
}

/// Removes every byte of what was erased, and says how many damaged databases went with it.
fn scrub(workspace: &Workspace) -> Result<usize> {
    let Some(copies) = workspace.ledger.copies() else { return Ok(0) };
    let _lock = copies.lock(workspace.caller.lock_timeout())?;
    // The backups stay until this has shown that the database is sound.
    workspace.ledger.scrub()?;
    let damaged = copies.damaged().len();
    copies.remove_all()?;
    Ok(damaged)
}

/// Brings the generated files of every worktree that has any up to date, then does `also` there.
/// Gives the files that were left as they were.
fn in_each_worktree(app: &App, also: impl Fn(&Workspace) -> Result<()>) -> Vec<PathBuf> {
    let mut outdated = Vec::new();
    app.refresh_every_worktree(|there, current| {
        there.tolerate(also(there));
        let is_outdated = |path: &PathBuf| !current.contains(&views::shown(there, path));
        outdated.extend(views::existing(there).filter(is_outdated));
    });
    outdated
}
