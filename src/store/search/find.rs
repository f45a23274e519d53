//! Finds items and messages: by their words, by punctuation alone, or just the latest.

use rusqlite::params_from_iter;
use rusqlite::types::Value;
use serde_json::json;
use strum::VariantNames;

use super::rank::{ALL_ROWS, Search, expression};
use super::{ITEMS, Index, MESSAGES};
use crate::error::Result;
use crate::model::search::{Filter, MessageKind, Sort};
use crate::model::{Guess, Id, Item, Kind, Message, Recorded, Status, Time};
use crate::store::Ledger;
use crate::store::columns::Json;
use crate::store::conditions::Conditions;
use crate::store::items::{ITEM, read_item};
use crate::text::search::Terms;
use crate::text::terms::Term;

impl Ledger {
    /// The best items with their scores, or without words the latest. Superseded ones are found by
    /// their words whatever the filter, since they may lead to one that passes it.
    pub fn find_items(
        &self,
        terms: &Terms,
        filter: &Filter,
        names: &[String],
        limit: usize,
    ) -> Result<Vec<(Item, f64)>> {
        let mut conditions = Conditions::items(filter, names);
        if !terms.literal.is_empty() {
            conditions.sql = format!("({} OR item.status = 'superseded')", conditions.sql);
        }
        let rows = if terms.list.is_empty() {
            let has_signs = "instr(text, ?) OR instr(answer, ?) OR EXISTS
                (SELECT 1 FROM json_tree(details) WHERE type = 'text' AND instr(atom, ?))";
            self.latest_rows(ITEMS, "last_at", conditions.and_if(has_signs, signs(terms)), limit)?
        } else {
            let is_narrow = filter.is_narrow();
            self.rank(
                &Search { index: ITEMS, conditions: &conditions, span: ALL_ROWS, is_narrow, limit },
                &terms.list,
            )?
            .rows
        };
        self.load(&format!("SELECT {ITEM} FROM item WHERE id = ?"), rows, read_item)
    }

