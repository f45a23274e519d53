//! The backlog: what gets into it, what closes a question, and what a person can do with one.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const DROP: &str = "Should I drop the old orders table?";
const STORE: &str = "Which store do you want for the cache?\n1. Redis\n2. SQLite";

/// Captures a session `s1` that opens with a request.
fn converse(sandbox: &Sandbox, script: impl FnOnce(&mut Transcript) -> &mut Transcript) {
    let mut transcript = Transcript::claude("s1", &sandbox.dir);
    script(transcript.prompt("Tidy up the schema"));
    sandbox.ok(&["ingest", transcript.save(&sandbox.home).to_str().unwrap()]);
}

fn after(script: impl FnOnce(&mut Transcript) -> &mut Transcript) -> Sandbox {
    let sandbox = Sandbox::new();
    converse(&sandbox, script);
    sandbox
}

fn open(sandbox: &Sandbox) -> Vec<String> {
    sandbox.each("text", &["questions"])
}

fn find(sandbox: &Sandbox, words: &str) -> Value {
    let all = sandbox.json(&["questions", "--all"]);
    let mut all = all.as_array().unwrap().iter();
    all.find(|question| question["text"].as_str().unwrap().contains(words)).unwrap().clone()
}

fn id(sandbox: &Sandbox, words: &str) -> String {
    find(sandbox, words)["id"].as_str().unwrap().to_owned()
}

#[test]
fn only_the_person_closes_a_question() {
    let sandbox = after(|t| {
        t.reply("Drop the old table?")
            .compaction("Yes. Drop the old table, then carry on.")
            .reply("I carried on with the indexes.")
            .prompt("looks good")
    });
    assert_eq!(open(&sandbox), ["Drop the old table?"]);
    assert_eq!(find(&sandbox, "Drop")["line"], 2);
}

#[test]
fn the_reply_that_answers_is_kept_even_turns_later() {
    let sandbox = after(|t| {
        t.reply(DROP)
            .prompt("Fix the README first")
            .reply("Fixed.")
            .prompt("yes")
            .reply("Good.")
            .prompt("Drop the orders table now")
    });
    let question = find(&sandbox, DROP);
    assert_eq!(question["status"], "answered");
    assert_eq!(question["answer"], "Drop the orders table now");
    assert_eq!(open(&sandbox), [""; 0]);
}

#[test]
fn a_yes_goes_to_the_question_in_hand() {
    let talked_over =
        after(|t| t.reply(DROP).prompt("why?").reply("Nothing reads it.").prompt("yes"));
    assert_eq!(find(&talked_over, DROP)["answer"], "yes");

    for later in ["Want me to export the table first?", "Should I drop the old users table?"] {
        let displaced = after(|t| t.reply(DROP).prompt("why?").reply(later).prompt("yes"));
        assert_eq!(open(&displaced), [DROP], "{later}");
    }
}

#[test]
fn a_question_passed_over_takes_no_answer_meant_for_another_matter() {
    let findings = "The nightly export skips archived customers, rounds invoice totals twice, \
                    and writes timestamps in local time.";
    let split = "Handle these on this branch or open separate tickets?";
    for (later, is_open) in [("Want me to fix the linter?", true), ("Shall I open tickets?", false)]
    {
        let sandbox = after(|t| {
            t.reply(&format!("{findings} {split}"))
                .prompt("also, CI is red")
                .reply(&format!("{findings} {later}"))
                .prompt("yes")
        });
        assert_eq!(open(&sandbox) == [split], is_open, "{later}");
    }
}

#[test]
fn the_question_tool_gives_options_and_outcome() {
    let sandbox = after(|t| {
        t.ask("Which region?", &["eu", "us"], Some("eu")).ask("Which tier?", &["free", "pro"], None)
    });
    assert_eq!(find(&sandbox, "region")["answer"], "eu");
    assert_eq!(open(&sandbox), ["Which tier?"]);
    assert_eq!(find(&sandbox, "tier")["options"], json!(["free", "pro"]));
}

#[test]
fn no_guess_closes_a_recorded_or_reopened_question() {
    let recorded = Sandbox::new();
    recorded.in_session("s1").sweep(&format!("question: {DROP}"));
    converse(&recorded, |t| t.reply(DROP).prompt("yes"));
    assert_eq!(open(&recorded), [DROP]);

    let reopened = after(|t| t.reply(DROP).prompt("yes"));
    reopened.ok(&["questions", "reopen", &id(&reopened, DROP)]);
    converse(&reopened, |t| t.reply(DROP).prompt("yes").reply("Done.").prompt("thanks"));
    assert_eq!(open(&reopened), [DROP]);
}

