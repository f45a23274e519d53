use super::Context;
use super::install::{DRY_RUN, Target};
use crate::clients::shared::Program;
use crate::error::Result;
use crate::install::Plan;

/// Take out what `install` added, and keep every ledger
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger uninstall --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Accepted so that the options of an `install` can be given again
    #[arg(long, hide = true)]
    no_hooks: bool,
}

pub fn run(Args { target, .. }: Args, context: &Context) -> Result<()> {
    let program = Program::current()?;
    let mut plans = target.carry_out(&context.project()?, crate::clients::ALL, |place| {
        Plan::uninstall(place, &program)
    })?;
    plans.retain(|plan| !plan.changes.is_empty());
    context.print(&target.report(&plans), || {
        let closing = match (plans.is_empty(), target.dry_run) {
            (true, _) => "Nothing to remove. `ledger doctor` shows where ledger is installed.",
            (false, true) => DRY_RUN,
            (false, false) => {
                "Each project keeps its ledger, in .git/ledger/ (outside git, .ledger/)."
            }
        };
        plans.iter().map(|plan| target.describe(plan) + "\n").collect::<String>() + closing
    })
}
