//! Keeps the guesses in step with what was captured, reading only what is new.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::detect::{self, INSTRUCTIONS_IN_REACH, VERSION};
use crate::error::{Fault, Result};
use crate::model::{Guess, Identity, Kind, Role, Status, Thread, Time};
use crate::progress::Progress;
use crate::store::Ledger;
use crate::workspace::{Caller, Workspace};

/// The prompts that are read again: more than a question can wait for its answer.
const OVERLAP: usize = 30;

/// The prompts of one transaction.
const STRETCH: usize = 600;

/// A hook starts no further stretch after this long. The next one goes on from there.
const HOOK_ALLOWANCE: Duration = Duration::from_millis(1500);

/// More of a long session's old rules than a brief has room for.
const EARLIER_RULES: usize = 120;

/// Runs the word rules over the new turns of the wanted sessions, the current one first. If the
/// ledger cannot be written just now, it warns and keeps the last guesses.
pub fn refresh(workspace: &Workspace, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    let mut grown = workspace.ledger.sessions_to_guess(VERSION)?;
    grown.retain(|session| is_wanted(session));
    grown.sort_by_key(|session| Some(session) != workspace.session.as_ref());
    let began = Instant::now();
    let has_time = || workspace.caller != Caller::Hook || began.elapsed() < HOOK_ALLOWANCE;
    let mut progress = Progress::new("Looking for questions and rules", grown.len() as u64);
    let outcome = (0..).zip(&grown).try_for_each(|(done, session)| -> Result<()> {
        while has_time() && guess_next_stretch(&workspace.ledger, session)? == Remaining::More {
            progress.set(done);
        }
        progress.set(done + 1);
        Ok(())
    });
    match outcome {
        Err(error) if error.fault != Fault::Damage => {
            workspace.warn(error);
            Ok(())
        }
        outcome => outcome,
    }
}

/// The guesses for a thread, taken from the ledger where it has them. From the turns before the
/// thread's start, it includes only the rules that still hold and the corrected quotes.
pub fn of_thread(ledger: &Ledger, thread: &Thread) -> Result<Vec<Guess>> {
    let (session, since) = (&thread.session, thread.since.unwrap_or(Time::FIRST));
    // A fork's parent may have been read since the fork was.
    let is_fork = thread.messages.first().is_some_and(|first| first.session != *session);
    // A forgotten guess is not stored, yet it may be all that shows a quote to have been corrected.
    let began = thread.messages.first().map_or(Time::LAST, |first| first.at);
    let is_whole = !is_fork && !ledger.has_forgotten_since(began)?;
    let found = match is_whole && ledger.is_guessed(session, VERSION)? {
        true => ledger.guesses_as_found(session, since)?,
        false => unread(ledger, detect::guesses(thread))?,
    };
    let earlier = ledger.instructions_before(session, since, true, EARLIER_RULES)?;
    Ok([ledger.corrected_quotes_before(session, since)?, earlier, found].concat())
}

/// Drops guesses from messages that a model has read, since its findings replace them.
fn unread(ledger: &Ledger, guesses: Vec<Guess>) -> Result<Vec<Guess>> {
    let mut unread = Vec::new();
    for guess in guesses {
        let read_to =
            ledger.distilled_to(guess.identity.session.as_ref().unwrap_or(&guess.session))?;
        unread.extend(guess.line.is_none_or(|line| line > read_to).then_some(guess));
    }
    Ok(unread)
}

/// How much of a session the word rules have still to read.
#[derive(PartialEq)]
enum Remaining {
    More,
    Nothing,
}

fn guess_next_stretch(ledger: &Ledger, session: &str) -> Result<Remaining> {
    // Reading comes before the lock, so that other writers get in between one stretch and the next.
    let version = ledger.outside_version()?;
    let read = Stretch::read(ledger, session)?;
    ledger.transaction(|| match ledger.outside_version()? == version {
        true => read.store(ledger, session),
        false => Stretch::read(ledger, session)?.store(ledger, session),
    })
}

/// What replaces a session's questions and its instructions, each from some time on.
struct Stretch {
    questions: (Time, Vec<Guess>),
    instructions: (Time, Vec<Guess>),
    last_prompt: Option<Time>,
    is_last: bool,
}

impl Stretch {
    fn read(ledger: &Ledger, session: &str) -> Result<Self> {
        let read_to = ledger.guessed_to(session, VERSION)?.unwrap_or(Time::FIRST);
        let until = ledger.turns_on(session, read_to, STRETCH)?;
        let since = ledger.turns_back(session, read_to, OVERLAP)?.unwrap_or(Time::FIRST);
        let read_to = if since == Time::FIRST { since } else { read_to };
        let thread = ledger.messages_in(session, since, until.unwrap_or(Time::LAST))?;

        let after = Time(read_to.0 + 1);
        let mut earlier =
            ledger.instructions_before(session, after, false, INSTRUCTIONS_IN_REACH)?;
        let mut first = Time::FIRST;
        if let Some(oldest) = earlier.first().filter(|_| earlier.len() == INSTRUCTIONS_IN_REACH) {
            // The limit may have cut that prompt's instructions in two.
            first = Time(oldest.at.0 + 1);
            earlier.retain(|guess| guess.at >= first);
        }
        let prompts = thread.messages.iter().filter(|message| message.role == Role::Prompt);
        Ok(Self {
            questions: (since, detect::questions(&thread)),
            instructions: (first, detect::instructions_after(earlier, &thread, read_to)),
            last_prompt: until.or(prompts.map(|prompt| prompt.at).max()),
            is_last: until.is_none(),
        })
    }

    fn store(self, ledger: &Ledger, session: &str) -> Result<Remaining> {
        let (since, mut questions) = self.questions;
        let mut times_before = HashMap::new();
        for Guess { identity, .. } in questions.iter_mut().filter(|_| since != Time::FIRST) {
            let nth = |repeat| Identity { repeat, ..identity.clone() }.id();
            let times = times_before.entry(nth(0)).or_insert(0);
            while ledger.was_guessed(nth(*times), session, since)? {
                *times += 1;
            }
            identity.repeat += *times;
        }
        ledger.replace_guesses(session, Kind::Question, since, &unread(ledger, questions)?)?;

        let ((since, found), mut instructions) = (self.instructions, Vec::new());
        for guess in found {
            let id = guess.identity.id();
            if since == Time::FIRST || !ledger.was_guessed(id, session, since)? {
                instructions.push(guess);
            } else if guess.status == Status::Active {
                ledger.revive_guess(id, session)?;
            }
        }
        ledger.replace_guesses(session, Kind::Constraint, since, &unread(ledger, instructions)?)?;
        ledger.note_guessed(session, VERSION, self.last_prompt, self.is_last)?;
        Ok(if self.is_last { Remaining::Nothing } else { Remaining::More })
    }
}
