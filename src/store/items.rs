//! Items as they stand, and the sightings and marks that they are derived from.

use rusqlite::{Row, params};
use serde_json::json;

use super::Ledger;
use super::columns::{Json, RECORDED, recorded};
use crate::error::Result;
use crate::model::{Id, Identity, Item, Kind, Mark, Recorded, Sighting, Standing, Status, Time};

/// The columns that [`read_item`] reads.
pub(super) const ITEM: &str = "item.hash, item.kind, item.text, item.details, item.scope, item.said_by,
    item.tier, item.status, item.answer, item.until, item.at, item.last_at, item.session, item.branch,
    item.author, item.seen, item.message, item.line,
    (SELECT json_group_array(hex(old)) FROM supersession WHERE new = item.hash), item.synced_from,
    item.quote, item.sessions, item.pinned, item.reasons_by,
    (SELECT json_object('id', hex(new.hash), 'text', new.text, 'by', dispute.said_by)
     FROM dispute JOIN item AS new ON new.hash = dispute.new
     WHERE dispute.old = item.hash AND new.status = 'active' AND dispute.at >= item.last_at
     ORDER BY dispute.at DESC), item.sources";

/// Every fact about one item.
pub struct History {
    pub identity: Recorded<Identity>,
    pub sightings: Vec<Recorded<Sighting>>,
    pub marks: Vec<Recorded<Mark>>,
}

impl Ledger {
    pub fn item(&self, id: Id) -> Result<Option<Item>> {
        self.row(&format!("SELECT {ITEM} FROM item WHERE hash = ?"), [id], read_item)
    }

    pub fn history(&self, id: Id) -> Result<Option<History>> {
        let sql =
            format!("SELECT {RECORDED} FROM fact WHERE hash = ? AND type = 'item' AND version = 1");
        let Some(identity) = self.row(&sql, [id], recorded)? else { return Ok(None) };
        Ok(Some(History { identity, sightings: self.sightings(id)?, marks: self.marks(id)? }))
    }

    pub fn sightings(&self, item: Id) -> Result<Vec<Recorded<Sighting>>> {
        let sql = format!("SELECT {RECORDED} FROM sighting JOIN fact USING (id) WHERE item = ?");
        self.rows(&sql, [item], recorded)
    }

    /// Whether an item that was marked after that row now stands ended.
    pub fn has_ended_any_since(&self, row: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM mark NOT INDEXED CROSS JOIN item ON item.hash = mark.item
                   WHERE mark.id > ? AND item.status NOT IN ('active', 'open', 'snoozed') LIMIT 1";
        Ok(self.number(sql, [row])? > 0)
    }

    pub fn marks(&self, id: Id) -> Result<Vec<Recorded<Mark>>> {
        self.rows(
            &format!("SELECT {RECORDED} FROM mark JOIN fact USING (id) WHERE item = ?"),
            [id],
            recorded,
        )
    }

    /// When the item was last marked, or its snooze ends.
    pub fn last_marked(&self, id: Id) -> Result<Time> {
        let sql = "SELECT coalesce(max(due), 0) FROM mark WHERE item = ?";
        Ok(self.row(sql, [id], |row| row.get(0))?.unwrap_or_default())
    }

