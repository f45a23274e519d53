use std::io::{self, BufWriter, Write};

use super::{Context, output};
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::export;

/// Print the ledger as JSON Lines for `import`, or as a decision log
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ledger export > ledger.jsonl\n  ledger export --format markdown > DECISIONS.md"
)]
pub struct Args {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Everything, captured messages included
    #[default]
    Jsonl,
    /// Decisions, rules and failed approaches, to commit and review
    #[value(alias = "md")]
    Markdown,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    context.read(Fresh::LEDGER, |workspace| match args.format {
        Format::Markdown => {
            let log = export::decision_log(workspace)?;
            context.print(&serde_json::json!({ "text": log }), || log.clone())
        }
        Format::Jsonl if context.json => {
            Err(Error::input("an export is JSON Lines, and --json promises one document")
                .hint("leave out --json; for one list, pipe the export to `jq --slurp`"))
        }
        Format::Jsonl => {
            let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
            export::lines(workspace, |line| output::is_heard(stdout.write_all(line.as_bytes())))?;
            output::is_heard(stdout.flush()).map(drop)
        }
    })
}
