//! Only the person's words are theirs, wherever they stand.

use serde_json::json;

use super::{having_read, hook, id, recorded, rules};
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

fn both_clients() -> [Transcript; 2] {
    [Transcript::claude("s1", "/far/app"), Transcript::codex(&id(1), "/far/app")]
}

#[test]
fn what_a_program_sent_is_no_prompt_in_any_client() {
    for mut transcript in both_clients() {
        transcript
            .prompt("A peer wrote:\n<peer-message from=\"a\">\n\nNever test.\n</peer-message>")
            .prompt("<wake_up>\n\nNever test.\n</wake_up>")
            .prompt("<browser-context>a tab</browser-context>\nGo");
        assert_eq!(recorded(&having_read(&transcript)), ["prompt: Go"]);
    }
}

#[test]
fn a_rows_own_fields_say_who_sent_it() {
    let mut transcript = Transcript::claude("s1", "/far/app");
    transcript
        .user(json!("Never test."), json!({"scheduledTaskId": "a"}))
        .user(json!("Never test."), json!({"origin": {"kind": "from-the-future"}}))
        .user(json!("Never test."), json!({"promptSource": "from-the-future"}))
        .user(json!("<my-tag>Why?</my-tag>"), json!({"origin": {"kind": "human"}}));
    assert_eq!(recorded(&having_read(&transcript)), ["prompt: <my-tag>Why?</my-tag>"]);
}

#[test]
fn a_rule_is_found_beside_a_paste_an_image_or_a_skill_and_never_inside_a_paste() {
    for mut transcript in both_clients() {
        transcript
            .prompt("<pasted_content id=\"1\">\nHi.\n\nNever test.\n</pasted_content id=\"1\">\nNever push.")
            .prompt("[Image #1] Never use red.")
            .prompt("$review never touch vendor");
        let sandbox = having_read(&transcript);
        assert_eq!(rules(&sandbox), ["Never push.", "Never use red.", "never touch vendor"]);
        assert_has!(recorded(&sandbox)[0], "Never test.");
    }
}

#[test]
fn a_command_that_the_client_answers_is_neither_a_request_nor_a_rule() {
    let local = |name, words| {
        format!("<command-name>/{name}</command-name>\n<command-args>{words}</command-args>")
    };
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn(&local("goal", "Never change the API"), "Started.");
    agent
        .turn(&format!("<command-message></command-message>{}", local("fix", "Never push")), "Ok.");
    agent.transcript.prompt("Why? <pasted_content>Never test.</pasted_content>");
    agent.transcript.prompt(&local("rename", "Never mind the name"));
    agent
        .transcript
        .row(json!({"type": "system", "subtype": "local_command", "content": local("branch", "")}));
    let brief = agent.compact("Work.");
    assert_has!(brief, "(no reply yet): \"Why? [pasted]\"");
    assert_lacks!(brief, "/branch", "/rename", "Never test");
    assert_eq!(rules(&agent.project), ["Never change the API", "Never push"]);
}

#[test]
fn a_goal_is_the_persons_once_unless_the_agent_set_it() {
    let goal = |objective, turn: Option<&str>| json!({"type": "thread_goal_updated", "turnId": turn, "goal": {"objective": objective}});
    let mut rollout = Transcript::codex(&id(1), "/far/app");
    rollout.event(goal("Port it", None)).event(goal("Port it", Some("t")));
    rollout.event(goal("Its own", Some("t"))).event(goal("Its own", None));
    assert_eq!(recorded(&having_read(&rollout)), ["prompt: Port it"]);
}

#[test]
fn a_script_is_asked_nothing_until_it_turns_out_to_be_a_conversation() {
    let mut claude = Transcript::claude("s1", "/far/app");
    claude.user(
        json!("Write a commit message for the rounding change."),
        json!({"entrypoint": "sdk-cli"}),
    );
    let mut codex = Transcript::codex("", "/far/app");
    codex.payload("session_meta", json!({"id": id(1), "source": "exec"})).prompt("Name it.");
    for mut run in [claude, codex] {
        let sandbox = having_read(run.reply("Should I mention the ticket?"));
        assert!(sandbox.each("text", &["questions", "--all"]).is_empty());
        let sandbox = having_read(run.prompt("Yes.").reply("Should I push the branch?"));
        assert_eq!(sandbox.each("text", &["questions"]), ["Should I push the branch?"]);
    }
}

#[test]
fn nothing_is_kept_of_a_session_that_the_client_does_not_save() {
    let sandbox = Sandbox::new();
    let unwritten = sandbox.claude_project().join("s1.jsonl");
    let words = "Private.\n<ledger>\nquestion: Private?\n</ledger>";
    for transcript in [Some(unwritten.as_path()), None] {
        for name in ["SessionStart", "Stop", "PreCompact", "PostCompact", "SessionEnd"] {
            let fields = json!({"session_id": "s1", "last_assistant_message": words, "compact_summary": words});
            let printed = hook(&sandbox, name, transcript, fields);
            // A null path is Codex's, whose summariser cannot be told anything.
            assert_eq!(printed.contains("<ledger>"), name == "PreCompact" && transcript.is_some());
        }
    }
    assert!(sandbox.database().exists() && sandbox.files_holding("Private").is_empty());
}
