//! `ledger hook`: each moment of a session, and that a hook never hurts.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sweep::BILLING;
use crate::{assert_has, assert_lacks};

pub const EVENTS: [&str; 9] = [
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "Stop",
    "PreCompact",
    "SubagentStop",
    "PostCompact",
    "SubagentStart",
    "SessionEnd",
];

pub fn log(project: &Sandbox) -> String {
    fs::read_to_string(project.home.join(".local/state/ledger/hooks.log")).unwrap_or_default()
}

fn configure(project: &Sandbox, settings: &str) {
    project.write(project.home.join(".config/ledger/config.toml"), settings);
}

fn count(project: &Sandbox, kind: &str) -> usize {
    project.each("kind", &["query", "--kind", kind, "--limit=999"]).len()
}

#[test]
fn each_event_gets_a_reply_that_its_client_accepts() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    assert_eq!(agent.start("startup"), "", "no brief when there is nothing");
    agent.project.sweep(BILLING);
    agent.turn("Carry on", "Done.");
    for event in EVENTS.into_iter().chain(["SomethingNew"]) {
        let printed = agent.send(event, json!({}));
        match event {
            "SessionStart" | "SubagentStart" => {
                assert_has!(agent.context(event, json!({})), "Never use floats")
            }
            "PreCompact" => assert!(printed.starts_with("Keep the user's"), "{printed}"),
            _ => assert_eq!(printed, "", "{event}"),
        }
    }
    assert_eq!(agent.send("PreCompact", json!({ "turn_id": "codex" })), "");
    assert_eq!(log(&agent.project), "");
}

#[test]
fn broken_input_is_logged_and_the_log_is_bounded() {
    let project = Sandbox::new();
    project
        .write(project.home.join(".local/state/ledger/hooks.log"), "an old fault\n".repeat(4000));
    for input in [
        &b""[..],
        b"{",
        b"[]",
        b"\xff\x00",
        br#"{"hook_event_name": 3}"#,
        br#"{"hook_event_name": "Stop"}"#,
    ] {
        let output = project.run(&["hook", "--from-a-later-release"], input);
        assert_eq!((output.code, output.stdout + &output.stderr), (Some(0), String::new()));
    }
    assert_has!(log(&project), "the event is not understood", "names no session");
    assert!(log(&project).len() < 33_000);
    assert_has!(project.run(&["doctor"], "").stdout, "names no session");
}

#[test]
fn a_hook_whose_stdin_never_closes_ends_by_itself() {
    let agent = Agent::new(&Sandbox::new(), "s1");
    agent.project.sweep(BILLING);
    for (input, is_answered) in
        [(agent.payload("SessionStart", json!({})), true), ("{".to_owned(), false)]
    {
        let mut hook = agent.project.command(&["hook"]).spawn().unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert_eq!((output.status.code(), !output.stdout.is_empty()), (Some(0), is_answered));
    }
}

#[test]
fn a_held_lock_stalls_nobody_and_the_next_hook_catches_up() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.project.sweep(BILLING);
    let holder = rusqlite::Connection::open(agent.project.database()).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    agent.turn("First", "One.");
    assert_has!(agent.compact("Nothing."), "Never use floats");
    assert_has!(log(&agent.project), "another process is holding the ledger");
    drop(holder);
    agent.turn("Second", "Two.");
    assert_eq!(count(&agent.project, "prompt"), 2);
    assert_has!(agent.project.ok(&["log"]), "compaction");
}

#[test]
fn a_damaged_ledger_is_left_alone_and_the_person_is_told() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.transcript.prompt("Hello").reply("Hi.");
    let rubbish = "not a database ".repeat(400);
    agent.project.write(agent.project.database(), &rubbish);
    for event in EVENTS {
        agent.send(event, json!({}));
    }
    let reply: Value = serde_json::from_str(&agent.send("SessionStart", json!({}))).unwrap();
    assert_has!(reply["systemMessage"], "damaged", "ledger doctor --repair");
    assert_eq!(agent.project.read(agent.project.database()), rubbish);
}

#[test]
fn a_reply_that_the_transcript_lags_behind_is_recorded_once() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    let reply = "The table is unused. Should I drop it or archive it?";
    agent.transcript.prompt("Look at the old table");
    agent.send("Stop", json!({ "last_assistant_message": reply }));
    let early = agent.project.json(&["questions"]);
    assert_eq!(early[0]["line"], Value::Null);
    agent.transcript.reply(reply);
    agent.send("SessionEnd", json!({}));
    let settled = agent.project.json(&["questions", "--all"]);
    assert_eq!(
        (settled.as_array().unwrap().len(), &settled[0]["id"], &settled[0]["line"]),
        (1, &early[0]["id"], &json!(2))
    );
    assert_eq!(count(&agent.project, "reply"), 1);
}

