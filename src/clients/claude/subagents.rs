//! What a subagent was asked to do, which the event of its start does not say.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::late::look_again;
use super::transcript::Row;
use crate::clients::shared::json::each_record;
use crate::clients::shared::last_in;

/// The call that starts a subagent may reach the transcript this much later than the event.
const PAUSE: Duration = Duration::from_millis(25);
const PAUSES: usize = 10;

pub fn transcript_of(parent: &Path, agent: &str) -> PathBuf {
    parent.with_extension("").join(format!("subagents/agent-{agent}.jsonl"))
}

/// The task that the subagent was given. `transcript` is its parent's.
pub fn task(transcript: &Path, agent: &str) -> Option<String> {
    let own = transcript_of(transcript, agent);
    let look = || first_words(&own).or_else(|| waiting_calls(transcript, agent));
    look().or_else(|| is_in_turn(transcript).then(|| look_again(PAUSE, PAUSES, look))?)
}

/// Whether a turn is running, so that a call may still reach the transcript. The first turn may
/// have no message on disk yet.
fn is_in_turn(transcript: &Path) -> bool {
    let last = last_in(transcript, &["\"user\"", "\"assistant\""], |line| {
        let row: Row = serde_json::from_str(line).ok()?;
        matches!(row.r#type.name(), "user" | "assistant")
            .then(|| row.message.stop_reason.name() != "end_turn")
    });
    last.unwrap_or_else(|| transcript.exists())
}

fn first_words(transcript: &Path) -> Option<String> {
    let (mut line, mut words) = (String::new(), None);
    BufReader::new(File::open(transcript).ok()?).read_line(&mut line).ok()?;
    each_record(&line, |row: Row| words = row.message.content.texts().pop());
    words
}

/// Finds the task among the calls of the parent's latest reply. If several subagents were started
/// together and have no result yet, they cannot be told apart, so their tasks are joined.
fn waiting_calls(transcript: &Path, agent: &str) -> Option<String> {
    let (mut answered, mut tasks, mut reply) = (HashSet::new(), Vec::new(), None);
    last_in(transcript, &["\"tool_result\"", "\"assistant\""], |line| {
        let mut is_done = false;
        each_record(line, |row: Row| {
            let (message, outcome) = (&row.message, row.tool_use_result);
            if outcome.source().contains(agent) && outcome.get("agentId").name() == agent {
                (tasks, is_done) = (vec![outcome.get("prompt").string()], true);
            } else if row.r#type.name() == "assistant" {
                is_done = reply.get_or_insert(message.id.string()) != message.id.name();
            }
            let results = message.content.of_type("tool_result");
            answered.extend(results.map(|result| result.tool_use_id.string()));
            for call in message.content.of_type("tool_use").filter(|_| !is_done) {
                if matches!(call.name.name(), "Agent" | "Task") && answered.insert(call.id.string())
                {
                    tasks.insert(0, call.input.get("prompt").string());
                }
            }
        });
        is_done.then_some(())
    });
    (!tasks.is_empty()).then(|| tasks.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_waited_for_unless_the_turn_has_ended_or_nothing_is_saved() {
        let folder = tempfile::tempdir().unwrap();
        let transcript = folder.path().join("session.jsonl");
        assert!(!is_in_turn(&transcript));
        for (row, waits) in [
            (r#"{"type":"api-request-route"}"#, true),
            (r#"{"type":"user","message":{"content":"Go"}}"#, true),
            (r#"{"type":"assistant","message":{"stop_reason":"end_turn"}}"#, false),
        ] {
            std::fs::write(&transcript, format!("{row}\n")).unwrap();
            assert_eq!(is_in_turn(&transcript), waits, "{row}");
        }
    }
}
