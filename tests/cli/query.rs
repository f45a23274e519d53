//! `ledger query`: what is found, in what order, and what is said when nothing is.

use proptest::prelude::*;
use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded};
use crate::{assert_has, assert_lacks};

#[track_caller]
fn texts(project: &Sandbox, args: &[&str]) -> Vec<String> {
    project.each("text", &[&["query"], args].concat())
}

fn with_notes(notes: &[&str]) -> Sandbox {
    let project = Sandbox::new();
    let items: Vec<_> = notes.iter().map(|text| json!({"kind": "note", "text": text})).collect();
    project.sweep(&json!({ "items": items }).to_string());
    project
}

fn ingest(project: &Sandbox, transcript: &Transcript) {
    transcript.save(&project.home);
    project.ok(&["ingest"]);
}

#[test]
fn a_plain_question_finds_the_decision_before_the_chatter() {
    let project = Sandbox::new();
    let id = project.at("2026-11-04T09:00:00Z").add(&[
        "decision",
        "Queue events in Postgres",
        "--why",
        "The host offers no Redis",
    ]);
    let mut talk = Transcript::claude("s1", &project.dir);
    for number in 0..12 {
        talk.prompt(&format!("why did we drop redis {number}")).reply("It costs too much.");
    }
    ingest(&project, &talk);

    let kinds = project.each("kind", &["query", "why", "did", "we", "drop", "redis"]);
    assert_eq!((kinds.len(), &kinds[..2]), (10, &["decision".to_owned(), "prompt".to_owned()][..]));
    assert_has!(
        project.ok(&["query", "why did we drop redis?"]),
        format!(
            "{id} 2026-11-04 decision: Queue events in Postgres\n         why: The host offers no Redis\n"
        ),
        "There are more"
    );
    let coloured = project.with_env("CLICOLOR_FORCE", "1").ok(&["query", "redis"]);
    assert_has!(coloured, "no \u{1b}[1mRedis\u{1b}[0m");
}

#[test]
fn items_that_barely_match_do_not_crowd_out_the_message_that_does() {
    let notes: Vec<_> = (0..15).map(|number| format!("Cache number {number}")).collect();
    let project = with_notes(&notes.iter().map(String::as_str).collect::<Vec<_>>());
    ingest(
        &project,
        Transcript::claude("s1", &project.dir).prompt("The cache stampede was a jitter bug"),
    );
    assert_eq!(project.each("kind", &["query", "cache stampede jitter"])[0], "prompt");
}

#[test]
fn search_text_is_not_syntax_and_the_literal_match_comes_first() {
    let cases = [
        ("don't", "We don't retry"),
        ("src/a.rs", "Edit src/a.rs by hand"),
        ("foo-bar", "The foo-bar flag stays on in every build"),
        ("C++", "The parser is in C++"),
        ("C#", "The client is in C#"),
        ("a:b", "Keys look like a:b in the store"),
        ("\"", "Strings end with \" here"),
        ("NOT", "Columns are NOT NULL"),
        ("AND", "Flags are joined with AND"),
        ("*", "Never select * from users"),
        ("->", "Arrows -> everywhere"),
        ("%", "Half is 50%"),
        ("NEAR(x", "Write NEAR(x y) there"),
    ];
    let decoys = ["C", "a b", "foo bar", "src/b.rs", "Don Quixote"];
    let project = with_notes(&[&cases.map(|(_, text)| text)[..], &decoys].concat());
    for (typed, text) in cases {
        let hits = project.run(&["query", "--json", "--", typed], "").success();
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&hits).unwrap()[0]["text"],
            text,
            "{typed}"
        );
    }
    assert_eq!(texts(&project, &["C++"]).len(), 1);
    assert_eq!(texts(&project, &["\""]).len(), 1);

    ingest(&project, Transcript::claude("s1", &project.dir).prompt("Is it a => b?").reply("No."));
    assert_eq!(texts(&project, &["=>"]), ["Is it a => b?"]);
}

