//! Searching the ledger: what was recorded first, where it matches well, then what was said.

use std::cmp::Reverse;
use std::path::Path;

use super::hits::Found;
use super::{conversation, files, items, suggest};
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::model::search::{Filter, Hit, ItemHit};
use crate::model::{By, limits};
use crate::text::length;
use crate::text::phrases::Phrases;
use crate::text::search::Terms;
use crate::workspace::Workspace;

pub const DEFAULT_LIMIT: usize = 10;

/// Having the very text that was typed multiplies a score by this.
const LITERAL_WEIGHT: f64 = 2.0;

/// This many items lead with only half as many of the terms as the best message, being shorter.
const LEADING_ITEMS: usize = 3;

/// How many messages come before the items that match less well than they do.
const LEADING_MESSAGES: usize = 3;

/// After "I", these ask for the person's own words, and are no part of the subject.
static SAYING: Phrases = Phrases::new("say, said, tell, told, ask, asked");

/// What to look for, and where.
pub(super) struct Query<'a> {
    pub terms: &'a Terms,
    pub filter: &'a Filter,
    /// Whether it asks what the person said.
    pub favours_person: bool,
    pub limit: usize,
}

impl<'a> Query<'a> {
    /// For learning whether there is any hit.
    pub fn first(terms: &'a Terms, filter: &'a Filter) -> Self {
        Self { terms, filter, favours_person: false, limit: 1 }
    }

    pub fn literal_weight(&self, text: &str) -> f64 {
        let is_literal = !self.terms.list.is_empty() && self.terms.are_literally_in(text);
        if is_literal { LITERAL_WEIGHT } else { 1.0 }
    }
}

/// How fresh a search needs the ledger: guesses are listed only when their kind is asked for.
pub fn freshness(filter: &Filter) -> Fresh {
    if filter.kinds().iter().any(items::is_guessed) { Fresh::EVERYTHING } else { Fresh::HISTORY }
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
    let subject = subject_of_own_words(typed);
    let (favours_person, typed) = (subject.is_some(), subject.as_deref().unwrap_or(typed));
    let find = |terms| hits(workspace, &Query { terms, filter, favours_person, limit: limit + 1 });

    let (strict, loose) = (Terms::new(typed), Terms::loose(typed));
    let (mut terms, mut hits) = (&strict, find(&strict)?);
    if hits.is_empty() && loose.list != strict.list {
        (terms, hits) = (&loose, find(&loose)?);
    }
    let mut found =
        Found { has_more: hits.len() > limit, terms: terms.clone(), ..Found::default() };
    if hits.is_empty() {
        suggest::explain(workspace, filter, &mut found)?;
    } else {
        found.unmatched = suggest::unmatched(workspace, terms, filter, &hits)?;
    }
    hits.truncate(limit);
    for hit in hits.iter_mut().filter(|_| !terms.literal.is_empty()) {
        if let Hit::Message(hit) = hit {
            hit.exchange = workspace.ledger.exchange(hit.said.id)?;
        }
    }
    Ok(Found { hits, ..found })
}

pub(super) fn hits(workspace: &Workspace, query: &Query) -> Result<Vec<Hit>> {
    let Query { terms, limit, .. } = *query;
    let mut items = items::find(workspace, query)?;
    items.truncate(limit);
    let mut messages = conversation::find(workspace, query)?;

    let best = messages.first().map_or(0, |hit| terms.count_in(&hit.said.searched_text()));
    let leads = |(place, hit): &(usize, ItemHit)| {
        let allowance = if *place < LEADING_ITEMS { 2 } else { 1 };
        let is_wanted = !query.favours_person || hit.item.by == By::Person;
        best == 0 || is_wanted && terms.count_in(&hit.searched_text()) * allowance >= best
    };
    let (leading, others): (Vec<_>, Vec<_>) = items.into_iter().enumerate().partition(leads);
    // An item that quotes a message stands for it, unless all is asked for.
    if !query.filter.with_ended {
        messages
            .retain(|hit| leading.iter().all(|(_, lead)| lead.item.message != Some(hit.said.id)));
    }

    let item = |(_, hit)| Hit::Item(Box::new(hit));
    let mut messages = messages.into_iter().map(|hit| Hit::Message(Box::new(hit)));
    let mut others = others.into_iter().map(item);
    let mut hits: Vec<_> = leading.into_iter().map(item).collect();
    hits.extend(messages.by_ref().take(LEADING_MESSAGES).chain(others.next()));
    hits.extend(messages.chain(others));
    if terms.literal.is_empty() {
        hits.sort_by_key(|hit| Reverse(hit.at()));
    }
    hits.truncate(limit);
    Ok(hits)
}

/// The rest of a search such as "what did I say about retries".
fn subject_of_own_words(typed: &str) -> Option<String> {
    let pieces: Vec<_> = typed.split_whitespace().collect();
    let is_saying =
        |pair: &[&str]| pair[0].eq_ignore_ascii_case("i") && SAYING.has(&pair[1].to_lowercase());
    let at = pieces.windows(2).position(is_saying).filter(|_| !typed.contains('"'))?;
    (at + 2 < pieces.len()).then(|| [&pieces[..at], &pieces[at + 2..]].concat().join(" "))
}

pub(super) fn best_first<T>(scored: impl IntoIterator<Item = (T, f64)>) -> Vec<T> {
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(found, _)| found).collect()
}
