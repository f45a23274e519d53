//! `add`, `pin`, `unpin` and `delete`, and the hash that names an item.

use crate::assert_has;
use crate::support::Sandbox;

/// The recipe is fixed for ever, so these are worked out here from its description alone.
#[test]
fn ids_follow_the_written_recipe() {
    let project = Sandbox::new().in_session("s1");
    let named = |identity: &str| {
        blake3::hash(format!("item\n{identity}").as_bytes()).to_hex()[..8].to_owned()
    };
    assert_eq!(
        project.add(&["decision", "Queue  events in Postgres."]),
        named(r#"{"kind":"decision","text":"queue events in postgres"}"#)
    );
    assert_eq!(
        project.add(&["question", "Cafe\u{301}?"]),
        named(r#"{"kind":"question","session":"s1","text":"café"}"#)
    );
    assert_eq!(project.add(&["decision", "Queue events in Postgres"]), "125ce3aa");
}

#[test]
fn only_spelling_is_folded() {
    let project = Sandbox::new();
    for text in ["Use C", "use c.", "Use C++", "Wait 1.5 s", "Wait 15 s"] {
        project.add(&["decision", text]);
    }
    assert_eq!(project.each("text", &["query"]), ["Wait 15 s", "Wait 1.5 s", "Use C++", "Use C"]);
}

#[test]
fn a_reversal_can_be_reversed() {
    let project = Sandbox::new();
    let redis = project.add(&["decision", "Cache in Redis", "--why", "fast"]);
    let sqlite = project.add(&[
        "decision",
        "Cache in SQLite",
        "--why",
        "one process fewer",
        "--supersedes",
        &redis[..4],
    ]);
    assert_has!(project.ok(&["add", "decision", "Cache in Redis"]), "It stays superseded");
    assert_eq!(project.each("id", &["query", "cache"]), [sqlite.as_str()]);
    project.add(&["decision", "Cache in Redis", "--why", "two hosts now", "--supersedes", &sqlite]);
    assert_eq!(project.each("id", &["query", "cache"]), [redis.as_str()]);
    assert_has!(project.ok(&["show", &redis]), "two hosts now", "one process fewer", "superseded");
}

#[test]
fn the_latest_statement_wins_whatever_the_clock_says() {
    let project = Sandbox::new();
    for (year, why) in [(2030, "first"), (2020, "second"), (2010, "first")] {
        let item = project
            .at(&format!("{year}-01-01T00:00:00Z"))
            .json(&["add", "note", "N", "--why", why]);
        assert_eq!(item["why"], why);
    }
    let id = project.add(&["note", "N"]);
    assert_eq!(project.at("2040-01-01T00:00:00Z").json(&["delete", &id])[0]["status"], "deleted");
    assert_eq!(project.at("2000-01-01T00:00:00Z").json(&["add", "note", "N"])["status"], "active");
}

#[test]
fn a_pin_outranks_later_sweeps() {
    let project = Sandbox::new().in_session("s1");
    let id = project.add(&["fact", "The host caps uploads at 5 MB"]);
    project.ok(&["pin", &id]);
    project.sweep("fact: The host caps uploads at 5 MB\n  tier: working");
    assert_eq!(project.each("tier", &["query"]), ["priority"]);
    project.ok(&["unpin", &id]);
    assert_eq!(project.each("tier", &["query"]), ["working"]);
}

#[test]
fn what_an_agent_adds_is_not_the_persons_unless_it_says_so() {
    let project = Sandbox::new();
    let agent = project.in_session("s1");
    assert_eq!(project.json(&["add", "note", "A"])["by"], "person");
    assert_eq!(agent.json(&["add", "note", "B"])["by"], "agent");
    assert_eq!(agent.json(&["add", "note", "B", "--by", "person"])["by"], "person");
    assert_eq!(agent.json(&["add", "note", "A"])["by"], "person");
}

#[test]
fn one_bad_id_changes_none() {
    let project = Sandbox::new();
    let id = project.add(&["note", "Stay"]);
    assert_has!(project.refused(&["delete", &id, "ffff"]), "nothing has the id ffff");
    assert_has!(project.refused(&["delete", "abc"]), "four or more hex digits");
    assert_has!(project.refused(&["add", "worked", "It"]), "`evidence`");
    assert_has!(project.refused(&["add", "idea", "It"]), "decision");
    assert_eq!(project.each("text", &["query"]), ["Stay"]);
}

#[test]
fn letter_case_is_corrected_only_on_purpose() {
    let project = Sandbox::new();
    let add = |args: &[&str]| project.json(&[&["add", "constraint"], args].concat());
    let id = project.add(&["constraint", "Run ls -R"]);
    assert_eq!(add(&["run ls -r"])["text"], "Run ls -R");
    for text in ["Run ls -r", "Run ls -R", "Run ls -r"] {
        let item = add(&[text, "--supersedes", &id]);
        assert_eq!([&item["id"], &item["text"], &item["status"]], [&id, text, "active"]);
        assert_has!(project.notepad(), text);
    }
    project.sweep(&format!("constraint: Run LS -r\n  supersedes: {id}"));
    assert_eq!(project.each("text", &["query"]), ["Run LS -r"]);
    project.ok(&["delete", &id]);
    assert_eq!(add(&["Run ls -R"])["text"], "Run ls -R");
    assert_has!(project.run(&["doctor"], "").stdout, "hashes are sound");
}
