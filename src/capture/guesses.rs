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
    Ok(stored.unwrap_or_else(|| detect::guesses(thread)))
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
        ledger.replace_guesses(session, &guesses, detect::VERSION)
    })
}
