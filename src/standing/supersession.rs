//! An item is superseded only where its successor holds.

use std::collections::HashSet;

use super::Here;
use crate::branches::Reach;
use crate::error::Result;
use crate::model::{Id, Item, Spot, Standing, Status, Tier, Time, Via};

impl Here<'_> {
    /// What has taken a superseded item's place here, however many steps on; oldest first.
    pub fn successors(&self, old: Id) -> Result<Vec<Item>> {
        let (mut found, mut seen, mut next) = (Vec::new(), HashSet::from([old]), vec![old]);
        while let Some(old) = next.pop() {
            for new in self.workspace.ledger.replacements(old)? {
                if !self.replacement(old, new)?.0.holds() || !seen.insert(new) {
                    continue;
                }
                match self.item(new)? {
                    Some(item) if item.status == Status::Superseded => next.push(new),
                    item => found.extend(item.filter(|item| item.standing != Standing::Ended)),
                }
            }
        }
        found.sort_by_key(|item| item.at);
        Ok(found)
    }

    /// What holds here in place of an item whose work has not come.
    pub fn in_place_of(&self, item: &Item) -> Result<Vec<Item>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::from([item.id]));
        let mut next =
            if item.standing == Standing::Holds { Vec::new() } else { item.supersedes.clone() };
        while let Some(id) = next.pop() {
            match self.item(id)?.filter(|old| seen.insert(old.id)) {
                Some(old) if old.standing == Standing::Holds => found.push(old),
                old => next.extend(old.into_iter().flat_map(|old| old.supersedes)),
            }
        }
        Ok(found)
    }

    /// The items that stand again if this one is deleted or forgotten: those that nothing else
    /// supersedes, and that it superseded in work that has not reached the trunk.
    pub fn displaced_by(&self, new: Id) -> Result<Vec<Item>> {
        let (ledger, branches, mut found) =
            (&self.workspace.ledger, self.workspace.branches(), Vec::new());
        let new = ledger.item(new)?.filter(|new| !new.pinned);
        let Some(new) = new else { return Ok(found) };
        for &old in &new.supersedes {
            let mut spots = ledger.spots_replacing(old, new.id)?.0;
            // Release 0.3 shares every rule as if it were on the trunk, which proves nothing.
            if new.kind.is_rule() && spots.first().is_some_and(|first| !first.is_shared()) {
                spots.retain(|spot| !spot.is_shared());
            }
            if ledger.replacements(old)? == [new.id]
                && !spots.iter().any(|spot| branches.is_settled(ledger, spot))
            {
                found.extend(ledger.item(old)?.filter(|old| old.status == Status::Superseded));
            }
        }
        Ok(found)
    }

    /// Corrects the stored status, which is the same on every branch, for what is checked out.
    ///
    /// It needs none if every replacement that involves the item holds here. Otherwise the latest
    /// one that does hold decides: the item is superseded if that replaced it, and live if it was
    /// the replacement, as when someone goes back to an earlier choice.
    pub(super) fn judge_supersession(&self, item: &mut Item) -> Result<()> {
        let may_be_back = !item.status.has_ended() && !item.supersedes.is_empty();
        if item.status != Status::Superseded && !may_be_back {
            return Ok(());
        }
        let successors = self.workspace.ledger.replacements(item.id)?;
        if successors.is_empty() {
            return Ok(());
        }
        let of_it = successors.iter().map(|&new| self.replacement(item.id, new));
        let by_it = item.supersedes.iter().map(|&old| self.replacement(old, item.id));
        let (of_it, by_it) =
            (of_it.collect::<Result<Vec<_>>>()?, by_it.collect::<Result<Vec<_>>>()?);
        if of_it.iter().chain(&by_it).all(|(reach, _)| reach.holds()) {
            return Ok(());
        }
        let latest = |all: &[(Reach, Time)]| {
            all.iter().filter(|(reach, _)| reach.holds()).map(|(_, at)| *at).max()
        };
        if latest(&of_it).is_some_and(|replaced| Some(replaced) >= latest(&by_it)) {
            item.status = Status::Superseded;
        } else if item.status == Status::Superseded {
            item.status = item.kind.live_status();
            item.caveats.extend(self.rival(&successors, &of_it)?);
        }
        Ok(())
    }

    /// The caveat for an item whose successor does not hold here.
    fn rival(&self, successors: &[Id], replacements: &[(Reach, Time)]) -> Result<Option<String>> {
        for (&new, (reach, _)) in successors.iter().zip(replacements) {
            let successor = self.workspace.ledger.item(new)?;
            let Some(successor) = successor.filter(|new| new.status != Status::Deleted) else {
                continue;
            };
            match reach {
                Reach::Abandoned if successor.kind.is_rule() => {
                    return Ok(Some(format!("set aside by {new}, but only for other work")));
                }
                Reach::Unsure => {
                    return Ok(Some(format!("superseded by {new} if that was merged")));
                }
                Reach::Elsewhere => {
                    return Ok(Some("superseded on a branch that is not merged here".to_owned()));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// How near the replacement of `old` by `new` has come, and when it was made. It also holds
    /// wherever a later replacement of `new` does.
    fn replacement(&self, old: Id, new: Id) -> Result<(Reach, Time)> {
        let ledger = &self.workspace.ledger;
        let (mut seen, mut next) = (HashSet::from([old, new]), vec![(old, new)]);
        let mut own = None;
        while let Some((old, new)) = next.pop() {
            let (spots, at) = ledger.spots_replacing(old, new)?;
            let reach = match ledger.item(new)? {
                Some(new) if new.pinned => Reach::Everywhere,
                Some(new) if new.kind.is_rule() => self.reach_of_rule(new, spots)?,
                _ => self.nearest(spots).0,
            };
            if reach.holds() {
                return Ok((reach, at));
            }
            own.get_or_insert((reach, at));
            let later = ledger.replacements(new)?.into_iter().filter(|&later| seen.insert(later));
            next.extend(later.map(|later| (new, later)));
        }
        Ok(own.unwrap_or((Reach::Unsure, Time::default())))
    }

    /// A rule replaces another wherever it holds itself, which is mostly on every branch. The older
    /// one is back once the newer has lapsed, or its branch has been thrown away.
    fn reach_of_rule(&self, mut rule: Item, spots: Vec<Spot>) -> Result<Reach> {
        let is_for_a_teammates_work = rule.tier == Tier::Working
            && (self.workspace.ledger.sightings(rule.id)?.iter())
                .all(|said| said.via == Via::Sync && said.tier == Some(Tier::Working));
        if is_for_a_teammates_work {
            return Ok(Reach::Abandoned);
        }
        rule.standing = Standing::Holds;
        self.judge_reach(&mut rule)?;
        Ok(match rule.standing {
            Standing::Holds if self.nearest(spots).0 != Reach::Abandoned => Reach::Everywhere,
            Standing::Unsure => Reach::Unsure,
            Standing::Elsewhere => Reach::Elsewhere,
            _ => Reach::Abandoned,
        })
    }
}
