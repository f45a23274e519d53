//! What to tell someone whose search found nothing.

use std::collections::BTreeSet;

use super::{Workspace, hits};
use crate::error::Result;
use crate::formats::hits::Found;
use crate::model::search::{Filter, Hit, searched_text};
use crate::text::search::{Term, Terms};
use crate::text::words::words;

const SUGGESTIONS: usize = 3;

/// Finds out whether the filter is to blame and, if it is not, which words come nearest.
pub(super) fn explain(workspace: &Workspace, filter: &Filter, found: &mut Found) -> Result<()> {
    let finds = |filter: &Filter| {
        Ok::<_, crate::error::Error>(!hits(workspace, &found.terms, filter, 1)?.is_empty())
    };
    found.has_ended = !filter.with_ended && finds(&Filter { with_ended: true, ..filter.clone() })?;
    found.has_unfiltered = *filter != Filter::default() && finds(&Filter::default())?;
    if found.has_ended || found.has_unfiltered {
        return Ok(());
    }
    let mut near = BTreeSet::new();
    for term in found.terms.list.iter().filter(|term| term.prefix.is_some()).take(SUGGESTIONS) {
        near.extend(near_tokens(workspace, &term.phrase[0])?);
    }
    for (_, token) in near.into_iter().take(SUGGESTIONS) {
        found.suggestions.extend(spelling(workspace, token)?);
    }
    Ok(())
}

/// The tokens within a slip or two of another, with their distance. People seldom get the first
/// letter wrong, and relying on that spares reading most of the index.
fn near_tokens(workspace: &Workspace, word: &str) -> Result<Vec<(usize, String)>> {
    let slips = if word.chars().count() < 6 { 1 } else { 2 };
    let tokens = workspace.ledger.tokens_starting(&word.chars().take(1).collect::<String>())?;
    let plausible =
        tokens.into_iter().filter(|token| token.len() > 2 && token.len().abs_diff(word.len()) <= 3);
    let measured = plausible.map(|token| (strsim::osa_distance(word, &token), token));
    Ok(measured.filter(|(distance, _)| (1..=slips).contains(distance)).collect())
}

/// A token is a stem, so the word is taken from a text that has it.
fn spelling(workspace: &Workspace, token: String) -> Result<Option<String>> {
    let terms = Terms { literal: token.clone(), list: vec![Term::token(token)] };
    let text = match hits(workspace, &terms, &Filter::default(), 1)?.pop() {
        Some(Hit::Item(hit)) => hit.found_through.unwrap_or(hit.item).searched_text(),
        Some(Hit::Message(said)) => searched_text(&said.text, &said.asks),
        None => return Ok(None),
    };
    Ok(terms.find(&text).into_iter().next().map(|(place, _)| words(&text[place]).concat()))
}
