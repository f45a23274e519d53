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
use call::{Caller, Outcome};
pub use health::{Usage, check, remember_unsent, usage};
pub use plan::{Job, Plan, Unsent, unread_sessions};
use request::Part;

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
    /// Asked before each call, with about what it will use. If it agrees, `spent` follows.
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
    // Nothing is spent on findings that could not be kept.
    app.transaction(|_| Ok(()))?;

    let mut run =
        Run { app, caller: Caller { supervisor, stop, tokens: 0 }, tally: Tally::default() };
    let mut strikes = HashMap::new();
    for job in &plan.jobs {
        let strikes = strikes.entry(job.model.key()).or_insert(0);
        if *strikes >= MOST_NONSENSE || stop.load(Ordering::Relaxed) {
            continue;
        }
        match run.session(job)? {
            Outcome::Read(()) => (*strikes, run.tally.sessions) = (0, run.tally.sessions + 1),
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
        run.caller.supervisor.progress(&run.tally);
    }
    run.app.refresh_views();
    Ok(Tally { tokens: run.caller.tokens, ..run.tally })
}

struct Run<'a> {
    app: &'a mut App,
    caller: Caller<'a>,
    tally: Tally,
}

impl Run<'_> {
    fn session(&mut self, job: &Job) -> Result<Outcome<()>> {
        // Another run may have read on since the plan was made.
        let read_to = self.app.ledger.distilled_to(&job.session)?;
        let (mut outcome, mut after) = (Outcome::Left, if job.is_again { 0 } else { read_to });
        // Queued first, so that a run which stops after the last message leaves them for the next.
        let summaries = summaries::unjudged(&self.app.ledger, &job.session, job.is_again)?;
        self.app.transaction(|writer| {
            summaries.iter().try_for_each(|(summary, _)| writer.ledger.queue_summary(*summary))
        })?;
        // Cut afresh each time, since a message may be forgotten while an earlier part is read.
        while let Some(part) = self.next_part(job, after)? {
            outcome = self.part(job, &part)?;
            if !matches!(outcome, Outcome::Read(())) {
                return Ok(outcome);
            }
            after = part.last_line;
        }
        for (summary, _) in summaries {
            outcome = self.summary(job, summary)?;
            if !matches!(outcome, Outcome::Read(())) {
                break;
            }
        }
        Ok(outcome)
    }

    /// A reply that holds no verdict is not paid for twice: the word rules judge that summary.
    fn summary(&mut self, Job { session, model, .. }: &Job, id: Id) -> Result<Outcome<()>> {
        let mut verdicts = Vec::new();
        let request = summaries::request(self.app, session, id)?;
        if let Some(request) = request.filter(summaries::Request::is_worth_a_call) {
            let read = |reply: &str| Ok(request.verdicts(reply));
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
        Ok(Outcome::Read(()))
    }

    fn next_part(&self, job: &Job, after: u64) -> Result<Option<Part>> {
        let parts = request::parts(self.app, &job.session, after)?;
        Ok(parts.into_iter().find(|part| part.is_worth_a_call))
    }

    fn part(&mut self, Job { session, model, .. }: &Job, part: &Part) -> Result<Outcome<()>> {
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
        Ok(Outcome::Read(()))
    }
}

/// Refuses findings of which none is about this request, so that they do not pass for "nothing".
fn takeable(found: Vec<Finding>, part: &Part, listed: &[Item]) -> Result<Vec<Finding>> {
    let is_listed = |typed: &str| {
        Id::starting_with(typed).is_ok_and(|ids| listed.iter().any(|item| ids.contains(&item.id)))
    };
    let is_takeable = |finding: &Finding| {
        let is_shown = part.messages.iter().any(|said| said.line == finding.line);
        // A line between two messages is a slip, which only a quote can put right.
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
