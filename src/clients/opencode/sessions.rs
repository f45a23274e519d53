//! OpenCode keeps no transcript files, so a session's path is made up: `DATABASE/SESSION_ID`. Its
//! size, and a position in it, are counted in messages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::OpenCode;
use super::database::{Database, Session};
use super::rows::{Kind, Row};
use super::transcript::Transcript;
use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::ParseState;
use crate::clients::shared::paths::Worktrees;
use crate::clients::shared::{Cursor, Reader, Sessions, Stamp, rewind};
use crate::error::{Error, Result};
use crate::model::{Fact, Time};
use crate::text::path::normalise;

const ID_PREFIX: &str = "ses_";

impl Sessions for OpenCode {
    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<PathBuf> {
        let (worktrees, mut found) = (Worktrees::new(worktrees), BTreeSet::new());
        let is_here =
            |session: &Session| worktrees.relative(&normalise(&session.folder, "")).is_some();
        for database in Database::paths().iter().flat_map(|path| Database::at(path)) {
            let sessions = database.top_sessions().unwrap_or_default().into_iter().filter(is_here);
            found.extend(sessions.map(|session| database.path.join(session.id)));
        }
        found.into_iter().collect()
    }

    /// People copy a database when they change channel, so the copy that was used last counts.
    fn transcript_of(&self, session: &str, _read_from: &[PathBuf]) -> Option<PathBuf> {
        let copies = Database::paths().into_iter().map(|database| database.join(session));
        let (_, latest) = copies.filter_map(|copy| Some((find(&copy)?.1.updated, copy))).max()?;
        Some(latest)
    }

    fn subagents(&self, transcript: &Path) -> Vec<PathBuf> {
        let Some((database, session)) = find(transcript) else { return Vec::new() };
        let (mut found, mut parents) = (BTreeSet::new(), vec![session.id]);
        while let Some(parent) = parents.pop() {
            let children = database.children(&parent).unwrap_or_default();
            let ids = children.into_iter().map(|child| child.id);
            parents.extend(ids.filter(|id| found.insert(database.path.join(id))));
        }
        found.into_iter().collect()
    }

    fn stamp(&self, transcript: &Path) -> Option<Stamp> {
        let (database, session) = find(transcript)?;
        let (size, latest) = database.extent(&session).ok()?;
        // /undo adds no message, so the stamp changes by going back to just before what it undid.
        let changed = database.undone(&session).map_or(latest, |turns| Time(turns.start.0 - 1));
        Some(Stamp { size, changed })
    }

    fn begun(&self, transcript: &Path) -> Option<SystemTime> {
        let created = find(transcript)?.1.created.0.try_into().ok()?;
        UNIX_EPOCH.checked_add(Duration::from_millis(created))
    }

    fn wrote(&self, _row: Raw) -> bool {
        false
    }

    fn open(&self, transcript: &Path, worktrees: &[PathBuf]) -> Result<Box<dyn Reader>> {
        let gone = || Error::input(format!("{} is no longer there", transcript.display()));
        let (database, session) = find(transcript).ok_or_else(gone)?;
        let mut progress = Progress::default();
        progress.transcript.is_subagent = session.parent.is_some();
        progress.state.session = database.top_of(&session);
        progress.state.headless = database.is_headless(&session);
        progress.state.folders.enter(&session.folder);
        Ok(Box::new(Messages::new(database, session, 0, progress, worktrees)?))
    }

    fn resume(
        &self,
        transcript: &Path,
        cursor: &Cursor,
        worktrees: &[PathBuf],
    ) -> Option<Box<dyn Reader>> {
        let (database, session) = find(transcript)?;
        let progress = serde_json::from_str(cursor.state.get()).ok()?;
        let position = cursor.position.try_into().ok()?;
        let reader = Messages::new(database, session, position, progress, worktrees).ok()?;
        if reader.last_read() != cursor.fingerprint {
            return rewind::start_over(cursor, || self.open(transcript, worktrees));
        }
        Some(Box::new(reader))
    }
}

/// The session that a made-up path names. None for any other path.
pub fn find(transcript: &Path) -> Option<(Rc<Database>, Session)> {
    let id = transcript.file_name()?.to_str().filter(|id| id.starts_with(ID_PREFIX))?;
    let database = Database::at(transcript.parent().filter(|path| path.is_file())?).ok()?;
    let session = database.session(id).ok()??;
    Some((database, session))
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    transcript: Transcript,
    state: ParseState,
}

struct Messages {
    database: Rc<Database>,
    session: Session,
    ids: Vec<String>,
    position: usize,
    progress: Progress,
}

impl Messages {
    fn new(
        database: Rc<Database>,
        session: Session,
        position: usize,
        mut progress: Progress,
        worktrees: &[PathBuf],
    ) -> Result<Self> {
        progress.state.folders.worktrees = Worktrees::new(worktrees);
        if session.parent.is_none() {
            progress.state.pending_undo = Some(database.undone(&session).unwrap_or_default());
        }
        Ok(Self { ids: database.messages(&session)?, database, session, position, progress })
    }

    fn last_read(&self) -> &str {
        self.position.checked_sub(1).and_then(|last| self.ids.get(last)).map_or("", String::as_str)
    }

    fn row(&self, id: &str) -> Result<Option<Row>> {
        Row::load(&self.database, self.session.version, id)
    }

    /// Whether a later reply exists, so that the unfinished row at hand was abandoned.
    fn is_left_behind(&self) -> Result<bool> {
        for id in &self.ids[self.position + 1..] {
            let is_answer = |row: Row| matches!(row.kind(), Kind::Step | Kind::Summary { .. });
            if self.row(id)?.is_some_and(is_answer) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Reader for Messages {
    fn next(&mut self) -> Result<Option<Vec<Fact>>> {
        let Some(id) = self.ids.get(self.position) else { return Ok(None) };
        let Some(row) = self.row(id)? else { return Ok(None) };
        if !row.is_finished() && !self.is_left_behind()? {
            return Ok(None);
        }
        self.position += 1;
        let Progress { transcript, state } = &mut self.progress;
        state.line = self.position as u64;
        transcript.read(id, &row, state);
        Ok(Some(std::mem::take(&mut state.facts)))
    }

    /// A message says itself whether it closes a turn, so nothing is ever held back.
    fn finish(&mut self) -> Vec<Fact> {
        Vec::new()
    }

    fn state(&self) -> &ParseState {
        &self.progress.state
    }

    fn position(&self) -> u64 {
        self.position as u64
    }

    fn cursor(&self) -> Result<Cursor> {
        Ok(Cursor {
            position: self.position(),
            fingerprint: self.last_read().to_owned(),
            state: serde_json::value::to_raw_value(&self.progress)?,
        })
    }
}
