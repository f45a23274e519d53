//! `auto_distill`: the run that a hook starts and nobody waits for, with its cap and its back-off.

use std::sync::atomic::AtomicBool;

use chrono::TimeDelta;

use super::budget::{self, Reservation};
use super::{Plan, Supervisor, health};
use crate::app::{App, Fresh};
use crate::error::{Error, Fault, Result};
use crate::model::Time;
use crate::project::Config;
use crate::project::background::{self, Priority};
use crate::store::Failures;
use crate::workspace::Workspace;

const FIRST_WAIT: TimeDelta = TimeDelta::minutes(15);

/// Starts a detached run, if the person has turned that on. It finds for itself which sessions
/// have ended or long been idle, so a hook calls this when one starts and when one ends.
pub fn start(workspace: &Workspace, config: &Config) -> Result<()> {
    if !config.auto_distill || is_waiting(workspace.ledger.failures(None)?) {
        return Ok(());
    }
    let started = background::start(&["distill", "--auto"], &workspace.project, Priority::Low);
    started.map_err(|error| Error::failed(format!("cannot start to distill: {error}")))
}

/// The detached run. What goes wrong with a call is kept for `doctor`.
pub fn run(app: &mut App, stop: &AtomicBool) -> Result<()> {
    let config = Config::load(&app.project)?;
    if !config.auto_distill || budget::spent_today()? >= config.distill_tokens_per_day {
        return Ok(());
    }
    let mut plan = app.read(Fresh::LEDGER, |workspace| Plan::of(workspace, &[], None))?;
    health::remember_unsent(&app.project, &plan);
    // One missing client must not block the sessions of the others. `doctor` reports it.
    plan.jobs.retain(|job| job.model.locate().is_ok());
    match super::run(app, &plan, &mut Limits::default(), stop) {
        // An earlier run is still going. The next hook will start another.
        Err(error) if error.fault == Fault::Busy => Ok(()),
        outcome => outcome.map(drop),
    }
}

#[derive(Default)]
struct Limits {
    has_begun: bool,
    is_over: bool,
    /// The tokens reserved for the current call.
    reservation: Option<Reservation>,
}

impl Supervisor for Limits {
    fn allows(&mut self, workspace: &Workspace, session: &str, tokens: u64) -> Result<bool> {
        // Another run may have failed while this one waited its turn.
        self.is_over |= !self.has_begun && is_waiting(workspace.ledger.failures(None)?);
        self.has_begun = true;
        // Read each time, so that turning it off also stops a run that is under way.
        let config = Config::load(&workspace.project)?;
        let cap = if config.auto_distill { config.distill_tokens_per_day } else { 0 };
        if self.is_over || tokens > cap || is_waiting(workspace.ledger.failures(Some(session))?) {
            return Ok(false);
        }
        self.reservation = budget::reserve(tokens, cap)?;
        // A shorter session might still fit, but would be read out of order.
        self.is_over = self.reservation.is_none();
        Ok(!self.is_over)
    }

    fn spent(&mut self, tokens: u64) -> Result<()> {
        self.reservation.take().map_or(Ok(()), |reservation| reservation.settle(tokens))
    }
}

/// The wait doubles with each failure in a row, up to a day.
pub(super) fn next_try(failures: &Failures) -> Time {
    failures.at + (FIRST_WAIT * (1 << (failures.count - 1).min(7))).min(TimeDelta::days(1))
}

fn is_waiting(failures: Option<Failures>) -> bool {
    failures.is_some_and(|failures| Time::now() < next_try(&failures))
}
