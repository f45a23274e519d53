//! What the audit asks of a session: the items stated in it, and what each brief handed back.

use rusqlite::params;
use serde_json::json;

use super::Ledger;
use super::columns::Json;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item, Time};

impl Ledger {
    /// The items stated in a session, or by hand while it ran, with `at` set to when that was.
    pub fn items_during(&self, session: &str) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM}, stated.at AS stated_at FROM item JOIN (
                 SELECT item, min(fact.at) AS at FROM sighting JOIN fact USING (id), session
                 WHERE session.name = ?1 AND (sighting.session = ?1 AND via != 'pin'
                     OR sighting.session IS NULL AND via IN ('hand', 'sweep')
                         AND fact.at BETWEEN session.first_at AND session.last_at)
                 GROUP BY item
             ) AS stated ON stated.item = item.hash ORDER BY stated.at, item.id"
        );
        self.rows(&sql, [session], |row| {
            Ok(Item { at: row.get::<_, Time>("stated_at")?, ..read_item(row)? })
        })
    }

    /// Notes what a brief held, against the session's latest compaction, early copy included.
    pub fn record_handover(&self, session: &str, ids: &[Id]) -> Result<()> {
        self.execute(
            "INSERT INTO handover VALUES (?1,
                 (SELECT count(*) FROM captured WHERE session = ?1 AND kind = 'compaction')
                     + (SELECT count(*) FROM early WHERE session = ?1 AND kind = 'compaction'),
                 ?2)
             ON CONFLICT DO UPDATE SET ids = ?2",
            params![session, json!(ids)],
        )?;
        Ok(())
    }

    /// What the brief held after a session's compaction of that number, counted from one.
    pub fn handover(&self, session: &str, number: usize) -> Result<Vec<Id>> {
        let sql = "SELECT ids FROM handover WHERE session = ? AND compaction = ?";
        let ids = self.row(sql, params![session, number as i64], |row| row.get::<_, Json<_>>(0))?;
        Ok(ids.map(|ids| ids.0).unwrap_or_default())
    }

    /// The sessions that were compacted, by the time of their last compaction.
    pub fn compacted_sessions(&self) -> Result<Vec<String>> {
        let sql = "SELECT session FROM (
                       SELECT session, at FROM captured WHERE kind = 'compaction'
                       UNION ALL SELECT session, at FROM early WHERE kind = 'compaction')
                   GROUP BY session ORDER BY max(at)";
        self.rows(sql, [], |row| row.get(0))
    }
}
