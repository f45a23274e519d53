//! How far a model has read each session, and how its calls went.

use rusqlite::params;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Id, Item, Session, Time};

/// The calls that have failed since one last worked.
pub struct Failures {
    pub count: u32,
    /// When the latest was made, and what went wrong with it.
    pub at: Time,
    pub fault: String,
}

impl Ledger {
    /// The line up to which a model has read the session; zero if none has.
    pub fn distilled_to(&self, session: &str) -> Result<u64> {
        Ok(self.number("SELECT line FROM distilled WHERE session = ?", [session])?.into())
    }

    /// Also drops what the word rules guessed up to there, in the session and in its forks.
    pub fn set_distilled_to(&self, session: &str, line: u64) -> Result<()> {
        let values = params![session, line as i64];
        // If a second reading stops halfway, what the first one read still counts as read.
        let sql =
            "INSERT INTO distilled VALUES (?1, ?2) ON CONFLICT DO UPDATE SET line = max(line, ?2)";
        self.execute(sql, values)?;
        self.execute(
            "DELETE FROM guess WHERE coalesce(said_in, session) = ? AND line <= ?",
            values,
        )?;
        Ok(())
    }

    pub fn record_call(
        &self,
        session: &str,
        destination: &str,
        tokens: u64,
        fault: Option<&str>,
    ) -> Result<()> {
        let sql = "INSERT INTO model_call (session, destination, at, tokens, fault)
                   VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, params![session, destination, Time::now(), tokens as i64, fault])
            .map(drop)
    }

    /// The sessions that were read at that destination and at no other, the latest first.
    pub fn sessions_read_by(&self, destination: &str, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT session FROM model_call WHERE fault IS NULL GROUP BY session
                   HAVING min(destination IS ?) ORDER BY max(id) DESC LIMIT ?";
        self.rows(sql, params![destination, limit as i64], |row| row.get(0))
    }

    /// How many sessions a model has read, and the tokens of all calls.
    pub fn model_usage(&self) -> Result<(usize, u64)> {
        let sql = "SELECT count(DISTINCT session) FILTER (WHERE fault IS NULL), total(tokens)
                   FROM model_call";
        let usage = self.row(sql, [], |row| Ok((row.get::<_, u32>(0)?, row.get::<_, f64>(1)?)))?;
        Ok(usage.map_or((0, 0), |(sessions, tokens)| (sessions as usize, tokens as u64)))
    }

    /// Among the calls for one session, or among all.
    pub fn failures(&self, session: Option<&str>) -> Result<Option<Failures>> {
        let among = if session.is_some() { "session = ?1" } else { "?1 IS NULL" };
        let sql = format!(
            "SELECT count(*) OVER (), at, fault FROM model_call WHERE {among} AND id >
                 (SELECT coalesce(max(id), 0) FROM model_call WHERE {among} AND fault IS NULL)
             ORDER BY id DESC"
        );
        self.row(&sql, [session], |row| {
            Ok(Failures { count: row.get(0)?, at: row.get(1)?, fault: row.get(2)? })
        })
    }

    /// The marks that a model found in a session. Before format 4 only `distilled_mark` said which.
    pub fn marks_distilled_from(&self, session: &str) -> Result<Vec<Id>> {
        let sql = "SELECT hash FROM mark CROSS JOIN fact USING (id) WHERE body ->> 'found_in' = ?
                   UNION SELECT mark FROM distilled_mark WHERE session = ?";
        self.rows(sql, [&Session::id(session).hex(), session], |row| row.get(0))
    }

    /// The rules that rose to Priority by being repeated, and that the person has not been told of.
    pub fn unannounced_rules(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item INDEXED BY item_repeated
             WHERE status = 'active' AND tier = 'priority' AND kind IN ('constraint', 'feedback')
                 AND sessions > 1 AND hash NOT IN (SELECT item FROM announced)
                 AND NOT EXISTS (SELECT 1 FROM sighting WHERE sighting.item = item.hash
                     AND via IN ('sweep', 'hand', 'pin', 'import'))
             ORDER BY sessions DESC, last_at DESC"
        );
        self.rows(&sql, [], read_item)
    }

    pub fn set_announced(&self, rule: Id) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO announced VALUES (?)", [rule]).map(drop)
    }

    /// The latest items that someone deleted.
    pub fn deleted_items(&self, limit: usize) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item WHERE status = 'deleted' ORDER BY last_at DESC LIMIT ?"
        );
        self.rows(&sql, [limit as i64], read_item)
    }
}
