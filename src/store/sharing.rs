//! How far this ledger has got with each remote, and where people disagree.

use rusqlite::params;

use super::Ledger;
use crate::error::Result;
use crate::model::{Id, Spot};

/// The last point at which this ledger and a remote had all of each other's shared facts.
#[derive(Debug, Clone, PartialEq)]
pub struct SyncCursor {
    /// Empty where all has to be compared afresh.
    pub commit: String,
    /// The local number of the latest fact at that time.
    pub row: i64,
    /// Whether anything has ever left for it, or it has only been read.
    pub has_sent: bool,
}

impl Ledger {
    pub fn sync_cursor(&self, remote: &str) -> Result<Option<SyncCursor>> {
        let sql = "SELECT tip, last_row, has_sent FROM remote WHERE name = ?";
        self.row(sql, [remote], |row| {
            Ok(SyncCursor { commit: row.get(0)?, row: row.get(1)?, has_sent: row.get(2)? })
        })
    }

    pub fn set_sync_cursor(&self, remote: &str, cursor: &SyncCursor) -> Result<()> {
        self.execute(
            "INSERT INTO remote VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET tip = ?2, last_row = ?3, has_sent = has_sent OR ?4",
            params![remote, cursor.commit, cursor.row, cursor.has_sent],
        )?;
        Ok(())
    }

    pub fn remotes(&self) -> Result<Vec<String>> {
        self.rows("SELECT name FROM remote", [], |row| row.get(0))
    }

    /// Whether the item has been sent to a remote, or came from one.
    pub fn is_shared(&self, item: Id) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM sighting WHERE item = ? AND via = 'sync'", [item])? > 0)
    }

    /// Whether the item was shared when the ledger stood at that row.
    pub fn was_shared_by(&self, item: Id, row: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM sighting WHERE item = ? AND via = 'sync' AND +id <= ?";
        Ok(self.number(sql, params![item, row])? > 0)
    }

    /// Whether the fact came after that row.
    pub fn is_newer(&self, fact: Id, row: i64) -> Result<bool> {
        Ok(self.number("SELECT id > ? FROM fact WHERE hash = ?", params![row, fact])? > 0)
    }

    /// The items that name this one among those that they supersede.
    pub fn replacements(&self, item: Id) -> Result<Vec<Id>> {
        self.rows("SELECT new FROM supersession WHERE old = ?", [item], |row| row.get(0))
    }

    /// The items that were stated, here or by a teammate, in work whose merge was recorded after
    /// that row.
    pub fn merged_since(&self, row: i64) -> Result<Vec<Id>> {
        if self.number("SELECT 1 FROM merge WHERE id > ?", [row])? == 0 {
            return Ok(Vec::new());
        }
        let sql = "SELECT item FROM sighting NOT INDEXED
                   WHERE (coalesce(branch, ''), coalesce(head, '')) IN (
                       SELECT iif(line LIKE 'detached:%', '', line), head FROM merge WHERE id > ?)";
        self.rows(sql, [row], |row| row.get(0))
    }

    /// The items of this clone's own unmerged work whose shared commit may yet move on without a
    /// merge. They are live, or superseded another.
    pub fn shared_in_progress(&self) -> Result<Vec<Id>> {
        let sql = "SELECT item FROM sighting AS shared NOT INDEXED CROSS JOIN item ON hash = item
                   WHERE via = 'sync' AND head != ?
                       AND (status IN ('active', 'open', 'snoozed', 'superseded')
                           OR hash IN (SELECT new FROM supersession))
                       AND EXISTS (SELECT 1 FROM sighting INDEXED BY sighting_by_item
                           WHERE item = shared.item AND via != 'sync')
                       AND NOT EXISTS (SELECT 1 FROM sighting INDEXED BY sighting_by_item
                           WHERE item = shared.item AND via = 'sync' AND id > shared.id)";
        self.rows(sql, [Spot::UNTRACEABLE], |row| row.get(0))
    }

    /// The items that lead back to themselves by way of superseded ones, and to no other.
    pub fn circles(&self) -> Result<Vec<Id>> {
        let sql = "WITH RECURSIVE
            settled (hash) AS (
                SELECT new FROM supersession LEFT JOIN item ON hash = new
                WHERE status IS NOT 'superseded'
                UNION SELECT old FROM settled JOIN supersession ON new = hash),
            chain (start, hash) AS (
                SELECT old, new FROM supersession JOIN item ON hash = old
                WHERE status = 'superseded' AND old NOT IN settled
                UNION SELECT start, new FROM chain JOIN supersession ON old = hash)
            SELECT start FROM chain WHERE start = hash ORDER BY start";
        self.rows(sql, [], |row| row.get(0))
    }

    /// The items that were superseded more than once.
    pub fn forks(&self) -> Result<Vec<Id>> {
        self.rows("SELECT old FROM supersession GROUP BY old HAVING count(*) > 1", [], |row| {
            row.get(0)
        })
    }
}