#[test]
fn words_are_found_in_their_other_spellings() {
    let project = with_notes(&[
        "Call parseConfig once",
        "Caching is off at the Café",
        "We run PostgreSQL on github",
        "缓存改用redis实现",
        "キャッシュは無効です",
        "Redirect to the login page",
        "Authentication is in src/billing/hooks.rs",
    ]);
    for (typed, start) in [
        ("parse_config", "Call"),
        ("parseconfig", "Call"),
        ("config", "Call"),
        ("caches", "Caching"),
        ("CAFE", "Caching"),
        ("postgresql", "We run"),
        ("postgres", "We run"),
        ("GitHub", "We run"),
        ("缓存", "缓存"),
        ("redis", "缓存"),
        ("缓", "缓存"),
        ("现", "缓存"),
        ("为什么改用缓存？", "缓存"),
        ("無効", "キャッシュ"),
        ("auth", "Authentication"),
        ("hooks.rs", "Authentication"),
        ("lib/billing", "Authentication"),
    ] {
        let found = texts(&project, &[typed]);
        assert!(found.len() == 1 && found[0].starts_with(start), "{typed} found {found:?}");
    }
}

#[test]
fn quoted_words_must_occur_in_that_order() {
    let project = with_notes(&[
        "Workers run out of memory",
        "Memory is out of scope",
        "The build is out of memory",
    ]);
    assert_eq!(texts(&project, &["out of memory"]).len(), 3);
    assert_eq!(
        texts(&project, &["\"out of memory\" workers"]),
        ["Workers run out of memory", "The build is out of memory"]
    );
    assert_has!(project.ok(&["query", "\"memory workers\""]), "without the quotes");
}

#[test]
fn a_superseded_decision_leads_to_the_current_one() {
    let project = Sandbox::new();
    let first = project.at("2026-01-01T00:00:00Z").add(&["decision", "Queue in Redis"]);
    let second = project.at("2026-02-01T00:00:00Z").add(&[
        "decision",
        "Queue in Kafka",
        "--supersedes",
        &first,
    ]);
    let third = project.at("2026-03-01T00:00:00Z").add(&[
        "decision",
        "Poll a table",
        "--supersedes",
        &second,
    ]);

    assert_eq!(texts(&project, &["redis"]), ["Poll a table"]);
    assert_eq!(texts(&project, &["queue", "--since", "2026-02-15"]), ["Poll a table"]);
    assert_eq!(texts(&project, &["redis", "--kind", "note"]), [""; 0]);
    assert_eq!(texts(&project, &[]), ["Poll a table"]);
    assert_has!(project.ok(&["query", "redis"]), format!("superseded {first}: Queue in Redis"));

    let all = project.json(&["query", "redis", "--all"]);
    assert_eq!(
        (&all[0]["id"], &all[1]["status"], &all[1]["superseded_by"]),
        (&json!(third), &json!("superseded"), &json!([third]))
    );
    assert_has!(project.ok(&["query", "redis", "--all"]), "decision (superseded): Queue in Redis");
}

#[test]
fn ended_items_need_all() {
    let project = Sandbox::new();
    let question = project.add(&["question", "Keep the polling job?"]);
    project.ok(&["questions", "answer", &question, "Until December"]);
    assert_eq!(texts(&project, &["polling"]), [""; 0]);
    assert_has!(project.ok(&["query", "polling"]), "add --all");
    assert_eq!(texts(&project, &["december", "--all"]), ["Keep the polling job?"]);
}

