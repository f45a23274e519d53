//! All the SQL. Each file adds the methods of one table family to [`Ledger`].

mod audits;
mod captured;
mod columns;
mod conditions;
mod copies;
mod distill;
mod erase;
mod facts;
mod faults;
mod generated;
mod guards;
mod guesses;
mod imports;
mod items;
mod migrate;
mod open;
mod overview;
mod packing;
mod questions;
mod reading;
mod recall;
mod recent;
mod salvage;
mod search;
mod selection;
mod sessions;
mod sharing;
mod spots;
mod sql;
mod sweeps;
mod verify;
mod writes;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
pub use copies::Copies;
pub use distill::Failures;
pub use generated::Lines;
pub use guards::{SieveEntry, sift};
pub use items::History;
pub use overview::SessionCounts;
pub use reading::Bookmark;
pub use recent::RECENT_PROMPTS;
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior};
pub use salvage::Source;
pub use selection::{Among, Selection};
pub use sharing::SyncCursor;
pub use sql::Table;
pub use writes::SessionWrites;

pub struct Ledger {
    connection: Connection,
    /// None for a ledger that lives in memory.
    dir: Option<PathBuf>,
    /// The database file's inode when it was opened.
    inode: Option<u64>,
    is_global: bool,
    /// Set if this is a read-only copy of the ledger: why the real file cannot be written.
    hindrance: Option<Error>,
    appended: Cell<u64>,
    /// Set while items wait to be derived once, after many facts.
    is_in_bulk: Cell<bool>,
    /// Set once the open transaction may have changed which guards there are.
    is_sieve_stale: Cell<bool>,
    waiting: RefCell<search::Waiting>,
}

impl Ledger {
    pub fn dir(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    pub fn is_stored(&self) -> bool {
        self.dir.is_some()
    }

    /// How many new facts this connection has appended.
    pub fn appended(&self) -> u64 {
        self.appended.get()
    }

    /// A number that changes whenever another connection commits.
    pub fn outside_version(&self) -> Result<u32> {
        self.number("PRAGMA data_version", [])
    }

    /// Commits all of `work` or none of it. Inside another transaction, it is part of that one.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        if let Some(hindrance) = &self.hindrance {
            return Err(hindrance.clone());
        }
        // A deferred transaction that has to upgrade its lock fails instead of waiting its turn.
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work().and_then(|value| self.flush_search().and(Ok(value)));
        let value = outcome.inspect_err(|_| drop(self.waiting.take()))?;
        self.check_in_place()?;
        // While the lock is held, so that writers cannot overtake one another.
        if self.is_sieve_stale.take() {
            self.update_sieve()?;
        }
        transaction.commit()?;
        // A repair that began meanwhile may have copied the file without this transaction.
        self.check_in_place().and(Ok(value))
    }

    /// Runs `work`, and then rolls it back.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _undone_on_drop =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work();
        self.waiting.take();
        outcome
    }

    /// Does `reading` on one state of the ledger, which also spares each query its own lock.
    pub fn snapshot<T>(&self, reading: impl FnOnce() -> Result<T>) -> Result<T> {
        let is_open = !self.connection.is_autocommit();
        let _ends_on_drop =
            (!is_open).then(|| self.connection.unchecked_transaction()).transpose()?;
        reading()
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_map(params, read)?
            .collect::<Result<_, _>>()?)
    }

    /// The one number that a query gives; zero for no row or NULL.
    fn number(&self, sql: &str, params: impl Params) -> Result<u32> {
        Ok(self.row(sql, params, |row| row.get::<_, Option<u32>>(0))?.flatten().unwrap_or(0))
    }
}
