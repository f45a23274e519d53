//! Which sweeps belong to the work that is checked out, whatever its branch was called then.

use crate::branches::Reach;
use crate::error::Result;
use crate::items::wording::joined;
use crate::model::{Handoff, Recorded, Sweep};
use crate::standing::Here;
use crate::workspace::Workspace;

/// The latest sweep of this line of work. Work that has been merged counts as closed.
pub fn on_this_branch(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let (ledger, branches, here) = (&workspace.ledger, workspace.branches(), Here::of(workspace));
    let (worktree, branch) = (workspace.project.worktree(), workspace.project.branch());
    let own = ledger.last_sweep_on(&worktree, branch.as_deref(), false)?;
    let own = own.filter(|own| here.reach(&own.spot()) == Reach::Here);
    if own.is_none() || branches.is_on_trunk() {
        let places = ledger.swept_places(own.as_ref().map(|own| own.counter))?;
        let is_taken_up =
            |(there, spot): &&(String, _)| own.is_none() && here.takes_up(there, spot);
        // A merge outdates the trunk's handoff, but not that of another branch.
        let carried_on =
            places.iter().filter(|(_, spot)| !branches.is_trunk(&spot.line)).find(is_taken_up);
        let latest = || {
            places.iter().find(|place| here.reach(&place.1) == Reach::Merged || is_taken_up(place))
        };
        if let Some((there, spot)) = carried_on.or_else(latest) {
            let last = ledger.last_sweep_on(there, spot.branch(), false)?;
            let last = last.map(|last| with_its_state(workspace, last)).transpose()?;
            return Ok(if here.reach(spot) == Reach::Merged { last.map(merged) } else { last });
        }
    }
    own.map(|own| with_its_state(workspace, own)).transpose()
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
