//! `export`, and `import` of what it wrote.

use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::json;

use crate::support::facts::{fact, hash, line, shared_rule};
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded};
use crate::{assert_has, assert_lacks};

/// A ledger with every sort of fact, and items with a past.
fn busy() -> Sandbox {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript
        .prompt("Never edit the generated client")
        .write("src/a.rs")
        .reply("Shall I drop the old table?");
    transcript
        .compaction("Work on a.rs")
        .prompt("go on")
        .reply("Done.")
        .prompt("thanks")
        .save(&project.home);
    project.ok(&["ingest"]);
    let agent = project.in_session("s1");
    agent.sweep("state: half done\ndecision: Use Redis\n  why: fast\nfailed: Polling\n  why: slow\nquestion: Keep it?");
    let old = agent.add(&["decision", "use redis.", "--why", "缓存 is \"quick\""]);
    project.add(&["decision", "Use SQLite", "--supersedes", &old]);
    let note = project.add(&["note", "Deploy on Fridays"]);
    project.ok(&["delete", &note]);
    project.ok(&["pin", &note]);
    for text in ["Gone for good", "Gone and back"] {
        project.ok(&["forget", &project.add(&["note", text])]);
    }
    project.add(&["note", "Gone and back"]);
    project
}

fn imported(export: &str) -> Sandbox {
    let project = Sandbox::outside_git();
    project.write("in.jsonl", export);
    project.ok(&["import", "in.jsonl"]);
    project
}

/// An export, and the items of the ledger that it came from.
static ORIGINAL: LazyLock<(String, Vec<String>)> = LazyLock::new(|| {
    let project = busy();
    (project.ok(&["export"]), items(&project))
});

fn items(project: &Sandbox) -> Vec<String> {
    let all = project.json(&["query", "--all", "--limit", "100"]);
    let mut all: Vec<_> = all.as_array().unwrap().iter().map(ToString::to_string).collect();
    all.sort();
    all
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn lines_in_any_order_give_the_same_ledger(
        lines in Just(ORIGINAL.0.split_inclusive('\n').collect::<Vec<_>>()).prop_shuffle()
    ) {
        let copy = imported(&lines.concat());
        prop_assert_eq!(&copy.ok(&["export"]), &ORIGINAL.0);
        prop_assert_eq!(&items(&copy), &ORIGINAL.1);
        assert_has!(copy.run(&["doctor"], "").stdout, "hashes are sound");
    }
}

#[test]
fn importing_again_adds_nothing_however_the_file_was_saved() {
    let copy = imported(&format!("\u{feff}{}\r\n", ORIGINAL.0.replace('\n', "\r\n\r\n")));
    copy.write("again.jsonl", &ORIGINAL.0);
    assert_eq!(copy.json(&["import", "again.jsonl"])["added"], 0);
    assert_eq!(copy.ok(&["export"]), ORIGINAL.0);
}

#[test]
fn a_bad_line_is_named_and_nothing_changes() {
    let good = &ORIGINAL.0;
    let last = format!("line {}", good.lines().count() + 1);
    let mark = |counter: u32| {
        fact("mark", json!({"item": "0".repeat(64), "status": "done", "counter": counter}))
    };
    let deep = format!(
        "{{\"id\":\"{}\",\"type\":\"x\",\"version\":1,\"at\":\"2026-11-04T09:00:00Z\",\"body\":{}1{}}}",
        "0".repeat(64),
        "[".repeat(9999),
        "]".repeat(9999)
    );
    let cases = [
        (mark(1).replace("done", "deleted"), "does not match its hash"),
        (mark(1).replace("mark", "Mark"), "not the name of a type"),
        (mark(u32::MAX), "counter is over the limit"),
        (mark(1)[..90].to_owned(), "cut short"),
        ("{\"ledger\":\"export\",\"version\":2}".to_owned(), "newer release"),
        ("{\"type\":\"user\"}".to_owned(), "not a fact"),
        (deep, "recursion limit"),
        ("x".repeat(17 << 20), "over the limit of 16 MiB"),
    ];
    let project = Sandbox::new();
    project.add(&["note", "Mine"]);
    let before = project.ok(&["export"]);
    for (bad, cause) in cases {
        project.write("bad.jsonl", format!("{good}{bad}"));
        assert_has!(project.refused(&["import", "bad.jsonl"]), last, cause);
        assert_eq!(project.ok(&["export"]), before);
    }
}

#[test]
fn what_a_later_release_wrote_is_carried_along_untouched() {
    let (id, rule) = shared_rule("use tabs", json!({"weight": 3}));
    let later = [
        line(&"a".repeat(64), "vote", &json!({"item": id, "up": false})),
        line(&"b".repeat(64), "item", &json!({"kind": "riddle"}))
            .replace("\"version\":1", "\"version\":2"),
    ];
    let project = imported(&(later.concat() + &rule));
    assert_has!(project.ok(&["export"]), later[0], later[1], rule.lines().last().unwrap());
    assert_eq!(project.each("text", &["query"]), ["use tabs"]);
    assert_has!(project.run(&["doctor"], "").stdout, "hashes are sound");
}

#[test]
fn an_unknown_fact_cannot_take_the_name_of_an_item() {
    let id = hash("item", &json!({"kind": "note", "text": "use tabs"}));
    let project = imported(&line(&id, "vote", &json!({})));
    assert_eq!(project.add(&["note", "Use tabs"]), id[..8]);
}

