//! A rule counts from its first saying.

#![cfg(unix)]

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::model::{Model, carry_on};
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
    assert_has!(roomy, "Rules that the person set, in an agent's words:", "Module 2");
    let tight = model.project.ok(&["brief", "--budget", &(roomy.len() - 40).to_string()]);
    assert_eq!(tight.matches("Keep commits off").count(), 5, "{tight}");
    assert_lacks!(tight, "Module 0");
}

#[test]
fn many_rules_push_out_what_is_old_but_not_the_last_sessions_request_or_question() {
    let model = Model::new();
    let project = &model.project;
    let asked = |question| format!("question: {question}\n  line: 2\n");
    model.reads("s1", &[("Add the refund rules.", "Added.")], &asked("Should refunds round up?"));
    project.add(&["failed", "Caching the rates", "--why=they go stale"]);
    let add_rules = |numbers: std::ops::Range<u32>| {
        for n in numbers {
            let why = format!("Team {n} owns it, and reviews each change to it in their own time");
            project.add(&["constraint", &format!("Leave module {n} alone"), "--why", &why]);
        }
    };
    let ends_with = |session, reply, findings: &str| {
        let mut agent = Agent::new(project, session);
        carry_on(&mut agent, &[("Print the monthly invoices as PDF.", reply)]);
        model.replies(findings);
        project.ok(&["distill"]);
    };
    let spare = ["They print now.", "Should refunds round up?", "Caching the rates"];

    ends_with("s2", "They print now.", &asked("A4 or Letter?"));
    add_rules(0..3);
    let short = brief(project);
    assert!(spare.iter().all(|line| short.contains(line)), "{short}");

    add_rules(3..30);
    let long = brief(project);
    assert_eq!(long.matches("Leave module").count(), 30, "{long}");
    assert_has!(long, "Print the monthly invoices", "A4 or Letter?", "- 1 more: ledger questions");
    assert!(!spare.iter().any(|line| long.contains(line)), "{long}");

    ends_with("s3", "Again.", "none");
    assert_has!(brief(project), "- 2 not shown: ledger questions");
}

#[test]
fn a_loss_that_only_words_show_is_not_stated_as_a_fact() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Never edit the generated client.", "Noted.");
    let summary = json!({ "agent_id": "a1", "agent_type": "", "last_assistant_message": "<summary>Fees were added.</summary>" });
    agent.send("PreCompact", json!({ "trigger": "auto" }));
    agent.send("SubagentStop", summary);
    let reply = agent.send("SessionStart", json!({ "source": "compact" }));
    assert_has!(reply, "the summary may have dropped 1 instruction; restored");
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
