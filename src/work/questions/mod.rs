//! The questions that wait for the person.

use super::Workspace;
use crate::error::Result;
use crate::model::{Guess, Item, Kind, Thread};
use crate::store::Selection;

pub fn detect(_thread: &Thread) -> Vec<Guess> {
    Vec::new()
}

/// The open questions that a sweep should settle, the most pressing first.
pub fn to_settle(workspace: &Workspace) -> Result<Vec<Item>> {
    workspace.ledger.items(&Selection {
        kinds: &[Kind::Question],
        limit: Some(30),
        ..Selection::default()
    })
}
