//! Keeps the guesses in step with what was captured, and turns one into an item when acted on.

use super::{Workspace, instructions, questions};
use crate::error::Result;
use crate::model::{Body, Fact, Guess, Item, Origin, Sighting, Thread, Via};
use crate::store::Ledger;

/// Raise this when a word rule changes, and every past session is read again.
const RULES_VERSION: u32 = 1;

/// Reads the sessions that have grown. Where the ledger cannot be written, the last guesses stand.
pub fn refresh(workspace: &Workspace) -> Result<()> {
    refresh_where(workspace, |_| true)
}

/// [`refresh`] for a hook, which has no time for sessions that it will not look at.
pub fn refresh_where(workspace: &Workspace, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    for session in workspace.ledger.sessions_to_guess(RULES_VERSION)? {
        if is_wanted(&session) && read_again(&workspace.ledger, &session).is_err() {
            break;
        }
    }
    Ok(())
}

/// [`refresh`] for one session.
pub fn refresh_session(workspace: &Workspace, session: &str) -> Result<()> {
    refresh_where(workspace, |grown| grown == session)
}

/// All that the word rules find in a thread, which spares them the work if the ledger has it.
pub fn of_thread(ledger: &Ledger, thread: &Thread) -> Result<Vec<Guess>> {
    // A fork's parent may have been read since the fork was.
    let is_fork = thread.messages.first().is_some_and(|first| first.session != thread.session);
    let stored =
        if is_fork { None } else { ledger.guesses_as_found(&thread.session, RULES_VERSION)? };
    Ok(stored.unwrap_or_else(|| detect(thread)))
}

fn read_again(ledger: &Ledger, session: &str) -> Result<()> {
    // Reading comes before the lock, so that other writers get in between one session and the next.
    let version = ledger.outside_version()?;
    let read = ledger.thread(session)?;
    let guesses = detect(&read);
    ledger.transaction(|| {
        let now = (ledger.outside_version()? != version).then(|| ledger.thread(session));
        let grown = now.transpose()?.filter(|thread| *thread != read);
        let guesses = grown.map_or(guesses, |thread| detect(&thread));
        ledger.replace_guesses(session, &guesses, RULES_VERSION)
    })
}

fn detect(thread: &Thread) -> Vec<Guess> {
    [questions::detect(thread), instructions::detect(thread)].concat()
}

/// Records a guess as an item with the same id, anchored to its message. It starts out live,
/// since only a person or an agent may end a recorded item. A real item is returned as it is.
pub fn adopt(workspace: &Workspace, item: Item) -> Result<Item> {
    let ledger = &workspace.ledger;
    let Some(guess) = ledger.guess(item.id)? else { return Ok(item) };
    let sighting = Sighting {
        item: item.id,
        revision: 0,
        details: guess.details,
        tier: Some(item.tier),
        supersedes: Vec::new(),
        by: item.by,
        via: Via::Guess,
        origin: Origin { session: Some(guess.session), branch: guess.branch, ..workspace.origin() },
        message: guess.message,
        line: guess.line,
    };
    ledger.append(&Fact::new(Body::Item(guess.identity), guess.at))?;
    ledger.append(&Fact::new(Body::Sighting(Box::new(sighting)), guess.at))?;
    Ok(ledger.item(item.id)?.unwrap_or(item))
}
