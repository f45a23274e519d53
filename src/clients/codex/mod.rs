//! Codex CLI.

mod approval;
mod config;
mod hooks;
mod one_shot;
mod sessions;
mod setup;
mod transcript;

use std::path::PathBuf;

use super::shared::one_shot::OneShot;
use super::shared::{About, Client};
use crate::project::homes;

pub struct Codex;

impl Client for Codex {
    fn about(&self) -> &'static About {
        &About {
            id: "codex",
            name: "Codex",
            command: "codex",
            reopen: "codex resume",
            project_folder: ".codex",
            instructions: &["AGENTS.md"],
            // A subagent has a thread of its own, in its parent's session.
            session_variables: &["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
            session_keys: &["sessionId", "threadId"],
            steers_summary: false,
            keeps_prompts: false,
        }
    }

    fn has_read_only_shell(&self) -> bool {
        true
    }

    fn one_shot(&self) -> Option<&dyn OneShot> {
        Some(self)
    }

    fn home(&self) -> Option<PathBuf> {
        homes::variable("CODEX_HOME").or_else(|| Some(homes::home()?.join(".codex")))
    }
}
