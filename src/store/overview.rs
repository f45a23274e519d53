//! What a list of sessions says of each, without reading the whole of any.

use rusqlite::params;

use super::Ledger;
use super::columns::{RECORDED, recorded};
use super::sessions::IS_UNDONE;
use crate::error::Result;
use crate::model::{Message, Recorded};

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct SessionCounts {
    pub prompts: u32,
    pub files: u32,
    /// The items that were stated in it.
    pub items: u32,
    pub compactions: u32,
}

impl Ledger {
    /// A few of the sessions whose id starts so.
    pub fn sessions_starting(&self, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT name FROM session WHERE name BETWEEN ?1 AND ?1 || char(0x10ffff) LIMIT 5";
        self.rows(sql, [start], |row| row.get(0))
    }

    pub fn session_counts(&self, session: &str) -> Result<SessionCounts> {
        let of = "FROM captured WHERE session = ?1 AND kind =";
        let sql = format!(
            "SELECT (SELECT count(*) {of} 'prompt'), (SELECT count(DISTINCT path) {of} 'write'),
                 (SELECT count(DISTINCT item) FROM sighting WHERE session = ?1 AND via != 'pin'),
                 (SELECT count(*) {of} 'compaction')"
        );
        let counts = self.row(&sql, [session], |row| {
            let (prompts, files, items, compactions) = row.try_into()?;
            Ok(SessionCounts { prompts, files, items, compactions })
        })?;
        Ok(counts.unwrap_or_default())
    }

    /// A session's own first prompts or replies.
    pub fn first_messages(
        &self,
        session: &str,
        kind: &str,
        limit: u32,
    ) -> Result<Vec<Recorded<Message>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM captured JOIN fact USING (id)
             WHERE session = ? AND kind = ? AND NOT {IS_UNDONE} ORDER BY captured.at LIMIT ?"
        );
        self.rows(&sql, params![session, kind, limit], recorded)
    }

    /// The branch that a session was last seen on.
    pub fn last_branch(&self, session: &str) -> Result<Option<String>> {
        let sql = "SELECT coalesce(
            (SELECT branch FROM captured WHERE session = ?1 AND kind = 'prompt' ORDER BY at DESC),
            (SELECT branch FROM sweep WHERE session = ?1 ORDER BY counter DESC),
            (SELECT branch FROM sighting WHERE session = ?1))";
        Ok(self.row(sql, [session], |row| row.get(0))?.flatten())
    }

    /// The id of the client whose reader left a bookmark for the session.
    pub fn reader_of(&self, session: &str) -> Result<Option<String>> {
        let sql = "SELECT state ->> 0 FROM bookmark
                   WHERE session = ? AND json_valid(state) AND json_type(state, '$[0]') = 'text'";
        self.row(sql, [session], |row| row.get(0))
    }
}
