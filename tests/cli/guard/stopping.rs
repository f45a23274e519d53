//! The hook before a tool call.

use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use super::{bash, before};
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sync::{clone, hub};
use crate::{assert_has, assert_lacks};

const PNPM: [&str; 3] = ["constraint", "Use pnpm, never npm", "--before=npm install"];
const PUSH: [&str; 3] = ["constraint", "Do not push without asking", "--ask=git push"];

#[test]
fn before_stops_a_call_once_in_each_context() {
    let project = Sandbox::new();
    let id = project.at("2026-03-04T10:00:00Z").add(&PNPM);
    let mut agent = Agent::new(&project, "s1");
    assert_has!(agent.start("startup"), PNPM[1]);
    agent.turn("Add dayjs.", "On it.");
    let install = json!({ "command": "npm install dayjs" });
    let (decision, reason) = before(&agent, "Bash", install.clone(), json!({}));
    assert_eq!(decision, "deny");
    assert_has!(reason, PNPM[1], id, "the person, 2026-03-04", "repeat the call");
    assert_eq!([bash(&agent, "npm install dayjs"), bash(&agent, "pnpm install")], ["runs"; 2]);

    let in_subagent = || before(&agent, "Bash", install.clone(), json!({ "agent_id": "a1" })).0;
    assert_eq!([in_subagent(), in_subagent()], ["deny", "runs"]);
    agent.compact("Some work.");
    assert_eq!(bash(&agent, "npm install"), "deny");
    assert_has!(project.ok(&["rules"]), "before npm install (3 stops)");
}

/// A model that runs `npm install` again and again, and the transcript in which its client notes that.
struct Installer<'a> {
    project: &'a Sandbox,
    /// The session's transcript, and the one that the calls are written to.
    files: [&'a str; 2],
    fields: Value,
}

impl Installer<'_> {
    fn append(&self, row: Value) {
        let rows = fs::read_to_string(self.project.dir.join(self.files[1])).unwrap_or_default();
        self.project.write(self.files[1], format!("{rows}{row}\n"));
    }

    fn is_stopped(&self, call: &str) -> bool {
        let mut event = json!({
            "hook_event_name": "PreToolUse", "session_id": "s1", "cwd": self.project.dir,
            "transcript_path": self.project.dir.join(self.files[0]), "tool_use_id": call,
            "tool_name": "Bash", "tool_input": { "command": "npm install" },
        });
        event.as_object_mut().unwrap().extend(self.fields.as_object().unwrap().clone());
        self.project.run(&["hook"], event.to_string()).success().contains("deny")
    }
}

#[test]
fn before_stops_every_call_of_one_reply_in_claude_code() {
    let call = |reply, id| {
        let content = json!([{ "type": "tool_use", "id": id, "name": "Bash" }]);
        json!({ "type": "assistant", "message": { "id": reply, "content": content } })
    };
    let result =
        json!([{ "type": "tool_result", "tool_use_id": "call_a", "content": "x".repeat(40_000) }]);
    for (file, fields) in [
        ("../s1.jsonl", json!({})),
        ("../s1/subagents/agent-a1.jsonl", json!({ "agent_id": "a1" })),
    ] {
        let project = Sandbox::new();
        project.add(&PNPM);
        let model = Installer { project: &project, files: ["../s1.jsonl", file], fields };
        assert!(model.is_stopped("call_a"));
        // The second call's hook starts before the client has written either call down.
        thread::scope(|scope| {
            let second = scope.spawn(|| model.is_stopped("call_b"));
            thread::sleep(Duration::from_millis(100));
            model.append(call("first", "call_a"));
            model.append(json!({ "type": "user", "message": { "content": result } }));
            model.append(call("first", "call_b"));
            assert!(second.join().unwrap(), "{file}");
        });
        model.append(call("second", "call_c"));
        assert!(!model.is_stopped("call_c"), "{file}");
    }
}

#[test]
fn before_stops_every_call_of_one_reply_in_codex() {
    let project = Sandbox::new();
    project.add(&PNPM);
    let (files, fields) = (["../rollout-s1.jsonl"; 2], json!({ "turn_id": "t" }));
    let model = Installer { project: &project, files, fields };
    let append = |kind, id| {
        let payload = json!({ "type": kind, "call_id": id, "text": "x".repeat(20_000) });
        model.append(json!({ "type": "response_item", "payload": payload }));
    };
    append("function_call_output", "call_earlier");
    append("function_call", "call_a");
    append("function_call", "call_b");
    assert!(model.is_stopped("call_a"));
    append("function_call_output", "call_a");
    assert!(model.is_stopped("call_b"));
    append("function_call_output", "call_b");
    append("function_call", "call_c");
    assert!(!model.is_stopped("call_c"));
}

