//! Changing items by hand: add, pin, unpin and delete.

use super::record::{self, Stated, Statement};
use super::{guards, lookup};
use crate::error::{Error, Result};
use crate::model::{Body, Details, Draft, Item, Sighting, Status, Tier, Via};
use crate::workspace::Writer;

pub fn add(writer: &Writer, draft: &Draft) -> Result<Stated> {
    record::prepare_to_add(writer, draft)?;
    let stated = Statement::new(writer, Via::Hand).record(writer, draft)?;
    stated.ok_or_else(|| Error::failed(format!("the {} could not be brought back", draft.kind)))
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
        // The person's pin makes an `ask` their own, whoever proposed it.
        let confirms =
            pinned && writer.session.is_none() && guards::of(writer, item.id)?.has_proposed();
        if confirms || (item.tier, item.pinned) != (tier, pinned) {
            let ask = if confirms { item.details.ask.clone() } else { Vec::new() };
            let sightings = writer.ledger.sightings(item.id)?;
            let highest = sightings.iter().map(|sighting| sighting.revision).max();
            writer.append(Body::Sighting(Box::new(Sighting {
                revision: highest.unwrap_or(0).saturating_add(1),
                tier: Some(tier),
                details: Details { ask, ..Details::default() },
                ..Sighting::bare(item.id, Via::Pin, writer.origin())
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
