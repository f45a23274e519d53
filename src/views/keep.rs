//! Records what a file of notes says, without reviving anything or saying it twice.

use super::known::Known;
use super::notes::{Entry, Notes};
use crate::error::Result;
use crate::items::record::{Effect, Statement};
use crate::model::{Id, Kind, Tier, Time, Via};
use crate::workspace::Writer;

/// Records everything in a file that is about to be overwritten.
pub fn all(writer: &Writer, notes: &Notes) -> Result<()> {
    let known = Known::load(writer)?;
    let handoff = notes.handoff_note().filter(|_| !known.has_handoff(&notes.handoff));
    for entry in notes.entries.iter().chain(&handoff) {
        let Some(mut draft) = known.news(entry)? else { continue };
        // A rule that was cut short must not act as a rule, but this may be its only copy.
        if entry.is_cut() {
            (draft.kind, draft.tier) = (Kind::Note, Some(Tier::Working));
        }
        statement(entry.at.or(notes.at)).record(writer, &draft)?;
    }
    Ok(())
}

/// Records what an entry adds to the ledger, if anything.
pub fn entry(
    writer: &Writer,
    known: &Known,
    entry: &Entry,
    at: Option<Time>,
) -> Result<(Effect, Option<Id>)> {
    let Some(draft) = known.news(entry)? else { return Ok((Effect::Known, None)) };
    let stated = statement(at).record(writer, &draft)?;
    Ok(stated.map_or((Effect::Known, None), |stated| (stated.effect, Some(stated.item.id))))
}

/// A statement with no session, branch or author, so the same file gives the same facts anywhere.
pub fn statement(at: Option<Time>) -> Statement {
    let now = Time::now();
    Statement::unplaced(Via::Import, at.map_or(now, |at| at.min(now)))
}
