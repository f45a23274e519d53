//! `pin`, `unpin` and `delete`, which differ only in where they move an item.

use super::{Context, output};
use crate::app::Fresh;
use crate::error::Result;
use crate::items::lookup;
use crate::model::Tier;
use crate::{gate, items};

/// Keep items, or the audit's guesses, in Priority for good
///
/// With --global, copies rules of this project to your own, which hold in every project.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger pin 4be1c07a")]
pub struct Pin {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

/// Move items from Priority to Working
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger unpin 4be1c07a")]
pub struct Unpin {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

/// Take items out of every view; `query --all` still finds them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger delete 4be1c07a 77a0c2d1")]
pub struct Delete {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

pub fn run(ids: &[String], tier: Tier, context: &Context) -> Result<()> {
    if context.global {
        let copied = context.local().with_app(|app| {
            app.catch_up(Fresh::AS_IT_IS, ids)?;
            gate::pin_global(app, ids)
        })?;
        return context.print_items("Made global:", &copied);
    }
    let moved = context.write(ids, |writer| items::pin(writer, ids, tier))?;
    context.print_items(if tier == Tier::Priority { "Pinned" } else { "Unpinned" }, &moved)
}

pub fn delete(ids: &[String], context: &Context) -> Result<()> {
    context.with_app(|app| {
        let deleted = app.write(ids, |writer| items::delete(writer, ids))?;
        context.print_items("Deleted", &deleted)?;
        let remarks = deleted.iter().filter_map(|item| lookup::global_copy_remark(app, item.id));
        remarks.for_each(|remark| output::remark(&remark));
        Ok(())
    })
}
