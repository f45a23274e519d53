//! The conversation that a search finds: a row for each exchange, and one for words said many times.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::query::{Query, best_first};
use crate::error::Result;
use crate::model::search::{MessageHit, MessageKind, Said};
use crate::model::{By, Form};
use crate::text::markup::unmarked;
use crate::workspace::Workspace;

/// A hook's copy waits only until the transcript catches up, so the latest few are all that matter.
pub const EARLY_MESSAGES: usize = 20;

/// A match in pasted output scores this share of one in what somebody wrote.
const PASTED_WEIGHT: f64 = 0.2;

/// BM25 favours short texts, but "back to main" answers nothing. Between these lengths, a longer
/// message gets a small bonus to make up for it.
const SHORT_BYTES: usize = 120;
const LONG_BYTES: usize = 3000;
const LENGTH_POWER: f64 = 0.2;

/// Program output runs to several lines, and few of its words are plain ones.
const OUTPUT_LINES: usize = 5;
const OUTPUT_PLAIN_SHARE: f64 = 0.6;

/// How many exchanges are read past the limit, and at the least, since their text may move them up.
const SPARE_ROWS: usize = 10;
const FEWEST_ROWS: usize = 25;

/// Where repeats leave too few rows, the search is run once more for this many times as many.
const WIDER: usize = 10;

pub fn find(workspace: &Workspace, query: &Query) -> Result<Vec<MessageHit>> {
    let Query { terms, filter, limit, .. } = *query;
    if filter.parts().is_empty() {
        return Ok(Vec::new());
    }
    let rows = FEWEST_ROWS.max(limit + SPARE_ROWS);
    let (mut hits, read) = ranked(workspace, query, rows)?;
    if hits.len() < limit && read > limit {
        (hits, _) = ranked(workspace, query, rows * WIDER)?;
    }
    let count =
        |said: &Said| terms.count_in(&said.searched_text()) as f64 * query.time_weight(said.at);
    let early = workspace.ledger.early_messages(filter, EARLY_MESSAGES)?;
    for said in early.into_iter().rev().map(Said::from) {
        if terms.admit(&said.searched_text()) {
            let own = count(&said);
            hits.insert(hits.partition_point(|other| count(&other.said) > own), said.into());
        }
    }
    Ok(hits)
}

/// The best of up to `rows` exchanges, and how many were read.
fn ranked(workspace: &Workspace, query: &Query, rows: usize) -> Result<(Vec<MessageHit>, usize)> {
    let terms = query.terms;
    let favoured = query.favours_person.then_some(MessageKind::Prompt);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for filter in query.filters() {
        found.extend(workspace.ledger.find_messages(terms, &filter, favoured, rows)?);
    }
    found.retain(|(said, _)| seen.insert(said.id));
    let read = found.len();
    let weighed = found.into_iter().filter_map(|(said, score)| {
        let weight = weight(query, &said)? * query.time_weight(said.at);
        let substance = match terms.list.is_empty() {
            true => 1.0,
            false => ((said.text.len().min(LONG_BYTES) + SHORT_BYTES) as f64).powf(LENGTH_POWER),
        };
        Some((said, score * weight * substance))
    });
    let said = best_first(weighed).into_iter();
    let hits = if terms.literal.is_empty() { said.map(Into::into).collect() } else { folded(said) };
    Ok((hits, read))
}

/// None if it should not count as a hit.
fn weight(query: &Query, said: &Said) -> Option<f64> {
    let (Query { terms, filter, .. }, text) = (query, said.searched_text());
    if text.is_empty() || (said.form == Form::Local && !filter.with_ended) {
        return None;
    }
    if said.kind != MessageKind::Prompt || terms.list.is_empty() {
        return Some(query.literal_weight(&text));
    }
    let own = unmarked(&text);
    let is_pasted = own.len() < text.len() && !terms.admit(&own);
    match is_pasted || is_output(&own) {
        _ if is_pasted && filter.by == Some(By::Person) => None,
        true => Some(PASTED_WEIGHT),
        false => Some(query.literal_weight(&text)),
    }
}

/// Whether it reads like a log or a stack trace. Not every client marks a paste.
fn is_output(text: &str) -> bool {
    let is_plain = |word: &&str| {
        let bare = word.trim_matches(|c: char| ".,:;!?()*`'\"-#".contains(c));
        !word.is_ascii()
            || bare.chars().all(|c| c.is_ascii_lowercase() || "'-".contains(c))
            || bare.chars().skip(1).all(|c| c.is_ascii_lowercase())
                && bare.starts_with(char::is_uppercase)
    };
    let words = text.split_whitespace();
    text.lines().count() >= OUTPUT_LINES
        && (words.clone().filter(is_plain).count() as f64)
            < words.count() as f64 * OUTPUT_PLAIN_SHARE
}

/// Merges hits with the same words into one row, and a menu into its answer.
fn folded(best_first: impl Iterator<Item = Said>) -> Vec<MessageHit> {
    let (mut hits, mut places) = (Vec::<MessageHit>::new(), HashMap::new());
    for said in best_first {
        let words = match said.asks.first() {
            Some(ask) => format!("{} {}", said.session, ask.question),
            None => said.text.trim().to_lowercase(),
        };
        match places.entry((words, said.undone)) {
            Entry::Vacant(place) => {
                place.insert(hits.len());
                hits.push(said.into());
            }
            Entry::Occupied(place) => {
                let hit = &mut hits[*place.get()];
                if said.form == Form::Choice
                    && (hit.said.kind, said.kind) == (MessageKind::Reply, MessageKind::Prompt)
                {
                    hit.said = said;
                    continue;
                }
                if hit.said.session != said.session && !hit.also_in.contains(&said.session) {
                    hit.also_in.push(said.session);
                }
            }
        }
    }
    hits
}
