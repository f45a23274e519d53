//! Which sessions are to be read, by what, and at about what cost.

use std::collections::BTreeMap;

use serde::Serialize;

use super::model::Model;
use super::route::{self, Held};
use super::{request, summaries};
use crate::error::{Error, Result};
use crate::model::{Session, Time};
use crate::project::Config;
use crate::store::Ledger;
use crate::text::{clean, clip, counted, inline};
use crate::workspace::Workspace;

/// A session that has failed this often goes last, in case the fault lies with it.
const SUSPECT_AFTER: u32 = 3;

#[derive(Default)]
pub struct Plan {
    /// Oldest first.
    pub jobs: Vec<Job>,
    pub unsent: Vec<Unsent>,
}

/// A session that stays unread, because it cannot be sent by its original route.
#[derive(Serialize)]
pub struct Unsent {
    pub session: String,
    pub why: String,
    pub mend: String,
    /// How it would be read if the person, shown where it would go, agreed.
    #[serde(skip)]
    pub if_agreed: Option<Job>,
}

pub struct Job {
    /// Its place in the order of reading.
    turn: usize,
    pub session: String,
    pub model: Model,
    pub tokens: u64,
    /// Whether it has all been read before. Naming such a session reads it again from its start.
    pub is_again: bool,
}

impl Job {
    /// The last line that need not be read. Another run may have read on since the plan was made.
    pub fn starts_after(&self, ledger: &Ledger) -> Result<u64> {
        if self.is_again { Ok(0) } else { ledger.distilled_to(&self.session) }
    }
}

impl Plan {
    /// The sessions that are `named`, or with none named those that have ended and are unread.
    pub fn of(workspace: &Workspace, named: &[String], limit: Option<usize>) -> Result<Self> {
        let (ledger, config) = (&workspace.ledger, Config::load(&workspace.project)?);
        let all = ledger.sessions(Time(i64::MIN))?;
        let named = named.iter().map(|typed| full_name(&all, typed)).collect::<Result<Vec<_>>>()?;
        let (mut unread, queued) = (Vec::new(), ledger.sessions_with_queued_summaries()?);
        for Session { name, first_at, .. } in all.iter().filter(|session| match named.is_empty() {
            true => !session.is_live(Time::now()),
            false => named.contains(&session.name.as_str()),
        }) {
            if !named.is_empty() || is_unread(ledger, name, &queued)? {
                let failures = ledger.failures(Some(name))?.map_or(0, |failures| failures.count);
                unread.push((failures >= SUSPECT_AFTER, first_at, name));
            }
        }
        unread.sort();

        let mut plan = Self::default();
        for (turn, (.., session)) in unread.into_iter().enumerate() {
            if Some(plan.jobs.len()) == limit {
                break;
            }
            let mut parts = request::parts(workspace, session, ledger.distilled_to(session)?)?;
            let is_read =
                !parts.iter().any(|part| part.is_worth_a_call) && !queued.contains(session);
            let is_again = is_read && !named.is_empty();
            if is_again {
                parts = request::parts(workspace, session, 0)?;
            }
            // A script may run hundreds of sessions, and its prompts are not the person's rules.
            parts.retain(|part| part.is_worth_a_call && !(part.is_scripted && named.is_empty()));
            if parts.is_empty() && !queued.contains(session) {
                continue;
            }
            let summaries = summaries::unjudged(ledger, session, is_again)?;
            let job = |model: Model| {
                let calls = parts.iter().map(request::Part::estimate);
                let calls = calls.chain(summaries.iter().map(|(_, tokens)| *tokens));
                let tokens = calls.map(|tokens| tokens + model.overhead()).sum();
                Job { turn, session: session.clone(), model, tokens, is_again }
            };
            match route::choose(workspace, &config, session) {
                Ok(model) => plan.jobs.push(job(model)),
                Err(Held { why, if_agreed }) => plan.unsent.push(Unsent {
                    session: session.clone(),
                    why: inline(&clean(&why.message)),
                    mend: why.hint.unwrap_or_default(),
                    if_agreed: if_agreed.map(|model| job(*model)),
                }),
            }
        }
        Ok(plan)
    }

    /// The part of the plan that reads its latest sessions.
    pub fn latest(mut self, count: usize) -> Self {
        Self {
            jobs: self.jobs.split_off(self.jobs.len().saturating_sub(count)),
            unsent: Vec::new(),
        }
    }

