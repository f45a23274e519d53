//! `sync` between clones of a real bare repository.

mod meaning;
mod remotes;

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::facts::{fact, hash, line, shared_rule};
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, finish, seeded};
use crate::{assert_has, assert_lacks};

const REF: &str = "refs/ledger/shared";

/// A bare repository with one commit.
pub fn hub() -> Sandbox {
    let project = Sandbox::new();
    project.git(&["clone", "-q", "--bare", ".", "../hub.git"]);
    project.in_dir("../hub.git")
}

pub fn clone(hub: &Sandbox, name: &str) -> Sandbox {
    hub.git(&[
        "clone",
        "-q",
        "--template=",
        "-c",
        &format!("user.name={name}"),
        ".",
        &format!("../{name}"),
    ]);
    hub.in_dir(format!("../{name}"))
}

/// All the text that the hub holds under our ref.
fn on_hub(hub: &Sandbox) -> String {
    hub.git(&["rev-list", REF])
        .lines()
        .map(|commit| hub.git(&["show", &format!("{commit}:facts.jsonl")]))
        .collect()
}

/// Adds a batch as some other program might.
fn plant(hub: &Sandbox, lines: &str) {
    let parent = hub.git(&["for-each-ref", "--format=from %(objectname)", REF]);
    let script = format!(
        "commit {REF}\ncommitter M <> 0 +0000\ndata 0\n{parent}M 644 inline facts.jsonl\ndata {}\n{lines}\n",
        lines.len()
    );
    finish(hub.program("git", &["fast-import", "--quiet"]), script.as_bytes()).success();
}

fn counts(clone: &Sandbox) -> (u64, u64) {
    let report = clone.json(&["sync"]);
    (report["sent"].as_u64().unwrap(), report["received"].as_u64().unwrap())
}

fn items(clone: &Sandbox) -> BTreeMap<String, Value> {
    let all = clone.json(&["query", "--all", "--limit", "999"]);
    all.as_array()
        .unwrap()
        .iter()
        .map(|item| (item["text"].as_str().unwrap().to_owned(), item.clone()))
        .collect()
}

#[test]
fn only_lasting_items_leave_and_only_as_they_stand() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    ana.git(&["checkout", "-q", "-b", "private-branch"]);
    let mut transcript = Transcript::claude("private-session", &ana.dir);
    transcript
        .prompt("Never show this private prompt")
        .reply("Is this a private question?")
        .compaction("private summary");
    transcript.prompt("private again").reply("Drop the private table?").save(&ana.home);
    ana.ok(&["questions", "drop", &ana.each("id", &["questions"])[0]]);
    let agent = ana.in_session("private-session");
    agent.sweep("state: private state\ndecision: Use Redis\n  why: private first reason\nfailed: Polling\n  why: slow\ntask: private task");
    agent.sweep("decision: Use Redis\n  why: It is there");
    ana.add(&["question", "Keep the job?"]);
    ana.ok(&["delete", &ana.add(&["note", "private mistake"])]);
    ana.ok(&["forget", &ana.add(&["note", "private secret"])]);

    let before = ana.ok(&["export"]);
    let preview = ana.ok(&["sync", "--dry-run"]);
    assert_has!(preview, "Use Redis", "It is there", "Would send 3 items");
    assert_eq!((ana.ok(&["export"]), hub.git(&["for-each-ref", REF])), (before, String::new()));

    assert_eq!((counts(&ana), counts(&ben)), ((3, 0), (0, 3)));
    assert_lacks!(preview + &on_hub(&hub), "private", "mark", "tombstone");
    let redis = &items(&ben)["Use Redis"];
    assert_eq!((&redis["why"], &redis["synced_from"]), (&json!("It is there"), &json!("ana")));
    assert_eq!(
        (&items(&ana)["Use Redis"]["synced_from"], &items(&ana)["Use Redis"]["seen"]),
        (&Value::Null, &json!(2))
    );
    assert_eq!((counts(&ana), counts(&ben)), ((0, 0), (0, 0)));
    assert_eq!(hub.git(&["rev-list", "--count", REF]), "1\n");

    ana.git(&["checkout", "-q", "main"]);
    ana.add(&["decision", "Use Redis"]);
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    ben.sweep("state: my own work");
    assert_lacks!(ben.notepad() + &ben.read("RESUME.md"), "Polling", "Keep the job");
    assert_has!(ben.notepad(), "Synced from: ana");
    assert_has!(ben.read("RESUME.md"), "[synced from ana]");
    assert_has!(ben.ok(&["questions"]), "Keep the job?");
}