#[test]
fn filters_hold_with_words_and_without() {
    let project = Sandbox::new();
    let early = project.at("2026-01-01T00:00:00Z").in_session("aaaa-1");
    early.sweep("decision: Billing retries\n  files: src/billing/hooks.rs:14\nconstraint: Billing in cents\n  scope: src/billing");
    project.git(&["switch", "-qc", "topic"]);
    project.at("2026-03-01T00:00:00Z").add(&["failed", "Billing by cron", "--why", "Too slow"]);
    let mut talk = Transcript::claude("bbbb-2", &project.dir);
    talk.at("2026-02-01T00:00:00Z")
        .prompt("Fix billing")
        .write("src/billing/hooks.rs")
        .reply("Billing is fixed.");
    ingest(&project, talk.prompt("Thanks for billing"));

    let now = project.at("2026-03-02T00:00:00Z").in_session("another");
    for (filter, expected) in [
        (&["--kind", "Failed"][..], &["Billing by cron"][..]),
        (&["--kind", "decision,reply"], &["Billing is fixed.", "Billing retries"]),
        (&["--by", "person", "--session", "bbbb"], &["Fix billing", "Thanks for billing"]),
        (&["--by", "Agent", "--session", "bbbb"], &["Billing is fixed."]),
        (&["--since", "2w"], &["Billing by cron"]),
        (&["--branch", "topic"], &["Billing by cron"]),
        (&["--session", "aaaa"], &["Billing in cents", "Billing retries"]),
        (&["--session", "bbbb-2", "--kind", "prompt"], &["Fix billing", "Thanks for billing"]),
        (
            &["--file", "./src/billing/hooks.rs", "--kind", "constraint,decision,prompt"],
            &["Billing in cents", "Billing retries", "Fix billing"],
        ),
        (&["--file", "src/billing/", "--kind", "prompt"], &["Fix billing"]),
        (&["--file", "src/billing2/hooks.rs"], &[]),
    ] {
        for words in [&["billing"][..], &[]] {
            let mut found = texts(&now, &[words, filter].concat());
            found.sort();
            assert_eq!(found, expected, "{words:?} {filter:?}");
        }
    }
    assert_eq!(
        texts(&now, &["--limit", "3"]),
        ["Billing by cron", "Thanks for billing", "Billing is fixed."]
    );
    assert_has!(now.ok(&["query", "cron", "--kind", "note"]), "Without the filters");
}

#[test]
fn a_rare_word_or_a_rare_pair_is_found_under_thousands_of_common_ones() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt("alpha beta").prompt("beta zebra").prompt("a zebra");
    for number in 0..1600 {
        talk.prompt(&format!("alpha {number}")).reply(&format!("beta {number}")).prompt("ok");
    }
    ingest(&project, &talk);
    assert_eq!(texts(&project, &["beta alpha"])[0], "alpha beta");
    assert_eq!(texts(&project, &["zebra beta"])[..2], ["beta zebra", "a zebra"]);
    assert_eq!(texts(&project, &["alpha", "--limit=9999"]).len(), 1601);
}

#[test]
fn transcripts_are_searched_before_there_is_a_ledger_and_nothing_is_created() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt("Move the queue to Postgres")
        .reply("Done. Should I drop the old queue table?")
        .save(&project.home);
    let before = project.snapshot();
    let hit = &project.json(&["query", "postgres"])[0];
    assert_eq!(
        (&hit["kind"], &hit["session"], &hit["line"]),
        (&json!("prompt"), &json!("s1"), &json!(1))
    );
    assert_has!(project.ok(&["show", hit["id"].as_str().unwrap()]), "Should I drop");
    assert_eq!(project.each("kind", &["query", "table"]), ["reply"]);
    assert_eq!(
        texts(&project, &["table", "--kind", "question"]),
        ["Should I drop the old queue table?"]
    );
    assert_eq!(project.snapshot(), before);

    // A first item makes a ledger, which must not hide the past.
    project.add(&["note", "Something else"]);
    assert_eq!(texts(&project, &["postgres"]), ["Move the queue to Postgres"]);
}

