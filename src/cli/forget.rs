use super::Context;
use super::output::{self, ID, paint};
use crate::app::Fresh;
use crate::error::{Error, Result};
use crate::forget::{self, ForgetCounts, Forgotten, Remains, Target};
use crate::model::{Id, Time, when};
use crate::project::homes::abbreviated;
use crate::text::{clip, counted, inline};

/// Erase an item, a message or a whole session for good
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger forget 4be1c07a\n  ledger forget --before 6mo")]
pub struct Args {
    /// An id as `query` shows it, or a session's id in full; one or more
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Erase the captured messages and summaries from before then; items stay
    #[arg(long, value_name = "WHEN", conflicts_with = "ids")]
    before: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let before = args.before.map(|typed| when::past(&typed, Time::now())).transpose()?;
    if before.is_some() && context.session.is_some() {
        return Err(Error::input("`--before` prunes every session, so it cannot take `--session`")
            .hint(
                "leave `--session` out, or erase that session whole with `ledger forget SESSION`",
            ));
    }
    if let Some(time) = before.filter(|&time| when::is_after_tomorrow(time, Time::now()))
        && !context.can_ask()
    {
        return Err(Error::input(format!(
            "{} is yet to come, so every message would go",
            time.date()
        ))
        .hint("check the date; `--before tomorrow` erases them all"));
    }
    context.with_app(|app| {
        // Read all transcripts first, or their unread parts would be captured after the erasure.
        app.catch_up(Fresh::EVERYTHING, &[])?;
        let named = args.ids.iter().map(|typed| Target::named(app, typed));
        let mut targets = named.collect::<Result<Vec<_>>>()?;
        targets.extend(before.map(Target::Before));
        if targets.is_empty() {
            return Err(Error::input("say what to forget; `--session` only says who is asking")
                .hint("give an id, a session's id in full, or `--before WHEN`"));
        }
        let sessions = targets.iter().filter(|target| matches!(target, Target::Session(_))).count();
        let subject = match &targets[..] {
            [Target::Session(name)] => format!(" of the session {}", clip(name, 100)),
            [Target::Before(time)] => format!(" from before {}", time.minute()),
            _ if sessions > 0 => format!(" with {}", counted(sessions, "whole session")),
            _ => String::new(),
        };
        if !subject.is_empty()
            && context.can_ask()
            && let Some(amount) = amount(&forget::preview(app, &targets)?)
        {
            output::confirm(&format!("Erase {amount}{subject} for good?"))?;
        }
        let forgotten = forget::run(app, &targets)?;
        for typed in &args.ids {
            let global = app.global().zip(Id::starting_with(typed).ok());
            if global.is_some_and(|(global, range)| {
                global.ledger.ids_in(&range).is_ok_and(|ids| !ids.is_empty())
            }) {
                app.warn(
                    Error::failed(format!("{typed} is also one of your global rules"))
                        .hint(format!("`ledger forget --global {typed}` erases that too")),
                );
            }
        }
        context.print(&forgotten, || report(&forgotten, &subject))
    })
}

fn amount(counts: &ForgetCounts) -> Option<String> {
    let parts = [(counts.items, "item"), (counts.messages, "message"), (counts.sweeps, "sweep")];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// Never repeats the text, which would leave one more copy in a terminal or a transcript.
fn report(forgotten: &Forgotten, subject: &str) -> String {
    const SHOWN: usize = 10;
    let reached = match forgotten.remains.has_outdated_views {
        true => "the ledger and its backups",
        false => "the ledger, its backups and the generated files",
    };
    let mut lines = vec![match amount(&forgotten.counts) {
        Some(amount) => format!("Erased {amount}{subject}, from {reached}."),
        None => format!("There is nothing left to erase{subject}."),
    }];
    if forgotten.damaged_files > 0 {
        lines.push(format!(
            "Removed {} that a repair had set aside.",
            counted(forgotten.damaged_files, "damaged database")
        ));
    }
    let Remains { ids, task_lists, files, remotes, .. } = &forgotten.remains;
    let mut list = |heading: &str, entries: Vec<String>| {
        if !entries.is_empty() {
            lines.push(format!("\n{heading}"));
            lines.extend(entries.iter().take(SHOWN).map(|entry| format!("  {entry}")));
            lines.extend(
                (entries.len() > SHOWN).then(|| format!("  and {} more", entries.len() - SHOWN)),
            );
        }
    };
    list(
        "Some of the same words are still in these; `ledger show` and `ledger forget` take each:",
        ids.iter().map(|id| paint(ID, id)).collect(),
    );
    list(
        "They are in the task lists of these sessions; `ledger forget` takes a session whole:",
        task_lists.iter().map(|session| inline(session)).collect(),
    );
    list(
        "These files may hold a copy, and were not touched:",
        files.iter().map(|path| inline(&abbreviated(path))).collect(),
    );
    list(
        "It stays in git's history, here and on these remotes; the next sync hides it from teammates:",
        remotes.iter().map(|name| inline(name)).collect(),
    );
    lines.join("\n")
}