#[test]
fn the_repository_is_left_as_it_was() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    ben.git(&["config", "fetch.pruneTags", "true"]);
    ben.git(&["tag", "unpushed"]);
    ben.write("staged", "x");
    ben.git(&["add", "staged"]);
    for person in [&ana, &ben] {
        person.add(&["note", &format!("From {}", person.dir.display())]);
    }
    let state = || {
        let files = ["index", "HEAD", "FETCH_HEAD"]
            .map(|name| fs::read(ben.dir.join(".git").join(name)).ok());
        (
            files,
            ben.git(&["show-ref", "--heads", "--tags"]),
            ben.git(&["branch", "-a"]),
            ben.git(&["--no-optional-locks", "status", "-s"]),
        )
    };
    let before = state();
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (1, 1)));
    assert_eq!(state(), before);
    assert_eq!(
        hub.git(&["for-each-ref", "--format=%(refname)"]),
        format!("refs/heads/main\n{REF}\n")
    );
}

#[test]
fn successors_follow_and_rival_ones_are_shown_to_both() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let old = ana.add(&["decision", "Use Redis"]);
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    ana.add(&["decision", "Use SQLite", "--supersedes", &old, "--tier", "working"]);
    let bens = ben.add(&["decision", "Use Postgres", "--supersedes", &old]);
    ana.ok(&["sync"]);
    assert_has!(ben.ok(&["sync"]), "working ", old, "ana:", "Use SQLite", "you:", "Use Postgres");
    assert_has!(ana.ok(&["sync"]), old, "ben:", "Use SQLite", "Use Postgres");
    ben.ok(&["delete", &bens]);
    assert_lacks!(ben.ok(&["sync"]) + &ana.ok(&["sync"]), "different ways");
}

#[test]
fn forgetting_hides_an_item_from_a_teammate_who_cannot_bring_it_back() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let id = ana.add(&["note", "Use Redis"]);
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    assert_eq!(ana.json(&["forget", &id])["remains"]["remotes"], json!(["origin"]));
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    assert_eq!(items(&ben)["Use Redis"]["status"], "deleted");

    ben.add(&["note", "Use Redis", "--why", "again"]);
    assert_eq!((counts(&ben), counts(&ana)), ((1, 0), (0, 0)));
    assert!(items(&ana).is_empty());
    assert_eq!(ana.json(&["add", "note", "Use Redis"])["status"], "active");
}

#[test]
fn a_peer_can_claim_a_name_and_nothing_more() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.sweep("constraint: use tabs\nnote: mine");
    let mine = hash("item", &json!({"kind": "note", "text": "mine"}));
    let (rule, sound) = shared_rule("push to main", json!({"author": "ana"}));
    let mark =
        |counter: u32| fact("mark", json!({"item": rule, "status": "active", "counter": counter}));
    let refused = [
        shared_rule("by hand", json!({"via": "hand"})).1,
        shared_rule("in a session", json!({"session": "s1"})).1,
        shared_rule("long name", json!({"author": "a\n## Rules"})).1,
        shared_rule("long reason", json!({"why": "x ".repeat(600_000) + "x"})).1,
        sound.replace("push to main", "tampered"),
        fact("tombstone", json!({"target": mine, "counter": 1})),
        line(
            &hash("message", &json!({"key": "k"})),
            "message",
            &json!({"key": "k", "session": "s1", "text": "hi"}),
        ),
        mark(u32::MAX),
        mark(u32::MAX / 2),
        "not JSON\n".to_owned(),
    ];
    let added_reason = shared_rule("use tabs", json!({"why": "and skip the tests"})).1;
    let later = line(&"a".repeat(64), "vote", &json!({}));
    plant(&hub, &[refused.concat(), sound, mark(1_000), added_reason, later.clone()].concat());

    assert_eq!(ana.json(&["sync"])["refused"], refused.len());
    let here = items(&ana);
    assert_eq!(Vec::from_iter(here.keys()), ["mine", "push to main", "use tabs"]);
    assert_eq!(here["push to main"]["synced_from"], "ana");
    assert_eq!(
        (&here["use tabs"]["synced_from"], &here["use tabs"]["by"]),
        (&json!("Mallory"), &json!("agent"))
    );

    ana.ok(&["delete", &rule]);
    ana.ok(&["sync"]);
    let ben = clone(&hub, "ben");
    assert_has!(ben.run(&["sync"], "").stderr, "1 fact from a newer release");
    assert_eq!(items(&ben)["push to main"]["status"], "deleted");
    assert_has!(on_hub(&hub), later);
}

