use super::{Context, output};
use crate::app::Fresh;
use crate::error::Result;
use crate::model::{Time, when};
use crate::search::sessions;

/// As many as a tall terminal shows.
const SCREENFUL: usize = 20;

/// List past sessions and what came of each, newest first
///
/// `ledger show SESSION` tells the story of one, and how to reopen it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger sessions --since yesterday")]
pub struct Args {
    /// Only those active since: 12h, 2w, yesterday, 2026-11-04
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// The most to list [default: a screenful, or all with --since or --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let since = args.since.map(|since| when::past(&since, Time::now())).transpose()?;
    let given = args.limit.or(since.map(|_| usize::MAX));
    let limit = context.limit(given, SCREENFUL).unwrap_or(usize::MAX);
    let mut listed = context.read(Fresh::HISTORY, |workspace| {
        sessions::list(workspace, since.unwrap_or_default(), limit.checked_add(1))
    })?;
    let has_more = listed.len() > limit;
    listed.truncate(limit);
    let look = output::look_within(given);
    context.print(&listed, || match since {
        _ if !listed.is_empty() => {
            look.list(String::new(), listed.iter().map(|session| session.render(&look)), has_more)
        }
        Some(since) => format!("No sessions since {}.", since.minute()),
        None => {
            "No sessions yet. `ledger ingest PATH` reads transcripts from elsewhere.".to_owned()
        }
    })
}
