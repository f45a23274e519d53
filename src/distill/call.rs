//! Every call of a model goes through here: it is checked against the budget, then counted.

use std::sync::atomic::AtomicBool;

use super::Supervisor;
use super::model::Model;
use super::request::{MARGIN_TOKENS, tokens};
use crate::app::App;
use crate::error::{Error, Result};

/// How a call went.
pub enum CallOutcome<T> {
    Read(T),
    /// It was not allowed, or the run was stopped.
    Left,
    /// The program worked, but its reply was of no use.
    Nonsense(Error),
    Failed(Error),
}

impl<T> CallOutcome<T> {
    /// The parsed reply, or else the outcome to return to the caller.
    pub fn read(self) -> std::result::Result<T, CallOutcome<()>> {
        match self {
            Self::Read(value) => Ok(value),
            Self::Left => Err(CallOutcome::Left),
            Self::Nonsense(fault) => Err(CallOutcome::Nonsense(fault)),
            Self::Failed(fault) => Err(CallOutcome::Failed(fault)),
        }
    }
}

/// Makes the calls of one run.
pub struct ModelCaller<'a> {
    pub supervisor: &'a mut dyn Supervisor,
    /// Ends a call that is under way.
    pub stop: &'a AtomicBool,
    /// What its calls have used.
    pub tokens: u64,
}

impl ModelCaller<'_> {
    /// Sends a request about `session`, if the supervisor allows it. `read` parses the reply, or
    /// fails with a description of it, such as "an empty reply". Failures are recorded for `doctor`
    /// and for the back-off.
    pub fn ask<T>(
        &mut self,
        app: &App,
        session: &str,
        model: &Model,
        request: &str,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Result<CallOutcome<T>> {
        let sent = tokens(request) + model.overhead();
        if !self.supervisor.allows(app, session, sent + MARGIN_TOKENS)? {
            return Ok(CallOutcome::Left);
        }
        let (used, outcome) = match model.call(request, self.stop) {
            Ok(None) => (None, CallOutcome::Left),
            Err(fault) => (None, CallOutcome::Failed(fault)),
            Ok(Some(reply)) => {
                let nonsense = |fault: Error| {
                    let message = format!("`{}` gave {}", model.program, fault.message);
                    CallOutcome::Nonsense(Error { message, ..fault })
                };
                let used = reply.tokens.unwrap_or(sent + tokens(&reply.text));
                (Some(used), read(&reply.text).map_or_else(nonsense, CallOutcome::Read))
            }
        };
        // A call that failed may still have been billed, so the cap counts what was sent.
        let counted = self.supervisor.spent(used.unwrap_or(sent));
        let used = used.unwrap_or_default();
        self.tokens += used;
        let fault = match &outcome {
            CallOutcome::Left => return counted.and(Ok(outcome)),
            CallOutcome::Read(_) => None,
            CallOutcome::Nonsense(fault) | CallOutcome::Failed(fault) => {
                Some(fault.message.as_str())
            }
        };
        // If the count could not be corrected, the estimate stays. The reply is still worth
        // keeping.
        app.tolerate(counted);
        app.transaction(|writer| writer.ledger.record_call(session, &model.key(), used, fault))?;
        Ok(outcome)
    }
}
