//! The page that `audit --html` writes. `tests/page` checks how it behaves in a browser.

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/billing.jsonl");

fn page(sandbox: &Sandbox, args: &[&str]) -> String {
    assert_has!(
        sandbox.ok(&[&["audit", "--html", "audit.html"], args].concat()),
        "Wrote audit.html"
    );
    sandbox.read("audit.html")
}

#[test]
fn the_sample_loses_what_it_was_written_to_lose() {
    let sandbox = Sandbox::outside_git();
    assert_has!(
        page(&sandbox, &["--transcript", SAMPLE]),
        "<h1>3 compactions lost 2 files</h1>",
        "To check: 2 instructions and 1 question.",
        "A failed event is retried 3 times before it is parked</bdi>",
        "Kept 1 of 3 instructions, 0 of 1 question and 5 of 7 files",
    );
    let report = sandbox.ok(&["audit", "--transcript", SAMPLE]);
    assert_has!(report, "5 times", "3 times");
    assert!(report.lines().count() <= 24, "it must fit one screen:\n{report}");
}

#[test]
fn one_compaction_can_be_shown_alone() {
    let sandbox = Sandbox::outside_git();
    let report = sandbox.json(&["audit", "--transcript", SAMPLE]);
    let last = report["compactions"][2]["id"].as_str().unwrap();
    let page = page(&sandbox, &[last, "--transcript", SAMPLE]);
    assert_has!(page, "<h1>1 compaction lost 2 files", "To check: 2 instructions");
    assert_lacks!(page, "fell out at", "Staging");
}

#[test]
fn with_no_compactions_it_says_so() {
    let page = page(&Sandbox::new(), &[]);
    assert_has!(page, "<h1>No compactions yet</h1>");
    assert_lacks!(page, "<article");
}

#[test]
fn an_encrypted_summary_is_no_loss() {
    let sandbox = Sandbox::new();
    let mut rollout = Transcript::codex("one", &sandbox.dir);
    rollout.prompt("Add the hooks.").write("src/hooks.rs").reply("Added.").compaction("");
    let page = page(&sandbox, &["--transcript", rollout.save(&sandbox.home).to_str().unwrap()]);
    assert_has!(
        page,
        "No sure loss in 1 compaction</h1>",
        "Could not be checked: 1 file.",
        "The summary is encrypted"
    );
    assert_lacks!(page, "mark lost");
}

#[test]
fn sessions_are_added_up_and_the_latest_comes_first() {
    let sandbox = Sandbox::new();
    for (session, day) in [("earlier", 4), ("later", 5)] {
        let mut transcript = Transcript::claude(session, &sandbox.dir);
        transcript.at(&format!("2026-11-0{day}T09:00:00Z")).prompt("Add the module.");
        transcript.write(&format!("src/{session}.rs")).reply("Added.").compaction("Work went on.");
        transcript.save(&sandbox.home);
    }
    let page = page(&sandbox, &[]);
    assert_has!(
        page,
        "<h1>2 compactions lost 2 files</h1>",
        r##"href="#s2""##,
        "“Add the module.” on main"
    );
    assert!(page.find("later.rs").unwrap() < page.find("earlier.rs").unwrap());
}

#[test]
fn a_sweep_is_marked_where_it_happened() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("one", &sandbox.dir);
    transcript.at("2026-11-04T09:00:00Z").prompt("Which queue fits?").reply("Postgres.");
    transcript.at("2026-11-04T10:00:00Z").tokens(150_000).compaction("Work went on.");
    transcript.save(&sandbox.home);
    sandbox
        .in_session("one")
        .at("2026-11-04T09:30:00Z")
        .sweep("decision: Queue events in Postgres");
    assert_has!(
        page(&sandbox, &[]),
        "To check: 1 item.",
        "swept first",
        r#"class="sweep" x="50%""#
    );
}

#[test]
fn secrets_stay_out() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let mut transcript = Transcript::claude("one", &sandbox.dir);
    transcript.prompt(&format!("Always deploy with {token} from now on.")).reply("Noted.");
    transcript.compaction(&format!("Deploys use {token}."));
    let page = page(&sandbox, &["--transcript", transcript.save(&sandbox.home).to_str().unwrap()]);
    assert_has!(page, "Always deploy with", "Deploys use");
    assert_lacks!(page, token);
}

#[test]
fn only_a_page_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("audit.html", "an older page");
    assert_lacks!(page(&sandbox, &[]), "an older page");

    sandbox.write("session.jsonl", "{}");
    assert_has!(sandbox.refused(&["audit", "--html", "session.jsonl"]), "not an HTML file");
    assert_eq!(sandbox.read("session.jsonl"), "{}");
}
