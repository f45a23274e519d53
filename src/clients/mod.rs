//! The supported clients, each in a folder of its own, and the lookups that go through all of them.

pub mod claude;
mod codex;
mod copilot;
mod notes;
mod opencode;
pub mod shared;
mod transcripts;

use std::env;

pub use notes::{notes_home, project_notes};
use shared::{Client, Payload};
pub use transcripts::{has_fact, identify, not_a_transcript, peek, stamp, threads, with_subagents};

/// The first is the default, wherever no client is named.
pub const ALL: &[&dyn Client] =
    &[&claude::ClaudeCode, &codex::Codex, &opencode::OpenCode, &copilot::Copilot];

pub fn named(id: &str) -> Option<&'static dyn Client> {
    ALL.iter().copied().find(|client| client.about().id == id)
}

/// The names of every client's files and folders of instructions.
pub fn instructions() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|client| client.about().instructions).copied()
}

/// Works out which client sent an event, for a hook whose command has no `--client`.
pub fn sender(payload: &Payload) -> &'static dyn Client {
    ALL.iter().copied().find(|client| client.sent(payload)).unwrap_or(ALL[0])
}

/// The session of the agent whose shell we are running in.
pub fn current_session() -> Option<String> {
    let mut variables = ALL.iter().flat_map(|client| client.about().session_variables);
    variables.find_map(|name| env::var(name).ok().filter(|session| !session.is_empty()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::shared::Fill;
    use super::*;

    #[test]
    fn the_fill_is_the_main_agents_latest_count() {
        let reply = |usage| json!({"type": "assistant", "message": {"usage": usage}});
        let counted =
            reply(json!({"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": 300}));
        let info = json!({"last_token_usage": {"total_tokens": 7}, "model_context_window": 9});
        let codex = json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}});
        let fill = |tokens, window| Some(Fill { tokens, window });
        for (first, last, expected) in [
            (&counted, reply(json!({"input_tokens": 0})), fill(321, None)),
            (
                &counted,
                json!({"isSidechain": true, "message": {"usage": {"input_tokens": 5}}}),
                fill(321, None),
            ),
            (&counted, json!({"toolUseResult": "x".repeat(600_000)}), fill(321, None)),
            (&counted, json!({"type": "system", "subtype": "compact_boundary"}), fill(0, None)),
            (&codex, json!({"payload": {"type": "token_count", "info": null}}), fill(7, Some(9))),
            (&codex, json!({"type": "compacted", "payload": {}}), fill(0, None)),
            (&json!({}), json!({}), None),
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("{first}\n{last}\n{{\"usage\":")).unwrap();
            let client = if first == &codex { ALL[1] } else { ALL[0] };
            assert_eq!(client.fill(file.path(), 0).unwrap(), expected, "{last:.200}");
        }
    }
}
