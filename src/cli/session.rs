use std::path::Path;

use serde_json::json;

use super::Context;
use super::output::{FAINT, STRONG, paint};
use crate::app::Fresh;
use crate::error::Result;
use crate::project::homes::abbreviated;
use crate::text::{clip, counted, inert, inline};
use crate::views::session_file::{self, Saved, Since};

const NONE_YET: &str =
    "No session file for this project yet. Type /save-session in your agent to write one.";

/// Save and read session files: fuller handoffs for a fresh chat
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ledger session save \"billing webhooks\"\n  ledger session show"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a new session file from the ledger, and print it
    Save {
        /// A few words for the file's name [default: the goal]
        topic: Vec<String>,
    },
    /// List this project's session files, newest first
    List {
        /// How many to list [default: 10, or all with --json]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print a session file, with its age and what has changed since
    Show {
        /// Part of its name, its day, or its path [default: the latest]
        name: Vec<String>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.action {
        Action::Save { topic } => save(&topic.join(" "), context),
        Action::List { limit } => list(context.limit(limit, 10).unwrap_or(usize::MAX), context),
        Action::Show { name } => {
            show((!name.is_empty()).then(|| name.join(" ")).as_deref(), context)
        }
    }
}

fn save(topic: &str, context: &Context) -> Result<()> {
    let (path, text) =
        context.read(Fresh::OPEN_WORK, |workspace| session_file::save(workspace, topic))?;
    context.print(&json!({ "path": path }), || {
        format!("{text}\nSaved to {}", paint(STRONG, path.display()))
    })
}

fn list(limit: usize, context: &Context) -> Result<()> {
    let (total, files) = context.read(Fresh::AS_IT_IS, |workspace| {
        let files = session_file::list(workspace)?;
        let total = files.len();
        let listed = files.into_iter().take(limit).map(|file| (file.since(workspace), file));
        Ok((total, listed.collect::<Vec<_>>()))
    })?;
    let entries = files
        .iter()
        .map(|(since, file)| json!({ "path": file.path, "at": file.at, "changes": since }));
    context.print(&entries.collect::<Vec<_>>(), || {
        let line = |(since, file): &(Option<Since>, Saved)| {
            format!("{}  {}\n", inline(&file.name()), paint(FAINT, age(file, since.as_ref())))
        };
        let lines: String = files.iter().map(line).collect();
        match total - files.len() {
            _ if total == 0 => NONE_YET.to_owned(),
            0 => lines,
            older => format!("{lines}{older} older: raise --limit to list them."),
        }
    })
}

fn show(name: Option<&str>, context: &Context) -> Result<()> {
    let found = context.read(Fresh::AS_IT_IS, |workspace| {
        let file = match name.map(|name| (name, context.path(Path::new(name)))) {
            Some((_, path)) if path.is_file() => Some(session_file::at_path(&path)?),
            Some((name, _)) => Some(session_file::named(workspace, name)?),
            None => session_file::list(workspace)?.into_iter().next(),
        };
        Ok(file.map(|file| (file.since(workspace), file)))
    })?;
    let Some((since, file)) = found else {
        return context.print(&json!(null), || NONE_YET.to_owned());
    };
    context.print(
        &json!({ "path": file.path, "at": file.at, "changes": since, "text": file.text }),
        || {
            let changed = since
                .as_ref()
                .map(|since| since.changed.join(", "))
                .filter(|paths| !paths.is_empty());
            let changed = changed
                .map(|paths| format!("Changed: {}\n", clip(&paths, 600)))
                .unwrap_or_default();
            let path = paint(STRONG, inline(&abbreviated(&file.path)));
            format!(
                "{path}\nSaved {}.\n{changed}\n{}",
                age(&file, since.as_ref()),
                inert(&file.text)
            )
        },
    )
}

/// `3 days ago on main; 2 commits and 5 files changed since`.
fn age(file: &Saved, since: Option<&Since>) -> String {
    let ago = file.at.ago(crate::model::Time::now());
    let Some(Since { saved_on, commits, changed }) = since else { return ago };
    let branch = saved_on.as_ref().map(|branch| format!(" on the branch {}", inline(branch)));
    let change = match (*commits, changed.len()) {
        (0, 0) => "nothing has changed in git".to_owned(),
        (commits, files) => {
            format!("{} and {} changed", counted(commits, "commit"), counted(files, "file"))
        }
    };
    format!("{ago}{}; {change} since", branch.unwrap_or_default())
}