#[test]
fn the_list_folds_offers_and_repeats_and_json_does_not() {
    let sandbox = after(|t| {
        t.reply(STORE)
            .prompt("Fix the README")
            .reply("Fixed. Want me to commit?")
            .prompt("Update the changelog")
            .reply(STORE)
    });
    let list = sandbox.ok(&["questions"]);
    assert_has!(list, "1 open question\n", "2. SQLite", "2 times", "session s1", "1 passing offer");
    assert_lacks!(list, "commit");
    assert_has!(sandbox.ok(&["questions", "--all"]), "Want me to commit?");
    assert_eq!(open(&sandbox).len(), 3);

    sandbox.ok(&["questions", "answer", &id(&sandbox, "store"), "SQLite"]);
    assert_eq!(open(&sandbox), ["Want me to commit?"]);
}

#[test]
fn a_sweep_is_shown_what_to_settle_and_settles_it() {
    let sandbox = after(|t| {
        t.reply("Want me to commit?").prompt("Fix the README").reply(DROP).prompt("what is in it?")
    });
    let agent = sandbox.in_session("s1");
    let known = agent.ok(&["sweep", "begin"]);
    assert_has!(known, id(&sandbox, DROP), DROP);
    assert_lacks!(known, "Want me to commit?");
    agent.sweep(&format!("answered: {} Keep it", id(&sandbox, DROP)));
    assert_eq!(find(&sandbox, DROP)["answer"], "Keep it");
}

#[test]
fn a_swept_question_stands_for_the_guess_that_it_restates() {
    let sandbox = after(|t| t.reply(DROP));
    let swept = sandbox.in_session("s1").add(&["question", "Drop the orders table?"]);
    assert_has!(sandbox.ok(&["questions"]), "1 open question\n", swept);
    sandbox.ok(&["questions", "drop", &swept]);
    assert_eq!(open(&sandbox), [""; 0]);
}

#[test]
fn a_fork_shares_the_questions_that_it_inherits() {
    let sandbox = Sandbox::new();
    let mut parent = Transcript::claude("s1", &sandbox.dir);
    parent.prompt("Tidy up").reply(STORE).prompt("Fix the README").reply(DROP).prompt("why?");
    let mut fork = parent.fork("s2");
    fork.reply("Nothing reads it.").prompt("yes");
    for transcript in [parent, fork] {
        sandbox.ok(&["ingest", transcript.save(&sandbox.home).to_str().unwrap()]);
    }
    assert_eq!(sandbox.each("status", &["questions", "--all"]), ["open", "answered"]);
}

#[test]
fn the_past_is_listed_and_answered_with_no_ledger_yet() {
    let sandbox = Sandbox::new();
    Transcript::claude("s1", &sandbox.dir).prompt("Tidy up").reply(DROP).save(&sandbox.home);
    let question = id(&sandbox, DROP);
    assert!(!sandbox.database().exists());
    sandbox.ok(&["questions", "answer", &question, "No"]);
    assert_eq!(find(&sandbox, DROP)["answer"], "No");
}

#[test]
fn an_answer_can_be_recorded_as_a_decision() {
    let sandbox = Sandbox::new();
    let question = sandbox.add(&["question", "Keep the polling job?"]);
    assert_has!(sandbox.notepad(), "Pending: Keep the polling job?");
    let answered = sandbox.json(&["questions", "answer", &question, "No", "--decision"]);
    assert_eq!(
        (&answered[0]["status"], &answered[0]["answer"]),
        (&json!("answered"), &json!("No"))
    );
    assert_has!(sandbox.notepad(), "Keep the polling job? → No", question);
    assert_lacks!(sandbox.notepad(), "Pending");
}

#[test]
fn an_answer_waits_for_the_live_session_that_asked() {
    let sandbox = Sandbox::new();
    let (mut asker, other) = (Agent::new(&sandbox, "s1"), Agent::new(&sandbox, "s2"));
    asker.turn("Tidy up the schema", DROP);
    sandbox.ok(&["questions", "answer", &id(&sandbox, DROP), "Archive it first"]);
    let told = |agent: &Agent| agent.context("UserPromptSubmit", json!({ "prompt": "go on" }));
    assert_eq!(told(&other), "");
    assert_has!(told(&asker), DROP, "Archive it first");
    assert_eq!(told(&asker), "");
}

