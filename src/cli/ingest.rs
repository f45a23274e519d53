use std::path::PathBuf;

use super::Context;
use crate::capture::{Ingest, Tally};
use crate::error::Result;
use crate::text::counted;

/// Read past sessions into the ledger
///
/// Keeps your messages, the agent's closing messages, the names of the files it wrote, and each
/// compaction's summary. Reading a transcript again adds only what is new.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger ingest\n  ledger ingest ~/Downloads/session.jsonl")]
pub struct Args {
    /// Transcripts, or folders of them [default: all of this project's]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let paths: Vec<_> = args.paths.iter().map(|path| context.path(path)).collect();
    let tally = context.with_app(|app| {
        let ingest = match paths.is_empty() {
            true => Ingest::of_project(app),
            false => Ingest::of_paths(&paths)?,
        };
        app.ingest(&ingest)
    })?;
    context.print(&tally, || match (tally.transcripts, paths.is_empty()) {
        (0, true) => "No past sessions of this project were found. \
                      `ledger ingest PATH` reads transcripts from anywhere."
            .to_owned(),
        (0, false) => "No transcripts (.jsonl files) were found there.".to_owned(),
        _ => summary(&tally),
    })
}

pub fn summary(tally: &Tally) -> String {
    let damaged = match tally.damaged {
        0 => String::new(),
        lines => format!(" Skipped {}.", counted(lines as usize, "damaged line")),
    };
    let unknown = match tally.unknown {
        0 => String::new(),
        rows => format!(" Skipped {} of unknown type.", counted(rows as usize, "row")),
    };
    format!(
        "Read {}: {}.{damaged}{unknown}",
        counted(tally.transcripts, "transcript"),
        tally.found()
    )
}
