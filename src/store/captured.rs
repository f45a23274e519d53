//! What was captured from transcripts, and the early copies that wait for them.

use rusqlite::params;
use serde::de::DeserializeOwned;

use super::Ledger;
use super::columns::{Json, RECORDED, recorded};
use super::sessions::IS_UNDONE;
use crate::error::Result;
use crate::model::{
    Body, Compaction, Fact, Id, Message, Recorded, Role, SessionStep, Thread, Time,
};

impl Ledger {
    /// All of one session: what it inherited if it is a fork, its own, and last its early copies.
    /// Lines count in the transcript of the session that each thing names.
    pub fn thread(&self, session: &str) -> Result<Thread> {
        let mut undone = Vec::new();
        for (session, until) in self.descent(session)? {
            undone.extend(self.undone(&session, until)?);
        }
        Ok(self.whole_thread(session)?.without(&undone))
    }

    /// The same with its undone turns and local commands, for showing what surrounded one.
    pub fn whole_thread(&self, session: &str) -> Result<Thread> {
        let descent = self.descent(session)?;
        Ok(Thread {
            session: session.to_owned(),
            messages: self.captured(&descent, "'prompt', 'reply'", Time::FIRST)?,
            writes: self.captured(&descent, "'write'", Time::FIRST)?,
            compactions: self.captured(&descent, "'compaction'", Time::FIRST)?,
            restores: self.captured(&descent, "'restore'", Time::FIRST)?,
            since: None,
        })
    }