    /// Whether any message at all has the term.
    pub fn was_said(&self, term: &Term) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM message_search(?) LIMIT 1", [expression(term)])? > 0)
    }

    /// When the earliest and the latest item or message were said.
    pub fn first_and_last_said(&self) -> Result<Option<(Time, Time)>> {
        let sql = "SELECT min(at), max(at) FROM (
                       SELECT min(last_at) AS at FROM item UNION ALL SELECT max(last_at) FROM item
                       UNION ALL SELECT min(at) FROM captured WHERE kind IN ('prompt', 'reply')
                       UNION ALL SELECT max(at) FROM captured WHERE kind IN ('prompt', 'reply'))
                   HAVING count(at) > 0";
        self.row(sql, [], |row| row.try_into())
    }

    /// The rows of up to `most` items that have the term.
    pub fn item_rows_with(&self, term: &Term, most: usize) -> Result<Vec<i64>> {
        self.flush_search()?;
        let sql = format!("SELECT rowid FROM item_search(?) LIMIT {most}");
        self.rows(&sql, [expression(term)], |row| row.get(0))
    }

    /// The latest guesses of the filter's kinds; with words, those in the messages that match best.
    /// Weak guesses at a rule come only with what has ended.
    pub fn find_guesses(&self, terms: &Terms, filter: &Filter, limit: usize) -> Result<Vec<Guess>> {
        let kinds = json!(filter.kinds()).to_string();
        let statuses = match filter.with_ended {
            true => json!(Status::VARIANTS),
            false => json!([Status::Active, Status::Open]),
        };
        let guessed = Conditions::new().and(
            "guess.kind IN (SELECT value FROM json_each(?))
                 AND guess.status IN (SELECT value FROM json_each(?))
                 AND (guess.kind = 'question' OR guess.confidence = 'sure' OR ?)
                 AND guess.at = captured.at AND +guess.session = captured.session",
            [kinds.into(), statuses.to_string().into(), filter.with_ended.into()],
        );
        let part = |kind| {
            Sort::Message(if kind == Kind::Question {
                MessageKind::Reply
            } else {
                MessageKind::Prompt
            })
        };
        let sorts = filter.kinds().into_iter().map(part).collect();
        // SQLite would turn EXISTS into a join, and first index every guess for it.
        let holds_one = format!("(SELECT 1 FROM guess WHERE {})", guessed.sql);
        let conditions = Conditions::messages(&Filter { sorts, ..filter.clone() }, false)
            .and(&holds_one, guessed.values.clone());
        let sql = format!(
            "SELECT guess.hash FROM captured CROSS JOIN guess WHERE {} AND captured.id = ?",
            guessed.sql
        );
        let mut guesses = Vec::new();
        for (row, _) in self.message_rows(terms, conditions, true, limit)? {
            let values = guessed.values.iter().cloned().chain([row.into()]);
            for id in self.rows(&sql, params_from_iter(values), |row| row.get(0))? {
                guesses.extend(self.guess(id)?);
            }
        }
        Ok(guesses)
    }

    /// In how many sessions the word rules found it.
    pub fn sessions_guessing(&self, guess: Id) -> Result<u32> {
        let sql = "SELECT count(DISTINCT coalesce(said_in, session)) FROM guess WHERE hash = ?";
        self.number(sql, [guess])
    }

    /// The latest messages that only a hook has seen, which no index holds.
    pub fn early_messages(&self, filter: &Filter, limit: usize) -> Result<Vec<Recorded<Message>>> {
        let Conditions { sql, values } = Conditions::messages(filter, false);
        let sql = format!(
            "SELECT session, kind, at, body
             FROM (SELECT NULL AS id, body ->> 'branch' AS branch, * FROM early) AS captured
             WHERE {sql} ORDER BY at DESC LIMIT {limit}"
        );
        self.rows(&sql, params_from_iter(values), |row| {
            let id = Self::early_id(&row.get::<_, String>(0)?, &row.get::<_, String>(1)?);
            Ok(Recorded { id, at: row.get(2)?, body: row.get::<_, Json<Message>>(3)?.0 })
        })
    }

    /// Those of the items that the filter lets through.
    pub fn passing(&self, ids: &[Id], filter: &Filter, names: &[String]) -> Result<Vec<Id>> {
        let ids: Vec<_> = ids.iter().map(Id::hex).collect();
        let Conditions { sql, values } = Conditions::items(filter, names);
        let sql = format!(
            "SELECT hash FROM json_each(?) CROSS JOIN item ON +unhex(value) = hash WHERE {sql}"
        );
        let values = [Value::from(json!(ids).to_string())].into_iter().chain(values);
        self.rows(&sql, params_from_iter(values), |row| row.get(0))
    }

    /// The tokens in the indexes that start with `start`.
    pub fn tokens_starting(&self, start: &str) -> Result<Vec<String>> {
        let mut tokens = Vec::new();
        for Index { name, .. } in [ITEMS, MESSAGES] {
            let table = format!("temp.{name}_tokens");
            self.execute(
                &format!(
                    "CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5vocab (main, {name}, row)"
                ),
                [],
            )?;
            let sql =
                format!("SELECT term FROM {table} WHERE term BETWEEN ?1 AND ?1 || char(0x10ffff)");
            tokens.extend(self.rows(&sql, [start], |row| row.get::<_, String>(0))?);
        }
        Ok(tokens)
    }

    pub(super) fn message_rows(
        &self,
        terms: &Terms,
        conditions: Conditions,
        is_narrow: bool,
        limit: usize,
    ) -> Result<Vec<(i64, f64)>> {
        if !terms.list.is_empty() {
            let search = Search {
                index: MESSAGES,
                conditions: &conditions,
                span: ALL_ROWS,
                is_narrow,
                limit,
            };
            return Ok(self.rank(&search, &terms.list)?.rows);
        }
        let has_signs =
            "instr((SELECT unpacked(body) ->> 'text' FROM fact WHERE id = captured.id), ?)";
        self.latest_rows(MESSAGES, "at", conditions.and_if(has_signs, signs(terms)), limit)
    }

    fn latest_rows(
        &self,
        index: Index,
        time: &str,
        conditions: Conditions,
        limit: usize,
    ) -> Result<Vec<(i64, f64)>> {
        let Conditions { sql, values } = conditions;
        let sql = format!(
            "SELECT id FROM {} WHERE {sql} ORDER BY {time} DESC, id DESC LIMIT {limit}",
            index.table
        );
        self.rows(&sql, params_from_iter(values), |row| Ok((row.get(0)?, 1.0)))
    }

    fn load<T>(
        &self,
        sql: &str,
        rows: Vec<(i64, f64)>,
        read: fn(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<(T, f64)>> {
        let mut loaded = Vec::new();
        for (row, score) in rows {
            loaded.extend(self.row(sql, [row], read)?.map(|found| (found, score)));
        }
        Ok(loaded)
    }
}

/// A search with no letter in it, such as `*` or `->`, which no index can serve.
fn signs(terms: &Terms) -> Option<String> {
    Some(terms.literal.clone()).filter(|signs| !signs.is_empty())
}
