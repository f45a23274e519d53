//! Brings a ledger of an older format up to this release's.

use std::path::Path;
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Copies;
use crate::error::{Error, Fault, Result};
use crate::project::{DATABASE, disk};

refinery::embed_migrations!("migrations");

/// The number of the last migration, kept in `PRAGMA user_version`.
pub const FORMAT: u32 = 2;

/// Backing up and migrating go at about this rate on a slow disk.
const BYTES_PER_SECOND: f64 = 50e6;

pub fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Migrates a ledger that was found in another format. Where nothing can be written, as in Codex's
/// sandbox, it gives a migrated copy to read instead.
pub fn up_to_date(
    connection: &mut Connection,
    format: u32,
    dir: &Path,
    patience: Duration,
) -> Result<Option<Connection>> {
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
    // Only a hook is this impatient, and its agent waits.
    if patience < Duration::from_secs(1) && seconds > 1.0 {
        return Err(Error::new(Fault::Older, "the ledger is being upgraded"));
    }
    match in_place(connection, dir, patience) {
        Err(error) if error.fault == Fault::ReadOnly => migrated_copy(connection).map(Some),
        migrated => migrated.and(Ok(None)),
    }
}

/// Applies every pending migration in one transaction. A kill before the format is set costs
/// nothing: the next run finds none pending.
pub fn apply(connection: &mut Connection) -> Result<()> {
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    let report = migrations::runner().set_grouped(true).run(connection);
    report.map_err(|error| match cause(&error) {
        Some(code) => rusqlite::Error::SqliteFailure(code, None).into(),
        None => Error::failed(format!("cannot set up the ledger: {error}")),
    })?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}

fn in_place(connection: &mut Connection, dir: &Path, patience: Duration) -> Result<()> {
    let _only_migrator = disk::lock(&dir.join("migrate.lock"), patience)?;
    let format = format_of(connection)?;
    if format >= FORMAT {
        return Ok(());
    }
    if connection.table_exists(None, "fact")? {
        let _lock = Copies(dir).lock(patience)?;
        Copies(dir).back_up(connection, &format!("format-{format}"))?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    apply(connection)
}

fn migrated_copy(ledger: &Connection) -> Result<Connection> {
    let mut copy = Connection::open("")?;
    Backup::new(ledger, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    apply(&mut copy)?;
    Ok(copy)
}

/// What SQLite itself said, such as that the disk is full.
fn cause(error: &refinery::Error) -> Option<rusqlite::ffi::Error> {
    let refinery::error::Kind::Connection(_, cause) = error.kind() else { return None };
    let code = cause.downcast_ref::<rusqlite::Error>()?.sqlite_error()?;
    (code.code != ErrorCode::Unknown).then_some(*code)
}
