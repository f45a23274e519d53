//! From an id as someone typed it to the thing that it names.

use super::{Workspace, capture, guesses};
use crate::error::{Error, Result};
use crate::model::{Id, Item};

/// Reads the transcripts if one of the ids is not in the ledger: a view may have printed it from
/// transcripts that it only read. That takes a while, so it comes before any transaction.
pub fn prepare(workspace: &Workspace, typed: &[impl AsRef<str>]) -> Result<()> {
    for range in typed.iter().filter_map(|typed| Id::starting_with(typed.as_ref()).ok()) {
        if workspace.ledger.ids_in(&range)?.is_empty() {
            workspace.tolerate(capture::all(workspace));
            return guesses::refresh(workspace);
        }
    }
    Ok(())
}

/// An item, a guess, a message, a sweep or a compaction. Not for use within a transaction.
pub fn id(workspace: &Workspace, typed: &str) -> Result<Id> {
    prepare(workspace, &[typed])?;
    held_id(workspace, typed)
}

fn held_id(workspace: &Workspace, typed: &str) -> Result<Id> {
    let ids = workspace.ledger.ids_in(&Id::starting_with(typed)?)?;
    match ids[..] {
        [id] => Ok(id),
        [] => Err(Error::input(format!("nothing has the id {}", typed.trim()))
            .hint("`ledger query` and `ledger questions` show ids")),
        _ => {
            let longer: Vec<_> = ids.iter().map(|id| id.hex()[..12].to_owned()).collect();
            Err(Error::input(format!("the id {} is ambiguous", typed.trim()))
                .hint(format!("use one of {}", longer.join(", "))))
        }
    }
}

/// An item, or a guess as the item that it would be. It reads no transcript: see [`prepare`].
pub fn item(workspace: &Workspace, typed: &str) -> Result<Item> {
    find_item(workspace, held_id(workspace, typed)?)?.ok_or_else(|| {
        Error::input(format!("{} is not an item", typed.trim()))
            .hint(format!("`ledger show {}` says what it is", typed.trim()))
    })
}

pub fn find_item(workspace: &Workspace, id: Id) -> Result<Option<Item>> {
    match workspace.ledger.item(id)? {
        None => Ok(workspace.ledger.guess(id)?.map(|guess| guess.to_item())),
        item => Ok(item),
    }
}

/// The items among `ids` that are still there.
pub fn items(workspace: &Workspace, ids: &[Id]) -> Result<Vec<Item>> {
    ids.iter().filter_map(|&id| workspace.ledger.item(id).transpose()).collect()
}
