//! What each released format stored still opens, whole. These fixtures are never made again.

use crate::assert_has;
use crate::support::Sandbox;

/// A ledger that release 0.1.0 wrote, with every type of fact, and its export.
const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.db");
const FORMAT_1_FACTS: &str = include_str!("../fixtures/format-1.jsonl");

fn holds_format_1(project: &Sandbox) {
    assert_eq!(project.ok(&["export"]), FORMAT_1_FACTS);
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

#[test]
fn a_ledger_of_format_1_opens() {
    let project = Sandbox::new();
    project.write(project.database(), FORMAT_1);
    holds_format_1(&project);
}

#[test]
fn an_export_of_format_1_imports() {
    let project = Sandbox::new();
    project.write("ledger.jsonl", FORMAT_1_FACTS);
    project.ok(&["import", "ledger.jsonl"]);
    holds_format_1(&project);
}