#[test]
fn before_lets_a_call_through_that_never_reaches_the_transcript() {
    let project = Sandbox::new();
    project.add(&PNPM);
    let model = Installer { project: &project, files: ["../s1.jsonl"; 2], fields: json!({}) };
    assert_eq!(["call_a", "call_b"].map(|call| model.is_stopped(call)), [true, false]);
}

#[test]
fn a_branch_guard_follows_the_line_to_wherever_it_commits() {
    let project = Sandbox::new();
    project.write("Makefile", "");
    project.add(&["constraint", "Never commit on main", "--ask=git commit on main"]);
    let agent = Agent::new(&project, "s1");
    for (first, expected) in [
        ("git checkout Makefile", "ask"),
        ("git checkout deleted.rs", "ask"),
        ("git checkout fees -- Makefile", "ask"),
        ("git checkout .", "ask"),
        ("cd \"$(git rev-parse --show-toplevel)\"", "ask"),
        ("git switch release/1.2", "runs"),
        ("git checkout release-1.2", "runs"),
        ("git switch --no-track -c fees origin/main", "runs"),
        ("git checkout --track origin/fees", "runs"),
        ("gh pr checkout 12", "runs"),
        ("git worktree add -b fees .trees/fees && cd .trees/fees", "runs"),
        ("cd \"$(mktemp -d)\" && git init", "runs"),
    ] {
        assert_eq!(bash(&agent, &format!("{first} && git commit -m x")), expected, "{first}");
    }
}

#[test]
fn a_rule_stays_the_persons_when_a_teammate_adds_a_reason() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    ana.add(&PNPM);
    ana.ok(&["sync"]);
    ben.ok(&["sync"]);
    ben.add(&[PNPM[0], PNPM[1], "--why=One lock file"]);
    ben.ok(&["sync"]);
    ana.ok(&["sync"]);
    let agent = Agent::new(&ana, "s1");
    assert_has!(agent.start("startup"), "the person set:\n- Use pnpm", "[details from ben]");
    let (_, reason) = before(&agent, "Bash", json!({ "command": "npm install" }), json!({}));
    assert_has!(
        reason,
        "someone else adds: One lock",
        "the person, with details from teammate ben"
    );
    assert_has!(ana.ok(&["rules"]), "yours, with details from ben");
}

#[test]
fn ask_goes_to_the_person_each_time_and_after_the_agent_has_heard_every_rule() {
    let project = Sandbox::new();
    let ids = [project.add(&PNPM), project.add(&PUSH)];
    let agent = Agent::new(&project, "s1");
    let both = json!({ "command": "npm install && git push" });
    let (decision, reason) = before(&agent, "Bash", both, json!({}));
    assert_eq!(decision, "deny");
    assert_has!(reason, ids[0], ids[1]);
    assert_eq!([bash(&agent, "npm install && git push"), bash(&agent, "git push")], ["ask"; 2]);
}

#[test]
fn where_a_client_cannot_ask_the_persons_next_message_lets_one_call_run() {
    let project = Sandbox::new();
    project.add(&PUSH);
    let agent = Agent::new(&project, "s1");
    let input = json!({ "command": "git push" });
    let push = || before(&agent, "Bash", input.clone(), json!({ "turn_id": "t" })).0;
    let say =
        |text: &str| agent.send("UserPromptSubmit", json!({ "turn_id": "t", "prompt": text }));
    say("Ship it.");
    assert_eq!([push(), push()], ["deny"; 2]);
    say("<subagent_notification>done</subagent_notification>");
    assert_eq!(push(), "deny");
    say("Yes, push.");
    assert_eq!(push(), "runs");
    let failed = json!({ "turn_id": "t", "tool_name": "Bash", "tool_input": input, "tool_use_id": "c", "tool_response": "no network" });
    agent.send("PostToolUse", failed);
    assert_eq!([push(), push()], ["runs", "deny"]);
    say("No, wait.");
    say("Now the tests.");
    assert_eq!(push(), "deny");
}

