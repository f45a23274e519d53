//! Finding sweeps by session and by place.

use rusqlite::{Params, params};

use super::Ledger;
use super::columns::{RECORDED, recorded};
use crate::error::Result;
use crate::model::{Id, Recorded, Spot, Sweep};

/// Always true. Without it, SQLite sorts all sweeps rather than walking back from the latest.
const BY_COUNTER: &str = "counter >= 0";

impl Ledger {
    /// The latest sweeps, newest first.
    pub fn sweeps(&self, limit: Option<usize>) -> Result<Vec<Recorded<Sweep>>> {
        self.sweeps_where(BY_COUNTER, [], limit)
    }

    /// A session's sweeps, newest first.
    pub fn sweeps_of(&self, session: &str, limit: Option<usize>) -> Result<Vec<Recorded<Sweep>>> {
        self.sweeps_where("session = ?", [session], limit)
    }

    pub fn last_sweep_of(&self, session: &str) -> Result<Option<Recorded<Sweep>>> {
        Ok(self.sweeps_of(session, Some(1))?.pop())
    }

    /// The sweep that the next one of this session builds on. Sweeps with no session follow one
    /// another within a worktree and branch.
    pub fn previous_sweep(
        &self,
        session: Option<&str>,
        worktree: &str,
        branch: Option<&str>,
    ) -> Result<Option<Recorded<Sweep>>> {
        if let Some(session) = session {
            return self.last_sweep_of(session);
        }
        let condition = "session IS NULL AND worktree = ? AND branch IS ?";
        Ok(self.sweeps_where(condition, params![worktree, branch], Some(1))?.pop())
    }

    /// The latest sweep on a branch of a worktree. A `decisive` one says where the work stands,
    /// or closes it.
    pub fn last_sweep_on(
        &self,
        worktree: &str,
        branch: Option<&str>,
        decisive: bool,
    ) -> Result<Option<Recorded<Sweep>>> {
        let condition = "worktree = ? AND branch IS ? AND decisive >= ?";
        Ok(self.sweeps_where(condition, params![worktree, branch, decisive], Some(1))?.pop())
    }

    /// The worktree and [`spot`](Sweep::spot) of the last sweep on each branch that has had one
    /// lately, newest first.
    pub fn swept_places(&self, after: Option<u32>) -> Result<Vec<(String, Spot)>> {
        let sql =
            "SELECT worktree, branch, iif(body ->> 'stood_at' IS NULL, body ->> 'commit', NULL), fact.at
                   FROM (SELECT id, worktree, branch, max(counter) AS latest FROM (
                       SELECT id, counter, worktree, branch FROM sweep WHERE counter > ?
                       ORDER BY counter DESC LIMIT 100)
                   GROUP BY worktree, branch ORDER BY latest DESC LIMIT 12)
                   CROSS JOIN fact USING (id) ORDER BY latest DESC";
        self.rows(sql, [after.map_or(-1, i64::from)], |row| {
            let (worktree, branch): (String, Option<String>) = (row.get(0)?, row.get(1)?);
            let spot = Spot::new(branch.as_deref(), &worktree, row.get(2)?);
            Ok((worktree, spot.said_at(row.get(3)?)))
        })
    }

    /// The sweep that last closed the work on a branch of a worktree.
    pub fn last_closing_on(
        &self,
        worktree: &str,
        branch: Option<&str>,
    ) -> Result<Option<Recorded<Sweep>>> {
        let condition = "worktree = ? AND branch IS ? AND closes";
        Ok(self.sweeps_where(condition, params![worktree, branch], Some(1))?.pop())
    }

    pub fn last_sweep_in(&self, worktree: &str) -> Result<Option<Recorded<Sweep>>> {
        let condition = format!("+worktree = ? AND {BY_COUNTER}");
        Ok(self.sweeps_where(&condition, [worktree], Some(1))?.pop())
    }

    /// Whether the session has recorded this very document before.
    pub fn has_swept(&self, session: Option<&str>, document: Id) -> Result<bool> {
        let sql = "SELECT 1 FROM sweep WHERE session IS ? AND document = ?";
        Ok(self.number(sql, params![session, document])? > 0)
    }

    pub fn next_sweep_counter(&self) -> Result<u32> {
        Ok(self.number("SELECT max(counter) FROM sweep", [])?.saturating_add(1))
    }

    pub(super) fn derive_sweep(&self, row: i64, sweep: &Sweep) -> Result<()> {
        let Sweep { counter, origin, document, .. } = sweep;
        let closes = !sweep.closed.is_empty();
        let decisive = sweep.handoff.has_progress() || closes;
        self.execute(
            "INSERT INTO sweep VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                row,
                counter,
                origin.session,
                origin.branch,
                origin.worktree,
                document,
                decisive,
                closes
            ],
        )?;
        Ok(())
    }

    fn sweeps_where(
        &self,
        condition: &str,
        params: impl Params,
        limit: Option<usize>,
    ) -> Result<Vec<Recorded<Sweep>>> {
        let sql = format!(
            "SELECT {RECORDED} FROM sweep JOIN fact USING (id) WHERE {condition}
             ORDER BY counter DESC, fact.at DESC LIMIT {}",
            limit.map_or(-1, |limit| limit as i64)
        );
        self.rows(&sql, params, recorded)
    }
}
