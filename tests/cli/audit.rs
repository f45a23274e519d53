use serde_json::{Value, json};

use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

const FLOATS: &str = "Never use floats for money.";

/// A rule, two files and a question. The first summary keeps the rule and one file, the second nothing.
fn billing(sandbox: &Sandbox) -> Transcript {
    let mut transcript = Transcript::claude("billing", &sandbox.dir);
    transcript.at("2026-03-01T09:00:00Z").tokens(150_000).prompt(&format!("Add refunds. {FLOATS}"));
    transcript.write("src/refunds.rs").write("src/money.rs");
    transcript.reply("Refunds are in. Should I drop the old invoices table?");
    transcript.compaction("Added `src/refunds.rs`.\n- Money must not be held in floats.");
    transcript.prompt("Run lint, then push").reply("Pushed.").compaction("Lint passes.");
    transcript
}

fn audit_of(sandbox: &Sandbox, transcript: &Transcript) -> Value {
    let file = sandbox.write(sandbox.home.join("elsewhere.jsonl"), transcript.text());
    sandbox.json(&["audit", "--transcript", file.to_str().unwrap()])
}

/// `text: verdict` for each unit of a kind at one compaction.
fn verdicts(report: &Value, compaction: usize, kind: &str) -> Vec<String> {
    let units = report["compactions"][compaction]["units"].as_array().unwrap().iter();
    let line = |unit: &Value| {
        format!("{}: {}", unit["text"].as_str().unwrap(), unit["verdict"].as_str().unwrap())
    };
    units.filter(|unit| unit["kind"] == kind).map(line).collect()
}

fn id_of(report: &Value, text: &str) -> String {
    let mut units = report["compactions"][0]["units"].as_array().unwrap().iter();
    units.find(|unit| unit["text"] == text).unwrap()["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_rule_survives_one_summary_and_falls_out_of_the_next() {
    let sandbox = Sandbox::new();
    let transcript = billing(&sandbox);
    let report = audit_of(&sandbox, &transcript);
    assert_eq!(verdicts(&report, 0, "instruction"), [format!("{FLOATS}: kept")]);
    assert_eq!(verdicts(&report, 1, "instruction"), [format!("{FLOATS}: lost")]);
    assert_eq!(verdicts(&report, 0, "file"), ["src/refunds.rs: kept", "src/money.rs: lost"]);
    assert_eq!(verdicts(&report, 1, "question"), ["Should I drop the old invoices table?: lost"]);

    let (first, last) = (&report["compactions"][0], &report["compactions"][1]);
    assert_eq!(first["units"][0]["evidence"], "Money must not be held in floats.");
    assert_eq!(first["units"][0]["line"], 1);
    assert_eq!(last["line"], transcript.line());
    assert_eq!((&last["trigger"], &last["tokens_before"]), (&json!("auto"), &json!(150_000)));
}

#[test]
fn the_report_gives_a_line_to_each_compaction_and_then_the_losses() {
    let sandbox = Sandbox::new();
    billing(&sandbox).save(&sandbox.home);
    insta::assert_snapshot!(sandbox.ok(&["audit"]));
}

#[test]
fn auditing_creates_nothing_and_its_ids_still_work() {
    let sandbox = Sandbox::new();
    let file = billing(&sandbox).save(&sandbox.home);
    let before = sandbox.snapshot();
    let report = sandbox.json(&["audit"]);
    assert_eq!(sandbox.json(&["audit", "--transcript", file.to_str().unwrap()]), report);
    assert_eq!(sandbox.snapshot(), before);

    sandbox.ok(&["pin", &id_of(&report, FLOATS)]);
    assert!(sandbox.notepad().contains("Never use floats for money"));
    let pinned = &sandbox.json(&["audit"])["compactions"][1]["units"][0];
    assert_eq!((&pinned["kind"], &pinned["verdict"]), (&json!("instruction"), &json!("lost")));
    assert_eq!(pinned.get("guess"), None);
}

#[test]
fn a_passing_remark_is_not_a_rule_and_a_correction_leaves_one() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("cache", &sandbox.dir);
    transcript.prompt("Use Redis for the cache").reply("Done.").compaction("Nothing.");
    transcript.prompt("That's fine for now").reply("Good.");
    transcript.prompt("Run lint, then push").reply("Pushed.");
    transcript.prompt("SQLite instead").reply("Switched.").compaction("Nothing.");
    let report = audit_of(&sandbox, &transcript);
    assert_eq!(verdicts(&report, 0, "instruction"), ["Use Redis for the cache: lost"]);
    assert_eq!(verdicts(&report, 1, "instruction"), ["SQLite instead: lost"]);
    assert_eq!(report["compactions"][1]["units"][0]["why"], "for the cache");
}

