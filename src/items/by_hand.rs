//! Changing items by hand: add, pin, unpin and delete.

use super::lookup;
use super::record::{self, Stated, Statement};
use crate::error::{Error, Result};
use crate::model::{Body, By, Details, Draft, Item, Sighting, Status, Tier, Via};
use crate::workspace::Writer;

pub fn add(writer: &Writer, draft: &Draft) -> Result<Stated> {
    let faults = draft.faults();
    if !faults.is_empty() {
        return Err(Error::input(faults.join("\n")));
    }
    record::check_session(writer)?;
    let id = record::placed(writer, draft).identity(writer.session.as_deref()).id();
    record::lift(writer, id, draft.kind)?;
    let stated = Statement::new(writer, Via::Hand).record(writer, draft)?;
    stated.ok_or_else(|| Error::failed(format!("{id} could not be brought back")))
}

/// Moves items into Priority, or back out into Working.
pub fn pin(writer: &Writer, ids: &[String], tier: Tier) -> Result<Vec<Item>> {
    change_each(writer, ids, |writer, item| {
        let mut item = record::adopt(writer, item)?;
        if tier == Tier::Priority
            && matches!(item.status, Status::Cleared | Status::Done | Status::Deleted)
        {
            item = record::mark(writer, &item, item.kind.live_status())?;
        }
        if item.status.has_ended() {
            return Err(Error::input(format!("{} is {}", item.id, item.status))
                .hint(format!("`ledger show {}` says what became of it", item.id)));
        }
        let pinned = tier == Tier::Priority;
        if (item.tier, item.pinned) != (tier, pinned) {
            let sightings = writer.ledger.history(item.id)?.map(|history| history.sightings);
            let highest = sightings.iter().flatten().map(|sighting| sighting.revision).max();
            writer.append(Body::Sighting(Box::new(Sighting {
                item: item.id,
                revision: highest.unwrap_or(0).saturating_add(1),
                details: Details::default(),
                tier: Some(tier),
                supersedes: Vec::new(),
                by: By::Agent,
                via: Via::Pin,
                origin: writer.origin(),
                message: None,
                line: None,
                quote: String::new(),
                commit: None,
                spelling: String::new(),
            })))?;
        }
        Ok(Item { tier, pinned, ..item })
    })
}

pub fn delete(writer: &Writer, ids: &[String]) -> Result<Vec<Item>> {
    change_each(writer, ids, |writer, item| record::mark(writer, &item, Status::Deleted))
}

/// Changes all of the named items or, if one is at fault, none.
pub fn change_each<T>(
    writer: &Writer,
    ids: &[String],
    change: impl Fn(&Writer, Item) -> Result<T>,
) -> Result<Vec<T>> {
    ids.iter().map(|typed| change(writer, lookup::item(writer, typed)?)).collect()
}
