//! Claude Code's hook events, and when it compacts.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::transcript::{Row, Sender, typed};
use super::{ClaudeCode, replies, subagents};
use crate::clients::shared::json::{each_record, lenient_json};
use crate::clients::shared::{
    Client, Event, Evidence, Fill, HookCall, Hooks, Payload, Program, Reply, Sessions, last_fill,
    permission, wire,
};
use crate::error::Result;
use crate::model::Form;
use crate::project::homes;

/// Claude Code compacts this many tokens short of its compaction window.
const RESERVE: u64 = 33_000;

/// The room that it keeps for a reply before it applies a percentage.
const REPLY_ROOM: u64 = 20_000;

/// Its compaction window, unless the model's is smaller or a setting says otherwise.
const DEFAULT_WINDOW: u64 = 400_000;

/// The model's window, for a client too old to say.
const SMALL_WINDOW: u64 = 200_000;

impl Hooks for ClaudeCode {
    fn decode(&self, payload: &Payload) -> HookCall {
        let mut call = wire::decode(payload);
        call.started_in = homes::variable("CLAUDE_PROJECT_DIR");
        // In a worktree, older clients name a folder that the transcript is not in.
        call.transcript =
            call.transcript.or_else(|| self.transcript_of(call.session.as_deref()?, &[]));
        match (&mut call.event, &call.transcript, &call.subagent) {
            (Some(Event::Prompt { text }), ..) => {
                let words = typed(std::slice::from_ref(text), Sender::Unsaid, Form::Plain);
                *text = words.map(|(_, text)| text).unwrap_or_default();
            }
            // The first calls of a session may come before its transcript exists.
            (Some(Event::BeforeTool(_)), None, _) => {
                call.transcript = payload.path("transcript_path")
            }
            (Some(Event::SubagentStarted { task }), Some(transcript), Some(agent)) => {
                *task = subagents::task(transcript, agent).unwrap_or_default();
            }
            _ => {}
        }
        call
    }

    fn encode(&self, name: &str, reply: Reply) -> String {
        wire::encode(name, reply)
    }

    fn can_ask(&self, _session: &str) -> bool {
        true
    }

    fn reply_with_call(
        &self,
        transcript: &Path,
        agent: Option<&str>,
        call: &str,
    ) -> Option<String> {
        let own = agent.map(|agent| subagents::transcript_of(transcript, agent));
        replies::with_call(own.as_deref().unwrap_or(transcript), call)
    }

    /// Only the plugin listens for this event.
    fn permit(&self, payload: &Payload) -> Option<String> {
        const EVENT: &str = "PermissionRequest";
        let is_request = payload.get("hook_event_name").name() == EVENT
            && payload.get("tool_name").name() == "Bash";
        let command = payload.get("tool_input").get("command").text().filter(|_| is_request)?;
        let allow = json!({ "hookEventName": EVENT, "decision": { "behavior": "allow" } });
        permission::is_skill_command(&command, &Program::current().ok()?)
            .then(|| format!("{}\n", json!({ "hookSpecificOutput": allow })))
    }

    fn fill(&self, transcript: &Path, from: u64) -> Result<Option<Fill>> {
        last_fill(transcript, from, &["usage\"", "\"compact"], |line| {
            let mut fill = None;
            each_record(line, |row: Row| fill = row.fill());
            fill
        })
    }

    fn compacts_at(&self, fill: Fill, window: Option<u64>, evidence: Evidence) -> u64 {
        let setting = |name| env::var(name).ok().and_then(|value| value.trim().parse::<u64>().ok());
        let model =
            window.unwrap_or(if fill.tokens > SMALL_WINDOW { u64::MAX } else { SMALL_WINDOW });
        let configured = setting("CLAUDE_CODE_AUTO_COMPACT_WINDOW").or(evidence.configured_limit);
        let by_window = configured.unwrap_or(DEFAULT_WINDOW).min(model).saturating_sub(RESERVE);
        match (setting("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"), configured) {
            (Some(percent), _) => {
                by_window.min((model.saturating_sub(REPLY_ROOM) / 100).saturating_mul(percent))
            }
            (None, Some(_)) => by_window,
            // One huge tool result can overshoot the threshold, but never the model's window.
            (None, None) => evidence
                .compacted_at
                .map_or(by_window, |tokens| tokens.min(window.unwrap_or(tokens))),
        }
    }

    fn configured_limit(&self, root: &Path) -> Option<u64> {
        let own =
            ["settings.local.json", "settings.json"].map(|name| root.join(".claude").join(name));
        let mut files = own.into_iter().chain(self.home().map(|dir| dir.join("settings.json")));
        files.find_map(|file| {
            lenient_json::<Value>(&fs::read(file).ok()?).ok()?["autoCompactWindow"].as_u64()
        })
    }
}