#[test]
fn a_stale_question_leaves_the_brief_and_stays_in_the_list() {
    let january = Sandbox::new().at("2026-01-01T09:00:00Z");
    january.add(&["question", DROP]);
    assert_has!(january.ok(&["brief"]), DROP);
    let february = january.at("2026-02-01T09:00:00Z");
    assert_lacks!(february.ok(&["brief"]), DROP);
    assert_eq!(open(&february), [DROP]);
}

#[test]
fn a_snoozed_question_comes_back_fresh_and_stale_ones_go_only_when_told() {
    let january = Sandbox::new().at("2026-01-01T09:00:00Z");
    let ids = ["Rename the crate?", "Move to arm64?"].map(|text| january.add(&["question", text]));
    january.ok(&["questions", "snooze", &ids[0], "4w"]);
    assert_eq!(open(&january), ["Move to arm64?"]);
    assert_has!(january.ok(&["questions"]), "1 snoozed");

    let february = january.at("2026-02-01T09:00:00Z");
    assert_has!(
        february.ok(&["questions"]),
        "2 open questions",
        "Untouched for 14 days: 1 of these."
    );
    assert_eq!(february.each("id", &["questions", "drop", "--stale"]), [ids[1].clone()]);
    assert_eq!(open(&february), ["Rename the crate?"]);
}

#[test]
fn several_ids_change_together_or_not_at_all() {
    let sandbox = Sandbox::new();
    let [a, b] = ["Rename it?", "Move it?"].map(|text| sandbox.add(&["question", text]));
    let note = sandbox.add(&["note", "Deploys are manual"]);
    for (args, fault) in [
        (&["drop", &a, &note][..], "not a question"),
        (&["drop", &a, "ffffffff"], "nothing has the id"),
        (&["answer", &a, " "], "is empty"),
        (&["answer", &a, "not", "yet"], "in quotes"),
        (&["snooze", &a, "soon"], "not a time"),
        (&["snooze", &a, "yesterday"], "has passed"),
        (&["snooze", &a, "2 weeks ago"], "has passed"),
        (&["review"], "needs a terminal"),
    ] {
        assert_has!(sandbox.refused(&[&["questions"], args].concat()), fault);
    }
    assert_eq!(open(&sandbox).len(), 2);
    assert_eq!(sandbox.each("answer", &["questions", "answer", &a, &b, "No"]), ["No", "No"]);
    assert_has!(sandbox.refused(&["questions", "drop", &a]), "already answered", "reopen");
}

