//! Recall: handing the agent the few items that are related to a prompt or a file, when they
//! matter.

mod failure;
mod request;
mod wording;

use std::collections::HashSet;

use crate::detect::{answered, sentences};
use crate::error::Result;
use crate::instructions::AlreadyRead;
use crate::items::related::{self, Terms};
use crate::model::{Id, Item, Kind, Message, Standing, Status, Tier};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::workspace::Workspace;
pub use failure::at_failure;
use request::MOST_TERMS;
pub use wording::{Recalled, tag};

const MOST_ITEMS: usize = 3;

/// The lowest score at which an item is recalled for a prompt, and its least share of the best
/// score.
const THRESHOLD: f64 = 0.67;
const SHARE_OF_BEST: f64 = 0.9;

/// The same where the words are the agent's: "commit" after a reply need not be about that reply.
const THRESHOLD_FOR_PROPOSAL: f64 = 0.9;

/// The same for a global rule and a terse prompt, so that "push it" finds "Never push without asking".
const THRESHOLD_FOR_ORDER: f64 = 0.45;

/// A prompt with at most this many terms is read together with the reply before it.
const TERSE_TERMS: usize = 2;

/// How many items are weighed for a prompt, and for each path.
const WEIGHED: usize = 12;

/// One context of a session: the main one, or a subagent's.
pub struct Context<'a> {
    /// The items that it has been handed, and the [`path_key`] of each path that was looked up.
    pub told: &'a HashSet<Id>,
    /// The session, if the context holds its conversation.
    pub session: Option<&'a str>,
    /// What its client reads by itself. Not every kind of subagent is given that.
    pub already_read: Option<AlreadyRead<'a>>,
}

pub fn at_prompt(workspace: &Workspace, context: &Context, prompt: &str) -> Result<Recalled> {
    let found = scored(workspace, context, prompt)?;
    let items = best_few(workspace, context, found, is_worth_recalling)?;
    Ok(wording::for_request(&items, context.session.is_some()))
}

/// The items that bear on any reading of the prompt, with their scores.
fn scored(workspace: &Workspace, context: &Context, prompt: &str) -> Result<Vec<(Item, f64)>> {
    let readings = request::readings(prompt);
    let is_terse = readings.iter().all(|terms| terms.count() <= TERSE_TERMS);
    let start = request::start(prompt);
    let proposal = if is_terse { proposal(workspace, context, start)? } else { None };
    let agreed = proposal.map(|words| Terms::of(&format!("{start}\n{words}"), MOST_TERMS));

    let search = |source: &Workspace, readings: &[Terms], least| -> Result<Vec<_>> {
        let mut found = Vec::new();
        for terms in readings {
            found.extend(related::scored(source, terms, least, WEIGHED)?);
        }
        if let Some(terms) = &agreed {
            found.extend(related::scored(source, terms, THRESHOLD_FOR_PROPOSAL, WEIGHED)?);
        }
        Ok(found)
    };
    // Once a terse prompt has a proposal, its own few words can only find a global rule.
    let mut found = search(workspace, if agreed.is_some() { &[] } else { &readings }, THRESHOLD)?;
    let least = if is_terse { THRESHOLD_FOR_ORDER } else { THRESHOLD };
    found.extend(Here::of(workspace).find_global(|global| search(global, &readings, least)));
    Ok(found)
}

/// The wanted items that score nearly as well as the best of them, unless the context has them
/// already. A superseded item gives its place to its successors.
fn best_few(
    workspace: &Workspace,
    context: &Context,
    mut found: Vec<(Item, f64)>,
    is_wanted: fn(&Item) -> bool,
) -> Result<Vec<Item>> {
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (here, mut items, mut best) = (Here::of(workspace), Vec::<Item>::new(), None);
    for (found, score) in found {
        let standing = match found.status {
            Status::Superseded => here.successors(found.id)?,
            _ => vec![found],
        };
        for item in with_what_holds_here(here, standing)?.into_iter().filter(is_wanted) {
            let is_new = items.iter().all(|other| other.id != item.id);
            if is_new && score >= *best.get_or_insert(score) * SHARE_OF_BEST {
                items.push(item);
            }
        }
    }
    // Truncate before dropping what was told, or each prompt on a subject would bring weaker
    // matches.
    items.truncate(MOST_ITEMS);
    untold(workspace, context, items)
}

