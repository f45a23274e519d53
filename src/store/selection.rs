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

const LIVE: [Status; 3] = [Status::Active, Status::Open, Status::Snoozed];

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
    /// Part of the work on one of these branches.
    Branches(&'a [String]),
    /// Naming one of these files or folders. Pinned items come first, then rules, then by tier.
    Naming(&'a [String]),
    Pinned,
    /// Said by the person in several sessions, the most repeated first.
    Repeated,
    /// Stated after this time.
    StatedSince(Time),
    /// With a mark, or the end of a snooze, after this time.
    MarkedSince(Time),
}

impl Ledger {
    /// The items by their marks alone, on whatever branch. To show any, ask `standing::Here`.
    pub fn items(&self, selection: &Selection) -> Result<Vec<Item>> {
        self.page(selection, &LIVE, 0, selection.limit.unwrap_or(usize::MAX))
    }

    /// A page of the items that may hold somewhere, whatever the limit: superseded ones too.
    pub fn candidates(&self, selection: &Selection, skip: usize, take: usize) -> Result<Vec<Item>> {
        self.page(selection, &[&LIVE[..], &[Status::Superseded]].concat(), skip, take)
    }

    fn page(
        &self,
        selection: &Selection,
        statuses: &[Status],
        skip: usize,
        take: usize,
    ) -> Result<Vec<Item>> {
        // Choosing the rows first spares reading the text of those past the limit.
        let (chosen, Conditions { sql, values }) = selection.rows(statuses);
        let (order, take) = (selection.order(), i64::try_from(take).unwrap_or(-1));
        let sql = format!("{chosen} WHERE {sql} ORDER BY {order} LIMIT {take} OFFSET {skip}");
        let rows = self.rows(&sql, params_from_iter(values), |row| row.get::<_, i64>(0))?;
        let sql = format!("SELECT {ITEM} FROM json_each(?) CROSS JOIN item ON item.id = value");
        self.rows(&sql, [json!(rows)], read_item)
    }

    /// How many live items of the selection are not among `shown`, up to `most`.
    pub fn count_others(
        &self,
        selection: &Selection,
        shown: &[Item],
        most: usize,
    ) -> Result<usize> {
        let (chosen, conditions) = selection.rows(&LIVE);
        let shown = json!(Vec::from_iter(shown.iter().map(|item| item.id.hex()))).to_string();
        let other =
            "id NOT IN (SELECT item.id FROM json_each(?) CROSS JOIN item ON hash = unhex(value))";
        let Conditions { sql, values } = conditions.and(other, [shown.into()]);
        let sql = format!("SELECT count(*) FROM ({chosen} WHERE {sql} LIMIT {most})");
        Ok(self.number(&sql, params_from_iter(values))? as usize)
    }
}

impl Selection<'_> {
    fn order(&self) -> &'static str {
        match self.among {
            Among::Naming(_) => {
                "pinned DESC, kind IN ('constraint', 'feedback') DESC, tier = 'priority' DESC, id DESC"
            }
            Among::Repeated => "sessions DESC",
            _ if self.oldest_first => "at, id",
            _ => "last_at DESC, id DESC",
        }
    }

    /// The start of a query for the rows' numbers, and its conditions.
    fn rows(&self, statuses: &[Status]) -> (&'static str, Conditions) {
        // A `+` keeps SQLite off the indexes by status, where there is a shorter way.
        let (by_status, otherwise) =
            (self.with_status("", statuses), self.with_status("+", statuses));
        let conditions = match self.among {
            Among::All => by_status,
            Among::StatedSince(time) => by_status.and("last_at > ?", [time.0.into()]),
            Among::Naming(paths) => otherwise.and(
                "id IN (SELECT id FROM item_path WHERE path IN (SELECT value FROM json_each(?)))",
                [json!(paths).to_string().into()],
            ),
            Among::Pinned => {
                return ("SELECT id FROM item INDEXED BY item_pinned", otherwise.and("pinned", []));
            }
            Among::Repeated => {
                return (
                    "SELECT id FROM item INDEXED BY item_repeated",
                    otherwise.and("sessions > 1", []),
                );
            }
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

    /// Lists every wanted status, even if all are wanted. SQLite then reads one range of an index
    /// for each combination, and stops at the limit.
    fn with_status(&self, sign: &str, statuses: &[Status]) -> Conditions {
        let statuses = names(if self.with_ended { &[] } else { statuses });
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
