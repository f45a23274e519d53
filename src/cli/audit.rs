mod report;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::Context;
use crate::app::Fresh;
use crate::audit::report::AuditReport;
use crate::audit::{self, page};
use crate::error::{Error, Result};
use crate::project::disk;

/// A page has a column for each, and a row for all that they had to keep.
const PAGE_COMPACTIONS: usize = 50;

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
    /// Also write the audit as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Audit the latest N compactions [default: 12, 50 with --html, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let wanted = args.id.as_deref();
    let latest = match (context.json, &args.html) {
        (true, _) => usize::MAX,
        (false, Some(_)) => PAGE_COMPACTIONS,
        (false, None) => report::COMPACTIONS,
    };
    let latest = args.limit.map_or(latest, NonZeroUsize::get);
    let report = match &args.transcript {
        Some(file) => audit::transcript(&context.path(file), wanted, latest)?,
        None => context
            .read(Fresh::EVERYTHING, |workspace| audit::project(workspace, wanted, latest))?,
    };
    if let Some(file) = &args.html {
        write_page(&context.path(file), &report)?;
    }
    let view = report::View { is_whole: wanted.is_some(), is_stored: args.transcript.is_none() };
    let wrote = args.html.map(|file| format!("\nWrote {}", file.display())).unwrap_or_default();
    context.print(&report, || view.render(&report) + &wrote)
}

fn write_page(path: &Path, report: &AuditReport) -> Result<()> {
    // `--html session.jsonl`, typed for `--transcript`, must not cost anyone their transcript.
    let is_named_as_page = path
        .extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)));
    if path.exists() && !(is_named_as_page && path.is_file()) {
        return Err(Error::input(format!("{} exists, and is not an HTML file", path.display()))
            .hint("give --html the name of the page to write, such as audit.html"));
    }
    disk::replace(path, page::render(report)?.as_bytes())
}
