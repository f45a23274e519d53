//! Suggests a sweep once, when a compaction is near and there is work to save.

use super::{Call, READING, Reply, messages};
use crate::app::App;
use crate::clients::shared::Evidence;
use crate::error::Result;
use crate::{handoff, views};

/// Late enough to cover most of the cycle, early enough to leave room for the sweep itself.
const PERCENT: u64 = 80;

/// Searching this much of a transcript again is cheaper than saving how far the search got.
const SEARCHED_AGAIN_BYTES: u64 = 64 << 10;

impl Call {
    pub(super) fn nudge(&self, window: Option<u64>) -> Result<Reply> {
        let cycle = self.cycle();
        let Some(transcript) =
            self.transcript.as_deref().filter(|_| self.config.nudge && !cycle.nudged)
        else {
            return Ok(Reply::default());
        };
        let Some(fill) = self.client.fill(transcript, cycle.uncounted)? else {
            let size = transcript.metadata().map_or(0, |file| file.len());
            if size.abs_diff(cycle.uncounted) > SEARCHED_AGAIN_BYTES {
                self.update_cycle(|cycle| cycle.uncounted = size);
            }
            return Ok(Reply::default());
        };
        // The transcript has yet to show the compaction, so this is the old context's size.
        if cycle
            .compacting
            .as_ref()
            .is_some_and(|compacting| compacting.tokens == Some(fill.tokens))
        {
            return Ok(Reply::default());
        }
        let evidence = cycle.evidence.unwrap_or_else(|| self.gather_evidence());
        let window = window.or(cycle.window);
        let is_near = fill.tokens.saturating_mul(100)
            >= self.client.compacts_at(fill, window, evidence).saturating_mul(PERCENT);
        let nudged = is_near && self.reading(|app| self.has_unswept_work(app))?.unwrap_or(true);
        self.update_cycle(|cycle| {
            (cycle.window, cycle.evidence, cycle.nudged) = (window, Some(evidence), nudged)
        });
        Ok(match nudged {
            true => Reply {
                for_agent: messages::NUDGE.to_owned(),
                for_person: messages::NUDGE_NOTICE.to_owned(),
                stop: None,
            },
            false => Reply::default(),
        })
    }

    fn has_unswept_work(&self, app: &App) -> Result<bool> {
        let ledger = &app.ledger;
        if views::stub::is_own(app) {
            return Ok(false);
        }
        let Some(sweep) = ledger.last_sweep_of(&self.session)? else { return Ok(true) };
        self.capture(app, READING);
        handoff::has_work_since(app, &sweep, sweep.at)
    }

    fn gather_evidence(&self) -> Evidence {
        let configured_limit = self.client.configured_limit(&self.project.root);
        let earlier =
            self.tolerate(self.reading(|app| app.ledger.last_compactions(&self.session, 5)));
        let mut automatic = earlier
            .into_iter()
            .flatten()
            .flatten()
            .filter(|earlier| earlier.trigger.as_deref() == Some("auto"));
        Evidence {
            configured_limit,
            compacted_at: automatic.next_back().and_then(|last| last.tokens_before),
        }
    }
}
