//! `sweep begin`, `sweep record` and the receipt.

use std::thread;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{assert_has, assert_lacks};

pub const BILLING: &str = include_str!("../../examples/billing.sweep");
const NOTHING_NEW: &str = "nothing new to save, you're safe to compact\n";

fn receipt(project: &Sandbox, document: &str) -> Value {
    serde_json::from_str(&project.run(&["sweep", "record", "--json"], document).success()).unwrap()
}

fn texts(project: &Sandbox) -> Vec<String> {
    project.each("text", &["query", "--limit=1000"])
}

#[test]
fn the_receipt_says_what_went_where_and_can_be_shown_again() {
    let project = Sandbox::new().in_session("s1").at("2026-11-04T09:12:00Z");
    let receipt = project.sweep(BILLING);
    let slug = project.claude_project().file_name().unwrap().to_str().unwrap().to_owned();
    insta::assert_snapshot!(receipt.replace(&slug, "PROJECT"));
    assert_eq!(project.ok(&["sweep", "receipt"]), receipt);
}

#[test]
fn lines_and_json_are_one_document() {
    let (lines, json) = (
        Sandbox::outside_git().at("2026-11-04T09:12:00Z"),
        Sandbox::outside_git().at("2026-11-04T09:12:00Z"),
    );
    lines.sweep(
        "goal: g\nstate: s\ncompleted: a, b\nremaining: c\nnext: n\ntests: t\nread: p.md\n  why: w\n\
         decision: D\n  why: one\n    two\n  rejected: r1\n  rejected: r2\n  file: src/q.rs:14\n  scope: ./svc/\n  by: person\n\
         file: f.rs\n  status: done\n  note: x\nunsaved: u\npartial: true",
    );
    let document = json!({
        "goal": "g", "state": "s", "completed": ["a", "b"], "remaining": "c", "next": "n", "tests": "t",
        "read_first": [{"path": "p.md", "why": "w"}],
        "items": [{"kind": "Decision", "text": "D", "why": "one\ntwo", "rejected": ["r1", "r2"], "options": [],
                   "evidence": "", "files": "src/q.rs:14", "scope": "svc", "by": "person", "supersedes": []}],
        "files": [{"path": "f.rs", "status": "done", "note": "x"}],
        "answered": [], "done": null, "unsaved": ["u"], "partial": true,
    });
    assert_has!(json.sweep(&document.to_string()), "This sweep was partial");
    assert_eq!(lines.json(&["query"]), json.json(&["query"]));
    assert_eq!(lines.json(&["log"]), json.json(&["log"]));
    assert_eq!(lines.notepad(), json.notepad());
}

#[test]
fn what_has_one_clear_meaning_is_accepted() {
    for document in [
        "\u{feff}Decision: Use Postgres\r\n\r\n  Why: No Redis\r\n",
        "```yaml\ndecision: Use Postgres\n  reason: No Redis\n```\n",
        "# Sweep\n\n- **Decision:** Use Postgres\n  - why: No Redis",
        "    decision: Use Postgres\n\twhy: No Redis",
        "decision:\n  Use Postgres\nwhy: No Redis",
        "```json\n[{\"Kind\": \"DECISION\", \"text\": \"Use Postgres\", \"why\": \"No Redis\"}]\n```",
    ] {
        let saved = &receipt(&Sandbox::outside_git(), document)["saved"][0];
        assert_eq!(
            [&saved["kind"], &saved["text"], &saved["why"]],
            ["decision", "Use Postgres", "No Redis"],
            "{document}"
        );
    }
}

#[test]
fn a_url_or_code_continues_a_text() {
    let document = "note: See\n  https://example.com/a\n  src/a.rs:14\n  ```\n  name: x\n    why: y\n  ```\n  why: z";
    let saved = &receipt(&Sandbox::new(), document)["saved"][0];
    assert_eq!(
        saved["text"],
        "See\nhttps://example.com/a\nsrc/a.rs:14\n```\nname: x\n  why: y\n```"
    );
    assert_eq!(saved["why"], "z");
}

#[test]
fn every_fault_is_named_at_once_and_nothing_changes() {
    let project = Sandbox::new();
    let before = project.snapshot();
    let lines = "note: fine\ndecison: x\nworked: y\nfailed: z\n  colour: red\njust prose\nnote: n\n  tier: top\ndone: that\nanswered: 4be1c07a";
    let json = r#"{"gaol": [], "items": [{"kind": "idea", "text": "x"}, {"kind": "note", "txet": "y"}, 3], "state": {}}"#;
    let refusals = [lines, json, "{\"goal\": ", "note: n\ndone: abcd\nanswered: abce yes"]
        .map(|document| project.run(&["sweep", "record"], document).refusal());
    insta::assert_snapshot!(refusals.concat());
    assert_eq!(project.snapshot(), before);
}

