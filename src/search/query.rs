//! Searching the ledger: what was recorded first, where it matches well, then what was said.

use std::cmp::Reverse;
use std::path::Path;

use super::dates::{self, Period};
use super::hits::Found;
use super::{conversation, files, items, suggest};
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::model::search::{Filter, Hit, ItemHit};
use crate::model::{By, Time, limits};
use crate::text::length;
use crate::text::phrases::Phrases;
use crate::text::search::Terms;
use crate::workspace::Workspace;

pub const DEFAULT_LIMIT: usize = 10;

/// Having the very text that was typed multiplies a score by this.
const LITERAL_WEIGHT: f64 = 2.0;

/// This many items come first even if they match only half as many terms as the best message, since
/// items are shorter.
const LEADING_ITEMS: usize = 3;

/// How many messages come before the items that match less well than they do.
const LEADING_MESSAGES: usize = 3;

/// After "I", these ask for the person's own words, and are no part of the subject.
static SAYING: Phrases = Phrases::new("say, said, tell, told, ask, asked");

/// What to look for, and where.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub terms: &'a Terms,
    pub filter: &'a Filter,
    /// Whether it asks what the person said.
    pub favours_person: bool,
    /// The time that it favours.
    pub period: Option<&'a Period>,
    pub limit: usize,
}

impl<'a> Query<'a> {
    /// For learning whether there is any hit.
    pub fn first(terms: &'a Terms, filter: &'a Filter) -> Self {
        Self { terms, filter, favours_person: false, period: None, limit: 1 }
    }

    /// The best matches of all time may leave no room for those of the favoured time, so that time
    /// and the days after it are each searched alone too.
    pub fn filters(&self) -> impl Iterator<Item = Filter> {
        let narrow =
            self.period.map(|period| [period.only(self.filter), period.after(self.filter)]);
        narrow.into_iter().flatten().chain([self.filter.clone()])
    }

    pub fn time_weight(&self, time: Time) -> f64 {
        self.period.map_or(1.0, |period| period.weight(time))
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
    workspace.ledger.snapshot(|| by_words_and_date(workspace, typed, filter, limit))
}

fn by_words_and_date(
    workspace: &Workspace,
    typed: &str,
    filter: &Filter,
    limit: usize,
) -> Result<Found> {
    let Some((period, rest)) = dates::read(workspace, typed)? else {
        return by_words(workspace, typed, filter, None, limit);
    };
    // Without its date, "what did I say yesterday" needs a word to stand for the subject.
    let subject = subject_of_own_words(&format!("{rest} about"));
    let found = if Terms::new(subject.as_deref().unwrap_or(&rest)).have_subject() {
        by_words(workspace, &rest, filter, Some(&period), limit)?
    } else {
        // "What did we decide in February" asks for all of that time, what was recorded first.
        let by = filter.by.or(subject.map(|_| By::Person));
        all_within(workspace, &Filter { by, ..period.only(filter) }, limit)?
    };
    if found.hits.is_empty() && found.terms.literal.is_empty() {
        // The date may be the very thing that is looked for, as in a file's name.
        let as_words = by_words(workspace, &format!("\"{}\"", period.typed), filter, None, limit)?;
        if !as_words.hits.is_empty() && !as_words.is_unquoted {
            return Ok(as_words);
        }
    }
    Ok(Found { period: Some(period), ..found })
}

fn by_words(
    workspace: &Workspace,
    typed: &str,
    filter: &Filter,
    period: Option<&Period>,
    limit: usize,
) -> Result<Found> {
    let subject = subject_of_own_words(typed);
    let (favours_person, typed) = (subject.is_some(), subject.as_deref().unwrap_or(typed));
    let find =
        |terms| hits(workspace, &Query { terms, filter, favours_person, period, limit: limit + 1 });

    let (strict, loose) = (Terms::new(typed), Terms::loose(typed));
    let (mut hits, mut found) =
        (find(&strict)?, Found { terms: strict.clone(), ..Found::default() });
    if hits.is_empty() && loose.list != strict.list {
        hits = find(&loose)?;
        found.is_unquoted = strict.list.iter().any(|term| term.is_required);
        found.terms = loose.clone();
    }
    if hits.is_empty() {
        suggest::explain(workspace, filter, &mut found)?;
    } else {
        found.unmatched = suggest::unmatched(workspace, &found.terms, filter, &hits)?;
    }
    found.has_more = hits.len() > limit;
    hits.truncate(limit);
    for hit in hits.iter_mut().filter(|_| !found.terms.literal.is_empty()) {
        if let Hit::Message(hit) = hit {
            hit.exchange = workspace.ledger.exchange(hit.said.id)?;
        }
    }
    Ok(Found { hits, ..found })
}

/// The latest items that pass the filter, then the latest messages.
fn all_within(workspace: &Workspace, filter: &Filter, limit: usize) -> Result<Found> {
    let terms = Terms::default();
    let query = Query { limit: limit + 1, ..Query::first(&terms, filter) };
    let items = items::find(workspace, &query)?.into_iter().map(|hit| Hit::Item(Box::new(hit)));
    let messages = conversation::find(workspace, &query)?.into_iter();
    let mut hits: Vec<_> = items.chain(messages.map(|hit| Hit::Message(Box::new(hit)))).collect();
    let has_more = hits.len() > limit;
    hits.truncate(limit);
    Ok(Found { hits, has_more, ..Found::default() })
}

pub(super) fn hits(workspace: &Workspace, query: &Query) -> Result<Vec<Hit>> {
    let Query { terms, limit, .. } = *query;
    let mut items = items::find(workspace, query)?;
    items.truncate(limit);
    let mut messages = conversation::find(workspace, query)?;

    let best = messages.first().map_or(0, |hit| terms.count_in(&hit.said.searched_text()));
    let is_then = |time| query.period.is_some_and(|period| period.contains(time));
    let is_best_then = messages.first().is_some_and(|hit| is_then(hit.said.at));
    let leads = |(place, hit): &(usize, ItemHit)| {
        let allowance = if *place < LEADING_ITEMS { 2 } else { 1 };
        let is_wanted = !query.favours_person || hit.item.by == By::Person;
        let is_timely = !is_best_then || is_then(hit.item.at) || is_then(hit.item.last_at);
        best == 0
            || is_wanted && is_timely && terms.count_in(&hit.searched_text()) * allowance >= best
    };
    let (leading, others): (Vec<_>, Vec<_>) = items.into_iter().enumerate().partition(leads);
    // Hide a message that a listed item quotes, unless `--all` was given.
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
