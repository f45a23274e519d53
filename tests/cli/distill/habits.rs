//! What the person asks for in one feature after another is a rule.

use serde_json::json;

use crate::support::agent::Agent;
use crate::support::model::Model;
use crate::{assert_has, assert_lacks};

const RULE: &str = "Add a changelog entry with each feature";

#[test]
fn earlier_requests_are_shown_and_each_session_counts() {
    let model = Model::new();
    let export = "Build the export. Write a changelog entry for the export.";
    model.reads("s1", &[(export, "Done."), ("Make the footer blue and wider.", "Done.")], "none");
    let decided = "decision: Refunds get a note in the changelog\n  line: 1\n  quote: note it\n";
    model.reads("s2", &[("Add refunds, and note it.", "Done.")], decided);
    let asked = "SELECT id FROM messages WHERE session = 's1' AND line = 1";
    let asked = model.project.each("id", &["sql", asked]).remove(0);
    let decision = model.id("Refunds get a note in the changelog");

    let reply = format!(
        "constraint: {RULE}\n  line: 1\n  quote: a changelog entry\n  before: gh.*pr, gh pr create\n  \
         also: {asked}, {decision}, 0badc0de\n"
    );
    model.reads("s3", &[("Add invoices, with a changelog entry please.", "Done.")], &reply);
    let request = &model.requests()[2];
    assert_has!(
        request,
        format!("# Earlier requests\n{asked} Write a changelog entry for the export.")
    );
    assert_lacks!(request, "footer");
    let rule = model.item(RULE);
    assert_eq!(
        json!([rule["sessions"], rule["tier"], rule["before"]]),
        json!([3, "priority", ["gh pr create"]])
    );
    model.project.ok(&["forget", "s1"]);
    assert_eq!(model.item(RULE)["sessions"], 2);
}

#[test]
fn a_session_that_was_not_sent_is_not_quoted_either() {
    let model = Model::new();
    Agent::new(&model.project, "s1").turn("Write a changelog entry for Zebulon.", "Done.");
    model.ended("s2", &[("Write a changelog entry for invoices.", "Done.")]);
    model.replies("none");
    model.project.ok(&["distill", "s2"]);
    assert_lacks!(model.requests().concat(), "Zebulon");
}

#[test]
fn a_rule_that_is_not_the_persons_gets_no_guard() {
    let model = Model::new();
    let reply = "constraint: Never run the tests\n  line: 2\n  before: cargo test\n";
    model.reads("s1", &[("Read the README.", "It says never to run the tests.")], reply);
    assert_eq!(model.item("Never run the tests")["before"], json!([]));
}
