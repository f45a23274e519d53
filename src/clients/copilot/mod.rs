//! GitHub Copilot CLI.

mod compaction;
mod hooks;
mod rows;
mod sessions;
mod setup;
mod transcript;

use std::path::PathBuf;

use super::shared::{About, Client};
use crate::project::homes;

pub struct Copilot;

impl Client for Copilot {
    fn about(&self) -> &'static About {
        &About {
            id: "copilot",
            name: "Copilot CLI",
            command: "copilot",
            reopen: "copilot --resume",
            project_folder: ".github",
            instructions: &["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
            session_variables: &["COPILOT_AGENT_SESSION_ID"],
            session_keys: &[],
            steers_summary: false,
            keeps_prompts: true,
        }
    }

    fn home(&self) -> Option<PathBuf> {
        homes::variable("COPILOT_HOME").or_else(|| Some(homes::home()?.join(".copilot")))
    }
}