#[test]
fn a_rule_that_is_taken_back_and_given_again_binds() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("cache", &sandbox.dir);
    transcript.prompt("Use Redis").reply("Done.").prompt("SQLite instead").reply("Done.");
    transcript.prompt("Use Redis").reply("Done.").compaction("Nothing.");
    assert_eq!(verdicts(&audit_of(&sandbox, &transcript), 0, "instruction"), ["Use Redis: lost"]);
}

#[test]
fn turning_down_the_agents_proposal_ends_no_rule() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("cache", &sandbox.dir);
    transcript.prompt("Use pnpm. Add a cache.").reply("I would put the cache in Redis.");
    transcript.prompt("SQLite instead").reply("Done.").compaction("Nothing.");
    let found = verdicts(&audit_of(&sandbox, &transcript), 0, "instruction");
    assert_eq!(found, ["Use pnpm.: lost", "SQLite instead: lost"]);
}

#[test]
fn a_wrong_guess_is_deleted_with_one_command_and_stays_gone() {
    let sandbox = Sandbox::new();
    let mut transcript = billing(&sandbox);
    transcript.save(&sandbox.home);
    sandbox.ok(&["delete", &id_of(&sandbox.json(&["audit"]), FLOATS)]);
    transcript.prompt("Carry on").reply("Done.").compaction("Nothing.").save(&sandbox.home);
    let report = sandbox.json(&["audit"]);
    assert_eq!(report["compactions"].as_array().unwrap().len(), 3);
    assert!(!report.to_string().contains(FLOATS));
}

#[test]
fn swept_items_count_from_when_they_were_stated_until_they_end() {
    let sandbox = Sandbox::new();
    let agent = |time| sandbox.in_session("s").at(time);
    let mut transcript = Transcript::claude("s", &sandbox.dir);
    transcript.at("2026-03-01T09:00:00Z").prompt(FLOATS).reply("Noted.").compaction("Nothing.");
    transcript.at("2026-03-01T11:00:00Z").compaction("Events are queued in Postgres.");
    transcript.at("2026-03-01T13:00:00Z").compaction("Nothing.").save(&sandbox.home);
    agent("2026-03-01T10:00:00Z")
        .sweep("decision: Queue events in Postgres\nconstraint: No floats for money, use cents");
    let old = agent("2026-03-01T10:00:00Z").add(&["decision", "Queue events in Postgres"]);
    agent("2026-03-01T12:00:00Z").add(&["decision", "Queue in SQS", "--supersedes", &old]);
    sandbox.in_session("other").at("2026-03-01T10:00:00Z").add(&["fact", "Not this session's"]);

    let report = sandbox.json(&["audit"]);
    let rule = "No floats for money, use cents: lost";
    assert!(verdicts(&report, 0, "item").is_empty());
    assert_eq!(verdicts(&report, 1, "item"), ["Queue events in Postgres: kept", rule]);
    assert_eq!(verdicts(&report, 2, "item"), [rule, "Queue in SQS: lost"]);
    // The sweep restated the person's rule, which then counts once.
    assert_eq!(verdicts(&report, 0, "instruction").len(), 1);
    assert!(verdicts(&report, 1, "instruction").is_empty());
    let swept: Vec<_> = (0..3).map(|n| report["compactions"][n]["swept"].clone()).collect();
    assert_eq!(swept, [false, true, false]);
}

#[test]
fn an_encrypted_summary_loses_nothing_that_can_be_shown() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::codex("c", &sandbox.dir);
    transcript.prompt(FLOATS).write("src/money.rs").reply("Done.").compaction("");
    let report = audit_of(&sandbox, &transcript);
    assert_eq!(verdicts(&report, 0, "instruction"), [format!("{FLOATS}: kept")]);
    assert_eq!(verdicts(&report, 0, "file"), ["src/money.rs: unknown"]);
}

