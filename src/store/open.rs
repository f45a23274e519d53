//! Opening and creating the database, safely when many processes do so at once.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::faults::{damaged, lacks_shared_memory};
use super::migrate::{self, FORMAT, format_of};
use super::{Copies, Ledger, packing};
use crate::error::Fault;
use crate::error::{Error, OnPath, Result};
use crate::project::{DATABASE, Project, disk};

/// A write-ahead log up to this size is cheaper for each process to read than to checkpoint.
const SHORT_LOG_BYTES: u64 = 512 << 10;

impl Ledger {
    /// Opens the ledger in `dir` if there is one. `lock_timeout` is how long to wait for a lock.
    pub fn open(dir: &Path, lock_timeout: Duration) -> Result<Option<Self>> {
        let file = dir.join(DATABASE);
        // Silently starting a new ledger would rotate the good backups away within days.
        if file.metadata().map_or(true, |file| file.len() == 0) && Copies(dir).exist() {
            return Err(damaged(format!("{} is missing or empty", file.display())));
        }
        if !file.exists() {
            return Ok(None);
        }
        let inode = inode(&file);
        let (mut connection, format) = connect(&file, lock_timeout)?;
        if format != FORMAT
            && let Some((copy, hindrance)) =
                migrate::up_to_date(&mut connection, format, dir, lock_timeout)?
        {
            let copy = Self::on(copy, Some(dir))?;
            copy.derive_pending()?;
            return Ok(Some(Self { hindrance: Some(hindrance), ..copy }));
        }
        let ledger = Self { inode, ..Self::on(connection, Some(dir))? };
        match ledger.derive_pending() {
            Err(error) if error.fault == Fault::Damage => Err(error),
            // The ledger is usable without this step, and the next process tries again.
            _ => Ok(Some(ledger)),
        }
    }

    /// Opens the ledger in `dir`, an existing folder, making it if need be.
    pub fn create(dir: &Path, lock_timeout: Duration) -> Result<Self> {
        let file = dir.join(DATABASE);
        // SQLite gives its side files the mode of this one.
        if !file.exists() {
            disk::private_file().open(&file).on_path("create", &file)?;
        }
        Self::open(dir, lock_timeout)?
            .ok_or_else(|| Error::failed(format!("{} vanished", file.display())))
    }

    /// An empty ledger that is never written to disk.
    pub fn in_memory() -> Result<Self> {
        Self::unnamed(Connection::open_in_memory()?)
    }

    /// Makes it that project's ledger. The global one then refuses any item but a rule.
    pub fn of(self, project: &Project) -> Self {
        Self { is_global: project.is_global(), ..self }
    }

    /// An empty ledger that spills into a temporary file if it grows large.
    pub(super) fn temporary() -> Result<Self> {
        Self::unnamed(Connection::open("")?)
    }

    /// Moves all of the write-ahead log into the database, and empties it.
    pub fn checkpoint(&self) -> Result<()> {
        match self.number("PRAGMA wal_checkpoint(TRUNCATE)", [])? {
            0 => Ok(()),
            _ => Err(Error::busy("another process is reading the ledger")),
        }
    }

