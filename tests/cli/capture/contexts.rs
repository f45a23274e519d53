//! A subagent's context is its own.

use serde_json::{Value, json};

use super::{hook, id};
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const TASK: &str = "Queue the billing events in Redis streams";

/// A project with a decision that bears on the task.
fn project() -> Sandbox {
    let project = Sandbox::new();
    let decision = "Queue billing events in Postgres";
    project.add(&["decision", decision, "--rejected", "Redis streams"]);
    project
}

#[test]
fn its_compaction_leaves_its_session_alone() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Never touch the billing folder.", "Understood.");
    agent.project.add(&["note", "The probe is on port 8123", "--tier", "scratch"]);
    let summary = "Work.\n<ledger>\nquestion: Read vendor too?\n</ledger>";
    agent.send("PreCompact", json!({"agent_id": "a1", "trigger": "auto"}));
    agent.send("SubagentStop", json!({"agent_type": "", "last_assistant_message": summary}));
    let handed = agent.context("SessionStart", json!({"agent_id": "a1", "source": "compact"}));
    agent.send("PostCompact", json!({"agent_id": "a1", "compact_summary": summary}));
    assert_has!(handed, "Never touch the billing folder");
    assert_lacks!(handed, "newest request");
    assert_has!(agent.project.ok(&["notepad"]), "8123");
    assert_eq!(agent.project.json(&["log"]), json!([]));
    assert_eq!(agent.project.json(&["questions"]), json!([]));
}

#[test]
fn its_task_is_found_wherever_claude_code_has_written_it_so_far() {
    let call =
        |task| json!([{"type": "tool_use", "id": "t", "name": "Agent", "input": {"prompt": task}}]);
    let start = |agent: &Agent, name| agent.context("SubagentStart", json!({"agent_id": name}));
    let mut agent = Agent::new(&project(), "s1");
    agent.transcript.prompt("Go").assistant(call(TASK), Value::Null);
    assert_has!(start(&agent, "waiting"), "Postgres");

    let result = json!([{"type": "tool_result", "tool_use_id": "t"}]);
    let launched = json!({"toolUseResult": {"agentId": "launched", "prompt": TASK}});
    agent.transcript.user(result, launched);
    assert_has!(start(&agent, "launched"), "Postgres");
    assert_lacks!(start(&agent, "another"), "Postgres");

    let own = agent.project.claude_project().join("s1/subagents/agent-own.jsonl");
    agent
        .project
        .write(own, json!({"isSidechain": true, "message": {"content": TASK}}).to_string());
    assert_has!(start(&agent, "own"), "Postgres");
}

#[test]
fn in_codex_it_gets_the_rules_of_the_turn_that_started_it_and_what_bears_on_its_task() {
    let project = project();
    let mut parent = Transcript::codex(&id(1), &project.dir);
    parent.prompt("Never touch the vendor folder.");
    parent.tool("spawn_agent", json!({"message": TASK}), json!({})).save(&project.home);
    let own = Transcript::codex(&id(2), &project.dir).save(&project.home);
    let fields = json!({"session_id": id(1), "agent_id": id(2)});
    assert_has!(hook(&project, "SubagentStart", Some(&own), fields), "vendor", "Postgres");
}