#[test]
fn a_reply_that_only_a_hook_has_seen_is_found_and_shown() {
    let project = with_notes(&["Something"]);
    let agent = crate::support::agent::Agent::new(&project, "s1");
    agent.send("Stop", json!({"last_assistant_message": "The zebra is striped."}));
    let hits = project.json(&["query", "zebra"]);
    assert_eq!((&hits[0]["kind"], &hits[0]["line"]), (&json!("reply"), &json!(null)));
    assert_has!(project.ok(&["show", hits[0]["id"].as_str().unwrap()]), "The zebra is striped.");
    assert_eq!(texts(&project, &["giraffe"]), [""; 0]);
}

#[test]
fn no_hit_suggests_real_words_and_is_not_an_error() {
    let project = with_notes(&["Migrations run on Kubernetes and Postgres"]);
    for (typed, word) in [
        ("kubernets", "kubernetes"),
        ("kuberentes", "kubernetes"),
        ("migartions", "migrations"),
        ("postgers", "postgres"),
    ] {
        assert_has!(project.ok(&["query", typed]).to_lowercase(), word);
    }
    assert_has!(
        project.ok(&["query", "migartions"]),
        "Nothing found",
        "in the ledger: migrations."
    );
    assert_lacks!(project.ok(&["query", "marzipan"]), "nearest");
    assert_eq!(project.json(&["query", "migartions"]), json!([]));
    assert_has!(Sandbox::new().ok(&["query"]), "ledger add");
}

#[test]
fn bad_arguments_name_the_mend() {
    let project = Sandbox::new();
    assert_has!(project.refused(&["query", "--kind", "idea"]), "decision", "prompt, reply");
    assert_has!(project.refused(&["query", "--since", "01/02/03"]), "2w");
    assert_has!(project.refused(&["query", &"word ".repeat(2001)]), "10000 characters");
    assert_eq!(texts(&project, &["--limit", &usize::MAX.to_string()]), [""; 0]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_text_is_found_by_itself(text in "[a-cA-C1缓存é👩\"'*:^(){}+#./\\\\_ -]{0,10}[a-c缓\"*+]") {
        let project = with_notes(&[&text]);
        let hits = project.run(&["query", "--json", "--", &text], "").success();
        prop_assert_eq!(&serde_json::from_str::<serde_json::Value>(&hits).unwrap()[0]["text"], text.trim());
        project.ok(&["query", &format!("--file={text}"), "--", &text]);
        project.ok(&["query", "--", &text]);
    }
}

#[test]
fn a_word_that_nothing_has_is_named_above_the_hits() {
    let project = with_notes(&["Drop the old table", "Drop the old index", "Queue in Postgres"]);
    let found = project.ok(&["query", "why did we drop Redis"]);
    assert!(found.starts_with("Nothing found for `redis`. These match"), "{found}");
    assert_has!(found, "Drop the old table");
    assert_lacks!(project.ok(&["query", "drop old postgres", "--limit=1"]), "Nothing found");
}

#[test]
fn a_file_is_named_from_here_or_from_the_root_as_for_files() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    ingest(&project, talk.prompt("Fix it").write("src/a.rs").reply("Fixed."));
    let inside = project.in_dir("src");
    for path in ["a.rs", "./a.rs", "../src/a.rs", "src/a.rs", "src/", "."] {
        assert_eq!(texts(&inside, &["--kind=prompt", "--file", path]), ["Fix it"], "{path}");
        assert_eq!(inside.each("path", &["files", path]), ["src/a.rs"], "{path}");
    }
    assert!(texts(&inside, &["--file", "./src/a.rs"]).is_empty());
}

#[test]
fn a_live_item_is_found_behind_many_later_ones_that_have_ended() {
    let project = Sandbox::new();
    project.add(&["decision", "Deploy from tags"]);
    project.sweep(&(0..1600).map(|n| format!("fact: deploy {n}\n")).collect::<String>());
    project.ok(&["notepad", "clear", "working"]);
    assert_eq!(project.each("text", &["query", "deploy"]), ["Deploy from tags"]);
}
