//! Changing items by hand: add, pin, unpin and delete.

use super::statement::{self, Stated, Statement};
use super::{Workspace, forget, guesses, lookup};
use crate::error::{Error, Result};
use crate::model::{Body, By, Details, Draft, Item, Sighting, Status, Tier, Via};

pub fn add(workspace: &mut Workspace, draft: &Draft) -> Result<Stated> {
    let faults = draft.faults();
    if !faults.is_empty() {
        return Err(Error::input(faults.join("\n")));
    }
    workspace.change_naming(&draft.supersedes, |workspace| {
        statement::check_session(workspace)?;
        let id = statement::placed(workspace, draft).identity(workspace.session.as_deref()).id();
        forget::lift(workspace, id, draft.kind)?;
        let stated = Statement::new(workspace, Via::Hand).record(workspace, draft)?;
        stated.ok_or_else(|| Error::failed(format!("{id} could not be brought back")))
    })
}

/// Moves items into Priority, or back out into Working.
pub fn pin(workspace: &mut Workspace, ids: &[String], tier: Tier) -> Result<Vec<Item>> {
    change_each(workspace, ids, |workspace, item| {
        let mut item = guesses::adopt(workspace, item)?;
        if tier == Tier::Priority
            && matches!(item.status, Status::Cleared | Status::Done | Status::Deleted)
        {
            item = statement::mark(workspace, &item, item.kind.live_status())?;
        }
        if item.status.has_ended() {
            return Err(Error::input(format!("{} is {}", item.id, item.status))
                .hint(format!("`ledger show {}` says what became of it", item.id)));
        }
        if item.tier != tier {
            let sightings = workspace.ledger.history(item.id)?.map(|history| history.sightings);
            let highest = sightings.iter().flatten().map(|sighting| sighting.revision).max();
            workspace.append(Body::Sighting(Box::new(Sighting {
                item: item.id,
                revision: highest.unwrap_or(0).saturating_add(1),
                details: Details::default(),
                tier: Some(tier),
                supersedes: Vec::new(),
                by: By::Agent,
                via: Via::Pin,
                origin: workspace.origin(),
                message: None,
                line: None,
            })))?;
        }
        Ok(Item { tier, ..item })
    })
}

pub fn delete(workspace: &mut Workspace, ids: &[String]) -> Result<Vec<Item>> {
    change_each(workspace, ids, |workspace, item| {
        statement::mark(workspace, &item, Status::Deleted)
    })
}

/// Changes all of the named items or, if one is at fault, none.
pub fn change_each<T>(
    workspace: &mut Workspace,
    ids: &[String],
    change: impl Fn(&Workspace, Item) -> Result<T>,
) -> Result<Vec<T>> {
    workspace.change_naming(ids, |workspace| {
        ids.iter().map(|typed| change(workspace, lookup::item(workspace, typed)?)).collect()
    })
}
