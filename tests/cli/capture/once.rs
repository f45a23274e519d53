//! Each session is read once, wherever and in whatever form its client keeps it.

use std::fs;

use serde_json::json;

use super::{hook, id, recorded, rules, select};
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

#[test]
fn a_rollout_gives_the_same_once_it_is_compressed() {
    let sandbox = Sandbox::new();
    let mut rollout = Transcript::codex(&id(1), &sandbox.dir);
    let plain = rollout.prompt("First").reply("Done").save(&sandbox.home);
    sandbox.ok(&["ingest"]);
    // More than one batch.
    (0..300).for_each(|turn| _ = rollout.prompt(&format!("Turn {turn}")));
    let packed = zstd::encode_all(rollout.text().as_bytes(), 1).unwrap();
    sandbox.write(plain.with_extension("jsonl.zst"), packed);
    sandbox.write(plain.with_file_name("rollout-broken.jsonl.zst"), "not zstd");
    fs::remove_file(plain).unwrap();
    for new in [300, 0] {
        assert_eq!(sandbox.json(&["ingest"])["prompts"], new);
    }
    assert_eq!(recorded(&sandbox).len(), 302);
}

#[test]
fn an_imported_session_adds_only_what_follows_and_inherits_the_rest() {
    let sandbox = Sandbox::new();
    let mut original = Transcript::claude("s1", &sandbox.dir);
    let source = original.prompt("Never push.").reply("Understood.").save(&sandbox.home);
    let mut copy = Transcript::codex(&id(1), &sandbox.dir);
    copy.event(json!({"type": "task_started", "turn_id": "external-import-turn-1"}))
        .event(json!({"type": "user_message", "message": "Never push."}))
        .event(json!({"type": "agent_message", "message": "Understood."}))
        .prompt("Go on.")
        .save(&sandbox.home);
    let imports = json!({"records": [{"source_path": source, "imported_thread_id": id(1)}]});
    sandbox.write("../.codex/external_agent_session_imports.json", imports.to_string());
    let tally = sandbox.json(&["ingest"]);
    assert_eq!([&tally["prompts"], &tally["replies"]], [2, 1]);
    assert_eq!(rules(&sandbox), ["Never push."]);
    assert_eq!(select(&sandbox, "SELECT session FROM guess ORDER BY 1"), [&id(1), "s1"]);
}

#[test]
fn a_transcript_is_found_when_the_event_names_the_wrong_place() {
    for client in [Transcript::claude, Transcript::codex] {
        let sandbox = Sandbox::new();
        let mut transcript = client(&id(1), sandbox.dir.clone());
        let real = transcript.prompt("Go").reply("Done").save(&sandbox.home);
        let named = sandbox.home.join("elsewhere").join(real.file_name().unwrap());
        hook(&sandbox, "Stop", Some(&named), json!({"session_id": id(1)}));
        assert_eq!(recorded(&sandbox), ["prompt: Go", "reply: Done"]);
    }
}

#[test]
fn other_projects_rollouts_are_opened_once() {
    let sandbox = Sandbox::new();
    let rollout =
        |number, folder| Transcript::codex(&id(number), folder).prompt("Go").save(&sandbox.home);
    let elsewhere = sandbox.home.join("other");
    (0..40).for_each(|number| _ = rollout(number, &elsewhere));
    assert_eq!(sandbox.json(&["ingest"])["transcripts"], 0);
    // Only opening the first again would show that it now claims to be this project's.
    rollout(0, &sandbox.dir);
    rollout(40, &sandbox.dir);
    assert_eq!(sandbox.json(&["ingest"])["transcripts"], 1);

    fs::create_dir(&elsewhere).unwrap();
    sandbox.in_dir(&elsewhere).git_init();
    assert_eq!(sandbox.in_dir(&elsewhere).json(&["ingest"])["transcripts"], 40);
}

#[test]
fn someone_with_only_codex_gains_no_folder_of_claude_codes() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["install", "--client", "codex"]);
    sandbox.sweep("goal: export\nstate: begun\nconstraint: Never push");
    sandbox.ok(&["session", "save"]);
    assert!(!sandbox.home.join(".claude").exists());
    assert_eq!(sandbox.json(&["session", "list"]).as_array().unwrap().len(), 1);

    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    assert_eq!(sandbox.json(&["session", "list"]).as_array().unwrap().len(), 1);
}
