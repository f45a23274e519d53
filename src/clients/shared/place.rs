//! Where each client keeps its settings, for a user or for a project.

use std::path::{Path, PathBuf};

use super::program::{Lookup, NAME, Program, quoted};
use super::{Check, Client};
use crate::error::{Error, Result};
use crate::project::{disk, homes};

/// One client's folder of settings.
#[derive(Clone)]
pub struct Place {
    pub client: &'static dyn Client,
    pub folder: PathBuf,
    /// The project's root; none for the user's own folder.
    pub project: Option<PathBuf>,
}

impl Place {
    pub fn user(client: &'static dyn Client) -> Result<Self> {
        let folder = client
            .home()
            .ok_or_else(|| Error::failed("cannot find your home folder").hint("set HOME"))?;
        Ok(Self { client, folder, project: None })
    }

    pub fn project(client: &'static dyn Client, root: &Path) -> Result<Self> {
        let folder = root.join(client.about().project_folder);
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
            "--client {}{}",
            self.client.about().id,
            if self.project.is_some() { " --project" } else { "" }
        )
    }

    /// The name of a check of this place.
    pub fn label(&self, part: &str) -> String {
        let scope = if self.project.is_some() { " (project)" } else { "" };
        format!("{} {part}{scope}", self.client.about().name)
    }

    /// One of its files, for people to read.
    pub fn shown(&self, name: &str) -> String {
        homes::abbreviated(&self.folder.join(name))
    }

    pub fn reinstall(&self) -> String {
        format!("run `ledger install {}`", self.options())
    }

    /// A check that failed, and that installing again would mend.
    pub fn broken(&self, part: &str, detail: String) -> Check {
        Check::failed(self.label(part), detail, self.reinstall())
    }

    /// A missing file reads as an empty one.
    pub fn parsed<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let text = disk::read_if_present(&self.folder.join(name))?.unwrap_or_default();
        parse(&text).map_err(|error| self.unusable(name, &error))
    }

    pub fn unusable(&self, name: &str, cause: &Error) -> Error {
        Error::input(format!(
            "cannot use {}: {}",
            homes::abbreviated(&self.folder.join(name)),
            cause.message
        ))
        .hint("mend that file and try again; it was left as it is")
    }

    /// The program as settings name it. An absolute path works whatever PATH the client has. A
    /// project's files may be committed, so they use the bare name if PATH finds this program by
    /// it.
    pub fn program(&self, program: &Program) -> String {
        if self.project.is_some() && program.lookup == Lookup::This {
            NAME.to_owned()
        } else {
            program.absolute()
        }
    }

    /// What follows the program's name in a hook that says which client it is for.
    pub fn hook_arguments(&self) -> Vec<&'static str> {
        let mut words = vec!["hook", "--client", self.client.about().id];
        words.extend(self.project.iter().flat_map(|_| ["--via", "project"]));
        words
    }

    pub fn hook_command(&self, program: &Program) -> String {
        let word = quoted(&self.program(program));
        // A teammate who lacks the program must not see an error at every tool call.
        if self.project.is_some() {
            format!("{word} hook --via project || exit 0")
        } else {
            format!("{word} hook")
        }
    }
}
