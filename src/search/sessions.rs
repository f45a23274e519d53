//! Past sessions: when and where each ran, what it was about, and what came of it.

use std::collections::HashSet;

use serde::Serialize;

use super::look::{Look, paint, short};
use crate::capture::topic;
use crate::clients;
use crate::clients::shared::Client;
use crate::error::{Error, Result};
use crate::model::search::Hit;
use crate::model::{Message, Session, Time};
use crate::store::SessionCounts;
use crate::text::search::Terms;
use crate::text::{clip, counted, inline};
use crate::workspace::Workspace;

/// Enough of an outcome for a line or two.
const OUTCOME_CHARS: usize = 200;

/// Its fields are the JSON that `sessions` prints.
#[derive(Clone, Serialize)]
pub struct Overview {
    pub session: String,
    /// None where no transcript of it was read on this machine.
    pub client: Option<&'static str>,
    /// Its latest activity.
    pub at: Time,
    pub began: Time,
    pub branch: Option<String>,
    pub topic: String,
    /// Where its last sweep left the work, or else how the agent's last message began.
    pub outcome: String,
    #[serde(flatten)]
    pub counts: SessionCounts,
}

/// Those active after `since`, newest first. One in which nothing was said or recorded is left out.
pub fn list(workspace: &Workspace, since: Time, limit: Option<usize>) -> Result<Vec<Overview>> {
    let mut listed = Vec::new();
    for session in workspace.ledger.sessions(since)? {
        if Some(listed.len()) == limit {
            break;
        }
        listed.extend(Some(overview(workspace, session)?).filter(|found| !found.is_empty()));
    }
    Ok(listed)
}

/// The sessions that the hits come from, in their order.
pub fn of_hits(workspace: &Workspace, hits: &[Hit]) -> Result<Vec<Overview>> {
    let names = hits.iter().filter_map(|hit| match hit {
        Hit::Item(hit) => hit.item.session.as_ref(),
        Hit::Message(hit) => Some(&hit.said.session),
    });
    let (mut listed, mut seen) = (Vec::new(), HashSet::new());
    for name in names.filter(|name| seen.insert(*name)) {
        if let Some(session) = workspace.ledger.session(name)? {
            listed.push(overview(workspace, session)?);
        }
    }
    Ok(listed)
}

/// The session whose id is what someone typed, or the only one that starts with it.
pub fn named(workspace: &Workspace, typed: &str) -> Result<Option<Session>> {
    let (ledger, typed) = (&workspace.ledger, typed.trim());
    if let Some(session) = ledger.session(typed)? {
        return Ok(Some(session));
    }
    match &ledger.sessions_starting(typed)?[..] {
        _ if typed.len() < 4 => Ok(None),
        [] => Ok(None),
        [name] => ledger.session(name),
        names => Err(Error::input(format!("several sessions start with {}", clip(typed, 40)))
            .hint(format!("use one of {}", inline(&names.join(", "))))),
    }
}

pub fn overview(workspace: &Workspace, session: Session) -> Result<Overview> {
    let (ledger, name) = (&workspace.ledger, &session.name);
    let sweep = ledger.last_sweep_of(name)?.map(|sweep| sweep.body);
    let stood = sweep.and_then(|sweep| {
        [sweep.closed, sweep.handoff.state].into_iter().find(|text| !text.is_empty())
    });
    let outcome = match stood {
        Some(stood) => stood,
        None => {
            let reply = ledger.latest::<Message>(name, "reply")?.map(|reply| reply.body);
            ledger
                .early_reply(name)?
                .or(reply)
                .map(|reply| topic::prose(&reply.text))
                .unwrap_or_default()
        }
    };
    Ok(Overview {
        client: client(workspace, name)?.map(|client| client.about().id),
        at: session.last_at,
        began: session.first_at,
        branch: ledger.last_branch(name)?,
        topic: topic::of_session(ledger, name)?,
        outcome: clip(&outcome, OUTCOME_CHARS),
        counts: ledger.session_counts(name)?,
        session: session.name,
    })
}

fn client(workspace: &Workspace, session: &str) -> Result<Option<&'static dyn Client>> {
    if let Some(client) = workspace.ledger.reader_of(session)?.and_then(|id| clients::named(&id)) {
        return Ok(Some(client));
    }
    let transcripts = workspace.ledger.transcripts_of(session)?;
    let keeps = |client: &&dyn Client| {
        client.home().is_some_and(|home| transcripts.iter().any(|path| path.starts_with(&home)))
    };
    Ok(clients::ALL.iter().copied().find(keeps))
}

impl Overview {
    fn is_empty(&self) -> bool {
        self.counts == SessionCounts::default() && self.topic.is_empty() && self.outcome.is_empty()
    }

    pub fn short_id(&self) -> String {
        short(&self.session)
    }

    /// The client's command that takes it up again.
    pub fn reopen(&self) -> Option<String> {
        let client = clients::named(self.client?)?;
        Some(format!("{} {}", client.about().reopen, shlex::try_quote(&self.session).ok()?))
    }

    /// `codex · on main · 12 prompts · 3 files`
    pub fn about(&self, look: &Look) -> String {
        let SessionCounts { prompts, files, items, compactions } = self.counts;
        let counts =
            [(prompts, "prompt"), (files, "file"), (items, "item"), (compactions, "compaction")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let counts = counts.map(|(count, noun)| counted(count as usize, noun));
        look.placed(self.client.unwrap_or("session"), self.branch.as_deref(), counts)
    }

    pub fn render(&self, look: &Look) -> String {
        let (id, at, nothing) = (self.short_id(), self.at.minute(), Terms::default());
        let topic = look.snippet(&self.topic, &nothing, (id.len() + at.len()).saturating_sub(8), 0);
        let (id, at) = (paint(look.id, id), paint(look.faint, at));
        let mut text =
            format!("{id} {at} {}\n", paint(look.strong, topic)) + &look.note(&self.about(look));
        if !self.outcome.is_empty() {
            text += &look.aside("ended", &self.outcome, &nothing, 0);
        }
        text
    }
}
