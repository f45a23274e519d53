//! `forget`: what goes, what stays, and what is listed.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::facts::shared_rule;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

/// The search index shares a word's start with the word before it, and stems its end.
const WORD: &str = "zqxjkwvb";
const MIDDLE: &str = "xjkw";

fn assert_sound(project: &Sandbox) {
    assert_has!(project.run(&["doctor"], "").stdout, "hashes are sound");
}

fn holders(project: &Sandbox) -> Vec<PathBuf> {
    project.files_holding(MIDDLE)
}

#[test]
fn no_byte_of_an_item_is_left_anywhere() {
    let project = Sandbox::new().in_session("s1").at("2026-11-04T09:00:00Z");
    project.sweep(&format!("state: started\nconstraint: Never call {WORD}\n  why: first {WORD}\nnote: Other things stay"));
    let id = project.at("2026-11-05T09:00:00Z").add(&[
        "constraint",
        &format!("Never call {WORD}"),
        "--why",
        &WORD.repeat(2000),
    ]);
    let side = project.worktree("side");
    side.in_session("s2").sweep("state: elsewhere");
    let ledger = project.dir.join(".git/ledger");
    project.write(ledger.join("damaged/earlier/ledger.db"), WORD);
    // While another process has the ledger open, its log outlives each command.
    let open = rusqlite::Connection::open(project.database()).unwrap();
    open.execute_batch("SELECT * FROM fact").unwrap();
    project.add(&["constraint", &format!("Never call {WORD}"), "--why", &format!("last {WORD}")]);
    let before = format!("{:?}", holders(&project));
    assert_has!(before, "ledger.db\"", "db-wal", "2026-11-05.db", "side/RESUME.md", "notepad.md");

    let report = project.ok(&["forget", &id]);
    assert_has!(report, "Erased 1 item", "1 damaged database");
    assert_lacks!(report, WORD);
    assert_eq!(holders(&project), [] as [PathBuf; 0]);
    assert_eq!(project.each("text", &["query", "--all"]), ["Other things stay"]);
    assert_eq!(fs::read_dir(ledger.join("backups")).unwrap().count(), 1);
    assert_sound(&project);
    assert_has!(project.ok(&["forget", &id]), "nothing left");
}

#[test]
fn only_add_brings_an_item_back() {
    let project = Sandbox::new();
    let id = project.add(&["decision", "Use Redis", "--why", WORD]);
    project.write("old.jsonl", project.ok(&["export"]));
    project.ok(&["forget", &id]);

    project.ok(&["import", "old.jsonl"]);
    project.sweep("decision: use redis.");
    assert_eq!(project.json(&["query", "--all"]), json!([]));
    let again = project.json(&["add", "decision", "Use Redis"]);
    assert_eq!((&again["status"], &again["why"]), (&json!("active"), &json!("")));
}

#[test]
fn forgetting_a_successor_leaves_the_ledger_sound() {
    let project = Sandbox::new();
    let old = project.add(&["decision", "Use Redis"]);
    let new = project.add(&["decision", "Use Valkey", "--supersedes", &old]);
    project.add(&["decision", "Use SQLite", "--supersedes", &new]);
    project.ok(&["forget", &new]);
    assert_eq!(project.each("text", &["query"]), ["Use SQLite"]);
    assert_sound(&project);
}

#[test]
fn a_message_goes_with_its_guesses_and_its_other_copies_are_listed() {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript
        .prompt(&format!("Never deploy from {WORD} hosts"))
        .reply(&format!("I will never deploy from {WORD} hosts."));
    let file = transcript.prompt("thanks").save(&project.home);
    project.ok(&["ingest"]);
    project.ok(&["audit"]);
    let [prompt, reply] = ["prompt", "reply"]
        .map(|kind| project.each("id", &["query", WORD, "--kind", kind]).remove(0));

    let remains = &project.json(&["forget", &prompt])["remains"];
    assert_eq!((&remains["ids"], &remains["files"]), (&json!([reply]), &json!([file])));
    project.ok(&["forget", &reply]);
    project.ok(&["ingest"]);
    assert_eq!(holders(&project), [file]);
    assert_eq!(project.each("text", &["query"]), ["thanks"]);
    assert_sound(&project);
}

