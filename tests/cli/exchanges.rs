//! `ledger query` over conversation: what makes one row, and what the row shows.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

fn after(script: impl FnOnce(&mut Transcript) -> &mut Transcript) -> Sandbox {
    let project = Sandbox::new();
    script(&mut Transcript::claude("s1", &project.dir)).save(&project.home);
    project
}

#[test]
fn a_rejected_proposal_reads_as_rejected() {
    let project = after(|t| {
        t.prompt("Where should sessions live?").reply("I would keep sessions in Redis.");
        t.prompt("No, the host has none.").reply("Understood.")
    });
    assert_has!(
        project.ok(&["query", "sessions in redis"]),
        "on main · session s1",
        "you: Where should sessions live?",
        "agent: I would keep sessions in Redis.",
        "then you: No, the host has none."
    );
    let hits = project.json(&["query", "sessions in redis"]);
    assert_eq!(hits.as_array().unwrap().len(), 1);
    assert_eq!(hits[0]["exchange"][2]["text"], "No, the host has none.");
}

#[test]
fn words_that_a_prompt_and_its_reply_have_between_them_count_together() {
    let project = after(|t| {
        t.prompt("The export is slow").reply("An index was missing.");
        t.prompt("Rename export").reply("Done.").prompt("Drop index").reply("Gone.");
        t.prompt("Thanks").reply("Welcome.").prompt("Bye").reply("See you.")
    });
    let best = &project.json(&["query", "export index"])[0];
    assert_eq!(best["exchange"][0]["text"], "The export is slow");
}

#[test]
fn a_menu_answer_comes_with_its_question_in_one_row() {
    let project = after(|t| t.prompt("Set up").ask("Which region?", &["eu", "us"], Some("eu")));
    assert_eq!(project.each("id", &["query", "region"]).len(), 1);
    assert_has!(project.ok(&["query", "eu", "--by", "person"]), "you: eu (asked: Which region?)");
}

#[test]
fn what_only_a_summary_holds_is_found_until_it_is_forgotten() {
    let project = after(|t| t.prompt("Speed up").reply("Done.").compaction("We removed maxLanes."));
    let hit = &project.json(&["query", "maxLanes"])[0];
    assert_eq!(hit["kind"], "summary");
    assert_has!(project.ok(&["show", hit["id"].as_str().unwrap()]), "We removed maxLanes.");
    assert_eq!(project.each("kind", &["query"]), ["reply", "prompt"]);
    assert_eq!(project.each("kind", &["query", "--kind", "summary"]), ["summary"]);
    project.ok(&["ingest"]);
    project.ok(&["forget", hit["id"].as_str().unwrap()]);
    assert_eq!(project.json(&["query", "maxLanes"]), json!([]));
}

#[test]
fn a_pasted_log_sinks_below_what_somebody_wrote() {
    let log = "12:00:01 ERROR pool.rs:88 timeout id=7\n".repeat(8);
    let project = after(|t| {
        t.prompt("Why?").reply("The timeout came from a lock that was held for too long.");
        t.prompt(&log).reply("Looking.").prompt("Thanks").reply("Welcome.")
    });
    assert_eq!(project.each("kind", &["query", "timeout"]), ["reply", "prompt"]);
}

#[test]
fn asking_what_i_said_favours_the_person() {
    let project = after(|t| {
        t.prompt("Please keep the number of retries low in the payment worker").reply("Fine.");
        t.prompt("Status?").reply("Retries work.").prompt("Thanks").reply("Welcome.")
    });
    assert_eq!(project.each("kind", &["query", "retries"])[0], "reply");
    assert_eq!(project.each("kind", &["query", "what did I say about retries?"])[0], "prompt");
    assert_lacks!(project.ok(&["query", "what did I say about retries?"]), "Nothing found");
}

#[test]
fn the_same_words_in_many_sessions_are_one_row() {
    let project = Sandbox::new();
    for session in ["s1", "s2", "s3"] {
        let mut talk = Transcript::claude(session, &project.dir);
        talk.prompt("Never use floats for money.").reply("Understood.").save(&project.home);
    }
    assert_eq!(project.each("id", &["query", "floats"]).len(), 1);
    assert_has!(project.ok(&["query", "floats"]), "and 2 more");
    let rules = project.json(&["query", "--kind", "constraint"]);
    assert_eq!((rules.as_array().unwrap().len(), &rules[0]["sessions"]), (1, &json!(3)));
}

#[test]
fn all_projects_searches_every_ledger_and_passes_over_a_broken_one() {
    let here = Sandbox::new();
    let [there, broken] = ["../shop", "../broken"].map(|dir| here.in_dir(dir));
    for project in [&there, &broken] {
        project.git_init();
        project.add(&["decision", "Queue events in Postgres"]);
    }
    here.add(&["note", "Postgres is version 16"]);
    broken
        .write(broken.database(), "not a database, though long enough to be read as one".repeat(9));

    assert_eq!(here.each("text", &["query", "queue postgres"]).len(), 1);
    let projects = here.each("project", &["query", "queue postgres", "--all-projects"]);
    assert_eq!(projects, [&there, &here].map(|project| project.dir.display().to_string()));
    let output = here.run(&["query", "queue", "--all-projects"], "");
    assert_has!(output.stderr, "warning");
    assert_has!(output.success(), "in ~/shop");
}

#[test]
fn a_turn_that_was_undone_is_found_only_with_all() {
    let project = after(|t| {
        t.user(json!("Add the cache"), json!({"parentUuid": null})).reply("Added.");
        t.user(json!("Move it to Redis"), json!({"parentUuid": "s1-2"})).reply("Moved.");
        t.user(json!("Move it to SQLite"), json!({"parentUuid": "s1-2"})).reply("Moved.")
    });
    assert_has!(project.ok(&["query", "redis"]), "Nothing found", "add --all");
    assert_has!(project.ok(&["query", "redis", "--all"]), "undone", "Move it to Redis");
    assert_has!(project.ok(&["query", "cache"]), "then you: Move it to SQLite");
}

#[test]
fn an_approved_plan_is_found_as_the_agents_words() {
    let plan = json!({"plan": "# Move the queue\nDrain the outbox first."});
    let project =
        after(|t| t.prompt("Plan it").tool("ExitPlanMode", plan.clone(), plan).reply("Done."));
    assert_has!(project.ok(&["query", "outbox"]), "approved plan: # Move the queue");
    assert_eq!(project.json(&["query", "outbox", "--by", "person"]), json!([]));
}