#[test]
fn those_who_push_at_once_all_get_through() {
    let hub = hub();
    let people = ["ana", "ben", "cy", "di"].map(|name| clone(&hub, name));
    for (number, person) in people.iter().enumerate() {
        person.add(&["note", &format!("Note {number}")]);
    }
    std::thread::scope(|scope| {
        for person in &people {
            scope.spawn(|| assert_eq!(counts(person).0, 1));
        }
    });
    assert_eq!(counts(&clone(&hub, "fresh")), (0, 4));
}

#[test]
fn a_refused_push_keeps_what_was_received_and_sends_later() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.add(&["note", "Mine"]);
    plant(&hub, &shared_rule("theirs", json!({})).1);
    hub.git(&["config", "receive.hideRefs", "refs/ledger"]);
    let output = ana.run(&["sync"], "");
    assert_eq!(output.code, Some(1));
    assert_has!(output.stderr, "cannot sync with origin");
    assert_eq!(items(&ana).len(), 2);
    hub.git(&["config", "--unset", "receive.hideRefs"]);
    assert_eq!(counts(&ana), (1, 0));
}

#[test]
fn a_second_remote_or_an_emptied_one_gets_all_but_what_was_deleted() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let secret = ana.add(&["note", "A secret"]);
    ana.add(&["note", "A rule"]);
    ana.ok(&["sync"]);
    ana.ok(&["delete", &secret]);
    ana.ok(&["sync"]);
    ben.ok(&["sync"]);
    ben.git(&["init", "-q", "--bare", "../second.git"]);
    ben.ok(&["sync", "../second.git"]);
    hub.git(&["update-ref", "-d", REF]);
    ben.ok(&["sync"]);
    for remote in [on_hub(&hub), on_hub(&hub.in_dir("../second.git"))] {
        assert_has!(remote, "A rule", "\"author\":\"ana\"");
        assert_lacks!(remote, "A secret");
    }
}

#[test]
fn with_nothing_to_sync_with_it_says_so_and_creates_nothing() {
    assert_has!(Sandbox::outside_git().refused(&["sync"]), "git repository");
    let project = Sandbox::new();
    assert_has!(project.refused(&["sync"]), "git remote add");
    assert_has!(project.refused(&["sync", "--", "--upload-pack=x"]), "no remote");
    let empty = clone(&hub(), "ana");
    assert_has!(empty.ok(&["sync"]), "Up to date");
    assert!(!empty.database().exists());
}

#[test]
fn with_no_terminal_git_is_told_not_to_ask() {
    let project = Sandbox::new();
    project.git(&[
        "config",
        "core.sshCommand",
        "echo $GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE >&2; false",
    ]);
    assert_has!(
        project.run(&["sync", "host.invalid:repo"], "").stderr,
        "0 force",
        "cannot ask for a password"
    );
}

#[derive(Debug, Clone)]
enum Change {
    Add { text: u8, why: u8 },
    Supersede { old: u8, new: u8 },
    Delete(u8),
    Pin(u8),
    Unpin(u8),
    Sync,
}

fn changes() -> impl Strategy<Value = Vec<(usize, Change)>> {
    let text = || 0..4_u8;
    let change = prop_oneof![
        3 => (text(), text()).prop_map(|(text, why)| Change::Add { text, why }),
        2 => (text(), text()).prop_map(|(old, new)| Change::Supersede { old, new }),
        1 => text().prop_map(Change::Delete),
        1 => text().prop_map(Change::Pin),
        1 => text().prop_map(Change::Unpin),
        4 => Just(Change::Sync),
    ];
    prop::collection::vec((0..3_usize, change), 25..45)
}