#[test]
fn text_from_outside_is_inert_and_redacted_whatever_its_hash_says() {
    let secret = format!("ghp_{}", "a1b2c3".repeat(6));
    let text = format!("\u{1b}[31mlog in with {secret}");
    let message = json!({"key": "k", "session": "s", "role": "prompt", "later": secret, "text": text, "branch": "\u{1b}[2Jx"});
    let (_, rule) = shared_rule(&text, json!({"why": text, "author": "\u{1b}[2JEve"}));
    let rule = rule + &shared_rule("plain", json!({"later": secret})).1;
    let project =
        imported(&(line(&hash("message", &json!({"key": "k"})), "message", &message) + &rule));

    assert_eq!(project.each("kind", &["query", "log in"]).len(), 2);
    assert_lacks!(project.ok(&["export"]), "\\u001b");
    assert_eq!(project.files_holding(&secret), [project.dir.join("in.jsonl")]);
    assert_has!(project.run(&["doctor"], "").stdout, "hashes are sound");
}

#[test]
fn an_item_that_redaction_renames_takes_its_history_along() {
    let (old, first) = shared_rule("log in with password=swordfish", json!({"why": "zqxjkwvb"}));
    let (_, second) = shared_rule("log in by key", json!({"supersedes": [old]}));
    let project = imported(&(second + &first));
    let renamed = project.each("id", &["query", "--all", "zqxjkwvb"]).remove(0);
    assert_ne!(renamed, old[..8]);

    assert_eq!(project.json(&["import", "in.jsonl"])["added"], 0);
    let successor = &project.json(&["query", "key"])[0];
    assert_eq!((&successor["supersedes"], &successor["seen"]), (&json!([renamed]), &json!(1)));
    assert_has!(project.run(&["doctor"], "").stdout, "hashes are sound");
    project.ok(&["forget", &renamed]);
    assert_eq!(project.files_holding("xjkw"), [project.dir.join("in.jsonl")]);
    project.ok(&["import", "in.jsonl"]);
    assert_lacks!(project.ok(&["export"]), "xjkw");
}

#[test]
fn later_news_of_a_renamed_item_finds_it() {
    let (old, rule) = shared_rule("log in with password=swordfish", json!({}));
    let project = imported(&rule);
    let news =
        json!({"item": old, "revision": 2, "by": "person", "via": "sync", "why": "zqxjkwvb"});
    let file = project.write("later.jsonl", fact("sighting", news));
    project.ok(&["import", "later.jsonl"]);
    assert_eq!(project.each("why", &["query"]), ["zqxjkwvb"]);
    project.ok(&["forget", &project.each("id", &["query"])[0]]);
    assert_eq!(project.files_holding("xjkw"), [file]);
}

#[test]
fn an_import_neither_erases_nor_brings_back() {
    let (here, there) = (Sandbox::new(), Sandbox::new());
    let [kept, gone] = ["Kept here", "Gone here"].map(|text| here.add(&["note", text]));
    here.ok(&["forget", &gone]);
    for text in ["Kept here", "Gone here"] {
        there.ok(&["forget", &there.add(&["note", text])]);
    }
    there.add(&["note", "Gone here"]);

    here.write("there.jsonl", there.ok(&["export"]));
    assert_has!(here.run(&["import", "there.jsonl"], "").stderr, format!("ledger forget {kept}"));
    assert_eq!(here.each("text", &["query", "--all"]), ["Kept here"]);
}

#[test]
fn the_decision_log_shows_supersession_and_keeps_text_as_text() {
    let project = Sandbox::new().at("2026-11-04T09:00:00Z");
    let old = project.add(&[
        "decision",
        "Use `Vec<u8>` buffers",
        "--why",
        "Simple",
        "--rejected",
        "Strings",
    ]);
    let later = project.at("2026-11-05T09:00:00Z");
    later.add(&["decision", "Use bytes", "--why", "<img src=x>\n## Heading", "--supersedes", &old]);
    later.add(&["fact", "A passing fact"]);
    later.ok(&["delete", &later.add(&["note", "A mistake"])]);
    insta::assert_snapshot!(project.ok(&["export", "--format", "markdown"]), @r"
    # Decision log

    ## Decisions

    ### Use `Vec<u8>` buffers

    - **Status:** superseded by 49545f78
    - **Date:** 2026-11-04
    - **Author:** Tester
    - **Why:** Simple
    - **Rejected:** Strings
    - **Id:** 0f0cd3b8

    ### Use bytes

    - **Status:** active
    - **Date:** 2026-11-05
    - **Author:** Tester
    - **Why:** \<img src\=x\> \#\# Heading
    - **Supersedes:** 0f0cd3b8
    - **Id:** 49545f78
    ");
}

#[test]
fn exporting_creates_nothing() {
    let project = Sandbox::new();
    let before = project.snapshot();
    assert_eq!(project.ok(&["export"]), "{\"ledger\":\"export\",\"version\":1}\n");
    assert!(project.snapshot() == before);
}

#[test]
fn json_is_one_document_or_refused() {
    let project = Sandbox::new();
    project.add(&["decision", "Queue in Postgres"]);
    assert_has!(project.refused(&["export", "--json"]), "leave out --json");
    let markdown = ["export", "--format", "markdown"];
    assert_eq!(project.json(&markdown), json!({"text": project.ok(&markdown)}));
}

#[test]
fn an_import_counts_what_was_forgotten_apart_from_what_is_known() {
    let project = Sandbox::new();
    let id = project.add(&["decision", "Queue in Postgres"]);
    project.write("old.jsonl", project.ok(&["export"]));
    let held = project.json(&["import", "old.jsonl"])["known"].clone();
    project.ok(&["forget", &id]);
    let counts = project.json(&["import", "old.jsonl"]);
    assert_eq!([&counts["known"], &counts["forgotten"]], [&json!(0), &held]);
    assert_ne!(held, 0);
}
