//! Before, during and after a compaction.
//!
//! Claude Code writes a compaction to its transcript only after all of these hooks have run, so
//! what they learn waits in the ledger as an early copy.

use super::cycle::{Compacting, Cycle};
use super::{Call, Reply, THOROUGH_READING, archive};
use crate::error::Result;
use crate::formats::{asides, summary_block};
use crate::model::{Body, Compaction, Fact, Recorded, Time};
use crate::transcripts::{bare_summary, context_fill};
use crate::work::brief::{self, Occasion};
use crate::work::{self, Workspace, notepad, sweep, views};

impl Call {
    pub(super) fn before_compaction(&self, trigger: Option<&str>) -> Reply {
        let earlier = self.compacting(|workspace| {
            if let Some(transcript) = self.transcript.as_deref().filter(|_| self.config.archive) {
                workspace.tolerate(archive::keep(&workspace.project.ledger_dir, transcript));
            }
            let is_read = self.capture(workspace, THOROUGH_READING);
            work::backup::if_due(workspace);
            Ok(is_read.then_some(recorded(&workspace.ledger.compactions_of(&self.session)?)))
        });
        let fill = self
            .transcript
            .as_deref()
            .and_then(|transcript| self.tolerate(context_fill(transcript))?);
        let compacting = Compacting {
            trigger: trigger.map(str::to_owned),
            tokens: fill.map(|fill| fill.tokens).filter(|&tokens| tokens > 0),
            earlier: self.tolerate(earlier).flatten().flatten(),
        };
        self.update_cycle(|cycle| cycle.compacting = Some(compacting));
        // Codex gives its summariser nothing that a hook says.
        let for_agent =
            if self.is_codex { String::new() } else { summary_block::request(self.wants_block()) };
        Reply { for_agent, ..Reply::default() }
    }

    pub(super) fn summarised(&self, summary: Option<&str>, trigger: Option<&str>) -> Result<()> {
        let summary = summary.map(bare_summary).filter(|summary| !summary.is_empty());
        self.compacting(|workspace| {
            self.record_compaction(workspace, summary, trigger)?;
            self.record_blocks(workspace)
        })
        .map(drop)
    }

    /// Records the latest summary's block, and the one before in case its hook met a lock.
    pub(super) fn record_blocks(&self, workspace: &Workspace) -> Result<()> {
        if !self.wants_block() {
            return Ok(());
        }
        let compactions = workspace.ledger.compactions_of(&self.session)?;
        let latest = &compactions[compactions.len().saturating_sub(2)..];
        let summaries: Vec<_> =
            latest.iter().filter_map(|compaction| compaction.summary.as_deref()).collect();
        work::summary_block::record(workspace, &self.session, &summaries)
    }

    fn wants_block(&self) -> bool {
        self.config.summary_block && self.config.capture
    }

    /// Clears Scratch, and hands the new context what the summary dropped.
    pub(super) fn recover(&self) -> Result<Reply> {
        self.update_cycle(|cycle| {
            *cycle = Cycle { evidence: None, nudged: false, ..cycle.clone() }
        });
        let reply = self.compacting(|workspace| {
            workspace.tolerate(self.record_compaction(workspace, None, None));
            workspace.tolerate(notepad::clear_scratch_of_session(workspace));
            views::refresh_if_present(workspace);
            let reminders = Vec::from_iter(self.reminder(workspace)?);
            let brief = brief::compose(
                workspace,
                &Occasion::Compacted,
                self.config.brief_budget,
                reminders,
            )?;
            workspace.tolerate(workspace.ledger.record_handover(&self.session, &brief.ids));
            Ok(Reply { for_agent: brief.text, for_person: brief.notice })
        })?;
        Ok(reply.unwrap_or_default())
    }

    /// What the compaction left undone about a sweep.
    fn reminder(&self, workspace: &Workspace) -> Result<Option<String>> {
        if views::stub::is_own(workspace) {
            return Ok(Some(asides::SWEEP_CUT_SHORT.to_owned()));
        }
        if let Some(last) = workspace.ledger.last_sweep_of(&self.session)? {
            let ledger = &workspace.ledger;
            let replied = ledger.has_replied_since(&self.session, last.at)?;
            let compactions = ledger.compactions_of(&self.session)?;
            let compactions_since = compactions.iter().filter(|since| since.at > last.at).count();
            if !replied && compactions_since <= 1 && last.closed.is_empty() {
                return Ok(Some(asides::receipt_eaten(&sweep::receipt(workspace, &last)?)));
            }
        }
        let trigger = self.cycle().compacting.and_then(|compacting| compacting.trigger);
        let wants_sweep = self.config.recovery_sweep && trigger.as_deref() == Some("auto");
        Ok(wants_sweep.then(|| asides::RECOVERY_SWEEP.to_owned()))
    }

    /// Catches up, and if the transcript does not have this compaction yet, holds what is known.
    fn record_compaction(
        &self,
        workspace: &Workspace,
        summary: Option<&str>,
        trigger: Option<&str>,
    ) -> Result<()> {
        if !self.capture(workspace, THOROUGH_READING) {
            return Ok(());
        }
        let compactions = workspace.ledger.compactions_of(&self.session)?;
        let known = self.cycle().compacting.unwrap_or_default();
        // With no count from before it, it has arrived if it is the last thing in the transcript.
        let has_arrived = match known.earlier {
            Some(earlier) => recorded(&compactions) > earlier,
            None => {
                let last = compactions.iter().filter_map(|compaction| compaction.line).max();
                last > workspace.ledger.last_message_line(&self.session)?
            }
        };
        if has_arrived {
            return Ok(());
        }
        let held = compactions.last().filter(|last| last.line.is_none());
        let compaction = Compaction {
            session: self.session.clone(),
            trigger: trigger.map(str::to_owned).or(known.trigger),
            tokens_before: known.tokens,
            summary: summary.map(str::to_owned).or_else(|| held?.summary.clone()),
            keeps_prompts: self.is_codex,
            ..Compaction::default()
        };
        let at = held.map_or_else(Time::now, |held| held.at);
        workspace.ledger.hold_early(&Fact::new(Body::Compaction(compaction), at))
    }

    /// Works on the ledger, making one wherever the project is: a compaction is cause enough.
    fn compacting<T>(&self, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<Option<T>> {
        self.with_ledger(self.config.capture || self.config.archive, work)
    }
}

/// How many of them the transcript has.
fn recorded(compactions: &[Recorded<Compaction>]) -> usize {
    compactions.iter().filter(|compaction| compaction.line.is_some()).count()
}
