use super::Context;
use super::output::{FAINT, ID, STRONG, fit, paint};
use crate::app::Fresh;
use crate::error::Result;
use crate::items::remarks;
use crate::model::{Item, Time};
use crate::search::files::{self, File};
use crate::text::{counted, inline};

/// List the files that were written, or one file's history
///
/// Files changed through the shell or by hand are listed while they are uncommitted.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger files\n  ledger files src/queue.rs")]
pub struct Args {
    /// A file, to see who wrote it and the decisions that name it; or a folder
    path: Option<String>,
    /// The most files to list [default: 30, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mut files = context.read(Fresh::LEDGER, |workspace| {
        let here = context.folder()?;
        let place = args.path.as_ref().map(|typed| files::name(workspace, typed, &here));
        files::list(workspace, &place.transpose()?.unwrap_or_default())
    })?;
    let total = files.len();
    files.truncate(context.limit(args.limit, 30).unwrap_or(total));
    context.print(&files, || match (&files[..], &args.path) {
        _ if total > files.len() => {
            let rest = format!("{} more: `--limit {total}` shows all.", total - files.len());
            files.iter().map(line).chain([paint(FAINT, rest)]).collect()
        }
        ([], None) => {
            "No file writes yet. `ledger ingest` reads this project's past sessions.".to_owned()
        }
        ([], Some(path)) => {
            format!("Nothing is recorded of {}. `ledger files` lists what is.", inline(path))
        }
        ([file @ File { decisions: Some(decisions), .. }], _) => history(file, decisions),
        _ => files.iter().map(line).collect(),
    })
}

fn line(file: &File) -> String {
    let session = file.sessions.first().map_or("", |latest| &latest.session);
    format!("{} {}{}\n", writes(file.at, session, file.writes), inline(&file.path), state(file))
}

fn history(file: &File, decisions: &[Item]) -> String {
    let mut text = format!("{}{}\n", paint(STRONG, inline(&file.path)), state(file));
    for by in &file.sessions {
        text += &format!("  {}\n", writes(Some(by.at), &by.session, by.writes).trim_end());
    }
    for item in decisions {
        text += &format!(
            "  {} decision: {}{}\n",
            paint(ID, item.id),
            fit(&item.text, 21),
            remarks::tags(item)
        );
    }
    text
}

/// When, by which session and how often, in columns.
fn writes(at: Option<Time>, session: &str, count: u32) -> String {
    let when = format!("{:16} {:8.8}", at.map(Time::minute).unwrap_or_default(), inline(session));
    let count = if count == 0 { "changed".to_owned() } else { counted(count as usize, "write") };
    format!("{} {count:10}", paint(FAINT, when))
}

fn state(file: &File) -> String {
    if file.uncommitted == Some(true) { paint(FAINT, " (uncommitted)") } else { String::new() }
}