#[test]
fn input_past_a_limit_is_refused() {
    let project = Sandbox::new();
    for (document, limit) in [
        (format!("note: {}", "x".repeat(100_001)), "100000"),
        (format!("state: {}", "x".repeat(100_001)), "100000"),
        ("note: x\n".repeat(10_001), "10000 entries"),
        ("x".repeat(5 << 20), "4 MiB"),
        ("[".repeat(10_000), "recursion limit"),
    ] {
        assert_has!(project.run(&["sweep", "record"], document).refusal(), limit);
    }
    assert_has!(project.run(&["sweep", "record"], b"note: \xff").refusal(), "UTF-8");
}

#[test]
fn a_sweep_with_nothing_new_leaves_no_trace() {
    for has_history in [false, true] {
        let project = Sandbox::new().in_session("s1");
        if has_history {
            project.sweep(BILLING);
        }
        let before = project.snapshot();
        for document in ["", "{}", "goal: chat\nunsaved: small talk"]
            .into_iter()
            .chain(has_history.then_some(BILLING))
        {
            project.ok(&["sweep", "begin", "some", "goal"]);
            assert!(
                project.read("RESUME.md").starts_with("RESUME - some goal - sweep in progress 20")
            );
            assert_eq!(project.sweep(document), NOTHING_NEW);
            assert_eq!(project.snapshot(), before);
        }
    }
}

#[test]
fn a_sweep_cut_short_leaves_the_earlier_handoff_whole() {
    let project = Sandbox::new();
    project.sweep(BILLING);
    let handoff = project.read("RESUME.md");
    project.ok(&["sweep", "begin"]);
    project.ok(&["sweep", "begin"]);
    assert_eq!(project.read("RESUME.md").split_once('\n').unwrap().1, handoff);
    assert_has!(project.ok(&["resume"]), "A sweep was cut short", handoff);
    project.add(&["note", "Added meanwhile"]);
    assert_eq!(project.json(&["resume"])["cut_short"], true);
    project.sweep("next: carry on");
    assert_lacks!(project.ok(&["resume"]) + &project.read("RESUME.md"), "cut short", "in progress");
}

#[test]
fn begin_lists_this_session_and_open_questions_first_within_its_budget() {
    let project = Sandbox::new();
    let many = |kind: &str| {
        (0..80).map(|n| format!("{kind}: {kind} number {n} of a long list\n")).collect::<String>()
    };
    project.in_session("earlier").sweep(&many("constraint"));
    let now = project.in_session("now");
    now.sweep(&many("fact"));
    let question = now.add(&["question", "Keep polling?"]);
    project.write("src/new.rs", "");
    project.in_session("beside").sweep("state: its own state");
    let known = now.ok(&["sweep", "begin"]);
    assert!(known.chars().count() <= 2000, "{known}");
    assert_has!(
        known,
        format!("{question} Keep polling?"),
        "fact number 79",
        "more: ledger query",
        "Git: main, 1 file uncommitted: src/new.rs"
    );
    assert_lacks!(known, "constraint number", "its own state");
}

#[test]
fn restating_updates_and_near_duplicates_are_pointed_out() {
    let project = Sandbox::new();
    let first = receipt(
        &project.in_session("a"),
        "decision: Queue billing events in Postgres\n  why: cheap\nfact: CI is slow",
    );
    let second = receipt(
        &project.in_session("b"),
        "decision: queue billing events in  postgres.\n  why: no Redis\nfact: CI is slow\ndecision: Queue the billing events in a Postgres table",
    );
    assert_eq!(second["updated"][0]["id"], first["saved"][0]["id"]);
    assert_eq!(
        [&second["updated"][0]["why"], &second["known"][0]["text"]],
        ["no Redis", "CI is slow"]
    );
    assert_eq!(second["known"][0]["seen"], 2);
    assert_eq!(second["similar"][0]["earlier"]["id"], first["saved"][0]["id"]);
    assert_eq!(texts(&project).len(), 3);
}

