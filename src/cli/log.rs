use super::Context;
use super::output::{FAINT, ID, fit, paint};
use crate::app::Fresh;
use crate::error::Result;
use crate::search::log::{self, Event, LogEntry};

/// List sweeps and compactions, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger log --limit 5")]
pub struct Args {
    /// The most entries to list [default: 30, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let entries = context
        .read(Fresh::HISTORY, |workspace| log::entries(workspace, context.limit(args.limit, 30)))?;
    context.print(&entries, || match entries.is_empty() {
        true => "No sweeps or compactions yet. `ledger ingest` reads this project's past sessions."
            .to_owned(),
        false => entries.iter().map(line).collect(),
    })
}

fn line(entry: &LogEntry) -> String {
    let (kind, detail) = match &entry.event {
        Event::Sweep { closed: Some(closed), .. } => ("closed", closed.clone()),
        Event::Sweep { goal, saved_count, updated_count, ended_count, partial, .. } => {
            let ended =
                if *ended_count > 0 { format!(", {ended_count} ended") } else { String::new() };
            let partial = if *partial { ", partial" } else { "" };
            let goal = if goal.is_empty() { String::new() } else { format!(": {goal}") };
            ("sweep", format!("{saved_count} saved, {updated_count} updated{ended}{partial}{goal}"))
        }
        Event::Compaction { trigger, tokens_before, .. } => {
            let size = tokens_before.map(|tokens| format!("at {tokens} tokens"));
            ("compaction", trigger.iter().cloned().chain(size).collect::<Vec<_>>().join(" "))
        }
    };
    format!(
        "{} {} {kind:10} {}\n",
        paint(ID, entry.id),
        paint(FAINT, entry.at.minute()),
        fit(&detail, 37)
    )
}
