//! The one way to a model. Every call is allowed first, and counted afterwards.

use std::sync::atomic::AtomicBool;

use super::Supervisor;
use super::model::Model;
use super::request::{MARGIN_TOKENS, tokens};
use crate::app::App;
use crate::error::{Error, Result};

/// How a call went.
pub enum Outcome<T> {
    Read(T),
    /// It was not allowed, or the run was stopped.
    Left,
    /// The program worked, but its reply was of no use.
    Nonsense(Error),
    Failed(Error),
}

impl<T> Outcome<T> {
    /// What was read, or else the outcome to pass on.
    pub fn read(self) -> std::result::Result<T, Outcome<()>> {
        match self {
            Self::Read(value) => Ok(value),
            Self::Left => Err(Outcome::Left),
            Self::Nonsense(fault) => Err(Outcome::Nonsense(fault)),
            Self::Failed(fault) => Err(Outcome::Failed(fault)),
        }
    }
}

/// Makes the calls of one run.
pub struct Caller<'a> {
    pub supervisor: &'a mut dyn Supervisor,
    /// Ends a call that is under way.
    pub stop: &'a AtomicBool,
    /// What its calls have used.
    pub tokens: u64,
}

impl Caller<'_> {
    /// Sends a request about `session`, if the supervisor allows it. `read` makes sense of the
    /// reply, or fails with what it was instead: "an empty reply". A fault is kept for `doctor`,
    /// and for the wait before the next try.
    pub fn ask<T>(
        &mut self,
        app: &App,
        session: &str,
        model: &Model,
        request: &str,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let sent = tokens(request) + model.overhead();
        if !self.supervisor.allows(app, session, sent + MARGIN_TOKENS)? {
            return Ok(Outcome::Left);
        }
        let (used, outcome) = match model.call(request, self.stop) {
            Ok(None) => (None, Outcome::Left),
            Err(fault) => (None, Outcome::Failed(fault)),
            Ok(Some(reply)) => {
                let nonsense = |fault: Error| {
                    let message = format!("`{}` gave {}", model.program, fault.message);
                    Outcome::Nonsense(Error { message, ..fault })
                };
                let used = reply.tokens.unwrap_or(sent + tokens(&reply.text));
                (Some(used), read(&reply.text).map_or_else(nonsense, Outcome::Read))
            }
        };
        // A call that failed may still have been billed, so the cap counts what was sent.
        let counted = self.supervisor.spent(used.unwrap_or(sent));
        let used = used.unwrap_or_default();
        self.tokens += used;
        let fault = match &outcome {
            Outcome::Left => return counted.and(Ok(outcome)),
            Outcome::Read(_) => None,
            Outcome::Nonsense(fault) | Outcome::Failed(fault) => Some(fault.message.as_str()),
        };
        // The estimate stays counted, which is no reason to throw the reply away.
        app.tolerate(counted);
        app.transaction(|writer| writer.ledger.record_call(session, &model.key(), used, fault))?;
        Ok(outcome)
    }
}
