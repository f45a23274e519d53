//! `auto_distill`: the run that a hook starts and nobody waits for, with its cap and its back-off.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use chrono::TimeDelta;

use super::budget::{self, Reservation};
use super::{Plan, Supervisor, health};
use crate::app::{App, Fresh};
use crate::error::{Error, Fault, Result};
use crate::model::Time;
use crate::project::{Config, Project};
use crate::store::Failures;
use crate::workspace::Workspace;

const FIRST_WAIT: TimeDelta = TimeDelta::minutes(15);

/// Starts a detached run, if the person has turned that on. It finds for itself which sessions
/// have ended or long been idle, so a hook calls this when one starts and when one ends.
pub fn start(workspace: &Workspace, config: &Config) -> Result<()> {
    if !config.auto_distill || is_waiting(workspace.ledger.failures(None)?) {
        return Ok(());
    }
    let started = std::env::current_exe().and_then(|us| in_background(&us, &workspace.project));
    started.map_err(|error| Error::failed(format!("cannot start to distill: {error}")))
}

#[cfg(unix)]
fn in_background(program: &Path, project: &Project) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut command = Command::new("nice");
    command.arg(program).args(["distill", "--auto"]).current_dir(&project.root);
    command.env("LEDGER_DIR", &project.ledger_dir).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

/// The standard library would hand the run every handle of the hook's, whatever its own streams
/// are, and the client would wait for the hook's stdout to close.
#[cfg(windows)]
fn in_background(program: &Path, project: &Project) -> io::Result<()> {
    use winsafe::{CreateProcess, STARTUPINFO, co};

    let (program, root) = (program.to_string_lossy(), project.root.to_string_lossy());
    let (line, inherits_handles) = (format!("\"{program}\" distill --auto"), false);
    let run = CreateProcess(
        Some(&program),
        Some(&line),
        None,
        None,
        inherits_handles,
        co::CREATE::NO_WINDOW,
        // Empty for the hook's own environment, `LEDGER_DIR` included.
        &[],
        Some(&root),
        &mut STARTUPINFO::default(),
    );
    let run = run.map_err(|code| io::Error::from_raw_os_error(code.raw() as i32))?;
    run.hProcess.SetPriorityClass(co::PRIORITY_CLASS::BELOW_NORMAL).ok();
    Ok(())
}

/// The detached run. What goes wrong with a call is kept for `doctor`.
pub fn run(app: &mut App, stop: &AtomicBool) -> Result<()> {
    let config = Config::load(&app.project)?;
    if !config.auto_distill || budget::spent_today()? >= config.distill_tokens_per_day {
        return Ok(());
    }
    let mut plan = app.read(Fresh::LEDGER, |workspace| Plan::of(workspace, &[], None))?;
    health::remember_unsent(&app.project, &plan);
    // One client that is gone must not hold the others back; `doctor` names it.
    plan.jobs.retain(|job| job.model.locate().is_ok());
    match super::run(app, &plan, &mut Limits::default(), stop) {
        // An earlier run is still at it, and the next hook starts another.
        Err(error) if error.fault == Fault::Busy => Ok(()),
        outcome => outcome.map(drop),
    }
}

#[derive(Default)]
struct Limits {
    has_begun: bool,
    is_over: bool,
    /// For the call that is under way.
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