#[test]
fn the_last_reply_of_a_live_session_can_be_forgotten() {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("s1", &project.dir);
    let file = transcript.prompt("go").reply(&format!("Shall I use {WORD}?")).save(&project.home);
    project.ok(&["ingest"]);
    project.ok(&["questions"]);
    project.ok(&["forget", &project.each("id", &["query", WORD, "--kind", "reply"])[0]]);
    project.ok(&["ingest"]);
    assert_eq!(holders(&project), std::slice::from_ref(&file));
    transcript.prompt("no").save(&project.home);
    project.ok(&["ingest"]);
    assert_eq!(holders(&project), [file]);
}

#[test]
fn a_session_goes_whole_but_what_others_also_said_stays() {
    let project = Sandbox::new();
    let name = "5b1f7c2e-session";
    let mut transcript = Transcript::claude(name, &project.dir);
    transcript
        .prompt(&format!("Always ask {WORD}"))
        .write(&format!("src/{WORD}.rs"))
        .reply("Fine.")
        .compaction(WORD);
    let file = transcript.prompt("go").reply(&format!("Keep {WORD}?")).save(&project.home);
    project.ok(&["ingest"]);
    project.in_session(name).sweep(&format!(
        "state: at {WORD}\nnote: About {WORD}\ndecision: Use Redis\n  why: {WORD} said so"
    ));
    project.add(&["decision", "Use Redis"]);
    project.write("RESUME.md", project.read("RESUME.md") + "Ring the landlord\n");

    assert_has!(project.refused(&["forget", "5b1f7c2e"]), format!("name it in full: {name}"));
    assert_has!(project.ok(&["forget", name]), "1 item", "1 sweep", "of the session");
    project.ok(&["ingest"]);
    assert_eq!(holders(&project), [file]);
    assert!(!project.dir.join("RESUME.md").exists());
    assert_eq!(project.each("text", &["query", "--all"]), ["Ring the landlord", "Use Redis"]);
    assert_sound(&project);
}

#[test]
fn the_session_of_the_caller_is_never_what_is_forgotten() {
    let agent = Sandbox::new().in_session("s1");
    agent.sweep("note: One\nnote: Two");
    let before = agent.ok(&["export"]);
    for args in [
        &["forget"][..],
        &["forget", ""],
        &["forget", "--session", "s1"],
        &["forget", "--session", "s1", "--before", "today"],
    ] {
        agent.refused(args);
    }
    assert_eq!(agent.ok(&["export"]), before);
    agent.ok(&["forget", &agent.each("id", &["query", "one"])[0], "--session", "s1"]);
    assert_eq!(agent.each("text", &["query"]), ["Two"]);
}

#[test]
fn pruning_takes_old_messages_only_and_they_do_not_return() {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript
        .at("2026-01-10T09:00:00Z")
        .prompt(&format!("old {WORD}"))
        .reply("old reply")
        .compaction(WORD);
    let file = transcript.at("2026-11-04T09:00:00Z").prompt("new words").save(&project.home);
    project.at("2026-01-10T09:00:00Z").add(&["note", "An old item"]);

    assert_eq!(project.json(&["forget", "--before", "2026-06-01"])["messages"], 3);
    project.ok(&["ingest"]);
    assert_eq!(project.each("text", &["query", "--all"]), ["new words", "An old item"]);
    assert_eq!(holders(&project), [file]);
    assert_sound(&project);
}

