//! The shapes that Codex's rollouts come in.

use serde_json::{Value, json};

use super::{field, having_read, ingest, recorded, tasks};
use crate::support::transcript::Transcript;

/// An id that sorts by time, as Codex's do.
fn id(moment: u32) -> String {
    format!("{moment:08}-0000-7000-8000-000000000000")
}

fn rollout() -> Transcript {
    Transcript::codex(&id(1), "/far/app")
}

/// A turn as older clients write it.
fn old_turn(rollout: &mut Transcript, moment: u32, prompt: &str) {
    let repeated = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]});
    rollout
        .event(json!({"type": "task_started", "turn_id": id(moment)}))
        .payload("response_item", repeated)
        .event(json!({"type": "user_message", "message": prompt}))
        .event(json!({"type": "agent_message", "message": "Looking", "phase": "commentary"}))
        .event(json!({"type": "agent_message", "message": format!("Did: {prompt}")}))
        .event(json!({"type": "task_complete"}));
}

fn patch(rollout: &mut Transcript, call: &str, patch: &str, event: Option<Value>, output: Value) {
    let item =
        json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": call, "input": patch});
    rollout.payload("response_item", item);
    if let Some(event) = event {
        rollout.event(event);
    }
    rollout.payload(
        "response_item",
        json!({"type": "custom_tool_call_output", "call_id": call, "output": output}),
    );
}

fn with_header(header: Value) -> Transcript {
    let mut rollout = Transcript::codex("", "/far/app");
    rollout.payload("session_meta", header).payload("session_meta", json!({"id": id(1)}));
    rollout
}

#[test]
fn old_and_new_rollouts_give_the_same_conversation() {
    let (mut old, mut new) = (rollout(), rollout());
    old_turn(&mut old, 2, "Go");
    new.prompt("Go").event(json!({"type": "user_message", "message": "Go"})).reply("Did: Go");
    for mut rollout in [old, new] {
        rollout.prompt("# Context\n## My request for Codex:\nRename it");
        rollout.event(json!({"type": "user_message", "message": "<turn_aborted>"}));
        rollout.event(json!({"type": "user_message", "message": "And hurry"}));
        assert_eq!(
            recorded(&having_read(&rollout)),
            ["prompt: Go", "reply: Did: Go", "prompt: Rename it", "prompt mid-turn: And hurry"]
        );
    }
}

#[test]
fn each_form_of_patch_gives_each_of_its_files_once() {
    let ended = |call, success, changes| {
        Some(
            json!({"type": "patch_apply_end", "call_id": call, "success": success, "changes": changes}),
        )
    };
    let mut rollout = rollout();
    let moved = json!({"/far/app/a": {"type": "update", "move_path": "/far/app/b"}});
    patch(
        &mut rollout,
        "1",
        "*** Update File: a\n*** Move to: b",
        ended("1", true, moved),
        json!("Exit code: 0"),
    );
    patch(
        &mut rollout,
        "2",
        "*** Add File: c\n+x\n*** Delete File: /far/app/d",
        None,
        json!("{\"output\":\"Success. \"}"),
    );
    patch(&mut rollout, "3", "*** Add File: e", None, json!([{"text": "Exit code: 0"}]));
    patch(&mut rollout, "4", "*** Add File: no", None, json!("apply_patch verification failed"));
    rollout.event(ended("5", false, json!({"/far/app/no": {}})).unwrap()).write("f");
    assert_eq!(field(&having_read(&rollout), "write", "path"), ["a", "b", "c", "d", "e", "f"]);
}

#[test]
fn a_compaction_may_have_no_readable_summary() {
    let mut rollout = rollout();
    rollout.prompt("Go").tokens(5000).reply("Done").compaction("");
    rollout
        .event(json!({"type": "context_compacted"}))
        .event(json!({"type": "token_count", "info": null}));
    rollout.compaction("Another language model started to solve this problem:\nIn words");
    let sandbox = having_read(&rollout);
    assert_eq!(field(&sandbox, "compaction", "summary"), ["", "In words"]);
    assert_eq!(field(&sandbox, "compaction", "tokens_before"), ["5000", ""]);
    assert_eq!(field(&sandbox, "compaction", "keeps_prompts"), ["1", "1"]);
}

#[test]
fn questions_and_the_plan_are_read_from_their_calls() {
    let mut rollout = rollout();
    rollout.ask("Which store?", &["Redis"], Some("Redis"));
    rollout.tool(
        "update_plan",
        json!({"plan": [{"step": "Parse", "status": "in_progress"}]}),
        json!("ok"),
    );
    let sandbox = having_read(&rollout);
    assert_eq!(recorded(&sandbox), ["reply choice: Which store?", "prompt choice: Redis"]);
    assert_eq!(tasks(&sandbox), ["in_progress Parse"]);
}

#[test]
fn a_fork_adds_only_its_own_turns_whether_or_not_it_repeats_its_parents() {
    let mut parent = rollout();
    old_turn(&mut parent, 2, "Shared");
    let new = with_header(json!({"id": id(3), "forked_from_id": id(1)}));
    let mut old = new.clone();
    old_turn(&mut old, 2, "Shared");
    for mut fork in [old, new] {
        old_turn(&mut fork, 4, "Own");
        let sandbox = having_read(&parent);
        ingest(&sandbox, &fork.save(&sandbox.home));
        assert_eq!(field(&sandbox, "message", "session"), [id(1), id(1), id(3), id(3)]);
        assert_eq!(field(&sandbox, "session", "follows"), [id(1)]);
    }
}

#[test]
fn a_subagents_writes_are_its_parents_and_its_orders_are_not_the_persons() {
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": id(1)}}});
    let mut agent = with_header(json!({"id": id(3), "source": source}));
    let sandbox =
        having_read(agent.prompt("Never test").write("a.rs").reply("Done").compaction(""));
    assert_eq!(recorded(&sandbox), ["write: a.rs", "compaction: "]);
    assert_eq!(field(&sandbox, "write", "session"), [id(1)]);
    assert_eq!(field(&sandbox, "compaction", "session"), [id(3)]);
}
