//! `ledger hook`: one client event in, the client's reply out.
//!
//! A hook never breaks the agent. Whatever happens, it ends soon, with exit 0 and valid output or
//! none. The error goes to the hook log, and the next hook catches up on what was missed.

mod caller;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, panic, process, thread};

use crate::capture::kept_out;
use crate::clients;
use crate::clients::shared::Event;
use crate::clients::shared::json::lenient_json;
use crate::clients::shared::{Client, HookCall, Payload, Program, Reply};
use crate::distill::route;
use crate::error::{Error, Fault, Result};
use crate::lifecycle::Call;
use crate::project::{Project, hook_log};
use crate::text::inline;
pub use caller::CalledFrom;

/// Clients send the event at once, so after this long stdin is never going to close.
const INPUT_DEADLINE: Duration = Duration::from_secs(1);

/// The last resort for a disk or a git that hangs. Whatever was not committed is rolled back.
const DEADLINE: Duration = Duration::from_secs(8);

/// An event can hold a whole file twice over.
const MOST_INPUT_BYTES: usize = 64 << 20;

/// The event's name and folder, once they are known, for the log.
static EVENT: OnceLock<(String, PathBuf)> = OnceLock::new();

/// `dir` stands in for the event's own folder.
pub fn run(dir: Option<&Path>, via: Option<CalledFrom>, client: Option<&'static dyn Client>) {
    panic::set_hook(Box::new(|panic| log(&panic.to_string())));
    thread::Builder::new().spawn(watch_the_clock).ok();
    match panic::catch_unwind(panic::AssertUnwindSafe(|| answer(dir, via, client))) {
        Ok(Ok(reply)) => drop(io::stdout().write_all(reply.as_bytes())),
        Ok(Err(error)) => log(&error.in_full()),
        Err(_logged) => {}
    }
}

fn answer(
    dir: Option<&Path>,
    via: Option<CalledFrom>,
    client: Option<&'static dyn Client>,
) -> Result<String> {
    let payload = read_payload()?;
    let (is_named, client) =
        (client.is_some(), client.unwrap_or_else(|| clients::sender(&payload)));
    if kept_out::is_asked_for() {
        let HookCall { session, transcript, .. } = client.decode(&payload);
        if let Some(session) = session.or_else(clients::current_session) {
            kept_out::mark(&session, transcript.as_deref())?;
        }
        return Ok(String::new());
    }
    if let Some(permission) = client.permit(&payload) {
        return Ok(permission);
    }
    // The hooks that we write into a file of their own always name their client.
    let via = if !is_named && client.hooks_file().is_some() {
        Some(CalledFrom::OtherClient)
    } else {
        via
    };
    let sent = client.decode(&payload);
    let folder = dir.or(sent.folder.as_deref()).unwrap_or(Path::new(".")).to_owned();
    EVENT.get_or_init(|| (sent.name.clone(), folder.clone()));
    let root = sent.started_in.as_deref();
    if sent.event.is_none() || via.is_some_and(|via| via.gives_way(client, &sent.name, root)) {
        return Ok(String::new());
    }
    let earlier = client.unannounced(&sent);
    let HookCall { name, event, session, subagent, transcript, started_in, .. } = sent;
    let session = session.or_else(clients::current_session);
    let session = session.ok_or_else(|| Error::input("the event names no session"))?;
    let project =
        match Project::of_session(&folder, started_in.as_deref().filter(|_| dir.is_none())) {
            // Nothing will be recorded of this session, which the person must hear of.
            Err(error) if error.fault != Fault::Input && matches!(event, Some(Event::Start(_))) => {
                let for_person = format!("ledger: {}", inline(&error.to_string()));
                return Ok(client.encode(&name, Reply { for_person, ..Reply::default() }));
            }
            found => found?,
        };

    if subagent.is_none() && matches!(event, Some(Event::Prompt { .. } | Event::TurnEnded { .. })) {
        let (start, model) = (started_in.as_deref().unwrap_or(&folder), payload.text("model"));
        let noted = route::note(&project, client, &session, start, transcript.as_deref(), model);
        noted.unwrap_or_else(|error| log(&error.in_full()));
    }
    let call = Call::new(project, session, subagent, transcript, client);
    let mut reply = Reply::default();
    for event in earlier.into_iter().chain(event) {
        let outcome = call.handle(event, &folder);
        call.faults().iter().for_each(|fault| log(&fault.in_full()));
        match outcome {
            Ok(next) => reply = Reply { for_agent: reply.for_agent + &next.for_agent, ..next },
            Err(error) => log(&error.in_full()),
        }
    }
    reply.for_agent.extend(Program::footnote(&reply.for_agent));
    Ok(client.encode(&name, reply))
}

/// Stops at the end of the event rather than of the input, which may never come.
fn read_payload() -> Result<Payload> {
    let (mut stdin, mut input, mut chunk) = (io::stdin().lock(), Vec::new(), [0; 16 << 10]);
    loop {
        let size = stdin
            .read(&mut chunk)
            .map_err(|error| Error::input(format!("cannot read the event: {error}")))?;
        input.extend(&chunk[..size]);
        if input.len() > MOST_INPUT_BYTES {
            return Err(Error::input(format!("the event is over {} MiB", MOST_INPUT_BYTES >> 20)));
        }
        if size == 0 || chunk[..size].trim_ascii_end().ends_with(b"}") {
            match lenient_json(&input) {
                Err(error) if error.is_eof() && size > 0 => {}
                parsed => {
                    return parsed.map_err(|error| {
                        Error::input(format!("the event is not understood: {error}"))
                    });
                }
            }
        }
    }
}

fn watch_the_clock() {
    thread::sleep(INPUT_DEADLINE);
    if EVENT.get().is_some() {
        thread::sleep(DEADLINE);
    }
    log("it took too long, and gave up");
    process::exit(0);
}

fn log(fault: &str) {
    match EVENT.get() {
        Some((name, folder)) => hook_log::append(name, folder, fault),
        None => hook_log::append("an event", &env::current_dir().unwrap_or_default(), fault),
    };
}
