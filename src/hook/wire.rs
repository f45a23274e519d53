//! What the clients send to a hook and what they accept back. Codex uses Claude Code's names.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::lifecycle::{Event, Reply, Start};
use crate::project::homes;

/// Clients change monthly, so every field but the name may be missing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub hook_event_name: String,
    pub cwd: Option<PathBuf>,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    turn_id: Option<Value>,
    source: Option<String>,
    reason: Option<String>,
    trigger: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    agent_transcript_path: Option<PathBuf>,
    last_assistant_message: Option<String>,
    compact_summary: Option<String>,
    context_window: Value,
}

impl Payload {
    /// What the event means to us; nothing for one that we have no use for.
    pub fn event(&self) -> Option<Event<'_>> {
        let window = self.context_window["context_window_size"].as_u64();
        let last_words = self.last_assistant_message.as_deref().unwrap_or_default();
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => match self.source.as_deref() {
                Some("compact") => Event::Compacted,
                Some("clear") => Event::Start(Start::Cleared),
                Some("resume" | "fork") => Event::Start(Start::Resumed),
                _ => Event::Start(Start::New),
            },
            "UserPromptSubmit" => Event::Prompt,
            // A subagent's context is its own, and it cannot sweep.
            "PostToolUse" if self.agent_id.is_none() => Event::ToolUsed { window },
            "Stop" => Event::TurnEnded { reply: last_words, window },
            "PreCompact" => Event::Compacting { trigger: self.trigger.as_deref() },
            // The summariser ends like a subagent with no type, and before the brief is asked for.
            "SubagentStop" if self.agent_type.as_deref() == Some("") => {
                Event::NamelessAgentEnded { words: last_words }
            }
            "SubagentStop" if self.is_codex() => {
                Event::SubagentEnded { transcript: self.agent_transcript_path.as_deref()? }
            }
            "PostCompact" => Event::Summarised {
                summary: self.compact_summary.as_deref(),
                trigger: self.trigger.as_deref(),
            },
            "SubagentStart" => Event::SubagentStarted,
            "SessionEnd" => Event::End { cleared: self.reason.as_deref() == Some("clear") },
            _ => return None,
        })
    }

    pub fn session(&self) -> Option<String> {
        self.session_id.clone().filter(|session| !session.is_empty()).or_else(homes::client_session)
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_deref().filter(|path| path.is_file())
    }

    pub fn is_codex(&self) -> bool {
        let name = self.transcript_path.as_deref().and_then(Path::file_name).unwrap_or_default();
        self.turn_id.is_some() || name.to_string_lossy().starts_with("rollout-")
    }

    pub fn render(&self, reply: Reply) -> String {
        // The summariser is given plain stdout; no field reaches it.
        if self.hook_event_name == "PreCompact" {
            return reply.for_agent;
        }
        let mut fields = serde_json::Map::new();
        if !reply.for_agent.is_empty() {
            let output = json!({ "hookEventName": self.hook_event_name, "additionalContext": reply.for_agent });
            fields.insert("hookSpecificOutput".to_owned(), output);
        }
        if !reply.for_person.is_empty() {
            fields.insert("systemMessage".to_owned(), reply.for_person.into());
        }
        if fields.is_empty() { String::new() } else { format!("{}\n", Value::Object(fields)) }
    }
}
