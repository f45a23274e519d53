//! What each released format stored still opens, whole. These fixtures are never made again.

use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;

use crate::assert_has;
use crate::support::Sandbox;
use crate::support::agent::Agent;

/// A ledger that release 0.1.0 wrote, with every type of fact, and its export.
const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.db");
pub const FORMAT_1_FACTS: &str = include_str!("../fixtures/format-1.jsonl");

/// The same facts as release 0.2.0 stored them, some compressed.
const FORMAT_2: &[u8] = include_bytes!("../fixtures/format-2.db");

/// Release 0.3.0's: those facts, and cues, quotes, a corrected spelling, a plan and a rewind.
const FORMAT_3: &[u8] = include_bytes!("../fixtures/format-3.db");
const FORMAT_3_FACTS: &str = include_str!("../fixtures/format-3.jsonl");

/// Release 0.4.0's: those facts, and guards, a dispute, a merge and a rule from AGENTS.md.
const FORMAT_4: &[u8] = include_bytes!("../fixtures/format-4.db");
const FORMAT_4_FACTS: &str = include_str!("../fixtures/format-4.jsonl");

fn holds_every_fact(project: &Sandbox) {
    holds(project, FORMAT_1_FACTS);
}

fn holds(project: &Sandbox, facts: &str) {
    assert_eq!(project.ok(&["export"]), facts);
    assert_has!(project.ok(&["resume"]), "move billing to webhooks", "Never use floats for money");
    assert_eq!(
        project.each("text", &["query", "cache", "redis", "--kind=decision"])[0],
        "缓存改用 SQLite"
    );
    assert_has!(project.ok(&["questions", "--all"]), "No, on Monday");
    assert_eq!(project.json(&["audit"])["compactions"].as_array().unwrap().len(), 3);
    project.add(&["note", "Written by a later release"]);
    // It works out every fact's hash again, so this also pins the recipe for each type.
    project.ok(&["doctor"]);
}

pub fn of_format_1() -> Sandbox {
    let project = Sandbox::new();
    project.write(project.database(), FORMAT_1);
    project
}

pub fn of_format_3() -> Sandbox {
    let project = Sandbox::new();
    project.write(project.database(), FORMAT_3);
    project
}

fn format_of(project: &Sandbox) -> u32 {
    let database = Connection::open(project.database()).unwrap();
    database.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

#[test]
fn a_ledger_of_format_1_opens() {
    holds_every_fact(&of_format_1());
}

#[test]
fn a_ledger_of_format_2_opens() {
    let project = Sandbox::new();
    project.write(project.database(), FORMAT_2);
    holds_every_fact(&project);
}

#[test]
fn a_ledger_of_format_3_opens_and_its_export_imports() {
    let (opened, imported) = (of_format_3(), Sandbox::new());
    imported.write("ledger.jsonl", FORMAT_3_FACTS);
    imported.ok(&["import", "ledger.jsonl"]);
    for project in [&opened, &imported] {
        holds(project, FORMAT_3_FACTS);
        assert_has!(project.ok(&["rules"]), "In Priority", "2 sessions", "I told you, UTC");
        assert_has!(project.ok(&["query", "smtp"]), "through Postfix", "pinned");
        assert_has!(project.ok(&["query", "nightly"]), "approved plan: Send receipts");
        assert_has!(project.ok(&["query", "--all", "spreadsheet"]), "undone");
    }
    // No session is paid for twice.
    assert_eq!(opened.json(&["distill", "--dry-run", "receipts", "reports"])["sessions"], 0);
}

#[test]
fn a_ledger_of_format_4_opens_and_its_export_imports() {
    let (opened, imported) = (Sandbox::new(), Sandbox::new());
    opened.write(opened.database(), FORMAT_4);
    imported.write("ledger.jsonl", FORMAT_4_FACTS);
    imported.ok(&["import", "ledger.jsonl"]);
    for project in [&opened, &imported] {
        holds(project, FORMAT_4_FACTS);
        assert_has!(project.ok(&["rules"]), "before npm install", "ask git push", "AGENTS.md");
        assert_has!(project.ok(&["query", "thumbnails"]), "later, from", "on demand");
        // This repository never had that branch, so only the recorded merge can say so.
        assert_eq!(project.each("standing", &["query", "Meilisearch"]), ["holds"]);
    }
}

#[test]
fn migrated_guesses_are_those_that_the_rules_would_find() {
    let (migrated, imported) = (of_format_1(), Sandbox::new());
    imported.write("ledger.jsonl", FORMAT_1_FACTS);
    imported.ok(&["import", "ledger.jsonl"]);
    let guesses = |project: &Sandbox| {
        project.ok(&["questions"]);
        let columns = "session, hash, kind, status, at, confidence, said_in, repeat, branch, \
                       message, line, ended_at, text, details, answer";
        project.json(&["sql", &format!("SELECT {columns} FROM guess ORDER BY 1, 2")])
    };
    assert_has!(guesses(&migrated).to_string(), "question", "constraint");
    assert_eq!(guesses(&migrated), guesses(&imported));
}

#[test]
fn a_migrated_guess_keeps_its_answer_and_when_that_came() {
    let project = of_format_1();
    let answer = r#"UPDATE guess SET status = 'answered', body = json_set(body, '$.answer', 'Yes, do',
                        '$.ended_at', '2026-11-04T10:00:00.123Z') WHERE kind = 'question'"#;
    Connection::open(project.database()).unwrap().execute_batch(answer).unwrap();
    let sql = "SELECT DISTINCT answer, ended_at FROM guess WHERE kind = 'question'";
    let expected = json!([{ "answer": "Yes, do", "ended_at": 1_793_786_400_123_u64 }]);
    assert_eq!(project.json(&["sql", sql]), expected);
}

#[test]
fn an_older_ledger_too_damaged_to_migrate_can_be_repaired() {
    for damage in ["'X' || substr(body, 2)", "replace(body, 'confidence', 'Xonfidence')"] {
        let project = of_format_1();
        let update = format!("UPDATE guess SET body = {damage}");
        Connection::open(project.database()).unwrap().execute_batch(&update).unwrap();
        assert_has!(project.run(&["export"], "").stderr, "damaged", "doctor --repair");
        project.ok(&["doctor", "--repair"]);
        holds_every_fact(&project);
    }
}

#[test]
fn a_hook_migrates_a_small_ledger_and_leaves_a_large_one_to_another_process() {
    let small = of_format_1();
    assert_has!(Agent::new(&small, "new").start("startup"), "Never use floats for money");

    let large = of_format_1();
    let padding = "CREATE TABLE padding AS SELECT zeroblob(60e6); DROP TABLE padding";
    Connection::open(large.database()).unwrap().execute_batch(padding).unwrap();
    let agent = Agent::new(&large, "new");
    assert_has!(agent.send("SessionStart", json!({ "source": "startup" })), "being upgraded");
    let deadline = Instant::now() + Duration::from_secs(120);
    while format_of(&large) == 1 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_has!(agent.start("startup"), "Never use floats for money");
}

#[test]
fn an_export_of_format_1_imports() {
    let project = Sandbox::new();
    project.write("ledger.jsonl", FORMAT_1_FACTS);
    project.ok(&["import", "ledger.jsonl"]);
    holds_every_fact(&project);
}
