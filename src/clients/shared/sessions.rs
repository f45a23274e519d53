//! Finding a client's sessions, and reading one from where the last reading stopped.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::value::RawValue;

use super::json::Raw;
use super::parse_state::ParseState;
use crate::error::Result;
use crate::model::{Fact, Time};

/// A transcript is named by a path. A client that keeps no files makes up a path for each session.
pub trait Sessions {
    /// The transcripts that may have begun in one of these worktrees. Each is checked afterwards.
    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<PathBuf>;

    /// A session's own transcript. `read_from` has the paths that it was read from before, which
    /// are tried first.
    fn transcript_of(&self, session: &str, read_from: &[PathBuf]) -> Option<PathBuf>;

    /// The transcripts of the subagents that a session ran, where they lie beside its own.
    fn subagents(&self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The stamp of a transcript that is not a file, as a session in a database is not. None for
    /// any other path.
    fn stamp(&self, _transcript: &Path) -> Option<Stamp> {
        None
    }

    /// When a transcript that is not a file was begun.
    fn begun(&self, _transcript: &Path) -> Option<SystemTime> {
        None
    }

    /// Whether a row of a JSON Lines file is one of this client's.
    fn wrote(&self, row: Raw) -> bool;

    /// Reads from the start. Paths inside any of the `worktrees` come out relative.
    fn open(&self, transcript: &Path, worktrees: &[PathBuf]) -> Result<Box<dyn Reader>>;

    /// Reads on from the cursor. None if the transcript was replaced, or the cursor cannot be
    /// parsed.
    fn resume(
        &self,
        transcript: &Path,
        cursor: &Cursor,
        worktrees: &[PathBuf],
    ) -> Option<Box<dyn Reader>>;
}

/// Reading can stop after any step, and carry on in another process.
pub trait Reader {
    /// Reads one more row, and gives the facts that it completes. None at the end, or at a row that
    /// is still being written.
    fn next(&mut self) -> Result<Option<Vec<Fact>>>;

    /// Treats the transcript as ended, so that its last reply closes the last turn.
    fn finish(&mut self) -> Vec<Fact>;

    fn state(&self) -> &ParseState;

    /// How far it has come, in the unit of [`Stamp::size`].
    fn position(&self) -> u64;

    fn cursor(&self) -> Result<Cursor>;
}

/// Where a reader stopped. Only the client that made it knows what is in it.
pub struct Cursor {
    pub position: u64,
    /// Shows whether the transcript has been replaced since.
    pub fingerprint: String,
    /// The reader's state at that position. Its text is redacted.
    pub state: Box<RawValue>,
}

/// Changes whenever a transcript does.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub size: u64,
    pub changed: Time,
}

impl Stamp {
    pub fn of_file(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let age = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(Self { size: file.len(), changed: Time(age.as_millis() as i64) })
    }
}
