//! Records sessions from the clients' transcripts.

use super::Workspace;
use crate::error::Result;

/// Catches up with the transcript of the workspace's session, if it has one and capture is on.
pub fn current(_workspace: &Workspace) -> Result<()> {
    Ok(())
}
