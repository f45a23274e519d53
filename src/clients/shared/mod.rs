//! The trait that a client implements, and what several clients have in common.

mod check;
mod events;
mod fill;
pub mod json;
pub mod jsonl;
mod lines;
pub mod one_shot;
pub mod parse_state;
pub mod paths;
pub mod permission;
mod place;
pub mod program;
pub mod rewind;
mod sessions;
pub mod settings;
mod setup;
pub mod skills;
pub mod speaker;
mod summary;
pub mod touched;
pub mod wire;

use std::path::PathBuf;

use crate::project::Project;
pub use check::{Check, Health};
pub use events::{Event, Evidence, Failure, HookCall, Hooks, Payload, Reply, Start, Stop, ToolUse};
pub use fill::{Fill, last_fill, last_in};
pub use parse_state::fork;
pub use place::Place;
pub use program::Program;
pub use sessions::{Cursor, Reader, Sessions, Stamp};
pub use setup::{HooksFile, Installation, SettingsFile, Setup, edited};
pub use summary::bare_summary;

/// A program that runs a coding agent.
pub trait Client: Hooks + Sessions + Setup + Sync {
    fn about(&self) -> &'static About;

    /// The user's folder of its settings.
    fn home(&self) -> Option<PathBuf>;

    /// Whether a hook's environment says that a program is running the client, as with `-p`.
    fn is_scripted(&self) -> bool {
        false
    }

    /// Whether its sandbox keeps the agent's shell from writing to the ledger.
    fn has_read_only_shell(&self) -> bool {
        false
    }

    /// Where it keeps what its agent has learnt about a project.
    fn memory_folder(&self, _project: &Project) -> Option<PathBuf> {
        None
    }

    /// How it serves as the model for `ledger distill`, if it can.
    fn one_shot(&self) -> Option<&dyn one_shot::OneShot> {
        None
    }
}

pub struct About {
    /// Its name after `--client`, and in JSON.
    pub id: &'static str,
    pub name: &'static str,
    /// The command that starts it.
    pub command: &'static str,
    /// The command that takes a past session up again, before the session's id.
    pub reopen: &'static str,
    /// The folder of its settings in a project.
    pub project_folder: &'static str,
    /// The files and folders of standing instructions that it reads in a project, the usual one
    /// first. It reads those of the same names in its own folder too.
    pub instructions: &'static [&'static str],
    /// The variables that name the session in its agent's shell.
    pub session_variables: &'static [&'static str],
    /// The keys that name the session in the metadata of an MCP call.
    pub session_keys: &'static [&'static str],
    /// Whether what a hook says before a compaction reaches the summariser.
    pub steers_summary: bool,
    /// Whether the person's prompts are carried through a compaction word for word.
    pub keeps_prompts: bool,
}
