//! What the word rules found. A guess gives way to the item that it has become.

use rusqlite::{Params, Row, params};

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Guess, Id, Identity, Kind, canonical_json};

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

    /// One session's guesses, oldest first.
    pub fn guesses_of(&self, session: &str) -> Result<Vec<Guess>> {
        self.guesses_where("session = ?", [session])
    }

    pub fn open_questions_of(&self, session: &str) -> Result<Vec<Guess>> {
        self.guesses_where("session = ? AND status = 'open'", [session])
    }

    /// All that the rules of `version` found in a session, in their own order. Nothing if it has
    /// grown since, or if anything was ever forgotten: such a guess is not stored.
    pub fn guesses_as_found(&self, session: &str, version: u32) -> Result<Option<Vec<Guess>>> {
        let sql =
            "SELECT guessed FROM session WHERE name = ? AND NOT EXISTS (SELECT 1 FROM tombstone)";
        if self.number(sql, [session])? != version {
            return Ok(None);
        }
        let sql = format!("SELECT {GUESS} FROM guess WHERE session = ? ORDER BY kind DESC, id");
        self.rows(&sql, [session], read_guess).map(Some)
    }

    /// The sessions that have grown since the word rules of `version` last read them.
    pub fn sessions_to_guess(&self, version: u32) -> Result<Vec<String>> {
        self.rows("SELECT name FROM session WHERE guessed < ?", [version], |row| row.get(0))
    }

    pub fn replace_guesses(&self, session: &str, guesses: &[Guess], version: u32) -> Result<()> {
        for kind in [Kind::Question, Kind::Constraint] {
            self.replace_guesses_of(kind, session, guesses)?;
        }
        self.execute("UPDATE session SET guessed = ? WHERE name = ?", params![version, session])?;
        Ok(())
    }

    pub(super) fn outdate_guesses(&self, session: &str) -> Result<()> {
        self.execute(
            "UPDATE session SET guessed = 0 WHERE name = ? AND guessed IS NOT 0",
            [session],
        )?;
        Ok(())
    }

    /// Writes only the rows that differ: a new turn changes few of a long session's guesses.
    fn replace_guesses_of(&self, kind: Kind, session: &str, guesses: &[Guess]) -> Result<()> {
        let sql =
            format!("SELECT {GUESS}, id FROM guess WHERE session = ? AND +kind = ? ORDER BY id");
        let numbered = |row: &Row| Ok((read_guess(row)?, row.get::<_, i64>(14)?));
        let mut stored = self.rows(&sql, params![session, kind], numbered)?.into_iter().peekable();
        for guess in guesses.iter().filter(|guess| guess.identity.kind == kind) {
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
