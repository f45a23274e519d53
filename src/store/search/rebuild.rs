//! Indexes again what an earlier release split into other tokens.
//!
//! `stale_search` has the highest row that may still be stale. The newest rows go first, a batch to
//! a transaction, so a kill loses one batch at most and other writers get their turn.

use crate::error::Result;
use crate::model::search::searched_text;
use crate::model::{Compaction, Item, Message};
use crate::progress::Progress;
use crate::store::Ledger;
use crate::store::columns::Json;
use crate::store::items::{ITEM, read_item};
use crate::text::words::is_cjk;

/// Twice this many rows hold the write lock for less time than a hook waits for it.
const BATCH_ROWS: i64 = 100;

/// Where few rows are stale, a batch still ends after this many, so that progress shows and is kept.
const MOST_ROWS_READ: i64 = 10_000;

enum Indexed {
    Item(Box<Item>),
    Said(String),
}

impl Ledger {
    pub fn has_stale_search(&self) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM stale_search", [])? > 0)
    }

    /// It takes as long as reading the whole ledger, so no hook calls it.
    pub fn rebuild_search(&self) -> Result<()> {
        if self.hindrance.is_some() {
            return Ok(());
        }
        let highest = || self.row("SELECT up_to FROM stale_search", [], |row| row.get::<_, i64>(0));
        let Some(total) = highest()? else { return Ok(()) };
        let mut progress = Progress::new("Updating the search index", total.unsigned_abs());
        while let Some(last) = highest()? {
            progress.set(total.abs_diff(last));
            let (stale, rest) = self.snapshot(|| self.stale_rows(last))?;
            self.transaction(|| {
                // Read again under the lock, since a row may have been forgotten meanwhile.
                for &row in &stale {
                    for (_, indexed) in self.indexed(row, row)? {
                        self.execute("DELETE FROM message_search WHERE rowid = ?", [row])?;
                        match indexed {
                            Indexed::Item(item) => self.index_item(row, &item)?,
                            Indexed::Said(text) => self.index_said(row, &text)?,
                        }
                    }
                }
                self.execute("UPDATE stale_search SET up_to = min(up_to, ?)", [rest])?;
                self.execute("DELETE FROM stale_search WHERE up_to <= 0", []).map(drop)
            })?;
        }
        Ok(())
    }

    /// About a batch of stale rows from `last` down, and the highest row that was not looked at.
    fn stale_rows(&self, mut last: i64) -> Result<(Vec<i64>, i64)> {
        let lowest = (last - MOST_ROWS_READ).max(0);
        // The tokens of ASCII, Chinese, Japanese and Korean are as they were.
        let is_changed = |c: char| !c.is_ascii() && c.is_alphabetic() && !is_cjk(c);
        let mut stale = Vec::new();
        while last > lowest && stale.len() < BATCH_ROWS as usize {
            for (row, indexed) in self.indexed(last - BATCH_ROWS + 1, last)? {
                let text = match indexed {
                    Indexed::Item(item) => item.searched_text(),
                    Indexed::Said(text) => text,
                };
                stale.extend(text.contains(is_changed).then_some(row));
            }
            last -= BATCH_ROWS;
        }
        Ok((stale, last))
    }

    /// What the indexes hold between two rows.
    fn indexed(&self, first: i64, last: i64) -> Result<Vec<(i64, Indexed)>> {
        let items = format!("SELECT {ITEM}, id AS row FROM item WHERE id BETWEEN ? AND ?");
        let mut all = self.rows(&items, [first, last], |row| {
            Ok((row.get("row")?, Indexed::Item(Box::new(read_item(row)?))))
        })?;
        let said = "SELECT id, kind = 'compaction', body FROM captured JOIN fact USING (id)
                    WHERE id BETWEEN ? AND ? AND +kind IN ('prompt', 'reply', 'compaction')";
        all.extend(self.rows(said, [first, last], |row| {
            let text = if row.get(1)? {
                row.get::<_, Json<Compaction>>(2)?.0.summary.unwrap_or_default()
            } else {
                let Json(Message { text, asks, .. }) = row.get(2)?;
                searched_text(&text, &asks)
            };
            Ok((row.get(0)?, Indexed::Said(text)))
        })?);
        Ok(all)
    }
}
