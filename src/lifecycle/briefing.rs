//! Hands over the brief, and sends later what a lock or the deadline kept out of it.

use super::{Call, READING, Reply};
use crate::app::{App, Guesses};
use crate::brief::{self, Occasion, Request};
use crate::detect;
use crate::error::Result;
use crate::text::length;

/// After this many tries the cause is not going away, and `doctor` has the hook log.
pub const TRIES: u8 = 5;

impl Call {
    pub(super) fn request(&self, occasion: Occasion) -> Request {
        Request { clients: vec![self.client], ..Request::new(occasion, self.config.brief_budget) }
    }

    pub(super) fn brief(&self, app: &App, request: &Request) -> Result<Reply> {
        app.refresh_guesses(Guesses::Recent)?;
        // Leave the line out in a folder with no ledger, which may be only a passing visit, and
        // when the budget is tight.
        let closing = app.ledger.is_stored().then(|| self.request_for_rules()).flatten();
        let closing = closing.filter(|line| 2 * length(line) <= request.budget).unwrap_or_default();
        let request = Request { budget: request.budget - length(&closing), ..request.clone() };
        let brief = app.ledger.snapshot(|| brief::compose(app, &request))?;
        if request.occasion == Occasion::Compacted && !request.is_behind {
            app.tolerate(app.ledger.record_handover(&self.session, &brief.ids));
        }
        self.note_briefed(&brief.ids);
        Ok(Reply { for_agent: brief.text + &closing, for_person: brief.notice, stop: None })
    }

    /// Hands over what the brief after the last compaction lacked, if it lacked anything.
    pub(super) fn make_up(&self) -> Result<Reply> {
        let Some(tries_left) = self.cycle().owed.checked_sub(1) else {
            return Ok(Reply::default());
        };
        self.update_cycle(|cycle| cycle.owed = tries_left);
        let reply = self.recording(|app| {
            if !self.capture(app, READING) {
                return Ok(Reply::default());
            }
            app.tolerate(self.record_blocks(app));
            app.refresh_guesses(Guesses::Session)?;
            let request = Request { is_behind: true, ..self.request(Occasion::Compacted) };
            let brief = brief::remainder(app, &request, &self.seen())?;
            self.note_briefed(&brief.ids);
            if !self.has_unread_turns(app)? {
                self.update_cycle(|cycle| cycle.owed = 0);
            }
            Ok(Reply { for_agent: brief.text, ..Reply::default() })
        })?;
        Ok(reply.unwrap_or_default())
    }

    /// Whether time ran out before the word rules reached the end of the session.
    pub(super) fn has_unread_turns(&self, app: &App) -> Result<bool> {
        Ok(app.ledger.sessions_to_guess(detect::VERSION)?.contains(&self.session))
    }
}
