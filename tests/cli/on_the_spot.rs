//! The standing line, and what follows when the agent heeds it.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::{ASKING, Agent};
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

fn start(agent: &Agent, source: &str) -> String {
    agent.context("SessionStart", json!({ "source": source }))
}

#[test]
fn every_new_context_ends_with_the_line_even_with_no_ledger_yet() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    let line = start(&agent, "startup");
    assert_has!(line, ASKING, "`ledger add constraint", "--quote", "--before", "--ask");
    assert!(line.chars().count() < 350, "{line}");
    agent.turn("Never use floats for money.", "Understood.");
    agent.compact("Work.");
    let brief = start(&agent, "compact");
    assert!(brief.contains("floats") && brief.ends_with(&line), "{brief}");
    let subagent =
        agent.context("SubagentStart", json!({"agent_id": "a1", "agent_type": "Explore"}));
    assert_lacks!(subagent, ASKING);

    agent.project.write(".git/ledger/config.toml", "nudge = false");
    assert_lacks!(start(&agent, "startup"), ASKING);
}

#[test]
fn a_sandboxed_agent_is_pointed_to_the_tool() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.transcript = Transcript::codex("s1", &project.dir);
    let event = agent.payload("SessionStart", json!({"source": "startup"}));
    let printed = project.run(&["hook", "--client", "codex"], event).success();
    assert_has!(printed, ASKING, "MCP tool `add`");
}

#[test]
fn a_scripts_session_is_asked_only_once_it_turns_out_to_be_a_conversation() {
    let agent = Agent::new(&Sandbox::new().with_env("CLAUDE_CODE_ENTRYPOINT", "sdk-ts"), "s1");
    let handed =
        [start(&agent, "startup"), agent.prompt("One"), agent.prompt("Two"), agent.prompt("Three")];
    assert_eq!(handed.map(|text| text.contains(ASKING)), [false, false, true, false]);
}

#[test]
fn a_prompt_that_goes_against_a_briefed_item_still_draws_the_challenge_once() {
    let project = Sandbox::new();
    project.add(&[
        "decision",
        "Queue events in Postgres",
        "--cue=kafka",
        "--cue=background work",
        "--file=queue.rs",
    ]);
    let agent = Agent::new(&project, "s1");
    assert_has!(agent.start("startup"), "Postgres");
    let read =
        json!({"tool_name": "Read", "tool_input": {"file_path": project.write("queue.rs", "")}});
    assert_eq!(agent.context("PostToolUse", read), "");
    assert_has!(agent.prompt("Put the background work on Kafka"), "say so first", "Postgres");
    assert_eq!(agent.prompt("Put the background work on Kafka"), "");
}