    /// Runs `work` without waiting for the disk, for writes that a hook can simply redo: a power
    /// cut may undo them, all or none. A short log is also left for a later process to checkpoint.
    pub fn lightly<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // Without a log, a power cut in the middle could damage the file.
        if !self.leave_short_log()? {
            return work();
        }
        self.connection.execute_batch("PRAGMA synchronous = NORMAL")?;
        let outcome = work();
        self.connection.execute_batch("PRAGMA synchronous = FULL")?;
        outcome
    }

    /// Leaves a short log in place when the ledger is closed, which spares the next process from
    /// making one. Says whether there is a log at all.
    pub fn leave_short_log(&self) -> Result<bool> {
        let log = self.dir().map(|dir| dir.join(DATABASE).with_extension("db-wal"));
        let Some(log) = log.and_then(|log| log.metadata().ok()) else { return Ok(false) };
        let is_short = log.len() < SHORT_LOG_BYTES;
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short)?;
        Ok(true)
    }

    /// A repair moves the file aside, and SQLite would go on writing to it there.
    pub(super) fn check_in_place(&self) -> Result<()> {
        match self.dir().filter(|_| self.inode.is_some()) {
            Some(dir) if inode(&dir.join(DATABASE)) != self.inode => {
                Err(Error::new(Fault::Busy, "the ledger was replaced meanwhile, as by a repair")
                    .hint("run the command again"))
            }
            _ => Ok(()),
        }
    }

    fn unnamed(mut connection: Connection) -> Result<Self> {
        migrate::apply(&mut connection)?;
        Self::on(connection, None)
    }

    fn on(connection: Connection, dir: Option<&Path>) -> Result<Self> {
        connection.set_prepared_statement_cache_capacity(64);
        packing::register(&connection)?;
        Ok(Self {
            connection,
            dir: dir.map(Path::to_owned),
            inode: None,
            is_global: false,
            hindrance: None,
            appended: Cell::new(0),
            is_in_bulk: Cell::new(false),
            is_sieve_stale: Cell::new(false),
            waiting: RefCell::default(),
        })
    }
}

/// Tells a file from a later one with the same name. Opening it to find out would drop SQLite's
/// locks.
#[cfg(unix)]
fn inode(file: &Path) -> Option<u64> {
    file.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::ino)
}

/// Windows does not let an open database be moved.
#[cfg(not(unix))]
fn inode(_file: &Path) -> Option<u64> {
    None
}

/// Turns the write-ahead log on, unless the file system turns out not to support it.
pub(super) fn start_log(
    connection: &mut Connection,
    file: &Path,
    lock_timeout: Duration,
) -> Result<()> {
    connection.pragma_update(None, "journal_mode", "WAL")?;
    if format_of(connection).is_err_and(|error| lacks_shared_memory(&error)) {
        // Close this connection, which would block the next one.
        *connection = Connection::open_in_memory()?;
        *connection = connect(file, lock_timeout)?.0;
    }
    Ok(())
}

fn connect(file: &Path, lock_timeout: Duration) -> Result<(Connection, u32)> {
    let attempt = |name: &Path, flags: OpenFlags, is_alone: bool| {
        let connection =
            Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(lock_timeout)?;
        // Otherwise SQLite plans a statement again for each value that is bound to it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        if is_alone {
            connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        }
        let format = format_of(&connection)?;
        // With these, a commit has reached the disk itself by the time it is acknowledged.
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok::<_, rusqlite::Error>((connection, format))
    };
    match attempt(file, OpenFlags::SQLITE_OPEN_READ_WRITE, false) {
        // WSL's Windows drives and network shares lack the log's shared memory. A journal needs none.
        Err(error) if lacks_shared_memory(&error) => {
            let _only_one = disk::lock(&file.with_file_name("journal.lock"), lock_timeout)?;
            let alone = attempt(file, OpenFlags::SQLITE_OPEN_READ_WRITE, true)?;
            if alone.0.pragma_update(None, "journal_mode", "DELETE").is_err() {
                return Ok(alone);
            }
            drop(alone);
            Ok(attempt(file, OpenFlags::SQLITE_OPEN_READ_WRITE, false)?)
        }
        // A full disk has no room for the log's shared index. An exclusive connection keeps it in
        // memory.
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) => {
            Ok(attempt(file, OpenFlags::SQLITE_OPEN_READ_WRITE, true)?)
        }
        // In a read-only folder SQLite cannot make its side files. Without a log, it needs none.
        Err(error)
            if matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)
            ) && !file.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0) =>
        {
            let path =
                file.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
            let uri = format!("file:{path}?immutable=1");
            Ok(attempt(
                uri.as_ref(),
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
                false,
            )?)
        }
        opened => Ok(opened?),
    }
}