/// `paths` are as the ledger stores them. Each file and folder is looked up once in a context.
pub fn at_files(workspace: &Workspace, context: &Context, paths: &[String]) -> Result<Recalled> {
    let (mut items, mut looked_up, mut about) = (Vec::<Item>::new(), Vec::new(), None);
    let here = Here::of(workspace);
    for path in paths {
        looked_up.push(path_key(path));
        for name in
            here.names_of(path)?.into_iter().filter(|name| !context.told.contains(&path_key(name)))
        {
            if items.len() >= MOST_ITEMS {
                break;
            }
            let among = Among::Naming(std::slice::from_ref(&name));
            let naming = Selection { among, limit: Some(WEIGHED), ..Selection::default() };
            let mut found = with_what_holds_here(here, here.select(&naming, is_worth_recalling)?)?;
            let global = here.select_global(&naming);
            found.extend(Vec::from_iter(
                global.into_iter().filter(|rule| found.iter().all(|i| i.id != rule.id)),
            ));
            found.retain(|item| is_worth_recalling(item) && items.iter().all(|i| i.id != item.id));
            found.sort_by_key(|item| !item.standing.applies());
            items.extend(untold(workspace, context, found)?);
            looked_up.push(path_key(&name));
            about = about.or((!items.is_empty()).then_some(path));
        }
    }
    let more = items.split_off(items.len().min(MOST_ITEMS)).len();
    let about = about.map_or("", String::as_str);
    let mut recalled = wording::for_file(&items, about, more);
    recalled.told.extend(looked_up);
    Ok(recalled)
}

pub fn path_key(path: &str) -> Id {
    Id::of("path", &path)
}

/// Before each item from an unmerged branch, inserts the item that it will supersede, once.
fn with_what_holds_here(here: Here, items: Vec<Item>) -> Result<Vec<Item>> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for item in items {
        all.extend(
            here.in_place_of(&item)?.into_iter().chain([item]).filter(|one| seen.insert(one.id)),
        );
    }
    Ok(all)
}

/// Only settled things are recalled. Tasks, questions and working notes are left to the brief.
fn is_worth_recalling(item: &Item) -> bool {
    match item.kind {
        _ if item.standing == Standing::Ended => false,
        Kind::Task | Kind::Blocker | Kind::Question | Kind::Untried => false,
        Kind::Note => item.tier == Tier::Priority,
        _ => item.tier != Tier::Scratch,
    }
}

fn untold(workspace: &Workspace, context: &Context, items: Vec<Item>) -> Result<Vec<Item>> {
    let mut untold = Vec::new();
    for item in items.into_iter().filter(|item| !context.told.contains(&item.id)) {
        let in_view = context.session.map(|own| workspace.ledger.is_in_context(item.id, own));
        let is_read = context.already_read.as_ref().is_some_and(|read| read.has_source_of(&item));
        if !is_read && in_view.transpose()? != Some(true) {
            untold.push(item);
        }
    }
    Ok(untold)
}

/// What a terse prompt agrees to: the option that it picks, or how the last reply ended.
fn proposal(workspace: &Workspace, context: &Context, prompt: &str) -> Result<Option<String>> {
    let (ledger, Some(session)) = (&workspace.ledger, context.session) else { return Ok(None) };
    let reply = match ledger.early_reply(session)? {
        None => ledger.latest::<Message>(session, "reply")?.map(|reply| reply.body),
        early => early,
    };
    let Some(Message { text, .. }) = reply else { return Ok(None) };
    let picked = answered(prompt, &text);
    if picked.as_ref().is_some_and(|words| Terms::of(words, MOST_TERMS).count() >= TERSE_TERMS) {
        return Ok(picked);
    }
    // "Shall I?" says as little as "yes" does.
    let sentences = sentences(&text);
    let asks = picked.is_some() || sentences.len() <= 2;
    let ending = sentences.iter().rev().take(2).filter(|_| asks).cloned();
    Ok(Some(ending.chain(picked).collect::<Vec<_>>().join("\n")))
}
