//! Has a model read ended sessions and their summaries, and records what it finds. This is the
//! only place that calls a model, and it does so only when the person has asked.

pub mod auto;
mod budget;
mod call;
mod earlier;
mod health;
mod known;
mod model;
mod plan;
mod process;
mod record;
mod request;
pub mod route;
pub mod rules;
mod summaries;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::app::{App, Fresh};
use crate::error::{Error, Fault, Result};
use crate::model::{Id, Item};
use crate::project::disk;
use crate::sweep::document::{Finding, Subject, findings};
use crate::workspace::Workspace;
use call::{CallOutcome, ModelCaller};
pub use health::{Usage, check, remember_unsent, usage};
pub use plan::{Job, Plan, Unsent, unread_sessions};
use request::Part;

/// After this many unusable replies in a row, a model is not asked again in that run.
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
    /// The error of each session that could not be read.
    pub faults: Vec<Error>,
}

/// Approves each call of a run, and is told of its progress.
pub trait Supervisor {
    /// Called before each call, with its estimated tokens. If it returns true, `spent` follows.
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
    // Check that the ledger is writable before spending any tokens.
    app.transaction(|_| Ok(()))?;

    let mut run =
        Run { app, caller: ModelCaller { supervisor, stop, tokens: 0 }, tally: Tally::default() };
    let mut strikes = HashMap::new();
    for job in &plan.jobs {
        let strikes = strikes.entry(job.model.key()).or_insert(0);
        if *strikes >= MOST_NONSENSE || stop.load(Ordering::Relaxed) {
            continue;
        }
        match run.session(job)? {
            CallOutcome::Read(()) => (*strikes, run.tally.sessions) = (0, run.tally.sessions + 1),
            CallOutcome::Left => {}
            CallOutcome::Nonsense(fault) => {
                *strikes += 1;
                run.tally.faults.push(fault);
            }
            // An expired sign-in or a rate limit would fail every other session too.
            CallOutcome::Failed(fault) => {
                *strikes = MOST_NONSENSE;
                run.tally.faults.push(fault);
            }
        }
        run.caller.supervisor.progress(&run.tally);
    }
    run.app.refresh_views();
    Ok(Tally { tokens: run.caller.tokens, ..run.tally })
}

struct Run<'a> {
    app: &'a mut App,
    caller: ModelCaller<'a>,
    tally: Tally,
}

impl Run<'_> {
    fn session(&mut self, job: &Job) -> Result<CallOutcome<()>> {
        let (mut outcome, mut after) = (CallOutcome::Left, job.starts_after(&self.app.ledger)?);
        // Queued first, so that a run which stops after the last message leaves them for the next.
        let summaries = summaries::unjudged(&self.app.ledger, &job.session, job.is_again)?;
        self.app.transaction(|writer| {
            summaries.iter().try_for_each(|(summary, _)| writer.ledger.queue_summary(*summary))
        })?;
        // Split again each time, since a message may be forgotten while an earlier part is read.
        while let Some(part) = self.next_part(job, after)? {
            outcome = self.part(job, &part)?;
            if !matches!(outcome, CallOutcome::Read(())) {
                return Ok(outcome);
            }
            after = part.last_line;
        }
        for (summary, _) in summaries {
            outcome = self.summary(job, summary)?;
            if !matches!(outcome, CallOutcome::Read(())) {
                break;
            }
        }
        Ok(outcome)
    }

    /// A reply with no verdict is not retried: the word rules judge that summary instead.
    fn summary(&mut self, Job { session, model, .. }: &Job, id: Id) -> Result<CallOutcome<()>> {
        let mut verdicts = Vec::new();
        let request = summaries::request(self.app, session, id)?;
        if let Some(request) = request.filter(summaries::Request::is_worth_a_call) {
            let read = |reply: &str| request.verdicts(reply);
            verdicts = match self.caller.ask(self.app, session, model, &request.text, read)?.read()
            {
                Ok(verdicts) => verdicts,
                Err(unread) => return Ok(unread),
            };
            if verdicts.is_empty() {
                let message = format!("`{}` gave no verdict on summary {id}", model.program);
                let hint = format!("`ledger distill {session}` asks again");
                self.app.warn(Error::failed(message).hint(hint));
            }
        }
        self.app.transaction(|writer| writer.ledger.set_verdicts(id, &verdicts))?;
        Ok(CallOutcome::Read(()))
    }

    fn next_part(&self, job: &Job, after: u64) -> Result<Option<Part>> {
        let parts = request::parts(self.app, &job.session, after)?;
        Ok(parts.into_iter().find(|part| part.is_worth_a_call))
    }

    fn part(&mut self, Job { session, model, .. }: &Job, part: &Part) -> Result<CallOutcome<()>> {
        let request = part.request(self.app, &model.key())?;
        let read = |reply: &str| takeable(findings(reply)?, part, &request.listed);
        let found = match self.caller.ask(self.app, session, model, &request.text, read)?.read() {
            Ok(found) => found,
            Err(unread) => return Ok(unread),
        };
        let (recorded, _) = self.app.commit(Fresh::AS_IT_IS, &[], |writer| {
            record::record(writer, part, &request, &found)
        })?;
        self.tally.saved.extend(recorded.saved);
        self.tally.restated += recorded.restated;
        self.tally.superseded += recorded.superseded;
        self.tally.answered += recorded.answered;
        Ok(CallOutcome::Read(()))
    }
}

/// Keeps the findings that cite this request. If there are findings but none does, that is an
/// error, so that it is not mistaken for "nothing found".
fn takeable(found: Vec<Finding>, part: &Part, listed: &[Item]) -> Result<Vec<Finding>> {
    let is_listed = |typed: &str| {
        Id::starting_with(typed).is_ok_and(|ids| listed.iter().any(|item| ids.contains(&item.id)))
    };
    let is_takeable = |finding: &Finding| {
        let is_shown = part.messages.iter().any(|said| said.line == finding.line);
        // A line number between two messages is the model's mistake, which its quote can correct.
        let is_slip = finding.line <= Some(part.last_line) && !finding.quote.is_empty();
        let has_source = finding.line.is_none() || is_shown || is_slip;
        match &finding.subject {
            // Nothing is lost with a finding that is already on record.
            Subject::New(draft) => has_source || listed.iter().any(|item| item.text == draft.text),
            Subject::Restated(id) | Subject::Answered(id) => has_source && is_listed(id),
        }
    };
    if found.is_empty() || found.iter().any(is_takeable) {
        return Ok(found);
    }
    Err(Error::input("only findings about lines or items that it was not shown")
        .hint("nothing was recorded, and the session stays unread"))
}
