//! The commits at which each line of work was seen, and which of them have reached the trunk.

use std::ops::Range;

use rusqlite::{Row, params};
use serde_json::json;

use super::Ledger;
use super::columns::Json;
use crate::error::Result;
use crate::model::{Body, Id, Merge, Spot, Time};

/// Git is asked unprompted about no more than this many spots, the latest.
const FOLLOWED: usize = 500;

impl Ledger {
    /// Where an item was stated, oldest first.
    pub fn spots_of(&self, item: Id) -> Result<Vec<Spot>> {
        let sql =
            "SELECT branch, worktree, head, via = 'sync', id, at FROM sighting JOIN fact USING (id)
                   WHERE item = ? AND via != 'pin' ORDER BY id";
        let rows = self.rows(sql, [item], stated_at)?;
        rows.into_iter().map(|(spot, row)| self.as_of(row, spot)).collect()
    }

    /// Where `new` was stated from the time that it superseded `old`, and when it last did so.
    pub fn spots_replacing(&self, old: Id, new: Id) -> Result<(Vec<Spot>, Time)> {
        let sql = "SELECT branch, worktree, head, via = 'sync', id, at, instr(body, ?) > 0
                   FROM sighting JOIN fact USING (id) WHERE item = ? AND via != 'pin' ORDER BY id";
        let rows: Vec<(_, Time, bool)> = self.rows(sql, params![old.hex(), new], |row| {
            Ok((stated_at(row)?, row.get(5)?, row.get(6)?))
        })?;
        let last = rows.iter().filter(|(.., replaces)| *replaces).map(|(_, at, _)| *at).max();
        let since = rows.into_iter().skip_while(|(.., replaces)| !replaces);
        let spots = since.map(|((spot, row), ..)| self.as_of(row, spot));
        Ok((spots.collect::<Result<_>>()?, last.unwrap_or_default()))
    }

    /// The spot of the sighting in this row, marked if a merge of it was recorded earlier. Both the
    /// row and the time must be later: a model reads old messages late, and a clock may run fast.
    fn as_of(&self, row: i64, spot: Spot) -> Result<Spot> {
        let sql = "SELECT 1 FROM merge JOIN fact USING (id)
                   WHERE line = ?1 AND head = ?2 AND id < ?3
                       AND at <= (SELECT at FROM fact WHERE id = ?3)";
        let after_merge =
            !spot.is_shared() && self.number(sql, params![spot.line, spot.commit, row])? > 0;
        Ok(Spot { after_merge, ..spot })
    }

    /// The latest spots that are on none of these lines and have not reached the trunk.
    pub fn unmerged_spots(&self, except: &[&str]) -> Result<Vec<Spot>> {
        let sql = "SELECT DISTINCT line, nullif(head, ''), after_merge FROM spot
                   WHERE line NOT IN (SELECT value FROM json_each(?))
                       AND (line, head, after_merge) NOT IN (SELECT line, head, after_merge FROM merge)
                   ORDER BY rowid DESC LIMIT ?";
        self.rows(sql, params![json!(except), FOLLOWED as i64], |row| {
            Ok(Spot { line: row.get(0)?, commit: row.get(1)?, after_merge: row.get(2)?, at: None })
        })
    }

    /// Each commit at which a line was seen, with the session that saw it, oldest first. Sessions
    /// that were last at work outside `span` are left out.
    pub fn commits_on(
        &self,
        line: &str,
        span: &Range<Time>,
    ) -> Result<Vec<(String, Option<String>)>> {
        let sql = "SELECT head, nullif(spot.session, '')
                   FROM spot LEFT JOIN session ON name = spot.session
                   WHERE line = ?1 AND head != ''
                       AND coalesce(max(last_at, coalesce(ended_at, 0)), ?4) BETWEEN ?2 AND ?3
                   ORDER BY spot.rowid";
        let values = params![line, span.start, span.end, Time::LAST];
        self.rows(sql, values, |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The recorded merge of the work that was begun first at a spot.
    pub fn merge_at(&self, spot: &Spot) -> Result<Option<Merge>> {
        let sql = "SELECT body FROM merge JOIN fact USING (id)
                   WHERE line = ? AND head = coalesce(?, '') AND after_merge = ?";
        let values = params![spot.line, spot.commit, spot.after_merge];
        let merges = self.rows(sql, values, |row| Ok(row.get::<_, Json<Merge>>(0)?.0))?;
        Ok(merges.into_iter().min_by_key(|merge| merge.since))
    }

    pub fn is_merged(&self, spot: &Spot) -> Result<bool> {
        Ok(self.merge_at(spot)?.is_some_and(|merge| !spot.precedes(merge.since)))
    }

    /// Notes where a line of work stood, since git forgets that along with the branch.
    pub fn note_spot(&self, spot: &Spot, session: Option<&str>) -> Result<()> {
        let head = spot.commit.as_deref().unwrap_or("");
        let values = params![spot.line, head, session.unwrap_or(""), spot.after_merge];
        let is_noted =
            "SELECT 1 FROM spot WHERE line = ? AND head = ? AND session = ? AND after_merge = ?";
        if *spot != Spot::default() && self.number(is_noted, values)? == 0 {
            self.transaction(|| {
                self.execute("INSERT OR IGNORE INTO spot VALUES (?, ?, ?, ?)", values)
            })?;
        }
        Ok(())
    }

    pub(super) fn derive_spot(&self, row: i64, body: &Body) -> Result<()> {
        let spot = match body {
            Body::Sighting(sighting) => self.as_of(row, sighting.spot())?,
            Body::Sweep(sweep) => sweep.spot(),
            Body::Session(event) => event.spot(),
            Body::Merge(Merge { spot, .. }) => {
                let values = params![row, spot.line, spot.commit, spot.after_merge];
                return self
                    .execute("INSERT INTO merge VALUES (?, ?, coalesce(?, ''), ?)", values)
                    .map(drop);
            }
            _ => return Ok(()),
        };
        self.note_spot(&spot, body.session())
    }
}

/// A sighting's spot, and its row.
fn stated_at(row: &Row) -> rusqlite::Result<(Spot, i64)> {
    let (branch, worktree): (Option<String>, String) = (row.get(0)?, row.get(1)?);
    let (commit, is_shared) = (row.get(2)?, row.get(3)?);
    let spot = if is_shared {
        Spot::shared(commit)
    } else {
        Spot::new(branch.as_deref(), &worktree, commit)
    };
    Ok((spot.said_at(row.get(5)?), row.get(4)?))
}
