//! Which files were written, by which session and when.

use serde::Serialize;

use super::Ledger;
use crate::error::Result;
use crate::model::Time;

/// One session's writes to one file.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SessionWrites {
    pub session: String,
    pub writes: u32,
    /// The latest of them.
    pub at: Time,
}

impl Ledger {
    /// The writes to a file or below a folder, by path and then the latest first. The empty path
    /// stands for everywhere.
    pub fn writes_under(&self, path: &str) -> Result<Vec<(String, SessionWrites)>> {
        // `0` is the character after `/`.
        let place = match path {
            "" => "path > ?1",
            _ => "path >= ?1 AND path < ?1 || '0' AND (path = ?1 OR path > ?1 || '/')",
        };
        let sql = format!(
            "SELECT path, session, count(*), max(at) FROM captured WHERE kind = 'write' AND {place}
             GROUP BY path, session ORDER BY path, 4 DESC, session"
        );
        self.rows(&sql, [path], |row| {
            let writes =
                SessionWrites { session: row.get(1)?, writes: row.get(2)?, at: row.get(3)? };
            Ok((row.get(0)?, writes))
        })
    }
}
