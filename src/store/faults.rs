//! Says what a SQLite error means to the person, and what to do about it.

use rusqlite::{ErrorCode, ffi};

use crate::error::{Error, Fault, REPAIR_HINT, SPACE_HINT};
use crate::project::disk::LOCAL_DISK_HINT;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let explained = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(&error),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::busy("another process is holding the ledger")
            }
            Some(ErrorCode::DiskFull) => Self::failed("the disk is full").hint(SPACE_HINT),
            _ if lacks_locks(&error) => {
                Self::failed("the ledger's file system cannot lock files").hint(LOCAL_DISK_HINT)
            }
            // A quota or a limit on file size looks the same to SQLite as a failing disk.
            Some(ErrorCode::SystemIoFailure) => Self::failed("the disk is full, or failing")
                .hint(format!("{SPACE_HINT}; `ledger doctor` checks the ledger")),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Self::read_only(&error)
            }
            _ if is_unreadable(&error) => damaged(&error),
            _ => Self::failed(format!("the ledger failed: {error}"))
                .hint("`ledger doctor` checks it"),
        };
        explained.caused_by(error)
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Fault::Damage, format!("the ledger is damaged: {cause}")).hint(REPAIR_HINT)
}

/// Whether the file system refuses what a write-ahead log needs. A full disk has a code of its own.
pub(super) fn lacks_shared_memory(error: &rusqlite::Error) -> bool {
    use ffi::{SQLITE_IOERR_SHMLOCK, SQLITE_IOERR_SHMMAP, SQLITE_IOERR_SHMOPEN, SQLITE_PROTOCOL};
    let codes = [SQLITE_IOERR_SHMOPEN, SQLITE_IOERR_SHMMAP, SQLITE_IOERR_SHMLOCK, SQLITE_PROTOCOL];
    error.sqlite_error().is_some_and(|error| codes.contains(&error.extended_code))
}

fn lacks_locks(error: &rusqlite::Error) -> bool {
    use ffi::{SQLITE_IOERR_CHECKRESERVEDLOCK, SQLITE_IOERR_LOCK, SQLITE_IOERR_RDLOCK};
    let codes = [SQLITE_IOERR_LOCK, SQLITE_IOERR_RDLOCK, SQLITE_IOERR_CHECKRESERVEDLOCK];
    error.sqlite_error().is_some_and(|error| codes.contains(&error.extended_code))
}

/// Whether a value, a column or a table is not what this release wrote.
fn is_unreadable(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{
        FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error,
    };
    let signs = [
        "no such table",
        "no such column",
        "unsupported file format",
        "malformed JSON",
        "invalid fts5",
        super::packing::UNREADABLE,
    ];
    matches!(
        error,
        FromSqlConversionFailure(..)
            | IntegralValueOutOfRange(..)
            | InvalidColumnType(..)
            | Utf8Error(..)
    ) || signs.iter().any(|sign| error.to_string().contains(sign))
}
