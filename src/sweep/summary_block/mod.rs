//! Passes the summariser's block through the gate, leaving out what it copied from our own brief.

mod format;

use std::cell::LazyCell;
use std::collections::HashSet;

use crate::app::{App, Guesses};
use crate::detect::{Gist, Relation};
use crate::error::Result;
use crate::gate::{self, Conversation, Doubt, Speaker, quote_and_remark, spaced};
use crate::items::record::Statement;
use crate::items::wording::joined;
use crate::items::{related, upkeep};
use crate::model::{Details, Draft, Guess, Item, Kind, Time, Via};
use crate::store::{Among, RECENT_PROMPTS, Selection};
use crate::workspace::Workspace;
pub use format::{drafts, request};

/// How many of the session's latest items, and of the project's nearest, an entry is compared with.
const LATEST: usize = 300;
const NEAREST: usize = 6;

pub fn record(app: &App, session: &str, summaries: &[&str]) -> Result<()> {
    let mut drafts: Vec<_> = summaries.iter().copied().flat_map(drafts).map(unwrapped).collect();
    if drafts.is_empty() {
        return Ok(());
    }
    app.refresh_guesses(Guesses::Session)?;
    let own = Selection {
        among: Among::Session(session),
        with_ended: true,
        limit: Some(LATEST),
        ..Selection::default()
    };
    let own = app.ledger.items(&own)?;
    // Three hooks offer each block, and only the first brings anything new.
    drop_recorded(&mut drafts, &own);
    if drafts.is_empty() {
        return Ok(());
    }
    let speakers = speakers(app, session, &drafts)?;
    let known = [own, detected_questions(app, session)?].concat();
    let known = LazyCell::new(|| gists(&known));
    let mut news = Vec::new();
    for (draft, speaker) in drafts.into_iter().zip(speakers) {
        let is_new = match speaker {
            Speaker::Agent(Some(Doubt::Reversed)) => false,
            Speaker::Agent(_) => !is_an_echo(&draft, &known) && !echoes_the_project(app, &draft)?,
            _ => true,
        };
        news.extend(is_new.then_some((draft, speaker)));
    }
    if news.is_empty() {
        return Ok(());
    }
    app.transaction(|writer| {
        for (mut draft, speaker) in news {
            let mut statement = Statement::new(app, Via::Summary);
            if let Some(quote) = speaker.quote() {
                statement.at = quote.at;
                // "Both" or "option 2" answers one question, and is not a rule.
                if quote.question.is_some() && draft.kind.is_rule() {
                    draft.kind = Kind::Feedback;
                }
                if let Some(question) =
                    quote.question.as_ref().filter(|_| draft.details.why.is_empty())
                {
                    draft.details.why = format!("in answer to: {question}");
                }
            }
            gate::admit(writer, statement, &draft, &speaker)?
                .map(|it| it.record(writer))
                .transpose()?;
        }
        Ok(())
    })
}

/// The entry with only what a summariser may say. A rule's text is asked for as a quote.
fn unwrapped(entry: Draft) -> Draft {
    let (text, remark) = quote_and_remark(&entry.text);
    let why = joined(&[remark.to_owned(), entry.details.why.clone()], "; ");
    let is_own_quote = entry.quote.is_empty() && entry.kind.is_rule();
    Draft {
        quote: if is_own_quote { text.to_owned() } else { entry.quote },
        details: Details { why, ..entry.details },
        ..Draft::new(entry.kind, text)
    }
}

/// Drops the entries that one of the items holds already, or was recorded from the very words of.
fn drop_recorded(entries: &mut Vec<Draft>, items: &[Item]) {
    let texts: HashSet<_> = items.iter().map(|item| (item.kind, spaced(&item.text))).collect();
    let rules = items.iter().filter(|item| item.kind.is_rule());
    let quotes: Vec<_> = rules.filter_map(|rule| rule.quote.as_deref()).map(spaced).collect();
    entries.retain(|entry| {
        let quote = spaced(&entry.quote);
        let is_quoted = entry.kind.is_rule() && quotes.iter().any(|known| known.contains(&quote));
        !is_quoted && !texts.contains(&(entry.kind, spaced(&entry.text)))
    });
}

/// Whether it repeats an item that the summariser may have read in our brief, or in a recalled line.
fn echoes_the_project(workspace: &Workspace, entry: &Draft) -> Result<bool> {
    let mut nearest = related::nearest(workspace, &entry.text, NEAREST)?;
    nearest.retain(|item| item.standing.applies());
    Ok(is_an_echo(entry, &gists(&nearest)))
}

fn gists(items: &[Item]) -> Vec<(Kind, Gist<'_>)> {
    items.iter().map(|item| (item.kind, upkeep::gist(item))).collect()
}

fn is_an_echo(entry: &Draft, known: &[(Kind, Gist)]) -> bool {
    let gist = Gist::new(&entry.text, &[]);
    known.iter().any(|(kind, known)| {
        (*kind == Kind::Question) == (entry.kind == Kind::Question)
            && matches!(gist.compare(known), Relation::Same | Relation::Alike)
    })
}

/// Reads the whole of a long session only if a quote is not in its latest turns.
fn speakers(workspace: &Workspace, session: &str, drafts: &[Draft]) -> Result<Vec<Speaker>> {
    let check = |conversation: Conversation| -> Vec<_> {
        drafts.iter().map(|draft| conversation.speaker(&draft.text, &draft.quote, None)).collect()
    };
    if drafts.iter().all(|draft| draft.quote.is_empty()) {
        return Ok(check(Conversation::default()));
    }
    let latest = workspace.ledger.recent_thread(session)?;
    let speakers = check(Conversation::of(latest.messages));
    if latest.since.is_some() && speakers.iter().any(|it| it.doubt() == Some(Doubt::NotTyped)) {
        return Ok(check(Conversation::of(workspace.ledger.thread(session)?.messages)));
    }
    Ok(speakers)
}

/// A detected question follows the person's later replies, which a recorded one would not.
fn detected_questions(workspace: &Workspace, session: &str) -> Result<Vec<Item>> {
    let ledger = &workspace.ledger;
    let since = ledger.turns_back(session, Time::LAST, RECENT_PROMPTS)?;
    let detected = ledger.guesses_as_found(session, since.unwrap_or(Time::FIRST))?;
    let questions = detected.iter().filter(|guess| guess.identity.kind == Kind::Question);
    Ok(questions.map(Guess::to_item).collect())
}
