//! Turns that were taken back bind nothing and ask nothing, and can still be found.

use serde_json::{Value, json};

use super::{having_read, id, ingest, recorded, rules, select};
use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

const RULE: &str = "Always use Redis.";
const ASKS: &str = "Should I delete the old cache?";

#[track_caller]
fn assert_undone(sandbox: &Sandbox, standing: &[&str]) {
    assert_eq!(rules(sandbox), standing);
    assert!(sandbox.each("text", &["questions", "--all"]).is_empty());
    assert_has!(sandbox.ok(&["query", "--all", "redis"]), RULE);
}

fn turn(transcript: &mut Transcript, parent: Value, prompt: &str, reply: &str) {
    transcript.user(json!(prompt), json!({"parentUuid": parent}));
    let message = json!({"content": reply, "stop_reason": "end_turn"});
    let parent = format!("s1-{}", transcript.line());
    transcript.row(json!({"type": "assistant", "parentUuid": parent, "message": message}));
}

#[test]
fn a_second_prompt_under_one_parent_rewinds_to_there() {
    let mut transcript = Transcript::claude("s1", "/far/app");
    turn(&mut transcript, Value::Null, "Never push.", "Understood.");
    turn(&mut transcript, json!("s1-2"), RULE, "Switched.");
    turn(&mut transcript, json!("s1-4"), "Go on.", ASKS);
    let sandbox = having_read(&transcript);
    assert_eq!(rules(&sandbox), [RULE, "Never push."]);

    turn(&mut transcript, json!("s1-2"), "Never merge.", "Understood.");
    ingest(&sandbox, &transcript.save(&sandbox.home));
    assert_undone(&sandbox, &["Never merge.", "Never push."]);

    turn(&mut transcript, Value::Null, "Never rebase.", "Understood.");
    ingest(&sandbox, &transcript.save(&sandbox.home));
    assert_undone(&sandbox, &["Never rebase."]);
    assert_has!(sandbox.ok(&["doctor"]), "sound");
}

#[test]
fn rows_that_are_written_again_rewind_nothing() {
    let mut transcript = Transcript::claude("s1", "/far/app");
    turn(&mut transcript, Value::Null, "Never push.", "Understood.");
    turn(&mut transcript, json!("s1-2"), RULE, "Switched.");
    let sandbox = Sandbox::new();
    ingest(&sandbox, &sandbox.write("../s1.jsonl", transcript.text().repeat(2)));
    assert_eq!(rules(&sandbox), [RULE, "Never push."]);
}

#[test]
fn a_fork_keeps_what_its_parent_takes_back_later() {
    let mut parent = Transcript::claude("s1", "/far/app");
    turn(&mut parent, json!("root"), RULE, "Switched.");
    let mut fork = parent.fork("s2");
    turn(&mut parent, json!("root"), "Go.", "Done.");
    let sandbox = having_read(&parent);
    ingest(&sandbox, &fork.prompt("Go on.").save(&sandbox.home));
    assert_eq!(rules(&sandbox), [RULE]);
    assert_eq!(select(&sandbox, "SELECT session FROM guess"), ["s2"]);
}

#[test]
fn a_rollback_takes_back_that_many_turns() {
    let mut rollout = Transcript::codex(&id(1), "/far/app");
    rollout.prompt("Never push.").reply("Ok.").prompt(RULE).reply("Ok.").prompt("Go.").reply(ASKS);
    let sandbox = having_read(rollout.event(json!({"type": "thread_rolled_back", "num_turns": 2})));
    assert_undone(&sandbox, &["Never push."]);
}

#[test]
fn a_revert_goes_on_in_a_new_file_from_a_part_of_the_old() {
    let mut rollout = Transcript::codex(&id(1), "/far/app");
    rollout.prompt("Never push.").reply("Understood.");
    let base = json!({"thread_id": id(1), "end_ordinal_exclusive": rollout.line(), "end_byte_offset": rollout.text().len()});
    let sandbox = having_read(rollout.prompt(RULE).reply(ASKS));
    let (first, old) = (rollout.save(&sandbox.home), rollout.text());

    rollout.payload("session_meta", json!({"id": id(1), "history_base": base}));
    rollout.prompt("Never merge.").reply("Understood.");
    let name = first.to_string_lossy().replace(".jsonl", &format!("_{}.jsonl", id(2)));
    ingest(&sandbox, &sandbox.write(name, &rollout.text()[old.len()..]));
    assert_undone(&sandbox, &["Never merge.", "Never push."]);
    assert_eq!(recorded(&sandbox).len(), 7);
    let in_order = "SELECT text FROM guess ORDER BY line";
    assert_eq!(select(&sandbox, in_order), ["Never push.", "Never merge."]);
}
