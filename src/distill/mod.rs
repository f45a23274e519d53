//! Has a model read ended sessions, one call each, and records what it finds. This is the only
//! place that calls a model, and it does so only when the person has asked.

pub mod auto;
mod health;
mod known;
mod model;
mod plan;
mod record;
mod request;
pub mod rules;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::app::{App, Fresh};
use crate::error::{Error, Fault, Result};
use crate::model::Item;
use crate::project::disk;
use crate::sweep::document::findings;
use crate::text::{clean, clip};
use crate::workspace::Workspace;
pub use health::{Usage, check, usage};
pub use plan::{Job, Plan};
use request::{Part, tokens};

/// A model that talks nonsense this many times in a row is not asked again in that run.
const MOST_NONSENSE: usize = 3;

/// What a run found, and what it used.
#[derive(Default)]
pub struct Tally {
    pub sessions: usize,
    pub saved: Vec<Item>,
    pub restated: usize,
    pub superseded: usize,
    pub answered: usize,
    pub tokens: u64,
    /// Why each session that was tried in vain is still unread.
    pub faults: Vec<Error>,
}

/// Whoever has a say in a run.
pub trait Supervisor {
    /// Asked before each call, with about what it will use.
    fn allows(&mut self, _workspace: &Workspace, _session: &str, _tokens: u64) -> Result<bool> {
        Ok(true)
    }

    /// Told after each call.
    fn spent(&mut self, _tokens: u64) -> Result<()> {
        Ok(())
    }

    /// Told after each session.
    fn progress(&mut self, _tally: &Tally) {}
}

/// How one part went.
enum Outcome {
    Read,
    /// It was not allowed, or the run was stopped.
    Left,
    /// The program worked, but its reply was of no use.
    Nonsense(Error),
    Failed(Error),
}

/// Carries out a plan until `stop` is set. Each part is committed as soon as it has been read.
pub fn run(
    app: &mut App,
    plan: &Plan,
    supervisor: &mut dyn Supervisor,
    stop: &AtomicBool,
) -> Result<Tally> {
    if plan.jobs.is_empty() {
        return Ok(Tally::default());
    }
    if !app.ledger.is_stored() {
        app.create_ledger()?;
        app.catch_up(Fresh::HISTORY, &[])?;
    }
    let lock = disk::lock(&app.project.ledger_dir.join("distill.lock"), app.caller.lock_timeout());
    let _only_run = lock.map_err(|error| match error.fault {
        Fault::Busy => Error::busy("another `ledger distill` is at work on this project"),
        _ => error,
    })?;
    // Nothing is spent on findings that could not be kept.
    app.transaction(|_| Ok(()))?;

    let mut run = Run { app, supervisor, stop, tally: Tally::default() };
    let mut strikes = HashMap::new();
    for job in &plan.jobs {
        let strikes = strikes.entry(&job.model.program).or_insert(0);
        if *strikes >= MOST_NONSENSE || stop.load(Ordering::Relaxed) {
            continue;
        }
        match run.session(job)? {
            Outcome::Read => (*strikes, run.tally.sessions) = (0, run.tally.sessions + 1),
            Outcome::Left => {}
            Outcome::Nonsense(fault) => {
                *strikes += 1;
                run.tally.faults.push(fault);
            }
            // A lapsed sign-in or a rate limit would meet every other session too.
            Outcome::Failed(fault) => {
                *strikes = MOST_NONSENSE;
                run.tally.faults.push(fault);
            }
        }
        run.supervisor.progress(&run.tally);
    }
    run.app.refresh_views();
    Ok(run.tally)
}

struct Run<'a> {
    app: &'a mut App,
    supervisor: &'a mut dyn Supervisor,
    stop: &'a AtomicBool,
    tally: Tally,
}

impl Run<'_> {
    fn session(&mut self, job: &Job) -> Result<Outcome> {
        // Another run may have read on since the plan was made.
        let read_to = self.app.ledger.distilled_to(&job.session)?;
        let (mut outcome, mut after) = (Outcome::Left, if job.is_named { 0 } else { read_to });
        // Cut afresh each time, since a message may be forgotten while an earlier part is read.
        while let Some(part) = self.next_part(job, after)? {
            outcome = self.part(job, &part)?;
            if !matches!(outcome, Outcome::Read) {
                break;
            }
            after = part.last_line;
        }
        Ok(outcome)
    }

    fn next_part(&self, job: &Job, after: u64) -> Result<Option<Part>> {
        let parts = request::parts(self.app, &job.session, after)?;
        Ok(parts.into_iter().find(|part| part.is_worth_a_call))
    }

    fn part(&mut self, Job { session, model, .. }: &Job, part: &Part) -> Result<Outcome> {
        let request = part.request(self.app)?;
        let sent = tokens(&request.text) + model.overhead();
        if !self.supervisor.allows(self.app, session, sent)? {
            return Ok(Outcome::Left);
        }
        let reply = match model.call(&request.text, self.stop) {
            Ok(Some(reply)) => reply,
            Ok(None) => return Ok(Outcome::Left),
            Err(fault) => return self.note(session, 0, fault).map(Outcome::Failed),
        };
        let used = reply.tokens.unwrap_or(sent + tokens(&reply.text));
        self.tally.tokens += used;
        self.supervisor.spent(used)?;
        let Some(found) = findings(&reply.text) else {
            let (program, start) = (&model.program, clip(&clean(&reply.text), 80));
            let fault =
                Error::failed(format!("`{program}` gave a reply that makes no sense: {start}"));
            return self.note(session, used, fault).map(Outcome::Nonsense);
        };
        let (recorded, _) = self.app.commit(Fresh::AS_IT_IS, &[], |writer| {
            writer.ledger.record_call(session, used, None)?;
            record::record(writer, part, &request.listed, &found)
        })?;
        self.tally.saved.extend(recorded.saved);
        self.tally.restated += recorded.restated;
        self.tally.superseded += recorded.superseded;
        self.tally.answered += recorded.answered;
        Ok(Outcome::Read)
    }

    /// Keeps a fault for `doctor`, and for the wait before the next try.
    fn note(&self, session: &str, tokens: u64, fault: Error) -> Result<Error> {
        self.app.transaction(|writer| {
            writer.ledger.record_call(session, tokens, Some(&fault.message))
        })?;
        Ok(fault)
    }
}
