//! Where each client keeps its settings, for a user or for a project.

use std::path::{Path, PathBuf};

use super::program::{self, Lookup, NAME, Program, quoted};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::project::{disk, homes};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    #[strum(to_string = "Claude Code")]
    ClaudeCode,
    Codex,
}

impl Client {
    pub const ALL: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    pub fn option(self) -> &'static str {
        match self {
            Self::ClaudeCode => "--client claude-code",
            Self::Codex => "--client codex",
        }
    }

    /// Whether this machine has its folder or its command.
    pub fn is_present(self) -> bool {
        let command = if self == Self::Codex { "codex" } else { "claude" };
        Place::user(self).is_ok_and(|place| place.folder.is_dir())
            || program::on_path(command).next().is_some()
    }
}

/// One client's folder of settings.
#[derive(Clone)]
pub struct Place {
    pub client: Client,
    pub folder: PathBuf,
    /// The project's root; none for the user's own folder.
    pub project: Option<PathBuf>,
}

impl Place {
    pub fn user(client: Client) -> Result<Self> {
        let folder = if client == Client::Codex { homes::codex() } else { homes::claude() };
        let folder =
            folder.ok_or_else(|| Error::failed("cannot find your home folder").hint("set HOME"))?;
        Ok(Self { client, folder, project: None })
    }

    pub fn project(client: Client, root: &Path) -> Result<Self> {
        let folder = root.join(if client == Client::Codex { ".codex" } else { ".claude" });
        if Self::user(client)
            .is_ok_and(|own| dunce::canonicalize(own.folder).is_ok_and(|own| own == folder))
        {
            return Err(Error::input(format!(
                "{} is your own folder, not a project's",
                homes::abbreviated(&folder)
            ))
            .hint("run this in a project, or leave out --project"));
        }
        Ok(Self { client, folder, project: Some(root.to_owned()) })
    }

    /// The options of `install` and `uninstall` that name this place.
    pub fn options(&self) -> String {
        format!(
            "{}{}",
            self.client.option(),
            if self.project.is_some() { " --project" } else { "" }
        )
    }

    pub(super) fn settings_file(&self) -> &'static str {
        if self.client == Client::Codex { "hooks.json" } else { "settings.json" }
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        self.parsed(self.settings_file(), Settings::parse)
    }

    /// A missing file reads as an empty one.
    pub(super) fn parsed<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let text = disk::read_if_present(&self.folder.join(name))?.unwrap_or_default();
        parse(text.trim_start_matches(BOM)).map_err(|error| self.unusable(name, &error))
    }

    pub(super) fn unusable(&self, name: &str, cause: &Error) -> Error {
        Error::input(format!(
            "cannot use {}: {}",
            homes::abbreviated(&self.folder.join(name)),
            cause.message
        ))
        .hint("mend that file and try again; it was left as it is")
    }

    /// A path works whatever PATH the client is started with. But a project's files may be
    /// committed, so they use the bare name where that finds this program.
    pub(super) fn program(&self, program: &Program) -> String {
        if self.project.is_some() && program.lookup == Lookup::This {
            NAME.to_owned()
        } else {
            program.absolute()
        }
    }

    pub(super) fn hook_command(&self, program: &Program) -> String {
        let word = quoted(&self.program(program));
        // A teammate who lacks the program must not see an error at every tool call.
        if self.project.is_some() {
            format!("{word} hook --via project || exit 0")
        } else {
            format!("{word} hook")
        }
    }

    fn runs_hook(&self, event: &str, program: &Program) -> bool {
        let hooks =
            self.settings().map(|settings| settings.hooks(event, program)).unwrap_or_default();
        hooks.iter().any(|hook| program.is_started_by(&hook.program))
    }
}

pub(super) const BOM: &str = "\u{feff}";

/// What called a hook, other than the user's own settings.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Caller {
    Project,
    Plugin,
}

impl Caller {
    /// A client runs every hook that it finds. So that each event is handled once, the project's
    /// hook gives way to the user's, and the plugin's to both.
    pub fn gives_way(self, client: Client, event: &str) -> bool {
        let Ok(program) = Program::current() else { return false };
        let project = homes::variable("CLAUDE_PROJECT_DIR").filter(|_| self == Self::Plugin);
        let mut ahead = Place::user(client)
            .into_iter()
            .chain(project.and_then(|root| Place::project(client, &root).ok()));
        ahead.any(|place| place.runs_hook(event, &program))
    }
}
