//! Secrets on their way into the ledger, and those that an earlier release let in.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::facts::hash;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

/// Put together here, so that no scanner takes it for real.
fn secret() -> String {
    ["q7Zr", "X2mK", "9vBn", "4TcW", "h8Ls", "1PdY"].concat()
}

fn check(project: &Sandbox, name: &str) -> Option<Value> {
    let checks: Vec<Value> =
        serde_json::from_str(&project.run(&["doctor", "--json"], "").stdout).unwrap();
    checks.into_iter().find(|check| check["name"] == name)
}

#[test]
fn no_way_in_stores_a_secret() {
    let (project, said) = (Sandbox::new(), format!("MAPS_KEY_ANDROID={}", secret()));
    let mut transcript = Transcript::claude("s1", &project.dir);
    let file = transcript.prompt(&said).reply(&said).compaction(&said).save(&project.home);
    project.ok(&["ingest"]);
    project.add(&["setup", &said, "--why", &said, "--cue", &said, "--rejected", &said]);
    project.sweep(&format!("state: {said}\nnext: {said}\nquestion: Keep {said} ?"));
    project.write("RESUME.md", project.read("RESUME.md") + &said);
    project.ok(&["resume"]);
    project.ok(&["session", "save", &said]);
    assert_eq!(project.files_holding(&secret()), [file]);
    assert_eq!(check(&project, "secrets"), None);
}

#[test]
fn decisions_about_tokens_stay_apart() {
    let project = Sandbox::new();
    let texts = ["Links take the token: teal-700", "Links take the token: teal-300"];
    assert_ne!(project.add(&["decision", texts[0]]), project.add(&["decision", texts[1]]));
    assert_has!(project.notepad(), texts[0], texts[1]);
}

#[test]
fn doctor_names_what_an_earlier_release_stored_and_its_mend_works() {
    let project = Sandbox::new();
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript
        .prompt("It fails with PLACE")
        .prompt("And PLACE too")
        .prompt("Go")
        .save(&project.home);
    project.ok(&["ingest"]);
    project.add(&["note", "This stays"]);
    // A message's hash does not cover its text.
    let sql = "UPDATE fact SET body = replace(body, 'PLACE', ?) WHERE type = 'message'";
    let database = rusqlite::Connection::open(project.database()).unwrap();
    database.execute(sql, [format!("Authorization: {}", secret())]).unwrap();
    drop(database);

    let request = project.ok(&["distill", "--dry-run", "s1"]);
    assert_has!(request, "It fails with Authorization: [redacted]");

    let found = check(&project, "secrets").unwrap();
    assert_eq!(found["status"], "warning");
    assert_has!(found["detail"], "2 places");
    let note = hash("item", &json!({"kind": "note", "text": "this stays"}));
    assert_lacks!(found, secret(), &note[..8]);
    let mend = found["mend"].as_str().unwrap().split('`').nth(3).unwrap();
    assert_has!(project.ok(&Vec::from_iter(mend.split(' ').skip(1))), "Erased 2 messages");
    assert!(project.files_holding(&secret()).is_empty());
    assert_eq!(check(&project, "secrets"), None);
}

#[test]
fn private_text_is_stored_nowhere() {
    let project = Sandbox::new();
    let said = "Draft the offer <private>for\nZebulon</private> today";
    let mut agent = Agent::new(&project, "s1");
    agent.turn(said, said);
    agent.compact(said);
    project.add(&["note", said, "--why", said]);
    assert_has!(project.ok(&["query", "offer"]), "Draft the offer [redacted] today");
    assert_eq!(project.files_holding("Zebulon"), [agent.transcript.save(&project.home)]);
}

