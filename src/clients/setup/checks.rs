//! Checks each link between a client and this program, and names the mend for a broken one.

use std::fmt::Display;
use std::path::PathBuf;

use serde::Serialize;

use super::codex_config::{self, CodexConfig};
use super::place::{Client, Place};
use super::program::Program;
use super::receipt::{self, Receipt, skill_hash};
use super::settings::{EVENTS, Hook, Settings};
use super::skills::{self, SKILLS};
use crate::capture::locate;
use crate::error::{Error, Result};
use crate::project::homes::abbreviated;
use crate::project::{Config, Project, disk};
use crate::store::Ledger;
use crate::transcripts::peek;

pub const APPROVE_IN_CODEX: &str = "start Codex, type /hooks and approve ledger's hooks";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is off or not set up, perhaps by choice.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub status: Health,
    pub detail: String,
    pub mend: Option<String>,
}

impl Check {
    pub fn ok(name: impl Display, detail: impl Display) -> Self {
        Self { name: name.to_string(), status: Health::Ok, detail: detail.to_string(), mend: None }
    }

    pub fn warning(name: impl Display, detail: impl Display, mend: impl Display) -> Self {
        Self { status: Health::Warning, mend: Some(mend.to_string()), ..Self::ok(name, detail) }
    }

    pub fn failed(name: impl Display, detail: impl Display, mend: impl Display) -> Self {
        Self { status: Health::Failed, ..Self::warning(name, detail, mend) }
    }

    pub fn from_error(name: impl Display, error: Error) -> Self {
        Self { status: Health::Failed, mend: error.hint, ..Self::ok(name, error.message) }
    }
}

/// What the clients should be connected to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub project: &'a Project,
    /// None if it cannot be opened.
    pub ledger: Option<&'a Ledger>,
}

pub fn program(program: &Program) -> Check {
    let this = format!("{}, version {}", abbreviated(&program.path), env!("CARGO_PKG_VERSION"));
    let folder = abbreviated(program.path.parent().unwrap_or(&program.path));
    let Some(fault) = program.lookup.fault() else { return Check::ok("program", this) };
    let mend = format!(
        "to call it by name, put {folder} first on PATH; hooks and skills use the full path"
    );
    Check::warning("program", format!("{this}; {fault}"), mend)
}

/// Everything that sets a client up for this project.
pub fn clients(subject: Subject) -> Vec<Check> {
    let mut checks: Vec<Check> =
        Client::ALL.into_iter().flat_map(|each| client(each, subject)).collect();
    if checks.is_empty() {
        checks.push(Check::warning("clients", "none is set up", "run `ledger install`"));
    }
    checks
}

/// Whether any client has our skills here, from `install` or from the plugin.
pub fn is_installed(project: &Project) -> bool {
    Client::ALL.into_iter().flat_map(|client| places(client, project)).any(|place| {
        SKILLS.iter().any(|skill| place.folder.join(skill.file()).exists())
            || place.settings().is_ok_and(|settings| has_plugin(&settings))
    })
}

fn places(client: Client, project: &Project) -> Vec<Place> {
    Place::user(client).into_iter().chain(Place::project(client, &project.root)).collect()
}

fn client(client: Client, subject: Subject) -> Vec<Check> {
    let places = places(client, subject.project);
    let inspect = |place| {
        Inspection { place, subject }
            .run()
            .unwrap_or_else(|error| vec![Check::from_error(client, error)])
    };
    let mut checks: Vec<Check> = places.iter().flat_map(inspect).collect();
    if places.iter().any(|place| place.settings().is_ok_and(|settings| has_plugin(&settings))) {
        let role =
            if checks.is_empty() { "enabled" } else { "enabled; it gives way to the hooks above" };
        checks.push(Check::ok(format!("{client} plugin"), role));
    }
    if checks.is_empty() && client.is_present() {
        checks.push(Check::warning(
            client,
            "not set up",
            format!("run `ledger install {}`", client.option()),
        ));
    }
    checks
}

fn has_plugin(settings: &Settings) -> bool {
    let plugins = settings.get("enabledPlugins").unwrap_or_default();
    plugins
        .as_object()
        .into_iter()
        .flatten()
        .any(|(name, on)| name == "ledger@session-ledger" && *on == true)
}

struct Inspection<'a> {
    place: &'a Place,
    subject: Subject<'a>,
}

