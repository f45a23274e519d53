//! Suggests a sweep once, when a compaction is near and there is work to save.
//!
//! No event says when the client will compact, so that is worked out from what is known of it.

use std::{env, fs};

use serde_json::Value;

use super::cycle::Evidence;
use super::{Call, READING, Reply, messages};
use crate::app::App;
use crate::error::Result;
use crate::project::homes;
use crate::transcripts::{Fill, context_fill, lenient_json};
use crate::{handoff, views};

/// Late enough to cover most of the cycle, early enough to leave room for the sweep itself.
const PERCENT: u64 = 80;

/// Claude Code compacts this many tokens short of its compaction window.
const RESERVE: u64 = 33_000;

/// The room that it keeps for a reply before it applies a percentage.
const REPLY_ROOM: u64 = 20_000;

/// Its compaction window, unless the model's is smaller or a setting says otherwise.
const DEFAULT_WINDOW: u64 = 400_000;

/// The model's window, for a client too old to say.
const SMALL_WINDOW: u64 = 200_000;

impl Call {
    pub(super) fn nudge(&self, window: Option<u64>) -> Result<Reply> {
        let cycle = self.cycle();
        let Some(transcript) =
            self.transcript.as_deref().filter(|_| self.config.nudge && !cycle.nudged)
        else {
            return Ok(Reply::default());
        };
        let Some(fill) = context_fill(transcript)? else { return Ok(Reply::default()) };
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
            >= compacts_at(fill, window, evidence).saturating_mul(PERCENT);
        let nudged = is_near && self.reading(|app| self.has_unswept_work(app))?.unwrap_or(true);
        self.update_cycle(|cycle| {
            (cycle.window, cycle.evidence, cycle.nudged) = (window, Some(evidence), nudged)
        });
        Ok(match nudged {
            true => Reply {
                for_agent: messages::NUDGE.to_owned(),
                for_person: messages::NUDGE_NOTICE.to_owned(),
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
        let own = self.project.root.join(".claude");
        let files = [own.join("settings.local.json"), own.join("settings.json")];
        let mut files =
            files.into_iter().chain(homes::claude().map(|dir| dir.join("settings.json")));
        let configured_window = files.find_map(|file| {
            lenient_json::<Value>(&fs::read(file).ok()?).ok()?["autoCompactWindow"].as_u64()
        });
        let earlier = self.tolerate(self.reading(|app| app.ledger.compactions_of(&self.session)));
        let mut automatic = earlier
            .into_iter()
            .flatten()
            .flatten()
            .filter(|earlier| earlier.trigger.as_deref() == Some("auto"));
        Evidence {
            configured_window,
            compacted_at: automatic.next_back().and_then(|last| last.tokens_before),
        }
    }
}

fn compacts_at(fill: Fill, window: Option<u64>, evidence: Evidence) -> u64 {
    // Codex reports 95% of the window, and compacts at 90% of it.
    if let Some(reported) = fill.window {
        return reported / 95 * 90;
    }
    let setting = |name| env::var(name).ok().and_then(|value| value.trim().parse::<u64>().ok());
    let model = window.unwrap_or(if fill.tokens > SMALL_WINDOW { u64::MAX } else { SMALL_WINDOW });
    let configured = setting("CLAUDE_CODE_AUTO_COMPACT_WINDOW").or(evidence.configured_window);
    let by_window = configured.unwrap_or(DEFAULT_WINDOW).min(model).saturating_sub(RESERVE);
    match (setting("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"), configured) {
        (Some(percent), _) => {
            by_window.min((model.saturating_sub(REPLY_ROOM) / 100).saturating_mul(percent))
        }
        (None, Some(_)) => by_window,
        // One huge tool result can overshoot the threshold, but never the model's window.
        (None, None) => {
            evidence.compacted_at.map_or(by_window, |tokens| tokens.min(window.unwrap_or(tokens)))
        }
    }
}
