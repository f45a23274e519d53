//! What an import asks of the ledger.

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Fact, Id, Item};

impl Ledger {
    /// Every decision that came from a file, ended or not.
    pub fn imported_decisions(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item WHERE kind = 'decision'
                 AND hash IN (SELECT item FROM sighting WHERE via = 'import') ORDER BY hash"
        );
        self.rows(&sql, [], read_item)
    }

    /// The live items that came from a file of instructions or of memory, in the order of their lines.
    pub fn items_with_sources(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item INDEXED BY item_with_sources
             WHERE sources != '[]' AND status = 'active' ORDER BY id"
        );
        self.rows(&sql, [], read_item)
    }

    pub fn remember_rename(&self, old: Id, new: Id) -> Result<()> {
        self.execute("REPLACE INTO renamed VALUES (?, ?)", [old, new])?;
        Ok(())
    }

    /// Each old id that names nothing here, with the id that its item was given.
    pub fn renames(&self) -> Result<Vec<(Id, Id)>> {
        let sql = "SELECT old, new FROM renamed WHERE old NOT IN (SELECT hash FROM fact)";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The sightings of every item that supersedes this one.
    pub fn sightings_of_successors(&self, old: Id) -> Result<Vec<Fact>> {
        let sql = "SELECT hash FROM fact JOIN sighting USING (id)
                   WHERE item IN (SELECT new FROM supersession WHERE old = ?)";
        self.facts(sql, [old])
    }
}
