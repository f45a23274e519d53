//! The few settings that people differ on. The project's file wins over the user's.

use std::path::PathBuf;

use serde::Deserialize;
use toml_edit::DocumentMut;

use super::{Project, disk, homes};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Record sessions from the client's transcript.
    pub capture: bool,
    /// The most characters that a brief may take.
    pub brief_budget: usize,
    /// Hand the agent the items that bear on a prompt or a file.
    pub recall: bool,
    /// Suggest a sweep as the context nears compaction.
    pub nudge: bool,
    /// Ask the summariser for a closing block, and record it.
    pub summary_block: bool,
    /// Ask for a sweep after every automatic compaction.
    pub recovery_sweep: bool,
    /// Keep a compressed, unredacted copy of the transcript at each compaction.
    pub archive: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            capture: true,
            brief_budget: 8_000,
            recall: true,
            nudge: true,
            summary_block: true,
            recovery_sweep: false,
            archive: false,
        }
    }
}

impl Config {
    /// The user's file, then the project's. The latter lies beside the ledger, not in the worktree,
    /// so that a cloned repository cannot change what is recorded.
    pub fn files(project: &Project) -> impl Iterator<Item = PathBuf> {
        homes::user_config()
            .into_iter()
            .chain([project.ledger_dir.clone()])
            .map(|dir| dir.join("config.toml"))
    }

    pub fn load(project: &Project) -> Result<Self> {
        let (mut config, mut settings) = (Self::default(), DocumentMut::new());
        for file in Self::files(project) {
            let Some(text) = disk::read_if_present(&file)? else { continue };
            let fault = |error: &dyn std::fmt::Display| {
                Error::input(format!("{}: {}", file.display(), error.to_string().trim_end()))
                    .hint("mend that setting, or remove it to get the default")
            };
            let own: DocumentMut = text.parse().map_err(|error| fault(&error))?;
            settings.extend(own.iter().map(|(key, value)| (key, value.clone())));
            config =
                toml_edit::de::from_document(settings.clone()).map_err(|error| fault(&error))?;
        }
        Ok(config)
    }
}
