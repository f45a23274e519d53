//! The items that a search finds, recorded or guessed.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::query::{Query, best_first};
use crate::error::Result;
use crate::model::search::ItemHit;
use crate::model::{Body, Confidence, Id, Item, Kind, Standing, Status};
use crate::questions::Listing;
use crate::standing::Here;
use crate::workspace::Workspace;

/// How many rows past the limit are read, since a literal match among them may move up.
const SPARE_ROWS: usize = 20;

/// An item found only through the words of one that it superseded scores this share of that one.
const SUCCESSOR_WEIGHT: f64 = 0.8;

/// What holds here comes before another branch's item that matches as well.
const OTHER_BRANCH_WEIGHT: f64 = 0.7;

pub fn is_guessed(kind: &Kind) -> bool {
    matches!(kind, Kind::Question | Kind::Constraint)
}

pub fn find(workspace: &Workspace, query: &Query) -> Result<Vec<ItemHit>> {
    if !query.filter.wants_items() {
        return Ok(Vec::new());
    }
    Ok([recorded(workspace, query)?, guessed(workspace, query)?].concat())
}

/// Whether an item has ended is known only after reading it, so keep reading until there are
/// enough.
fn recorded(workspace: &Workspace, query: &Query) -> Result<Vec<ItemHit>> {
    let names = query.filter.file.as_ref().map(|path| Here::of(workspace).names_of(path));
    let (names, mut rows) = (names.transpose()?.unwrap_or_default(), query.limit + SPARE_ROWS);
    loop {
        let mut found = Vec::new();
        for filter in query.filters() {
            found.extend(workspace.ledger.find_items(query.terms, &filter, &names, rows)?);
        }
        let is_all = found.len() < rows;
        let hits = ranked(workspace, query, &names, found)?;
        if is_all || hits.len() >= query.limit {
            return Ok(hits);
        }
        rows *= 4;
    }
}

/// What has ended comes last. A superseded item brings its successors with it.
fn ranked(
    workspace: &Workspace,
    query: &Query,
    names: &[String],
    found: Vec<(Item, f64)>,
) -> Result<Vec<ItemHit>> {
    let (ledger, here, Query { terms, filter, .. }) =
        (&workspace.ledger, Here::of(workspace), query);
    let mut scored = Vec::new();
    let mut unfiltered = HashSet::new();
    for (item, score) in found {
        let time_weight = query.time_weight(item.at).max(query.time_weight(item.last_at));
        let score = score * time_weight * query.literal_weight(&item.searched_text());
        // Superseded items are found by their words, whatever the filter.
        unfiltered.extend((item.status == Status::Superseded).then_some(item.id));
        let mut hit = ItemHit::from(here.judge(item)?);
        if hit.item.status == Status::Superseded {
            let successors = here.successors(hit.item.id)?;
            hit.superseded_by = successors.iter().map(|successor| successor.id).collect();
            for item in successors.into_iter().filter(|_| !terms.literal.is_empty()) {
                unfiltered.insert(item.id);
                let successor = ItemHit { found_through: Some(hit.item.clone()), ..item.into() };
                scored.push((successor, score * SUCCESSOR_WEIGHT));
            }
        }
        if filter.with_ended || hit.item.standing != Standing::Ended {
            let is_away = matches!(hit.item.standing, Standing::Elsewhere | Standing::Abandoned);
            scored.push((hit, if is_away { score * OTHER_BRANCH_WEIGHT } else { score }));
        }
    }
    if !unfiltered.is_empty() {
        for id in ledger.passing(&Vec::from_iter(unfiltered.iter().copied()), filter, names)? {
            unfiltered.remove(&id);
        }
    }
    let mut hits = best_first(scored);
    if !terms.literal.is_empty() {
        hits.sort_by_key(|hit| hit.item.standing == Standing::Ended);
    }
    let mut seen: HashSet<Id> = unfiltered;
    hits.retain(|hit| seen.insert(hit.item.id));
    Ok(hits)
}

/// What word rules found. It repeats the message that holds it, so it is listed only when its kind
/// is asked for.
fn guessed(workspace: &Workspace, query: &Query) -> Result<Vec<ItemHit>> {
    let Query { terms, filter, limit, .. } = query;
    if !filter.kinds().iter().any(is_guessed) {
        return Ok(Vec::new());
    }
    let listing = Listing::new(workspace);
    let (mut items, mut seen) = (Vec::new(), HashSet::new());
    for guess in workspace.ledger.find_guesses(terms, filter, limit + SPARE_ROWS)? {
        let item = guess.to_item();
        let is_wanted = terms.admit(&item.searched_text()) && !is_no_rule(workspace, &item)?;
        // A rule has the same id in each session that says it.
        if is_wanted && seen.insert(item.id) {
            let sessions = item.sessions * workspace.ledger.sessions_guessing(item.id)?;
            items.push(listing.judged(Item { sessions, ..item })?);
        }
    }
    items.sort_by_cached_key(|item| {
        (item.status.has_ended(), Reverse(terms.count_in(&item.searched_text())))
    });
    Ok(items.into_iter().map(ItemHit::from).collect())
}

/// A remark or a pick from a menu is guessed only so that a compaction does not lose it.
fn is_no_rule(workspace: &Workspace, guess: &Item) -> Result<bool> {
    let Some(message) = guess.message.filter(|_| guess.kind.is_rule()) else { return Ok(false) };
    let is_pick = matches!(workspace.ledger.fact(message)?.map(|fact| fact.body),
        Some(Body::Message(said)) if said.asks.iter().any(|ask| ask.is_pick(&guess.text)));
    Ok(is_pick || guess.guess == Some(Confidence::Minor))
}
