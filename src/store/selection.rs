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

/// Which items to list. The default is all that have not ended, the latest stated first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection<'a> {
    /// Empty for every kind.
    pub kinds: &'a [Kind],
    pub tier: Option<Tier>,
    pub among: Among<'a>,
    pub with_ended: bool,
    pub oldest_first: bool,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default)]
pub enum Among<'a> {
    #[default]
    All,
    /// Stated in this session.
    Session(&'a str),
    /// Stated in this worktree, by hand or by a session that is live at this time.
    LiveIn(&'a str, Time),
    /// Part of the work on one of these branches, and not ended.
    Branches(&'a [String]),
    /// Stated after this time.
    StatedSince(Time),
    /// With a mark, or the end of a snooze, after this time.
    MarkedSince(Time),
}

impl Ledger {
    pub fn items(&self, selection: &Selection) -> Result<Vec<Item>> {
        Ok(self.items_and_more(selection, 0)?.0)
    }

    /// The items, and how many more the limit left out, up to `most`.
    pub fn items_and_more(&self, selection: &Selection, most: usize) -> Result<(Vec<Item>, usize)> {
        let order = if selection.oldest_first { "at, id" } else { "last_at DESC, id DESC" };
        let limit = selection.limit.map_or(-1, |limit| (limit + most) as i64);
        // Choosing the rows first spares reading the text of those past the limit.
        let (chosen, Conditions { sql, values }) = selection.rows();
        let sql = format!("{chosen} WHERE {sql} ORDER BY {order} LIMIT {limit}");
        let mut rows = self.rows(&sql, params_from_iter(values), |row| row.get::<_, i64>(0))?;
        let more = rows.drain(selection.limit.unwrap_or(usize::MAX).min(rows.len())..).len();
        let sql = format!("SELECT {ITEM} FROM json_each(?) CROSS JOIN item ON item.id = value");
        Ok((self.rows(&sql, [json!(rows)], read_item)?, more))
    }

    /// How many items the selection holds, whatever its limit.
    pub fn count_items(&self, selection: &Selection) -> Result<usize> {
        self.count_items_up_to(selection, u32::MAX as usize)
    }

    pub fn count_items_up_to(&self, selection: &Selection, most: usize) -> Result<usize> {
        let (chosen, Conditions { sql, values }) = selection.rows();
        let sql = format!("SELECT count(*) FROM ({chosen} WHERE {sql} LIMIT {most})");
        Ok(self.number(&sql, params_from_iter(values))? as usize)
    }
}

impl Selection<'_> {
    /// The start of a query for the rows' numbers, and its conditions.
    fn rows(&self) -> (&'static str, Conditions) {
        // A `+` keeps SQLite off the indexes by standing, where there is a shorter way.
        let (by_standing, otherwise) = (self.standing(""), self.standing("+"));
        let conditions = match self.among {
            Among::All => by_standing,
            Among::StatedSince(time) => by_standing.and("last_at > ?", [time.0.into()]),
            Among::MarkedSince(time) => {
                otherwise.and("hash IN (SELECT item FROM mark WHERE due > ?)", [time.0.into()])
            }
            Among::Session(name) => {
                otherwise.and("hash IN (SELECT item FROM sighting WHERE session = ?)", [text(name)])
            }
            Among::LiveIn(worktree, now) => otherwise.and(
                &format!(
                    "hash IN (SELECT item FROM sighting WHERE worktree = ?
                         AND (session IN ({LIVE_SESSIONS})
                             OR session IS NULL AND via IN ('sweep', 'hand', 'pin')))"
                ),
                [text(worktree), (now + -Session::SILENCE).0.into()],
            ),
            Among::Branches(names) => {
                let sql = format!("branch IN (''{})", ", ?".repeat(names.len()));
                let conditions = self.sort("").and(&sql, names.iter().map(|name| text(name)));
                return ("SELECT DISTINCT id FROM on_branch", conditions);
            }
        };
        ("SELECT id FROM item", conditions)
    }

    /// Names every value that is wanted, even when all are. SQLite then walks one run of an index
    /// for each combination, and leaves it at the limit.
    fn standing(&self, sign: &str) -> Conditions {
        let live = [Status::Active, Status::Open, Status::Snoozed];
        let statuses = names(if self.with_ended { &[] } else { &live });
        self.sort(sign).and(&format!("{sign}status IN ({statuses})"), [])
    }

    fn sort(&self, sign: &str) -> Conditions {
        let (tiers, kinds) = (names(self.tier.as_slice()), names(self.kinds));
        Conditions::new().and(&format!("{sign}tier IN ({tiers}) AND {sign}kind IN ({kinds})"), [])
    }
}

fn text(value: &str) -> rusqlite::types::Value {
    value.to_owned().into()
}

/// The values as a list in SQL; with none, all of their type.
fn names<T: VariantNames + Copy + Into<&'static str>>(values: &[T]) -> String {
    let names: Vec<_> = values.iter().map(|&value| value.into()).collect();
    format!("'{}'", if names.is_empty() { T::VARIANTS } else { &names }.join("', '"))
}
