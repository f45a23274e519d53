//! Searching the ledger: what was recorded first, then what was said.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::hits::Found;
use super::{files, suggest};
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::model::search::{Filter, Hit, ItemHit, Said, searched_text};
use crate::model::{Confidence, Id, Item, Kind, Status, limits};
use crate::text::length;
use crate::text::search::Terms;
use crate::workspace::Workspace;

pub const DEFAULT_LIMIT: usize = 10;

/// How many rows past the limit are read, since a literal match among them may move up.
const SPARE_ROWS: usize = 20;

/// Having the very text that was typed multiplies a score by this.
const LITERAL_WEIGHT: f64 = 2.0;

/// An item found only through the words of one that it superseded scores this share of that one.
const SUCCESSOR_WEIGHT: f64 = 0.8;

/// This many items come before any message, however well the message matches.
const LEADING_ITEMS: usize = 3;

/// A hook's copy waits only until the transcript catches up, so the latest few are all that matter.
pub(super) const EARLY_MESSAGES: usize = 20;

/// How fresh a search needs the ledger: guesses are listed only when their kind is asked for.
pub fn freshness(filter: &Filter) -> Fresh {
    if filter.kinds().iter().any(is_guessed) { Fresh::EVERYTHING } else { Fresh::HISTORY }
}

fn is_guessed(kind: &Kind) -> bool {
    matches!(kind, Kind::Question | Kind::Constraint)
}

/// The filter's file is as it was typed in `folder`.
pub fn search(
    workspace: &Workspace,
    typed: &str,
    filter: &Filter,
    folder: &Path,
    limit: usize,
) -> Result<Found> {
    if length(typed) > limits::QUERY_CHARS {
        return Err(Error::input(format!(
            "the search is over {} characters long",
            limits::QUERY_CHARS
        ))
        .hint("a few words work best"));
    }
    let limit = limit.min(i32::MAX as usize);
    let file = filter.file.as_ref().map(|path| files::name(workspace, path, folder)).transpose()?;
    let file = file.filter(|name| !name.is_empty());
    let filter = &Filter { file, ..filter.clone() };

    let mut terms = Terms::new(typed);
    let mut hits = hits(workspace, &terms, filter, limit + 1)?;
    let loose = Terms::loose(typed);
    if hits.is_empty() && loose.list != terms.list {
        terms = loose;
        hits = self::hits(workspace, &terms, filter, limit + 1)?;
    }
    let mut found = Found { has_more: hits.len() > limit, terms, ..Found::default() };
    if hits.is_empty() {
        suggest::explain(workspace, filter, &mut found)?;
    } else {
        found.unmatched = suggest::unmatched(workspace, &found.terms, filter, &hits)?;
    }
    hits.truncate(limit);
    Ok(Found { hits, ..found })
}

