//! Kills commands at seeded points of their run. `LEDGER_TEST_KILLS` sets how many, in all.

use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::assert_sound;
use crate::assert_has;
use crate::released::{of_format_1, of_format_3};
use crate::support::Sandbox;
use crate::support::model::Model;
use crate::support::transcript::Transcript;
use crate::sync::{clone, hub};

const SCENARIOS: usize = 8;

/// Each round records this many things, each with the round's mark in its text.
const ENTRIES: usize = 6;

struct Scenario {
    name: &'static str,
    /// How many kills one project takes before the next is begun.
    rounds: usize,
    project: fn() -> Sandbox,
    /// Makes the input that has this mark, and gives the command that records it.
    prepare: fn(&Sandbox, &str) -> Vec<&'static str>,
    /// Whether it may commit a part of its input.
    is_gradual: bool,
}

const SWEEP: Scenario = Scenario {
    name: "sweep",
    rounds: 10,
    project: Sandbox::new,
    prepare: sweep,
    is_gradual: false,
};

fn entries(mark: &str, line: impl Fn(String) -> String) -> String {
    (0..ENTRIES).map(|number| line(format!("Entry {number} of {mark}"))).collect()
}

fn document(mark: &str) -> String {
    let items = entries(mark, |text| format!("constraint: {text}\n"));
    format!("goal: survive\nnext: Go on from {mark}\n{items}")
}

fn sweep(project: &Sandbox, mark: &str) -> Vec<&'static str> {
    project.write("../input", document(mark));
    vec!["sweep", "record"]
}

#[test]
fn a_killed_sweep_is_whole_or_absent() {
    kill(SWEEP);
}

#[test]
fn a_killed_first_run_leaves_a_ledger_that_works() {
    kill(Scenario { name: "first run", rounds: 1, ..SWEEP });
}

#[test]
fn a_killed_migration_loses_nothing() {
    kill(Scenario { name: "migration", rounds: 1, project: of_format_1, ..SWEEP });
    kill(Scenario { name: "last migration", rounds: 1, project: of_format_3, ..SWEEP });
}

#[test]
fn a_killed_import_is_whole_or_absent() {
    let prepare = |project: &Sandbox, mark: &str| {
        let notes = entries(mark, |text| format!("- {text}\n"));
        project.write("../notepad.md", format!("# Notepad\n\n## Priority Context\n{notes}"));
        vec!["import", "../notepad.md"]
    };
    kill(Scenario { name: "import", prepare, ..SWEEP });
}

#[test]
fn a_killed_ingest_carries_on_where_it_stopped() {
    let prepare = |project: &Sandbox, mark: &str| {
        for session in 0..2 {
            let mut transcript = Transcript::claude(&format!("{mark}{session}"), &project.dir);
            for turn in 0..ENTRIES / 2 {
                transcript.prompt(&format!("Entry {session}.{turn} of {mark}")).reply("Done.");
            }
            transcript.save(&project.home);
        }
        vec!["ingest"]
    };
    kill(Scenario { name: "ingest", prepare, is_gradual: true, ..SWEEP });
}

#[test]
fn a_killed_distill_keeps_all_of_a_session_or_reads_it_again() {
    let project = || Model::new().project;
    let prepare = |project: &Sandbox, mark: &str| {
        let model = Model { project: project.clone() };
        model.ended(mark, &[("Add the fees", "Added.")]);
        model.replies(&entries(mark, |text| format!("fact: {text}\n  line: 2\n")));
        vec!["distill"]
    };
    kill(Scenario { name: "distill", project, prepare, ..SWEEP });
}

#[test]
fn a_killed_sync_takes_all_or_nothing_and_sends_later() {
    let project = || {
        let hub = hub();
        clone(&hub, "peer");
        clone(&hub, "own")
    };
    let prepare = |project: &Sandbox, mark: &str| {
        let peer = project.in_dir("../peer");
        peer.sweep(&document(mark));
        peer.ok(&["sync"]);
        // All that the last round was to send has arrived.
        let sent = |clone: &Sandbox| count(&clone.ok(&["export"]), "Sent before");
        assert_eq!(sent(&peer), sent(project));
        project.sweep(&format!("next: Go on\nconstraint: Sent before {mark}"));
        vec!["sync"]
    };
    kill(Scenario { name: "sync", project, prepare, ..SWEEP });
}

