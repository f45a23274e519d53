//! The shapes that Codex's rollouts come in.

use serde_json::{Value, json};

use super::{field, having_read, hook, id, ingest, recorded, tasks};
use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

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
fn only_the_prompts_that_a_compaction_repeats_are_taken_to_be_kept() {
    let sandbox = Sandbox::new();
    let mut rollout = Transcript::codex(&id(1), &sandbox.dir);
    let newest = "# Open files\n## My request:\nNever push to main.";
    rollout.prompt("Never edit the migrations.").reply("Understood.");
    let path = rollout.prompt(newest).reply("Understood.").save(&sandbox.home);
    let send = |name, mut fields: Value| {
        fields["session_id"] = id(1).into();
        hook(&sandbox, name, Some(&path), fields)
    };
    send("PreCompact", json!({"trigger": "manual"}));
    let content =
        json!([{"text": "<image name=[Image #1]>"}, {}, {"text": "</image>"}, {"text": newest}]);
    let history = json!([{"role": "user", "content": content}]);
    rollout.payload("compacted", json!({"message": "Work.", "replacement_history": history}));
    rollout.save(&sandbox.home);
    send("PostCompact", json!({"trigger": "manual"}));
    let brief = send("SessionStart", json!({"source": "compact"}));
    assert_has!(brief, "Never edit the migrations");
    assert_lacks!(brief, "Never push");
    let audit = &sandbox.json(&["audit"])["compactions"][0];
    let verdicts = [&audit["units"][0]["verdict"], &audit["units"][1]["verdict"]];
    assert_eq!(json!([audit["trigger"], verdicts]), json!(["manual", ["lost", "kept"]]));
}

#[test]
fn a_compaction_in_the_middle_of_a_turn_was_automatic() {
    let mut rollout = rollout();
    rollout.prompt("Go").compaction("One").reply("Done").compaction("Two");
    assert_eq!(field(&having_read(&rollout), "compaction", "trigger"), ["auto", ""]);
}

#[test]
fn a_rollout_rewritten_to_begin_at_its_compaction_adds_nothing_twice() {
    let mut rollout = rollout();
    let compaction = rollout.prompt("Go").compaction("One").line();
    rollout.write("a.rs").reply("Done");
    let sandbox = having_read(&rollout);
    let path = rollout.prompt("More").reply("Yes").save(&sandbox.home);
    let text = rollout.text();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    sandbox.write(&path, [&lines[..1], &lines[compaction - 1..]].concat().concat());
    ingest(&sandbox, &path);
    assert_eq!(recorded(&sandbox), recorded(&having_read(&rollout)));
}

#[test]
fn a_subagents_subagent_writes_for_the_session_at_the_top() {
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": id(2)}}});
    let mut agent = with_header(json!({"id": id(3), "session_id": id(1), "source": source}));
    assert_eq!(field(&having_read(agent.write("a.rs")), "write", "session"), [id(1)]);
}

#[test]
fn a_question_that_does_not_wait_is_asked_once_and_can_be_answered() {
    let questions = json!([{"title": "Overwrite the file?", "options": ["Yes", "No"]}]);
    let mut rollout = rollout();
    rollout.prompt("Go").tool(
        "request_user_input_async",
        json!({"questions": questions}),
        json!({}),
    );
    let call = format!("{}-4", id(1));
    let item =
        json!({"type": "AgentMessage", "id": call, "delivery": "async", "questions": questions});
    rollout.event(json!({"type": "item_completed", "item": item})).reply("Done.");
    let sandbox = having_read(&rollout);
    assert_eq!(sandbox.each("text", &["questions"]), ["Overwrite the file?"]);

    let answers = json!([{"question": "Overwrite the file?", "answer": "No"}]);
    let tag = "send_user_message_question_reply";
    ingest(&sandbox, &rollout.prompt(&format!("<{tag}>{answers}</{tag}>")).save(&sandbox.home));
    assert_eq!(sandbox.each("answer", &["questions", "--all"]), ["No"]);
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

#[test]
fn the_nudge_follows_a_lower_compaction_limit_in_the_settings() {
    let limit = |tokens| format!("model_auto_compact_token_limit = {tokens}\n");
    let in_profile = format!("{}profile = 'a'\n[profiles.a]\n{}", limit(9), limit(50_000));
    for (file, settings, due) in [
        ("../.codex/config.toml", limit(100_000), 80_000),
        ("../.codex/config.toml", in_profile, 40_000),
        (".codex/config.toml", limit(100_000), 80_000),
        ("../.codex/config.toml", limit(900_000), 195_840),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, &settings);
        let mut rollout = Transcript::codex(&id(1), &sandbox.dir);
        for tokens in [due - 1, due] {
            let info = json!({"last_token_usage": {"total_tokens": tokens}});
            let path =
                rollout.event(json!({"type": "token_count", "info": info})).save(&sandbox.home);
            let said = hook(&sandbox, "PostToolUse", Some(&path), json!({"session_id": id(1)}));
            assert_eq!(said.contains("compaction"), tokens == due, "{settings} at {tokens}");
        }
    }
}

#[test]
fn what_a_subagent_records_belongs_to_its_parents_session() {
    let shell =
        Sandbox::new().with_env("CODEX_THREAD_ID", "own").with_env("CODEX_SESSION_ID", "top");
    shell.add(&["decision", "Queue events in Postgres"]);
    assert_eq!(shell.each("session", &["query", "Postgres"]), ["top"]);
}
