//! Where people changed one thing in ways that do not go together.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::Result;
use crate::items::lookup;
use crate::items::upkeep::{self, Twin};
use crate::model::{Id, Item, Status};
use crate::standing::Here;
use crate::workspace::Workspace;

/// How many of the latest received items are compared with the rest. A first sync brings thousands.
const COMPARED: usize = 200;

/// An item that people replaced in different ways.
#[derive(Debug, Serialize)]
pub struct Conflict {
    #[serde(serialize_with = "Id::short")]
    pub superseded: Id,
    pub successors: Vec<Item>,
    /// Whether they replaced each other, so that none stands. Otherwise all of them do.
    pub crossed: bool,
}

/// Only what holds here can conflict: work that is unmerged has replaced nothing yet.
pub fn all(workspace: &Workspace) -> Result<Vec<Conflict>> {
    let (ledger, here) = (&workspace.ledger, Here::of(workspace));
    let (mut conflicts, mut seen) = (Vec::new(), BTreeSet::new());
    let mut keep = |conflict: Conflict| {
        if seen.insert(conflict.successors.iter().map(|item| item.id).collect::<BTreeSet<_>>()) {
            conflicts.push(conflict);
        }
    };
    for superseded in ledger.forks()? {
        let successors = here.successors(superseded)?;
        // One person may well split a decision in two.
        if successors.iter().any(|item| item.synced_from != successors[0].synced_from) {
            keep(Conflict { superseded, successors, crossed: false });
        }
    }
    let circles = ledger.circles()?;
    for &superseded in &circles {
        let mut successors = ledger.lineage(superseded)?;
        successors.retain(|item| circles.contains(&item.id));
        let ids: Vec<_> = successors.iter().map(|item| item.id).collect();
        let none_stands =
            lookup::items(workspace, &ids)?.iter().all(|item| item.status == Status::Superseded);
        if none_stands && ledger.is_shared(superseded)? {
            keep(Conflict { superseded, successors, crossed: true });
        }
    }
    Ok(conflicts)
}

/// Items of one sender are not compared with each other: that person was told when they added them.
pub fn twins(workspace: &Workspace, received: &[Id], conflicts: &[Conflict]) -> Result<Vec<Twin>> {
    let latest = lookup::items(workspace, &received[received.len().saturating_sub(COMPARED)..])?;
    let is_disputed =
        |id: Id| conflicts.iter().flat_map(|it| &it.successors).any(|item| item.id == id);
    let is_new = |item: &&Item| {
        item.synced_from.is_some()
            && item.seen == 1
            && !item.status.has_ended()
            && !is_disputed(item.id)
    };
    let mut twins = Vec::<Twin>::new();
    for item in latest.iter().filter(is_new) {
        let fellows = latest.iter().filter(|other| other.synced_from == item.synced_from);
        let paired = twins.iter().filter(|twin| twin.earlier.id == item.id).map(|twin| twin.id);
        let except: Vec<_> = fellows.map(|other| other.id).chain(paired).collect();
        let twin = upkeep::twin(workspace, item, &except)?;
        twins.extend(twin.filter(|twin| twin.earlier.synced_from != item.synced_from));
    }
    Ok(twins)
}
