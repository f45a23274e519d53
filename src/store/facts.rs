//! The permanent table: appending a fact, and handing it to the tables derived from it.

use std::ops::RangeInclusive;

use rusqlite::{Params, Row, params};
use serde_json::Value;

use super::Ledger;
use super::columns::Json;
use super::guards::may_change_guards;
use super::packing::packed;
use crate::error::{Error, Result};
use crate::model::{Body, Envelope, Fact, Id, Identity, Mark, Session, Status, Tombstone};

/// The columns that [`read_envelope`] reads.
pub(super) const ENVELOPE: &str = "hash, type, version, at, body";

impl Ledger {
    /// Adds the fact unless it is already here or has been forgotten; says whether it did.
    pub fn append(&self, fact: &Fact) -> Result<bool> {
        self.append_as(fact, || fact.body.json())
    }

    /// [`append`](Self::append), storing content that may have more fields than `fact` knows.
    pub fn append_as(&self, fact: &Fact, json: impl FnOnce() -> String) -> Result<bool> {
        let type_name = fact.body.type_name();
        self.transaction(|| {
            let sql = "SELECT 1 FROM fact WHERE hash = ? AND type = ? AND version = ?";
            if self.number(sql, params![fact.id, type_name, Fact::VERSION])? > 0
                || self.is_barred(fact)?
            {
                return Ok(false);
            }
            self.check_belongs(&fact.body)?;
            self.insert(None, fact, &json())?;
            Ok(true)
        })
    }

    /// Keeps a fact from a later release, untouched; says whether it was new.
    pub fn carry(&self, envelope: &Envelope) -> Result<bool> {
        let Envelope { id, type_name, version, at, body } = envelope;
        let is_new = !self.is_forgotten(*id)?
            && self.execute(
                "INSERT OR IGNORE INTO fact (hash, type, version, at, body) VALUES (?, ?, ?, ?, ?)",
                params![id, type_name, version, at, body.get()],
            )? > 0;
        self.appended.set(self.appended.get() + u64::from(is_new));
        Ok(is_new)
    }

