//! The work in hand: its names, what was stated for it, and when a rule that was set for it lapses.

use chrono::TimeDelta;

use super::Here;
use crate::branches::Reach;
use crate::error::Result;
use crate::model::{Item, Recorded, Sighting, Spot, Sweep, Tier, Time, Via};
use crate::store::{Among, Selection};

/// Work is not always closed, and a rule that was meant for it must not bind for ever.
const WORKING_RULES_LAST: TimeDelta = TimeDelta::days(14);

impl Here<'_> {
    /// Those of the selection that apply and were stated on this line of work.
    pub fn of_this_work(&self, selection: Selection) -> Result<Vec<Item>> {
        self.items(&Selection { among: Among::Branches(&self.branch_names()?), ..selection })
    }

    /// The same, since the work was last closed.
    pub fn of_open_work(&self, selection: Selection) -> Result<Vec<Item>> {
        let (closing, mut open) = (self.closing()?, Vec::new());
        for item in self.of_this_work(selection)? {
            open.extend((!self.precedes(&item, closing.as_ref())?).then_some(item));
        }
        Ok(open)
    }

    /// The names under which this work has been swept, the present one first.
    pub fn branch_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::from_iter(self.workspace.project.work_branch());
        if !self.workspace.branches().is_on_trunk() {
            for (worktree, spot) in self.workspace.ledger.swept_places(None)? {
                let name = spot.branch().map(str::to_owned).filter(|name| !names.contains(name));
                names.extend(name.filter(|_| self.takes_up(&worktree, &spot)));
            }
        }
        Ok(names)
    }

    /// Whether the work that was swept at a spot goes on here. A new worktree that is cut from the
    /// trunk is for other work than the trunk's.
    pub fn takes_up(&self, worktree: &str, spot: &Spot) -> bool {
        (worktree == self.workspace.project.worktree()
            || !self.workspace.branches().is_trunk(&spot.line))
            && self.reach(spot) == Reach::Here
    }

    /// Whether a rule is only for the work in hand: it was recorded with `tier: working`, or the
    /// summariser noted it as feedback on one task. Other found rules start in Working, but last.
    pub fn is_for_its_work(&self, item: &Item) -> Result<bool> {
        if !item.kind.is_rule() || item.tier != Tier::Working {
            return Ok(false);
        }
        let sightings = self.workspace.ledger.sightings(item.id)?;
        Ok(Sighting::are_of_one_task(item.kind, &sightings)
            || sightings.iter().any(|said| {
                matches!(said.via, Via::Sweep | Via::Hand) && said.tier == Some(Tier::Working)
            }))
    }

    /// Whether such a rule's work has been merged or closed, or it has gone unsaid for too long.
    pub(super) fn has_lapsed(&self, rule: &Item, reach: Reach) -> Result<bool> {
        if reach == Reach::Merged || Time::now() - rule.last_at >= WORKING_RULES_LAST {
            return Ok(true);
        }
        let ledger = &self.workspace.ledger;
        let sightings = ledger.sightings(rule.id)?;
        let stated = sightings.iter().filter(|said| !matches!(said.via, Via::Pin | Via::Sync));
        let Some(last) = stated.max_by_key(|said| said.at) else { return Ok(false) };
        let closed_there =
            ledger.last_closing_on(&last.origin.worktree, last.origin.branch.as_deref())?;
        Ok(self.precedes(rule, closed_there.as_ref())?
            || self.reach(&last.spot().said_at(last.at)) == Reach::Here
                && self.precedes(rule, self.closing()?.as_ref())?)
    }

    /// The sweep that last closed this work, under any of its names.
    fn closing(&self) -> Result<Option<Recorded<Sweep>>> {
        let (project, names) = (&self.workspace.project, self.branch_names()?);
        let branches = names.iter().map(|name| Some(name.as_str()));
        let mut closings = Vec::new();
        for branch in branches.chain(project.work_branch().is_none().then_some(None)) {
            closings.extend(self.workspace.ledger.last_closing_on(&project.worktree(), branch)?);
        }
        Ok(closings.into_iter().max_by_key(|sweep| sweep.counter))
    }

    /// Whether the item was last stated before that sweep closed the work.
    fn precedes(&self, item: &Item, closing: Option<&Recorded<Sweep>>) -> Result<bool> {
        closing.map_or(Ok(false), |closing| {
            Ok(!self.workspace.ledger.is_stated_after(item.id, closing.id)?)
        })
    }
}
