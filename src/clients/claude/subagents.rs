//! What a subagent was asked to do, which the event of its start does not say.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::transcript::Row;
use crate::clients::shared::json::each_record;
use crate::clients::shared::last_in;

/// `transcript` is the parent's. The client writes late, so there may be no trace of it yet.
pub fn task(transcript: &Path, agent: &str) -> Option<String> {
    let own = transcript.with_extension("").join(format!("subagents/agent-{agent}.jsonl"));
    first_words(&own).or_else(|| waiting_calls(transcript, agent))
}

fn first_words(transcript: &Path) -> Option<String> {
    let (mut line, mut words) = (String::new(), None);
    BufReader::new(File::open(transcript).ok()?).read_line(&mut line).ok()?;
    each_record(&line, |row: Row| words = row.message.content.texts().pop());
    words
}

/// Goes back through the latest reply's calls. Nothing tells apart those that were made together
/// and have no result yet, so their tasks are given as one.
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
