use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Context;
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::project::disk;
use crate::sweep;
use crate::sweep::receipt::Receipt;

/// Save what matters in a conversation, as /save-before-compact does
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ledger sweep begin
  ledger sweep record <<'EOF'
  goal: move billing to webhooks
  next: Finish handle_dispute in src/billing/hooks.rs:88.
  decision: Queue events in Postgres
    why: The host offers no Redis
  question: Keep the polling job for a month?
  EOF")]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Mark RESUME.md as in progress, and print what the ledger already holds
    Begin {
        /// What the work is for
        goal: Vec<String>,
    },
    /// Record one document, as lines or JSON, and print the receipt
    Record {
        /// The document [default: standard input]
        file: Option<PathBuf>,
    },
    /// Print the last sweep's receipt again
    Receipt,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.step {
        Step::Begin { goal } => {
            let known = context.with_app(|app| sweep::begin(app, &goal.join(" ")))?;
            context.print(&known, || known.render())
        }
        Step::Record { file } => {
            let document = sweep::document::parse(&read(file.as_deref(), context)?)?;
            let receipt = context.with_app(|app| sweep::record(app, &document))?;
            context.print(&receipt, || receipt.render())
        }
        Step::Receipt => {
            let receipt = context.read(Fresh::LEDGER, sweep::last_receipt)?;
            let none = || "No sweep yet. Type /save-before-compact in your agent.".to_owned();
            context.print(&receipt, || receipt.as_ref().map_or_else(none, Receipt::render))
        }
    }
}

fn read(file: Option<&Path>, context: &Context) -> Result<String> {
    match file.filter(|file| *file != Path::new("-")) {
        Some(file) => disk::read_named(&context.path(file)),
        None if io::stdin().is_terminal() => Err(Error::input("there is no sweep to record")
            .hint("name a file, or send one on standard input")),
        None => disk::read_document(io::stdin().lock(), "the sweep"),
    }
}