#[test]
fn a_session_that_ran_switched_off_is_never_read() {
    for lost in [".local", ".claude/projects/*.ledger-off"] {
        let project = Sandbox::new();
        project.write(".git/ledger/config.toml", "archive = true");
        project.add(&["decision", "Queue events in Postgres"]);
        let mut agent = Agent::new(&project.with_env("LEDGER_OFF", "1"), "s1");
        assert_eq!(agent.start("startup"), "");
        agent.turn("Draft the offer for Zebulon", "Drafted for Zebulon.");
        let file = agent.transcript.save(&project.home);
        match lost {
            ".local" => std::fs::remove_dir_all(project.home.join(lost)).unwrap(),
            _ => std::fs::remove_file(file.with_extension("ledger-off")).unwrap(),
        }

        agent.project = project.in_session("s1");
        agent.start("resume");
        agent.turn("More for Zebulon", "Sent to Zebulon.");
        agent.compact("All about Zebulon.");
        project.ok(&["sessions"]);
        project.ok(&["ingest", file.to_str().unwrap()]);
        assert_eq!(project.files_holding("Zebulon"), [file]);
    }
}

#[test]
fn a_private_passage_may_span_the_entries_of_an_imported_file() {
    let project = Sandbox::new();
    let file = "- Never push\n\n<private>\n\n- Never name Zebulon\n\n</private>\n\n- Use tabs\n";
    project.write("AGENTS.md", file);
    project.ok(&["import", "AGENTS.md"]);
    let mut texts = project.each("text", &["query", "--all"]);
    texts.sort();
    assert_eq!(texts, ["Never push", "Use tabs"]);
}

#[test]
fn a_password_that_is_all_of_an_answer_is_not_stored() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Look at the database", "What is its password?");
    agent.turn("Tulipvq4100!", "Which branch?");
    agent.turn("release-2031", "Done.");
    assert_eq!(project.files_holding("Tulipvq"), [agent.transcript.save(&project.home)]);
    assert_has!(project.ok(&["export"]), "release-2031");
}

#[test]
fn a_fork_of_a_session_that_was_kept_out_is_kept_out_but_its_parent_and_siblings_are_not() {
    let project = Sandbox::new();
    let fork = |of: &Agent, project: &Sandbox, session: &str| {
        let mut agent = Agent::new(project, session);
        agent.transcript = of.transcript.fork(session);
        agent
    };
    let mut parent = Agent::new(&project, "parent");
    parent.turn("List the offers", "Listed.");
    let mut off = fork(&parent, &project.with_env("LEDGER_OFF", "1"), "off");
    off.turn("Draft the one for Zebulon", "Drafted for Zebulon.");
    let mut child = fork(&off, &project, "child");
    child.turn("Go on", "Sent to Zebulon.");
    child.compact("All about Zebulon.");
    fork(&parent, &project, "sibling").turn("Count them", "There are nine.");
    parent.turn("Sort them", "Sorted.");

    project.ok(&["ingest"]);
    assert_has!(project.ok(&["export"]), "Count them", "Sort them");
    let holding = project.files_holding("Zebulon");
    assert!(holding.iter().all(|file| file.extension().unwrap() == "jsonl"), "{holding:?}");
}

#[test]
fn a_fork_is_kept_out_however_its_original_was_marked() {
    for way in ["by a command", "with a subagent", "in a container"] {
        let project = Sandbox::new();
        let off = project.with_env("LEDGER_OFF", "1");
        Agent::new(&project, "a").transcript.prompt("List the offers").save(&project.home);
        let mut original = Agent::new(&off, "b");
        let file = original.transcript.prompt("Draft the one for Zebulon").save(&project.home);
        off.in_session("b").run(&["sql", "SELECT 1"], "");
        let marks = project.home.join(".local/share/ledger/kept-out");
        match way {
            "with a subagent" => {
                let mut task = Transcript::claude("b", &project.dir);
                task.user(json!("Look around"), json!({ "isSidechain": true, "agentId": "a1" }));
                project
                    .write(file.with_extension("").join("subagents/agent-a1.jsonl"), task.text());
                project.ok(&["ingest"]);
            }
            "in a container" => {
                original.send("Stop", json!({}));
                std::fs::remove_dir_all(&marks).unwrap();
                std::fs::create_dir(&marks).unwrap();
            }
            _ => {}
        }
        original.transcript.fork("c").prompt("Go on").save(&project.home);
        project.ok(&["ingest"]);
        let stored = project.ok(&["export"]);
        assert!(stored.contains("List the offers") && !stored.contains("Zebulon"), "{way}");
    }
}
