//! The program that stands for the model, and one call of it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::clients;
use crate::clients::shared::Client;
use crate::clients::shared::jsonl::Opening;
use crate::clients::shared::one_shot::{Completion, OneShot};
use crate::clients::shared::program::on_path;
use crate::error::{Error, Result};
use crate::model::limits;
use crate::project::{Config, homes};
use crate::text::{clean, clip};
use crate::workspace::Workspace;

/// A local model on a laptop may need minutes.
const TIMEOUT: Duration = Duration::from_secs(300);
const FAULT_CHARS: usize = 200;

#[derive(Clone)]
pub struct Model {
    /// As it was given: a name on PATH, or a path.
    pub program: String,
    arguments: Vec<String>,
    /// None for the person's `distill_command`.
    client: Option<&'static dyn OneShot>,
}

impl Model {
    /// The person's command, or else the client that the session ran in. A conversation is never
    /// sent to another client, so there may be none.
    pub fn for_session(
        workspace: &Workspace,
        config: &Config,
        session: &str,
    ) -> Result<Option<Self>> {
        if let [program, arguments @ ..] = &config.distill_command[..] {
            let (program, arguments) = (program.clone(), arguments.to_vec());
            return Ok(Some(Self { program, arguments, client: None }));
        }
        let client =
            workspace.ledger.transcripts_of(session)?.iter().find_map(|path| writer_of(path));
        Ok(client.and_then(|client| {
            let program = client.about().command.to_owned();
            Some(Self { program, arguments: Vec::new(), client: Some(client.one_shot()?) })
        }))
    }

    pub fn overhead(&self) -> u64 {
        self.client.map_or(0, OneShot::overhead)
    }

    pub fn locate(&self) -> Result<PathBuf> {
        let in_home =
            self.program.strip_prefix("~/").and_then(|rest| Some(homes::home()?.join(rest)));
        let name = in_home.map_or(self.program.clone(), |path| path.display().to_string());
        on_path(&name).next().ok_or_else(|| {
            Error::failed(format!("`{}` is not on PATH", self.program)).hint(match self.client {
                Some(_) => "install it, or name another program in `distill_command`",
                None => "give its full path in `distill_command`",
            })
        })
    }

    /// Runs the program in an empty folder. None if `stop` was set before it had answered.
    pub fn call(&self, request: &str, stop: &AtomicBool) -> Result<Option<Completion>> {
        let cannot_run = |error| Error::failed(format!("cannot run `{}`: {error}", self.program));
        let scratch = tempfile::Builder::new().prefix("ledger-").tempdir().map_err(cannot_run)?;
        let mut command = Command::new(self.locate()?);
        command.args(&self.arguments);
        if let Some(client) = self.client {
            client.prepare(&mut command, scratch.path())?;
        }
        // Should it run hooks after all, ours do nothing, and it is no part of the caller's session.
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
        match self.client.and_then(|client| client.completion(&stdout)) {
            Some(Err(fault)) => failed(&fault),
            Some(Ok(reply)) if reply.text.trim().is_empty() => failed("its reply was empty"),
            Some(Ok(reply)) if status.success() => Ok(Some(reply)),
            None if status.success() && self.client.is_none() => {
                Ok(Some(Completion { text: stdout, tokens: None }))
            }
            _ => {
                let last =
                    stdout.lines().chain(stderr.lines()).rfind(|line| !line.trim().is_empty());
                failed(&last.map_or(status.to_string(), |line| format!("{line} ({status})")))
            }
        }
    }
}

/// Clients delete old transcripts, and then only the folder says whose one was.
fn writer_of(transcript: &Path) -> Option<&'static dyn Client> {
    if let Ok(Opening::Known(client)) = clients::identify(transcript) {
        return Some(client);
    }
    let keeps_it =
        |client: &&dyn Client| client.home().is_some_and(|home| transcript.starts_with(home));
    clients::ALL.iter().copied().find(keeps_it)
}

fn timeout() -> Duration {
    // The test of a program that hangs cannot wait five minutes.
    let seconds = env::var("LEDGER_TEST_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok());
    seconds.map_or(TIMEOUT, Duration::from_secs)
}

enum Ending {
    Exited(ExitStatus),
    Stopped,
    Hung,
    Flooded,
}

/// Nameless files serve as its streams: unlike pipes, they neither fill up nor wait for a reader.
fn run(
    mut command: Command,
    folder: &Path,
    input: &str,
    stop: &AtomicBool,
) -> io::Result<(Ending, String, String)> {
    fs::create_dir(folder)?;
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command
        .current_dir(folder)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let (mut running, deadline) = (Running(command.spawn()?), Instant::now() + timeout());
    let ending = loop {
        let printed = stdout.metadata()?.len().max(stderr.metadata()?.len());
        match running.0.try_wait()? {
            _ if printed > limits::DOCUMENT_BYTES as u64 => break Ending::Flooded,
            Some(status) => break Ending::Exited(status),
            None if stop.load(Ordering::Relaxed) => break Ending::Stopped,
            None if Instant::now() > deadline => break Ending::Hung,
            None => thread::sleep(Duration::from_millis(10)),
        }
    };
    drop(running);
    Ok((ending, text_of(stdout)?, text_of(stderr)?))
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limits::DOCUMENT_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A program that is ended when this is dropped, with all that it started.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use nix::sys::signal::{Signal, killpg};
            killpg(nix::unistd::Pid::from_raw(self.0.id() as i32), Signal::SIGKILL).ok();
        }
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
