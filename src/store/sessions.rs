//! When each session was active, and how it began and ended.

use rusqlite::{Row, params};

use super::Ledger;
use super::columns::{RECORDED, recorded};
use crate::error::Result;
use crate::model::{Body, Fact, Recorded, Session, SessionEvent, SessionStep, Time, Undone};

/// [`Session::is_live`] in SQL. Its parameter is the time before which silence means an end.
pub(super) const LIVE_SESSIONS: &str =
    "SELECT name FROM session WHERE last_at > ? AND (ended_at IS NULL OR ended_at < last_at)";

/// In SQL, whether the row of `captured` is in a turn that the person took back.
pub(super) const IS_UNDONE: &str = "EXISTS (SELECT 1 FROM
    (SELECT since, at FROM session_event WHERE session = captured.session
     UNION ALL SELECT since, at FROM pending_undo WHERE session = captured.session) AS undo
    WHERE undo.since <= captured.at AND captured.at < undo.at)";

const SESSION: &str = "name, first_at, last_at, ended_at";

impl Ledger {
    pub fn session(&self, name: &str) -> Result<Option<Session>> {
        self.row(&format!("SELECT {SESSION} FROM session WHERE name = ?"), [name], read_session)
    }

    /// The sessions active after `since`, the latest first.
    pub fn sessions(&self, since: Time) -> Result<Vec<Session>> {
        let sql = format!("SELECT {SESSION} FROM session WHERE last_at > ? ORDER BY last_at DESC");
        self.rows(&sql, [since], read_session)
    }

    /// How it began and ended, oldest first.
    pub fn session_events(&self, name: &str) -> Result<Vec<Recorded<SessionEvent>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM session_event JOIN fact USING (id)
             WHERE session = ? AND step != 'undo' ORDER BY fact.at"
        );
        self.rows(&sql, [name], recorded)
    }

    /// What had been taken back in a session by that time.
    pub fn undone(&self, name: &str, until: Time) -> Result<Vec<Undone>> {
        self.rows(
            "SELECT since, at FROM session_event WHERE session = ?1 AND since NOT NULL AND at <= ?2
             UNION ALL SELECT since, at FROM pending_undo WHERE session = ?1 AND at <= ?2",
            params![name, until],
            |row| Ok(row.get(0)?..row.get(1)?),
        )
    }

    /// Notes which turns are taken back for now. An empty span restores them.
    pub fn set_pending_undo(&self, name: &str, turns: &Undone) -> Result<()> {
        let changed = if turns.is_empty() {
            self.execute("DELETE FROM pending_undo WHERE session = ?", [name])?
        } else {
            let sql = "REPLACE INTO pending_undo VALUES (?, ?, ?)";
            self.execute(sql, params![name, turns.start, turns.end])?
        };
        if changed > 0 { self.outdate_guesses(name) } else { Ok(()) }
    }

    /// The sessions ended by `/clear` in a worktree after `since`, the latest first.
    pub fn cleared_sessions(&self, worktree: &str, since: Time) -> Result<Vec<String>> {
        self.rows(
            "SELECT session FROM session_event WHERE step = 'clear' AND worktree = ? AND at > ?
             ORDER BY at DESC",
            params![worktree, since],
            |row| row.get(0),
        )
    }

    /// The session that `name` has become through each `/clear` after `since`; itself if none.
    pub fn heir(&self, name: &str, since: Time) -> Result<String> {
        let sql = "WITH RECURSIVE line (name, at) AS (
                       SELECT ?, ? UNION
                       SELECT session, fact.at FROM line, session_event JOIN fact USING (id)
                       WHERE step = 'start' AND session_event.at >= line.at
                           AND body ->> 'follows' = line.name)
                   SELECT name FROM line";
        let mut line = self.rows(sql, params![name, since], |row| row.get(0))?;
        Ok(line.pop().unwrap_or_else(|| name.to_owned()))
    }

    pub(super) fn derive_session(&self, row: i64, fact: &Fact) -> Result<()> {
        if let Body::Session(event) = &fact.body {
            let step = serde_json::to_value(event.step)?;
            let since = (event.step == SessionStep::Undo).then_some(event.time);
            self.execute(
                "INSERT INTO session_event (id, session, step, worktree, at, since)
                 VALUES (?, ?, ?, ?, ?, ?)",
                params![row, event.session, step.as_str(), event.worktree, fact.at, since],
            )?;
            if matches!(event.step, SessionStep::Undo | SessionStep::Fork) {
                self.outdate_guesses(&event.session)?;
            }
        }
        self.derive_activity(fact)
    }

    pub(super) fn derive_activity(&self, fact: &Fact) -> Result<()> {
        let Some(name) = fact.body.session() else { return Ok(()) };
        let ends =
            |event: &SessionEvent| matches!(event.step, SessionStep::End | SessionStep::Clear);
        let ended_at = matches!(&fact.body, Body::Session(event) if ends(event)).then_some(fact.at);
        self.execute(
            "INSERT INTO session (name, first_at, last_at, ended_at) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET first_at = min(first_at, ?2), last_at = max(last_at, ?3),
                 ended_at = coalesce(max(ended_at, ?4), ended_at, ?4)",
            params![name, fact.at, if ended_at.is_some() { Time(0) } else { fact.at }, ended_at],
        )?;
        Ok(())
    }
}

fn read_session(row: &Row) -> rusqlite::Result<Session> {
    Ok(Session {
        name: row.get(0)?,
        first_at: row.get(1)?,
        last_at: row.get(2)?,
        ended_at: row.get(3)?,
    })
}
