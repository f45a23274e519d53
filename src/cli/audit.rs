mod report;

use std::path::PathBuf;

use super::Context;
use crate::error::Result;
use crate::work::audit;

/// Show what each compaction kept and lost
///
/// Sets every summary against the instructions, open questions, items and files that its session
/// had by then. It needs no set-up: with no ledger, it reads this project's transcripts and
/// creates nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger audit\n  ledger audit b20e91f3\n  \
                        ledger audit --transcript session.jsonl --html audit.html")]
pub struct Args {
    /// A compaction to show in full, or a session to show alone
    id: Option<String>,
    /// Audit this transcript instead of the project, and store nothing
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let wanted = args.id.as_deref();
    let report = match &args.transcript {
        Some(file) => audit::transcript(&context.path(file), wanted)?,
        None => context.work(|workspace| audit::project(workspace, wanted))?,
    };
    let view = report::View { is_whole: wanted.is_some(), is_stored: args.transcript.is_none() };
    context.print(&report, || view.render(&report))
}
