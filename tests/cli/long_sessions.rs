//! A long session is read a stretch at a time, and nothing that still binds is lost by that.

use proptest::prelude::*;

use crate::support::agent::Agent;
use crate::support::{Sandbox, seeded};
use crate::{assert_has, assert_lacks};

const PROMPTS: [&str; 8] = [
    "Add the next endpoint",
    "yes",
    "why?",
    "Never use floats for money",
    "Actually floats are fine for money now.",
    "Use Redis for the cache",
    "Do not use Redis for the cache",
    "keep the old table",
];
const REPLIES: [&str; 4] =
    ["Done.", "Should I drop the old table?", "Which cache do you want?", "The cache is Redis."];

fn guesses(project: &Sandbox) -> Vec<String> {
    let sql =
        "SELECT hex(hash), kind, status, confidence, line, ended_at, details, answer FROM guess
               ORDER BY kind, line, text";
    let ledger = rusqlite::Connection::open(project.database()).unwrap();
    let mut select = ledger.prepare(sql).unwrap();
    let cells = |row: &rusqlite::Row| {
        (0..8)
            .map(|cell| Ok(format!("{:?} ", row.get::<_, rusqlite::types::Value>(cell)?)))
            .collect()
    };
    select.query_map([], cells).unwrap().map(Result::unwrap).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(3) })]

    #[test]
    fn reading_in_steps_finds_what_reading_at_once_does(
        turns in prop::collection::vec((0..PROMPTS.len(), 0..REPLIES.len()), 120..160),
    ) {
        let (stepwise, at_once) = (Sandbox::new(), Sandbox::new());
        let mut agent = Agent::new(&stepwise, "s1");
        for step in turns.chunks(17) {
            for &(prompt, reply) in step {
                agent.transcript.prompt(PROMPTS[prompt]).reply(REPLIES[reply]);
            }
            stepwise.ok(&["ingest", agent.transcript.save(&stepwise.home).to_str().unwrap()]);
            stepwise.ok(&["questions"]);
        }
        at_once.ok(&["ingest", agent.transcript.save(&at_once.home).to_str().unwrap()]);
        at_once.ok(&["questions"]);
        prop_assert!(guesses(&at_once).len() > 20);
        prop_assert_eq!(guesses(&stepwise), guesses(&at_once));
    }
}

#[test]
fn the_first_turn_s_rule_and_file_come_back_and_a_late_correction_still_counts() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.transcript.at("2026-01-05T00:00:00Z");
    agent.transcript.prompt("Never touch the migrations folder.").write("src/first.rs");
    agent.turn("Never use floats for money.", "Noted.");
    for number in 0..700 {
        agent.transcript.prompt(&format!("Add endpoint {number}")).reply("Added.");
    }
    let gone = project.add(&["note", "Something to erase"]);
    project.ok(&["forget", &gone]);
    project.ok(&["questions"]);
    assert_has!(agent.compact("Work."), "migrations folder", "Never use floats", "src/first.rs");
    agent.turn("Actually floats are fine for money now.", "Understood.");
    let brief = agent.compact("Work.");
    assert_has!(brief, "migrations folder");
    assert_lacks!(brief, "Never use floats");
}

#[test]
fn a_quote_that_was_corrected_long_ago_stays_out() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Always use tabs for indentation.", "Noted.");
    agent.compact("Work.\n<ledger>\nconstraint: Always use tabs\n</ledger>");
    agent.turn("Never use tabs for indentation.", "Noted.");
    for number in 0..250 {
        agent.transcript.prompt(&format!("Add endpoint {number}")).reply("Added.");
    }
    let brief = agent.compact("Work.");
    assert_has!(brief, "Never use tabs");
    assert_lacks!(brief, "Always use tabs");
}
