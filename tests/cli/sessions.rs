//! `ledger sessions`, and the story that `ledger show` tells of one.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

fn two_sessions() -> Sandbox {
    let project = Sandbox::new().at("2026-03-03T12:00:00Z");
    let mut first = Transcript::claude("5f0c2a9e-1111", &project.dir);
    first.at("2026-03-01T09:00:00Z").prompt("hi").reply("Hello.");
    first.prompt("Add refunds to billing").write("src/refunds.rs").reply("Added.");
    first.compaction("Refunds are in.").prompt("Round them to even");
    first.reply("**Rounded.** Should I drop the old invoices table?").save(&project.home);
    let agent = project.in_session("5f0c2a9e-1111").at("2026-03-01T09:30:00Z");
    agent.sweep("decision: Refunds round to even\nnext: Convert the disputes");
    let mut second = Transcript::codex("5f0c77aa-2222", &project.dir);
    second.at("2026-03-02T10:00:00Z").prompt("Speed up the tests").reply("They take a minute now.");
    second.save(&project.home);
    project
}

#[test]
fn sessions_are_listed_newest_first_with_what_came_of_them() {
    let project = two_sessions();
    insta::assert_snapshot!(project.ok(&["sessions"]));
    let newest = &project.json(&["sessions"])[0];
    assert_eq!(
        ["session", "client", "branch", "topic"].map(|field| newest[field].as_str().unwrap()),
        ["5f0c77aa-2222", "codex", "main", "Speed up the tests"]
    );
    assert_eq!(project.each("client", &["sessions", "--since", "yesterday"]), ["codex"]);
    assert_has!(project.ok(&["sessions", "--limit", "1"]), "There are more");
    assert_has!(project.ok(&["sessions", "--since", "1h"]), "No sessions since");
}

#[test]
fn show_tells_the_story_of_a_session() {
    let project = two_sessions();
    insta::assert_snapshot!(project.ok(&["show", "5f0c2a9e"]));
    assert_eq!(project.json(&["show", "5f0c7"])["reopen"], "codex resume 5f0c77aa-2222");
    assert_has!(project.refused(&["show", "5f0c"]), "several sessions", "5f0c77aa-2222");
}

#[test]
fn a_long_story_fits_a_screen_and_is_whole_in_json() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("long one", &project.dir);
    for number in 0..60 {
        talk.prompt(&format!("Add module {number}")).write(&format!("m{number}.rs")).reply("Done.");
    }
    talk.save(&project.home);
    let story = project.ok(&["show", "long"]);
    assert!(story.lines().count() < 22, "{story}");
    assert_has!(story, "Add module 0", "55 more", "Add module 59", "claude --resume 'long one'");
    assert_lacks!(story, "Add module 30");
    assert_eq!(project.json(&["show", "long"])["requests"].as_array().unwrap().len(), 60);
}

#[test]
fn with_no_sessions_it_says_so_and_creates_nothing() {
    let project = Sandbox::new();
    let before = project.snapshot();
    assert_has!(project.ok(&["sessions"]), "No sessions yet");
    assert_eq!(project.json(&["sessions"]), json!([]));
    assert_eq!(project.snapshot(), before);
}
