//! What the word rules found. A guess gives way to the item that it has become.

use rusqlite::{Params, params};

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Guess, Id, Kind};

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
        // The `+` keeps SQLite on the session's rows rather than on every open question.
        self.guesses_where("session = ? AND +status = 'open'", [session])
    }

    /// The sessions that have grown since the word rules of `version` last read them.
    pub fn sessions_to_guess(&self, version: u32) -> Result<Vec<String>> {
        self.rows("SELECT name FROM session WHERE guessed < ?", [version], |row| row.get(0))
    }

    pub fn replace_guesses(&self, session: &str, guesses: &[Guess], version: u32) -> Result<()> {
        self.execute("DELETE FROM guess WHERE session = ?", [session])?;
        for guess in guesses {
            if self.is_forgotten(guess.identity.id())? {
                continue;
            }
            self.execute(
                "REPLACE INTO guess VALUES (?, ?, ?, ?, ?, ?)",
                params![
                    session,
                    guess.identity.id(),
                    guess.identity.kind,
                    guess.status,
                    guess.at,
                    guess.json()
                ],
            )?;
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

    fn guesses_where(&self, condition: &str, params: impl Params) -> Result<Vec<Guess>> {
        let sql = format!(
            "SELECT body FROM guess WHERE {condition}
                 AND hash NOT IN (SELECT hash FROM item)
                 -- A fork may have answered a question that it inherited.
                 AND NOT (status = 'open' AND EXISTS (SELECT 1 FROM guess AS twin
                     WHERE twin.hash = guess.hash AND twin.status = 'answered'))
                 AND NOT EXISTS (SELECT 1 FROM tombstone WHERE target = hash AND NOT lifted)
             ORDER BY at, rowid"
        );
        self.rows(&sql, params, |row| Ok(row.get::<_, Json<Guess>>(0)?.0))
    }
}
