//! A client runs every hook that it finds, and each event must be handled once.

use std::path::Path;

use crate::clients::shared::{Client, Place, Program};

/// What called a hook, other than the user's own settings.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum CalledFrom {
    Project,
    Plugin,
    /// The settings of another client, which this one runs too.
    #[value(skip)]
    OtherClient,
}

impl CalledFrom {
    /// The project's hook gives way to the user's, and any other to both.
    pub fn gives_way(self, client: &'static dyn Client, event: &str, root: Option<&Path>) -> bool {
        let Ok(program) = Program::current() else { return false };
        let project = root
            .filter(|_| self != Self::Project)
            .and_then(|root| Place::project(client, root).ok());
        let mut ahead = Place::user(client).into_iter().chain(project);
        ahead.any(|place| client.runs_hook(&place, event, &program))
    }
}