pub(super) fn hits(
    workspace: &Workspace,
    terms: &Terms,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<Hit>> {
    let mut items = items(workspace, terms, filter, limit)?;
    items.extend(guessed(workspace, terms, filter, limit)?);
    let messages = messages(workspace, terms, filter, limit)?;

    // Further items lead only while they have as many of the terms as the best message.
    let best =
        messages.first().map_or(0, |said| terms.count_in(&searched_text(&said.text, &said.asks)));
    let leads = |hit: &&ItemHit| {
        best == 0
            || terms.count_in(&hit.found_through.as_ref().unwrap_or(&hit.item).searched_text())
                >= best
    };
    let leading =
        LEADING_ITEMS + items.iter().take(limit).skip(LEADING_ITEMS).take_while(leads).count();

    let mut items = items.into_iter().map(|hit| Hit::Item(Box::new(hit)));
    let mut hits: Vec<_> = items.by_ref().take(leading).collect();
    hits.extend(messages.into_iter().map(Hit::Message).chain(items));
    if terms.literal.is_empty() {
        hits.sort_by_key(|hit| Reverse(hit.at()));
    }
    hits.truncate(limit);
    Ok(hits)
}

/// Live items before ended ones. A superseded item brings its successors with it.
fn items(
    workspace: &Workspace,
    terms: &Terms,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<ItemHit>> {
    let ledger = &workspace.ledger;
    if !filter.wants_items() {
        return Ok(Vec::new());
    }
    let mut scored = Vec::new();
    let mut unfiltered = HashSet::new();
    for (item, score) in ledger.find_items(terms, filter, limit + SPARE_ROWS)? {
        let score = score * weight(terms, || item.searched_text());
        let mut hit = ItemHit::from(item);
        if hit.item.status == Status::Superseded {
            let successors = ledger.successors(hit.item.id)?;
            hit.superseded_by = successors.iter().map(|successor| successor.id).collect();
            for item in successors.into_iter().filter(|_| !terms.literal.is_empty()) {
                unfiltered.insert(item.id);
                let successor = ItemHit { found_through: Some(hit.item.clone()), ..item.into() };
                scored.push((successor, score * SUCCESSOR_WEIGHT));
            }
            unfiltered.insert(hit.item.id);
        }
        scored.push((hit, score));
    }
    if !unfiltered.is_empty() {
        for id in ledger.passing(&Vec::from_iter(unfiltered.iter().copied()), filter)? {
            unfiltered.remove(&id);
        }
    }
    let mut hits = best_first(scored);
    hits.sort_by_key(|hit| !terms.literal.is_empty() && hit.item.status.has_ended());
    let mut seen: HashSet<Id> = unfiltered;
    hits.retain(|hit| seen.insert(hit.item.id));
    Ok(hits)
}

/// What word rules found. It repeats the message that holds it, so it is listed only when its kind
/// is asked for.
fn guessed(
    workspace: &Workspace,
    terms: &Terms,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<ItemHit>> {
    let mut kinds = filter.kinds();
    kinds.retain(is_guessed);
    if kinds.is_empty() {
        return Ok(Vec::new());
    }
    let guesses = workspace.ledger.find_guesses(terms, filter, limit + SPARE_ROWS)?;
    let items = guesses.iter().map(|guess| guess.to_item());
    let is_remark = |item: &Item| item.kind.is_rule() && item.guess == Some(Confidence::Minor);
    let mut items: Vec<_> =
        items.filter(|item| !is_remark(item) && terms.admit(&item.searched_text())).collect();
    items.sort_by_cached_key(|item| {
        (item.status.has_ended(), Reverse(terms.count_in(&item.searched_text())))
    });
    Ok(items.into_iter().map(ItemHit::from).collect())
}

fn messages(
    workspace: &Workspace,
    terms: &Terms,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<Said>> {
    if filter.roles().is_empty() {
        return Ok(Vec::new());
    }
    let text = |said: &Said| searched_text(&said.text, &said.asks);
    let found = workspace.ledger.find_messages(terms, filter, limit + SPARE_ROWS)?;
    let mut messages = best_first(found.into_iter().map(|(message, score)| {
        let said = Said::from(message);
        let score = score * weight(terms, || text(&said));
        (said, score)
    }));
    let early = workspace.ledger.early_messages(filter, EARLY_MESSAGES)?;
    for said in early.into_iter().rev().map(Said::from).filter(|said| terms.admit(&text(said))) {
        let count = terms.count_in(&text(&said));
        let place = messages.partition_point(|other| terms.count_in(&text(other)) > count);
        messages.insert(place, said);
    }
    Ok(messages)
}

fn weight(terms: &Terms, text: impl Fn() -> String) -> f64 {
    if !terms.list.is_empty() && terms.are_literally_in(&text()) { LITERAL_WEIGHT } else { 1.0 }
}

fn best_first<T>(scored: impl IntoIterator<Item = (T, f64)>) -> Vec<T> {
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(found, _)| found).collect()
}