#[test]
fn an_empty_backlog_names_the_next_step_and_creates_nothing() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    assert_has!(sandbox.ok(&["questions"]), "No open questions", "ledger add question");
    assert_has!(sandbox.ok(&["questions", "drop", "--stale"]), "No question is stale");
    assert_eq!(sandbox.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn review_walks_the_backlog_with_single_keys() {
    let sandbox = after(|t| t.reply(STORE).prompt("Fix the README").reply(DROP));
    let later = sandbox.at("2099-01-01T00:00:00Z");
    for text in ["Rename the crate?", "Move to arm64?", "Publish the docs?"] {
        later.add(&["question", text]);
    }
    let mut command = later.command(&["questions", "review"]);
    let terminal = std::process::Stdio::inherit;
    command.stdin(terminal()).stdout(terminal()).stderr(terminal());
    let mut review = rexpect::session::spawn_command(command, Some(30_000)).unwrap();
    let mut press = |prompt: &str, keys: &str| {
        let screen = review.exp_string(prompt).unwrap();
        review.send(keys).unwrap();
        review.flush().unwrap();
        screen
    };

    assert_has!(press("q quit", "d"), "Question 1 of 5", "Publish the docs?");
    press("q quit", "u");
    assert_has!(press("q quit", " "), "Publish the docs?");
    press("q quit", "s");
    press("q quit", "a");
    press("go back): ", "After 1.0\r");
    assert_has!(press("q quit", "n"), "Fix the README", DROP);
    assert_has!(press("q quit", "2"), "Tidy up the schema", "Fix the README", "2. SQLite");
    assert_has!(review.exp_eof().unwrap(), "Settled 4 questions; 1 still open.");

    assert_eq!(open(&later), ["Publish the docs?"]);
    assert_eq!(find(&later, "arm64")["status"], "snoozed");
    for (words, answer) in [("crate", "After 1.0"), (DROP, "No"), ("store", "SQLite")] {
        assert_eq!(find(&later, words)["answer"], answer);
    }
}

#[test]
fn the_stale_count_tells_listed_questions_from_folded_ones() {
    let sandbox = Sandbox::new().at("2026-03-01T10:00:00Z");
    sandbox.add(&["question", "Rename the crate?"]);
    let mut talk = Transcript::claude("s1", &sandbox.dir);
    talk.prompt("Fix the test").reply("Fixed. Want me to commit?").save(&sandbox.home);
    let list = sandbox.at("2027-03-01T10:00:00Z").ok(&["questions"]);
    assert_has!(list, "1 open question\n", "14 days: 1 of these, and 1 not shown.");
}

#[test]
fn a_guess_is_left_behind_once_the_talk_has_moved_on_and_a_recorded_question_never_is() {
    for (prompts, is_listed) in [(9, true), (10, false)] {
        let sandbox = after(|t| {
            (0..prompts)
                .fold(t.reply(DROP), |t, n| t.prompt(&format!("Rename helper {n}")).reply("Done."))
        });
        sandbox.in_session("s1").at("2020-01-01T00:00:00Z").add(&["question", "Rename the crate?"]);
        let (guess, count) = (find(&sandbox, DROP), 1 + usize::from(is_listed));
        assert_eq!((&guess["status"], &guess["listed"]), (&json!("open"), &json!(is_listed)));
        assert_eq!(find(&sandbox, "crate")["listed"], true);
        assert_eq!((open(&sandbox).len(), &sandbox.json(&[])["questions"]), (count, &json!(count)));
        assert_eq!(sandbox.in_session("s1").ok(&["brief"]).contains(DROP), is_listed);
    }
}

#[test]
fn work_in_other_sessions_leaves_a_guess_behind_only_once_its_own_is_over() {
    let sandbox = Sandbox::new().at("2026-03-01T12:00:00Z");
    converse(&sandbox, |t| t.at("2026-03-01T09:00:00Z").reply(DROP));
    let mut other = Transcript::claude("s2", &sandbox.dir);
    other.at("2026-03-01T10:00:00Z");
    for number in 0..30 {
        other.prompt(&format!("Rename helper {number}")).reply("Done.");
    }
    other.save(&sandbox.home);
    assert_eq!(open(&sandbox), [DROP]);
    assert_eq!(open(&sandbox.at("2099-01-01T00:00:00Z")), [""; 0]);
}

#[test]
fn a_guess_is_left_behind_once_its_work_is_merged() {
    let sandbox = Sandbox::new();
    sandbox.git(&["switch", "-qc", "schema"]);
    sandbox.write("schema.sql", "SELECT 1");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Tidy"]);
    let mut talk = Transcript::claude("s1", &sandbox.dir);
    let file = sandbox
        .write("../s1.jsonl", talk.prompt("Tidy").reply(DROP).text().replace("main", "schema"));
    sandbox.ok(&["ingest", file.to_str().unwrap()]);
    sandbox.git(&["switch", "-q", "main"]);
    assert_eq!(open(&sandbox), [DROP]);
    sandbox.git(&["merge", "-q", "--no-ff", "-m", "Merge", "schema"]);
    assert_eq!(open(&sandbox), [""; 0]);
    assert_has!(sandbox.ok(&["questions"]), "1 left behind");
}

#[test]
fn every_listed_question_makes_sense_alone() {
    let proposal = "The cache could move to SQLite. What do you think?";
    assert_eq!(open(&after(|t| t.reply(proposal))), [proposal]);
    for reply in ["What do you think?", "Renamed.\n\n(Do you prefer the old table name?)"] {
        assert_eq!(open(&after(|t| t.reply(reply))), [""; 0], "{reply}");
    }
    let numbered = Sandbox::new();
    numbered.sweep("question: Which store?\n  option: 1. Redis\n  option: 2) SQLite");
    assert_has!(numbered.ok(&["questions"]), " 1. Redis", " 2. SQLite");
    assert_lacks!(numbered.ok(&["questions"]), "1. 1.");
}
