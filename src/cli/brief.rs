use super::{Context, output};
use crate::app::Fresh;
use crate::brief;
use crate::error::Result;
use crate::project::Config;

/// Print what the agent would be handed now
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger brief --budget 2000")]
pub struct Args {
    /// The most characters that it may take [default: the `brief_budget` setting]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (brief, is_too_tight) = context.read(Fresh::OPEN_WORK, |workspace| {
        let budget = args.budget.unwrap_or(Config::load(&workspace.project)?.brief_budget);
        let brief = brief::current(workspace, budget)?;
        let is_too_tight =
            brief.text.is_empty() && !brief::current(workspace, usize::MAX)?.text.is_empty();
        Ok((brief, is_too_tight))
    })?;
    if brief.text.is_empty() && !context.json {
        output::remark(if is_too_tight {
            "Nothing fits in so few characters. Raise --budget, or the `brief_budget` setting."
        } else {
            "There is nothing to hand over. /save-before-compact or `ledger add` gives it something."
        });
    }
    context.print(&brief, || brief.text.clone())
}
