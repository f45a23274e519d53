//! The program that is run to call a model, and where it sends a request.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use super::process::{Ending, run, timeout};
use crate::clients;
use crate::clients::shared::one_shot::{Completion, OneShot, Route};
use crate::clients::shared::program::on_path;
use crate::error::{Error, Result};
use crate::project::homes;
use crate::text::{clean, clip, inline};

const FAULT_CHARS: usize = 200;

#[derive(Clone)]
pub struct Model {
    /// As it was given: a name on PATH, or a path.
    pub program: String,
    arguments: Vec<String>,
    /// None for the person's own `distill_command`, whose destination we do not know.
    destination: Option<Destination>,
}

/// Where a client is to send a request.
#[derive(Clone)]
pub struct Destination {
    pub client: &'static dyn OneShot,
    pub route: Route,
    /// Where the session was started.
    pub folder: PathBuf,
    /// None if the session's model is unknown. The client then chooses one.
    pub model: Option<String>,
}

impl Model {
    /// None for an empty command.
    pub fn of_command(command: &[String]) -> Option<Self> {
        let (program, arguments) = command.split_first()?;
        Some(Self { program: program.clone(), arguments: arguments.to_vec(), destination: None })
    }

    /// Fails if the route cannot be taken from here.
    pub fn of_client(program: &str, destination: Destination) -> Result<Self> {
        let Destination { client, route, folder, .. } = &destination;
        client.follow(&mut Command::new(program), route, folder)?;
        Ok(Self {
            program: program.to_owned(),
            arguments: Vec::new(),
            destination: Some(destination),
        })
    }

    /// Identifies the model's route: two keys are equal only if requests go the same way.
    pub fn key(&self) -> String {
        let route = self.destination.as_ref().map(|destination| &destination.route);
        let all = serde_json::json!([self.program, self.arguments, route]);
        blake3::hash(all.to_string().as_bytes()).to_hex()[..16].to_owned()
    }

    pub fn overhead(&self) -> u64 {
        self.destination.as_ref().map_or(0, |destination| destination.client.vendor().overhead)
    }

    pub fn locate(&self) -> Result<PathBuf> {
        let in_home =
            self.program.strip_prefix("~/").and_then(|rest| Some(homes::home()?.join(rest)));
        let name = in_home.map_or(self.program.clone(), |path| path.display().to_string());
        on_path(&name).next().ok_or_else(|| {
            Error::failed(format!("`{}` is not on PATH", self.program)).hint(
                match self.destination {
                    Some(_) => "install it, or name another program in `distill_command`",
                    None => "give its full path in `distill_command`",
                },
            )
        })
    }

    /// Runs the program in an empty folder. None if `stop` was set before it had answered.
    pub fn call(&self, request: &str, stop: &AtomicBool) -> Result<Option<Completion>> {
        let cannot_run = |error| Error::failed(format!("cannot run `{}`: {error}", self.program));
        let scratch = tempfile::Builder::new().prefix("ledger-").tempdir().map_err(cannot_run)?;
        let mut command = Command::new(self.locate()?);
        command.args(&self.arguments);
        if let Some(Destination { client, route, folder, model }) = &self.destination {
            // Checked anew, since the settings may have changed during a long run.
            client.follow(&mut command, route, folder)?;
            client.prepare(&mut command, model.as_deref(), scratch.path())?;
        }
        // If the client runs hooks anyway, ours must do nothing, nor take this for the caller's
        // session.
        command.env("LEDGER_OFF", "1");
        for name in clients::ALL.iter().flat_map(|client| client.about().session_variables) {
            command.env_remove(name);
        }
        let (ending, stdout, stderr) =
            run(command, &scratch.path().join("empty"), request, stop).map_err(cannot_run)?;

        let failed = |fault: &str| {
            let fault = clip(&clean(fault), FAULT_CHARS);
            Err(Error::failed(format!("`{}` failed: {fault}", self.program)))
        };
        let status = match ending {
            Ending::Stopped => return Ok(None),
            Ending::Hung => return failed(&format!("no reply in {} seconds", timeout().as_secs())),
            Ending::Flooded => return failed("it would not stop printing"),
            Ending::Exited(status) => status,
        };
        let client = self.destination.as_ref().map(|destination| destination.client);
        match client.and_then(|client| client.completion(&stdout)) {
            Some(Err(fault)) => failed(&fault),
            Some(Ok(reply)) if status.success() => Ok(Some(reply)),
            // A pipeline exits with 0 although its first program failed, and prints no reply.
            None if status.success() && client.is_none() && !stdout.trim().is_empty() => {
                Ok(Some(Completion { text: stdout, tokens: None }))
            }
            _ => {
                let last =
                    stdout.lines().chain(stderr.lines()).rfind(|line| !line.trim().is_empty());
                let ending =
                    if status.success() { "no reply".to_owned() } else { status.to_string() };
                failed(&last.map_or(ending.clone(), |line| format!("{line} ({ending})")))
            }
        }
    }
}

/// `` `claude` to Anthropic (haiku, with ANTHROPIC_API_KEY) ``.
impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Destination { client, route, model, .. }) = &self.destination else {
            return write!(f, "`{}` (your `distill_command`)", self.program);
        };
        let endpoint = route.endpoint.as_deref().unwrap_or(client.vendor().name);
        let details = [
            Some(model.clone().unwrap_or("its usual model".to_owned())),
            route.key_variable().map(|name| format!("with {name}")),
            route.home.as_ref().map(|home| format!("as set up in {}", homes::abbreviated(home))),
        ];
        let details = Vec::from_iter(details.into_iter().flatten()).join(", ");
        f.write_str(&inline(&clean(&format!("`{}` to {endpoint} ({details})", self.program))))
    }
}
