//! What the audit asks of a session: the items stated in it, what each brief handed back, and
//! what a model made of each summary.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Ledger;
use super::columns::Json;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item, Time};

impl Ledger {
    /// The items stated in a session, or by hand while it ran. Each has the time and the line of
    /// its first statement there, although an earlier session may have stated it too.
    pub fn items_during(&self, session: &str) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM}, stated.at AS stated_at, stated.place FROM item JOIN (
                 SELECT item, min(fact.at) AS at,
                     iif(sighting.session IS NULL, '[null, null]',
                         json_array(fact.body ->> 'line', fact.body ->> 'message')) AS place
                 FROM sighting JOIN fact USING (id), session
                 WHERE session.name = ?1 AND (sighting.session = ?1 AND via != 'pin'
                     OR sighting.session IS NULL AND via IN ('hand', 'sweep')
                         AND fact.at BETWEEN session.first_at AND session.last_at)
                 GROUP BY item
             ) AS stated ON stated.item = item.hash ORDER BY stated.at, item.id"
        );
        self.rows(&sql, [session], |row| {
            let item = Item { at: row.get::<_, Time>("stated_at")?, ..read_item(row)? };
            Ok(match row.get::<_, Json<(Option<u64>, Option<Id>)>>("place")?.0 {
                (None, _) if item.session.as_deref() == Some(session) => item,
                (line, message) => Item {
                    line,
                    message: message.or(item.message),
                    session: Some(session.to_owned()),
                    ..item
                },
            })
        })
    }

    /// Makes a summary wait for a model's verdicts. Any that it had are dropped.
    pub fn queue_summary(&self, compaction: Id) -> Result<()> {
        let sql = "REPLACE INTO judged_summary SELECT id, NULL FROM fact WHERE hash = ?";
        self.execute(sql, [compaction]).map(drop)
    }

    /// The sessions with a summary that waits for a model.
    pub fn sessions_with_queued_summaries(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT session FROM judged_summary CROSS JOIN captured USING (id)
                   WHERE verdicts IS NULL";
        self.rows(sql, [], |row| row.get(0))
    }

    pub fn is_judged(&self, compaction: Id) -> Result<bool> {
        let sql = "SELECT verdicts IS NOT NULL FROM judged_summary JOIN fact USING (id)
                   WHERE hash = ?";
        Ok(self.number(sql, [compaction])? > 0)
    }

    /// Does nothing if the summary was forgotten while it waited.
    pub fn set_verdicts(&self, compaction: Id, verdicts: &[impl Serialize]) -> Result<()> {
        let sql = "UPDATE judged_summary SET verdicts = ?2
                   WHERE id = (SELECT id FROM fact WHERE hash = ?1)";
        self.execute(sql, params![compaction, json!(verdicts)]).map(drop)
    }

    pub fn verdicts<T: DeserializeOwned>(&self, compaction: Id) -> Result<Vec<T>> {
        let sql = "SELECT verdicts FROM judged_summary JOIN fact USING (id)
                   WHERE hash = ? AND verdicts IS NOT NULL";
        let verdicts = self.row(sql, [compaction], |row| row.get::<_, Json<_>>(0))?;
        Ok(verdicts.map(|verdicts| verdicts.0).unwrap_or_default())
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
