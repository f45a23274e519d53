use std::path::PathBuf;

use super::Context;
use super::output::{FAINT, paint};
use crate::error::Result;
use crate::import::{self, FileReport, ImportCounts, ImportReport};
use crate::model::Kind;
use crate::text::{clip, counted, inline};

/// Bring in your existing rules, memory and notes, or an export
///
/// Reads CLAUDE.md, AGENTS.md, copilot-instructions.md, .claude/rules, Claude Code's memory folder,
/// RESUME.md, notepad.md (oh-my-claudecode's too), session files, decision records (Nygard or MADR)
/// and the output of `ledger export`. No file is changed. Importing twice adds nothing, and ends a
/// rule or memory that was taken out of its file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger import AGENTS.md docs/adr")]
pub struct Args {
    /// Files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let paths: Vec<_> = args.paths.iter().map(|path| context.path(path)).collect();
    let report = context.with_app(|app| import::run(app, &paths, args.dry_run))?;
    context.print(&report, || text(&report, args.dry_run))
}

fn text(report: &ImportReport, dry_run: bool) -> String {
    let mut lines: Vec<_> = report.files.iter().map(file_line).collect();
    lines.extend(
        report
            .skipped
            .iter()
            .map(|file| paint(FAINT, format!("Skipped: {}", inline(&file.reason)))),
    );
    let total = format!("{}: {}.", counted(report.files.len(), "file"), counts(report.counts));
    if report.ended > 0 {
        lines.push(format!("Ended, as no file has them now: {}.", counted(report.ended, "item")));
    }
    let has_news = report.counts.added + report.counts.updated + report.ended > 0;
    if dry_run {
        lines.push(format!("Would import {total} Nothing was changed."));
    } else if has_news {
        lines.push(format!("Imported {total} `ledger query` searches them."));
        lines.extend(report.handoff.iter().map(|path| {
            format!("The handoff is now that of {}; `ledger resume` shows it.", inline(path))
        }));
    } else if report.files.iter().any(|file| !file.cut_short.is_empty()) {
        lines.push("Nothing was imported.".to_owned());
    } else if report.counts.forgotten > 0 {
        lines.push("Nothing new: what was forgotten stays out.".to_owned());
    } else {
        lines.push("Nothing new: the ledger already has all of it.".to_owned());
    }
    lines.join("\n")
}

fn file_line(file: &FileReport) -> String {
    let kind = |(kind, &count): (&Kind, &usize)| match kind {
        Kind::Feedback | Kind::Setup | Kind::Failed | Kind::Worked | Kind::Untried => {
            format!("{count} {kind}")
        }
        _ => counted(count, kind.into()),
    };
    let kinds: String = file.kinds.iter().map(|entry| format!(", {}", kind(entry))).collect();
    let mut lines =
        vec![format!("{}: {}{kinds} ({})", inline(&file.path), file.format, counts(file.counts))];
    lines.extend(
        file.cut_short
            .iter()
            .map(|text| format!("Left out, as it is cut short: {}", clip(text, 60))),
    );
    if file.cut_details > 0 {
        lines.push(format!("{} came with a detail cut short.", counted(file.cut_details, "item")));
    }
    if lines.len() > 1 {
        lines.push("`ledger export`, in the project that wrote the file, has them whole.".into());
    }
    lines.extend(file.unknown_status.iter().map(|status| {
        format!("Not active, as the status \"{status}\" is unknown. If it holds, write \"Accepted\" and import again.")
    }));
    lines.join("\n  ")
}

fn counts(ImportCounts { added, updated, known, forgotten }: ImportCounts) -> String {
    let parts =
        [(added, "new"), (updated, "updated"), (known, "already known"), (forgotten, "forgotten")];
    let parts =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
    Some(parts.collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or("empty".to_owned())
}