#[test]
fn secrets_in_an_event_are_nowhere() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    let token = format!("ghp_{}", "Zq8".repeat(12));
    agent.send("Stop", json!({ "last_assistant_message": format!("Shall I use {token}?") }));
    agent.compact(&format!("{token}\n<ledger>\ndecision: Use {token}\n</ledger>"));
    agent.project.run(
        &["hook"],
        json!({ "hook_event_name": "Stop", "trigger": [], "cwd": token }).to_string(),
    );
    agent.project.run(&["hook"], json!(token).to_string());
    assert_has!(agent.project.ok(&["query"]), "[redacted]");
    assert!(agent.project.files_holding(&token).is_empty());
}

#[test]
fn nothing_is_recorded_when_switched_off_or_just_visiting() {
    let off = Sandbox::new().with_env("LEDGER_OFF", "1");
    let unrecorded = Sandbox::new();
    configure(&unrecorded, "capture = false");
    for project in [&off, &unrecorded] {
        let mut agent = Agent::new(project, "s1");
        agent.start("startup");
        agent.turn("Hello", "Hi.");
        agent.compact("Greetings.");
        assert!(!project.database().exists());
    }
    let mut visitor = Agent::new(&Sandbox::outside_git(), "s1");
    visitor.start("startup");
    visitor.turn("Never use tabs", "Understood.");
    assert!(!visitor.project.dir.join(".ledger").exists());
    assert_has!(visitor.compact("Nothing."), "Never use tabs");
}

#[test]
fn the_projects_settings_win_and_a_wrong_one_is_named() {
    let project = Sandbox::new();
    project.sweep(BILLING);
    configure(&project, "brief_budget = 10\nnudge = false");
    assert_eq!(project.ok(&["brief"]), "");
    project.write(".git/ledger/config.toml", "\u{feff}brief_budget = 3000\r\n");
    assert_has!(project.ok(&["brief"]), "Never use floats");
    project.write(".git/ledger/config.toml", "nugde = true");
    assert_has!(project.refused(&["brief"]), ".git/ledger/config.toml", "nugde", "nudge");
}

#[test]
fn the_nudge_comes_once_a_cycle_and_only_with_unswept_work() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    let is_nudged = |agent: &mut Agent, tokens| {
        agent.transcript.tokens(tokens).tool("Read", json!({}), json!({}));
        let window = json!({ "context_window": { "context_window_size": 1_000_000 } });
        agent.context("PostToolUse", window).contains("save-before-compact")
    };
    assert!(!is_nudged(&mut agent, 290_000), "a 1M model compacts at 367,000");
    agent.project.sweep(BILLING);
    assert!(!is_nudged(&mut agent, 300_000));
    agent.now().write("src/a.rs");
    assert!(is_nudged(&mut agent, 301_000));
    assert!(!is_nudged(&mut agent, 302_000));

    agent.transcript.tokens(100_000).reply("Full.");
    agent.compact("Work.");
    assert!(!is_nudged(&mut agent, 70_000));
    assert!(is_nudged(&mut agent, 85_000), "this session has shown that it compacts at 100,000");
}

#[test]
fn the_nudge_follows_the_clients_settings() {
    for (name, value, quiet, due) in [
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "100000", 53_000, 54_000),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "10", 78_000, 79_000),
    ] {
        let mut agent = Agent::new(&Sandbox::new().with_env(name, value), "s1");
        for tokens in [quiet, due] {
            agent.transcript.tokens(tokens).write("a.rs");
            let nudge = agent.context(
                "PostToolUse",
                json!({ "context_window": { "context_window_size": 1_000_000 } }),
            );
            assert_eq!(nudge.is_empty(), tokens == quiet, "{name} at {tokens}");
        }
    }
}

#[test]
fn recovery_clears_scratch_and_picks_up_an_interrupted_sweep() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Start", "Started.");
    project.in_session("other").add(&["note", "Their sum", "--tier=scratch"]);
    agent.project.sweep(&format!("{BILLING}note: My sum\n  tier: scratch"));
    assert_has!(agent.compact("Work."), "has not had its receipt: 5 items saved");
    assert_has!(project.notepad(), "Their sum");
    assert_lacks!(project.notepad(), "My sum");

    assert_lacks!(agent.compact("More work."), "receipt", "Please");
    configure(&project, "recovery_sweep = true");
    assert_has!(agent.compact("Still more."), "ask for a sweep after each automatic compaction");
    agent.project.ok(&["sweep", "begin"]);
    assert_has!(agent.compact("Yet more."), "A sweep was cut short");
}

