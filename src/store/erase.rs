//! Erasing facts with all that was derived from them, and then their very bytes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Ledger;
use crate::error::Result;
use crate::model::{Body, Fact, Id, Time};

/// The tables whose rows are numbered like the facts that they come from.
const BY_FACT: &[&str] = &[
    "dispute",
    "merge",
    "item",
    "on_branch",
    "item_path",
    "sighting",
    "mark",
    "session_event",
    "sweep",
    "captured",
    "judged_summary",
    "fact",
];

/// What is kept for a session on this machine alone.
const BY_SESSION: [&str; 9] = [
    "spot",
    "early",
    "pending_undo",
    "task_list",
    "bookmark",
    "handover",
    "distilled",
    "model_call",
    "distilled_mark",
];

const OF_SESSION: &str = "SELECT hash FROM fact WHERE id IN (
    SELECT id FROM captured WHERE session = ?1 UNION ALL SELECT id FROM sighting WHERE session = ?1
    UNION ALL SELECT id FROM sweep WHERE session = ?1 UNION ALL SELECT id FROM session_event WHERE session = ?1)";

impl Ledger {
    pub fn facts_of_session(&self, session: &str) -> Result<Vec<Fact>> {
        self.facts(OF_SESSION, [session])
    }

    /// The sightings of found items: see [`Via::is_found`](crate::model::Via::is_found).
    pub fn found_sightings(&self) -> Result<Vec<Fact>> {
        let sql = "SELECT hash FROM sighting JOIN fact USING (id)
                   WHERE via IN ('summary', 'distill', 'guess')";
        self.facts(sql, [])
    }

    /// The messages and compactions from before that time.
    pub fn said_before(&self, time: Time) -> Result<Vec<Id>> {
        let sql = "SELECT hash FROM captured JOIN fact USING (id)
                   WHERE kind IN ('prompt', 'reply', 'compaction') AND captured.at < ?";
        self.rows(sql, [time], |row| row.get(0))
    }

    pub fn forgotten_in(&self, range: &RangeInclusive<Id>) -> Result<Option<Id>> {
        let sql = "SELECT target FROM tombstone WHERE target BETWEEN ? AND ? AND NOT lifted";
        self.row(sql, [range.start(), range.end()], |row| row.get(0))
    }

    pub fn sessions_with_tasks(&self) -> Result<Vec<String>> {
        self.rows("SELECT session FROM task_list ORDER BY session", [], |row| row.get(0))
    }

    /// Deletes these facts and guesses, and derives again whatever depended on them.
    pub fn erase(&self, ids: &[Id]) -> Result<()> {
        let (mut items, mut sessions, mut reread) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        // A failed call's error message may quote the request.
        self.execute("UPDATE model_call SET fault = 'a call failed' WHERE fault IS NOT NULL", [])?;
        for &id in ids {
            self.execute("DELETE FROM guess WHERE hash = ?", [id])?;
            let Some(Fact { body, .. }) = self.fact(id)? else { continue };
            items.extend(body.item());
            sessions.extend(body.session().map(str::to_owned));
            if matches!(body, Body::Message(_) | Body::Compaction(_)) {
                reread.extend(body.session().map(str::to_owned));
            }
            self.delete_rows(id, BY_FACT)?;
        }
        if !reread.is_empty() {
            // A fork's guesses quote the messages that it inherited.
            reread.extend(self.rows(
                "SELECT session FROM session_event WHERE step = 'fork'",
                [],
                |row| row.get(0),
            )?);
        }
        for session in &reread {
            self.execute("DELETE FROM guess WHERE session = ?", [session])?;
            self.execute("DELETE FROM bookmark WHERE session = ?", [session])?;
            self.outdate_guesses(session)?;
        }
        items.into_iter().try_for_each(|item| self.derive_item_again(item))?;
        sessions.iter().try_for_each(|session| self.derive_session_again(session))
    }

