//! Copilot's hook events. Ours are set under Claude Code's names, and so come in nearly its shape,
//! as they do when Copilot runs the hooks that a project has for Claude Code.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::rows::Row;
use super::{Copilot, compaction, sessions};
use crate::clients::shared::json::each_record;
use crate::clients::shared::permission;
use crate::clients::shared::{
    Event, Evidence, Failure, Fill, HookCall, Hooks, Payload, Program, Reply, Sessions, last_fill,
    wire,
};
use crate::error::Result;
use crate::project::homes;

/// It begins a summary at this share of the model's limit.
const PERCENT: u64 = 80;

/// For a transcript that does not give that limit.
const USUAL_WINDOW: u64 = 128_000;

/// How a prompt begins that is the text of a skill.
const SKILL_OPENING: &str = "The user explicitly invoked";

impl Hooks for Copilot {
    /// Another client started from Copilot's shell has its variables too, but sends no `timestamp`.
    fn sent(&self, payload: &Payload) -> bool {
        let has_session = || sessions::folder_of(&payload.get("session_id").string()).is_some();
        payload.get("timestamp").exists()
            && (homes::variable("COPILOT_PROJECT_DIR").is_some() || has_session())
    }

    fn decode(&self, payload: &Payload) -> HookCall {
        let mut call = wire::decode(payload);
        // A subagent's events come under its own id.
        call.session = payload.text("parent_agent_id").or(call.session);
        call.event = match (call.event, &call.subagent) {
            (Some(Event::Prompt { text }), Some(_)) => Some(Event::SubagentStarted { task: text }),
            (Some(Event::Prompt { text }), _) if text.starts_with(SKILL_OPENING) => {
                Some(Event::Prompt { text: String::new() })
            }
            (Some(Event::End { .. }), _) if ends_every_turn(payload) => None,
            (Some(Event::ToolUsed { window, files, .. }), _) => {
                Some(Event::ToolUsed { window, files, failure: failure_in(payload) })
            }
            (event @ Some(Event::BeforeTool(_)), _) | (event, None) => event,
            _ => None,
        };
        let by_id = || self.transcript_of(call.session.as_deref()?, &[]);
        call.transcript = call.transcript.take().or_else(by_id);
        call.started_in = homes::variable("COPILOT_PROJECT_DIR");
        call
    }

    fn encode(&self, name: &str, reply: Reply) -> String {
        match reply.for_agent.as_str() {
            _ if reply.stop.is_some() => wire::encode(name, reply),
            "" => String::new(),
            text => format!("{}\n", json!({ "additionalContext": text })),
        }
    }

    fn permit(&self, payload: &Payload) -> Option<String> {
        let is_request = payload.get("hookName").name() == "permissionRequest"
            && payload.get("toolName").name() == "bash";
        let command = payload.get("toolInput").get("command").text().filter(|_| is_request)?;
        permission::is_skill_command(&command, &Program::current().ok()?)
            .then(|| format!("{}\n", json!({ "behavior": "allow" })))
    }

    fn unannounced(&self, call: &HookCall) -> Option<Event> {
        let (session, transcript) = (call.session.as_deref()?, call.transcript.as_deref()?);
        match call.event.as_ref().filter(|_| call.subagent.is_none())? {
            Event::Compacting { .. } => compaction::expect(session, transcript).and(None),
            Event::Prompt { .. } | Event::ToolUsed { .. } => {
                compaction::find(session, transcript).map(|()| Event::Compacted)
            }
            _ => None,
        }
    }

    fn writes_compaction_first(&self) -> bool {
        true
    }

    /// In an editor it refuses the call without asking, so that nobody could ever allow it.
    fn can_ask(&self, session: &str) -> bool {
        !is_in_editor(session)
    }

    fn fill(&self, transcript: &Path, from: u64) -> Result<Option<Fill>> {
        last_fill(transcript, from, &["usage_record", "compaction_complete"], |line| {
            let mut fill = None;
            each_record(line, |row: Row| fill = row.fill());
            fill
        })
    }

    fn compacts_at(&self, fill: Fill, _: Option<u64>, _: Evidence) -> u64 {
        fill.window.unwrap_or(USUAL_WINDOW) / 100 * PERCENT
    }
}

/// A command's result counts as a success whatever it did, and ends with its exit code.
fn failure_in(payload: &Payload) -> Option<Failure> {
    let result = payload.get("tool_result").get("text_result_for_llm").text()?;
    let (output, ending) = result.trim_end().strip_suffix('>')?.rsplit_once('<')?;
    let (_, code) = ending.split_once("with exit code ")?;
    Failure::of(payload.get("tool_input"), output.to_owned()).filter(|_| code != "0")
}

/// In an editor, Copilot says after each turn that the session is complete.
fn ends_every_turn(payload: &Payload) -> bool {
    payload.get("reason").name() == "complete" && is_in_editor(&payload.get("session_id").string())
}

fn is_in_editor(session: &str) -> bool {
    let folder = sessions::folder_of(session);
    let about = folder.and_then(|folder| fs::read_to_string(folder.join("workspace.yaml")).ok());
    about.is_some_and(|about| about.lines().any(|line| line == "client_name: github/acp"))
}
