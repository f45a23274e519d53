//! The daily backup, which nobody has to ask for and nobody waits for.

use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::model::Time;
use crate::project::Project;
use crate::store::Copies;
use crate::workspace::Workspace;

/// Copying this much takes about as long as starting another process to do it.
const SMALL_BYTES: u64 = 1 << 20;

/// Sees to today's backup. Once that is made or under way, this costs a look at a file or two.
pub fn if_due(workspace: &Workspace) {
    if workspace.ledger.copies().is_some_and(|copies| copies.claim(&Time::now().date())) {
        let is_small = workspace.ledger.bytes().is_ok_and(|bytes| bytes <= SMALL_BYTES);
        workspace.tolerate(if is_small { take(workspace) } else { delegate(&workspace.project) });
    }
}

pub fn take(workspace: &Workspace) -> Result<()> {
    let Some(copies) = workspace.ledger.copies() else { return Ok(()) };
    let _lock = copies.lock(workspace.caller.lock_timeout())?;
    workspace.ledger.back_up(&Time::now().date())
}

/// Has a ledger of an older format backed up, migrated and indexed again, as any command does on
/// opening it.
pub fn upgrade(project: &Project) -> Result<()> {
    // One that fails, as on a full disk, is tried again a minute later at the soonest.
    let minute = Time::now().0 / 60_000;
    let is_first = Copies(&project.ledger_dir).claim(&format!("upgrade-{minute}"));
    if is_first { delegate(project) } else { Ok(()) }
}

/// Starts `ledger doctor --back-up`, which outlives this process and holds none of its pipes.
fn delegate(project: &Project) -> Result<()> {
    let started = std::env::current_exe().and_then(|program| {
        let mut command = Command::new(program);
        command.args(["doctor", "--back-up"]).current_dir(&project.root);
        command.env("LEDGER_DIR", &project.ledger_dir);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
    let mut child = started.map_err(|error| {
        Error::failed(format!("cannot start the backup: {error}")).caused_by(error)
    })?;
    // A server that runs for days must not collect finished children.
    std::thread::spawn(move || child.wait());
    Ok(())
}
