//! The full-text indexes. They hold tokens alone, under the row numbers of the facts.

mod exchanges;
mod filter;
mod find;
mod rank;
mod rebuild;
mod writing;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::Item;
use crate::text::terms::terms;
use rusqlite::params;
pub(super) use writing::Waiting;

/// An index, and the table that has a row for each of its own.
#[derive(Clone, Copy)]
struct Index {
    name: &'static str,
    table: &'static str,
    /// The columns' weights, as further arguments of `bm25`.
    weights: &'static str,
}

/// What an item says counts for three times as much as its reasons.
const ITEMS: Index = Index { name: "item_search", table: "item", weights: ", 3.0, 1.0" };
const MESSAGES: Index = Index { name: "message_search", table: "captured", weights: "" };

impl Ledger {
    /// A few live items of the same kind that might say nearly the same.
    pub fn resembling(&self, item: &Item) -> Result<Vec<Item>> {
        self.flush_search()?;
        let terms: Vec<_> = terms(&item.text).iter().take(30).map(rank::expression).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // A text that differs in up to two words still holds one of three parts whole.
        let parts =
            terms.chunks(terms.len().div_ceil(3)).map(|part| format!("({})", part.join(" AND ")));
        let sql = format!(
            "SELECT {ITEM} FROM item NOT INDEXED WHERE id IN (SELECT rowid FROM item_search(?))
                 AND kind = ? AND hash != ? AND status IN ('active', 'open')
             ORDER BY id DESC LIMIT 20"
        );
        self.rows(
            &sql,
            params![parts.collect::<Vec<_>>().join(" OR "), item.kind, item.id],
            read_item,
        )
    }
}
