//! The daily backup, which nobody has to ask for and nobody waits for.

use crate::error::{Error, Result};
use crate::model::Time;
use crate::project::Project;
use crate::project::background::{self, Priority};
use crate::store::Copies;
use crate::workspace::Workspace;

/// Copying this much takes about as long as starting another process to do it.
const SMALL_BYTES: u64 = 1 << 20;

/// Makes today's backup if it is due. Otherwise this only looks at a file or two.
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

/// Leaves the backup to another process.
fn delegate(project: &Project) -> Result<()> {
    background::start(&["doctor", "--back-up"], project, Priority::Usual).map_err(|error| {
        Error::failed(format!("cannot start the backup: {error}")).caused_by(error)
    })
}
