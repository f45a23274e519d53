//! The commits at which each line of work was seen, and which of them have reached the trunk.

use rusqlite::{Row, params};
use serde_json::json;

use super::Ledger;
use crate::error::Result;
use crate::model::{Body, Id, Spot, Time};

/// Git is asked unprompted about no more than this many spots, the latest.
const FOLLOWED: usize = 500;

impl Ledger {
    /// Where an item was stated, oldest first.
    pub fn spots_of(&self, item: Id) -> Result<Vec<Spot>> {
        let sql = "SELECT branch, worktree, head, via = 'sync' FROM sighting
                   WHERE item = ? AND via != 'pin' ORDER BY id";
        self.rows(sql, [item], stated_at)
    }

    /// Where `new` was stated from the time that it superseded `old`, and when it last did so.
    pub fn spots_replacing(&self, old: Id, new: Id) -> Result<(Vec<Spot>, Time)> {
        let sql = "SELECT branch, worktree, head, via = 'sync', at, instr(body, ?) > 0
                   FROM sighting JOIN fact USING (id) WHERE item = ? AND via != 'pin' ORDER BY id";
        let rows: Vec<(Spot, Time, bool)> = self.rows(sql, params![old.hex(), new], |row| {
            Ok((stated_at(row)?, row.get(4)?, row.get(5)?))
        })?;
        let last = rows.iter().filter(|(.., replaces)| *replaces).map(|(_, at, _)| *at).max();
        let since = rows.into_iter().skip_while(|(.., replaces)| !replaces);
        Ok((since.map(|(spot, ..)| spot).collect(), last.unwrap_or_default()))
    }

    /// The latest spots that are on none of these lines and have not reached the trunk.
    pub fn unmerged_spots(&self, except: &[&str]) -> Result<Vec<Spot>> {
        let sql = "SELECT DISTINCT line, nullif(head, '') FROM spot
                   WHERE line NOT IN (SELECT value FROM json_each(?))
                       AND (line, head) NOT IN (SELECT line, head FROM merge)
                   ORDER BY rowid DESC LIMIT ?";
        self.rows(sql, params![json!(except), FOLLOWED as i64], |row| {
            Ok(Spot { line: row.get(0)?, commit: row.get(1)? })
        })
    }

    /// Each commit at which a line was seen, with the session that saw it, oldest first.
    pub fn commits_on(&self, line: &str) -> Result<Vec<(String, Option<String>)>> {
        let sql = "SELECT head, nullif(session, '') FROM spot WHERE line = ? AND head != ''
                   ORDER BY rowid";
        self.rows(sql, [line], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn is_merged(&self, spot: &Spot) -> Result<bool> {
        let sql = "SELECT 1 FROM merge WHERE line = ? AND head = coalesce(?, '')";
        Ok(self.number(sql, params![spot.line, spot.commit])? > 0)
    }

    /// Notes where a line of work stood, since git forgets that along with the branch.
    pub fn note_spot(&self, spot: &Spot, session: Option<&str>) -> Result<()> {
        let values =
            params![spot.line, spot.commit.as_deref().unwrap_or(""), session.unwrap_or("")];
        let is_noted = "SELECT 1 FROM spot WHERE line = ? AND head = ? AND session = ?";
        if *spot != Spot::default() && self.number(is_noted, values)? == 0 {
            self.transaction(|| {
                self.execute("INSERT OR IGNORE INTO spot VALUES (?, ?, ?)", values)
            })?;
        }
        Ok(())
    }

    pub(super) fn derive_spot(&self, row: i64, body: &Body) -> Result<()> {
        let spot = match body {
            Body::Sighting(sighting) => sighting.spot(),
            Body::Sweep(sweep) => sweep.spot(),
            Body::Session(event) => event.spot(),
            Body::Merge(merge) => {
                let values = params![row, merge.spot.line, merge.spot.commit];
                return self
                    .execute("INSERT INTO merge VALUES (?, ?, coalesce(?, ''))", values)
                    .map(drop);
            }
            _ => return Ok(()),
        };
        self.note_spot(&spot, body.session())
    }
}

fn stated_at(row: &Row) -> rusqlite::Result<Spot> {
    let (branch, worktree): (Option<String>, String) = (row.get(0)?, row.get(1)?);
    let (commit, is_shared) = (row.get(2)?, row.get(3)?);
    Ok(if is_shared {
        Spot::shared(commit)
    } else {
        Spot::new(branch.as_deref(), &worktree, commit)
    })
}
