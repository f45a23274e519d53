//! Keeps the indexes in step with the facts, in few segments.
//!
//! FTS5 writes a segment whenever another table is changed between two of its rows, and a search
//! looks each word up in each segment. So rows wait here until the transaction ends.

use std::collections::BTreeMap;

use rusqlite::params;

use super::{ITEMS, Index, MESSAGES};
use crate::error::Result;
use crate::model::search::searched_text;
use crate::model::{Compaction, Item, Message};
use crate::store::Ledger;
use crate::store::columns::Json;
use crate::text::terms::tokens;

const MOST_WAITING_BYTES: usize = 1 << 20;

/// A write of fewer bytes of tokens is a turn or a sweep, which has no time to merge segments.
const BULK_BYTES: usize = 32 << 10;

/// Merging goes on where it left off. A page of it for this many new bytes keeps up with an import.
const BYTES_PER_MERGED_PAGE: usize = 1024;

/// Several times what a session adds.
const TIDIED_PAGES: usize = 32;

/// The tokens of each row that is not in its index yet.
#[derive(Default)]
pub(in crate::store) struct Waiting {
    items: BTreeMap<i64, [String; 2]>,
    messages: BTreeMap<i64, String>,
    bytes: usize,
}

impl Ledger {
    /// Merges some of the segments that turns and sweeps have left, in a few milliseconds.
    pub fn tidy_search(&self) -> Result<()> {
        self.transaction(|| self.merge(TIDIED_PAGES))
    }

    pub(in crate::store) fn index_item(&self, row: i64, item: &Item) -> Result<()> {
        let title = tokens(&format!("{}\n{}", item.details.title, item.text));
        let body = tokens(&item.searched_details());
        let bytes = title.len() + body.len();
        self.waiting.borrow_mut().items.insert(row, [title, body]);
        self.hold(bytes)
    }

    pub(in crate::store) fn index_message(&self, row: i64, message: &Message) -> Result<()> {
        self.index_said(row, &searched_text(&message.text, &message.asks))
    }

    pub(in crate::store) fn index_summary(&self, row: i64, compaction: &Compaction) -> Result<()> {
        compaction.summary.as_ref().map_or(Ok(()), |summary| self.index_said(row, summary))
    }

    /// Indexes the summaries that an earlier release stored without indexing.
    pub(in crate::store) fn index_pending_summaries(&self) -> Result<()> {
        let sql = "SELECT id FROM pending JOIN captured USING (id) WHERE kind = 'compaction'
                       AND NOT EXISTS (SELECT 1 FROM message_search WHERE rowid = captured.id)";
        for row in self.rows(sql, [], |row| row.get(0))? {
            let stored = self.row("SELECT body FROM fact WHERE id = ?", [row], |row| row.get(0))?;
            stored.map_or(Ok(()), |Json(compaction)| self.index_summary(row, &compaction))?;
        }
        Ok(())
    }

    pub(super) fn index_said(&self, row: i64, text: &str) -> Result<()> {
        let body = tokens(text);
        let bytes = body.len();
        self.waiting.borrow_mut().messages.insert(row, body);
        self.hold(bytes)
    }

    /// Comes before a commit, and before any use of the indexes within a transaction.
    pub(in crate::store) fn flush_search(&self) -> Result<()> {
        let Waiting { items, messages, bytes } = self.waiting.take();
        for row in items.keys() {
            // A delete also ends the segment, so it is only for a row that is there.
            if self.number("SELECT 1 FROM item_search WHERE rowid = ?", [row])? > 0 {
                self.execute("DELETE FROM item_search WHERE rowid = ?", [row])?;
            }
        }
        for (row, [title, body]) in &items {
            let sql = "INSERT INTO item_search (rowid, title, body) VALUES (?, ?, ?)";
            self.execute(sql, params![row, title, body])?;
        }
        for (row, body) in &messages {
            let sql = "INSERT INTO message_search (rowid, body) VALUES (?, ?)";
            self.execute(sql, params![row, body])?;
        }
        if bytes < BULK_BYTES { Ok(()) } else { self.merge(bytes / BYTES_PER_MERGED_PAGE) }
    }

    /// Takes a fact's row out of whichever index has it. Its tokens stay until [`Self::purge_search`].
    pub(in crate::store) fn unindex(&self, row: i64) -> Result<()> {
        self.flush_search()?;
        for Index { name, .. } in [ITEMS, MESSAGES] {
            self.execute(&format!("DELETE FROM {name} WHERE rowid = ?"), [row])?;
        }
        Ok(())
    }

    /// Rewrites the indexes without the tokens of any row that was taken out or replaced.
    pub(in crate::store) fn purge_search(&self) -> Result<()> {
        // The first pass may only finish a merge that was under way, and keep what that had copied.
        for Index { name, .. } in [ITEMS, MESSAGES, ITEMS, MESSAGES] {
            self.execute(&format!("INSERT INTO {name} ({name}) VALUES ('optimize')"), [])?;
        }
        Ok(())
    }

    fn hold(&self, bytes: usize) -> Result<()> {
        self.waiting.borrow_mut().bytes += bytes;
        let is_full = self.waiting.borrow().bytes > MOST_WAITING_BYTES;
        if is_full || self.connection.is_autocommit() { self.flush_search() } else { Ok(()) }
    }

    fn merge(&self, pages: usize) -> Result<()> {
        for Index { name, .. } in [ITEMS, MESSAGES] {
            let sql = format!("INSERT INTO {name} ({name}, rank) VALUES ('merge', ?)");
            self.execute(&sql, [pages as i64])?;
        }
        Ok(())
    }
}
