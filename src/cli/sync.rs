use std::path::Path;

use super::Context;
use super::output::{self, ID, STRONG, item_line, paint};
use crate::error::{Error, Result};
use crate::model::Item;
use crate::project::Remote;
use crate::sync::{self, Conflict, Report};
use crate::text::{counted, inline};

/// Share lasting items with teammates, through a git remote
///
/// Priority items, failed approaches and recorded questions leave; prompts, replies, summaries and
/// guesses never do. No branch or file of the project changes.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger sync --dry-run\n  ledger sync")]
pub struct Args {
    /// A remote's name, a URL or a path [default: origin, or the only remote]
    remote: Option<String>,
    /// Show what would leave this machine, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    context.with_app(|app| {
        let git = app.project.git.as_ref().ok_or_else(|| {
            Error::input("sync needs a git repository")
                .hint("run `git init`, or use `ledger export` and `ledger import`")
        })?;
        let remote = Remote::find(
            git,
            args.remote.as_deref(),
            &context.path(Path::new(".")),
            context.can_ask(),
        )?;
        if args.dry_run {
            let report = sync::rehearse(app, &remote)?;
            return context.print(&report, || preview(&report) + &conflicts(&report.conflicts));
        }
        if context.can_ask() && sync::is_first(app, &remote)? {
            let report = sync::rehearse(app, &remote)?;
            // The real run will give them again.
            app.take_warnings();
            if report.sent > 0 {
                output::say(&preview(&report))?;
                output::confirm(&format!(
                    "Everyone who can read {} will see these. Send them?",
                    inline(&report.remote)
                ))?;
            }
        }
        let report = sync::run(app, &remote)?;
        context.print(&report, || outcome(&report) + &conflicts(&report.conflicts))
    })
}

fn outcome(report: &Report) -> String {
    let Report { sent, received, .. } = *report;
    let remote = inline(&report.remote);
    if sent + received == 0 {
        return format!("Up to date with {remote}.\n");
    }
    let arrival = |item: &Item| item_line(&format!("  {:10}", item.status), item);
    let arrivals: String = report.arrivals.iter().map(arrival).collect();
    format!(
        "Synced with {remote}: sent {}, received {received}.\n{arrivals}",
        counted(sent, "item")
    )
}

fn preview(report: &Report) -> String {
    let leaving = report.leaving.as_deref().unwrap_or_default();
    let mut text: String = leaving.iter().map(in_full).collect();
    if report.sent > leaving.len() {
        text += &format!(
            "The ids of {}, without their text\n",
            counted(report.sent - leaving.len(), "deleted item")
        );
    }
    let (sent, remote) = (counted(report.sent, "item"), inline(&report.remote));
    format!("{text}Would send {sent} to {remote}, and receive {}.\n", report.received)
}

/// Nothing is cut, since this is what the person agrees to.
fn in_full(item: &Item) -> String {
    let status = if item.status == item.kind.live_status() {
        String::new()
    } else {
        format!(" ({})", item.status)
    };
    let fields = item
        .details
        .texts()
        .chain([&item.scope])
        .chain(&item.answer)
        .filter(|text| !text.is_empty());
    let fields: String = fields.map(|text| format!("         {}\n", inline(text))).collect();
    format!("{} {}{status}: {}\n{fields}", paint(ID, item.id), item.kind, inline(&item.text))
}

fn conflicts(conflicts: &[Conflict]) -> String {
    let shown = |Conflict { superseded, successors }: &Conflict| {
        let whose =
            |item: &Item| format!("  {}:", inline(item.synced_from.as_deref().unwrap_or("you")));
        let lines: String = successors.iter().map(|item| item_line(&whose(item), item)).collect();
        let heading = paint(
            STRONG,
            format!("{superseded} was superseded in different ways, and all of them stand:"),
        );
        format!(
            "\n{heading}\n{lines}Settle it with `ledger delete ID`, or with `ledger add … --supersedes ID`.\n"
        )
    };
    conflicts.iter().map(shown).collect()
}
