//! Ranks conversation by exchange: a prompt with the replies to it. The index has single messages,
//! which never change, and they are put together here.

use std::collections::HashMap;

use rusqlite::params;

use super::MESSAGES;
use super::rank::{ALL_ROWS, Ranked, Search, best_first};
use crate::error::Result;
use crate::model::search::{Filter, MessageKind, Said, Sort};
use crate::model::{Compaction, Form, Id, Message, Time};
use crate::store::Ledger;
use crate::store::columns::{RECORDED, recorded};
use crate::store::conditions::Conditions;
use crate::store::sessions::IS_UNDONE;
use crate::text::search::Terms;

/// What an exchange's second best message adds to its best, as a share of its own score.
const SECOND_WEIGHT: f64 = 0.3;

/// A summary touches on everything, and at second hand.
const SUMMARY_WEIGHT: f64 = 0.4;

/// The weight of the part that a search favours.
const FAVOURED_WEIGHT: f64 = 3.0;

/// How many messages are ranked for each exchange that is wanted.
const MESSAGES_PER_EXCHANGE: usize = 2;

/// A turn with more replies than this is cut short.
const MOST_REPLIES: usize = 20;

/// A time with this many messages is not worth narrowing a search to.
const MOST_SPANNED: i64 = 20_000;

/// The rows of one exchange.
#[derive(Default)]
struct Rows {
    prompt: Option<i64>,
    replies: Vec<i64>,
}

impl Ledger {
    /// The best message of each of the best exchanges, with the exchange's score; or without words
    /// the latest messages.
    pub fn find_messages(
        &self,
        terms: &Terms,
        filter: &Filter,
        favoured: Option<MessageKind>,
        limit: usize,
    ) -> Result<Vec<(Said, f64)>> {
        let has_words = !terms.list.is_empty();
        let with_summaries =
            has_words || filter.sorts.contains(&Sort::Message(MessageKind::Summary));
        let (conditions, is_narrow) =
            (Conditions::messages(filter, with_summaries), filter.is_narrow());
        let rows = if has_words {
            let (limit, span) = (limit * MESSAGES_PER_EXCHANGE, self.span_of(filter)?);
            let search =
                Search { index: MESSAGES, conditions: &conditions, span, is_narrow, limit };
            self.by_exchange(&self.rank(&search, &terms.list)?, favoured)?
        } else {
            self.message_rows(terms, conditions, is_narrow, limit)?
        };
        let mut found = Vec::new();
        for (row, score) in rows.into_iter().take(limit) {
            found.extend(self.said(row)?.map(|said| (said, score)));
        }
        Ok(found)
    }

    /// The prompt that a message belongs to, the message or else the closing reply, and the person's
    /// next words. Empty for a summary, or for what only a hook has seen.
    pub fn exchange(&self, message: Id) -> Result<Vec<Said>> {
        let sql = "SELECT id FROM fact JOIN captured USING (id)
                   WHERE hash = ? AND kind IN ('prompt', 'reply')";
        let Some(row) = self.row(sql, [message], |row| row.get(0))? else { return Ok(Vec::new()) };
        let Rows { prompt, replies } = self.rows_around(row)?.unwrap_or_default();
        // What they took back is not what they said next.
        let sql = format!(
            "SELECT captured.id FROM captured AS hit CROSS JOIN captured USING (session)
             WHERE hit.id = ? AND captured.kind = 'prompt'
                 AND (captured.at, captured.id) > (hit.at, hit.id) AND NOT {IS_UNDONE}
             ORDER BY captured.at, captured.id LIMIT 1"
        );
        let next = self.row(&sql, [row], |row| row.get(0))?;
        let reply = if prompt == Some(row) { replies.last().copied() } else { Some(row) };
        let mut exchange = Vec::new();
        for row in [prompt, reply, next].into_iter().flatten() {
            exchange.extend(self.said(row)?);
        }
        exchange.retain(|said| said.form != Form::Local || said.id == message);
        Ok(exchange)
    }