#[test]
fn a_draft_that_a_kill_left_goes_with_the_next_change() {
    // Drafts are made in the ledger's folder, unless that is on another file system.
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    let apart = Sandbox::new().with_env("LEDGER_DIR", elsewhere.path().to_str().unwrap());
    for (project, folder) in [(Sandbox::new(), ".git/ledger"), (apart, ".")] {
        project.sweep(&document("first"));
        let draft = project.write(format!("{folder}/.ledger-a1B2c3.tmp"), "Half a handoff");
        project.sweep(&document("second"));
        assert_has!(project.read("RESUME.md"), "Go on from second");
        assert!(!draft.exists());
    }
}

fn kill(scenario: Scenario) {
    let kills: usize = env::var("LEDGER_TEST_KILLS").map_or(40, |kills| kills.parse().unwrap());
    let (kills, name) = (kills.div_ceil(SCENARIOS), scenario.name);
    let (mut landed, mut committed, mut tried) = (0, 0, 0);
    let at_first = (scenario.project)().ok(&["export"]);
    let mut span = {
        let project = (scenario.project)();
        let args = (scenario.prepare)(&project, "trial");
        let started = Instant::now();
        with_input(&project).ok(&args);
        started.elapsed()
    };
    while landed < kills {
        let (project, mut marks) = ((scenario.project)(), Vec::new());
        while marks.len() < scenario.rounds && landed < kills {
            tried += 1;
            let mark = format!("round{tried}x");
            let args = (scenario.prepare)(&project, &mark);
            let share = f64::from(blake3::hash(mark.as_bytes()).as_bytes()[0]) / 255.0;
            let (was_killed, was_acknowledged) = run_for(&project, &args, span.mul_f64(share));

            assert_sound(&project);
            assert_tidy(&project);
            let facts = project.ok(&["export"]);
            let found = count(&facts, &format!("of {mark}"));
            let may_stop_here = !was_acknowledged && (found == 0 || scenario.is_gradual);
            assert!(found == ENTRIES || may_stop_here, "{name}: {found} entries of {mark}");
            if args[0] == "sweep" {
                assert_eq!(facts.contains(&format!("Go on from {mark}")), found > 0);
            }

            with_input(&project).ok(&args);
            marks.push(mark);
            let facts = project.ok(&["export"]);
            assert!(at_first.lines().all(|fact| facts.contains(fact)));
            // Nothing that we generated was taken for a person's edit.
            let by_hand = |export: &str| export.matches(r#""via":"hand""#).count();
            assert_eq!(by_hand(&facts), by_hand(&at_first));
            marks.iter().for_each(|mark| assert_eq!(count(&facts, &format!("of {mark}")), ENTRIES));

            landed += usize::from(was_killed);
            committed += usize::from(was_killed && found > 0);
            // However busy the machine becomes, the kills stay spread over the whole run.
            span = span.mul_f64(if was_killed { 1.03 } else { 0.85 });
        }
    }
    println!("{name}: {landed} of {tried} kills landed, {committed} of them after a commit");
}

/// Descriptor 3 is handed down to git, so that the output ends only once it has ended too.
fn with_input(project: &Sandbox) -> Sandbox {
    project.under(r#"[ -e ../input ] && exec <../input; exec "$@" 3>&1"#)
}

/// Whether the kill came before the end, and whether the command had reported success by then.
fn run_for(project: &Sandbox, args: &[&str], time: Duration) -> (bool, bool) {
    let mut child = with_input(project).command(args).spawn().unwrap();
    thread::sleep(time);
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    (output.status.signal().is_some(), output.status.success() || !output.stdout.is_empty())
}

/// How many items and messages of an export have these words.
fn count(export: &str, words: &str) -> usize {
    let is_entry =
        |line: &&str| line.contains(r#""type":"item""#) || line.contains(r#""type":"message""#);
    export.lines().filter(is_entry).filter(|line| line.contains(words)).count()
}

/// The only files are the generated ones, each whole and out of git's sight.
fn assert_tidy(project: &Sandbox) {
    let folders = [project.dir.clone(), project.claude_project()];
    for entry in folders.iter().flat_map(fs::read_dir).flatten() {
        let path = entry.unwrap().path();
        match path.file_name().unwrap().to_str().unwrap() {
            "RESUME.md" => {
                assert_has!(project.read(path), "Next: Go on");
                assert_has!(project.read(".git/info/exclude"), "/RESUME.md");
            }
            "notepad.md" => assert_has!(project.read(path), "## Scratch"),
            ".git" | "notepad.owner" => {}
            name if name.starts_with("ledger-visits-") => {}
            name => assert!(name.ends_with(".jsonl"), "litter: {path:?}"),
        }
    }
}
