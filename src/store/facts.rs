//! The permanent table: appending a fact, and handing it to the tables derived from it.

use std::ops::RangeInclusive;

use rusqlite::params;
use serde_json::Value;

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Body, Fact, Id, Session, Tombstone};

impl Ledger {
    /// Adds the fact unless it is already here or has been forgotten; says whether it did.
    pub fn append(&self, fact: &Fact) -> Result<bool> {
        self.transaction(|| {
            if self.holds(fact.id)? || self.is_barred(fact)? {
                return Ok(false);
            }
            self.execute(
                "INSERT INTO fact (hash, type, version, at, body) VALUES (?, ?, ?, ?, ?)",
                params![fact.id, fact.body.type_name(), Fact::VERSION, fact.at, fact.body.json()],
            )?;
            self.derive(self.connection.last_insert_rowid(), fact)?;
            self.appended.set(self.appended.get() + 1);
            Ok(true)
        })
    }

    pub fn holds(&self, id: Id) -> Result<bool> {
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
                 AND type IN ('item', 'message', 'sweep', 'compaction')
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

    fn is_barred(&self, fact: &Fact) -> Result<bool> {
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
        match &fact.body {
            Body::Item(_) => self.derive_item(fact.id),
            Body::Sighting(sighting) => self.derive_sighting(row, sighting),
            Body::Mark(mark) => self.derive_mark(row, mark),
            Body::Sweep(sweep) => self.derive_sweep(row, sweep),
            Body::Message(_) | Body::Write(_) | Body::Compaction(_) | Body::Restore(_) => {
                self.derive_captured(row, fact)
            }
            Body::Tombstone(tombstone) => self.derive_tombstone(tombstone),
            Body::Session(_) => Ok(()),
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
