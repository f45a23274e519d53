//! Brings a ledger of an older format up to this release's.

use std::path::Path;
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Copies;
use super::Ledger;
use super::faults::damaged;
use crate::error::{Error, Fault, Result};
use crate::project::{DATABASE, disk};

refinery::embed_migrations!("migrations");

/// The number of the last migration, kept in `PRAGMA user_version`.
pub const FORMAT: u32 = 4;

/// Backing up and migrating go at about this rate on a slow disk.
const BYTES_PER_SECOND: f64 = 50e6;

pub fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Migrates a ledger of another format. If it cannot be written, as in Codex's sandbox or on a full
/// disk, returns a migrated copy to read, and the error.
pub fn up_to_date(
    connection: &mut Connection,
    format: u32,
    dir: &Path,
    lock_timeout: Duration,
) -> Result<Option<(Connection, Error)>> {
    let file = dir.join(DATABASE);
    if format > FORMAT {
        let file = file.display();
        let message = format!(
            "{file} has format {format}, from a newer release; this one reads up to {FORMAT}"
        );
        return Err(Error::new(Fault::Newer, message)
            .hint("install the newer release; the ledger was not touched"));
    }
    let seconds = file.metadata().map_or(0.0, |file| file.len() as f64 / BYTES_PER_SECOND);
    // Only hooks have so short a timeout, and they must not keep the agent waiting.
    if lock_timeout < Duration::from_secs(1) && seconds > 1.0 {
        return Err(Error::new(Fault::Older, "the ledger is being upgraded in the background")
            .hint("`ledger brief` waits for that, and prints what the agent was not handed"));
    }
    match in_place(connection, dir, lock_timeout) {
        Ok(()) => Ok(None),
        Err(error) if error.fault == Fault::Damage => Err(error),
        Err(error) => Ok(Some((migrated_copy(connection)?, error))),
    }
}

/// Applies every pending migration in one transaction.
pub fn apply(connection: &mut Connection) -> Result<()> {
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    let report = migrations::runner().set_grouped(true).run(connection);
    report.map_err(|error| match cause(&error) {
        Some(code) => rusqlite::Error::SqliteFailure(code, None).into(),
        None => damaged(format!("it cannot be migrated: {error}")).caused_by(error),
    })?;
    // Each migration sets this itself, so only a header that was changed still lacks it.
    if format_of(connection)? != FORMAT {
        connection.pragma_update(None, "user_version", FORMAT)?;
    }
    Ok(())
}

fn in_place(connection: &mut Connection, dir: &Path, lock_timeout: Duration) -> Result<()> {
    let _only_migrator = disk::lock(&dir.join("migrate.lock"), lock_timeout)?;
    let format = format_of(connection)?;
    if format >= FORMAT {
        return Ok(());
    }
    if connection.table_exists(None, "fact")? {
        let _lock = Copies(dir).lock(lock_timeout)?;
        Copies(dir).back_up(connection, &format!("format-{format}"))?;
    }
    super::open::start_log(connection, &dir.join(DATABASE), lock_timeout)?;
    apply(connection)
}

fn migrated_copy(ledger: &Connection) -> Result<Connection> {
    let mut copy = Connection::open_in_memory()?;
    copy.pragma_update(None, "temp_store", "MEMORY")?;
    Backup::new(ledger, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    apply(&mut copy)?;
    Ok(copy)
}

/// SQLite's error, if it is about the environment, such as a full disk, rather than the data.
fn cause(error: &refinery::Error) -> Option<rusqlite::ffi::Error> {
    let refinery::error::Kind::Connection(_, cause) = error.kind() else { return None };
    let code = cause.downcast_ref::<rusqlite::Error>()?.sqlite_error()?;
    (!matches!(code.code, ErrorCode::Unknown | ErrorCode::ConstraintViolation)).then_some(*code)
}

impl Ledger {
    /// Derives again what a migration left in `pending`. It is one transaction, so after a kill the
    /// next process does it.
    pub(super) fn derive_pending(&self) -> Result<()> {
        if self.number("SELECT 1 FROM pending LIMIT 1", [])? == 0 {
            return Ok(());
        }
        self.transaction(|| {
            let items = "SELECT hash FROM pending JOIN item USING (id)";
            for item in self.rows(items, [], |row| row.get(0))? {
                self.derive_item(item)?;
            }
            self.index_pending_summaries()?;
            self.execute("DELETE FROM pending", []).map(drop)
        })
    }
}
