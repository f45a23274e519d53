use super::{Context, output};
use crate::error::Result;
use crate::model::search::{Filter, Sort};
use crate::model::{Time, when};
use crate::search;

/// Search decisions, rules, questions and past conversations
///
/// Ask in plain words. Words in double quotes must occur, in that order. With no words, the newest
/// come first. --session keeps to one session; the start of its id is enough.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ledger query why did we drop redis
  ledger query '\"out of memory\"' --since 2w
  ledger query --kind failed --file src/billing")]
pub struct Args {
    /// What to look for; put `--` before a word that starts with a dash
    words: Vec<String>,
    /// A kind of item, or prompt or reply; repeat for more
    #[arg(long, value_parser = Sort::parse, value_delimiter = ',')]
    kind: Vec<Sort>,
    /// Only what names this file or folder, and the turns that wrote there
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only what was said on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Only what was said since: 12h, 2w, yesterday, 2026-11-04
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Include what has ended: superseded, done, cleared, answered, dropped or deleted
    #[arg(long)]
    all: bool,
    /// The most hits to list
    #[arg(long, value_name = "N", default_value_t = search::DEFAULT_LIMIT)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let filter = Filter {
        sorts: args.kind,
        file: args.file,
        session: context.session.clone().filter(|session| !session.is_empty()),
        branch: args.branch,
        since: args.since.map(|since| when::past(&since, Time::now())).transpose()?,
        with_ended: args.all,
    };
    let typed = args.words.join(" ");
    let found = context.read(search::freshness(&filter), |workspace| {
        search::search(workspace, &typed, &filter, &context.folder()?, args.limit)
    })?;
    context.print(&found.hits, || found.render(&output::look()))
}
