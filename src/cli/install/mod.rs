mod offer;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use similar::TextDiff;

use super::output::{self, FAINT, STRONG, paint};
use super::{Context, ingest};
use crate::capture::{Ingest, Tally};
use crate::clients::shared::{Client, Place, Program};
use crate::error::Result;
use crate::import::{self, ImportCounts};
use crate::install::{Change, Plan};
use crate::project::homes::abbreviated;
use crate::project::{Config, Project};
use crate::text::{clean, counted, inert};
use crate::{clients, install};

/// Set up your coding agents: hooks, skills and permissions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger install --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Only the skills: nothing runs by itself
    #[arg(long)]
    no_hooks: bool,
}

/// The options that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct Target {
    /// Only this client [default: those found on this machine]
    #[arg(long, value_parser = client_parser())]
    client: Option<&'static dyn Client>,
    /// In this project's files, which can be committed, rather than your own
    #[arg(long)]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn client_parser() -> impl TypedValueParser<Value = &'static dyn Client> {
    let ids = PossibleValuesParser::new(clients::ALL.iter().map(|client| client.about().id));
    ids.try_map(|id| clients::named(&id).ok_or("no such client"))
}

impl Target {
    /// Plans every client's changes before it makes any.
    pub fn carry_out<'a>(
        &self,
        project: &Project,
        by_default: &[&'static dyn Client],
        plan: impl Fn(Place) -> Result<Plan<'a>>,
    ) -> Result<Vec<Plan<'a>>> {
        let clients = if self.client.is_some() { self.client.as_slice() } else { by_default };
        let place = |client| {
            if self.project { Place::project(client, &project.root) } else { Place::user(client) }
        };
        let plans =
            clients.iter().map(|client| plan(place(*client)?)).collect::<Result<Vec<_>>>()?;
        if !self.dry_run {
            plans.iter().try_for_each(Plan::apply)?;
        }
        Ok(plans)
    }

    pub fn report(&self, plans: &[Plan]) -> InstallReport {
        let changes = plans.iter().flat_map(|plan| {
            plan.changes.iter().map(|change| Changed {
                client: plan.place().client.about().id,
                path: change.path.display().to_string(),
                action: action(change),
            })
        });
        InstallReport {
            dry_run: self.dry_run,
            changes: changes.collect(),
            ingested: None,
            imported: None,
        }
    }

    /// A line for each file; in a dry run also the lines that would change in the person's own.
    pub fn describe(&self, plan: &Plan) -> String {
        let mut text = format!("{}\n", paint(STRONG, plan.place().client.about().name));
        for change in &plan.changes {
            let holds = paint(FAINT, format!("({})", change.holds));
            text +=
                &format!("  {:6} {} {holds}\n", action(change), inert(&abbreviated(&change.path)));
            if self.dry_run && change.is_settings {
                let [before, after] =
                    [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
                // Settings may hold keys, and an agent may be reading this.
                let diff = clean(
                    &TextDiff::from_lines(before, after)
                        .unified_diff()
                        .context_radius(0)
                        .to_string(),
                );
                text.extend(
                    diff.lines()
                        .filter(|line| line.starts_with(['+', '-']))
                        .map(|line| format!("    {line}\n")),
                );
            }
        }
        if plan.changes.is_empty() {
            text += "  already set up\n";
        }
        text
    }
}

#[derive(Serialize)]
pub struct InstallReport {
    dry_run: bool,
    changes: Vec<Changed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ingested: Option<Tally>,
    /// What came of the clients' own memory of this project.
    #[serde(skip_serializing_if = "Option::is_none")]
    imported: Option<ImportCounts>,
}

#[derive(Serialize)]
struct Changed {
    client: &'static str,
    path: String,
    action: &'static str,
}

pub const DRY_RUN: &str = "This was a dry run: nothing was changed.";

fn action(change: &Change) -> &'static str {
    match (&change.before, &change.after) {
        (None, _) => "add",
        (_, None) => "remove",
        _ => "edit",
    }
}

