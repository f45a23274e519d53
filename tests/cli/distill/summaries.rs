//! A model's verdicts on a compaction's summary.

use serde_json::{Value, json};

use crate::support::agent::Agent;
use crate::support::model::Model;
use crate::{assert_has, assert_lacks};

const SUMMARY: &str =
    "Fees were added.\n- Amounts are **integer** pennies.\n- Deploys go out weekly.";

const FINDINGS: &str = "constraint: Never use floats for money\n  line: 1\n  quote: no floats for money\n\
                        constraint: Deploy on Tuesdays only\n  line: 1\n  quote: deploy on Tuesdays\n  rejected: Fridays\n\
                        constraint: Write the changelog in British spelling\n  line: 1\n  \
                        quote: British spelling in the changelog\n";

/// An ended session with three rules and a compaction, and a model that judges it with `script`.
fn compacted(script: &str) -> Model {
    let model = Model::new();
    let mut agent = Agent::new(&model.project, "billing");
    let prompt =
        "Add fees: no floats for money, deploy on Tuesdays, British spelling in the changelog";
    agent.transcript.prompt(prompt).reply("Added.").compaction(SUMMARY);
    agent.send("SessionEnd", json!({ "reason": "other" }));
    model.project.write(model.file("findings"), FINDINGS);
    judges_with(&model, script);
    model
}

/// The first call reads the session, and every later one runs `script`.
fn judges_with(model: &Model, script: &str) {
    let first = r#"[ -e "$HOME/read" ] || { : >"$HOME/read"; cat "$HOME/findings"; exit; }"#;
    model.runs(&format!("{first}\n{script}"));
}

fn units(model: &Model) -> Vec<Value> {
    model.project.json(&["audit"])["compactions"][0]["units"].as_array().unwrap().clone()
}

fn verdicts(model: &Model) -> Vec<String> {
    let line = |unit: &Value| format!("{} {}", unit["verdict"], unit["judged_by"]).replace('"', "");
    units(model).iter().map(line).collect()
}

const GOOD_REPLY: &str = "cat <<'END'\n**1. Kept**: \"amounts are integer pennies\"\r\n\
                          2 partial: Deploys go out weekly\n3) LOST\n9 lost\nEND";

#[test]
fn its_verdicts_replace_those_of_the_words_and_are_paid_for_once() {
    let model = compacted(GOOD_REPLY);
    assert_has!(model.project.ok(&["distill", "--dry-run", "billing"]), "integer** pennies");
    assert_eq!(model.project.json(&["distill"])["sessions"], 1);
    assert_has!(
        model.requests()[1],
        "1. constraint: Never use floats for money (the person said: no floats",
        "2. constraint: Deploy on Tuesdays only (turned down: Fridays) (the person said: deploy"
    );

    assert_eq!(verdicts(&model), ["kept model", "partial model", "lost model"]);
    assert_eq!(units(&model)[0]["evidence"], "Amounts are **integer** pennies");
    let report = model.project.ok(&["audit"]);
    assert_has!(report, "1 compaction lost 1 instruction", "Partly kept: 1 instruction");
    assert_lacks!(report, "To check");

    assert_eq!(model.project.json(&["distill"])["sessions"], 0);
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn a_passage_that_is_not_in_the_summary_keeps_nothing() {
    let model =
        compacted("echo '1 kept: Money is never a float'; echo '2 kept: go'; echo '3 lost'");
    model.project.ok(&["distill"]);
    let judges: Vec<_> = units(&model).iter().map(|unit| unit["judged_by"].clone()).collect();
    assert_eq!(judges, ["words", "words", "model"]);
}

#[test]
fn what_was_over_by_then_is_no_loss() {
    let model = compacted("echo '1 over'; echo '2 over'; echo '3 lost'");
    model.project.ok(&["distill"]);
    assert_eq!(verdicts(&model), ["lost model"]);
}

#[test]
fn a_verdict_in_the_models_thinking_does_not_count() {
    let model = compacted("printf '<think>\\n1 lost\\n</think>\\n3 lost\\n'");
    model.project.ok(&["distill"]);
    let judges: Vec<_> = units(&model).iter().map(|unit| unit["judged_by"].clone()).collect();
    assert_eq!(judges, ["words", "words", "model"]);
}

#[test]
fn a_failed_call_is_made_again_without_reading_the_session_again() {
    let model = compacted("exit 1");
    assert_eq!(model.project.run(&["distill"], "").code, Some(1));
    judges_with(&model, GOOD_REPLY);
    model.project.ok(&["distill", "billing"]);
    assert_eq!(verdicts(&model), ["kept model", "partial model", "lost model"]);
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_reply_with_no_verdict_is_reported_and_leaves_the_words_to_judge() {
    let model = compacted("echo 'All fine!'");
    assert_has!(model.project.run(&["distill"], "").stderr, "gave no verdict", "distill billing");
    assert_has!(model.project.ok(&["audit"]), "No sure loss", "To check: 3 instructions");
    assert_eq!(model.project.json(&["distill"])["sessions"], 0);
}

#[test]
fn the_verdicts_go_with_their_session() {
    let model = compacted(GOOD_REPLY);
    model.project.ok(&["distill"]);
    let count = || model.project.json(&["sql", "SELECT count(*) AS n FROM judged_summary"]);
    assert_eq!(count(), json!([{ "n": 1 }]));
    model.project.ok(&["forget", "billing"]);
    assert_eq!(count(), json!([{ "n": 0 }]));
}
