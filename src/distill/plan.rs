//! Which sessions are to be read, by what, and at about what cost.

use std::collections::BTreeSet;

use super::model::Model;
use super::request;
use crate::error::{Error, Result};
use crate::model::{Session, Time};
use crate::project::Config;
use crate::text::{clip, counted};
use crate::workspace::Workspace;

/// A session that has failed this often goes last, in case the fault lies with it.
const SUSPECT_AFTER: u32 = 3;

#[derive(Default)]
pub struct Plan {
    /// Oldest first.
    pub jobs: Vec<Job>,
    /// How many more there are, for which there is no program to call.
    pub unserved: usize,
}

pub struct Job {
    pub session: String,
    pub model: Model,
    pub tokens: u64,
    /// A session that the person names is read again from its start.
    pub is_named: bool,
}

impl Plan {
    /// The sessions that are `named`, or with none named those that have ended and are unread.
    pub fn of(workspace: &Workspace, named: &[String], limit: Option<usize>) -> Result<Self> {
        let (ledger, config) = (&workspace.ledger, Config::load(&workspace.project)?);
        let all = ledger.sessions(Time(i64::MIN))?;
        let named = named.iter().map(|typed| full_name(&all, typed)).collect::<Result<Vec<_>>>()?;
        let mut unread = Vec::new();
        for Session { name, first_at, .. } in all.iter().filter(|session| match named.is_empty() {
            true => !session.is_live(Time::now()),
            false => named.contains(&session.name.as_str()),
        }) {
            let after = if named.is_empty() { ledger.distilled_to(name)? } else { 0 };
            if ledger.last_message_line(name)? > Some(after) {
                let failures = ledger.failures(Some(name))?.map_or(0, |failures| failures.count);
                unread.push((failures >= SUSPECT_AFTER, first_at, name, after));
            }
        }
        unread.sort();

        let mut plan = Self::default();
        for (.., session, after) in unread {
            if Some(plan.jobs.len()) == limit {
                break;
            }
            let mut parts = request::parts(workspace, session, after)?;
            // A script may run hundreds, and its prompt is nobody's rule.
            parts.retain(|part| part.is_worth_a_call && !(part.is_scripted && named.is_empty()));
            if parts.is_empty() {
                continue;
            }
            match Model::for_session(workspace, &config, session)? {
                None => plan.unserved += 1,
                Some(model) => {
                    let tokens = parts.iter().map(|part| part.estimate() + model.overhead()).sum();
                    let is_named = !named.is_empty();
                    plan.jobs.push(Job { session: session.clone(), model, tokens, is_named });
                }
            }
        }
        Ok(plan)
    }

    pub fn tokens(&self) -> u64 {
        self.jobs.iter().map(|job| job.tokens).sum()
    }

    /// `` `a` and `b` ``.
    pub fn programs(&self) -> String {
        let names = self.jobs.iter().map(|job| format!("`{}`", job.model.program));
        Vec::from_iter(BTreeSet::from_iter(names)).join(" and ")
    }

    /// What to say of the sessions that nothing here can read, if there are any.
    pub fn shortfall(&self) -> Option<String> {
        let sessions = counted(self.unserved, "session");
        (self.unserved > 0).then(|| {
            format!("{sessions} ran in a client that cannot serve as the model; `distill_command` names a program that can.")
        })
    }

    /// The requests as they would be sent now.
    pub fn requests(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let mut requests = Vec::new();
        for job in &self.jobs {
            let after =
                if job.is_named { 0 } else { workspace.ledger.distilled_to(&job.session)? };
            for part in request::parts(workspace, &job.session, after)? {
                if part.is_worth_a_call {
                    requests.push(part.request(workspace)?.text);
                }
            }
        }
        Ok(requests)
    }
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