#[test]
fn a_new_sweep_revives_what_was_finished_but_a_retry_does_not() {
    let project = Sandbox::new().in_session("s1");
    let first = "task: Port refunds\nnote: Old note\nquestion: Ship it?";
    let saved = receipt(&project, first);
    let [task, note, question] =
        [0, 1, 2].map(|index| saved["saved"][index]["id"].as_str().unwrap());
    project.sweep(&format!("done: [{task}] it is merged\nanswered: {question} Yes, on Friday"));
    project.ok(&["delete", note]);
    assert_eq!(project.json(&["questions", "--all"])[0]["answer"], "Yes, on Friday");

    assert_eq!(receipt(&project, first)["nothing_new"], true);
    assert!(texts(&project).is_empty());
    let again = project.sweep(&format!("{first}\nstate: reopened"));
    assert_eq!(texts(&project), ["Port refunds"]);
    assert_has!(
        again,
        "not revived",
        "`ledger add`",
        format!("ledger questions reopen {question}")
    );
}

#[test]
fn sixteen_processes_at_once_lose_nothing() {
    let project = Sandbox::new();
    thread::scope(|scope| {
        for writer in 0..16 {
            let project = project.in_session(&format!("s{writer}"));
            scope.spawn(move || {
                let output = project.run(
                    &["sweep", "record"],
                    format!("note: From writer {writer}.\nnote: Shared"),
                );
                assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
            });
        }
    });
    assert_eq!(texts(&project).len(), 17);
    assert_eq!(project.notepad().matches("Note: ").count(), 17);
    assert_eq!(project.json(&["log"]).as_array().unwrap().len(), 16);
}

#[test]
fn secrets_are_in_no_byte_that_we_write() {
    let project = Sandbox::new();
    let secret = "Zq8".repeat(12);
    let token = format!("ghp_{secret}");
    let commit = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    let question = project.add(&["question", "Which token?", "--why", &token]);
    project.ok(&["sweep", "begin", &token]);
    assert!(project.files_holding(&secret).is_empty());
    let receipt = project.sweep(&format!(
        "goal: {token}\nstate: {token}\nnext: {token}\nremaining: {token}\nunsaved: {token}\nanswered: {question} {token}\n\
         setup: postgres://app:{secret}@db at {commit}\n  rejected: API_KEY={secret}\nfile: a\n  note: {token}"
    ));
    assert_lacks!(receipt, secret);
    assert_has!(project.notepad(), commit, "app:[redacted]@db");
    project.ok(&["resume", "--close", &token]);
    assert!(
        project.files_holding(&secret).is_empty()
            && project.files_holding(&secret.to_lowercase()).is_empty()
    );
}

#[test]
fn a_late_retry_undoes_nothing() {
    let project = Sandbox::new().in_session("s1");
    let a = project.add(&["decision", "Use A"]);
    let early = format!("state: early\ndecision: Use B\n  supersedes: {a}");
    let b = receipt(&project, &early)["saved"][0]["id"].as_str().unwrap().to_owned();
    project.sweep(&format!("state: later\ndecision: Use A\n  supersedes: {b}"));
    assert_eq!(receipt(&project, &early)["nothing_new"], true);
    assert_has!(project.read("RESUME.md"), "State: later");
    assert_eq!(texts(&project), ["Use A"]);

    project.ok(&["sweep", "begin"]);
    project.sweep(&early);
    assert_eq!(texts(&project), ["Use B"], "after a new `begin`, the same words are meant anew");
}

#[test]
fn a_task_can_be_done_twice() {
    let project = Sandbox::new().in_session("s1");
    for _ in 0..2 {
        let task = project.add(&["task", "Fix CI"]);
        assert_has!(project.sweep(&format!("done: {task}")), "Ended");
    }
    assert!(project.dir.join(".git/ledger/backups").exists());
}

#[test]
fn an_items_paths_are_relative_to_the_worktree() {
    let project = Sandbox::new();
    let root = project.dir.display();
    let saved = &receipt(
        &project,
        &format!("note: N\n  scope: {root}/svc/a\n  file: {root}/svc/a.rs:3"),
    )["saved"][0];
    assert_eq!([&saved["scope"], &saved["files"][0]], ["svc/a", "svc/a.rs:3"]);
}

#[test]
fn what_was_forgotten_is_refused_aloud() {
    let project = Sandbox::new();
    let session = project.in_session("s1");
    project.ok(&["forget", &session.add(&["decision", "Use quokka"])]);
    assert_has!(session.sweep("decision: Use quokka"), "erased with `ledger forget`");
    session.sweep("state: on");
    project.ok(&["forget", "s1"]);
    assert_has!(session.run(&["sweep", "record"], "note: wombat").refusal(), "has been forgotten");
    assert!(project.files_holding("wombat").is_empty());
}