#[test]
fn edits_are_guarded_by_path_scope_and_branch() {
    let project = Sandbox::new();
    project.in_dir("web");
    project.add(&["constraint", "Leave generated code", "--before=edit generated/**"]);
    project.add(&["constraint", "No CSS", "--scope=web", "--before=edit *.css", "--before=sass"]);
    project.add(&["constraint", "Never commit on main", "--ask=git commit on main"]);
    let sessions = &mut (0..).map(|number| Agent::new(&project, &format!("s{number}")));
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: generated/a\n*** End Patch";
    let other = project.worktree("fees");
    for (tool, input, expected) in [
        ("Write", json!({ "file_path": project.dir.join("generated/api/a.ts") }), "deny"),
        ("Edit", json!({ "path": "web/../generated/a.ts" }), "deny"),
        ("apply_patch", json!({ "command": patch }), "deny"),
        ("Read", json!({ "file_path": "generated/a.ts" }), "runs"),
        ("Write", json!({ "file_path": "../generated/a.ts" }), "runs"),
        ("Write", json!({ "file_path": "web/a/b.css" }), "deny"),
        ("Write", json!({ "file_path": "docs/b.css" }), "runs"),
        ("Bash", json!({ "command": "sass a" }), "runs"),
        ("Bash", json!({ "command": "(cd web); sass a" }), "runs"),
        ("Bash", json!({ "command": "cd web && sass a" }), "deny"),
        ("Bash", json!({ "command": "sass web/a" }), "deny"),
        ("Bash", json!({ "command": "git commit -m x" }), "ask"),
        ("Bash", json!({ "command": "git switch -c tax && git commit -m x" }), "runs"),
        ("Bash", json!({ "command": "git -C ../fees commit -m x" }), "runs"),
    ] {
        let decision = before(&sessions.next().unwrap(), tool, input.clone(), json!({})).0;
        assert_eq!(decision, expected, "{tool} {input}");
    }
    let there = Agent::new(&other, "there");
    assert_eq!(bash(&there, "git commit -m x"), "runs");
    assert_eq!(bash(&there, "git checkout main && git commit -m x"), "ask");
}

#[test]
fn a_guard_ends_with_its_rule_and_comes_back_with_it() {
    let project = Sandbox::new();
    let (agent, id) = (Agent::new(&project, "s1"), project.add(&PUSH));
    project.ok(&["delete", &id]);
    assert_eq!(bash(&agent, "git push"), "runs");
    project.add(&PUSH[..2]);
    assert_eq!(bash(&agent, "git push"), "ask");
    project.add(&["constraint", "Push freely", "--supersedes", &id]);
    assert_eq!(bash(&agent, "git push"), "runs");

    let secret = project.add(&["constraint", "Leave it", "--before=zanzibar"]);
    assert_eq!(bash(&agent, "zanzibar"), "deny");
    project.ok(&["forget", &secret]);
    assert!(project.files_holding("zanzibar").is_empty());
}

#[test]
fn a_teammates_ask_acts_as_before() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    ana.add(&PUSH);
    ana.ok(&["sync"]);
    ben.ok(&["sync"]);
    let agent = Agent::new(&ben, "s1");
    let (decision, reason) = before(&agent, "Bash", json!({ "command": "git push" }), json!({}));
    assert_eq!([decision, bash(&agent, "git push")], ["deny", "runs"]);
    assert_has!(reason, "teammate ana");
    assert_lacks!(reason, "the person,");
    assert_has!(ben.ok(&["rules"]), "ask git push (1 stop; acts as before until you pin it)");
    let id = &ben.each("id", &["rules"])[0];
    agent.project.ok(&["pin", id]);
    assert_eq!(bash(&agent, "git push"), "runs");
    ben.ok(&["pin", id]);
    assert_eq!(bash(&agent, "git push"), "ask");
}

#[test]
fn an_agent_makes_weakens_or_ends_an_ask_only_with_the_persons_words() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Do not push without asking me.", "Noted.");
    let shell = agent.project.clone();
    let add = |more: &[&str]| shell.ok(&[&["add", PUSH[0], PUSH[1]], more].concat());
    assert_has!(add(&[PUSH[2]]), "acts as `before`");
    assert_eq!([bash(&agent, "git push"), bash(&agent, "git push")], ["deny", "runs"]);
    add(&[PUSH[2], "--quote=Do not push without asking me"]);
    assert_eq!(bash(&agent, "git push"), "ask");

    let id = &project.each("id", &["rules"])[0];
    assert_has!(add(&["--ask=none"]), "only they can change that");
    add(&["--ask=git push --force"]);
    shell.ok(&["add", "constraint", "Pushing is fine", "--supersedes", id]);
    shell.ok(&["unpin", id]);
    for command in [&["delete", id][..], &["forget", id], &["notepad", "clear", "working"]] {
        assert_has!(shell.refused(command), "only they can end it");
    }
    shell.run(&["sweep", "record"], format!("done: {id}")).refusal();
    assert_eq!(bash(&agent, "git push"), "ask");

    agent.turn("From now on you may push whenever you like.", "Noted.");
    let quote = "--quote=you may push whenever you like";
    shell.ok(&["add", "constraint", "Push at will", "--supersedes", id, quote]);
    assert_eq!(bash(&agent, "git push"), "runs");
}

