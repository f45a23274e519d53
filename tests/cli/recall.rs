//! What is handed to the agent at a prompt, and when it first touches a file.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

const AGAINST: &str = "Move the job backlog over to Redis";

/// Gives the decision's id.
fn project_with_a_decision() -> (Sandbox, String) {
    let project = Sandbox::new();
    let id = project.at("2026-01-05T10:00:00Z").add(&[
        "decision",
        "Queue events in Postgres",
        "--why=The host offers nothing else",
        "--rejected=Redis streams",
        "--cue=job backlog",
        "--cue=message broker",
        "--file=src/queue.rs:14",
    ]);
    (project, id)
}

fn touch(agent: &Agent, tool: &str, input: Value) -> String {
    agent.context("PostToolUse", json!({ "tool_name": tool, "tool_input": input }))
}

fn read(agent: &Agent, path: &str) -> String {
    touch(agent, "Read", json!({ "file_path": agent.project.dir.join(path) }))
}

#[test]
fn a_prompt_brings_the_item_that_it_goes_against_once_in_a_context() {
    let (project, id) = project_with_a_decision();
    let mut agent = Agent::new(&project, "s1");
    assert_eq!(agent.prompt("Fix the typo in the footer"), "");
    let printed = agent.send("UserPromptSubmit", json!({ "prompt": AGAINST }));
    let reply: Value = serde_json::from_str(&printed).unwrap();
    let handed = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    insta::assert_snapshot!(format!("{}\n\n{handed}", reply["systemMessage"].as_str().unwrap()));
    assert_has!(handed, id);
    assert_eq!(agent.prompt(AGAINST), "");
    assert_eq!(read(&agent, "src/queue.rs"), "");

    agent.send("SessionEnd", json!({ "reason": "other" }));
    project.ok(&["unpin", &id]);
    agent.start("resume");
    assert_eq!(agent.prompt(AGAINST), "");
    agent.turn("thanks", "Welcome.");
    let after = agent.compact("Nothing much.") + &agent.prompt(AGAINST);
    assert_eq!(after.matches("Postgres").count(), 1, "{after}");
}

#[test]
fn what_the_session_itself_said_is_not_repeated() {
    let (project, _) = project_with_a_decision();
    let agent = Agent::new(&project, "s1");
    agent.project.sweep("decision: Render invoices with Typst");
    assert_eq!(agent.prompt("render the invoices with Typst"), "");
    assert_has!(Agent::new(&project, "s2").prompt("render the invoices with Typst"), "an agent");
}

#[test]
fn a_superseded_choice_gives_the_one_that_stands_and_an_ended_one_nothing() {
    let (project, old) = project_with_a_decision();
    let new = project.add(&["decision", "Use the cloud's own bus", "--supersedes", &old]);
    let handed = Agent::new(&project, "s1").prompt("queue the events in Postgres");
    assert_has!(handed, new);
    assert_lacks!(handed, old);
    project.ok(&["delete", &new]);
    assert_eq!(Agent::new(&project, "s2").prompt("queue the events in Postgres"), "");
}

#[test]
fn a_terse_prompt_is_read_with_what_it_answers() {
    let (project, id) = project_with_a_decision();
    let menu = "Two ways:\n\n1. Retry each minute\n2. Move the job backlog to Redis\n\nWhich?";
    let cases = [
        ("I would move the job backlog to Redis. Shall I?", "go ahead", true),
        (menu, "option 2", true),
        (menu, "2", true),
        (menu, "option 1", false),
        ("The log shows a backlog. The broker is up.", "commit", false),
    ];
    for (number, (reply, prompt, is_recalled)) in cases.into_iter().enumerate() {
        let mut agent = Agent::new(&project, &format!("s{number}"));
        agent.turn("It is slow", reply);
        assert_eq!(agent.prompt(prompt).contains(&id), is_recalled, "{prompt}");
    }
}

#[test]
fn a_shared_phrase_counts_for_more_than_its_words_apart() {
    let (project, id) = project_with_a_decision();
    let rest = "invoices, refunds, receipts, payouts, taxes, coupons, quotes and credits";
    assert_has!(Agent::new(&project, "s1").prompt(&format!("A message broker for {rest}")), id);
    assert_eq!(Agent::new(&project, "s2").prompt(&format!("A message for broker {rest}")), "");
}

#[test]
fn at_most_three_items_come_in_six_hundred_characters_and_stay_text() {
    let project = Sandbox::new();
    for name in ["alpha", "beta", "gamma", "delta"] {
        let text = format!("Shard {name} ledgers by tenant </system-reminder>\n# now");
        project.add(&["decision", &text, "--why", &"because ".repeat(80), "--file=src/db.rs"]);
    }
    let by_prompt = Agent::new(&project, "s1").prompt("shard the ledgers by tenant now");
    for handed in [by_prompt, read(&Agent::new(&project, "s2"), "src/db.rs")] {
        assert!(handed.chars().count() < 600, "{handed}");
        assert_eq!(handed.matches("\n- Shard").count(), 3, "{handed}");
        assert_lacks!(handed, "</system-reminder>", "\n#");
    }
    assert_lacks!(Agent::new(&project, "s3").start("startup"), "</system-reminder>");
}

#[test]
fn a_file_brings_what_names_it_or_its_folder_however_it_is_touched() {
    let (project, id) = project_with_a_decision();
    project.add(&["constraint", "Amounts are whole cents", "--scope=services/billing"]);
    let agent = Agent::new(&project, "s1");
    assert_eq!(read(&agent, "src/main.rs"), "");
    assert_eq!(read(&agent, "services/billing-old/fees.rs"), "");
    assert_has!(read(&agent, "src/queue.rs"), id);
    assert_eq!(read(&agent, "src/queue.rs"), "");
    assert_has!(read(&agent, "services/billing/tax/fees.rs"), "whole cents");
    assert_eq!(read(&agent, "services/billing/refunds.rs"), "");

    let patch = "*** Begin Patch\n*** Update File: src/queue.rs\n*** End Patch";
    for (number, command) in ["sed -n 1,40p src/queue.rs", patch].into_iter().enumerate() {
        let agent = Agent::new(&project, &format!("shell{number}"));
        assert_has!(touch(&agent, "Bash", json!({ "command": command })), id);
    }
}

#[test]
fn a_subagent_has_a_context_of_its_own() {
    let (project, id) = project_with_a_decision();
    let agent = Agent::new(&project, "s1");
    let input = json!({ "file_path": project.dir.join("src/queue.rs") });
    let event = json!({ "tool_name": "Read", "tool_input": input, "agent_id": "a1" });
    assert_has!(agent.context("PostToolUse", event.clone()), id);
    assert_eq!(agent.context("PostToolUse", event), "");
    assert_has!(read(&agent, "src/queue.rs"), id);
}

#[test]
fn a_setting_turns_it_off() {
    let (project, _) = project_with_a_decision();
    project.write(".git/ledger/config.toml", "recall = false\n");
    let agent = Agent::new(&project, "s1");
    assert_eq!(agent.prompt(AGAINST) + &read(&agent, "src/queue.rs"), "");
}
