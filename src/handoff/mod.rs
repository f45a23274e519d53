//! Where the work stands in this worktree: what RESUME.md and `resume` show.

mod carried;
mod line;
pub mod parallel;
mod unswept;

use crate::error::{Error, Result};
use crate::items::remarks::Remark;
use crate::items::wording;
use crate::model::{Body, Recorded, Sweep, Time};
use crate::text::clean;
use crate::workspace::{Workspace, Writer};
pub use carried::{carried, working_rules};
pub use line::on_this_branch;
pub use unswept::{Unswept, unswept};

/// The sweep that says where the work stands. With none on this line of work it is this
/// worktree's latest, which then names its branch and has no next step.
pub fn current(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    if let Some(sweep) = on_this_branch(workspace)? {
        return Ok(Some(sweep));
    }
    let mut latest = workspace.ledger.last_sweep_in(&workspace.project.worktree())?;
    if let Some(Sweep { origin, handoff, .. }) = latest.as_mut().map(|sweep| &mut sweep.body) {
        let branch = origin.branch.as_deref().unwrap_or("a detached HEAD");
        handoff.state.insert_str(0, &Remark::OtherBranch.with(&[branch]));
        (handoff.next, handoff.read_first) = Default::default();
    }
    Ok(latest)
}

/// How many turns and commits have passed since the sweep, in words; nothing if it is current.
pub fn staleness(workspace: &Workspace, sweep: &Recorded<Sweep>) -> Result<Option<String>> {
    if sweep.handoff.next.is_empty() {
        return Ok(None);
    }
    let turns = sweep
        .origin
        .session
        .as_deref()
        .map(|session| workspace.ledger.turns_since(session, sweep.as_of()));
    let git = workspace.project.git.as_ref().zip(sweep.commit.as_deref());
    let commits = git.and_then(|(git, commit)| git.commits_since(commit));
    Ok(wording::staleness(turns.transpose()?.unwrap_or(0), commits.unwrap_or(0)))
}

/// Whether the sweep's session has had a prompt, or written a file, after `since`.
pub fn has_work_since(workspace: &Workspace, sweep: &Sweep, since: Time) -> Result<bool> {
    let (ledger, Some(session)) = (&workspace.ledger, &sweep.origin.session) else {
        return Ok(false);
    };
    Ok(ledger.turns_since(session, since)? > 0 || !ledger.paths_written(session, since)?.is_empty())
}

/// Says that the work is finished, so that no later session is handed it.
pub fn close(writer: &Writer, what_happened: &str) -> Result<()> {
    let closed = clean(what_happened);
    if closed.is_empty() {
        return Err(Error::input("say what happened")
            .hint("for example: ledger resume --close \"merged to main\""));
    }
    if current(writer)?.is_some_and(|sweep| sweep.closed == closed) {
        return Ok(());
    }
    let counter = writer.ledger.next_sweep_counter()?;
    let sweep =
        Sweep { origin: writer.origin(), closed: closed.clone(), counter, ..Sweep::default() };
    writer.append(Body::Sweep(Box::new(sweep))).map(drop)
}
