//! The operations behind the commands, the hooks and the MCP tools. No printing and no SQL.

pub mod audit;
pub mod backup;
mod beside;
pub mod brief;
pub mod capture;
pub mod export;
pub mod files;
pub mod forget;
pub mod guesses;
pub mod handoff;
pub mod import;
pub mod instructions;
mod intake;
pub mod items;
pub mod lifecycle;
pub mod log;
pub mod lookup;
pub mod notepad;
pub mod query;
pub mod questions;
pub mod repair;
pub mod session_files;
pub mod show;
pub mod statement;
pub mod status;
mod summary_block;
pub mod sweep;
pub mod sync;
pub mod views;
mod workspace;

pub use workspace::Workspace;
