//! What a shared item means to whoever receives it.

use serde_json::json;

use super::{clone, counts, hub, items, on_hub, plant};
use crate::support::facts::{fact, hash, shared_rule};
use crate::{assert_has, assert_lacks};

#[test]
fn a_decision_holds_for_a_teammate_once_its_work_has_reached_them() {
    for is_stated_first in [false, true] {
        let hub = hub();
        let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
        ana.git(&["checkout", "-qb", "private-branch"]);
        let state =
            || ana.sweep("decision: Use Redis\n  cues: cache, valkey\nconstraint: No floats");
        if is_stated_first {
            state();
            ana.ok(&["sync"]);
        }
        ana.write("cache.rs", "redis\n");
        ana.git(&["add", "cache.rs"]);
        ana.git(&["commit", "-qm", "Cache"]);
        if !is_stated_first {
            state();
        }
        ana.ok(&["sync"]);
        ben.ok(&["sync"]);
        assert_has!(on_hub(&hub), ana.git(&["rev-parse", "HEAD"]).trim());
        assert_lacks!(on_hub(&hub), "private-branch");
        assert_eq!(items(&ben)["Use Redis"]["cues"], json!(["cache", "valkey"]));
        assert_lacks!(ben.ok(&["brief"]) + &ben.notepad(), "Use Redis");
        assert_has!(ben.ok(&["brief"]), "No floats");
        assert_eq!((counts(&ana), counts(&ben)), ((0, 0), (0, 0)));

        ana.git(&["checkout", "-q", "main"]);
        assert_eq!(counts(&ana), (0, 0));
        ana.git(&["merge", "-q", "--squash", "private-branch"]);
        ana.git(&["commit", "-qm", "Squashed"]);
        assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
        assert_has!(ben.notepad(), "Use Redis");
        assert_eq!((counts(&ana), counts(&ben)), ((0, 0), (0, 0)));
    }
}

#[test]
fn a_change_by_a_release_that_knows_no_cues_loses_none() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.add(&["constraint", "use cents", "--cue", "money"]);
    ana.ok(&["sync"]);
    plant(&hub, &shared_rule("use cents", json!({"revision": 2, "why": "Sums hold"})).1);
    ana.ok(&["sync"]);
    assert_eq!(counts(&ana), (0, 0));
    let item = &items(&ana)["use cents"];
    assert_eq!((&item["why"], &item["cues"]), (&json!("Sums hold"), &json!(["money"])));
}

#[test]
fn the_persons_own_words_stay_here() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    let sighting =
        json!({"via": "distill", "session": "s1", "quote": "private words", "cues": ["money"]});
    let (id, lines) = shared_rule("use cents", sighting);
    ana.write("found.jsonl", format!("{}\n{lines}", json!({"ledger": "export", "version": 1})));
    ana.ok(&["import", "found.jsonl"]);
    assert_eq!(counts(&ana), (0, 0));
    ana.ok(&["pin", &id]);
    assert_lacks!(ana.json(&["sync", "--dry-run"]), "private");
    assert_eq!(counts(&ana), (1, 0));
    assert_has!(on_hub(&hub), "money");
    assert_lacks!(on_hub(&hub), "private");

    plant(&hub, &shared_rule("use floats", json!({"quote": "I said so"})).1);
    plant(&hub, &shared_rule("use mills", json!({"commit": "--all"})).1);
    assert_eq!(ana.json(&["sync"])["refused"], 2);
}

#[test]
fn a_corrected_spelling_travels_and_can_say_nothing_else() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let id = ana.add(&["constraint", "Run ls -R"]);
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    ben.add(&["constraint", "Run ls -r", "--supersedes", &id]);
    assert_eq!((counts(&ben), counts(&ana)), ((1, 0), (0, 1)));
    assert_eq!(items(&ana)["Run ls -r"]["synced_from"], "ben");

    let item = hash("item", &json!({"kind": "constraint", "text": "run ls -r"}));
    let other =
        json!({"item": item, "revision": 9, "by": "person", "via": "sync", "spelling": "Run rm"});
    plant(&hub, &fact("sighting", other));
    ana.ok(&["sync"]);
    assert_eq!(Vec::from_iter(items(&ana).keys()), ["Run ls -r"]);
}