    pub fn tokens(&self) -> u64 {
        self.jobs.iter().map(|job| job.tokens).sum()
    }

    /// Where the requests go, and how many sessions go to each place.
    pub fn destinations(&self) -> BTreeMap<String, usize> {
        tally(self.jobs.iter().map(|job| job.model.to_string()))
    }

    /// One line for each reason why sessions stay unread, with how to fix it.
    pub fn shortfall(&self) -> Vec<String> {
        let reasons = tally(self.unsent.iter().map(|unsent| (&unsent.why, &unsent.mend)));
        let line = |((why, mend), sessions)| {
            format!("{} not sent: {why}; {mend}.", counted(sessions, "session"))
        };
        reasons.into_iter().map(line).collect()
    }

    /// Adds the unsent sessions that the person agrees to. `agrees` is asked once for each reason
    /// and destination, with the sessions' jobs.
    pub fn add_agreed(&mut self, limit: Option<usize>, agrees: impl Fn(&str, &[&Job]) -> bool) {
        let offer = |unsent: &Unsent| {
            Some((unsent.why.clone(), unsent.if_agreed.as_ref()?.model.to_string()))
        };
        for offered in tally(self.unsent.iter().filter_map(offer)).into_keys() {
            let room = limit.map_or(usize::MAX, |limit| limit.saturating_sub(self.jobs.len()));
            let is_offered = |unsent: &Unsent| offer(unsent).as_ref() == Some(&offered);
            let alike = self.unsent.iter().filter(|unsent| is_offered(unsent)).take(room);
            let jobs: Vec<_> = alike.flat_map(|unsent| &unsent.if_agreed).collect();
            if !jobs.is_empty() && agrees(&offered.0, &jobs) {
                let agreed = self.unsent.extract_if(.., |unsent| is_offered(unsent)).take(room);
                self.jobs.extend(agreed.flat_map(|unsent| unsent.if_agreed));
            }
        }
        self.jobs.sort_by_key(|job| job.turn);
    }

    /// The requests as they would be sent now.
    pub fn requests(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let mut requests = Vec::new();
        for job in &self.jobs {
            let after = job.starts_after(&workspace.ledger)?;
            for part in request::parts(workspace, &job.session, after)? {
                if part.is_worth_a_call {
                    requests.push(part.request(workspace, &job.model.key())?.text);
                }
            }
            for (summary, _) in summaries::unjudged(&workspace.ledger, &job.session, job.is_again)?
            {
                requests.extend(
                    summaries::request(workspace, &job.session, summary)?.map(|it| it.text),
                );
            }
        }
        Ok(requests)
    }
}

/// How many sessions have ended with something that no model has read.
pub fn unread_sessions(Workspace { ledger, .. }: &Workspace) -> Result<usize> {
    let (mut count, queued) = (0, ledger.sessions_with_queued_summaries()?);
    for session in ledger.sessions(Time(0))?.iter().filter(|it| !it.is_live(Time::now())) {
        count += usize::from(is_unread(ledger, &session.name, &queued)?);
    }
    Ok(count)
}

/// `queued` are the sessions with a summary that waits to be judged.
fn is_unread(ledger: &Ledger, session: &str, queued: &[String]) -> Result<bool> {
    Ok(queued.iter().any(|name| name == session)
        || ledger.last_message_line(session)? > Some(ledger.distilled_to(session)?))
}

fn tally<T: Ord>(things: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    things.for_each(|thing| *counts.entry(thing).or_default() += 1);
    counts
}

fn full_name<'a>(sessions: &'a [Session], typed: &str) -> Result<&'a str> {
    let names = sessions.iter().map(|session| session.name.as_str());
    let starting: Vec<_> =
        names.filter(|name| !typed.is_empty() && name.starts_with(typed)).collect();
    let typed_short = clip(typed, 60);
    match (starting.iter().find(|name| **name == typed), &starting[..]) {
        (Some(name), _) | (None, [name]) => Ok(name),
        (None, []) => Err(Error::input(format!("there is no session {typed_short}"))
            .hint("`ledger sessions` lists them")),
        _ => Err(Error::input(format!("several sessions start with {typed_short}"))
            .hint("give more of its id")),
    }
}
