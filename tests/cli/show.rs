//! `ledger show`, for each thing that has an id.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

#[test]
fn an_item_comes_with_its_chain_its_reasons_and_its_history() {
    let project = Sandbox::new();
    let day = |day: u8| project.at(&format!("2026-11-0{day}T09:00:00Z"));
    let old = day(1).add(&["decision", "Queue in Redis", "--why", "It is fast"]);
    day(2).in_session("s1").add(&["decision", "Queue in Redis", "--why", "We run it already"]);
    let new = day(3).add(&[
        "decision",
        "Queue in Postgres",
        "--why",
        "No Redis there",
        "--supersedes",
        &old,
    ]);

    let text = project.ok(&["show", &old[..4]]).replace(&old, "OLD_____").replace(&new, "NEW_____");
    insta::assert_snapshot!(text);
    let shown = project.json(&["show", &old]);
    assert_eq!(
        (&shown["superseded_by"], &shown["chain"][1]["why"]),
        (&json!([new]), &json!("No Redis there"))
    );
    assert_eq!([&shown["history"][0]["kind"], &shown["history"][2]["kind"]], ["stated", "marked"]);
    assert_eq!(shown["history"][2]["status"], "superseded");
}

#[test]
fn two_live_successors_are_pointed_out() {
    let project = Sandbox::new();
    let old = project.add(&["decision", "Queue in Redis"]);
    let one = project.add(&["decision", "Queue in Postgres", "--supersedes", &old]);
    let other = project.add(&["decision", "Queue in Kafka", "--supersedes", &old]);
    assert_has!(project.ok(&["show", &one]), format!("{one} and {other} are live at once"));
    project.ok(&["delete", &other]);
    assert_lacks!(project.ok(&["show", &one]), "live at once");

    let merged = project.add(&["decision", "One queue", "--supersedes", &one]);
    assert_lacks!(project.ok(&["show", &merged]), "live at once");
}

#[test]
fn a_message_and_a_guess_come_with_the_exchange_around_them() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt("Far before").reply("Just before").prompt("Migrate the users");
    talk.reply("Migrated.\n\nShould I drop the legacy table?")
        .prompt("Now the docs")
        .reply("Just after");
    talk.prompt("Far after").save(&project.home);
    project.ok(&["ingest"]);
    for kind in ["reply", "question"] {
        let id = project.each("id", &["query", "legacy", "--kind", kind]).remove(0);
        let text = project.ok(&["show", &id]);
        assert_has!(
            text,
            "Just before",
            "  Migrated.\n\n  Should I drop the legacy table?",
            "Just after"
        );
        assert_lacks!(text, "Far");
        assert_eq!(project.json(&["show", &id])["kind"], kind);
    }
}

#[test]
fn a_sweep_shows_its_receipt_and_a_compaction_its_summary() {
    let project = Sandbox::new();
    let receipt =
        project.sweep("goal: billing\nnext: Finish disputes\ndecision: Queue in Postgres");
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.at("2020-01-01T00:00:00Z")
        .prompt("Go")
        .reply("Gone")
        .compaction("The work so far")
        .save(&project.home);
    project.ok(&["ingest"]);
    let ids = project.each("id", &["log"]);
    assert_has!(
        project.ok(&["show", &ids[0]]),
        receipt.lines().next().unwrap(),
        "Queue in Postgres"
    );
    assert_eq!(project.json(&["show", &ids[0]])["handoff"]["next"], "Finish disputes");
    assert_has!(
        project.ok(&["show", &ids[1]]),
        "The work so far",
        format!("ledger audit {}", ids[1])
    );
}

#[test]
fn a_bad_id_is_refused() {
    let project = Sandbox::new();
    assert_has!(project.refused(&["show", "abc"]), "four or more hex digits");
    assert_has!(project.refused(&["show", "abcd"]), "nothing has the id abcd");
}
