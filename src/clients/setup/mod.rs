//! Setting a client up: its hooks, skills, permissions and MCP server, and taking them out again.

pub mod checks;
mod codex_config;
mod place;
mod plan;
#[cfg(test)]
mod plugin;
mod program;
mod receipt;
mod settings;
mod skills;

pub use place::{Caller, Client, Place};
pub use plan::{Change, Plan};
pub use program::Program;
