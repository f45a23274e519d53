//! The full-text index.

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::Item;
use crate::text::words::{is_stop_word, words};

impl Ledger {
    /// A few live items of the same kind that might say nearly the same.
    pub fn resembling(&self, item: &Item) -> Result<Vec<Item>> {
        let terms = words(&item.text).into_iter().filter(|word| !is_stop_word(word));
        let terms: Vec<_> = terms.take(30).map(|word| format!("\"{word}\"")).collect();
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
        let body: Vec<_> =
            item.details.texts().chain(&item.answer).flat_map(|text| words(text)).collect();
        self.execute(
            "REPLACE INTO item_search (rowid, title, body) VALUES (?, ?, ?)",
            params![row, words(&item.text).join(" "), body.join(" ")],
        )?;
        Ok(())
    }
}
