//! Backups, `doctor`'s check of the ledger, `doctor --repair`, and upgrades.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const PAGE: usize = 4096;

fn names(dir: &Path) -> Vec<String> {
    let names =
        fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

fn beside(project: &Sandbox, name: &str) -> PathBuf {
    project.database().with_file_name(name)
}

fn sql(project: &Sandbox, sql: &str) {
    Connection::open(project.database()).unwrap().execute_batch(sql).unwrap();
}

/// One item in the day's backup, and two hundred that only the ledger has.
fn filled() -> Sandbox {
    let project = Sandbox::new().at("2026-11-04T09:00:00Z");
    project.add(&["decision", "Use Postgres"]);
    project.sweep(
        &(0..200).map(|number| format!("fact: Finding number{number}x\n")).collect::<String>(),
    );
    project
}

fn count(project: &Sandbox) -> usize {
    project.each("id", &["query", "--all", "--limit", "999"]).len()
}

/// Damages the file, and checks that this is noticed and that the repair keeps the file as it was.
#[track_caller]
fn damage_and_repair(project: &Sandbox, damage: impl Fn(&mut Vec<u8>)) {
    let mut bytes = fs::read(project.database()).unwrap();
    damage(&mut bytes);
    fs::write(project.database(), &bytes).unwrap();
    let checked = project.run(&["doctor"], "");
    assert_eq!(checked.code, Some(1));
    assert_has!(checked.stdout, "failed  ledger", "doctor --repair");

    assert_has!(
        project.run(&["doctor", "--repair"], "").stdout,
        "the damaged file is kept in",
        "hashes are sound"
    );
    let damaged = beside(project, "damaged");
    assert!(fs::read(damaged.join(&names(&damaged)[0]).join("ledger.db")).unwrap() == bytes);
}

#[test]
fn a_private_backup_is_made_each_day_and_three_are_kept() {
    let project = Sandbox::new();
    for day in [1, 1, 2, 3, 4] {
        project.at(&format!("2026-11-0{day}T09:00:00Z")).add(&["note", &format!("Day {day}")]);
    }
    let backups = beside(&project, "backups");
    assert_eq!(names(&backups), ["2026-11-02.db", "2026-11-03.db", "2026-11-04.db"]);
    #[cfg(unix)]
    for path in [backups.join("2026-11-04.db"), backups] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_hook_leaves_the_backup_of_a_large_ledger_to_another_process() {
    let project = filled();
    sql(&project, "INSERT INTO task_list VALUES ('ballast', hex(zeroblob(1000000)))");
    // With this lock held, a hook that made the backup itself would give up on it.
    let lock = fs::File::open(beside(&project, "copies.lock")).unwrap();
    lock.lock().unwrap();
    Agent::new(&project.at("2026-11-05T09:00:00Z"), "s1").start("startup");
    let backup = beside(&project, "backups/2026-11-05.db");
    assert!(!backup.exists());
    drop(lock);
    let appears = |_| {
        std::thread::sleep(Duration::from_millis(50));
        backup.exists()
    };
    assert!((0..600).any(appears));
}

#[test]
fn a_lost_first_page_costs_no_fact() {
    let project = filled();
    let before = project.ok(&["export"]);
    damage_and_repair(&project, |bytes| bytes[..PAGE].fill(b'x'));
    assert_eq!(project.ok(&["export"]), before);
}

#[test]
fn a_lost_page_of_facts_costs_only_those() {
    let project = filled();
    damage_and_repair(&project, |bytes| {
        let place = memchr::memmem::rfind(bytes, b"\"text\":\"Finding number100x").unwrap();
        bytes[place / PAGE * PAGE..][..PAGE].fill(0xff);
    });
    assert!((180..201).contains(&count(&project)), "{} are left", count(&project));
}

#[test]
fn a_file_cut_short_gives_what_it_has() {
    let project = filled();
    damage_and_repair(&project, |bytes| bytes.truncate(bytes.len() * 3 / 4 + 100));
    assert!((20..=201).contains(&count(&project)), "{} are left", count(&project));
}

#[test]
fn a_changed_word_fails_its_hash_and_comes_back_from_the_backup() {
    let project = filled();
    let before = project.ok(&["export"]);
    sql(&project, "UPDATE fact SET body = replace(body, 'Postgres', 'Mongo')");
    damage_and_repair(&project, |_| {});
    assert_eq!(project.ok(&["export"]), before);
}

#[test]
fn a_derived_table_that_strays_from_the_facts_is_noticed() {
    let project = filled();
    sql(&project, "UPDATE item SET status = 'deleted' WHERE kind = 'decision'");
    damage_and_repair(&project, |_| {});
    assert_eq!(project.each("text", &["query", "postgres"]), ["Use Postgres"]);
}

#[test]
fn a_file_lost_whole_is_rebuilt_from_the_backup_and_transcripts_less_what_was_forgotten() {
    let project = Sandbox::new();
    project.add(&["decision", "Use Postgres"]);
    let mut transcript = Transcript::claude("s1", &project.dir);
    transcript.prompt("private remark").save(&project.home);
    project.ok(&["forget", &project.each("id", &["query", "private"])[0]]);
    transcript.reply("ok").prompt("later words").save(&project.home);

    fs::write(project.database(), "").unwrap();
    assert_has!(project.run(&["add", "note", "x"], "").stderr, "damaged", "doctor --repair");
    damage_and_repair(&project, |_| {});
    let export = project.ok(&["export"]);
    assert_has!(export, "Use Postgres", "later words");
    assert_lacks!(export, "private remark");
}

#[test]
fn an_interrupted_repair_is_noticed_and_can_be_run_again() {
    let project = filled();
    let before = project.ok(&["export"]);
    project.write(beside(&project, "repairing/ledger.db"), "half made");
    project.write(
        beside(&project, "damaged/earlier/ledger.db"),
        fs::read(project.database()).unwrap(),
    );
    fs::remove_file(project.database()).unwrap();
    assert_has!(project.run(&["query"], "").stderr, "doctor --repair");
    project.run(&["doctor", "--repair"], "");
    assert_eq!(project.ok(&["export"]), before);
}

#[test]
fn neither_a_sound_ledger_nor_a_newer_one_is_touched() {
    let project = filled();
    assert_has!(project.run(&["doctor", "--repair"], "").stdout, "nothing to repair");
    sql(&project, "PRAGMA user_version = 99");
    let before = project.snapshot();
    for args in [&["doctor", "--repair"][..], &["add", "note", "x"], &["export"]] {
        let output = project.run(args, "");
        assert_eq!(output.code, Some(1));
        assert_has!(output.stderr, "format 99", "newer release");
    }
    assert!(project.snapshot() == before);
}

#[test]
fn a_migration_is_preceded_by_a_backup_and_survives_being_interrupted() {
    let project = filled();
    let before = project.ok(&["export"]);
    // As left by a kill while backing up, and by one between the migration and the note of it.
    project.write(beside(&project, "backups/format-0.part"), "half written");
    sql(&project, "PRAGMA user_version = 0");
    assert_eq!(project.ok(&["export"]), before);
    let backup = Connection::open(beside(&project, "backups/format-0.db")).unwrap();
    let facts: u32 = backup.query_row("SELECT count(*) FROM fact", [], |row| row.get(0)).unwrap();
    assert_eq!(facts as usize, before.lines().count() - 1);
}
