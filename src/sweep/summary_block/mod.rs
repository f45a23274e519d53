//! Records the summariser's block. Its writer is a model, so each entry is checked against the
//! session: a quote is the person's only if they said it, and a repeat adds nothing.

mod format;

use super::quote::{Spoken, quote_and_remark, spaced};
use crate::app::{App, Guesses};
use crate::detect::{Gist, answered};
use crate::error::Result;
use crate::items::record::Statement;
use crate::items::wording::joined;
use crate::model::{
    By, Details, Draft, Guess, Item, Kind, Message, Recorded, Role, Thread, Tier, Time, Via,
};
use crate::store::{Among, RECENT_PROMPTS, Selection};
use crate::workspace::Workspace;
pub use format::{drafts, request};

/// More of the project's items than a brief can hold.
const BRIEFED: Option<usize> = Some(300);

pub fn record(app: &App, session: &str, summaries: &[&str]) -> Result<()> {
    let mut drafts: Vec<_> = summaries.iter().copied().flat_map(drafts).collect();
    if drafts.is_empty() {
        return Ok(());
    }
    app.refresh_guesses(Guesses::Session)?;
    let known = known_items(app, session)?;
    let known: Vec<_> =
        known.iter().map(|item| (item.kind == Kind::Question, Gist::of(&item.text))).collect();
    drafts.retain(|draft| {
        let (asks, gist) =
            (draft.kind == Kind::Question, Gist::of(quote_and_remark(&draft.text).0));
        !known.iter().any(|(is_question, known)| asks == *is_question && gist.repeats(known))
    });
    // Three hooks offer each block, and only the first brings anything new.
    if drafts.is_empty() {
        return Ok(());
    }
    let thread = quoted_thread(app, session, &drafts)?;
    let prompts = prompts(&thread);
    app.transaction(|writer| {
        for draft in drafts {
            let (text, remark) = quote_and_remark(&draft.text);
            let said =
                prompts.iter().rfind(|prompt| draft.kind.is_rule() && prompt.spoken.holds(text));
            if said.is_some_and(|prompt| prompt.spoken.denies(text)) {
                continue;
            }
            let given = joined(&[remark.to_owned(), draft.details.why.clone()], "; ");
            let why = said
                .filter(|_| given.is_empty())
                .and_then(|prompt| prompt.context(text))
                .unwrap_or(given);
            let draft = Draft {
                by: if said.is_some() { By::Person } else { By::Agent },
                tier: Some(Tier::Working),
                details: Details { why, ..draft.details },
                ..Draft::new(draft.kind, text)
            };
            let mut statement = Statement::new(app, Via::Summary);
            if let Some(Prompt { message, .. }) = said {
                (statement.message, statement.line, statement.at) =
                    (Some(message.id), message.line, message.at);
            }
            statement.record(writer, &draft)?;
        }
        Ok(())
    })
}

/// As much of the session as it takes to check the quotes.
fn quoted_thread(workspace: &Workspace, session: &str, drafts: &[Draft]) -> Result<Thread> {
    let rules = drafts.iter().filter(|draft| draft.kind.is_rule());
    let quotes: Vec<_> = rules.map(|rule| quote_and_remark(&rule.text).0).collect();
    if quotes.is_empty() {
        return Ok(Thread::default());
    }
    let recent = workspace.ledger.recent_thread(session)?;
    let prompts = prompts(&recent);
    let is_there = |quote: &&str| prompts.iter().any(|prompt| prompt.spoken.holds(quote));
    match recent.since.is_none() || quotes.iter().all(is_there) {
        true => Ok(recent),
        false => workspace.ledger.thread(session),
    }
}

/// All that the summariser may have read in our own brief, or that is already tracked.
fn known_items(workspace: &Workspace, session: &str) -> Result<Vec<Item>> {
    let ledger = &workspace.ledger;
    let recent = Selection { limit: BRIEFED, ..Selection::default() };
    let since = ledger.turns_back(session, Time::LAST, RECENT_PROMPTS)?;
    let detected = ledger.guesses_as_found(session, since.unwrap_or(Time::FIRST))?;
    Ok([
        ledger.items(&Selection { among: Among::Session(session), with_ended: true, ..recent })?,
        ledger.items(&Selection { kinds: &Kind::RULES, tier: Some(Tier::Priority), ..recent })?,
        ledger.items(&recent)?,
        // A detected question follows the person's later replies, which a recorded one would not.
        detected
            .iter()
            .filter(|guess| guess.identity.kind == Kind::Question)
            .map(Guess::to_item)
            .collect(),
    ]
    .concat())
}

struct Prompt<'a> {
    message: &'a Recorded<Message>,
    spoken: Spoken,
    reply_before: &'a str,
}

fn prompts(thread: &Thread) -> Vec<Prompt<'_>> {
    let (mut prompts, mut reply_before) = (Vec::new(), "");
    for message in &thread.messages {
        match message.role {
            Role::Reply => reply_before = &message.text,
            Role::Prompt => {
                prompts.push(Prompt { message, spoken: Spoken::of(message), reply_before })
            }
        }
    }
    prompts
}

impl Prompt<'_> {
    /// What a terse quote was an answer to.
    fn context(&self, quote: &str) -> Option<String> {
        let picked =
            self.message.asks.iter().find(|ask| spaced(&ask.answer).contains(&spaced(quote)));
        let question =
            picked.map(|ask| ask.question.clone()).or_else(|| answered(quote, self.reply_before));
        question.map(|question| format!("in answer to: {question}"))
    }
}
