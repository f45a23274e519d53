use super::Context;
use crate::error::Result;
use crate::project::Config;
use crate::work::brief;

/// Print what the agent would be handed now
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger brief --budget 2000")]
pub struct Args {
    /// The most characters that it may take [default: the `brief_budget` setting]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let brief = context.work(|workspace| {
        brief::current(
            workspace,
            args.budget.unwrap_or(Config::load(&workspace.project)?.brief_budget),
        )
    })?;
    if brief.text.is_empty() && !context.json {
        // On stderr, so that stdout is the brief and nothing else.
        anstream::eprintln!(
            "There is nothing to hand over. /save-before-compact or `ledger add` gives it something."
        );
    }
    context.print(&brief, || brief.text.clone())
}
