//! Codex's hook events, which have Claude Code's names, and when it compacts.

use std::path::Path;

use super::Codex;
use super::transcript::Row;
use crate::clients::shared::json::each_record;
use crate::clients::shared::{
    Event, Evidence, Fill, HookCall, Hooks, Payload, Reply, last_fill, wire,
};
use crate::error::Result;

/// For a rollout that does not give the model's window.
const USUAL_WINDOW: u64 = 258_400;

impl Hooks for Codex {
    /// Codex trusts a hook by the hash of its command, so an installed one can never be told more.
    fn sent(&self, payload: &Payload) -> bool {
        let transcript = payload.path("transcript_path").unwrap_or_default();
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        payload.get("turn_id").exists() || name.starts_with("rollout-")
    }

    fn decode(&self, payload: &Payload) -> HookCall {
        let mut call = wire::decode(payload);
        if call.name == "SubagentStop" && call.event.is_none() {
            let transcript = payload.path("agent_transcript_path");
            call.event = transcript.map(|transcript| Event::SubagentEnded { transcript });
        }
        call
    }

    fn encode(&self, name: &str, reply: Reply) -> String {
        wire::encode(name, reply)
    }

    fn fill(&self, transcript: &Path, from: u64) -> Result<Option<Fill>> {
        last_fill(transcript, from, &["usage\"", "\"compact"], |line| {
            let mut fill = None;
            each_record(line, |row: Row| fill = row.fill());
            fill
        })
    }

    /// Codex reports 95% of the window, and compacts at 90% of it.
    fn compacts_at(&self, fill: Fill, _: Option<u64>, _: Evidence) -> u64 {
        fill.window.unwrap_or(USUAL_WINDOW) / 95 * 90
    }
}