#[test]
fn a_running_sweep_is_its_own_sessions() {
    let project = Sandbox::new();
    let [mut sweeping, mut other] = ["bb", "ee"].map(|session| Agent::new(&project, session));
    sweeping.project.ok(&["sweep", "begin", "prices"]);
    assert_lacks!(other.compact("Work."), "cut short");
    let before = project.read("RESUME.md");
    other.project.ok(&["sweep", "begin", "taxes"]);
    other.project.sweep("");
    assert_eq!(project.read("RESUME.md"), before);

    assert_has!(sweeping.compact("Work."), "A sweep was cut short");
    sweeping.project.sweep("");
    assert_lacks!(sweeping.compact("More work."), "cut short");
}

#[test]
fn ending_a_session_takes_its_working_notes_alone_out_of_the_notepad() {
    let project = Sandbox::new();
    let [mut first, second] = ["first", "second"].map(|session| Agent::new(&project, session));
    first.project.sweep("fact: Seen by the first\nconstraint: Lasting");
    second.project.sweep("fact: Seen by the second");
    first.transcript.prompt("Write it").write("src/written.rs");
    first.send("Stop", json!({}));
    assert_has!(project.notepad(), "- src/written.rs");
    first.send("SessionEnd", json!({}));
    assert_has!(project.notepad(), "Seen by the second", "Lasting");
    assert_lacks!(project.notepad(), "Seen by the first", "written.rs");
    first.start("resume");
    assert_has!(project.notepad(), "Seen by the first");
}

#[test]
fn an_answer_from_the_terminal_reaches_the_agent_once() {
    let project = Sandbox::new();
    let agent = Agent::new(&project, "s1");
    let question = agent.project.add(&["question", "Keep polling?"]);
    project.ok(&["questions", "answer", &question, "Until December"]);
    assert_has!(
        agent.context("UserPromptSubmit", json!({})),
        "Keep polling? Answer: Until December"
    );
    assert_eq!(agent.context("UserPromptSubmit", json!({})), "");
}

#[test]
fn the_archive_keeps_the_newest_five_with_a_warning() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    let archive = agent.project.dir.join(".git/ledger/archive");
    agent.send("PreCompact", json!({}));
    assert!(!archive.exists());
    configure(&agent.project, "archive = true");
    for n in 0..7 {
        agent.transcript.prompt(&format!("Prompt {n}"));
        agent.send("PreCompact", json!({}));
    }
    let mut files: Vec<_> =
        fs::read_dir(&archive).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert_has!(agent.project.read(files.pop().unwrap()), "nothing in them is redacted");
    assert_eq!(files.len(), 5);
    assert_eq!(
        zstd::decode_all(fs::File::open(&files[4]).unwrap()).unwrap(),
        agent.transcript.text().as_bytes()
    );
}

#[test]
fn a_session_stays_with_its_project_when_the_agent_wanders() {
    let project = Sandbox::new();
    let other = project.in_dir("../other");
    other.git_init();
    let mut agent =
        Agent::new(&other.with_env("CLAUDE_PROJECT_DIR", project.dir.to_str().unwrap()), "s1");
    agent.turn("Hello", "Hi.");
    assert_eq!((count(&project, "prompt"), other.database().exists()), (1, false));
}

#[test]
fn a_compaction_counts_before_the_transcript_shows_it() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.transcript.prompt("Go").tokens(160_000).write("a.rs");
    let lagging = agent.transcript.clone();
    agent.compact("Work.");
    agent.transcript = lagging;
    assert_eq!(agent.project.each("kind", &["log"]), ["compaction"]);
    assert_eq!(agent.send("PostToolUse", json!({})), "", "no nudge for the context that has gone");
}

#[test]
fn the_person_hears_of_a_setting_that_stops_the_recording() {
    let agent = Agent::new(&Sandbox::new(), "s1");
    configure(&agent.project, "captrue = false");
    assert_has!(
        agent.send("SessionStart", json!({})),
        "nothing is being recorded",
        "ledger doctor"
    );
}

#[test]
fn a_swept_question_keeps_its_line() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Look at the old table", "Should I drop the old table?");
    agent.project.sweep("question: Should I drop the old table?");
    let questions = agent.project.json(&["questions"]);
    assert_eq!((&questions[0]["line"], &questions[0]["guess"]), (&json!(2), &Value::Null));
}

#[test]
fn a_bare_number_reaches_the_agent_with_the_options() {
    let project = Sandbox::new();
    project.sweep("question: What about polling?\n  option: keep it\n  option: 2. drop it");
    let question = &project.each("id", &["questions"])[0];
    project.ok(&["questions", "answer", question, "2", "--decision"]);
    let answer = "2 (the options: 1. keep it; 2. drop it)";
    assert_has!(Agent::new(&project, "s1").context("UserPromptSubmit", json!({})), answer);
    assert_has!(project.notepad(), answer);
}
