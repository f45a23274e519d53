//! The latest part of a session, at a cost that does not grow with its length.

use rusqlite::params;

use super::Ledger;
use super::columns::{RECORDED, recorded};
use crate::error::Result;
use crate::model::{Compaction, Message, Recorded, Thread, Time};

/// The prompts that a hook looks back over. Few contexts hold half as many.
pub const RECENT_PROMPTS: usize = 200;

/// More paths than a brief has room for.
const EARLIER_PATHS: i64 = 400;

impl Ledger {
    /// A session's latest turns, with the last write to each path before them.
    pub fn recent_thread(&self, session: &str) -> Result<Thread> {
        let Some(since) = self.turns_back(session, Time::LAST, RECENT_PROMPTS)? else {
            return self.thread(session);
        };
        let sql = format!(
            "SELECT {RECORDED} FROM (
                 SELECT max(id) AS id FROM captured WHERE session = ? AND kind = 'write' AND at < ?
                 GROUP BY path ORDER BY 1 DESC LIMIT {EARLIER_PATHS})
             JOIN fact USING (id) ORDER BY id"
        );
        let mut writes = self.rows(&sql, params![session, since], recorded)?;
        let own = [(session.to_owned(), Time::LAST)];
        writes.extend(self.captured(&own, "'write'", since)?);
        let mut compactions = self.captured(&own, "'compaction'", since)?;
        if compactions.is_empty() {
            compactions = self.last_compactions(session, 1)?;
        }
        let restores = self.captured(&own, "'restore'", since)?;
        Ok(Thread {
            writes,
            compactions,
            restores,
            ..self.messages_in(session, since, Time::LAST)?
        })
    }

    /// A thread of nothing but the messages from `since` to `until`. What a fork inherited is in
    /// it only if it starts at the very beginning.
    pub fn messages_in(&self, session: &str, since: Time, until: Time) -> Result<Thread> {
        let mut descent = self.descent(session)?;
        descent.truncate(if since == Time::FIRST { usize::MAX } else { 1 });
        let mut undone = Vec::new();
        for (session, left_at) in &mut descent {
            undone.extend(self.undone(session, *left_at)?);
            *left_at = until.min(*left_at);
        }
        let mut messages = self.captured(&descent, "'prompt', 'reply'", since)?;
        messages.retain(|message| message.at <= until);
        let since = Some(since).filter(|since| *since != Time::FIRST);
        Ok(Thread { session: session.to_owned(), messages, since, ..Thread::default() }
            .without(&undone))
    }

    /// The messages of a session's last turns.
    pub fn last_turns(&self, session: &str, turns: usize) -> Result<Vec<Recorded<Message>>> {
        let since = self.turns_back(session, Time::LAST, turns)?.unwrap_or(Time::FIRST);
        Ok(self.messages_in(session, since, Time::LAST)?.messages)
    }

    /// When the reply came that lies so many prompts before a time. None if there are not so many.
    pub fn turns_back(&self, session: &str, from: Time, prompts: usize) -> Result<Option<Time>> {
        let sql = "SELECT max(at) FROM captured WHERE session = ?1 AND kind = 'reply' AND at < (
                       SELECT at FROM captured WHERE session = ?1 AND kind = 'prompt' AND at <= ?2
                       ORDER BY at DESC LIMIT 1 OFFSET ?3)";
        Ok(self.row(sql, params![session, from, prompts as i64], |row| row.get(0))?.flatten())
    }

    /// When the prompt came that lies so many after a time. None if there are not so many.
    pub fn turns_on(&self, session: &str, from: Time, prompts: usize) -> Result<Option<Time>> {
        let sql = "SELECT at FROM captured WHERE session = ? AND kind = 'prompt' AND at > ?
                   ORDER BY at LIMIT 1 OFFSET ?";
        self.row(sql, params![session, from, prompts as i64], |row| row.get(0))
    }

    /// A session's own last compactions, oldest first, and its early copy if there is one.
    pub fn last_compactions(
        &self,
        session: &str,
        count: usize,
    ) -> Result<Vec<Recorded<Compaction>>> {
        let sql = "SELECT min(at) FROM (SELECT at FROM captured WHERE session = ?
                       AND kind = 'compaction' ORDER BY line DESC LIMIT ?)";
        let since = self.row(sql, params![session, count as i64], |row| row.get(0))?.flatten();
        let own = [(session.to_owned(), Time::LAST)];
        self.captured(&own, "'compaction'", since.unwrap_or(Time::LAST))
    }

    /// How many compactions a session's transcript has shown.
    pub fn count_compactions_of(&self, session: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM captured WHERE session = ? AND kind = 'compaction'";
        Ok(self.number(sql, [session])? as usize)
    }
}
