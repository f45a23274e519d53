//! A rule counts from its first saying.

#![cfg(unix)]

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::model::Model;
use crate::{assert_has, assert_lacks};

const PROMPT: &str =
    "Add the fees. Never commit directly to main. The database is on the VM's host.";
const FOUND: &str = "constraint: Keep commits off the trunk\n  line: 1\n  quote: never commit directly to main\n\
    setup: Postgres runs on the host\n  line: 1\n  quote: the database is on the VM's host\n\
    constraint: Always pad the columns\n  line: 2\n";

fn brief(project: &Sandbox) -> String {
    Agent::new(project, "later").start("startup")
}

#[test]
fn it_is_in_the_next_brief_on_any_branch_and_not_as_the_persons_own_sentence() {
    let model = Model::new();
    model.project.add(&["constraint", "No floats"]);
    model.reads("s1", &[(PROMPT, "Added.")], FOUND);
    model.project.git(&["switch", "-c", "other"]);
    let handed = brief(&model.project);
    assert_has!(
        handed,
        "Rules that the person set, in an agent's words unless in quotes:",
        "- \"No floats\"",
        "- Keep commits off the trunk",
        "- Postgres runs on the host"
    );
    assert_lacks!(handed, "pad the columns");
    let recalled = Agent::new(&model.project, "s3").prompt("Put these commits on the trunk");
    assert_has!(recalled, "the person, in an agent's words");

    model.project.ok(&["pin", &model.id("Keep commits off the trunk")]);
    model.project.ok(&["unpin", &model.id("Keep commits off the trunk")]);
    assert_lacks!(brief(&model.project), "off the trunk");
}

#[test]
fn it_comes_before_decisions_that_are_only_recent() {
    let model = Model::new();
    let rules: String = (0..5)
        .map(|n| {
            format!(
                "constraint: Keep commits off main number {n}\n  line: 1\n  quote: never commit\n"
            )
        })
        .collect();
    model.reads("s1", &[(PROMPT, "Added.")], &rules);
    (0..3)
        .for_each(|n| drop(model.project.add(&["decision", &format!("Module {n} gets a folder")])));
    let roomy = model.project.ok(&["brief"]);
    assert_has!(roomy, "Module 2");
    let tight = model.project.ok(&["brief", "--budget", &(roomy.len() - 40).to_string()]);
    assert_eq!(tight.matches("Keep commits off").count(), 5, "{tight}");
    assert_lacks!(tight, "Module 0");
}

#[test]
fn what_the_summariser_took_down_for_one_task_does_not_follow_the_person() {
    let project = Sandbox::new();
    for session in ["s1", "s2"] {
        let mut agent = Agent::new(&project, session);
        agent.turn("Leave the footer for now.", "Left.");
        agent.transcript.ask("Files or folders?", &["Both kinds", "Files"], Some("Both kinds"));
        let block =
            "<ledger>\nfeedback: Leave the footer for now\nconstraint: Both kinds\n</ledger>";
        agent.compact(block);
        assert_has!(agent.compact("More work."), "Leave the footer", "Both kinds");
    }
    assert_lacks!(brief(&project), "- Leave the footer", "- Both kinds");
}
