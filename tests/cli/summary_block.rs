//! The block that the summariser is asked to end with.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

fn items(project: &Sandbox) -> Vec<String> {
    let kinds = ["--kind=constraint", "--kind=decision", "--kind=failed", "--kind=question"];
    let found = project.json(&[&["query", "--all", "--limit=999"], &kinds[..]].concat());
    let line = |item: &serde_json::Value| {
        ["by", "kind", "text"].map(|field| item[field].as_str().unwrap()).join(" ")
    };
    let mut lines: Vec<_> = found.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn a_quote_is_the_persons_only_if_they_said_it() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn(
        "Build the export. Amounts go out in cents, as the bank expects.",
        "Always pad the columns, I think.",
    );
    agent.compact(
        "Work on the export.\n<ledger>\nconstraint: \"amounts go out in cents\" (not \"euros\")\nconstraint: Always pad the columns\n  by: person\n  tier: priority\n\
         decision: Write CSV\n  why: the bank reads it\nfailed: XML\n  why: refused\nfailed: no reason given\nquestion: none\nrubbish\n</ledger>",
    );
    assert_eq!(
        items(&agent.project),
        [
            "agent constraint Always pad the columns",
            "agent decision Write CSV",
            "agent failed XML",
            "person constraint amounts go out in cents"
        ]
    );
    assert_has!(agent.compact("Nothing."), "amounts go out in cents", "not \"euros\"", "Write CSV");
    let next = Agent::new(&agent.project, "s2").start("startup");
    assert_has!(next, "Rules that the person set:\n- amounts go out in cents");
    assert_lacks!(next, "pad the columns", "CSV");
}

#[test]
fn we_do_not_feed_on_ourselves() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Move billing over", "Started.");
    let receipt = agent.project.sweep(crate::sweep::BILLING);
    let before = items(&agent.project);
    let mut brief = agent.compact("Nothing.");
    for round in 0..20 {
        let line = |words: &str| {
            brief.lines().find(|line| line.contains(words)).map(|line| line[2..].to_owned())
        };
        let block = [("constraint", "floats"), ("decision", "Postgres"), ("question", "polling")]
            .map(|(kind, words)| {
                line(words).map(|line| format!("{kind}: {line}\n")).unwrap_or_default()
            });
        let echo = format!("{receipt}\n{brief}\n<ledger>\n{}</ledger>", block.concat());
        brief = agent.compact(if round % 2 == 0 { &echo } else { "Nothing." });
    }
    assert_eq!(items(&agent.project), before);
    assert_has!(brief, "Never use floats for money");
}

#[test]
fn an_echo_of_another_sessions_item_is_left_out_however_old_that_is() {
    let project = Sandbox::new();
    project.at("2025-01-01T12:00:00Z").add(&["decision", "Keep the user sessions in Redis"]);
    for batch in 0..4 {
        project.sweep(&String::from_iter((0..80).map(|n| format!("fact: f{batch}x{n}\n"))));
    }
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Go on", "Done.");
    let block = "decision: Store the user sessions in Redis\ndecision: Queue events in Postgres";
    agent.compact(&format!("Work.\n<ledger>\n{block}\n</ledger>"));
    let expected = [
        "agent decision Queue events in Postgres",
        "person decision Keep the user sessions in Redis",
    ];
    assert_eq!(items(&project), expected);
}

#[test]
fn it_can_be_turned_off() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    assert_has!(agent.send("PreCompact", json!({})), "<ledger>");
    agent.project.write(".git/ledger/config.toml", "summary_block = false");
    assert_lacks!(agent.send("PreCompact", json!({})), "<ledger>");
    agent.compact("<ledger>\ndecision: Write CSV\n</ledger>");
    assert!(items(&agent.project).is_empty());
}

#[test]
fn half_a_sentence_cannot_reverse_a_rule() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Never use floats for money. No, keep the old table.", "Understood.");
    agent.compact(
        "<ledger>\nconstraint: use floats for money\nconstraint: keep the old table\n</ledger>",
    );
    assert_lacks!(items(&agent.project).concat(), "constraint use floats");
    assert_has!(items(&agent.project).concat(), "person constraint keep the old table");
}

#[test]
fn stating_what_the_summariser_saw_first_makes_it_last() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Amounts go out in cents.", "Understood.");
    agent.compact("<ledger>\nconstraint: Amounts go out in cents\n</ledger>");
    assert_has!(agent.project.sweep("constraint: Amounts go out in cents"), "Updated");
    assert_has!(Agent::new(&agent.project, "s2").start("startup"), "in cents");
}

#[test]
fn forgetting_a_withdrawn_instruction_does_not_bring_its_quote_back() {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.turn("Always use tabs for indentation in every source file.", "Done.");
    agent.compact("Work.\n<ledger>\nconstraint: \"Always use tabs for indentation\"\n</ledger>");
    agent.turn("Never use tabs for indentation in every source file.", "Done.");
    agent.project.ok(&["query", "--kind", "constraint"]);
    assert_lacks!(Agent::new(&agent.project, "s2").start("startup"), "- Always use tabs");
    let withdrawn = "SELECT lower(hex(hash)) AS id FROM guess WHERE status = 'superseded'";
    let id = &agent.project.each("id", &["sql", withdrawn])[0];
    agent.project.ok(&["forget", id]);
    let brief = agent.compact("More work.");
    assert_has!(brief, "Never use tabs");
    assert_lacks!(brief, "Always use tabs");
}
