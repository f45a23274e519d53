//! Which sweeps belong to the work that is checked out, whatever its branch was called then.

use crate::branches::Reach;
use crate::error::Result;
use crate::items::wording::joined;
use crate::model::{Handoff, Recorded, Spot, Sweep};
use crate::standing::Here;
use crate::workspace::Workspace;

/// The latest sweep of this line of work. Work that has been merged counts as closed.
pub fn on_this_branch(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let (ledger, branches, here) = (&workspace.ledger, workspace.branches(), Here::of(workspace));
    let (worktree, branch) = (workspace.project.worktree(), workspace.project.work_branch());
    let own = ledger.last_sweep_on(&worktree, branch.as_deref(), false)?;
    let own = own.filter(|own| here.reach(&own.spot()) == Reach::Here);
    let later = ledger.swept_places(own.as_ref().map(|own| own.counter))?;
    // Under jj one piece of work may be swept now on its branch, and now on none.
    let is_taken_up = |(there, spot): &&(String, Spot)| {
        (own.is_none() || spot.is_detached() && *there == worktree) && here.takes_up(there, spot)
    };
    // A merge outdates the trunk's handoff, but not that of another branch.
    let is_merged =
        |spot| (own.is_none() || branches.is_on_trunk()) && here.reach(spot) == Reach::Merged;
    let carried_on =
        later.iter().filter(|(_, spot)| !branches.is_trunk(&spot.line)).find(is_taken_up);
    let latest = || later.iter().find(|place| is_merged(&place.1) || is_taken_up(place));
    let Some((there, spot)) = carried_on.or_else(latest) else {
        return own.map(|own| with_its_state(workspace, own)).transpose();
    };
    let last = ledger.last_sweep_on(there, spot.branch(), false)?;
    let last = last.map(|last| with_its_state(workspace, last)).transpose()?;
    Ok(if is_merged(spot) { last.map(merged) } else { last })
}

/// A sweep that only added items does not wipe out the state that an earlier session left.
fn with_its_state(workspace: &Workspace, latest: Recorded<Sweep>) -> Result<Recorded<Sweep>> {
    if latest.handoff.has_progress() {
        return Ok(latest);
    }
    let place = &latest.origin;
    let decisive =
        workspace.ledger.last_sweep_on(&place.worktree, place.branch.as_deref(), true)?;
    let Some(mut decisive) = decisive.filter(|sweep| sweep.closed.is_empty()) else {
        return Ok(latest);
    };
    decisive.body.outcome = latest.body.outcome;
    Ok(decisive)
}

fn merged(mut sweep: Recorded<Sweep>) -> Recorded<Sweep> {
    let Sweep { origin, handoff, closed, .. } = &mut sweep.body;
    if closed.is_empty() {
        let from = origin.branch.as_ref().map(|name| format!(" from {name}")).unwrap_or_default();
        *closed = joined(&[handoff.goal.clone(), format!("merged{from}")], "; ");
        *handoff = Handoff::default();
    }
    sweep
}
