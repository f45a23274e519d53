//! Claude Code's names and shapes for hook events, which other clients have adopted.

use serde_json::{Value, json};

use super::touched::{files_in, tool_call};
use super::{Event, Failure, HookCall, Payload, Reply, Start, Stop, ToolUse};

pub fn decode(payload: &Payload) -> HookCall {
    let name = payload.get("hook_event_name").string();
    HookCall {
        event: event(&name, payload),
        name,
        session: payload.text("session_id").filter(|session| !session.is_empty()),
        subagent: payload.text("agent_id"),
        transcript: payload.path("transcript_path").filter(|path| path.is_file()),
        folder: payload.path("cwd"),
        started_in: None,
    }
}

fn event(name: &str, payload: &Payload) -> Option<Event> {
    let window = payload.get("context_window").get("context_window_size").parse();
    let last_words = || payload.get("last_assistant_message").string();
    let input = payload.get("tool_input");
    Some(match name {
        "SessionStart" => match payload.get("source").name() {
            "compact" => Event::Compacted,
            "clear" => Event::Start(Start::Cleared),
            "resume" | "fork" => Event::Start(Start::Resumed),
            _ => Event::Start(Start::New),
        },
        "UserPromptSubmit" => Event::Prompt { text: payload.get("prompt").string() },
        "PreToolUse" => Event::BeforeTool(ToolUse {
            call: tool_call(payload.get("tool_name").name(), input)?,
            id: payload.text("tool_use_id"),
        }),
        "PostToolUse" => Event::ToolUsed { window, files: files_in(input), failure: None },
        "PostToolUseFailure" if !payload.get("is_interrupt").is_true() => {
            let failure = Failure::of(input, payload.get("error").string());
            Event::ToolUsed { window, files: Vec::new(), failure }
        }
        "Stop" => Event::TurnEnded { reply: last_words(), window },
        "PreCompact" => Event::Compacting { trigger: payload.text("trigger") },
        // The summariser ends like a subagent with no type, and before the brief is asked for.
        "SubagentStop" if payload.text("agent_type").as_deref() == Some("") => {
            Event::NamelessAgentEnded { words: last_words() }
        }
        "PostCompact" => Event::Summarised {
            summary: payload.text("compact_summary"),
            trigger: payload.text("trigger"),
        },
        "SubagentStart" => Event::SubagentStarted { task: String::new() },
        "SessionEnd" => Event::End { cleared: payload.get("reason").name() == "clear" },
        _ => return None,
    })
}

pub fn encode(name: &str, reply: Reply) -> String {
    // The summariser is given plain stdout; no field reaches it.
    if name == "PreCompact" {
        return reply.for_agent;
    }
    let (mut fields, mut output) = (serde_json::Map::new(), decision(reply.stop));
    if !reply.for_agent.is_empty() {
        output["additionalContext"] = reply.for_agent.into();
    }
    if !output.is_null() {
        output["hookEventName"] = name.into();
        fields.insert("hookSpecificOutput".to_owned(), output);
    }
    if !reply.for_person.is_empty() {
        fields.insert("systemMessage".to_owned(), reply.for_person.into());
    }
    if fields.is_empty() { String::new() } else { format!("{}\n", Value::Object(fields)) }
}

fn decision(stop: Option<Stop>) -> Value {
    let (decision, reason) = match stop {
        Some(Stop::Deny(reason)) => ("deny", reason),
        Some(Stop::Ask(reason)) => ("ask", reason),
        None => return Value::Null,
    };
    json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
}
