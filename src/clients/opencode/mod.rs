//! OpenCode. Versions 1 and 2 share a command, folders and a database, and little else.

mod database;
mod hooks;
mod rows;
mod sessions;
mod setup;
mod transcript;
mod words;

use std::path::PathBuf;

use super::shared::{About, Client};
use crate::project::homes;

pub struct OpenCode;

impl Client for OpenCode {
    fn about(&self) -> &'static About {
        &About {
            id: "opencode",
            name: "OpenCode",
            command: "opencode",
            reopen: "opencode --session",
            project_folder: ".opencode",
            instructions: &["AGENTS.md"],
            session_variables: &["OPENCODE_SESSION_ID"],
            session_keys: &["ai.opencode/sessionID"],
            steers_summary: true,
            keeps_prompts: false,
        }
    }

    fn home(&self) -> Option<PathBuf> {
        homes::variable("OPENCODE_CONFIG_DIR").or_else(|| folder("XDG_CONFIG_HOME", ".config"))
    }
}

/// OpenCode follows the XDG layout on every system.
fn folder(variable: &str, usual: &str) -> Option<PathBuf> {
    Some(homes::variable(variable).or_else(|| Some(homes::home()?.join(usual)))?.join("opencode"))
}