    /// Every item linked to this one by supersession, either way, and itself; oldest first.
    pub fn lineage(&self, id: Id) -> Result<Vec<Item>> {
        let sql = format!(
            "WITH RECURSIVE chain (hash) AS (
                 SELECT ?1
                 UNION SELECT new FROM chain JOIN supersession ON old = hash
                 UNION SELECT old FROM chain JOIN supersession ON new = hash)
             SELECT {ITEM} FROM chain CROSS JOIN item USING (hash) ORDER BY last_at, id"
        );
        self.rows(&sql, [id], read_item)
    }

    pub(super) fn derive_sighting(&self, row: i64, sighting: &Sighting) -> Result<()> {
        let Sighting { item, origin, via, commit, .. } = sighting;
        self.execute(
            "INSERT INTO sighting VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                row,
                item,
                origin.session,
                origin.branch,
                origin.worktree,
                via.to_string(),
                commit
            ],
        )?;
        for old in &sighting.supersedes {
            self.execute("INSERT OR IGNORE INTO supersession VALUES (?, ?)", [old, item])?;
        }
        for old in &sighting.disputes {
            let sql = "INSERT OR IGNORE INTO dispute SELECT id, ?, ?, ?, at FROM fact WHERE id = ?";
            self.execute(sql, params![old, item, sighting.by, row])?;
        }
        self.derive_item(*item)
    }

    pub(super) fn derive_mark(&self, row: i64, mark: &Mark, at: Time) -> Result<()> {
        let due = mark.until.unwrap_or(at);
        self.execute("INSERT INTO mark VALUES (?, ?, ?)", params![row, mark.item, due])?;
        self.derive_item(mark.item)
    }

    /// Facts arrive in any order, so an item gets its row once it has both its text and a sighting.
    pub(super) fn derive_item(&self, id: Id) -> Result<()> {
        if self.is_in_bulk.get() {
            return Ok(());
        }
        let Some(history) = self.history(id)?.filter(|history| !history.sightings.is_empty())
        else {
            return Ok(());
        };
        let item = Item::derive(&history.identity, &history.sightings, &history.marks);
        let earlier = self.item(id)?;
        self.execute(
            "REPLACE INTO item VALUES ((SELECT id FROM fact WHERE hash = ?1), ?1,
                 ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                id,
                item.kind,
                item.text,
                json!(item.details),
                item.scope,
                item.by,
                item.tier,
                item.status,
                item.answer,
                item.until,
                item.at,
                item.last_at,
                item.session,
                item.branch,
                item.author,
                item.seen,
                item.message,
                item.line.map(|line| line as i64),
                item.synced_from,
                item.quote,
                item.sessions,
                item.pinned,
                json!(item.reasons_by),
                json!(item.sources),
            ],
        )?;
        let row = self.connection.last_insert_rowid();
        if earlier.is_some() {
            self.execute("DELETE FROM on_branch WHERE id = ?", [row])?;
            self.execute("DELETE FROM item_path WHERE id = ?", [row])?;
        }
        for path in item.paths() {
            self.execute("INSERT INTO item_path VALUES (?, ?)", params![path, row])?;
        }
        for branch in item.branches(&history.sightings) {
            self.execute(
                "INSERT INTO on_branch VALUES (?, ?, ?, ?, ?, ?)",
                params![row, branch, item.tier, item.kind, item.last_at, item.at],
            )?;
        }
        if earlier.is_none_or(|earlier| {
            (&earlier.details, &earlier.answer) != (&item.details, &item.answer)
        }) {
            self.index_item(row, &item)?;
        }
        Ok(())
    }
}

pub(super) fn read_item(row: &Row) -> rusqlite::Result<Item> {
    let item = Item {
        id: row.get(0)?,
        kind: row.get(1)?,
        text: row.get(2)?,
        details: row.get::<_, Json<_>>(3)?.0,
        scope: row.get(4)?,
        by: row.get(5)?,
        tier: row.get(6)?,
        status: row.get(7)?,
        standing: Standing::by(row.get(7)?),
        caveats: Vec::new(),
        global: false,
        answer: row.get(8)?,
        until: row.get(9)?,
        at: row.get(10)?,
        last_at: row.get(11)?,
        session: row.get(12)?,
        branch: row.get(13)?,
        author: row.get(14)?,
        seen: row.get(15)?,
        message: row.get(16)?,
        line: row.get::<_, Option<i64>>(17)?.map(|line| line as u64),
        supersedes: row.get::<_, Json<_>>(18)?.0,
        synced_from: row.get(19)?,
        quote: row.get(20)?,
        sessions: row.get(21)?,
        pinned: row.get(22)?,
        reasons_by: row.get::<_, Json<_>>(23)?.0,
        later: row.get::<_, Option<Json<_>>>(24)?.map(|later| later.0),
        sources: row.get::<_, Json<_>>("sources")?.0,
        guess: None,
        listed: None,
    };
    let item = if item.until.is_some() { item.woken(Time::now()) } else { item };
    Ok(Item {
        listed: (item.kind == Kind::Question).then_some(item.status == Status::Open),
        ..item
    })
}