impl Inspection<'_> {
    /// Nothing, if we were never installed here.
    fn run(&self) -> Result<Vec<Check>> {
        let settings = self.place.settings()?;
        let hooks: Vec<(&str, Hook)> = EVENTS
            .into_iter()
            .filter_map(|event| Some((event, settings.hooks(event, self.subject.program).pop()?)))
            .collect();
        if hooks.is_empty() && !self.place.folder.join(receipt::FILE).exists() {
            return Ok(Vec::new());
        }
        let last = match self.place.client {
            Client::ClaudeCode => self.permissions(&settings),
            Client::Codex => self.server()?,
        };
        Ok(vec![self.hooks(&settings, &hooks)?, self.skills()?, last])
    }

    fn hooks(&self, settings: &Settings, hooks: &[(&str, Hook)]) -> Result<Check> {
        let (name, file) = (self.name("hooks"), self.shown(self.place.settings_file()));
        let missing: Vec<&str> =
            EVENTS.into_iter().filter(|event| hooks.iter().all(|(has, _)| has != event)).collect();
        Ok(if hooks.is_empty() {
            Check::warning(
                name,
                "none, so nothing is recorded or handed back by itself",
                self.reinstall(),
            )
        } else if let Some((_, hook)) =
            hooks.iter().find(|(_, hook)| !self.subject.program.is_started_by(&hook.program))
        {
            Check::failed(
                name,
                format!("{file} calls {}, which is not this program", hook.program),
                self.reinstall(),
            )
        } else if !missing.is_empty() {
            Check::failed(name, format!("{file} lacks {}", missing.join(", ")), self.reinstall())
        } else if settings.get("disableAllHooks") == Some(true.into()) {
            Check::warning(
                name,
                "all hooks are turned off",
                format!("remove \"disableAllHooks\" from {file}"),
            )
        } else if self.place.client == Client::Codex
            && let Some((fault, mend)) = self.why_codex_skips(hooks)?
        {
            Check::warning(name, fault, mend)
        } else if self.sessions_went_by_without_hooks() {
            let mend = match self.place.client {
                Client::ClaudeCode => {
                    "start Claude Code, trust this folder, and see whether /hooks lists them"
                }
                Client::Codex => APPROVE_IN_CODEX,
            };
            Check::warning(
                name,
                "none has run in this project's sessions since the settings last changed",
                mend,
            )
        } else {
            Check::ok(name, file)
        })
    }

    fn why_codex_skips(&self, hooks: &[(&str, Hook)]) -> Result<Option<(String, &'static str)>> {
        let config = Place::user(Client::Codex)?.parsed(codex_config::FILE, CodexConfig::parse)?;
        if config.get(&["features", "hooks"]).and_then(|on| on.as_bool()) == Some(false) {
            return Ok(Some((
                "all hooks are turned off".to_owned(),
                "run `codex features enable hooks`",
            )));
        }
        let file = self.place.folder.join(self.place.settings_file());
        let skipped = hooks
            .iter()
            .filter(|(event, hook)| !config.approves(&file, event, hook.position))
            .count();
        let fault =
            format!("{skipped} of {} are not approved, so Codex has not run them", hooks.len());
        Ok((skipped > 0).then_some((fault, APPROVE_IN_CODEX)))
    }

    /// The proof that no setting can give: a hook records the start of each session that it sees.
    fn sessions_went_by_without_hooks(&self) -> bool {
        let Subject { project, ledger: Some(ledger), .. } = self.subject else { return false };
        let would_record =
            project.git.is_some() && Config::load(project).is_ok_and(|config| config.capture);
        let Some(own) = Place::user(self.place.client).ok().filter(|_| would_record) else {
            return false;
        };
        let settings = [
            self.place.folder.join(self.place.settings_file()),
            own.folder.join(codex_config::FILE),
        ];
        let changed =
            settings.iter().filter_map(|file| file.metadata().ok()?.modified().ok()).max();
        let is_since =
            |path: &PathBuf| path.starts_with(&own.folder) && locate::born(path) > changed;
        let was_seen = |path: &PathBuf| {
            peek(path)
                .and_then(|state| ledger.session_events(state.session()))
                .is_ok_and(|events| !events.is_empty())
        };
        let since: Vec<PathBuf> =
            locate::of_project(project).into_iter().filter(is_since).collect();
        !since.is_empty() && !since.iter().any(was_seen)
    }

    fn skills(&self) -> Result<Check> {
        let (name, receipt) = (self.name("skills"), Receipt::read(self.place)?);
        let mut names = Vec::new();
        for skill in SKILLS {
            let Some(text) = disk::read_if_present(&self.place.folder.join(skill.file()))? else {
                return Ok(Check::failed(
                    name,
                    format!("{} is missing", self.shown(&skill.file())),
                    self.reinstall(),
                ));
            };
            let found = skill_hash(&text);
            if found == skill_hash(&skill.text_for(self.place, self.subject.program)) {
                names.push(skill.name.to_owned());
            } else if receipt.skills.get(&skill.file()) == Some(&found) {
                return Ok(Check::warning(
                    name,
                    "written for another release or another PATH",
                    self.reinstall(),
                ));
            } else {
                names.push(format!("{} (edited)", skill.name));
            }
        }
        Ok(Check::ok(name, names.join(", ")))
    }

    fn permissions(&self, settings: &Settings) -> Check {
        let (name, allowed) = (self.name("permissions"), settings.allowed());
        match skills::permissions(self.place, self.subject.program)
            .iter()
            .find(|rule| !allowed.contains(rule))
        {
            Some(rule) => Check::warning(
                name,
                format!("{rule} is not allowed, so it will ask"),
                self.reinstall(),
            ),
            None => Check::ok(name, "the skills run without asking"),
        }
    }

    fn server(&self) -> Result<Check> {
        let (name, file) = (self.name("MCP server"), self.shown(codex_config::FILE));
        Ok(
            match self
                .place
                .parsed(codex_config::FILE, CodexConfig::parse)?
                .server(self.subject.program)
            {
                Some(command) if self.subject.program.is_started_by(command) => {
                    Check::ok(name, file)
                }
                Some(other) => Check::failed(
                    name,
                    format!("{file} calls {other}, which is not this program"),
                    self.reinstall(),
                ),
                None => Check::failed(
                    name,
                    format!("not in {file}, so a sandboxed agent cannot record"),
                    self.reinstall(),
                ),
            },
        )
    }

    fn name(&self, part: &str) -> String {
        format!(
            "{} {part}{}",
            self.place.client,
            if self.place.project.is_some() { " (project)" } else { "" }
        )
    }

    fn shown(&self, name: &str) -> String {
        abbreviated(&self.place.folder.join(name))
    }

    fn reinstall(&self) -> String {
        format!("run `ledger install {}`", self.place.options())
    }
}
