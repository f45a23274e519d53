use super::{Context, output};
use crate::error::Result;
use crate::model::search::{Filter, Sort};
use crate::model::{By, Time, parse_name, when};
use crate::search;
use crate::search::everywhere::search_everywhere;

/// Search decisions, rules, questions and past conversations
///
/// Ask in plain words. Words in double quotes must occur, in that order, if anything has them so. A
/// date such as "in May" or "last week" favours that time. With no words, the newest come first.
/// --session keeps to one session; the start of its id is enough.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ledger query why did we drop redis
  ledger query what did we decide last week
  ledger query '\"out of memory\"' --since 2w
  ledger query retries --by person --all-projects
  ledger query --kind failed --file src/billing")]
pub struct Args {
    /// What to look for; put `--` before a word that starts with a dash
    words: Vec<String>,
    /// A kind of item, or prompt, reply or summary; repeat for more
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
    /// Only what was said until then; a day is taken whole
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only what the person or the agent said
    #[arg(long, value_name = "person|agent", value_parser = parse_name::<By>)]
    by: Option<By>,
    /// Include what has ended: superseded, done, cleared, answered, dropped, deleted or
    /// undone; and weak guesses at a rule
    #[arg(long)]
    all: bool,
    /// Search every project of yours that has a ledger
    #[arg(long)]
    all_projects: bool,
    /// The most hits to list [default: 10, or as many as fit the terminal]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (since, until) = when::bounds(args.since.as_deref(), args.until.as_deref(), Time::now())?;
    let filter = Filter {
        sorts: args.kind,
        file: args.file,
        session: context.session.clone().filter(|session| !session.is_empty()),
        branch: args.branch,
        since,
        until,
        by: args.by,
        with_ended: args.all,
    };
    let (typed, fresh) = (args.words.join(" "), search::freshness(&filter));
    let (limit, look) =
        (args.limit.unwrap_or(search::DEFAULT_LIMIT), output::look_within(args.limit));
    if args.all_projects {
        let found = context.read(fresh, |workspace| {
            search_everywhere(workspace, &typed, &filter, &context.folder()?, limit)
        })?;
        return context.print(&found.hits, || found.render(&look));
    }
    let found = context.read(fresh, |workspace| {
        search::search(workspace, &typed, &filter, &context.folder()?, limit)
    })?;
    if context.json && !found.reading().is_empty() {
        output::remark(found.reading().trim_end());
    }
    context.print(&found.hits, || found.render(&look))
}
