//! Long messages and summaries are stored compressed, which nothing that reads them should notice.

use rusqlite::Connection;

use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

const WORDS: &str = "Keep Zanzibar -> Pemba in src/ferry.rs";

fn with_long_text() -> (Sandbox, Connection) {
    let project = Sandbox::new();
    let long = format!("{WORDS}. {}", "The timetable goes on. ".repeat(60));
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt(&long)
        .reply("Done.")
        .compaction(&format!("Summary of it. {}", "More. ".repeat(200)));
    talk.save(&project.home);
    project.ok(&["ingest"]);
    let database = Connection::open(project.database()).unwrap();
    let packed = "SELECT count(*) FROM fact WHERE typeof(body) = 'blob'";
    assert_eq!(database.query_row(packed, [], |row| row.get(0)), Ok(2));
    (project, database)
}

#[test]
fn every_reader_sees_the_text() {
    let (project, _) = with_long_text();
    for args in [
        &["query", "zanzibar"][..],
        &["query", "--", "->"],
        &["query", "--file", "src/ferry.rs"],
        &["sql", "SELECT text FROM messages"],
        &["export"],
    ] {
        assert_has!(project.ok(args), "Zanzibar");
    }
    assert_has!(project.ok(&["sql", "SELECT summary FROM compactions"]), "Summary of it.");
    project.ok(&["doctor"]);
}

#[test]
fn forgetting_erases_the_compressed_bytes() {
    let (project, _) = with_long_text();
    let in_ledger =
        || project.files_holding("The timetable goes on. The").contains(&project.database());
    assert!(in_ledger());
    let id = &project.each("id", &["query", "zanzibar"])[0];
    project.ok(&["forget", id]);
    assert!(!in_ledger());
}

#[test]
fn a_changed_byte_is_reported_as_damage() {
    let (project, database) = with_long_text();
    let damage =
        "UPDATE fact SET body = CAST(substr(body, 1, 40) || x'00' || substr(body, 42) AS BLOB)
                  WHERE typeof(body) = 'blob'";
    database.execute_batch(damage).unwrap();
    for args in [&["export"][..], &["sql", "SELECT text FROM messages"]] {
        assert_has!(project.run(args, "").stderr, "damaged", "doctor --repair");
    }
    drop(database);
    project.ok(&["doctor", "--repair"]);
    assert_has!(project.ok(&["export"]), WORDS);
}
