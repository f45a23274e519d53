//! The full-text indexes. They hold tokens alone, under the row numbers of the facts.

mod filter;
mod find;
mod rank;

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::search::searched_text;
use crate::model::{Item, Message};
use crate::text::search::{token, tokens};
use crate::text::words::{is_stop_word, words};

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
        let terms = words(&item.text).into_iter().filter(|word| !is_stop_word(word));
        let terms: Vec<_> = terms.take(30).map(|word| format!("\"{}\"", token(&word))).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // A text that differs in up to two words still holds one of three parts whole.
        let parts =
            terms.chunks(terms.len().div_ceil(3)).map(|part| format!("({})", part.join(" ")));
        let sql = format!(
            "SELECT {ITEM} FROM item_search JOIN item ON item.id = item_search.rowid
             WHERE item_search MATCH ? AND kind = ? AND hash != ? AND status IN ('active', 'open')
             ORDER BY item_search.rowid DESC LIMIT 20"
        );
        self.rows(
            &sql,
            params![parts.collect::<Vec<_>>().join(" OR "), item.kind, item.id],
            read_item,
        )
    }

    pub(super) fn index_item(&self, row: i64, item: &Item) -> Result<()> {
        let title = tokens(&format!("{}\n{}", item.details.title, item.text));
        self.execute(
            "REPLACE INTO item_search (rowid, title, body) VALUES (?, ?, ?)",
            params![row, title, tokens(&item.searched_details())],
        )?;
        Ok(())
    }

    pub(super) fn index_message(&self, row: i64, message: &Message) -> Result<()> {
        self.execute(
            "INSERT INTO message_search (rowid, body) VALUES (?, ?)",
            params![row, tokens(&searched_text(&message.text, &message.asks))],
        )?;
        Ok(())
    }

    /// Takes a fact's row out of whichever index has it. Its tokens stay until [`Self::purge_search`].
    pub(super) fn unindex(&self, row: i64) -> Result<()> {
        for Index { name, .. } in [ITEMS, MESSAGES] {
            self.execute(&format!("DELETE FROM {name} WHERE rowid = ?"), [row])?;
        }
        Ok(())
    }

    /// Rewrites the indexes without the tokens of any row that was taken out or replaced.
    pub(super) fn purge_search(&self) -> Result<()> {
        for Index { name, .. } in [ITEMS, MESSAGES] {
            self.execute(&format!("INSERT INTO {name} ({name}) VALUES ('optimize')"), [])?;
        }
        Ok(())
    }
}