pub fn run(Args { target, no_hooks }: Args, context: &Context) -> Result<()> {
    let (project, program) = (context.project()?, Program::current()?);
    let mut found: Vec<_> =
        clients::ALL.iter().copied().filter(|client| install::is_present(*client)).collect();
    if found.is_empty() {
        found.push(clients::ALL[0]);
    }
    let plans =
        target.carry_out(&project, &found, |place| Plan::install(place, &program, !no_hooks))?;
    let past = if target.dry_run || no_hooks { None } else { read_the_past(context) };
    let report = InstallReport {
        ingested: past,
        imported: import_memory(context, target.dry_run),
        ..target.report(&plans)
    };
    context.print(&report, || {
        let mut paragraphs: Vec<String> = plans.iter().map(|plan| target.describe(plan)).collect();
        paragraphs.push(what_is_recorded(&target, &project, no_hooks));
        paragraphs.extend(no_hooks.then(|| pointer(&plans)));
        paragraphs.extend(about_path(&target, &program));
        paragraphs.extend(report.ingested.as_ref().map(what_was_found));
        paragraphs.extend(report.imported.map(|counts| what_was_imported(counts, target.dry_run)));
        paragraphs.push(if target.dry_run {
            DRY_RUN.to_owned()
        } else {
            next_steps(&plans, no_hooks)
        });
        paragraphs.join("\n")
    })?;
    if target.dry_run || no_hooks { Ok(()) } else { offer::offer(context) }
}

/// The clients are set up by now, so a fault here is only a warning.
fn read_the_past(context: &Context) -> Option<Tally> {
    let outcome = context.with_app(|app| {
        let ingest = Config::load(&app.project)?.capture.then(|| Ingest::of_project(app));
        ingest.map(|ingest| app.ingest(&ingest)).transpose()
    });
    outcome.map_err(|error| output::report("warning", &error)).ok()?
}

/// Nothing if there was nothing new. A fault here is only a warning too.
fn import_memory(context: &Context, dry_run: bool) -> Option<ImportCounts> {
    let outcome = context.with_app(|app| import::clients_memory(app, dry_run));
    let report = outcome.map_err(|error| output::report("warning", &error)).ok()??;
    Some(report.counts).filter(|counts| counts.added + counts.updated > 0)
}

fn what_was_imported(counts: ImportCounts, dry_run: bool) -> String {
    format!(
        "{} {} from your agent's own memory of this project, so that your other agents get them \
         too. Its files are not changed, and `sync` shares none of them.\n",
        if dry_run { "Would import" } else { "Imported" },
        counted(counts.added + counts.updated, "note")
    )
}

fn what_was_found(tally: &Tally) -> String {
    match tally {
        Tally { transcripts: 0, .. } => {
            "No past sessions here. In a project, `ledger ingest` reads them.\n".to_owned()
        }
        Tally { compactions: 0, .. } => format!("{}\n", ingest::summary(tally)),
        _ => format!("{} `ledger audit` shows what was lost.\n", ingest::summary(tally)),
    }
}

fn what_is_recorded(target: &Target, project: &Project, no_hooks: bool) -> String {
    let recorder = match (no_hooks, target.project) {
        (true, _) => {
            "Without hooks, nothing runs by itself. Sweeps, and commands such as `query` and `audit`, still read a project's transcripts. They"
        }
        (false, true) => "In this project, the hooks",
        (false, false) => "In every project, the hooks",
    };
    let config = Config::files(project).next().unwrap_or_default();
    format!(
        "{recorder} record your prompts, the agent's closing messages, the names of files written \
         and each compaction's summary, with secrets redacted; never file contents or tool output. \
         It stays on this machine, in the project's .git/ledger/ (outside git, .ledger/).\n\
         To record only what you save, put `capture = false` in {}.\n",
        abbreviated(&config)
    )
}

fn pointer(plans: &[Plan]) -> String {
    let file = |plan: &Plan| plan.place().client.about().instructions[0];
    let mut files: Vec<_> = plans.iter().map(file).collect();
    files.dedup();
    format!(
        "A new session is not told of the handoff. To point it there, add this line to {}:\n\n  \
         At the start of a session, and after a compaction, read RESUME.md if there is one.\n",
        files.join(" and ")
    )
}

fn about_path(target: &Target, program: &Program) -> Option<String> {
    let fault = program.lookup.fault()?;
    let caution = if target.project { " Do not commit them." } else { "" };
    Some(format!("{fault}, so these files use the full path.{caution}\n"))
}

fn next_steps(plans: &[Plan], no_hooks: bool) -> String {
    let steps = plans.iter().map(|plan| plan.place().client.next_step(!no_hooks) + "\n");
    let as_usual = "Then work as usual. When you state a rule the agent records it, and later \
                    sessions are handed it.\n";
    steps.chain((!no_hooks).then(|| as_usual.to_owned())).collect()
}
