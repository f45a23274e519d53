//! Passes the summariser's block through the gate, leaving out what it copied from our own brief.

mod format;

use crate::app::{App, Guesses};
use crate::detect::{Gist, Relation};
use crate::error::Result;
use crate::gate::{self, Conversation, Doubt, Speaker, quote_and_remark, spaced};
use crate::items::record::Statement;
use crate::items::upkeep;
use crate::items::wording::joined;
use crate::model::{Details, Draft, Guess, Item, Kind, Tier, Time, Via};
use crate::standing::Here;
use crate::store::{Among, RECENT_PROMPTS, Selection};
use crate::workspace::Workspace;
pub use format::{drafts, request};

/// More of the project's items than a brief can hold.
const BRIEFED: Option<usize> = Some(300);

pub fn record(app: &App, session: &str, summaries: &[&str]) -> Result<()> {
    let mut drafts: Vec<_> = summaries.iter().copied().flat_map(drafts).map(unwrapped).collect();
    if drafts.is_empty() {
        return Ok(());
    }
    app.refresh_guesses(Guesses::Session)?;
    let own = Selection { among: Among::Session(session), with_ended: true, ..recent() };
    let own = app.ledger.items(&own)?;
    // Three hooks offer each block, and only the first brings anything new.
    drafts.retain(|draft| !own.iter().any(|item| has_recorded(item, draft)));
    if drafts.is_empty() {
        return Ok(());
    }
    let known = [own, other_known_items(app, session)?].concat();
    let known: Vec<_> = known.iter().map(|item| (item.kind, upkeep::gist(item))).collect();
    let speakers = speakers(app, session, &drafts)?;
    let mut news: Vec<_> = drafts.into_iter().zip(speakers).collect();
    news.retain(|(draft, speaker)| match speaker {
        Speaker::Agent(doubt) => *doubt != Some(Doubt::Reversed) && !is_an_echo(draft, &known),
        _ => true,
    });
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

/// Whether an item of this session already holds the entry, or was recorded from its very words.
fn has_recorded(item: &Item, entry: &Draft) -> bool {
    let has_the_quote = item.quote.as_ref().is_some_and(|quote| {
        item.kind.is_rule() && entry.kind.is_rule() && spaced(quote).contains(&spaced(&entry.quote))
    });
    has_the_quote || (item.kind == entry.kind && spaced(&item.text) == spaced(&entry.text))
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

fn recent() -> Selection<'static> {
    Selection { limit: BRIEFED, ..Selection::default() }
}

/// What else the summariser may have read in our brief, or is already tracked.
fn other_known_items(workspace: &Workspace, session: &str) -> Result<Vec<Item>> {
    let ledger = &workspace.ledger;
    let since = ledger.turns_back(session, Time::LAST, RECENT_PROMPTS)?;
    let detected = ledger.guesses_as_found(session, since.unwrap_or(Time::FIRST))?;
    Ok([
        Here::of(workspace).items(&Selection {
            kinds: &Kind::RULES,
            tier: Some(Tier::Priority),
            ..recent()
        })?,
        Here::of(workspace).items(&recent())?,
        // A detected question follows the person's later replies, which a recorded one would not.
        detected
            .iter()
            .filter(|guess| guess.identity.kind == Kind::Question)
            .map(Guess::to_item)
            .collect(),
    ]
    .concat())
}