#[test]
fn copies_in_a_sweeps_files_and_in_a_task_list_are_listed() {
    let project = Sandbox::new();
    let text = format!("Ask {WORD} first");
    let todos = json!({"todos": [{"content": text, "status": "pending"}]});
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript.prompt("go").tool("TodoWrite", todos, json!({})).reply("Done.").save(&project.home);
    let documents = [
        json!({"state": "begun", "files": [{"path": "a.rs", "status": "done", "note": text}]}),
        json!({"state": "begun", "read_first": [{"path": "a.rs", "why": text}]}),
    ];
    for (session, document) in ["s2", "s3"].into_iter().zip(documents) {
        project.in_session(session).sweep(&document.to_string());
    }
    let remains = &project.json(&["forget", &project.add(&["note", &text])])["remains"];
    assert_eq!(remains["ids"].as_array().unwrap().len(), 2);
    assert_eq!(remains["task_lists"], json!(["s1"]));
}

#[cfg(unix)]
#[test]
fn a_generated_file_that_could_not_be_rewritten_is_listed() {
    let project = Sandbox::new();
    let id = project.add(&["note", &format!("Ask {WORD} first")]);
    // Unlike a file's mode, this stops root too.
    let lock = project.dir.join(".git/ledger/views.lock");
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    let report = project.run(&["forget", &id], "").stdout;
    assert_has!(report, "from the ledger and its backups.", "notepad.md");

    fs::remove_dir(&lock).unwrap();
    assert_lacks!(project.ok(&["forget", &id]), "notepad.md");
    assert_eq!(holders(&project), [] as [PathBuf; 0]);
}

#[test]
fn a_date_after_tomorrow_is_refused_where_nobody_can_be_asked() {
    let project = Sandbox::new().at("2026-11-04T12:00:00Z");
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript.at("2026-11-04T09:00:00Z").prompt("some words").save(&project.home);
    assert_has!(project.refused(&["forget", "--before", "2062-01-01"]), "yet to come");
    assert_eq!(project.json(&["forget", "--before", "tomorrow"])["messages"], 1);
}

#[test]
fn what_a_mistyped_id_had_read_is_not_rolled_back() {
    for (args, stdin) in [
        (&["delete", "0123abcd"][..], ""),
        (&["add", "decision", "Use Redis", "--supersedes", "0123abcd"], ""),
        (&["sweep", "record"], "done: 0123abcd"),
    ] {
        let project = Sandbox::new();
        project.add(&["note", "There is a ledger"]);
        Transcript::claude("s1", &project.dir).prompt("some words").save(&project.home);
        assert_has!(project.run(args, stdin).refusal(), "nothing has the id");
        let ledger = rusqlite::Connection::open(project.database()).unwrap();
        let sql = "SELECT count(*) FROM fact WHERE type = 'message'";
        assert_eq!(ledger.query_row(sql, [], |row| row.get(0)), Ok(1), "{args:?}");
    }
}

#[test]
fn a_word_goes_even_while_the_index_is_halfway_through_a_merge() {
    let project = Sandbox::new();
    for (session, word) in [("s1", "aardwolfish"), ("s2", "zebra")] {
        let filler: String = (0..2500).map(|n| format!("w{session}x{n} ")).collect();
        let mut talk = Transcript::claude(session, &project.dir);
        talk.prompt(word).reply("Done.").prompt(&filler).save(&project.home);
        project.ok(&["ingest"]);
    }
    let id = &project.each("id", &["query", "aardwolfish"])[0];
    let one_page = "INSERT INTO message_search (message_search, rank) VALUES ('merge', -1)";
    rusqlite::Connection::open(project.database()).unwrap().execute_batch(one_page).unwrap();
    project.ok(&["forget", id]);
    assert!(!project.files_holding("aardwolf").contains(&project.database()));
}

