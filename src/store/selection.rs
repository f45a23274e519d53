//! Lists of items, at a cost that follows the length of the list rather than the age of the ledger.

use rusqlite::params_from_iter;
use serde_json::json;
use strum::VariantNames;

use super::Ledger;
use super::conditions::Conditions;
use super::items::{ITEM, read_item};
use super::sessions::LIVE_SESSIONS;
use crate::error::Result;
use crate::model::{Item, Kind, Session, Status, Tier, Time};

/// Up to this many sightings, branches are searched through those. Past it, their items are common
/// enough to be met soon among the latest.
const FEW_SIGHTINGS: u32 = 500;

const ON_BRANCHES: &str =
    "(sighting.branch IS NULL OR sighting.branch IN (SELECT value FROM json_each(?)))";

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

impl Ledger {
    pub fn items(&self, selection: &Selection) -> Result<Vec<Item>> {
        let Conditions { sql, values } = self.conditions(selection)?;
        let order = if selection.oldest_first { "at, id" } else { "last_at DESC, id DESC" };
        let limit = selection.limit.map_or(-1, |limit| limit as i64);
        // Choosing the rows first spares reading the text of those past the limit.
        let chosen = format!("SELECT id FROM item WHERE {sql} ORDER BY {order} LIMIT {limit}");
        let sql = format!("SELECT {ITEM} FROM item WHERE id IN ({chosen}) ORDER BY {order}");
        self.rows(&sql, params_from_iter(values), read_item)
    }

    /// How many items the selection holds, whatever its limit.
    pub fn count_items(&self, selection: &Selection) -> Result<usize> {
        self.count_items_up_to(selection, u32::MAX as usize)
    }

    pub fn count_items_up_to(&self, selection: &Selection, most: usize) -> Result<usize> {
        let Conditions { sql, values } = self.conditions(selection)?;
        let sql = format!("SELECT count(*) FROM (SELECT 1 FROM item WHERE {sql} LIMIT {most})");
        Ok(self.number(&sql, params_from_iter(values))? as usize)
    }

    fn conditions(&self, selection: &Selection) -> Result<Conditions> {
        let Selection { session, live_in, .. } = *selection;
        let branches = selection.branches.map(|branches| json!(branches).to_string());
        let are_small = branches.as_deref().map(|list| self.are_small(list)).transpose()?;
        let small_branches = branches.clone().filter(|_| are_small == Some(true));
        let starts_from_sightings =
            session.is_some() || live_in.is_some() || small_branches.is_some();
        let conditions = selection
            .standing(starts_from_sightings)
            .and_if(
                "hash IN (SELECT item FROM sighting WHERE session = ?)",
                session.map(str::to_owned),
            )
            .and_if(
                &format!("hash IN (SELECT item FROM sighting WHERE {ON_BRANCHES})"),
                small_branches,
            )
            .and_if(
                &format!(
                    "EXISTS (SELECT 1 FROM sighting INDEXED BY sighting_by_item
                         WHERE sighting.item = item.hash AND {ON_BRANCHES}
                         AND (via != 'import' OR item.tier = 'priority' OR item.kind = 'question')
                         AND (via != 'sync' OR item.tier = 'priority' AND item.synced_from IS NOT NULL))"
                ),
                branches,
            );
        let Some((worktree, now)) = live_in else { return Ok(conditions) };
        Ok(conditions.and(
            &format!(
                "hash IN (SELECT item FROM sighting WHERE worktree = ?
                     AND (session IN ({LIVE_SESSIONS})
                         OR session IS NULL AND via IN ('sweep', 'hand', 'pin')))"
            ),
            [worktree.to_owned().into(), (now + -Session::SILENCE).0.into()],
        ))
    }

    fn are_small(&self, branches: &str) -> Result<bool> {
        let sql = format!(
            "SELECT count(*) FROM (SELECT 1 FROM sighting WHERE {ON_BRANCHES} LIMIT {FEW_SIGHTINGS})"
        );
        Ok(self.number(&sql, [branches])? < FEW_SIGHTINGS)
    }
}

impl Selection<'_> {
    /// Names every value that is wanted, even when all are. SQLite then walks one run of an index
    /// for each combination, and leaves it at the limit.
    fn standing(&self, starts_from_sightings: bool) -> Conditions {
        let live = [Status::Active, Status::Open, Status::Snoozed];
        let statuses = names(if self.with_ended { &[] } else { &live });
        let (tiers, kinds) = (names(self.tier.as_slice()), names(self.kinds));
        // A `+` keeps SQLite off those indexes.
        let sign = if starts_from_sightings { "+" } else { "" };
        let sql = format!(
            "{sign}status IN ({statuses}) AND {sign}tier IN ({tiers}) AND {sign}kind IN ({kinds})"
        );
        Conditions::new().and(&sql, [])
    }
}

/// The values as a list in SQL; with none, all of their type.
fn names<T: VariantNames + Copy + Into<&'static str>>(values: &[T]) -> String {
    let names: Vec<_> = values.iter().map(|&value| value.into()).collect();
    format!("'{}'", if names.is_empty() { T::VARIANTS } else { &names }.join("', '"))
}
