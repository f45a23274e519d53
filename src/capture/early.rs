//! Early copies: a reply that is known of before the transcript has settled it.

use super::batches::Batch;
use super::kept_out;
use crate::error::Result;
use crate::model::{Body, Fact, Message, Role, Time};
use crate::store::Ledger;
use crate::text::inline;
use crate::workspace::Workspace;

/// Holds a hook's copy of a reply until the transcript has the row, unless it already has.
/// Capture first.
pub fn hold_reply(workspace: &Workspace, session: &str, text: &str) -> Result<()> {
    let ledger = &workspace.ledger;
    let reply = Message {
        session: session.to_owned(),
        role: Role::Reply,
        text: text.to_owned(),
        branch: workspace.project.branch(),
        ..Message::default()
    }
    .cleaned();
    // A fork is found to be kept out only once its transcript has been read.
    if kept_out::has_session(session) || has_reply(ledger, &reply)? {
        return Ok(());
    }
    ledger.transaction(|| ledger.hold_early(&Fact::new(Body::Message(reply), Time::now())))
}

/// Shows the words that the transcript ends with, or stops showing them once a tool call follows.
pub(super) fn set_trailing_reply(ledger: &Ledger, batch: &Batch) -> Result<()> {
    let held = ledger.early_reply(&batch.session)?;
    let trailing = batch
        .trailing_reply
        .as_ref()
        .map(|(at, reply)| (reply, Fact::new(Body::Message(reply.clone()), *at)));
    match (trailing, held) {
        (Some((reply, _)), Some(held)) if held == *reply => Ok(()),
        // A hook's copy of other words is ahead of the transcript.
        (Some((reply, _)), Some(held))
            if held.line.is_none() && !includes(&reply.text, &held.text) =>
        {
            Ok(())
        }
        (Some((_, fact)), _) if !ledger.has_fact(fact.id)? && !ledger.is_forgotten(fact.id)? => {
            ledger.hold_early(&fact)
        }
        (_, Some(held)) if batch.follows_reply && held.line.is_some() => {
            ledger.drop_early_reply(&batch.session)
        }
        _ => Ok(()),
    }
}

/// The same words may close many turns, so only the turn at hand counts.
fn has_reply(ledger: &Ledger, copy: &Message) -> Result<bool> {
    let says_it = |reply: &Message| includes(&reply.text, &copy.text);
    if ledger.early_reply(&copy.session)?.is_some_and(|held| says_it(&held)) {
        return Ok(true);
    }
    match ledger.latest::<Message>(&copy.session, Role::Reply.into())? {
        Some(reply) if says_it(&reply) => Ok(ledger.turns_since(&copy.session, reply.at)? == 0),
        _ => Ok(copy.text.is_empty()),
    }
}

/// A hook may be given only the last block of a message.
fn includes(row: &str, copy: &str) -> bool {
    inline(row).ends_with(&inline(copy))
}
