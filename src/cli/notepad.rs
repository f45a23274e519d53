use serde_json::json;

use super::Context;
use super::output::item_line;
use crate::app::Fresh;
use crate::error::Result;
use crate::model::Tier;
use crate::text::counted;
use crate::views::notepad;

/// Print the Priority, Working and Scratch notes, or clear some
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ledger notepad
  ledger notepad delete priority \"Event queue\"
  ledger notepad clear scratch")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Delete a priority note by its title
    Delete {
        #[arg(ignore_case = true)]
        section: Lasting,
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Empty a section; open questions stay, and `query --all` still finds the rest
    Clear {
        #[arg(ignore_case = true)]
        section: Passing,
    },
}

#[derive(Clone, clap::ValueEnum)]
enum Lasting {
    Priority,
}

#[derive(Clone, clap::ValueEnum)]
enum Passing {
    Working,
    Scratch,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.action {
        None => {
            let text = context.read(Fresh::LEDGER, notepad::view)?.render();
            context.print(&json!({ "text": text }), || text.clone())
        }
        Some(Action::Delete { section: Lasting::Priority, title }) => {
            let item =
                context.write(&[], |writer| notepad::delete_priority(writer, &title.join(" ")))?;
            context.print(&item, || item_line("Deleted", &item))
        }
        Some(Action::Clear { section }) => {
            let tier = match section {
                Passing::Working => Tier::Working,
                Passing::Scratch => Tier::Scratch,
            };
            let items = context.write(&[], |writer| notepad::clear(writer, tier))?;
            context.print(&items, || {
                format!("Cleared {}.", counted(items.len(), &format!("{tier} note")))
            })
        }
    }
}