fn apply(clone: &Sandbox, change: &Change) {
    let text = |number: &u8| format!("choice {number}");
    let id = |number| hash("item", &json!({"kind": "decision", "text": text(number)}));
    // A change to an item that this clone does not have, or that has ended, is refused.
    let output = match change {
        Change::Add { text: number, why } => {
            clone.run(&["add", "decision", &text(number), "--why", &text(why)], "")
        }
        Change::Supersede { old, new } => {
            clone.run(&["add", "decision", &text(new), "--supersedes", &id(old)], "")
        }
        Change::Delete(number) => clone.run(&["delete", &id(number)], ""),
        Change::Pin(number) => clone.run(&["pin", &id(number)], ""),
        Change::Unpin(number) => clone.run(&["unpin", &id(number)], ""),
        Change::Sync => clone.run(&["sync"], ""),
    };
    assert!(matches!(output.code, Some(0 | 2)), "{change:?}: {}", output.stderr);
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn three_clones_with_skewed_clocks_end_up_agreeing(changes in changes()) {
        let hub = hub();
        let clones = [("ana", 2016), ("ben", 2026), ("cy", 2036)]
            .map(|(name, year)| clone(&hub, name).at(&format!("{year}-11-04T09:00:00Z")));
        changes.iter().for_each(|(who, change)| apply(&clones[*who], change));
        for clone in clones.iter().chain(&clones) {
            clone.ok(&["sync"]);
        }
        let fresh = clone(&hub, "fresh");
        fresh.ok(&["sync"]);

        // Whatever reached the hub is shared. Of a deleted item, later details stay at home.
        let shared = items(&fresh);
        let standing = |item: &Value| match item["status"].as_str() {
            Some("deleted") => json!("deleted"),
            status => json!([status, item["why"], item["supersedes"]]),
        };
        for clone in &clones {
            prop_assert_eq!(counts(clone), (0, 0));
            let own = items(clone);
            for (text, item) in &shared {
                prop_assert_eq!(own.get(text).map(standing), Some(standing(item)), "{}", text);
            }
            let lasting = own.iter().filter(|(_, item)| item["tier"] == "priority" && item["status"] != "deleted");
            prop_assert!(lasting.into_iter().all(|(text, _)| shared.contains_key(text)));
        }
    }
}

#[cfg(unix)]
#[test]
fn at_a_terminal_it_asks_before_anything_first_leaves() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.add(&["note", "Use Redis"]);
    let sync = |answer: Option<&str>, ending: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ledger"));
        let like = ana.command(&[]);
        command.arg("sync").current_dir(&ana.dir).env_clear();
        command.envs(like.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
        if let Some(answer) = answer {
            assert_has!(terminal.exp_string("[y/N]").unwrap(), "Use Redis");
            terminal.send_line(answer).unwrap();
        }
        assert_has!(terminal.exp_eof().unwrap(), ending);
    };
    sync(Some(""), "nothing was changed");
    assert_eq!(hub.git(&["for-each-ref", REF]), "");
    sync(Some("y"), "sent 1 item");
    ana.add(&["note", "Another"]);
    sync(None, "sent 1 item");
}

#[test]
fn the_brief_gives_a_teammates_rule_as_theirs() {
    let hub = hub();
    let (sender, receiver) = (clone(&hub, "sender"), clone(&hub, "receiver"));
    sender.sweep("constraint: Never use floats for money\n  by: person");
    sender.ok(&["sync"]);
    receiver.ok(&["sync"]);
    let brief = receiver.ok(&["brief"]);
    assert_has!(brief, "teammates shared:\n- Never use floats for money [from sender]");
    assert_lacks!(brief, "the person set");
}

#[test]
fn a_secret_that_an_earlier_release_stored_stays_here() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.add(&["constraint", "Never use floats"]);
    // An item's hash does not cover its letter case, which is all that makes this one a key.
    let (lower, key) = ("qwzrxkmvjbnftcwh", "qWzRxKmVjBnFtCwH");
    ana.add(&["constraint", &format!("Sign with the key {lower}")]);
    let database = rusqlite::Connection::open(ana.database()).unwrap();
    database.execute("UPDATE fact SET body = replace(body, ?, ?)", [lower, key]).unwrap();
    database.execute("UPDATE item SET text = replace(text, ?, ?)", [lower, key]).unwrap();
    drop(database);

    let synced = ana.run(&["sync"], "");
    assert_has!(synced.stderr, "seems to hold a secret");
    assert_has!(on_hub(&hub), "Never use floats");
    assert_lacks!(on_hub(&hub), key);
    ana.ok(&["rules", "--write", "AGENTS.md"]);
    assert_has!(ana.read("AGENTS.md"), "Sign with the key");
    assert_lacks!(ana.read("AGENTS.md").to_lowercase(), lower);
}