#[test]
fn a_file_that_the_client_put_back_is_kept_at_that_compaction_alone() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("s", &sandbox.dir);
    let restore = json!({"type": "compact_file_reference", "filename": sandbox.dir.join("a.rs")});
    transcript.prompt("go").write("a.rs").compaction("Nothing.");
    transcript.row(json!({"type": "attachment", "attachment": restore})).compaction("Nothing.");
    let report = audit_of(&sandbox, &transcript);
    assert_eq!(verdicts(&report, 0, "file"), ["a.rs: kept"]);
    assert_eq!(verdicts(&report, 1, "file"), ["a.rs: lost"]);
}

#[test]
fn a_terse_choice_comes_with_what_it_answered_and_a_menu_pick_is_no_instruction() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("s", &sandbox.dir);
    transcript.prompt("go").ask("Which queue?", &["Postgres", "SQS"], Some("SQS"));
    transcript.reply("Ways:\n\n1. Poll\n2. Listen for webhooks\n\nShall I poll?");
    transcript.prompt("no, the second").reply("Done.").compaction("Nothing.");
    let units = &audit_of(&sandbox, &transcript)["compactions"][0]["units"];
    assert_eq!(units[0]["why"], "in answer to: Listen for webhooks");
    assert_eq!(units.as_array().unwrap().len(), 1);
}

#[test]
fn an_id_names_one_compaction_or_one_session() {
    let sandbox = Sandbox::new();
    billing(&sandbox).save(&sandbox.home);
    Transcript::claude("other", &sandbox.dir).prompt("hi").compaction("Hi.").save(&sandbox.home);
    let count = |id: &str| sandbox.json(&["audit", id])["compactions"].as_array().unwrap().len();
    let report = sandbox.json(&["audit", "billing"]);
    assert_eq!((count("billing"), count(report["compactions"][1]["id"].as_str().unwrap())), (2, 1));
    assert!(sandbox.refused(&["audit", &id_of(&report, FLOATS)]).contains("names no compaction"));
}

#[test]
fn a_fork_answers_for_what_it_inherited_at_its_own_compactions() {
    let sandbox = Sandbox::new();
    let parent = billing(&sandbox);
    parent.save(&sandbox.home);
    parent.fork("fork").prompt("go").reply("Done.").compaction("Nothing.").save(&sandbox.home);
    let report = sandbox.json(&["audit"]);
    assert_eq!(report["compactions"].as_array().unwrap().len(), 3);
    assert_eq!(report["compactions"][2]["session"], "fork");
    assert_eq!(verdicts(&report, 2, "instruction"), [format!("{FLOATS}: lost")]);
}

#[test]
fn what_is_no_transcript_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "hello\n");
    assert!(
        sandbox.refused(&["audit", "--transcript", "notes.txt"]).contains("is not a transcript")
    );
    assert!(sandbox.refused(&["audit", "--transcript", "gone.jsonl"]).contains("there is no file"));
    assert!(sandbox.ok(&["audit"]).starts_with("No compactions"));
}

#[test]
fn a_weak_guess_that_the_first_summary_may_have_reworded_is_no_sure_loss() {
    let sandbox = Sandbox::new();
    let opinion = "Retries of the webhook should back off slowly";
    let summary = "The webhook work goes on.\nRetries now wait longer each time.";
    let mut transcript = Transcript::claude("s", &sandbox.dir);
    transcript.prompt(opinion).reply("Done.").compaction(summary).compaction(summary);
    let report = audit_of(&sandbox, &transcript);
    assert_eq!(verdicts(&report, 0, "instruction"), [format!("{opinion}: unknown")]);
    assert_eq!(verdicts(&report, 1, "instruction"), [format!("{opinion}: lost")]);
}

#[test]
fn a_long_session_is_reported_in_a_bounded_space_and_whole_in_json() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::claude("s", &sandbox.dir);
    for number in 0..30 {
        transcript
            .prompt("Add the next module")
            .write(&format!("m{number}.rs"))
            .compaction("Work.");
    }
    transcript.save(&sandbox.home);
    let report = sandbox.ok(&["audit"]);
    assert_has!(report, "18 earlier compactions", "12 compactions lost 30 files", "and 18 more");
    assert!(report.lines().count() < 40, "{report}");
    assert_eq!(sandbox.json(&["audit"])["compactions"].as_array().unwrap().len(), 30);
    let whole = sandbox.json(&["audit"])["compactions"][29].clone();
    assert_eq!(sandbox.json(&["audit", "--limit=1"])["compactions"], json!([whole]));
}
