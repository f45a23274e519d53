mod list;
mod review;

use super::Context;
use super::output::item_line;
use crate::app::Fresh;
use crate::error::Result;
use crate::model::{Time, when};
use crate::questions::{self, Answered};

/// List the questions that wait for you, or settle some
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ledger questions
  ledger questions answer 4be1c07a \"Yes, until December\"
  ledger questions review")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Fold nothing away, and list answered, dropped and snoozed questions too
    #[arg(long)]
    all: bool,
    /// List at most N [default: 15, or all with --all or --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Answer questions; the agent is told at its next prompt
    #[command(
        after_help = "Example:\n  ledger questions answer 4be1c07a \"Keep it until December\""
    )]
    Answer {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// The answer, in quotes
        text: String,
        /// Also record the answer as a decision
        #[arg(long)]
        decision: bool,
    },
    /// Close questions that no longer matter
    #[command(after_help = "Example:\n  ledger questions drop 4be1c07a 77a0c2d1")]
    Drop {
        #[arg(required_unless_present = "stale", value_name = "ID")]
        ids: Vec<String>,
        /// Drop every open question that has been untouched for two weeks
        #[arg(long, conflicts_with = "ids")]
        stale: bool,
    },
    /// Hide questions for a while
    #[command(after_help = "Example:\n  ledger questions snooze 4be1c07a 2w")]
    Snooze {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// 3d, 2w, tomorrow or 2026-11-04
        when: String,
    },
    /// Open questions again; no guess closes them after that
    #[command(after_help = "Example:\n  ledger questions reopen 4be1c07a")]
    Reopen {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Go through the open questions with single keys
    #[command(after_help = "Example:\n  ledger questions review")]
    Review,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Some(action) = args.action else { return list::run(args.all, args.limit, context) };
    match action {
        Action::Answer { ids, text, decision } => {
            let answered =
                context.write(&ids, |writer| questions::answer(writer, &ids, &text, decision))?;
            let items: Vec<_> = answered.iter().map(|answered| &answered.question).collect();
            context.print(&items, || answered.iter().map(answered_lines).collect())
        }
        Action::Drop { stale: true, .. } => {
            let dropped = context.with_app(|app| {
                let stale = app.read(Fresh::EVERYTHING, questions::stale_ids)?;
                app.write(&stale, |writer| questions::drop(writer, &stale))
            })?;
            if dropped.is_empty() {
                return context.print(&dropped, || "No question is stale.".to_owned());
            }
            context.print_items("Dropped", &dropped)
        }
        Action::Drop { ids, .. } => context
            .print_items("Dropped", &context.write(&ids, |writer| questions::drop(writer, &ids))?),
        Action::Snooze { ids, when } => {
            let until = when::future(&when, Time::now())?;
            let snoozed = context.write(&ids, |writer| questions::snooze(writer, &ids, until))?;
            context.print_items(&format!("Snoozed until {}:", until.date()), &snoozed)
        }
        Action::Reopen { ids } => {
            let reopened = context.write(&ids, |writer| questions::reopen(writer, &ids))?;
            context.print_items("Reopened", &reopened)
        }
        Action::Review => review::run(context),
    }
}

fn answered_lines(answered: &Answered) -> String {
    let decision = answered.decision.iter().map(|decision| item_line("Saved", decision));
    std::iter::once(item_line("Answered", &answered.question)).chain(decision).collect()
}
