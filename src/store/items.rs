//! Items as they stand, and the sightings and marks that they are derived from.

use rusqlite::types::ToSql;
use rusqlite::{Row, params};
use serde_json::json;

use super::Ledger;
use super::columns::{Json, RECORDED, recorded};
use super::sessions::LIVE_SESSIONS;
use crate::error::Result;
use crate::model::{Id, Identity, Item, Kind, Mark, Recorded, Session, Sighting, Tier, Time};

/// The columns that [`read_item`] reads.
pub(super) const ITEM: &str = "item.hash, item.kind, item.text, item.details, item.scope, item.said_by,
    item.tier, item.status, item.answer, item.until, item.at, item.last_at, item.session, item.branch,
    item.author, item.seen, item.message, item.line,
    (SELECT json_group_array(hex(old)) FROM supersession WHERE new = item.hash), item.synced_from";

/// Which items to list. The default is all that have not ended, the latest stated first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection<'a> {
    /// Empty for every kind.
    pub kinds: &'a [Kind],
    pub tier: Option<Tier>,
    pub with_ended: bool,
    /// Stated in this session.
    pub session: Option<&'a str>,
    /// Stated in this worktree, by hand or by a session that is live at this time.
    pub live_in: Option<(&'a str, Time)>,
    /// Stated on one of these branches, or on none. Imported working notes are of no branch's
    /// present work, bar the questions.
    pub branches: Option<&'a [String]>,
    pub oldest_first: bool,
    pub limit: Option<usize>,
}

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

    pub fn items(&self, selection: &Selection) -> Result<Vec<Item>> {
        let (conditions, values) = selection.conditions();
        let order = if selection.oldest_first { "at, id" } else { "last_at DESC, id DESC" };
        let limit = selection.limit.map_or(-1, |limit| limit as i64);
        // Choosing the rows first spares reading the text of those past the limit.
        let chosen =
            format!("SELECT id FROM item WHERE {conditions} ORDER BY {order} LIMIT {limit}");
        let sql = format!("SELECT {ITEM} FROM item WHERE id IN ({chosen}) ORDER BY {order}");
        self.rows(&sql, rusqlite::params_from_iter(values), read_item)
    }

    /// How many items the selection holds, whatever its limit.
    pub fn count_items(&self, selection: &Selection) -> Result<usize> {
        let (conditions, values) = selection.conditions();
        let sql = format!("SELECT count(*) FROM item WHERE {conditions}");
        Ok(self.number(&sql, rusqlite::params_from_iter(values))? as usize)
    }

    pub fn history(&self, id: Id) -> Result<Option<History>> {
        let sql =
            format!("SELECT {RECORDED} FROM fact WHERE hash = ? AND type = 'item' AND version = 1");
        let Some(identity) = self.row(&sql, [id], recorded)? else { return Ok(None) };
        let sql = format!("SELECT {RECORDED} FROM sighting JOIN fact USING (id) WHERE item = ?");
        Ok(Some(History {
            identity,
            sightings: self.rows(&sql, [id], recorded)?,
            marks: self.marks(id)?,
        }))
    }

    pub fn marks(&self, id: Id) -> Result<Vec<Recorded<Mark>>> {
        self.rows(
            &format!("SELECT {RECORDED} FROM mark JOIN fact USING (id) WHERE item = ?"),
            [id],
            recorded,
        )
    }

    /// The items that have not ended at the far end of this one's chain of supersessions.
    pub fn successors(&self, id: Id) -> Result<Vec<Item>> {
        let sql = format!(
            "WITH RECURSIVE chain (hash) AS (
                 SELECT ?1 UNION
                 SELECT new FROM chain JOIN item USING (hash) JOIN supersession ON old = chain.hash
                 WHERE status = 'superseded')
             SELECT {ITEM} FROM chain JOIN item USING (hash)
             WHERE item.hash != ?1 AND status IN ('active', 'open', 'snoozed') ORDER BY at"
        );
        self.rows(&sql, [id], read_item)
    }

    /// Every item linked to this one by supersession, either way, and itself; oldest first.
    pub fn lineage(&self, id: Id) -> Result<Vec<Item>> {
        let sql = format!(
            "WITH RECURSIVE chain (hash) AS (
                 SELECT ?1
                 UNION SELECT new FROM chain JOIN supersession ON old = hash
                 UNION SELECT old FROM chain JOIN supersession ON new = hash)
             SELECT {ITEM} FROM chain JOIN item USING (hash) ORDER BY last_at, id"
        );
        self.rows(&sql, [id], read_item)
    }

    pub(super) fn derive_sighting(&self, row: i64, sighting: &Sighting) -> Result<()> {
        let Sighting { item, origin, via, .. } = sighting;
        self.execute(
            "INSERT INTO sighting VALUES (?, ?, ?, ?, ?, ?)",
            params![row, item, origin.session, origin.branch, origin.worktree, via.to_string()],
        )?;
        for old in &sighting.supersedes {
            self.execute("INSERT OR IGNORE INTO supersession VALUES (?, ?)", [old, item])?;
        }
        self.derive_item(*item)
    }

    pub(super) fn derive_mark(&self, row: i64, mark: &Mark) -> Result<()> {
        self.execute("INSERT INTO mark VALUES (?, ?)", params![row, mark.item])?;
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
                 ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
            ],
        )?;
        let row = self.connection.last_insert_rowid();
        if earlier.is_none_or(|earlier| {
            (&earlier.details, &earlier.answer) != (&item.details, &item.answer)
        }) {
            self.index_item(row, &item)?;
        }
        Ok(())
    }
}

impl Selection<'_> {
    fn conditions(&self) -> (String, Vec<Box<dyn ToSql + '_>>) {
        let mut conditions = vec!["true".to_owned()];
        let mut values: Vec<Box<dyn ToSql>> = Vec::new();
        if !self.with_ended {
            conditions.push("status IN ('active', 'open', 'snoozed')".to_owned());
        }
        if !self.kinds.is_empty() {
            conditions.push("kind IN (SELECT value FROM json_each(?))".to_owned());
            values.push(Box::new(json!(self.kinds)));
        }
        if let Some(tier) = self.tier {
            conditions.push("tier = ?".to_owned());
            values.push(Box::new(tier));
        }
        if let Some(session) = self.session {
            conditions.push("hash IN (SELECT item FROM sighting WHERE session = ?)".to_owned());
            values.push(Box::new(session));
        }
        if let Some((worktree, now)) = self.live_in {
            conditions.push(format!(
                "hash IN (SELECT item FROM sighting WHERE worktree = ?
                     AND (session IN ({LIVE_SESSIONS})
                         OR session IS NULL AND via IN ('sweep', 'hand', 'pin')))"
            ));
            values.push(Box::new(worktree));
            values.push(Box::new(now + -Session::SILENCE));
        }
        if let Some(branches) = self.branches {
            conditions.push(
                "EXISTS (SELECT 1 FROM sighting WHERE sighting.item = item.hash AND
                     (sighting.branch IS NULL OR sighting.branch IN (SELECT value FROM json_each(?)))
                     AND (via != 'import' OR item.tier = 'priority' OR item.kind = 'question')
                     AND (via != 'sync' OR item.tier = 'priority' AND item.synced_from IS NOT NULL))"
                    .to_owned(),
            );
            values.push(Box::new(json!(branches)));
        }
        (conditions.join(" AND "), values)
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
        guess: None,
    };
    Ok(if item.until.is_some() { item.woken(Time::now()) } else { item })
}
