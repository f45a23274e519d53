//! The quick look-ups that recall makes while the agent waits.

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item};

impl Ledger {
    /// How many items there are of any status, up to `most`.
    pub fn count_all_items(&self, most: usize) -> Result<usize> {
        self.flush_search()?;
        // The search index's table of sizes has by far the smallest row for each item, and skipping
        // rows is quicker than counting them.
        let sql = "SELECT coalesce((SELECT ?1 FROM item_search_docsize LIMIT 1 OFFSET ?1),
                       (SELECT count(*) FROM item_search_docsize))";
        Ok(self.number(sql, [most as i64])? as usize)
    }

    /// The item in a row, if it is live or may lead to one that is.
    pub fn live_or_superseded(&self, row: i64) -> Result<Option<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item WHERE id = ? AND status IN ('active', 'open', 'superseded')"
        );
        self.row(&sql, [row], read_item)
    }

    /// Whether any item names exactly this file or folder.
    pub fn is_named(&self, path: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM item_path WHERE path = ?", [path])? > 0)
    }

    pub fn names_any_path(&self) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM item_path LIMIT 1", [])? > 0)
    }

    /// Whether a session has stated the item since its last compaction, and so still has it in view.
    pub fn is_in_context(&self, item: Id, session: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM sighting INDEXED BY sighting_by_item JOIN fact USING (id)
                   WHERE item = ?1 AND session = ?2 AND via != 'pin' AND fact.at > (
                       SELECT coalesce(max(at), 0) FROM (
                           SELECT max(at) AS at FROM captured
                           WHERE session = ?2 AND kind = 'compaction'
                           UNION ALL SELECT at FROM early WHERE session = ?2 AND kind = 'compaction'))";
        Ok(self.number(sql, params![item, session])? > 0)
    }

    /// Whether the item was stated after a fact was recorded, whatever the clocks said.
    pub fn is_stated_after(&self, item: Id, fact: Id) -> Result<bool> {
        let sql = "SELECT 1 FROM sighting WHERE item = ? AND via != 'pin'
                       AND id > (SELECT id FROM fact WHERE hash = ?)";
        Ok(self.number(sql, [item, fact])? > 0)
    }
}
