//! Before, during and after a compaction.
//!
//! Claude Code writes a compaction to its transcript only after all of these hooks have run, so
//! what they learn waits in the ledger as an early copy.

use super::briefing::TRIES;
use super::cycle::{Compacting, Cycle};
use super::{Call, Reply, THOROUGH_READING, archive, messages};
use crate::app::App;
use crate::brief::{Occasion, Request};
use crate::capture::Extent;
use crate::clients::shared::bare_summary;
use crate::error::Result;
use crate::model::{Body, Compaction, Fact, Time};
use crate::sweep::{self, summary_block};
use crate::views::{self, notepad};

impl Call {
    pub(super) fn before_compaction(&self, trigger: Option<&str>) -> Reply {
        let earlier = self.compacting(|app| {
            if let Some(transcript) =
                self.transcript.as_deref().filter(|path| self.config.archive && path.is_file())
            {
                app.tolerate(archive::keep(&app.project.ledger_dir, transcript));
            }
            let is_read = self.capture(app, THOROUGH_READING);
            app.back_up_if_due();
            Ok(is_read.then_some(app.ledger.count_compactions_of(&self.session)?))
        });
        let fill = self
            .transcript
            .as_deref()
            .and_then(|transcript| self.tolerate(self.client.fill(transcript, 0))?);
        let compacting = Compacting {
            trigger: trigger.map(str::to_owned),
            tokens: fill.map(|fill| fill.tokens).filter(|&tokens| tokens > 0),
            earlier: self.tolerate(earlier).flatten().flatten(),
        };
        self.update_cycle(|cycle| cycle.compacting = Some(compacting));
        let for_agent = match self.client.about().steers_summary {
            true => summary_block::request(self.wants_block()),
            false => String::new(),
        };
        Reply { for_agent, ..Reply::default() }
    }

    pub(super) fn summarised(&self, summary: Option<&str>, trigger: Option<&str>) -> Result<()> {
        let summary = summary.map(bare_summary).filter(|summary| !summary.is_empty());
        self.compacting(|app| {
            self.record_compaction(app, summary, trigger)?;
            self.record_blocks(app)
        })
        .map(drop)
    }

    /// Records the latest summary's block, and the one before in case its hook met a lock.
    pub(super) fn record_blocks(&self, app: &App) -> Result<()> {
        if !self.wants_block() {
            return Ok(());
        }
        let compactions = app.ledger.last_compactions(&self.session, 2)?;
        let latest = &compactions[compactions.len().saturating_sub(2)..];
        let summaries: Vec<_> =
            latest.iter().filter_map(|compaction| compaction.summary.as_deref()).collect();
        summary_block::record(app, &self.session, &summaries)
    }

    fn wants_block(&self) -> bool {
        self.config.summary_block && self.config.capture
    }

    /// Clears Scratch, and hands the new context what the summary dropped.
    pub(super) fn recover(&self) -> Result<Reply> {
        // Note first that a brief is owed, because the deadline may end this hook at any moment.
        self.update_cycle(|cycle| {
            *cycle = Cycle { evidence: None, nudged: false, owed: TRIES, ..cycle.clone() }
        });
        self.forget_told();
        let reply = self.compacting(|app| {
            let is_recorded = app.tolerate(self.record_compaction(app, None, None)) == Some(true);
            app.tolerate(clear_scratch(app));
            app.refresh_views();
            let request = Request {
                reminders: Vec::from_iter(self.reminder(app)?),
                is_behind: self.config.capture && self.transcript.is_some() && !is_recorded,
                ..self.request(Occasion::Compacted)
            };
            let reply = self.brief(app, &request)?;
            Ok((reply, request.is_behind || self.has_unread_turns(app)?))
        })?;
        let (reply, is_behind) = reply.unzip();
        if is_behind != Some(true) {
            self.update_cycle(|cycle| cycle.owed = 0);
        }
        self.or_global_rules(reply, false)
    }

    /// A reminder about a sweep that the compaction interrupted or came before.
    fn reminder(&self, app: &App) -> Result<Option<String>> {
        if views::stub::is_own(app) {
            return Ok(Some(messages::SWEEP_CUT_SHORT.to_owned()));
        }
        if let Some(last) = app.ledger.last_sweep_of(&self.session)? {
            let ledger = &app.ledger;
            let replied = ledger.has_replied_since(&self.session, last.at)?;
            let compactions = ledger.last_compactions(&self.session, 2)?;
            let compactions_since = compactions.iter().filter(|since| since.at > last.at).count();
            if !replied && compactions_since <= 1 && last.closed.is_empty() {
                return Ok(Some(messages::receipt_eaten(&sweep::receipt(app, &last)?)));
            }
        }
        let trigger = self.cycle().compacting.and_then(|compacting| compacting.trigger);
        let wants_sweep = self.config.recovery_sweep && trigger.as_deref() == Some("auto");
        Ok(wants_sweep.then(|| messages::RECOVERY_SWEEP.to_owned()))
    }

    /// Catches up with the transcript. If that does not have this compaction yet, stores an early
    /// copy. Returns whether it caught up.
    fn record_compaction(
        &self,
        app: &App,
        summary: Option<&str>,
        trigger: Option<&str>,
    ) -> Result<bool> {
        let known = self.cycle().compacting.unwrap_or_default();
        let trigger = trigger.or(known.trigger.as_deref());
        let named = ["auto", "manual"].into_iter().find(|name| trigger == Some(name));
        let extent = Extent { trigger: named, ..Extent::within(THOROUGH_READING) };
        if !self.transcript.as_ref().is_some_and(|path| self.capture_file(app, path, extent)) {
            return Ok(false);
        }
        let compactions = app.ledger.last_compactions(&self.session, 1)?;
        // With no count from before it, it has arrived if it is the last thing in the transcript.
        let has_arrived = match known.earlier {
            Some(earlier) => app.ledger.count_compactions_of(&self.session)? > earlier,
            None => {
                let last = compactions.iter().filter_map(|compaction| compaction.line).max();
                last > app.ledger.last_message_line(&self.session)?
            }
        };
        if has_arrived || self.client.writes_compaction_first() {
            return Ok(true);
        }
        let held = compactions.last().filter(|last| last.line.is_none());
        let compaction = Compaction {
            session: self.session.clone(),
            trigger: trigger.map(str::to_owned),
            tokens_before: known.tokens,
            summary: summary.map(str::to_owned).or_else(|| held?.summary.clone()),
            keeps_prompts: self.client.about().keeps_prompts,
            ..Compaction::default()
        };
        let at = held.map_or_else(Time::now, |held| held.at);
        app.ledger.hold_early(&Fact::new(Body::Compaction(compaction), at)).map(|()| true)
    }

    /// Runs `work` on the ledger, creating one in any folder: a compaction is reason enough.
    fn compacting<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        self.with_ledger(self.config.capture || self.config.archive, work)
    }
}

fn clear_scratch(app: &App) -> Result<()> {
    let notes = notepad::own_scratch(app)?;
    if !notes.is_empty() {
        app.transaction(|writer| notepad::clear_all(writer, notes))?;
    }
    Ok(())
}
