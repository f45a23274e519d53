//! `auto_distill`: the run that a hook starts and nobody waits for, with its cap and its back-off.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;

use chrono::TimeDelta;

use super::{Plan, Supervisor};
use crate::app::{App, Fresh};
use crate::error::{Error, Fault, OnPath, Result};
use crate::model::Time;
use crate::project::{Config, disk, homes};
use crate::store::Failures;
use crate::workspace::Workspace;

const FIRST_WAIT: TimeDelta = TimeDelta::minutes(15);

/// Starts a detached run, if the person has turned that on. It finds for itself which sessions
/// have ended or long been idle, so a hook calls this when one starts and when one ends.
pub fn start(workspace: &Workspace, config: &Config) -> Result<()> {
    if !config.auto_distill || is_waiting(workspace.ledger.failures(None)?) {
        return Ok(());
    }
    let project = &workspace.project;
    let started = std::env::current_exe().and_then(|program| {
        let mut command = in_background(program);
        command.args(["distill", "--auto"]).current_dir(&project.root);
        command.env("LEDGER_DIR", &project.ledger_dir);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
    started.map(drop).map_err(|error| Error::failed(format!("cannot start to distill: {error}")))
}

#[cfg(unix)]
fn in_background(program: PathBuf) -> Command {
    let mut command = Command::new("nice");
    std::os::unix::process::CommandExt::process_group(command.arg(program), 0);
    command
}

#[cfg(windows)]
fn in_background(program: PathBuf) -> Command {
    const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let (mut command, flags) =
        (Command::new(program), BELOW_NORMAL_PRIORITY_CLASS | CREATE_NO_WINDOW);
    std::os::windows::process::CommandExt::creation_flags(&mut command, flags);
    command
}

/// The detached run. What goes wrong with a call is kept for `doctor`.
pub fn run(app: &mut App, stop: &AtomicBool) -> Result<()> {
    let config = Config::load(&app.project)?;
    if !config.auto_distill || spent_today()? >= config.distill_tokens_per_day {
        return Ok(());
    }
    let mut plan = app.read(Fresh::LEDGER, |workspace| Plan::of(workspace, &[], None))?;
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
}

impl Supervisor for Limits {
    fn allows(&mut self, workspace: &Workspace, session: &str, tokens: u64) -> Result<bool> {
        // Another run may have failed while this one waited its turn.
        self.is_over |= !self.has_begun && is_waiting(workspace.ledger.failures(None)?);
        self.has_begun = true;
        // Read each time, so that turning it off also stops a run that is under way.
        let config = Config::load(&workspace.project)?;
        let cap = if config.auto_distill { config.distill_tokens_per_day } else { 0 };
        if tokens > cap || is_waiting(workspace.ledger.failures(Some(session))?) {
            return Ok(false);
        }
        self.is_over |= spent_today()? + tokens > cap;
        Ok(!self.is_over)
    }

    /// One short line is appended, which the runs of several projects can do at once.
    fn spent(&mut self, tokens: u64) -> Result<()> {
        let (folder, today) = spending()?;
        disk::create_private_dir(&folder)?;
        for earlier in disk::entries(&folder).iter().filter(|file| **file != today) {
            std::fs::remove_file(earlier).ok();
        }
        let file = disk::private_file().append(true).open(&today);
        file.and_then(|mut file| file.write_all(format!("{tokens}\n").as_bytes()))
            .on_path("write", &today)
    }
}

/// The tokens that automatic runs have used today, in all of the person's projects.
pub fn spent_today() -> Result<u64> {
    let calls = disk::read_if_present(&spending()?.1)?.unwrap_or_default();
    Ok(calls.lines().flat_map(str::parse).fold(0, u64::saturating_add))
}

fn spending() -> Result<(PathBuf, PathBuf)> {
    let state = homes::user_state().ok_or_else(|| Error::failed("there is no home folder"))?;
    let folder = state.join("distill");
    Ok((folder.clone(), folder.join(Time::now().date())))
}

/// The wait doubles with each failure in a row, up to a day.
pub(super) fn next_try(failures: &Failures) -> Time {
    failures.at + (FIRST_WAIT * (1 << (failures.count - 1).min(7))).min(TimeDelta::days(1))
}

fn is_waiting(failures: Option<Failures>) -> bool {
    failures.is_some_and(|failures| Time::now() < next_try(&failures))
}