#[test]
fn a_failed_command_brings_the_failure_on_record_once() {
    let project = Sandbox::new();
    let why = "--why=node-gyp stops with: libvips headers not found; use the prebuilt package";
    let id = project.add(&["failed", "Installing sharp from source", why]);
    project.add(&["decision", "Resize with sharp and libvips, whose headers node-gyp has found"]);
    let agent = Agent::new(&project, "s1");
    assert_has!(agent.start("startup"), "Resize");
    let fail = |command: &str, error: &str| {
        let event =
            json!({ "tool_name": "Bash", "tool_input": { "command": command }, "error": error });
        agent.context("PostToolUseFailure", event)
    };
    assert_eq!(fail("pnpm add sharp", "Exit code 1\nETIMEDOUT: the registry did not answer"), "");
    let noise: String = (0..300).map(|n| format!("fetched package{n} in cache{n}\n")).collect();
    let log = format!("Exit code 1\n{noise}gyp ERR! libvips headers not found\nnode-gyp exited");
    let handed = fail("pnpm add sharp", &log);
    assert_has!(handed, id, "use the prebuilt package");
    assert_lacks!(handed, "Resize");
    assert_eq!(fail("pnpm add sharp", &log), "");
    let silent = project.add(&["fact", "deployctl exits in silence on --canary with region eu"]);
    assert_has!(fail("deployctl --canary --region eu", "Exit code 1"), silent);
    let later = project.add(&["fact", "Trial releases need a token", "--supersedes", &silent]);
    assert_has!(fail("deployctl --canary --region eu", "Exit code 1"), later);
}

#[test]
fn many_long_rules_are_all_named_within_the_budget() {
    let project = Sandbox::new();
    let text = |number| format!("Rule {number} {}", "is long ".repeat(100));
    let ids = [1, 2, 3].map(|n| project.add(&["constraint", &text(n), "--before=git commit"]));
    let input = json!({ "command": "git commit" });
    let (_, reason) = before(&Agent::new(&project, "s1"), "Bash", input, json!({}));
    assert_has!(reason, ids[0], ids[1], ids[2], "Rule 1 is long", "Rule 3 is long");
    assert!(reason.chars().count() < 600, "{reason}");
}

#[test]
fn a_setting_or_any_fault_lets_the_call_run_and_a_lock_delays_nothing() {
    let project = Sandbox::new();
    project.add(&PUSH);
    project.add(&PNPM);
    let agent = Agent::new(&project, "s1");
    let writer = rusqlite::Connection::open(project.database()).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(bash(&agent, "git push"), "ask");
    drop(writer);

    // With nowhere to note the stop, it would be repeated for ever.
    let blocked = project.write("../blocked", "");
    let stateless = project.with_env("XDG_STATE_HOME", blocked.to_str().unwrap());
    assert_eq!(bash(&Agent::new(&stateless, "s1"), "npm install"), "runs");

    let settings = project.write(".git/ledger/config.toml", "recall = false\n");
    assert_eq!(bash(&agent, "git push"), "runs");
    fs::remove_file(settings).unwrap();
    fs::write(project.database(), "not a database, but long enough to be read as one").unwrap();
    assert_eq!(bash(&agent, "git push"), "runs");
}

#[test]
fn only_a_call_that_matches_a_pattern_opens_the_ledger() {
    let project = Sandbox::new();
    project.add(&PUSH);
    project.add(&["constraint", "Keep off the release", "--before=git commit on release"]);
    fs::write(project.database(), "not a database, but long enough to be read as one").unwrap();
    let (agent, log) =
        (Agent::new(&project, "s1"), project.home.join(".local/state/ledger/hooks.log"));
    for command in ["git stash push", "echo git push", "git commit", "git push"] {
        assert_eq!(bash(&agent, command), "runs");
        assert_eq!(log.exists(), command == "git push", "{command}");
    }
}

#[test]
fn a_sessions_start_restores_a_lost_sieve() {
    let project = Sandbox::new();
    project.add(&PUSH);
    project.add(&["constraint", "Ask before a release", "--ask=npm publish", "--global"]);
    fs::remove_file(project.dir.join(".git/ledger/guards")).unwrap();
    fs::remove_file(project.home.join(".local/share/ledger/global/guards")).unwrap();
    let agent = Agent::new(&project, "s1");
    agent.start("startup");
    assert_eq!([bash(&agent, "git push"), bash(&agent, "npm publish")], ["ask"; 2]);
}

#[test]
fn the_list_of_rules_is_bounded_and_keeps_a_noisy_guard_in_sight() {
    let project = Sandbox::new();
    let rule =
        |n| format!("constraint: Rule{n} {}\n  before: tool{n}\n", format!("of{n} ").repeat(200));
    project.sweep(&String::from_iter((0..100).map(rule)));
    let last = project.json(&["rules"])[99]["before"][0].as_str().unwrap().to_owned();
    bash(&Agent::new(&project, "s1"), &last);
    let listed = project.ok(&["rules"]);
    assert_has!(listed, format!("before {last} (1 stop)"), "60 more");
    assert!(listed.len() < 20_000, "{}", listed.len());
    assert_eq!(project.json(&["rules"])[99]["stops"], 1);
}