    pub fn erase_side_rows(&self, session: &str) -> Result<()> {
        for table in BY_SESSION.iter().chain(&["guess"]) {
            self.execute(&format!("DELETE FROM {table} WHERE session = ?"), [session])?;
        }
        Ok(())
    }

    pub fn erase_early_before(&self, time: Time) -> Result<()> {
        for session in
            self.rows("DELETE FROM early WHERE at < ? RETURNING session", [time], |row| {
                row.get::<_, String>(0)
            })?
        {
            self.erase_early_reply(&session)?;
        }
        Ok(())
    }

    /// Also erases the bookmark's copy of the reply, and the guesses that quote it.
    pub fn erase_early_reply(&self, session: &str) -> Result<()> {
        self.execute("DELETE FROM guess WHERE session = ?", [session])?;
        self.execute("DELETE FROM bookmark WHERE session = ?", [session])?;
        self.drop_early_reply(session)
    }

    /// Rewrites the indexes, the file and its log, where deleted text lingers until overwritten.
    pub fn scrub(&self) -> Result<()> {
        self.transaction(|| self.purge_search())?;
        self.connection.execute_batch("VACUUM")?;
        self.checkpoint()
    }

    fn delete_rows(&self, id: Id, tables: &[&str]) -> Result<()> {
        let Some(row) = self.row("SELECT id FROM fact WHERE hash = ?", [id], |row| row.get(0))?
        else {
            return Ok(());
        };
        for table in tables {
            self.execute(&format!("DELETE FROM {table} WHERE id = ?"), [row])?;
        }
        self.unindex(row)
    }

    fn derive_item_again(&self, item: Id) -> Result<()> {
        self.delete_rows(item, &["item", "on_branch", "item_path"])?;
        self.execute("DELETE FROM supersession WHERE new = ?", [item])?;
        self.execute(
            "INSERT OR IGNORE INTO supersession SELECT unhex(old.value), item
             FROM sighting JOIN fact USING (id), json_each(body, '$.supersedes') AS old WHERE item = ?",
            [item],
        )?;
        self.derive_item(item)
    }

    fn derive_session_again(&self, session: &str) -> Result<()> {
        let facts = self.facts_of_session(session)?;
        let guessed =
            self.number("DELETE FROM session WHERE name = ? RETURNING guessed", [session])?;
        facts.iter().try_for_each(|fact| self.derive_activity(fact))?;
        self.execute("UPDATE session SET guessed = ? WHERE name = ?", (guessed, session))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tables that are in neither list above, and why `forget` leaves nothing in each.
    const OTHERS: &[(&str, &str)] = &[
        ("guess", "erased by hash, and with a session whose messages change"),
        ("session", "derived again"),
        ("supersession", "derived again"),
        ("item_search", "unindexed with its fact"),
        ("message_search", "unindexed with its fact"),
        ("tombstone", "holds only hashes"),
        ("announced", "holds only hashes"),
        ("untold", "holds only hashes"),
        ("renamed", "holds only hashes"),
        ("generated", "holds only hashes"),
        ("pending", "holds only row numbers"),
        ("stale_search", "holds only a row number"),
        ("remote", "holds nothing that was said"),
        ("refinery_schema_history", "holds nothing that was said"),
    ];

    #[test]
    fn every_table_is_erased_or_holds_nothing_to_erase() {
        let sql = "SELECT name FROM pragma_table_list
                   WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'";
        let tables = Ledger::in_memory().unwrap().rows(sql, [], |row| row.get(0)).unwrap();
        let others = OTHERS.iter().map(|(name, _)| *name);
        let known = BY_FACT.iter().copied().chain(BY_SESSION).chain(others).map(str::to_owned);
        assert_eq!(
            BTreeSet::<String>::from_iter(tables),
            known.collect(),
            "a new table goes in BY_FACT or BY_SESSION, or in OTHERS with the reason"
        );
    }
}
