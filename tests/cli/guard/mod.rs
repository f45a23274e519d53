//! Guards: setting them on a rule, and stopping an agent's calls.

mod matching;
mod setting;
mod stopping;
mod upgrading;

use serde_json::{Value, json};

use crate::support::agent::Agent;

/// The hook's decision on a call, or `runs`, and its reason.
#[track_caller]
fn before(agent: &Agent, tool: &str, input: Value, mut fields: Value) -> (String, String) {
    (fields["tool_name"], fields["tool_input"]) = (tool.into(), input);
    let printed = agent.send("PreToolUse", fields);
    if printed.is_empty() {
        return ("runs".to_owned(), printed);
    }
    let reply: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(reply["systemMessage"].as_str().unwrap().lines().count(), 1);
    let text = |field: &str| reply["hookSpecificOutput"][field].as_str().unwrap().to_owned();
    (text("permissionDecision"), text("permissionDecisionReason"))
}

#[track_caller]
fn bash(agent: &Agent, command: &str) -> String {
    before(agent, "Bash", json!({ "command": command }), json!({})).0
}