    /// One transaction in which items are derived once, at the end, however many facts they get.
    pub fn in_bulk<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(|| {
            let start = self.last_row()?;
            self.is_in_bulk.set(true);
            let value = work();
            self.is_in_bulk.set(false);
            let value = value?;
            self.items_touched(start)?.into_iter().try_for_each(|id| self.derive_item(id))?;
            Ok(value)
        })
    }

    /// The local number of the latest fact. Every later one gets a higher number.
    pub fn last_row(&self) -> Result<i64> {
        Ok(self.row("SELECT coalesce(max(id), 0) FROM fact", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// The items with a fact that came after that row, in the order in which they came themselves.
    pub fn items_touched(&self, after: i64) -> Result<Vec<Id>> {
        self.rows(
            "SELECT item FROM (
                 SELECT item FROM sighting NOT INDEXED WHERE id > ?1
                 UNION SELECT item FROM mark NOT INDEXED WHERE id > ?1
                 UNION SELECT hash FROM fact NOT INDEXED WHERE id > ?1 AND type = 'item')
             LEFT JOIN fact ON hash = item ORDER BY +fact.id",
            [after],
            |row| row.get(0),
        )
    }

    /// Visits every fact, by time and then by hash, for as long as `visit` says to go on.
    pub fn each_fact(&self, mut visit: impl FnMut(Envelope) -> Result<bool>) -> Result<()> {
        // Sorting the numbers alone keeps the text out of SQLite's temporary files.
        let mut order = self.connection.prepare("SELECT id FROM fact ORDER BY at, hash")?;
        for row in order.query_map([], |row| row.get(0))? {
            if let Some(envelope) = self.envelope(row?)?
                && !visit(envelope)?
            {
                break;
            }
        }
        Ok(())
    }

    /// An item's sightings and marks, whether or not its text is here.
    pub fn facts_about(&self, item: Id) -> Result<Vec<Fact>> {
        let sql = "SELECT hash FROM fact WHERE id IN
                       (SELECT id FROM sighting WHERE item = ?1 UNION ALL SELECT id FROM mark WHERE item = ?1)";
        self.facts(sql, [item])
    }

    pub fn has_fact(&self, id: Id) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM fact WHERE hash = ?", [id])? > 0)
    }

    /// The fact with this id, unless it is of a type or version from a later release.
    pub fn fact(&self, id: Id) -> Result<Option<Fact>> {
        let stored = self.row(
            "SELECT type, at, body FROM fact WHERE hash = ? AND version = ?",
            params![id, Fact::VERSION],
            |row| Ok((row.get::<_, String>(0)?, row.get(1)?, row.get::<_, Json<Value>>(2)?.0)),
        )?;
        Ok(stored.and_then(|(type_name, at, content)| {
            Some(Fact { id, at, body: Body::parse(&type_name, content).ok()? })
        }))
    }

    /// A few of the ids in `range`, among the things that commands show by id.
    pub fn ids_in(&self, range: &RangeInclusive<Id>) -> Result<Vec<Id>> {
        self.rows(
            "SELECT hash FROM fact WHERE hash BETWEEN ?1 AND ?2
                 AND type IN ('item', 'message', 'sweep', 'compaction') AND version = 1
             UNION SELECT hash FROM guess WHERE hash BETWEEN ?1 AND ?2 LIMIT 10",
            [range.start(), range.end()],
            |row| row.get(0),
        )
    }

    pub fn is_forgotten(&self, target: Id) -> Result<bool> {
        Ok(self.number("SELECT NOT lifted FROM tombstone WHERE target = ?", [target])? > 0)
    }

    /// The tombstone that would outrank all that the target has.
    pub fn next_tombstone(&self, target: Id, lifted: bool) -> Result<Tombstone> {
        let counter = self.number("SELECT counter FROM tombstone WHERE target = ?", [target])?;
        Ok(Tombstone { target, counter: counter.saturating_add(1), lifted })
    }

    pub fn envelope_of(&self, id: Id) -> Result<Option<Envelope>> {
        self.row(&format!("SELECT {ENVELOPE} FROM fact WHERE hash = ?"), [id], read_envelope)
    }

    /// The facts whose hashes a query gives.
    pub(super) fn facts(&self, sql: &str, params: impl Params) -> Result<Vec<Fact>> {
        let ids = self.rows(sql, params, |row| row.get(0))?;
        ids.into_iter().filter_map(|id| self.fact(id).transpose()).collect()
    }

    pub(super) fn envelope(&self, row: i64) -> Result<Option<Envelope>> {
        self.row(&format!("SELECT {ENVELOPE} FROM fact WHERE id = ?"), [row], read_envelope)
    }

    /// Stores a fact in that row or else in a new one, and derives what follows from it.
    pub(super) fn insert(&self, row: Option<i64>, fact: &Fact, json: &str) -> Result<()> {
        let body = packed(&fact.body, json);
        // A carried fact's hash cannot be checked, so it gives way to one whose hash can.
        self.execute(
            "REPLACE INTO fact VALUES (?, ?, ?, ?, ?, ?)",
            params![row, fact.id, fact.body.type_name(), Fact::VERSION, fact.at, body],
        )?;
        self.appended.set(self.appended.get() + 1);
        self.derive(self.connection.last_insert_rowid(), fact)
    }

    fn check_belongs(&self, body: &Body) -> Result<()> {
        match body {
            Body::Item(Identity { kind, .. }) if self.is_global && !kind.is_rule() => {
                let message =
                    format!("only rules can be global, and there is a {kind} among these");
                Err(Error::input(message)
                    .hint("bring them into a project, then `ledger pin --global ID` each rule"))
            }
            _ => Ok(()),
        }
    }

    fn is_barred(&self, fact: &Fact) -> Result<bool> {
        match &fact.body {
            // These say only that something is gone.
            Body::Tombstone(_) => return Ok(false),
            Body::Mark(mark) if mark.status == Status::Deleted && mark.answer.is_empty() => {
                return Ok(false);
            }
            Body::Mark(Mark { found_in: Some(session), .. }) if self.is_forgotten(*session)? => {
                return Ok(true);
            }
            _ => {}
        }
        let subjects = [Some(fact.id), fact.body.item(), fact.body.session().map(Session::id)];
        for subject in subjects.into_iter().flatten() {
            if self.is_forgotten(subject)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn derive(&self, row: i64, fact: &Fact) -> Result<()> {
        self.derive_session(row, fact)?;
        self.is_sieve_stale.set(self.is_sieve_stale.get() || may_change_guards(&fact.body));
        self.derive_spot(row, &fact.body)?;
        match &fact.body {
            Body::Item(_) => self.derive_item(fact.id),
            Body::Sighting(sighting) => self.derive_sighting(row, sighting),
            Body::Mark(mark) => self.derive_mark(row, mark, fact.at),
            Body::Sweep(sweep) => self.derive_sweep(row, sweep),
            Body::Message(message) => {
                self.index_message(row, message)?;
                self.derive_captured(row, fact)
            }
            Body::Compaction(compaction) => {
                self.index_summary(row, compaction)?;
                self.derive_captured(row, fact)
            }
            Body::Write(_) | Body::Restore(_) => self.derive_captured(row, fact),
            Body::Tombstone(tombstone) => self.derive_tombstone(tombstone),
            Body::Session(_) | Body::Merge(_) => Ok(()),
        }
    }

    /// The highest counter wins, and a tie goes to forgetting.
    fn derive_tombstone(&self, tombstone: &Tombstone) -> Result<()> {
        self.execute(
            "INSERT INTO tombstone VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET counter = ?2, lifted = ?3
             WHERE (?2, NOT ?3) > (counter, NOT lifted)",
            params![tombstone.target, tombstone.counter, tombstone.lifted],
        )?;
        Ok(())
    }
}

pub(super) fn read_envelope(row: &Row) -> rusqlite::Result<Envelope> {
    Ok(Envelope {
        id: row.get(0)?,
        type_name: row.get(1)?,
        version: row.get(2)?,
        at: row.get(3)?,
        body: row.get::<_, Json<_>>(4)?.0,
    })
}
