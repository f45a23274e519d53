//! The few settings that people differ on. The project's file wins over the user's, but
//! only the user's can spend tokens or name a program to run.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml_edit::{DocumentMut, Item};

use super::{Project, disk, homes};
use crate::error::{Error, Result};

pub(super) const FILE: &str = "config.toml";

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
    /// Have a model read each session once it has ended.
    pub auto_distill: bool,
    /// The program and arguments that stand for that model; empty for the session's own client.
    pub distill_command: Vec<String>,
    /// The most that `auto_distill` may use in a day, in all projects together.
    pub distill_tokens_per_day: u64,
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
            auto_distill: false,
            distill_command: Vec::new(),
            distill_tokens_per_day: 200_000,
        }
    }
}

impl Config {
    /// The user's file, then the project's. The latter lies beside the ledger, not in the worktree,
    /// so that a cloned repository cannot change what is recorded.
    pub fn files(project: &Project) -> impl Iterator<Item = PathBuf> {
        user_file().into_iter().chain([project.ledger_dir.join(FILE)])
    }

    pub fn load(project: &Project) -> Result<Self> {
        let (mut config, mut settings) = (Self::default(), DocumentMut::new());
        for file in Self::files(project) {
            let Some(own) = read(&file)? else { continue };
            let is_users = Some(&file) == user_file().as_ref();
            let counted = own.iter().filter(|(key, value)| is_users || !is_users_alone(key, value));
            settings.extend(counted.map(|(key, value)| (key, value.clone())));
            config = toml_edit::de::from_document(settings.clone())
                .map_err(|error| fault(&file, &error))?;
        }
        // No conversation goes into the global ledger.
        config.capture &= !project.is_global();
        Ok(config)
    }

    pub fn user_has_set(key: &str) -> Result<bool> {
        let settings = user_file().map(|file| read(&file)).transpose()?.flatten();
        Ok(settings.is_some_and(|settings| settings.contains_key(key)))
    }

    /// Adds a setting that the user's file lacks, leaving the rest as it was; gives the file.
    pub fn set_for_user(key: &str, value: bool) -> Result<PathBuf> {
        let file = user_file().ok_or_else(|| Error::failed("there is no home folder"))?;
        let text = disk::read_for_editing(&file)?.unwrap_or_default();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
        disk::replace(&file, format!("{text}{gap}{key} = {value}{newline}").as_bytes())?;
        Ok(file)
    }
}

fn user_file() -> Option<PathBuf> {
    Some(homes::user_config()?.join(FILE))
}

/// An agent can write to a project's file, which may therefore only turn distilling off.
fn is_users_alone(key: &str, value: &Item) -> bool {
    match key {
        "auto_distill" => value.as_bool() == Some(true),
        "distill_command" | "distill_tokens_per_day" => true,
        _ => false,
    }
}

fn read(file: &Path) -> Result<Option<DocumentMut>> {
    let parse = |text: String| text.parse().map_err(|error| fault(file, &error));
    disk::read_if_present(file)?.map(parse).transpose()
}

fn fault(file: &Path, error: &dyn std::fmt::Display) -> Error {
    Error::input(format!("{}: {}", file.display(), error.to_string().trim_end()))
        .hint("mend that setting, or remove it to get the default")
}