    /// A session's own latest `prompt`, `reply` or `compaction`, early copies aside.
    pub fn latest<T: DeserializeOwned>(
        &self,
        session: &str,
        kind: &str,
    ) -> Result<Option<Recorded<T>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM captured JOIN fact USING (id) WHERE session = ? AND kind = ?
             ORDER BY captured.at DESC LIMIT 1"
        );
        self.row(&sql, [session, kind], recorded)
    }

    /// A session's own compactions, oldest first, with the early copy if there is one.
    pub fn compactions_of(&self, session: &str) -> Result<Vec<Recorded<Compaction>>> {
        self.captured(&[(session.to_owned(), Time::LAST)], "'compaction'", Time::FIRST)
    }

    /// Whether the session has the same message, write or compaction at the same time, under any key.
    pub fn has_captured(&self, fact: &Fact) -> Result<bool> {
        let sql = "SELECT 1 FROM captured JOIN fact USING (id)
                   WHERE session = ?1 AND kind = ?2 AND captured.at = ?3
                       AND unpacked(body) ->> 'text' IS ?4 ->> 'text' AND path IS ?4 ->> 'path'";
        let body = &fact.body;
        Ok(self.number(sql, params![body.session(), kind_of(body), fact.at, body.json()])? > 0)
    }

    pub fn count_compactions(&self) -> Result<usize> {
        Ok(self.number("SELECT count(*) FROM captured WHERE kind = 'compaction'", [])? as usize)
    }

    /// The latest compactions of every session: the early copies, then the rest, newest first.
    pub fn compactions(&self, limit: Option<usize>) -> Result<Vec<Recorded<Compaction>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM captured JOIN fact USING (id) WHERE kind = 'compaction'
             ORDER BY captured.at DESC LIMIT ?"
        );
        let early =
            self.rows("SELECT session FROM early WHERE kind = 'compaction'", [], |row| {
                row.get::<_, String>(0)
            })?;
        let mut compactions = Vec::new();
        for session in early {
            compactions.extend(self.compactions_of(&session)?.pop());
        }
        compactions.extend(self.rows(&sql, [limit.map_or(-1, |limit| limit as i64)], recorded)?);
        Ok(compactions)
    }

    /// The paths that a session wrote after `since`, the latest first, each with its time.
    pub fn paths_written(&self, session: &str, since: Time) -> Result<Vec<(String, Time)>> {
        self.rows(
            "SELECT path, max(at) FROM captured WHERE session = ? AND kind = 'write' AND at > ?
             GROUP BY path ORDER BY 2 DESC, path",
            params![session, since],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    /// Whether a fact after that row is the session's first write to some path.
    pub fn wrote_new_path(&self, session: &str, row: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM captured AS new NOT INDEXED
                   WHERE id > ?2 AND session = ?1 AND kind = 'write' AND (
                       SELECT id FROM captured INDEXED BY captured_by_path
                       WHERE kind = 'write' AND path = new.path AND id <= ?2 AND session = ?1
                       ORDER BY id DESC) IS NULL";
        Ok(self.number(sql, params![session, row])? > 0)
    }

    /// How many prompts a session has had after `since`. `/compact` and its like are not turns.
    pub fn turns_since(&self, session: &str, since: Time) -> Result<usize> {
        let sql = format!(
            "SELECT count(*) FROM captured JOIN fact USING (id)
             WHERE session = ? AND kind = 'prompt' AND captured.at > ? AND NOT {IS_UNDONE}
                 AND unpacked(body) ->> 'form' NOT IN ('command', 'local')"
        );
        Ok(self.number(&sql, params![session, since])? as usize)
    }

    /// Whether a session has a reply after `since`, its early copy included.
    pub fn has_replied_since(&self, session: &str, since: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM captured WHERE session = ?1 AND kind = 'reply' AND at > ?2
                   UNION ALL SELECT 1 FROM early WHERE session = ?1 AND kind = 'reply' AND at > ?2";
        Ok(self.number(sql, params![session, since])? > 0)
    }

    /// The line of a session's last message, its early copy included.
    pub fn last_message_line(&self, session: &str) -> Result<Option<u64>> {
        let sql =
            "SELECT max(line) FROM captured WHERE session = ? AND kind IN ('prompt', 'reply')";
        let line = self.row(sql, [session], |row| row.get::<_, Option<i64>>(0))?.flatten();
        let early = self.early_reply(session)?.and_then(|reply| reply.line);
        Ok(line.map(|line| line as u64).max(early))
    }

    /// What an early copy is called until it is a fact.
    pub fn early_id(session: &str, kind: &str) -> Id {
        Id::of("early", &(session, kind))
    }

    /// Holds a message or a compaction until the transcript has it. One of each kind waits at most.
    pub fn hold_early(&self, copy: &Fact) -> Result<()> {
        let Some((session, kind)) = copy.body.session().zip(kind_of(&copy.body)) else {
            return Ok(());
        };
        if self.is_forgotten(crate::model::Session::id(session))? {
            return Ok(());
        }
        self.execute(
            "REPLACE INTO early VALUES (?, ?, ?, ?)",
            params![session, kind, copy.at, copy.body.json()],
        )?;
        self.outdate_guesses_for(copy)
    }

    pub fn early_reply(&self, session: &str) -> Result<Option<Message>> {
        let sql = "SELECT body FROM early WHERE session = ? AND kind = 'reply'";
        Ok(self.row(sql, [session], |row| row.get(0))?.map(|Json(reply)| reply))
    }

    pub fn drop_early_reply(&self, session: &str) -> Result<()> {
        self.execute("DELETE FROM early WHERE session = ? AND kind = 'reply'", [session])?;
        self.extend_guesses(session, None)
    }

    pub(super) fn derive_captured(&self, row: i64, fact: &Fact) -> Result<()> {
        let (session, line, branch, path) = match &fact.body {
            Body::Message(message) => {
                (&message.session, message.line, message.branch.as_ref(), None)
            }
            Body::Compaction(compaction) => (&compaction.session, compaction.line, None, None),
            Body::Write(write) => (&write.session, write.line, None, Some(&write.path)),
            Body::Restore(restore) => (&restore.session, restore.line, None, Some(&restore.path)),
            _ => return Ok(()),
        };
        let kind = kind_of(&fact.body);
        self.execute(
            "INSERT INTO captured VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![row, session, kind, fact.at, line.map(|line| line as i64), branch, path],
        )?;
        if path.is_none() {
            self.execute(
                "DELETE FROM early WHERE session = ? AND kind = ?",
                params![session, kind],
            )?;
        }
        self.outdate_guesses_for(fact)
    }

    /// The word rules read nothing but messages.
    fn outdate_guesses_for(&self, fact: &Fact) -> Result<()> {
        match &fact.body {
            Body::Message(message) => self.extend_guesses(
                &message.session,
                (message.role == Role::Prompt).then_some(fact.at),
            ),
            _ => Ok(()),
        }
    }

    /// A session and its ancestors by forking, nearest first, each with the time of the fork.
    pub(super) fn descent(&self, session: &str) -> Result<Vec<(String, Time)>> {
        let mut descent = vec![(session.to_owned(), Time::LAST)];
        while let Some((child, until)) = descent.last()
            && let Some(fork) = self
                .session_events(child)?
                .into_iter()
                .rfind(|event| event.step == SessionStep::Fork && event.follows.is_some())
            && let Some(parent) = fork.body.follows
            && descent.iter().all(|(name, _)| *name != parent)
        {
            descent.push((parent, fork.body.time.min(*until)));
        }
        Ok(descent)
    }

    /// Clocks step backwards within a transcript, so its lines give the order.
    pub(super) fn captured<T: DeserializeOwned>(
        &self,
        descent: &[(String, Time)],
        kinds: &str,
        since: Time,
    ) -> Result<Vec<Recorded<T>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM captured JOIN fact USING (id)
             WHERE session = ? AND kind IN ({kinds}) AND captured.at BETWEEN ? AND ?
             ORDER BY line, fact.at, fact.hash"
        );
        let mut rows = Vec::new();
        for (session, until) in descent.iter().rev() {
            rows.extend(self.rows(&sql, params![session, since, until], recorded)?);
        }
        let (session, _) = &descent[0];
        let sql = format!(
            "SELECT kind, at, body FROM early WHERE session = ? AND kind IN ({kinds}) ORDER BY at"
        );
        rows.extend(self.rows(&sql, [session], |row| {
            let id = Self::early_id(session, &row.get::<_, String>(0)?);
            Ok(Recorded { id, at: row.get(1)?, body: row.get::<_, Json<T>>(2)?.0 })
        })?);
        Ok(rows)
    }
}

fn kind_of(body: &Body) -> Option<&'static str> {
    match body {
        Body::Message(message) => Some(message.role.into()),
        Body::Write(_) | Body::Compaction(_) | Body::Restore(_) => Some(body.type_name()),
        _ => None,
    }
}
