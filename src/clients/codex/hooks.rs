//! Codex's hook events, which have Claude Code's names, and when it compacts.

use std::path::Path;

use super::config::{self, CodexConfig};
use super::transcript::Row;
use super::transcript::words::{self, Said};
use super::{Codex, sessions};
use crate::clients::shared::json::{Raw, each_record};
use crate::clients::shared::{
    Client, Event, Evidence, Failure, Fill, HookCall, Hooks, Payload, Reply, Sessions, Stop,
    last_fill, last_in, wire,
};
use crate::error::Result;
use crate::project::disk;

/// For a rollout that does not give the model's window.
const USUAL_WINDOW: u64 = 258_400;

impl Hooks for Codex {
    /// Codex trusts a hook by the hash of its command, so `--client` cannot be added to that.
    fn sent(&self, payload: &Payload) -> bool {
        let transcript = payload.path("transcript_path").unwrap_or_default();
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        payload.get("turn_id").exists()
            || name.starts_with("rollout-")
            || payload.is_null("transcript_path")
    }

    fn decode(&self, payload: &Payload) -> HookCall {
        let mut call = wire::decode(payload);
        // A subagent's events name its own rollout, and an archived one has moved.
        if let Some((named, session)) = payload.path("transcript_path").zip(call.session.as_deref())
            && (call.transcript.is_none()
                || (call.subagent.is_some() && !sessions::is_of(&named, session)))
        {
            let beside = named.parent().map(disk::entries).unwrap_or_default();
            call.transcript = self.transcript_of(session, &beside);
        }
        match (&mut call.event, &call.transcript, &call.subagent) {
            (None, ..) if call.name == "SubagentStop" => {
                let transcript = payload.path("agent_transcript_path");
                call.event = transcript.map(|transcript| Event::SubagentEnded { transcript });
            }
            (Some(Event::Prompt { text }), ..) => match words::read(text, None) {
                Said::Typed(typed) | Said::Plan(typed) => *text = typed,
                Said::Answers(_) | Said::NotTheirs => text.clear(),
            },
            (Some(Event::ToolUsed { failure, .. }), ..) => *failure = failure_in(payload),
            (Some(Event::SubagentStarted { task }), Some(parent), Some(agent)) => {
                *task = task_of(agent, parent).unwrap_or_default();
            }
            _ => {}
        }
        call
    }

    fn encode(&self, name: &str, mut reply: Reply) -> String {
        // In code mode a refusal is an exception, which the model's script may swallow.
        if let Some(Stop::Deny(reason)) = &reply.stop {
            reply.for_agent.clone_from(reason);
        }
        wire::encode(name, reply)
    }

    /// A reply has no id, but its results are written after all of its calls. So it is named by the
    /// last result before it.
    fn reply_with_call(&self, rollout: &Path, _agent: Option<&str>, call: &str) -> Option<String> {
        let mut has_met_call = false;
        let result_before = last_in(rollout, &[call, "_call_output\""], |line| {
            let row = Raw::of(line).get("payload");
            let (kind, id) = (row.get("type").name(), row.get("call_id").name());
            has_met_call |= kind.ends_with("_call") && id == call;
            (has_met_call && kind.ends_with("_call_output")).then(|| id.to_owned())
        });
        has_met_call.then(|| result_before.unwrap_or_default())
    }

    fn fill(&self, transcript: &Path, from: u64) -> Result<Option<Fill>> {
        last_fill(transcript, from, &["usage\"", "\"compact"], |line| {
            let mut fill = None;
            each_record(line, |row: Row| fill = row.fill());
            fill
        })
    }

    /// Codex reports 95% of the window, and compacts at 90% of it. A setting can only lower that.
    fn compacts_at(&self, fill: Fill, _: Option<u64>, evidence: Evidence) -> u64 {
        let by_window = fill.window.unwrap_or(USUAL_WINDOW) / 95 * 90;
        by_window.min(evidence.configured_limit.unwrap_or(u64::MAX))
    }

    fn configured_limit(&self, root: &Path) -> Option<u64> {
        let mut folders = [root.join(self.about().project_folder)].into_iter().chain(self.home());
        folders.find_map(|folder| {
            let text = disk::read_if_present(&folder.join(config::FILE)).ok()??;
            CodexConfig::parse(&text).ok()?.compaction_limit()
        })
    }
}

/// The event has no exit code, but the rollout may. If it has none either, the output decides.
fn failure_in(payload: &Payload) -> Option<Failure> {
    let call = payload.text("tool_use_id").filter(|_| payload.get("tool_name").name() == "Bash")?;
    let exit_code = |line: &str| {
        let item = Raw::of(line).get("payload").get("item");
        item.get("exit_code").parse::<i64>().filter(|_| item.get("id").name() == call)
    };
    let rollout = payload.path("transcript_path");
    if rollout.and_then(|rollout| last_in(&rollout, &[&call], exit_code)) == Some(0) {
        return None;
    }
    Failure::of(payload.get("tool_input"), payload.get("tool_response").string())
}

/// The task in the parent's record of that agent, or else in its latest call to start one.
fn task_of(agent: &str, parent: &Path) -> Option<String> {
    last_in(parent, &["\"spawn_agent\""], |line| {
        let payload = Raw::of(line).get("payload");
        let (item, arguments) = (payload.get("item"), payload.get("arguments").string());
        let task = match item.get("receiver_thread_ids").source().contains(agent) {
            true => item.get("prompt"),
            false => Raw::of(&arguments).get("message"),
        };
        task.text().map(String::from)
    })
}
