//! `ledger sql`: the views that are promised for ever, and that nothing can be written.

use serde_json::json;

use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

#[test]
fn the_views_keep_their_columns_and_the_help_and_manual_name_them() {
    let project = Sandbox::new();
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let help = squeezed(&project.ok(&["sql", "--help"]));
    for (view, columns) in [
        (
            "items",
            "id, kind, text, title, why, evidence, rejected, options, files, scope, said_by, tier, status, answer, supersedes, seen, at, session, branch, author, line, cues, quote, sessions, before, ask, standing",
        ),
        ("messages", "id, kind, text, at, session, branch, line"),
        ("writes", "path, at, session"),
        ("compactions", "id, trigger, tokens_before, summary, at, session, line"),
    ] {
        let heading = project.ok(&["sql", &format!("SELECT * FROM {view}")]);
        assert_eq!(heading.trim_end().replace('\t', ", "), columns);
        assert_has!(help, format!("{view} {columns}"));
        assert_has!(include_str!("../../docs/reference/search.md"), format!("`{columns}`"));
    }
}

#[test]
fn the_views_agree_with_the_commands() {
    let project = Sandbox::new();
    let old = project.add(&["decision", "Queue in Redis"]);
    project.add(&["decision", "Queue in Postgres", "--rejected", "Kafka", "--supersedes", &old]);
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt("Go on").write("src/a.rs").reply("Done").compaction("So far").save(&project.home);
    project.ok(&["ingest"]);

    for (view, columns, command) in [
        (
            "items WHERE status = 'active'",
            &["id", "text", "why", "at", "seen"][..],
            &["query", "postgres"][..],
        ),
        (
            "messages WHERE kind = 'prompt'",
            &["id", "text", "at", "session", "line"],
            &["query", "--kind=prompt"],
        ),
        ("writes", &["path"], &["files"]),
        ("compactions", &["id", "trigger", "tokens_before", "at"], &["log"]),
    ] {
        let (rows, expected) =
            (project.json(&["sql", &format!("SELECT * FROM {view}")]), project.json(command));
        for column in columns {
            assert!(!rows[0][column].is_null(), "{view}: {column}");
            assert_eq!(rows[0][column], expected[0][column], "{view}: {column}");
        }
    }
    for name in ["ITEMS", "temp.\"Items\"", "[items]"] {
        let sql = format!("SELECT standing FROM {name} ORDER BY at");
        assert_eq!(project.each("standing", &["sql", &sql]), ["ended", "holds"]);
    }
    assert_has!(project.refused(&["sql", "SELECT * FROM captured_fact"]), "no such table");
    project.sweep(r#"{"items": [{"kind": "note", "text": "Use one queue", "title": "Queues"}]}"#);
    let note = project.json(&["sql", "SELECT title, author FROM items WHERE kind = 'note'"]);
    let author = &project.json(&["query", "--kind=note"])[0]["author"];
    assert_eq!(note, json!([{"title": "Queues", "author": author}]));
    let sweep = &project.json(&["log"])[0];
    assert_eq!([&sweep["saved_count"], &sweep["updated_count"]], [1, 0]);
    let lists = "SELECT r.value AS no, s.value AS old FROM items, json_each(rejected) r, json_each(supersedes) s;";
    assert_eq!(project.json(&["sql", lists]), json!([{"no": "Kafka", "old": old}]));
    assert_eq!(
        project.ok(&["sql", "SELECT 'a' || char(10, 27) || '[2Jb' AS t, NULL AS n, 1.5"]),
        "t\tn\t1.5\na b\t\t1.5\n"
    );
}

#[test]
fn nothing_can_be_written_whatever_is_typed() {
    let project = Sandbox::new();
    project.add(&["note", "Keep me"]);
    let before = project.snapshot();
    for sql in [
        "DELETE FROM fact",
        "WITH x AS (SELECT 1) DELETE FROM fact RETURNING id",
        "SELECT 1; DELETE FROM fact",
        "DROP VIEW items",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 9",
        "PRAGMA journal_mode = DELETE",
        "PRAGMA query_only = 0",
        "BEGIN EXCLUSIVE",
    ] {
        assert_has!(project.refused(&["sql", sql]), "read-only");
    }
    project.refused(&["sql", "SELECT load_extension('x')"]);
    project.refused(&["sql", "SELECT zeroblob(900000000) || 'x'"]);
    assert_has!(
        project.refused(&["sql", "SELECT * FROM decisions"]),
        "no such table",
        "items, messages"
    );
    assert_eq!(project.snapshot(), before);
}
