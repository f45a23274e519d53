//! What was being done in a session that nobody swept, in its own words.

use chrono::TimeDelta;

use super::on_this_branch;
use crate::branches::Reach;
use crate::detect::own_words;
use crate::error::Result;
use crate::model::{Form, Message, Recorded, Role, Session, Spot, Time};
use crate::standing::Here;
use crate::text::clip;
use crate::text::terms::subject_words;
use crate::workspace::Workspace;

/// Older work is not what anyone comes back to.
const RECENT: TimeDelta = TimeDelta::days(14);

/// A session that has been silent this long without ending was left, or crashed.
const IDLE: TimeDelta = TimeDelta::hours(1);

const SESSIONS: usize = 8;
const TURNS: usize = 10;
const FILES: usize = 6;
const WIDTH: usize = 240;

/// A request with this many telling words makes sense alone.
const CLEAR_REQUEST: usize = 3;

pub struct Unswept {
    pub at: Time,
    pub request: String,
    reply: Option<String>,
    pub files: Vec<String>,
}

/// The latest session of this line of work, if it went on after the last sweep.
/// `with_running` is for the person, who knows which sessions they have open.
pub fn unswept(workspace: &Workspace, with_running: bool) -> Result<Option<Unswept>> {
    let (now, sweep) = (Time::now(), on_this_branch(workspace)?);
    let since = sweep.map(|sweep| sweep.as_of()).unwrap_or_default().max(now + -RECENT);
    let is_over = |session: &Session| !session.is_live(now) || now - session.last_at > IDLE;
    let mut sessions = workspace.ledger.sessions(since)?;
    sessions.retain(|session| {
        Some(&session.name) != workspace.session.as_ref() && (with_running || is_over(session))
    });
    for session in sessions.iter().take(SESSIONS) {
        let mut messages = workspace.ledger.last_turns(&session.name, TURNS)?;
        // What a script asked is not where the person left off.
        messages.retain(|message| message.at > since && !message.headless);
        let Some(found) = read(workspace, &session.name, &messages, since)? else { continue };
        match reach(workspace, &session.name, &messages)? {
            Reach::Here => return Ok(Some(found)),
            Reach::Merged if workspace.branches().is_on_trunk() => break,
            _ => {}
        }
    }
    Ok(None)
}

impl Unswept {
    pub fn lines(&self) -> Vec<String> {
        let (when, request) = (self.at.ago(Time::now()), clip(&self.request, WIDTH));
        let mut lines = vec![format!("Last session ({when}). The person: \"{request}\"")];
        lines.extend(self.reply.iter().map(|text| format!("Its agent's last words: \"{text}\"")));
        if !self.files.is_empty() {
            let more = self.files.len().saturating_sub(FILES);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            let files = self.files[..self.files.len().min(FILES)].join(", ");
            lines.push(format!("It wrote: {}{more}", clip(&files, WIDTH)));
        }
        lines
    }
}

fn read(
    workspace: &Workspace,
    session: &str,
    messages: &[Recorded<Message>],
    since: Time,
) -> Result<Option<Unswept>> {
    let is_typed = |said: &&Recorded<Message>| {
        said.role == Role::Prompt && matches!(said.form, Form::Plain | Form::MidTurn)
    };
    let mut requests = messages.iter().rev().filter(is_typed).map(|said| own_words(&said.text));
    let clear = requests.find(|words| subject_words(words) >= CLEAR_REQUEST);
    let written = workspace.ledger.paths_written(session, since)?.into_iter();
    let files: Vec<_> =
        written.map(|(path, _)| path).filter(|path| !path.starts_with('/')).collect();
    // A session of "thanks" and nothing else did no work.
    let first = || {
        let mut openings = messages.iter().filter_map(|said| match (said.role, said.form) {
            (Role::Prompt, Form::Command) => Some(said.text.clone()),
            (Role::Prompt, Form::Plain) => Some(own_words(&said.text)),
            _ => None,
        });
        openings.find(|words| words.contains(char::is_alphabetic) && !files.is_empty())
    };
    let request = clear.or_else(first);
    let Some((request, last)) = request.zip(messages.last()) else { return Ok(None) };
    let reply = (last.role == Role::Reply).then(|| clip(&last.text, WIDTH));
    Ok(Some(Unswept { at: last.at, request, reply, files }))
}

/// By where the session was when it last spoke.
fn reach(workspace: &Workspace, session: &str, messages: &[Recorded<Message>]) -> Result<Reach> {
    let event = workspace.ledger.session_events(session)?.pop();
    let spoken_on = messages.iter().rev().find_map(|message| message.branch.clone());
    let spot = match event {
        Some(event) if spoken_on.is_none() || spoken_on == event.branch => {
            event.spot().said_at(event.at)
        }
        _ => Spot::new(spoken_on.as_deref(), "", None),
    };
    Ok(if spot == Spot::default() { Reach::Here } else { Here::of(workspace).holding(&spot) })
}
