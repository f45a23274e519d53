//! What only questions need: those settled in a session, how far the talk has gone since, and
//! the answers that no agent has heard.

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use super::sessions::IS_UNDONE;
use crate::error::Result;
use crate::model::{Id, Item, Time};

impl Ledger {
    /// The questions stated in a session that are no longer marked open.
    pub fn questions_settled_in(&self, session: &str) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT DISTINCT {ITEM} FROM sighting CROSS JOIN item ON item.hash = sighting.item
             WHERE sighting.session = ? AND kind = 'question' AND status != 'open'"
        );
        self.rows(&sql, [session], read_item)
    }

    /// When the prompt was sent that is so many back from the latest, in one session or in all.
    pub fn prompt_back(&self, session: Option<&str>, count: u32) -> Result<Option<Time>> {
        let among = match session {
            Some(_) => "session = ?1 AND kind = 'prompt'",
            None => "?1 IS NULL AND kind IN ('prompt', 'reply') AND +kind = 'prompt'",
        };
        let sql = format!(
            "SELECT at FROM captured WHERE {among} AND NOT {IS_UNDONE}
             ORDER BY at DESC LIMIT 1 OFFSET ?2 - 1"
        );
        self.row(&sql, params![session, count], |row| row.get(0))
    }

    pub fn add_untold(&self, question: Id, at: Time) -> Result<()> {
        self.execute("REPLACE INTO untold VALUES (?, ?)", params![question, at]).map(drop)
    }

    /// The questions answered after `since` that are still answered, in the order of their answers.
    pub fn untold(&self, since: Time) -> Result<Vec<Item>> {
        // Every prompt asks this. Most find none, and are spared preparing the query for an item.
        let sql = "SELECT question FROM untold CROSS JOIN item ON item.hash = untold.question
                   WHERE untold.at > ? AND status = 'answered' ORDER BY untold.at";
        let ids = self.rows(sql, [since], |row| row.get(0))?;
        ids.into_iter().filter_map(|id| self.item(id).transpose()).collect()
    }

    pub fn remove_untold(&self, question: Id) -> Result<()> {
        self.execute("DELETE FROM untold WHERE question = ?", [question]).map(drop)
    }
}
