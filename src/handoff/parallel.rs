//! The handoffs that other sessions left beside the latest one.

use std::cmp::Reverse;

use crate::error::Result;
use crate::items::wording::{self, joined};
use crate::model::{Recorded, Session, Sweep, Time};
use crate::text::clip;
use crate::workspace::Workspace;

/// More parallel sessions than this cannot be told apart by a line each.
const MOST: usize = 3;
const SESSIONS: usize = 50;
const WIDTH: usize = 160;

/// Those of sessions that were still at work when this one's began, the latest first.
pub fn beside(workspace: &Workspace, latest: &Recorded<Sweep>) -> Result<Vec<Recorded<Sweep>>> {
    others(workspace, latest, false)
}

/// Also those of sessions that may still be at work, on another goal.
pub fn perhaps_beside(
    workspace: &Workspace,
    latest: &Recorded<Sweep>,
) -> Result<Vec<Recorded<Sweep>>> {
    others(workspace, latest, true)
}

pub fn list_line(sweep: &Recorded<Sweep>) -> String {
    let what = joined(&[sweep.handoff.goal.clone(), wording::state(&sweep.handoff, WIDTH)], " - ");
    format!("- {} ({}) [{}]", clip(&what, WIDTH), sweep.at.ago(Time::now()), sweep.id)
}

fn others(
    workspace: &Workspace,
    latest: &Recorded<Sweep>,
    with_doubtful: bool,
) -> Result<Vec<Recorded<Sweep>>> {
    let (ledger, now, place) = (&workspace.ledger, Time::now(), &latest.origin);
    let own = place.session.as_deref().map(|name| ledger.session(name)).transpose()?.flatten();
    let Some(own) = own.filter(|_| latest.closed.is_empty()) else { return Ok(Vec::new()) };
    let closing = ledger.last_closing_on(&place.worktree, place.branch.as_deref())?;
    let mut sweeps = Vec::new();
    for other in ledger.sessions(own.first_at.min(now + -Session::SILENCE))?.iter().take(SESSIONS) {
        let overlaps = other.last_at > own.first_at;
        if other.name == own.name || !(overlaps || other.is_live(now)) {
            continue;
        }
        let Some(sweep) = ledger.last_sweep_of(&other.name)? else { continue };
        // Hooks that recorded its start would have recorded its end.
        let is_parallel = overlaps
            || !ledger.session_events(&other.name)?.is_empty()
            || with_doubtful && sweep.handoff.goal != latest.handoff.goal;
        let is_open = closing.as_ref().is_none_or(|closing| sweep.counter > closing.counter);
        if is_parallel && is_open && sweep.origin.is_same_place(place) {
            sweeps.push(sweep);
        }
    }
    sweeps.retain(|sweep| sweep.handoff.has_progress());
    sweeps.sort_by_key(|sweep| Reverse(sweep.counter));
    sweeps.truncate(MOST);
    Ok(sweeps)
}
