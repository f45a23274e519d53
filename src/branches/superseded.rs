//! A choice that was superseded on a branch holds elsewhere until that branch arrives.

use std::collections::{HashMap, HashSet};

use super::{Branches, Reach};
use crate::error::Result;
use crate::model::{Id, Item, Status};

impl Branches<'_> {
    /// The superseded items that hold here because this one, their successor, does not yet.
    pub fn in_place_of(&self, item: &Item) -> Result<Vec<Item>> {
        if item.supersedes.is_empty() || item.status.has_ended() || !self.is_away(item)? {
            return Ok(Vec::new());
        }
        let lineage = self.workspace.ledger.lineage(item.id)?;
        let older: HashMap<_, _> = lineage.iter().map(|it| (it.id, &it.supersedes[..])).collect();
        let mut arrived = Vec::new();
        for other in &lineage {
            arrived.extend((!self.is_away(other)?).then_some(other));
        }
        let (own, replaced) = (before(&older, &[item]), before(&older, &arrived));
        arrived.retain(|old| own.contains(&old.id) && !replaced.contains(&old.id));
        let mut holding = Vec::new();
        for old in arrived.into_iter().filter(|old| old.status == Status::Superseded) {
            holding.extend(self.of_item(old)?.0.holds().then(|| old.clone()));
        }
        Ok(holding)
    }

    /// Whether an item was superseded only by work that has not come here.
    pub fn still_holds(&self, item: &Item) -> Result<bool> {
        if item.status != Status::Superseded {
            return Ok(false);
        }
        let Some(successor) = self.workspace.ledger.successors(item.id)?.pop() else {
            return Ok(false);
        };
        Ok(self.in_place_of(&successor)?.iter().any(|old| old.id == item.id))
    }

    /// Work of our own that git has forgotten may have been merged; a teammate's is yet to be fetched.
    fn is_away(&self, item: &Item) -> Result<bool> {
        let reach = self.of_item(item)?.0;
        Ok(reach == Reach::Elsewhere || reach == Reach::Unknown && item.synced_from.is_some())
    }
}

/// All that these items superseded, directly or not.
fn before(older: &HashMap<Id, &[Id]>, items: &[&Item]) -> HashSet<Id> {
    let mut found = HashSet::new();
    let mut next: Vec<_> = items.iter().flat_map(|item| &item.supersedes).collect();
    while let Some(id) = next.pop() {
        if found.insert(*id) {
            next.extend(older.get(id).copied().unwrap_or_default());
        }
    }
    found
}
