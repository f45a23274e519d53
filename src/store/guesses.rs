//! What the word rules found. A guess gives way to the item that it has become.

use rusqlite::{Params, Row, params};

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Guess, Id, Identity, Kind, Time, canonical_json};

/// The columns that [`read_guess`] reads.
const GUESS: &str = "session, coalesce(said_in, session), kind, status, at, confidence, repeat,
    branch, message, line, ended_at, text, details, answer";

impl Ledger {
    pub fn guess(&self, id: Id) -> Result<Option<Guess>> {
        Ok(self.guesses_where("hash = ?", [id])?.pop())
    }

    /// The guesses of one kind in every session, oldest first.
    pub fn guesses(&self, kind: Kind, with_ended: bool) -> Result<Vec<Guess>> {
        let status = if with_ended { "" } else { "AND status IN ('active', 'open')" };
        self.guesses_where(&format!("kind = ? {status}"), [kind])
    }

    pub fn open_questions_of(&self, session: &str, since: Time) -> Result<Vec<Guess>> {
        let condition = "session = ? AND kind = 'question' AND at >= ? AND +status = 'open'";
        self.guesses_where(condition, params![session, since])
    }

    /// Whether the word rules of `version` have read all that a session has.
    pub fn is_guessed(&self, session: &str, version: u32) -> Result<bool> {
        Ok(self.number("SELECT guessed FROM session WHERE name = ?", [session])? == version)
    }

    /// The last prompt that they have read, unless they must start again.
    pub fn guessed_to(&self, session: &str, version: u32) -> Result<Option<Time>> {
        let sql = "SELECT guessed_to FROM session WHERE name = ? AND guessed_by = ?";
        Ok(self.row(sql, params![session, version], |row| row.get(0))?.flatten())
    }

    /// What they found in a session from a time on, in their own order.
    pub fn guesses_as_found(&self, session: &str, since: Time) -> Result<Vec<Guess>> {
        let sql = format!(
            "SELECT {GUESS} FROM guess WHERE session = ? AND kind IN ('constraint', 'question')
                 AND at >= ? ORDER BY kind DESC, id"
        );
        self.rows(&sql, params![session, since], read_guess)
    }

    /// The last instructions before a time, oldest first: all, or only the sure ones that still hold.
    pub fn instructions_before(
        &self,
        session: &str,
        before: Time,
        only_sure: bool,
        count: usize,
    ) -> Result<Vec<Guess>> {
        let sql = format!(
            "SELECT {GUESS} FROM guess WHERE session = ? AND kind = 'constraint' AND at < ?
                 AND (NOT ? OR confidence = 'sure' AND +status = 'active')
             ORDER BY at DESC, id DESC LIMIT ?"
        );
        let found =
            self.rows(&sql, params![session, before, only_sure, count as i64], read_guess)?;
        Ok(found.into_iter().rev().collect())
    }

    /// The instructions before a time that were corrected, where an item quotes the same message.
    pub fn corrected_quotes_before(&self, session: &str, before: Time) -> Result<Vec<Guess>> {
        let sql = format!(
            "SELECT {GUESS} FROM guess WHERE session = ?1 AND status = 'superseded' AND +at < ?2
                 AND message IN (SELECT message FROM sighting JOIN item ON hash = item
                                 WHERE sighting.session = ?1)
             ORDER BY id"
        );
        self.rows(&sql, params![session, before], read_guess)
    }

    /// Whether anything was forgotten after a time.
    pub fn has_forgotten_since(&self, time: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM fact WHERE type = 'tombstone' AND at >= ?";
        Ok(self.number(sql, [time])? > 0)
    }

    /// Whether the session had a guess of this id before a time.
    pub fn was_guessed(&self, id: Id, session: &str, before: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM guess WHERE hash = ? AND +session = ? AND at < ?";
        Ok(self.number(sql, params![id, session, before])? > 0)
    }

    /// An instruction that is said again binds again.
    pub fn revive_guess(&self, id: Id, session: &str) -> Result<()> {
        let sql =
            "UPDATE guess SET status = 'active', ended_at = NULL WHERE hash = ? AND +session = ?";
        self.execute(sql, params![id, session]).map(drop)
    }

    /// The sessions that have grown since the word rules of `version` last read them.
    pub fn sessions_to_guess(&self, version: u32) -> Result<Vec<String>> {
        self.rows("SELECT name FROM session WHERE guessed < ?", [version], |row| row.get(0))
    }

