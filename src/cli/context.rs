//! The options that every command takes, and what follows from them.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::output;
use crate::app::{App, Fresh};
use crate::capture::{kept_out, visits};
use crate::clients;
use crate::error::{Fault, OnPath, Result};
use crate::model::Item;
use crate::project::Project;
use crate::text::inert_json;
use crate::workspace::{Caller, Workspace, Writer};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub dir: Option<PathBuf>,
    /// The session [default: the one that the client names]
    #[arg(long, value_name = "ID", global = true)]
    pub session: Option<String>,
    /// Print one JSON document and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// Act on your own rules, which hold in every project
    #[arg(long, global = true)]
    pub global: bool,
}

impl Context {
    /// A path from the command line, as seen from where we run.
    pub fn path(&self, path: &Path) -> PathBuf {
        self.dir.as_deref().unwrap_or(Path::new("")).join(path)
    }

    /// Where we run, in full.
    pub fn folder(&self) -> Result<PathBuf> {
        let here = self.path(Path::new("."));
        dunce::canonicalize(&here).on_path("work in", &here)
    }

    /// An agent that has changed into a nested repository still uses the same ledger as its hooks.
    pub fn project(&self) -> Result<Project> {
        if self.global {
            return Project::global();
        }
        let here = Project::discover(self.dir.as_deref().unwrap_or(Path::new(".")))?;
        let started_in =
            clients::current_session().filter(|_| self.dir.is_none()).and_then(|name| {
                let transcript = clients::ALL.iter().find_map(|it| it.transcript_of(&name, &[]))?;
                dunce::canonicalize(clients::peek(&transcript).ok()??.folder).ok()
            });
        match started_in.filter(|dir| here.root.starts_with(dir)) {
            Some(dir) => Project::of_session(&here.root, Some(&dir)),
            None => Ok(here),
        }
    }

    /// The same without `--global`, for a command that carries something there from the project.
    pub fn local(&self) -> Self {
        Self { global: false, ..self.clone() }
    }

    pub fn read<T>(&self, fresh: Fresh, look: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        self.with_app(|app| app.read(fresh, look))
    }

    /// `ids` are those that the edit looks up.
    pub fn write<T>(&self, ids: &[String], edit: impl Fn(&Writer) -> Result<T>) -> Result<T> {
        self.with_app(|app| app.write(ids, edit))
    }

    pub fn app(&self) -> Result<App> {
        // Hooks may not be installed. A sandbox may forbid the mark, which is no reason to stop.
        if let Some(session) = clients::current_session().filter(|_| kept_out::is_asked_for()) {
            kept_out::mark(&session, None).ok();
        }
        let given = self.session.clone().filter(|session| !session.is_empty());
        App::open(self.project()?, given.or_else(clients::current_session), Caller::Command)
    }

    /// Runs an operation on the project, then prints its warnings.
    pub fn with_app<T>(&self, operation: impl FnOnce(&mut App) -> Result<T>) -> Result<T> {
        let mut app = self.app()?;
        let appended = app.ledger.appended();
        let outcome = operation(&mut app);
        if !app.ledger.is_stored() {
            app.project.foreign_ledger().into_iter().for_each(|warning| app.warn(warning));
        } else if app.ledger.appended() != appended {
            visits::note(&app.project, None);
        }
        // Reading from a sandbox is routine, and a write that it refuses is an error of its own.
        let warnings =
            app.take_warnings().into_iter().filter(|warning| warning.fault != Fault::ReadOnly);
        warnings.for_each(|warning| output::report("warning", &warning));
        outcome
    }

    /// Prints the value as JSON if that was asked for, and otherwise the text.
    pub fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self.json {
            true => output::print(&inert_json(serde_json::to_string_pretty(value)?)),
            false => output::say(&text()),
        }
    }

    /// Prints the items that something was done to.
    pub fn print_items(&self, verb: &str, items: &[Item]) -> Result<()> {
        let items: Vec<_> =
            items.iter().map(|item| Item { global: self.global, ..item.clone() }).collect();
        self.print(&items, || items.iter().map(|item| output::item_line(verb, item)).collect())
    }

    /// Whether a person is there to answer.
    pub fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    /// The limit on a list: the one given, or else a screenful for people and none for programs.
    pub fn limit(&self, given: Option<usize>, screenful: usize) -> Option<usize> {
        given.or((!self.json).then_some(screenful))
    }
}
