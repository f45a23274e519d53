//! Keeps the guesses in step with what was captured.

use crate::detect;
use crate::error::{Fault, Result};
use crate::model::{Guess, Thread};
use crate::store::Ledger;
use crate::workspace::Workspace;

/// Reads again the wanted sessions that have grown. Where the ledger cannot be written just now,
/// that is a warning, and the last guesses stand.
pub fn refresh(workspace: &Workspace, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    let mut grown = workspace.ledger.sessions_to_guess(detect::VERSION)?.into_iter();
    let outcome = grown.try_for_each(|session| match is_wanted(&session) {
        true => read_again(&workspace.ledger, &session),
        false => Ok(()),
    });
    match outcome {
        Err(error) if error.fault != Fault::Damage => {
            workspace.warn(error);
            Ok(())
        }
        outcome => outcome,
    }
}

/// All that the word rules find in a thread, which spares them the work if the ledger has it.
pub fn of_thread(ledger: &Ledger, thread: &Thread) -> Result<Vec<Guess>> {
    // A fork's parent may have been read since the fork was.
    let is_fork = thread.messages.first().is_some_and(|first| first.session != thread.session);
    let stored =
        if is_fork { None } else { ledger.guesses_as_found(&thread.session, detect::VERSION)? };
    stored.map_or_else(|| unread(ledger, detect::guesses(thread)), Ok)
}

/// Leaves out the guesses at what a model has read, whose findings take their place.
fn unread(ledger: &Ledger, guesses: Vec<Guess>) -> Result<Vec<Guess>> {
    let mut unread = Vec::new();
    for guess in guesses {
        let read_to =
            ledger.distilled_to(guess.identity.session.as_ref().unwrap_or(&guess.session))?;
        unread.extend(guess.line.is_none_or(|line| line > read_to).then_some(guess));
    }
    Ok(unread)
}

fn read_again(ledger: &Ledger, session: &str) -> Result<()> {
    // Reading comes before the lock, so that other writers get in between one session and the next.
    let version = ledger.outside_version()?;
    let read = ledger.thread(session)?;
    let guesses = detect::guesses(&read);
    ledger.transaction(|| {
        let now = (ledger.outside_version()? != version).then(|| ledger.thread(session));
        let grown = now.transpose()?.filter(|thread| *thread != read);
        let guesses = grown.map_or(guesses, |thread| detect::guesses(&thread));
        ledger.replace_guesses(session, &unread(ledger, guesses)?, detect::VERSION)
    })
}
