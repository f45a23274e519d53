//! What to tell someone whose search, or a word of it, found nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::hits::Found;
use super::query::{Query, hits};
use crate::error::Result;
use crate::model::search::{Filter, Hit};
use crate::text::search::Terms;
use crate::text::terms::{Role, Term};
use crate::text::words::words;
use crate::workspace::Workspace;

const SUGGESTIONS: usize = 3;

/// Finds out whether the filter is to blame and, if it is not, which words come nearest.
pub(super) fn explain(workspace: &Workspace, filter: &Filter, found: &mut Found) -> Result<()> {
    let finds = |filter: &Filter| {
        Ok::<_, crate::error::Error>(
            !hits(workspace, &Query::first(&found.terms, filter))?.is_empty(),
        )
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

/// The typed words that nothing has, where the others gave hits.
pub(super) fn unmatched(
    workspace: &Workspace,
    terms: &Terms,
    filter: &Filter,
    found: &[Hit],
) -> Result<Vec<String>> {
    let mut typed: BTreeMap<_, _> =
        terms.find(&terms.literal).into_iter().map(|(place, term)| (term, place)).collect();
    for hit in found {
        if typed.is_empty() {
            break;
        }
        for (_, term) in terms.find(&hit.searched_text()) {
            typed.remove(&term);
        }
    }
    let mut unmatched = Vec::new();
    for (term, place) in typed {
        let Some(term) = terms.list.get(term).filter(|term| term.role == Role::Subject) else {
            continue;
        };
        if !filter.is_narrow() && workspace.ledger.was_said(term)? {
            continue;
        }
        let alone = Terms { literal: terms.literal[place].to_owned(), list: vec![term.clone()] };
        if hits(workspace, &Query::first(&alone, filter))?.is_empty() {
            unmatched.push(alone.literal);
        }
    }
    Ok(unmatched)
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
    let Some(hit) = hits(workspace, &Query::first(&terms, &Filter::default()))?.pop() else {
        return Ok(None);
    };
    let text = hit.searched_text();
    Ok(terms.find(&text).into_iter().next().map(|(place, _)| words(&text[place]).concat()))
}
