//! The code of the `ledger` program. ARCHITECTURE.md is the map.
//!
//! This library promises nothing: any release may change any of it. It exists for the binary, the
//! benchmark and the fuzz targets. Programs should use the commands, the MCP tools or the SQL views.

mod app;
mod audit;
mod backup;
mod branches;
mod brief;
mod capture;
pub mod cli;
pub mod clients;
pub mod detect;
mod distill;
pub mod error;
pub mod export;
mod forget;
mod gate;
pub mod guard;
mod handoff;
mod hook;
pub mod import;
mod install;
mod instructions;
mod items;
mod lifecycle;
mod mcp;
pub mod model;
mod progress;
mod project;
mod questions;
mod recall;
mod repair;
mod search;
mod standing;
mod status;
mod store;
pub mod sweep;
mod sync;
pub mod text;

pub mod views;
mod workspace;
