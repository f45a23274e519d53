//! Which questions are listed. The list, every count and the brief go by this alone.
//!
//! A recorded question is listed while it is open. A guessed one is listed only while it may still
//! be waiting for someone, and makes sense to them.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::branches::Reach;
use crate::detect::is_bare_question;
use crate::error::Result;
use crate::model::{Confidence, Item, Kind, Spot, Status, Time};
use crate::standing::Here;
use crate::workspace::Workspace;

/// The talk has moved on after this many more prompts in the session that asked.
const PROMPTS_IN_SESSION: u32 = 10;

/// Once that session is over, it has also moved on after this many in any other.
const PROMPTS_IN_PROJECT: u32 = 30;

pub struct Listing<'a> {
    workspace: &'a Workspace,
    /// By session, or under none for the project: the time before which the talk has moved on.
    cutoffs: RefCell<HashMap<Option<String>, Time>>,
}

impl<'a> Listing<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, cutoffs: RefCell::default() }
    }

    /// The item with `listed` set, if it is a question.
    pub fn judged(&self, mut item: Item) -> Result<Item> {
        if item.kind == Kind::Question && item.guess.is_some() {
            item.listed = Some(self.lists_guess(&item)?);
        }
        Ok(item)
    }

    fn lists_guess(&self, guess: &Item) -> Result<bool> {
        Ok(guess.status == Status::Open
            && guess.guess != Some(Confidence::Minor)
            && guess.at >= self.cutoff(guess.session.as_deref())?
            && stands_alone(guess)
            && !self.is_merged(guess))
    }

    pub fn cutoff(&self, session: Option<&str>) -> Result<Time> {
        let key = session.map(str::to_owned);
        if let Some(known) = self.cutoffs.borrow().get(&key) {
            return Ok(*known);
        }
        let ledger = &self.workspace.ledger;
        let count = if session.is_some() { PROMPTS_IN_SESSION } else { PROMPTS_IN_PROJECT };
        let mut cutoff = ledger.prompt_back(session, count)?.unwrap_or_default();
        if let Some(name) = session
            && ledger.session(name)?.is_some_and(|session| !session.is_live(Time::now()))
        {
            cutoff = cutoff.max(self.cutoff(None)?);
        }
        self.cutoffs.borrow_mut().insert(key, cutoff);
        Ok(cutoff)
    }

    fn is_merged(&self, guess: &Item) -> bool {
        Here::of(self.workspace).holding(&Spot::new(guess.branch.as_deref(), "", None))
            == Reach::Merged
    }
}

/// Not an aside in brackets, nor a "What do you think?" with nothing to say about what.
fn stands_alone(question: &Item) -> bool {
    let is_aside = question.text.starts_with(['(', '（']) && question.text.ends_with([')', '）']);
    let lacks_subject = leans_on_context(question) && question.details.why.is_empty();
    !is_aside && !lacks_subject
}

fn leans_on_context(question: &Item) -> bool {
    question.guess.is_some()
        && question.details.options.is_empty()
        && is_bare_question(&question.text)
}

/// A guess that names no subject takes the words that led up to it into its text.
pub fn spelt_out(mut question: Item) -> Item {
    if !question.details.why.is_empty() && leans_on_context(&question) {
        question.text = format!("{} {}", std::mem::take(&mut question.details.why), question.text);
    }
    question
}
