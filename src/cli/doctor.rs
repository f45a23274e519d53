use std::path::Path;

use super::Context;
use super::output::{BAD, GOOD, ID, paint, width};
use crate::clients::shared::{Check, Health, Program};
use crate::error::{Error, REPAIR_HINT, Result};
use crate::install::checks::{self, Subject};
use crate::instructions::conflicts;
use crate::model::Id;
use crate::project::homes::abbreviated;
use crate::project::{Config, DATABASE, Project, hook_log};
use crate::store::Ledger;
use crate::text::{counted, inline, wrap};
use crate::workspace::{Caller, Workspace};
use crate::{forget, repair};

/// Check the set-up and the ledger, and name the mend
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger doctor")]
pub struct Args {
    /// Set a damaged ledger aside, and rebuild it from what is readable, backups and transcripts
    #[arg(long)]
    repair: bool,
    /// How a hook or a command has a large ledger backed up without waiting for it
    #[arg(long, hide = true)]
    back_up: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.back_up {
        return context.with_app(|app| app.back_up());
    }
    let (project, program) = (context.local().project()?, Program::current()?);
    let mut all = vec![checks::program(&program)];
    if args.repair {
        let repaired = repair::repair(&context.project()?)?.map(|repaired| repaired.to_string());
        all.push(Check::ok("repair", repaired.as_deref().unwrap_or("there was nothing to repair")));
    }
    let opened = Workspace::open(project.clone(), None, Caller::Command);
    let ledger = opened.as_ref().ok().map(|workspace| &workspace.ledger);
    all.extend(checks::clients(Subject { program: &program, project: &project, ledger }));
    all.extend(opened.as_ref().ok().map(crate::distill::check));
    all.extend(opened.iter().flat_map(contradicted_rules));
    let secrets = ledger.and_then(secrets);
    // On a full disk, only one connection can be open at a time.
    drop(opened);
    all.extend(git_refusal(&project));
    all.extend([config(&project), database(&project)]);
    all.extend(Project::global().ok().filter(|global| global.ledger_dir.exists()).map(|global| {
        let check = database(&global);
        let mend = check
            .mend
            .as_ref()
            .map(|mend| mend.replace("doctor --repair", "doctor --global --repair"));
        Check { name: "global rules".to_owned(), mend, ..check }
    }));
    all.extend(
        secrets.into_iter().chain(project.other_ledgers().iter().map(|dir| other_ledger(dir))),
    );
    let foreign = project.foreign_ledger().map(|it| Check::from_error("other ledger", it));
    all.extend(foreign.map(|check| Check { status: Health::Warning, ..check }));
    all.push(hook_faults());
    context.print(&all, || all.iter().map(line).collect())?;
    match all.iter().filter(|check| check.status == Health::Failed).count() {
        0 => Ok(()),
        failed => Err(Error::failed(format!("{} failed", counted(failed, "check")))),
    }
}

fn config(project: &Project) -> Check {
    match Config::load(project) {
        Err(error) => Check::from_error("config", error),
        Ok(config) => {
            let files: Vec<String> = Config::files(project)
                .filter(|file| file.exists())
                .map(|file| abbreviated(&file))
                .collect();
            let source =
                if files.is_empty() { "the defaults".to_owned() } else { files.join(", then ") };
            Check::ok(
                "config",
                format!("{source}{}", if config.capture { "" } else { "; capture is off" }),
            )
        }
    }
}

fn database(project: &Project) -> Check {
    let dir = &project.ledger_dir;
    match repair::verify(project) {
        Err(error) => Check::from_error("ledger", error),
        Ok(faults) if !faults.is_empty() => Check::failed("ledger", faults.join("\n"), REPAIR_HINT),
        Ok(_) if !dir.join(DATABASE).exists() => Check::ok("ledger", "none here yet"),
        Ok(_) => {
            Check::ok("ledger", format!("{}: structure and hashes are sound", abbreviated(dir)))
        }
    }
}

/// Only `sync` needs git, so it is no problem if git is not installed.
fn git_refusal(project: &Project) -> Option<Check> {
    let error = project.git.as_ref()?.check().err().filter(|error| error.cause.is_none())?;
    Some(Check { status: Health::Warning, ..Check::from_error("git", error) })
}

/// An unreadable ledger is reported by another check.
fn contradicted_rules(workspace: &Workspace) -> Option<Check> {
    const SHOWN: usize = 10;
    let found =
        conflicts::find(&workspace.project, &crate::distill::rules::in_force(workspace).ok()?);
    let lines = found.iter().take(SHOWN).map(|conflict| format!("\n{}: {conflict}", conflict.rule));
    let detail = format!("{} in doubt{}", counted(found.len(), "rule"), String::from_iter(lines));
    let mend = "change the file, or end the rule with `ledger delete ID`";
    (!found.is_empty()).then(|| Check::warning("rules", detail, mend))
}

/// Never prints a secret. An unreadable ledger is reported by another check.
fn secrets(ledger: &Ledger) -> Option<Check> {
    const SHOWN: usize = 50;
    let ids = forget::stored_secrets(ledger).ok().filter(|ids| !ids.is_empty())?;
    let named: Vec<_> = ids.iter().take(SHOWN).map(Id::to_string).collect();
    Some(Check::warning(
        "secrets",
        format!("an earlier release stored what looks like one in {}", counted(ids.len(), "place")),
        format!(
            "look with `ledger show ID`, replace any that is real, and run `ledger forget {}`",
            named.join(" ")
        ),
    ))
}

fn other_ledger(dir: &Path) -> Check {
    let path = dir.to_string_lossy();
    let path = shlex::try_quote(&path).unwrap_or_default();
    Check::warning(
        "other ledger",
        format!("{} may hold what was recorded here earlier", abbreviated(dir)),
        format!(
            "`LEDGER_DIR={path} ledger query` searches it; `export` there and `import` here bring all of it over"
        ),
    )
}

fn hook_faults() -> Check {
    const SHOWN: usize = 3;
    let lines = hook_log::lines();
    let Some(path) = hook_log::path().filter(|_| !lines.is_empty()) else {
        return Check::ok("hook log", "no faults");
    };
    let latest = lines[lines.len().saturating_sub(SHOWN)..].join("\n");
    let mend =
        format!("the next hook catches up; once the cause is gone, delete {}", abbreviated(&path));
    Check::warning(
        "hook log",
        format!("{}, the latest last:\n{latest}", counted(lines.len(), "fault")),
        mend,
    )
}

fn line(check: &Check) -> String {
    const MARGIN: usize = 8;
    let style = match check.status {
        Health::Ok => GOOD,
        Health::Warning => ID,
        Health::Failed => BAD,
    };
    let mend = check.mend.iter().map(|mend| format!("mend: {}", inline(mend)));
    let lines: Vec<String> = check.detail.lines().map(inline).chain(mend).collect();
    let status = paint(style, format!("{:MARGIN$}", check.status));
    let text = format!("{status}{}: {}", check.name, lines.join(&format!("\n{:MARGIN$}", "")));
    text.lines().map(|line| wrap(line, width(), MARGIN) + "\n").collect()
}
