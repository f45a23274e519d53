use serde_json::json;

use super::Context;
use crate::app::Fresh;
use crate::error::Result;
use crate::text::inert;
use crate::views::resume::{self, split_stub};
use crate::{handoff, views};

/// Print the handoff: where the work stands, and the next step
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger resume\n  ledger resume --close \"merged to main\"")]
pub struct Args {
    /// Leave nothing out, however long
    #[arg(long)]
    full: bool,
    /// Say that the work is finished, and what happened
    #[arg(long, value_name = "TEXT")]
    close: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (block, cut_short) = context.with_app(|app| {
        app.catch_up(Fresh::LEDGER, &[])?;
        if let Some(what_happened) = &args.close {
            app.write(&[], |writer| handoff::close(writer, what_happened))?;
            app.tolerate(views::stub::finish(app, true));
        }
        let block = match resume::view(app)? {
            Some(resume) if args.full => Some(resume.render_full()),
            Some(resume) => Some(resume.render()),
            // A handoff written by hand or by another tool is better than none.
            None => views::resume_file(app).map(|text| inert(split_stub(&text).1).into_owned()),
        };
        let parts = block.into_iter().chain(resume::besides(app)?).filter(|part| !part.is_empty());
        Ok((parts.reduce(|all, part| format!("{all}\n{part}")), views::stub::is_present(app)))
    })?;
    context.print(&json!({ "text": block, "cut_short": cut_short }), || match (&block, cut_short) {
        (Some(block), false) => block.clone(),
        (Some(block), true) => format!(
            "A sweep was cut short; /save-before-compact finishes it. This is the handoff from before it.\n\n{block}"
        ),
        (None, true) => "A sweep was cut short, and there is no earlier handoff; /save-before-compact finishes it.".to_owned(),
        (None, false) => "No handoff yet. Type /save-before-compact in your agent to write one.".to_owned(),
    })
}
