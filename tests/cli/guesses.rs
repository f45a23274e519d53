//! What the word rules are unsure of stays out of the way.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

#[test]
fn a_weak_guess_is_listed_only_on_request_and_a_menu_pick_never() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Never use floats for money.", "Understood.");
    agent.transcript.ask("Files or folders?", &["Both", "Files"], Some("Both"));
    agent.compact("User decisions: chose \"Both\" for files or folders.");
    agent.now();
    agent.turn("I think retries should back off.", "They do now.");
    let listed = |more: &[&str]| {
        agent.project.each("text", &[&["query", "--kind=constraint"], more].concat())
    };
    assert_eq!(listed(&["--limit=1"]), ["Never use floats for money."]);
    assert_eq!(
        listed(&["--all"]),
        ["I think retries should back off.", "Never use floats for money."]
    );
}

#[test]
fn a_session_is_not_described_by_a_number_or_by_the_clients_notice() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn(
        "<command-message>todos</command-message>\n<command-name>/todos</command-name>",
        "1. Retry\n2. Rotate",
    );
    let loaded = json!([{"type": "tool_result", "tool_use_id": "t0"}, {"type": "text", "text": "Tool loaded."}]);
    agent.transcript.prompt("2").user(loaded, json!({})).write("STATE.md").reply("Noted.");
    agent.send("SessionEnd", json!({}));
    assert_eq!(project.each("topic", &["sessions"]), ["/todos"]);
    assert_has!(Agent::new(&project, "s2").start("startup"), "The person: \"/todos\"");
    assert_lacks!(project.ok(&["export"]), "Tool loaded");
}
