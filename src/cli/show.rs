use super::{Context, output};
use crate::app::Fresh;
use crate::error::Result;
use crate::search::show;

/// Show anything that has an id in full, or tell a session's story
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger show 4be1c07a")]
pub struct Args {
    /// Its id, or the first four or more characters
    id: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let shown = context.read(Fresh::EVERYTHING, |workspace| show::show(workspace, &args.id))?;
    context.print(&shown, || shown.render(&output::look()))
}
