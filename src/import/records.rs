//! Decision records: each is one decision, linked to the ones that it replaced.

use std::collections::BTreeMap;

use super::decision_record::{
    RecordStatus, Reference, STATUS_LABEL, UNKNOWN, numbered, split_title,
};
use crate::error::Result;
use crate::items::record::{Effect, mark};
use crate::model::{Draft, Id, Item, Status, Time};
use crate::text::clip;
use crate::views::keep::statement;
use crate::views::notes::Entry;
use crate::workspace::Writer;

/// States the record at `path`. An edited one replaces what an earlier import said.
pub fn state(
    writer: &Writer,
    entry: &Entry,
    at: Option<Time>,
    path: &str,
) -> Result<(Effect, Option<Id>)> {
    let mut draft = Draft { scope: scope(path).to_owned(), ..entry.draft.clone() };
    draft.details.files = vec![path.to_owned()];
    let Some(stated) = statement(at).record(writer, &draft)? else {
        return Ok((Effect::Known, None));
    };
    if entry.ended != Some(UNKNOWN)
        && stated.item.status == UNKNOWN
        && stated.effect != Effect::Known
    {
        mark(writer, &stated.item, Status::Active)?;
    }
    // A decision that someone revived stays live, unless its record has changed since.
    let is_due = stated.effect != Effect::Known || writer.ledger.marks(stated.item.id)?.is_empty();
    if let Some(status) = entry.ended.filter(|_| is_due) {
        end(writer, stated.item.id, status)?;
    }
    Ok((stated.effect, Some(stated.item.id)))
}

/// The start of a record's status, if it is none that we know.
pub fn unknown_status(entry: &Entry) -> Option<String> {
    let status = entry.draft.details.why.strip_prefix(STATUS_LABEL)?.lines().next()?;
    (entry.ended == Some(UNKNOWN)).then(|| clip(status, 60))
}

/// Records in `services/billing/docs/adr` are about `services/billing`, and numbered on their own.
fn scope(path: &str) -> &str {
    let part = ["/docs/", "/doc/"].into_iter().find_map(|docs| path.split_once(docs));
    part.filter(|_| std::path::Path::new(path).is_relative()).map_or("", |(part, _)| part)
}

/// Links all the records in the ledger, since either end may have come in first.
pub fn link(writer: &Writer) -> Result<()> {
    let records = writer.ledger.imported_decisions()?;
    let mut index = BTreeMap::<_, Vec<_>>::new();
    for record in &records {
        // An earlier release kept a status in the title as part of it, so this record now has
        // another id.
        if split_title(&record.text).is_some() && !record.details.files.is_empty() {
            end(writer, record.id, Status::Superseded)?;
            continue;
        }
        let name = Reference::File(place(record).1.to_lowercase());
        let number = numbered(&record.text).map(|(number, _)| Reference::Number(number));
        number
            .into_iter()
            .chain([name])
            .for_each(|name| index.entry(name).or_default().push(record));
    }
    for record in &records {
        let status = RecordStatus::of(&record.details.why);
        let find = |reference| resolve(record, reference, index.get(reference)?);
        let replaced = status.predecessors.iter().filter_map(find).map(|old| (old, record));
        let replacing = status.successors.iter().filter_map(find).map(|new| (record, new));
        for (old, new) in
            replaced.chain(replacing).filter(|(old, new)| !new.supersedes.contains(&old.id))
        {
            // Ended first, because replacing a live item would revive an ended successor.
            end(writer, old.id, Status::Superseded)?;
            let link = Draft {
                scope: new.scope.clone(),
                supersedes: vec![old.id.hex()],
                ..Draft::new(new.kind, &new.text)
            };
            statement(Some(new.at)).record(writer, &link)?;
        }
    }
    Ok(())
}

/// The one other record that is meant: in the same folder, or by a file name that is unique.
fn resolve<'a>(from: &Item, reference: &Reference, named: &[&'a Item]) -> Option<&'a Item> {
    let others = || named.iter().copied().filter(|other| other.id != from.id);
    let near: Vec<_> = others().filter(|other| place(other).0 == place(from).0).collect();
    let is_file = matches!(reference, Reference::File(_));
    let meant = if near.is_empty() && is_file { others().collect() } else { near };
    (meant.len() == 1).then(|| meant[0])
}

/// The folder and name of a record's file.
fn place(record: &Item) -> (&str, &str) {
    let path = record.details.files.first().map_or("", String::as_str);
    path.rsplit_once('/').unwrap_or(("", path))
}

fn end(writer: &Writer, id: Id, status: Status) -> Result<()> {
    let live = writer.ledger.item(id)?.filter(|item| !item.status.has_ended());
    live.map_or(Ok(()), |item| mark(writer, &item, status).map(drop))
}
