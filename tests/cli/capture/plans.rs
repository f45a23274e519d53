//! An approved plan is kept, as the agent's words.

use serde_json::{Value, json};

use super::{having_read, id, recorded, rules};
use crate::assert_has;
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;

const PLAN: &str = "Always write CSV. Should it have a header?";

fn approved(pointer: &str) -> Value {
    json!(format!(
        "Implement the following plan:\n\n{PLAN}{pointer}\n\nUser feedback on this plan: never overwrite"
    ))
}

#[test]
fn a_plan_is_kept_as_it_was_approved_and_a_refused_one_is_not() {
    let mut transcript = Transcript::claude("s1", "/far/app");
    let call =
        json!([{"type": "tool_use", "id": "t", "name": "ExitPlanMode", "input": {"plan": "No"}}]);
    transcript
        .assistant(call, Value::Null)
        .user(json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true}]), json!({}))
        .tool("ExitPlanMode", json!({"plan": PLAN}), json!({}))
        .tool("ExitPlanMode", json!({"plan": "Old"}), json!({"plan": "New", "planWasEdited": true}))
        .tool("ExitPlanMode", json!({}), json!({"plan": "From its file"}));
    let sandbox = having_read(&transcript);
    let expected = [PLAN, "New", "From its file"].map(|plan| format!("reply plan: {plan}"));
    assert_eq!(recorded(&sandbox), expected);
    assert!(rules(&sandbox).is_empty() && sandbox.each("text", &["questions"]).is_empty());
}

#[test]
fn each_of_codexs_ways_to_approve_gives_the_plan_and_no_prompt() {
    for approval in [
        "Implement the plan.".to_owned(),
        format!("PLEASE IMPLEMENT THIS PLAN:\n{PLAN}"),
        format!("A previous agent produced the plan below to help. Implement it.\n\n{PLAN}"),
    ] {
        let mut rollout = Transcript::codex(&id(1), "/far/app");
        rollout.prompt("Plan");
        rollout.event(json!({"type": "item_completed", "item": {"type": "Plan", "text": PLAN}}));
        let sandbox = having_read(rollout.prompt(&approval));
        assert_eq!(recorded(&sandbox)[2..], [format!("reply plan: {PLAN}")]);
        assert!(sandbox.each("text", &["questions"]).is_empty());
    }
}

#[test]
fn rules_cross_a_clear_for_a_plan_and_last_through_the_next_compaction() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Never add a dependency.", "Understood.");
    let (mut agent, _) = agent.clear("s2");
    let fields = json!({"planContent": PLAN, "origin": {"kind": "auto-continuation"}});
    agent.now().user(approved(""), fields).reply("Done.");
    agent.turn("Fix the parser.", "Fixed.");
    assert_has!(agent.compact("Work."), "Never add a dependency", "never overwrite");
    assert_eq!(rules(&agent.project), ["Never add a dependency.", "never overwrite"]);
}

#[test]
fn with_no_hooks_the_plan_itself_names_the_session_that_made_it() {
    let pointer =
        "\n\nIf you need specific details from before exiting plan mode, read: /a/s1.jsonl";
    let mut transcript = Transcript::claude("s2", "/far/app");
    transcript.user(approved(pointer), json!({})).prompt("Implement the following plan: mine");
    assert_eq!(
        recorded(&having_read(&transcript)),
        [
            "session: s1",
            &format!("reply plan: {PLAN}"),
            "prompt: never overwrite",
            "prompt: Implement the following plan: mine"
        ]
    );
}
