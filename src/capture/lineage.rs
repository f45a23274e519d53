//! Notices a fork whose transcript does not say that it is one: it begins with things that the
//! ledger already holds for another session, or with the plan of the session that it cleared.

use serde::{Deserialize, Serialize};

use crate::clients::shared::fork;
use crate::error::Result;
use crate::model::{Body, Fact, Form, SessionStep, Time};
use crate::store::Ledger;

#[derive(Debug, Default, Serialize, Deserialize)]
pub enum Lineage {
    #[default]
    Unknown,
    /// All so far is a copy of `parent` up to `until`.
    Copying { parent: String, until: Time },
    /// The session has gone its own way.
    Settled,
}

impl Lineage {
    pub fn is_copying(&self) -> bool {
        matches!(self, Self::Copying { .. })
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Settled)
    }

    /// Takes note of the transcript's next fact, after it was offered to the ledger.
    pub fn follow(&mut self, ledger: &Ledger, fact: &Fact, is_new: bool) -> Result<()> {
        let is_telling = match &fact.body {
            Body::Write(write) => !write.subagent,
            Body::Message(message) => message.form != Form::Local,
            body => matches!(body, Body::Compaction(_)),
        };
        if !is_telling || self.is_settled() {
            return Ok(());
        }
        let session = fact.body.session().unwrap_or_default();
        if is_new {
            if matches!(&fact.body, Body::Message(message) if message.form == Form::Plan) {
                self.take_up_plan(ledger, session, fact.at)?;
            }
            return self.settle(ledger, session);
        }
        let Some(original) = ledger.fact(fact.id)? else { return Ok(()) };
        match original.body.session().filter(|&owner| owner != session) {
            Some(parent) => *self = Self::Copying { parent: parent.to_owned(), until: original.at },
            None => self.settle(ledger, session)?,
        }
        Ok(())
    }

    /// A context that was cleared to carry out a plan is the same work, under the same rules.
    fn take_up_plan(&mut self, ledger: &Ledger, session: &str, until: Time) -> Result<()> {
        let events = ledger.session_events(session)?;
        if !self.is_copying()
            && events.iter().all(|event| event.step != SessionStep::Fork)
            && let Some(parent) = events.into_iter().find_map(|event| event.body.follows)
        {
            *self = Self::Copying { parent, until };
        }
        Ok(())
    }

    /// Records the fork, if it is one, now that the copy has ended.
    pub fn settle(&mut self, ledger: &Ledger, session: &str) -> Result<()> {
        if let Self::Copying { parent, until } = std::mem::replace(self, Self::Settled) {
            ledger.append(&fork(session, parent, until))?;
        }
        Ok(())
    }
}
