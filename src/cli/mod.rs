//! The commands: arguments in, text or JSON out. Each has a file of its own.

mod add;
mod audit;
mod brief;
mod browse;
mod completions;
mod context;
mod distill;
mod doctor;
mod export;
mod files;
mod forget;
mod help;
mod hook;
mod import;
mod ingest;
mod install;
mod log;
mod mcp;
mod notepad;
mod output;
mod pin;
mod query;
mod questions;
mod resume;
mod rules;
mod session;
mod sessions;
mod show;
mod sql;
mod status;
mod sweep;
mod sync;
mod uninstall;

use std::process::ExitCode;

use crate::error::{Error, Result};
use crate::gate;
use crate::model::Tier;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use context::Context;

/// Tell your coding agent a rule once, and it holds in every later session
#[derive(Parser)]
#[command(name = "ledger", bin_name = "ledger", version, max_term_width = 100)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Sweep(sweep::Args),
    Distill(distill::Args),
    Rules(rules::Args),
    Add(add::Args),
    Pin(pin::Pin),
    Unpin(pin::Unpin),
    Delete(pin::Delete),

    Query(query::Args),
    Show(show::Args),
    Sessions(sessions::Args),
    Browse(browse::Args),
    Sql(sql::Args),
    Mcp(mcp::Args),
    Resume(resume::Args),
    Notepad(notepad::Args),
    Questions(questions::Args),
    Log(log::Args),
    Session(session::Args),
    Import(import::Args),
    Brief(brief::Args),
    Hook(hook::Args),
    Audit(audit::Args),

    Export(export::Args),
    Sync(sync::Args),
    Forget(forget::Args),

    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),

    Completions(completions::Args),
    Files(files::Args),
    Ingest(ingest::Args),
}

pub fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::report("error", &error);
            ExitCode::from(error.exit_code())
        }
    }
}

/// Refuses `--global` where it means nothing, and an agent where it changes something.
fn check_global(command: Option<&Command>) -> Result<()> {
    use Command::{
        Add, Browse, Delete, Doctor, Export, Forget, Import, Pin, Query, Rules, Show, Sql,
    };
    match command {
        // `add` has a check of its own, which takes a quote.
        Some(Add(_) | Rules(_) | Query(_) | Show(_) | Sql(_) | Export(_) | Doctor(_)) => Ok(()),
        Some(Pin(_) | Delete(_) | Forget(_) | Import(_) | Browse(_)) => gate::require_person(),
        _ => Err(Error::input("--global does not go with this command").hint(
            "it goes with add, pin, delete, rules, query, show, browse, sql, export, import, forget and doctor",
        )),
    }
}

fn run() -> Result<()> {
    if hook::intercept() {
        return Ok(());
    }
    let matches = help::grouped(Cli::command()).get_matches();
    let Cli { context, command } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if context.global {
        check_global(command.as_ref())?;
    }
    let Some(command) = command else { return status::run(&context) };
    match command {
        Command::Sweep(args) => sweep::run(args, &context),
        Command::Distill(args) => distill::run(args, &context),
        Command::Rules(args) => rules::run(args, &context),
        Command::Add(args) => add::run(args, &context),
        Command::Pin(args) => pin::run(&args.ids, Tier::Priority, &context),
        Command::Unpin(args) => pin::run(&args.ids, Tier::Working, &context),
        Command::Delete(args) => pin::delete(&args.ids, &context),

        Command::Query(args) => query::run(args, &context),
        Command::Show(args) => show::run(args, &context),
        Command::Sessions(args) => sessions::run(args, &context),
        Command::Browse(args) => browse::run(args, &context),
        Command::Sql(args) => sql::run(args, &context),
        Command::Mcp(_) => mcp::run(&context),
        Command::Resume(args) => resume::run(args, &context),
        Command::Notepad(args) => notepad::run(args, &context),
        Command::Questions(args) => questions::run(args, &context),
        Command::Brief(args) => brief::run(args, &context),
        Command::Hook(args) => {
            crate::hook::run(context.dir.as_deref(), args.via, args.client);
            Ok(())
        }
        Command::Log(args) => log::run(args, &context),
        Command::Session(args) => session::run(args, &context),
        Command::Import(args) => import::run(args, &context),
        Command::Audit(args) => audit::run(args, &context),

        Command::Forget(args) => forget::run(args, &context),
        Command::Sync(args) => sync::run(args, &context),
        Command::Export(args) => export::run(args, &context),

        Command::Install(args) => install::run(args, &context),
        Command::Uninstall(args) => uninstall::run(args, &context),
        Command::Doctor(args) => doctor::run(args, &context),

        Command::Completions(args) => completions::run(args, &context),
        Command::Files(args) => files::run(args, &context),
        Command::Ingest(args) => ingest::run(args, &context),
    }
}