#[test]
fn what_a_summariser_took_from_a_message_goes_with_it() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn(
        &format!("Fix the cache. Always sign in as {WORD}. We host on {WORD} boxes."),
        "Done.",
    );
    let block = format!(
        "constraint: Always sign in as {WORD}\ndecision: Host on {WORD} boxes\ndecision: Use Redis"
    );
    agent.compact(&format!("Work.\n<ledger>\n{block}\n</ledger>"));
    agent.turn("Go on", &format!("I could not sign in as {WORD}, though."));
    agent.turn("Thanks", "Fine.");
    let id = |kind| project.each("id", &["query", WORD, "--kind", kind]).remove(0);
    let summary = project.each("id", &["sql", "SELECT id FROM compactions"]).remove(0);
    let reply = id("reply");
    assert!(project.each("id", &["query", "--all", "--limit=99"]).contains(&id("prompt")));

    let report = project.json(&["forget", &id("prompt")]);
    assert_eq!(
        (&report["items"], &report["remains"]["ids"]),
        (&json!(2), &json!([summary, reply]))
    );
    assert_eq!(project.each("text", &["sql", "SELECT text FROM items"]), ["Use Redis"]);
    assert_lacks!(agent.compact("More work."), WORD);
    assert_eq!(project.json(&["forget", &summary, &reply])["items"], 1);
    assert_eq!(holders(&project), [agent.transcript.save(&project.home)]);
    assert_sound(&project);
}

#[test]
fn quotes_and_cues_are_exported_and_go_with_their_source() {
    for by_session in [false, true] {
        let project = Sandbox::new();
        let mut transcript = Transcript::claude("s1-of-two", &project.dir);
        let file = transcript.prompt(&format!("Ask {WORD}")).prompt("go").save(&project.home);
        project.ok(&["ingest"]);
        let export = project.ok(&["export"]);
        let line = export.lines().find(|line| line.contains(WORD)).unwrap();
        let prompt = serde_json::from_str::<Value>(line).unwrap()["id"].clone();
        project.add(&["constraint", "also by hand"]);
        let distilled = ["also by hand", "only found"].map(|text| {
            let sighting = json!({"via": "distill", "session": "s1-of-two", "message": prompt,
                "quote": format!("Ask {WORD}"), "cues": [format!("{WORD}s")]});
            shared_rule(text, sighting).1
        });
        let header = export.lines().next().unwrap();
        let found = project.write("found.jsonl", format!("{header}\n{}", distilled.concat()));
        project.ok(&["import", "found.jsonl"]);
        fs::remove_file(found).unwrap();
        assert_has!(project.ok(&["export"]), format!("\"quote\":\"Ask {WORD}"), format!("{WORD}s"));

        project.ok(&["forget", if by_session { "s1-of-two" } else { prompt.as_str().unwrap() }]);
        assert_eq!(project.each("text", &["sql", "SELECT text FROM items"]), ["also by hand"]);
        assert_eq!(holders(&project), [file]);
        assert_sound(&project);
    }
}

#[test]
fn no_table_keeps_a_forgotten_sessions_name() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, WORD);
    agent.start("startup");
    agent.transcript.write("src/a.rs");
    agent.turn("Never use floats", "Shall I round up?");
    agent.project.sweep("state: begun\ndecision: Use cents\nquestion: Keep the list?");
    agent.compact("Work.");
    agent.turn("Use dollars, not cents", "Done.");
    project.ok(&["audit"]);
    project.ok(&["forget", WORD]);
    let left = holders(&project);
    assert!(left.iter().all(|path| !path.starts_with(&project.dir)), "{left:?}");
}

#[test]
fn forgetting_a_session_lists_the_saved_files_that_hold_what_it_recorded() {
    for recorded in ["goal: onboard Dingocorp\nstate: begun", "note: The client is in Perth"] {
        let project = Sandbox::new();
        project.in_session("other").sweep("goal: tidy\nstate: halfway");
        project.in_session("other").ok(&["session", "save", "unrelated"]);
        project.in_session("s1").sweep(recorded);
        project.in_session("s1").ok(&["session", "save", "clients"]);
        let told = project.ok(&["forget", "s1"]);
        assert_has!(told, "clients");
        assert_lacks!(told, "unrelated");
    }
}
