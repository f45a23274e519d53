//! `ledger` keeps what a coding agent's compaction drops. ARCHITECTURE.md is the map.

mod cli;
mod clients;
mod error;
mod formats;
mod mcp;
mod model;
mod project;
mod store;
mod text;
mod transcripts;
mod work;

use std::process::ExitCode;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            cli::report("error", &error);
            ExitCode::from(error.exit_code())
        }
    }
}
