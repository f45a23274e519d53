//! Records sessions from the clients' transcripts, reading only what is new.

mod batches;
pub mod drift;
mod early;
pub mod guesses;
mod ingest;
pub mod kept_out;
mod lineage;
pub mod locate;
mod reading;
mod starts;
pub mod topic;
pub mod visits;

use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::project::Config;
use crate::workspace::Workspace;
pub use early::hold_reply;
pub use ingest::{Ingest, Tally};

/// How far to take a transcript. The default is to its end.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    /// When to stop and leave the rest for next time. Every run makes some headway.
    pub deadline: Option<Instant>,
    /// Whether the session is known to have ended, so that its last words close their turn.
    pub has_ended: bool,
    /// What set off the compaction that has just happened, for a transcript that does not say.
    pub trigger: Option<&'static str>,
}

impl Extent {
    pub fn within(allowance: Duration) -> Self {
        Self { deadline: Some(Instant::now() + allowance), ..Self::default() }
    }

    fn is_spent(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Catches up with the transcript of the workspace's session, if it has one and capture is on.
pub fn current(workspace: &Workspace) -> Result<()> {
    let Some(session) = &workspace.session else { return Ok(()) };
    if Config::load(&workspace.project)?.capture
        && let Some(path) = locate::of_session(workspace, session)?
    {
        transcript(workspace, &path, Extent::default())?;
    }
    Ok(())
}

/// Catches up with all of the project's transcripts, if capture is on. It creates nothing: where
/// there is no ledger, they are read into the one in memory.
pub fn all(workspace: &Workspace) -> Result<()> {
    if Config::load(&workspace.project)?.capture {
        Ingest::of_project(workspace).read(workspace)?;
    }
    Ok(())
}

/// Catches up with a transcript and its subagents' files, and says whether it got to their ends.
/// A file that is not there yet holds nothing.
pub fn transcript(workspace: &Workspace, path: &Path, extent: Extent) -> Result<bool> {
    let worktrees = workspace.project.worktree_roots();
    let reading = reading::Reading::new(&workspace.ledger, &worktrees, extent);
    for file in crate::clients::with_subagents(path).iter() {
        if !reading.catch_up(file, &mut Tally::default())? {
            return Ok(false);
        }
    }
    Ok(true)
}