    /// `to` is the last prompt that was read, and `is_all` that no more wait.
    pub fn note_guessed(
        &self,
        session: &str,
        version: u32,
        to: Option<Time>,
        is_all: bool,
    ) -> Result<()> {
        let sql = "UPDATE session SET guessed = ?1 * ?2, guessed_by = ?1, guessed_to = ?3 WHERE name = ?4";
        self.execute(sql, params![version, is_all, to, session]).map(drop)
    }

    /// The word rules must read the session from its start.
    pub(super) fn outdate_guesses(&self, session: &str) -> Result<()> {
        let sql = "UPDATE session SET guessed = 0, guessed_to = NULL WHERE name = ?";
        self.execute(sql, [session]).map(drop)
    }

    /// They have more to read. A `prompt` that is older than the last one read sends them back.
    pub(super) fn extend_guesses(&self, session: &str, prompt: Option<Time>) -> Result<()> {
        let sql =
            "UPDATE session SET guessed = 0, guessed_to = iif(guessed_to >= ?2, NULL, guessed_to)
                   WHERE name = ?1 AND (guessed IS NOT 0 OR guessed_to >= ?2)";
        self.execute(sql, params![session, prompt]).map(drop)
    }

    /// Replaces a session's guesses of one kind from a time on. It writes only the rows that differ.
    pub fn replace_guesses(
        &self,
        session: &str,
        kind: Kind,
        since: Time,
        guesses: &[Guess],
    ) -> Result<()> {
        let sql = format!(
            "SELECT {GUESS}, id FROM guess WHERE session = ? AND kind = ? AND at >= ? ORDER BY id"
        );
        let numbered = |row: &Row| Ok((read_guess(row)?, row.get::<_, i64>(14)?));
        let mut stored =
            self.rows(&sql, params![session, kind, since], numbered)?.into_iter().peekable();
        for guess in guesses {
            if stored.next_if(|(same, _)| same == guess).is_some() {
                continue;
            }
            let id = guess.identity.id();
            if !self.is_forgotten(id)? {
                self.write_guess(stored.next().map(|(_, row)| row), session, id, guess)?;
            }
        }
        for (_, row) in stored {
            self.execute("DELETE FROM guess WHERE id = ?", [row])?;
        }
        Ok(())
    }

    fn write_guess(&self, row: Option<i64>, session: &str, id: Id, guess: &Guess) -> Result<()> {
        let Guess { identity, .. } = guess;
        let said_in = identity.session.as_deref().unwrap_or(&guess.session);
        self.execute(
            "REPLACE INTO guess VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                row,
                session,
                id,
                identity.kind,
                guess.status,
                guess.at,
                guess.confidence,
                (said_in != session).then_some(said_in),
                identity.repeat,
                guess.branch,
                guess.message,
                guess.line.map(|line| line as i64),
                guess.ended_at,
                identity.text,
                canonical_json(&guess.details),
                guess.answer,
            ],
        )?;
        Ok(())
    }

    fn guesses_where(&self, condition: &str, params: impl Params) -> Result<Vec<Guess>> {
        let sql = format!(
            "SELECT {GUESS} FROM guess WHERE {condition}
                 AND hash NOT IN (SELECT hash FROM item)
                 -- A fork may have answered a question that it inherited.
                 AND NOT (status = 'open' AND EXISTS (SELECT 1 FROM guess AS twin
                     WHERE twin.hash = guess.hash AND twin.status = 'answered'))
                 AND NOT EXISTS (SELECT 1 FROM tombstone WHERE target = hash AND NOT lifted)
             ORDER BY at, kind DESC, id"
        );
        self.rows(&sql, params, read_guess)
    }
}

fn read_guess(row: &Row) -> rusqlite::Result<Guess> {
    let (found_in, said_in, kind) = (row.get(0)?, row.get(1)?, row.get(2)?);
    // A question is named by the session that asked it, and followed in whichever inherits it.
    let (asked_in, session) =
        if kind == Kind::Question { (Some(said_in), found_in) } else { (None, said_in) };
    Ok(Guess {
        identity: Identity {
            kind,
            text: row.get(11)?,
            session: asked_in,
            repeat: row.get(6)?,
            ..Identity::default()
        },
        session,
        status: row.get(3)?,
        at: row.get(4)?,
        confidence: row.get(5)?,
        branch: row.get(7)?,
        message: row.get(8)?,
        line: row.get::<_, Option<i64>>(9)?.map(|line| line as u64),
        ended_at: row.get(10)?,
        details: row.get::<_, Json<_>>(12)?.0,
        answer: row.get(13)?,
    })
}
