//! Which sweeps belong to the work that is checked out, whatever its branch was called then.

use crate::branches::{Branches, Reach};
use crate::error::Result;
use crate::items::wording::joined;
use crate::model::{Handoff, Recorded, Spot, Sweep};
use crate::workspace::Workspace;

/// The latest sweep of this line of work. Work that has been merged counts as closed.
pub fn on_this_branch(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let (ledger, branches) = (&workspace.ledger, Branches::of(workspace));
    let (worktree, branch) = (workspace.project.worktree(), workspace.project.branch());
    let own = ledger.last_sweep_on(&worktree, branch.as_deref(), false)?;
    let own = own.filter(|own| branches.reach(&own.spot()) == Reach::Here);
    if own.is_none() || branches.is_on_trunk() {
        for (there, spot) in ledger.swept_places(own.as_ref().map(|own| own.counter))? {
            let is_merged = branches.reach(&spot) == Reach::Merged;
            if is_merged || own.is_none() && is_taken_up(&branches, there == worktree, &spot) {
                let last = ledger.last_sweep_on(&there, spot.branch.as_deref(), false)?;
                let last = last.map(|last| with_its_state(workspace, last)).transpose()?;
                return Ok(if is_merged { last.map(merged) } else { last });
            }
        }
    }
    own.map(|own| with_its_state(workspace, own)).transpose()
}

/// The names under which this work has been swept, the present one first.
pub fn branch_names(workspace: &Workspace) -> Result<Vec<String>> {
    let (branches, worktree) = (Branches::of(workspace), workspace.project.worktree());
    let mut names = Vec::from_iter(workspace.project.branch());
    if !branches.is_on_trunk() {
        for (there, spot) in workspace.ledger.swept_places(None)? {
            let is_here = is_taken_up(&branches, there == worktree, &spot);
            names.extend(spot.branch.filter(|name| is_here && !names.contains(name)));
        }
    }
    Ok(names)
}

/// A new worktree that is cut from the trunk is for other work than the trunk's.
fn is_taken_up(branches: &Branches, is_this_worktree: bool, spot: &Spot) -> bool {
    (is_this_worktree || !branches.is_trunk(spot.branch.as_deref()))
        && branches.reach(spot) == Reach::Here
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
