//! Says what a SQLite error means to the person, and what to do about it.

use rusqlite::ErrorCode;

use crate::error::{Error, Fault};

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let damaged = || {
            Self::new(Fault::Damage, format!("the ledger is damaged: {error}"))
                .hint("`ledger doctor --repair` sets the file aside and rebuilds it")
        };
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::failed("another process is holding the ledger")
                    .hint("try again when it has finished")
            }
            Some(ErrorCode::DiskFull) => {
                Self::failed("the disk is full").hint("free some space and try again")
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Self::read_only(&error)
            }
            _ if matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => damaged(),
            _ => Self::failed(format!("the ledger failed: {error}"))
                .hint("`ledger doctor` checks it"),
        }
    }
}
