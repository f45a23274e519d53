//! What an import asks of the ledger.

use std::ops::RangeInclusive;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item};

impl Ledger {
    /// Every decision that came from a file, ended or not.
    pub fn imported_decisions(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item WHERE kind = 'decision'
                 AND hash IN (SELECT item FROM sighting WHERE via = 'import') ORDER BY hash"
        );
        self.rows(&sql, [], read_item)
    }

    pub fn has_forgotten_one_of(&self, ids: &RangeInclusive<Id>) -> Result<bool> {
        let sql = "SELECT 1 FROM tombstone WHERE target BETWEEN ? AND ? AND NOT lifted";
        Ok(self.number(sql, [ids.start(), ids.end()])? > 0)
    }
}
