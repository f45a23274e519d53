//! The few quick look-ups that recall makes while the agent waits.

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item};

impl Ledger {
    /// How many items there are of any status, up to `most`.
    pub fn count_all_items(&self, most: usize) -> Result<usize> {
        let sql = "SELECT count(*) FROM (SELECT 1 FROM item LIMIT ?)";
        Ok(self.number(sql, [most as i64])? as usize)
    }

    /// The item in a row, if it is live or may lead to one that is.
    pub fn live_or_superseded(&self, row: i64) -> Result<Option<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item WHERE id = ? AND status IN ('active', 'open', 'superseded')"
        );
        self.row(&sql, [row], read_item)
    }

    /// The latest live items that name exactly this file or folder.
    pub fn items_naming(&self, path: &str, most: usize) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item_path CROSS JOIN item USING (id) WHERE path = ?
             ORDER BY item_path.id DESC LIMIT ?"
        );
        self.rows(&sql, params![path, most as i64], read_item)
    }

    /// The live items that are pinned, oldest first.
    pub fn pinned_items(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item INDEXED BY item_pinned
             WHERE pinned AND status IN ('active', 'open') ORDER BY at"
        );
        self.rows(&sql, [], read_item)
    }

    /// The live rules that the person has said in several sessions, the most repeated first.
    pub fn repeated_rules(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item INDEXED BY item_repeated WHERE sessions > 1 AND status = 'active'
                 AND tier = 'priority' AND kind IN ('constraint', 'feedback')
             ORDER BY sessions DESC LIMIT 30"
        );
        self.rows(&sql, [], read_item)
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
