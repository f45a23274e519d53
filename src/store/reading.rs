//! How far each transcript on this machine has been read, and the task list found there.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rusqlite::params;
use serde_json::json;

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Task, Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Bookmark {
    pub session: String,
    /// Bytes read.
    pub offset: u64,
    /// When the file had last been changed, if nothing was left to do for it then.
    pub settled: Option<Time>,
    /// A hash of some of the bytes read, by which a replaced file is noticed.
    pub fingerprint: String,
    /// All else that it takes to carry on, as JSON.
    pub state: String,
}

impl Ledger {
    pub fn bookmark(&self, transcript: &Path) -> Result<Option<Bookmark>> {
        let sql =
            "SELECT session, offset, settled, fingerprint, state FROM bookmark WHERE path = ?";
        self.row(sql, [transcript.to_string_lossy()], |row| {
            Ok(Bookmark {
                session: row.get(0)?,
                offset: row.get::<_, i64>(1)? as u64,
                settled: row.get(2)?,
                fingerprint: row.get(3)?,
                state: row.get(4)?,
            })
        })
    }

    pub fn set_bookmark(&self, transcript: &Path, bookmark: &Bookmark) -> Result<()> {
        let Bookmark { session, offset, settled, fingerprint, state } = bookmark;
        self.execute(
            "REPLACE INTO bookmark VALUES (?, ?, ?, ?, ?, ?)",
            params![
                transcript.to_string_lossy(),
                session,
                *offset as i64,
                settled,
                fingerprint,
                state
            ],
        )?;
        Ok(())
    }

    /// Every transcript that has been read into this ledger on this machine.
    pub fn bookmarked(&self) -> Result<HashSet<OsString>> {
        let paths = self.rows("SELECT path FROM bookmark", [], |row| row.get::<_, String>(0))?;
        Ok(paths.into_iter().map(OsString::from).collect())
    }

    /// The files that a session was read from, its subagents' among them.
    pub fn transcripts_of(&self, session: &str) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM bookmark WHERE session = ?";
        self.rows(sql, [session], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    /// The agent's own task list as it last stood, finished tasks included.
    pub fn tasks(&self, session: &str) -> Result<Vec<Task>> {
        let sql = "SELECT tasks FROM task_list WHERE session = ?";
        Ok(self.row(sql, [session], |row| row.get(0))?.map(|Json(tasks)| tasks).unwrap_or_default())
    }

    pub fn set_tasks(&self, session: &str, tasks: &[Task]) -> Result<()> {
        self.execute("REPLACE INTO task_list VALUES (?, ?)", params![session, json!(tasks)])?;
        Ok(())
    }
}
