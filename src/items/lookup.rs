//! From an id as someone typed it to the thing that it names.

use crate::error::{Error, Result};
use crate::model::{Id, Item};
use crate::standing::Here;
use crate::workspace::Workspace;

/// An item, a guess, a message, a sweep or a compaction.
pub fn id(workspace: &Workspace, typed: &str) -> Result<Id> {
    let ids = workspace.ledger.ids_in(&Id::starting_with(typed)?)?;
    match ids[..] {
        [id] => Ok(id),
        [] if global_rule(workspace, typed)?.is_some() => {
            Err(Error::input(format!("{} is a global rule, and not this project's", typed.trim()))
                .hint("add --global to change it in every project"))
        }
        [] => Err(Error::input(format!("nothing has the id {}", typed.trim()))
            .hint("`ledger query` and `ledger questions` show ids")),
        _ => {
            let longer: Vec<_> = ids.iter().map(|id| id.hex()[..12].to_owned()).collect();
            Err(Error::input(format!("the id {} is ambiguous", typed.trim()))
                .hint(format!("use one of {}", longer.join(", "))))
        }
    }
}

/// An item as it stands here, or a guess as the item that it would be.
pub fn item(workspace: &Workspace, typed: &str) -> Result<Item> {
    find_item(workspace, id(workspace, typed)?)?.ok_or_else(|| {
        Error::input(format!("{} is not an item", typed.trim()))
            .hint(format!("`ledger show {}` says what it is", typed.trim()))
    })
}

/// The global rule with this id, unless the project has something with it too.
pub fn global_rule(workspace: &Workspace, typed: &str) -> Result<Option<Item>> {
    let Ok(range) = Id::starting_with(typed) else { return Ok(None) };
    let is_local = !workspace.ledger.ids_in(&range)?.is_empty();
    let Some(global) = (!is_local).then(|| workspace.global()).flatten() else { return Ok(None) };
    match global.ledger.ids_in(&range)?[..] {
        [id] => global.ledger.item(id),
        _ => Ok(None),
    }
}

/// What to tell someone who has changed a project's rule, if a global copy of it still holds.
pub fn global_copy_remark(workspace: &Workspace, id: Id) -> Option<String> {
    let copy = workspace.global()?.ledger.item(id).ok()??;
    (!copy.status.has_ended() && !workspace.project.is_global())
        .then(|| format!("{id} is also a global rule, which only `--global` changes."))
}

pub fn find_item(workspace: &Workspace, id: Id) -> Result<Option<Item>> {
    match Here::of(workspace).item(id)? {
        None => Ok(workspace.ledger.guess(id)?.map(|guess| guess.to_item())),
        item => Ok(item),
    }
}

/// The items among `ids` that are still there.
pub fn items(workspace: &Workspace, ids: &[Id]) -> Result<Vec<Item>> {
    ids.iter().filter_map(|&id| Here::of(workspace).item(id).transpose()).collect()
}