#[test]
fn crossed_supersessions_are_a_conflict_until_someone_decides() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let (old, new) =
        (ana.add(&["decision", "Ship monthly"]), ben.add(&["decision", "Deploy daily"]));
    for person in [&ana, &ben, &ana] {
        person.ok(&["sync"]);
    }
    let insist = || ana.add(&["decision", "Ship monthly", "--supersedes", &new]);
    insist();
    ben.add(&["decision", "Deploy daily", "--supersedes", &old]);
    ana.ok(&["sync"]);
    for person in [&ben, &ana] {
        assert_has!(person.ok(&["sync"]), "superseded each other", "Ship monthly", "Deploy daily");
    }
    insist();
    for person in [&ana, &ben] {
        assert_eq!(person.json(&["sync"])["conflicts"], json!([]));
        assert_eq!(person.each("text", &["query"]), ["Ship monthly"]);
    }
}

#[test]
fn an_incoming_item_that_goes_against_one_here_is_pointed_out_once() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let theirs = ana.add(&["decision", "Queue events in Redis"]);
    ana.add(&["note", "The office is shut on Fridays"]);
    let mine = ben.add(&["decision", "Queue events in Postgres", "--rejected", "Redis"]);
    ana.ok(&["sync"]);
    assert_eq!(ben.json(&["sync", "--dry-run"])["twins"].as_array().unwrap().len(), 1);
    assert_has!(ben.ok(&["sync"]), format!("{theirs} may go against {mine}"));
    assert_eq!(ben.json(&["sync"])["twins"], json!([]));
}

#[test]
fn what_an_earlier_release_redacted_by_mistake_comes_back_whole() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    let (copy, lines) = shared_rule("links take the token: [redacted]", json!({}));
    let (whole, sent) = shared_rule("links take the token: teal-700", json!({}));
    ana.write("old.jsonl", format!("{}\n{lines}", json!({"ledger": "export", "version": 1})));
    ana.ok(&["import", "old.jsonl"]);
    let ledger = rusqlite::Connection::open(ana.database()).unwrap();
    ledger.execute("INSERT INTO renamed VALUES (unhex(?), unhex(?))", [whole, copy]).unwrap();
    plant(&hub, &sent);
    assert_eq!(counts(&ana), (0, 1));
    assert_eq!(Vec::from_iter(items(&ana).keys()), ["links take the token: teal-700"]);
}

#[test]
fn a_teammates_unmerged_successor_leaves_the_decision_in_place() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let old = ana.add(&["decision", "Use Redis"]);
    ana.git(&["checkout", "-qb", "trial"]);
    ana.write("cache.rs", "memcached\n");
    ana.git(&["add", "cache.rs"]);
    ana.git(&["commit", "-qm", "Cache"]);
    ana.add(&["decision", "Use Memcached", "--supersedes", &old]);
    ana.ok(&["sync"]);
    ben.ok(&["sync"]);
    for view in [ben.ok(&["brief"]), ben.notepad()] {
        assert_has!(view, "Use Redis", "not merged here");
        assert_lacks!(view, "Memcached");
    }

    ana.git(&["checkout", "-q", "main"]);
    ana.git(&["merge", "-q", "trial"]);
    assert_eq!((counts(&ana), counts(&ben)), ((1, 0), (0, 1)));
    assert_has!(ben.ok(&["brief"]), "Memcached");
    assert_lacks!(ben.ok(&["brief"]), "Redis");
}

#[test]
fn a_teammates_unpin_is_shown_as_it_arrives() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let rule = ana.add(&["constraint", "No floats"]);
    ana.ok(&["sync"]);
    assert_has!(ben.ok(&["sync"]), "active ");
    ben.ok(&["unpin", &rule]);
    ben.ok(&["sync"]);
    assert_has!(ana.ok(&["sync"]), "working ", "No floats");
}
