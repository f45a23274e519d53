//! `ledger rules`, and the rise of a rule that the person repeats.
#![cfg(unix)]

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::model::{CENTS, CENTS_RULE, Model};
use crate::{assert_has, assert_lacks};

const RULE: &str = "Keep money in whole cents";

fn say_again(model: &Model, session: &str) {
    let restated =
        format!("restated: {}\n  line: 1\n  quote: a float again? Cents!\n", model.id(RULE));
    let turn = ("Why is this a float again? Cents!", "Mended.");
    model.reads(
        session,
        &[turn, turn],
        &[restated.as_str(), &restated.replace("line: 1", "line: 3")].concat(),
    );
}

/// All that the hook prints when a new session starts.
fn start(model: &Model) -> String {
    Agent::new(&model.project, "new").send("SessionStart", json!({ "source": "startup" }))
}

#[test]
fn a_rule_said_in_two_sessions_rises_and_the_person_is_told_once() {
    let model = Model::new();
    model.reads("s1", &[CENTS], CENTS_RULE);
    assert_lacks!(start(&model), "now in Priority");

    say_again(&model, "s2");
    model.project.add(&["constraint", "Write tests first"]);
    let top = &model.project.json(&["rules"])[0];
    assert_eq!(
        [&top["text"], &top["tier"], &top["quote"]],
        [RULE, "priority", "Why is this a float again? Cents!"]
    );
    assert_eq!(top["sessions"], 2);
    assert_has!(
        model.project.ok(&["rules"]),
        "said in 2 sessions",
        "a float again",
        "added by you"
    );

    assert_has!(start(&model), "now in Priority", "ledger unpin");
    say_again(&model, "s3");
    let later = start(&model);
    assert_has!(later, RULE);
    assert_lacks!(later, "now in Priority");
}

#[test]
fn unpin_and_delete_undo_the_rise_for_good() {
    for undo in ["unpin", "delete"] {
        let model = Model::new();
        model.reads("s1", &[CENTS], CENTS_RULE);
        say_again(&model, "s2");
        model.project.ok(&[undo, &model.id(RULE)]);
        say_again(&model, "s3");
        model.reads("s4", &[CENTS], CENTS_RULE);
        assert_lacks!(start(&model), RULE);
        assert_eq!(model.project.ok(&["rules", "--markdown"]), "", "{undo}");
    }
}

#[test]
fn forgetting_one_of_the_two_sessions_leaves_the_rule_said_once() {
    for (forgotten, quote) in
        [("s1", "Why is this a float again? Cents!"), ("s2", "money stays in whole cents")]
    {
        let model = Model::new();
        model.reads("s1", &[CENTS], CENTS_RULE);
        say_again(&model, "s2");
        model.project.ok(&["forget", forgotten]);
        let rule = model.item(RULE);
        assert_eq!([&rule["tier"], &rule["quote"]], ["working", quote], "{forgotten}");
    }
}

#[test]
fn markdown_is_one_harmless_line_for_each_rule_in_priority() {
    let project = Sandbox::new();
    assert_has!(project.ok(&["rules"]), "No rules yet");
    project.add(&["constraint", "Only for today", "--tier", "working"]);
    for (args, line) in [
        (&["Use `a @b` in\ntests", "--scope", "api"][..], "- In api/: Use `a @b` in tests"),
        (&["Point to @AGENTS.md only"], "- Point to `@AGENTS.md` only"),
        (&["# No <!-- comments"], r"- \# No \<\!\-\- comments"),
    ] {
        project.add(&[&["constraint"], args].concat());
        assert!(
            project.ok(&["rules", "--markdown"]).lines().any(|printed| printed == line),
            "{line}"
        );
    }
    assert_eq!(project.ok(&["rules", "--markdown"]).lines().count(), 3);
}
