use std::path::Path;

use super::Context;
use super::output::{self, ID, STRONG, item_line, paint};
use crate::error::{Error, Result};
use crate::items::upkeep::Twin;
use crate::model::{Item, Status, Tier};
use crate::project::{Remote, SHARED_REF};
use crate::sync::{self, Conflict, SyncReport};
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
            return context.print(&report, || preview(&report) + &remarks(&report));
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
        context.print(&report, || outcome(&report) + &remarks(&report))
    })
}

fn outcome(report: &SyncReport) -> String {
    let SyncReport { sent, received, .. } = *report;
    let remote = inline(&report.remote);
    if sent + received == 0 {
        return format!("Up to date with {remote}.\n");
    }
    let arrival = |item: &Item| {
        let is_unpinned = item.status == Status::Active
            && item.tier != Tier::Priority
            && item.kind.default_tier() == Tier::Priority;
        let state: &str = if is_unpinned { item.tier.into() } else { item.status.into() };
        item_line(&format!("  {state:10}"), item)
    };
    let arrivals: String = report.arrivals.iter().map(arrival).collect();
    format!(
        "Synced with {remote}: sent {}, received {received}.\n{arrivals}",
        counted(sent, "item")
    )
}

fn preview(report: &SyncReport) -> String {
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

fn remarks(report: &SyncReport) -> String {
    let restart = report.restarted.then(|| {
        format!(
            "\n{SHARED_REF} on {} was deleted or rewritten since the last sync, so all is shared afresh. \
             If nobody meant that, look for a `git push --mirror`, or a host that drops such refs.\n",
            inline(&report.remote)
        )
    });
    let conflicts = report.conflicts.iter().map(conflict);
    restart.into_iter().chain(conflicts).chain(twins(&report.twins)).collect()
}

fn twins(twins: &[Twin]) -> Option<String> {
    const SHOWN: usize = 10;
    let mut lines: String =
        twins.iter().take(SHOWN).map(|it| format!("  {}\n", it.line())).collect();
    lines.extend((twins.len() > SHOWN).then(|| format!("  and {} more\n", twins.len() - SHOWN)));
    let mend =
        "Both are kept. If one replaces the other, state it with `ledger add … --supersedes ID`.";
    (!twins.is_empty()).then(|| format!("\n{}\n{lines}{mend}\n", paint(STRONG, "Worth a look:")))
}

fn conflict(Conflict { superseded, successors, crossed }: &Conflict) -> String {
    let whose =
        |item: &Item| format!("  {}:", inline(item.synced_from.as_deref().unwrap_or("you")));
    let lines: String = successors.iter().map(|item| item_line(&whose(item), item)).collect();
    let (heading, mend) = match crossed {
        true => (
            "These superseded each other, and none of them stands:".to_owned(),
            "State the one that should, with `ledger add … --supersedes ID` for its rival.",
        ),
        false => (
            format!("{superseded} was superseded in different ways, and all of them stand:"),
            "Settle it with `ledger delete ID`, or with `ledger add … --supersedes ID`.",
        ),
    };
    format!("\n{}\n{lines}{mend}\n", paint(STRONG, heading))
}
