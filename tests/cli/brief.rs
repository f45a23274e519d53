//! What the brief puts first, what it leaves out, and what it does when it cannot be whole.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

fn bury(project: &Sandbox, kind: &str) {
    let later: String = (0..200).map(|n| format!("{kind}: Module {n} gets a folder\n")).collect();
    project.sweep(&later);
}

#[test]
fn what_is_pinned_is_in_before_all_else() {
    let project = Sandbox::new();
    let ids = ["decision", "constraint"].map(|kind| project.add(&[kind, &format!("Old {kind}")]));
    bury(&project, "decision");
    bury(&project, "constraint");
    assert_lacks!(project.ok(&["brief", "--budget=400"]), "Old");
    project.ok(&["pin", &ids[0], &ids[1]]);
    assert_has!(project.ok(&["brief", "--budget=400"]), "Old decision", "Old constraint");
}

#[test]
fn a_rule_that_was_said_in_two_sessions_comes_before_newer_ones() {
    let project = Sandbox::new();
    for session in ["s1", "s2"] {
        project.in_session(session).sweep("constraint: Sign the commits\n  by: person");
    }
    let later = |n| format!("constraint: Module {n} gets a folder\n  by: person\n");
    project.sweep(&(0..200).map(later).collect::<String>());
    assert_has!(project.ok(&["brief", "--budget=300"]), "Sign the commits");
}

#[test]
fn what_the_work_touches_comes_before_what_is_newer() {
    let project = Sandbox::new();
    project.sweep(
        "decision: Keep retries synchronous\n  file: src/queue.rs
decision: Round refunds half to even\ndecision: Serve fonts ourselves",
    );
    bury(&project, "decision");
    project.sweep("goal: refunds\nstate: rounding is half done\nfile: src/queue.rs");
    let brief = project.ok(&["brief"]);
    assert_has!(brief, "retries", "half to even");
    assert_lacks!(brief, "fonts");
}

#[test]
fn a_rule_in_the_file_that_this_agent_reads_is_not_repeated() {
    let project = Sandbox::new();
    project
        .sweep("constraint: Keep money in cents\nconstraint: Squash commits\nconstraint: Use tabs");
    project.write("CLAUDE.md", "\u{feff}- keep money in **cents**.\r\n- Never squash commits\r\n");
    project.write("AGENTS.md", "Use tabs\n");
    let brief = Agent::new(&project, "s1").start("startup");
    assert_has!(brief, "Squash commits", "Use tabs");
    assert_lacks!(brief, "cents");
    project.write("CLAUDE.md", "@AGENTS.md\n");
    assert_lacks!(Agent::new(&project, "s2").start("startup"), "Use tabs");
}

#[test]
fn no_guess_is_shown_where_the_summariser_gave_its_block() {
    for (summary, has_guesses) in [("Work.", true), ("Work.\n<ledger>\n</ledger>", false)] {
        let mut agent = Agent::new(&Sandbox::new(), "s1");
        agent.turn("Never touch the migrations folder.", "Should we keep v1 or drop it?");
        agent.turn("Add the refunds endpoint", "Added.");
        let brief = agent.compact(summary);
        assert_eq!(brief.contains("migrations"), has_guesses, "{brief}");
        assert_eq!(brief.contains("keep v1"), has_guesses, "{brief}");
    }
}

#[test]
fn a_fragment_with_no_subject_and_a_doubtful_question_are_left_out() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("that one is odd", "Noted.");
    agent.turn("no, don't do that", "Stopped.");
    agent.turn("Add refunds", "Should I drop the old invoices table?");
    agent.turn("why?", "Nobody reads it.");
    assert_lacks!(agent.compact("Work."), "odd", "do that", "unanswered");
}

#[test]
fn after_a_session_that_nobody_swept_the_next_knows_what_was_being_done() {
    let project = Sandbox::new();
    project.at("2020-01-01T00:00:00Z").sweep("goal: fees\nstate: begun\nnext: Add the fee table");
    let mut agent = Agent::new(&project, "s1");
    agent.transcript.prompt("Move the refund handler to webhooks.").write("src/refunds.rs");
    agent.turn("go on", "Partial refunds still fail.");
    agent.send("SessionEnd", json!({ "reason": "other" }));
    let brief = Agent::new(&project, "s2").start("startup");
    assert_lacks!(brief, "fee table");
    for text in [brief, project.ok(&["resume"])] {
        assert_has!(text, "refund handler", "last words: \"Partial refunds", "src/refunds.rs");
    }
    project.ok(&["resume", "--close", "shipped"]);
    assert_eq!(Agent::new(&project, "s3").start("startup"), "");
}

#[test]
fn resume_shows_that_parallel_handoffs_exist() {
    let project = Sandbox::new();
    project.in_session("s1").sweep("goal: billing\nstate: half done");
    project.in_session("s2").sweep("goal: docs\nstate: outline");
    assert_has!(project.ok(&["resume"]), "RESUME - docs", "- billing - half done");
}

#[test]
fn a_brief_under_a_lock_says_what_is_missing_and_the_next_event_makes_up_for_it() {
    let project = Sandbox::new();
    project.add(&["constraint", "Sign the commits"]);
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Add the refunds endpoint", "Added.");
    agent.transcript.prompt("From now on never touch the migrations folder.");
    let other = rusqlite::Connection::open(project.database()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let brief = agent.compact("Work.");
    assert_has!(brief, "Sign the commits", "not in this record yet");
    assert_lacks!(brief, "refunds endpoint");
    assert_eq!(agent.prompt("go on"), "");
    drop(other);
    let later = agent.prompt("go on");
    assert_has!(later, "migrations folder");
    assert_lacks!(later, "Sign the commits");
    assert_eq!(agent.prompt("go on"), "");
}