    /// The first and the last row that was said within the filter's times. Rows mostly come in order
    /// of time, so this spares a search from reading the matches of other times.
    fn span_of(&self, filter: &Filter) -> Result<(i64, i64)> {
        if filter.since.or(filter.until).is_none() {
            return Ok(ALL_ROWS);
        }
        let sql = "SELECT coalesce(min(id), 0), coalesce(max(id), 0) FROM (
                       SELECT id FROM captured WHERE kind IN ('prompt', 'reply') AND at BETWEEN ?1 AND ?2
                       UNION ALL SELECT id FROM captured WHERE kind = 'compaction' AND at BETWEEN ?1 AND ?2
                       LIMIT ?3)
                   HAVING count(*) < ?3";
        let (since, until) =
            (filter.since.unwrap_or(Time::FIRST), filter.until.unwrap_or(Time::LAST));
        let span = self.row(sql, params![since, until, MOST_SPANNED], |row| row.try_into())?;
        Ok(span.unwrap_or(ALL_ROWS))
    }

    /// An exchange scores by its two best messages, and by how much of the search it holds in all.
    fn by_exchange(
        &self,
        ranked: &Ranked,
        favoured: Option<MessageKind>,
    ) -> Result<Vec<(i64, f64)>> {
        // By its first row: all of an exchange's rows, and those that match.
        let mut exchanges = HashMap::new();
        for &(row, score) in &ranked.rows {
            let rows = self.rows_around(row)?;
            let is_summary = rows.is_none();
            let rows = rows.unwrap_or_default();
            let part =
                if rows.prompt == Some(row) { MessageKind::Prompt } else { MessageKind::Reply };
            let weight = match is_summary {
                true => SUMMARY_WEIGHT,
                false if favoured == Some(part) => FAVOURED_WEIGHT,
                false => 1.0,
            };
            let members: Vec<_> =
                rows.prompt.into_iter().chain(rows.replies).chain([row]).collect();
            let exchange = exchanges.entry(members[0]).or_insert((members, Vec::new()));
            exchange.1.push((row, score * weight));
        }
        let all = self.number("SELECT max(id) FROM fact", [])?;
        let scored = exchanges.into_values().map(|(members, scored)| {
            let scored = best_first(scored);
            let second = scored.get(1).map_or(0.0, |(_, score)| score * SECOND_WEIGHT);
            (scored[0].0, (scored[0].1 + second) * ranked.share_in(&members, all))
        });
        Ok(best_first(scored.collect()))
    }

    /// None for a summary, which is in no exchange.
    fn rows_around(&self, row: i64) -> Result<Option<Rows>> {
        let sql = "SELECT session, at FROM captured WHERE id = ? AND kind != 'compaction'";
        let place = self.row(sql, [row], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))?;
        let Some((session, at)) = place else { return Ok(None) };
        let prompt = |side: &str, order: &str| {
            let sql = format!(
                "SELECT at, id FROM captured WHERE session = ? AND kind = 'prompt'
                     AND (at, id) {side} (?, ?) ORDER BY at {order}, id {order} LIMIT 1"
            );
            self.row(&sql, params![session, at, row], |row| <(i64, i64)>::try_from(row))
        };
        let (opening, next) = (prompt("<=", "DESC")?, prompt(">", "")?);
        let (from, until) = (opening.unwrap_or((at, row - 1)), next.unwrap_or((i64::MAX, 0)));
        let replies = self.rows(
            "SELECT id FROM captured WHERE session = ? AND kind = 'reply'
                 AND (at, id) > (?, ?) AND (at, id) < (?, ?) ORDER BY at, id LIMIT ?",
            params![session, from.0, from.1, until.0, until.1, MOST_REPLIES as i64],
            |row| row.get(0),
        )?;
        Ok(Some(Rows { prompt: opening.map(|(_, id)| id), replies }))
    }

    fn said(&self, row: i64) -> Result<Option<Said>> {
        let sql = format!(
            "SELECT {RECORDED}, kind = 'compaction', {IS_UNDONE}
             FROM captured JOIN fact USING (id) WHERE id = ?"
        );
        self.row(&sql, [row], |row| {
            let said = match row.get(3)? {
                true => recorded::<Compaction>(row)?.into(),
                false => recorded::<Message>(row)?.into(),
            };
            Ok(Said { undone: row.get(4)?, ..said })
        })
    }
}

impl Ranked {
    /// The share of the terms that these rows have between them, the rarer counting for more.
    fn share_in(&self, members: &[i64], all_rows: u32) -> f64 {
        let (mut held, mut whole) = (0.0, 0.0);
        for rows in &self.rows_by_term {
            let rarity = (1.0 + f64::from(all_rows) / rows.len() as f64).ln();
            let has = |member: &i64| rows.binary_search_by(|row| member.cmp(row)).is_ok();
            whole += rarity;
            held += if members.iter().any(has) { rarity } else { 0.0 };
        }
        // The common terms are not counted, and stand here as one that every row has.
        (held + 1.0) / (whole + 1.0)
    }
}
