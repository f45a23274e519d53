//! Commands and hooks when the machine lets them down. `docs/reference/limits.md` states the promises.
#![cfg(target_os = "linux")]

mod files;
mod kills;

use std::thread;

use serde_json::{Value, json};

use crate::hooks::{self, EVENTS};
use crate::released::{FORMAT_1_FACTS, of_format_1};
use crate::support::agent::Agent;
use crate::support::{Sandbox, finish};
use crate::sweep::BILLING;
use crate::{assert_has, assert_lacks};

/// The commands that only read.
pub const READERS: [&[&str]; 14] = [
    &[],
    &["query"],
    &["query", "floats"],
    &["resume"],
    &["notepad"],
    &["brief"],
    &["questions"],
    &["log"],
    &["files"],
    &["audit"],
    &["session", "list"],
    &["export"],
    &["export", "--format", "markdown"],
    &["sql", "SELECT * FROM items"],
];

#[track_caller]
fn assert_sound(project: &Sandbox) {
    // The exit code would also say that no client is set up.
    let checks: Vec<Value> =
        serde_json::from_str(&project.run(&["doctor", "--json"], "").stdout).unwrap();
    let ledger = checks.iter().find(|check| check["name"] == "ledger").unwrap();
    assert_eq!(ledger["status"], "ok", "{ledger}");
}

/// A session with a sweep behind it, and a turn that no hook has seen.
fn at_work() -> Agent {
    let mut agent = Agent::new(&Sandbox::new(), "s1");
    agent.project.sweep(BILLING);
    agent.turn("Carry on", "Done.");
    agent.transcript.prompt("Rename the zebra module").reply("Renamed.").prompt("Thanks");
    agent.transcript.save(&agent.project.home);
    agent
}

/// Sends every event; each must exit 0 with a valid reply or none. Gives all that the model saw.
#[track_caller]
pub fn every_hook(agent: &Agent) -> String {
    let reply = |event| {
        let printed = agent.send(event, json!({}));
        if event == "PreCompact" || printed.is_empty() {
            return String::new();
        }
        let reply: Value = serde_json::from_str(&printed).unwrap();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    };
    EVENTS.map(reply).join("\n")
}

/// Under a fault that stops writing: reading and the brief work, a write fails with `mend` and
/// changes nothing, and once `lift` has run the next hook catches up.
fn only_writing_fails(mut agent: Agent, hindered: Sandbox, mend: &str, lift: impl Fn()) {
    let project = std::mem::replace(&mut agent.project, hindered.clone());
    let (facts, handoff) = (hindered.ok(&["export"]), project.read("RESUME.md"));
    for args in READERS {
        hindered.ok(args);
    }
    assert_has!(hindered.ok(&["query", "floats"]), "Never use floats");
    let refused = hindered.run(&["sweep", "record"], "next: Something else\nnote: Unsaved");
    assert_eq!((refused.code, refused.stdout.as_str()), (Some(1), ""));
    assert_has!(refused.stderr, mend);
    assert_has!(every_hook(&agent), "Never use floats");

    lift();
    let stored = project.without_transcripts();
    assert_eq!((stored.ok(&["export"]), project.read("RESUME.md")), (facts, handoff));
    assert_sound(&project);
    agent.project = project;
    agent.send("Stop", json!({}));
    assert_has!(stored.ok(&["export"]), "zebra");
}

/// No file can grow past this many blocks of 512 bytes.
fn with_room(project: &Sandbox, blocks: u32) -> Sandbox {
    project.under(&format!(r#"trap "" XFSZ; ulimit -f {blocks}; exec "$@""#))
}

#[test]
fn on_a_full_disk_only_writing_fails() {
    let agent = at_work();
    let hindered = with_room(&agent.project, 0);
    only_writing_fails(agent, hindered, "free some space", || ());
}

#[test]
fn a_disk_that_fills_midway_leaves_a_sweep_whole_or_absent() {
    let sweep: String = (0..40).map(|number| format!("constraint: Rule {number}\n")).collect();
    let outcomes = [1, 70, 200, 400, 4000].map(|blocks| {
        let project = Sandbox::new();
        let output = with_room(&project, blocks).run(&["sweep", "record"], &sweep);
        let is_saved = output.code == Some(0);
        assert!(is_saved || output.stderr.contains("free some space"), "{}", output.stderr);
        assert_sound(&project);
        let held = project.each("id", &["query", "--limit", "99"]).len();
        assert_eq!(held, if is_saved { 40 } else { 0 });
        project.sweep(&sweep);
        is_saved
    });
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn in_a_read_only_folder_only_writing_fails() {
    let agent = at_work();
    let project = agent.project.clone();
    let hindered = read_only(&project);
    only_writing_fails(agent, hindered, "check the folder's permissions", || {
        chmod(&project, "u+w")
    });
}

#[test]
fn an_older_format_that_cannot_be_migrated_is_read_and_left_as_it_is() {
    let full_disk: fn(&Sandbox) -> Sandbox = |project| with_room(project, 0);
    for (hinder, mend) in [(full_disk, "free some space"), (read_only, "the folder's permissions")]
    {
        let project = of_format_1();
        let (before, hindered) = (std::fs::read(project.database()).unwrap(), hinder(&project));
        assert_eq!(hindered.ok(&["export"]), FORMAT_1_FACTS);
        for args in READERS {
            hindered.ok(args);
        }
        assert_has!(hindered.ok(&["sql", "SELECT text FROM items"]), "Never use floats");
        let refused = hindered.run(&["add", "note", "Unsaved"], "");
        assert_eq!((refused.code, refused.stdout.as_str()), (Some(1), ""));
        assert_has!(refused.stderr, mend);
        assert!(std::fs::read(project.database()).unwrap() == before);
        chmod(&project, "u+w");
    }
}

fn chmod(project: &Sandbox, mode: &str) {
    finish(project.program("chmod", &["-R", mode, "."]), b"").success();
}

fn read_only(project: &Sandbox) -> Sandbox {
    chmod(project, "a-w");
    // Root writes anywhere, unless it gives that up.
    project.under(
        r#"[ "$(id -u)" = 0 ] && set -- setpriv --bounding-set -dac_override "$@"; exec "$@""#,
    )
}

#[test]
fn thirty_two_writers_lose_nothing_and_readers_see_whole_sweeps() {
    let project = Sandbox::new();
    let agents: Vec<_> = thread::scope(|scope| {
        let write = |number| {
            let mut agent = Agent::new(&project, &format!("s{number}"));
            scope.spawn(move || {
                let sweep = format!("next: Step {number}\nnote: A{number}\nnote: B{number}");
                let output = agent.project.run(&["sweep", "record"], sweep);
                assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
                agent.turn(&format!("Prompt {number}"), "Done.");
                agent
            })
        };
        let writers: Vec<_> = (0..32).map(write).collect();
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..5 {
                    let seen = project.each("id", &["sql", "SELECT id FROM items"]).len();
                    assert_eq!(seen % 2, 0);
                    project.ok(&["brief"]);
                }
            });
        }
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    // A hook that met the lock gave up at once, and left its turn to the next.
    agents.iter().for_each(|agent| drop(agent.send("Stop", json!({}))));
    let facts = project.ok(&["export"]);
    assert_eq!(
        (facts.matches(r#""type":"item""#).count(), facts.matches("Prompt ").count()),
        (64, 32)
    );
    assert_sound(&project);
}

#[test]
fn a_clock_that_jumps_loses_nothing_and_the_last_sweep_stands() {
    let mut agent = at_work();
    let project = agent.project.clone();
    let years = ["2090", "1970", "9999", "2001"];
    for year in years {
        agent.project = project.at(&format!("{year}-01-01T00:00:00Z"));
        agent.project.sweep(&format!("state: Step of {year}\nconstraint: Rule of {year}"));
        assert_has!(every_hook(&agent), format!("Step of {year}"), format!("Rule of {year}"));
        assert_has!(project.read("RESUME.md"), format!("Step of {year}"));
    }
    for args in READERS {
        project.ok(args);
    }
    let brief = project.ok(&["brief"]);
    years.iter().for_each(|year| assert_has!(brief, format!("Rule of {year}")));
    assert_has!(brief, "Step of 2001");
    assert_lacks!(project.ok(&["export"]), r#""via":"hand""#);
    assert_eq!(hooks::log(&project), "");
    assert_sound(&project);
}

#[test]
fn hooks_leave_a_newer_ledger_alone_and_say_so() {
    let agent = at_work();
    let database = agent.project.database();
    rusqlite::Connection::open(&database).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(&database).unwrap();
    assert_eq!(every_hook(&agent).trim(), "");
    assert_has!(agent.send("SessionStart", json!({})), "systemMessage", "newer release");
    assert!(std::fs::read(&database).unwrap() == before);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let agent = at_work();
    let id = agent.project.add(&["note", "Something to show"]);
    let others: [&[&str]; 6] = [
        &["show", &id],
        &["session", "show"],
        &["sweep", "begin"],
        &["completions", "bash"],
        &["install", "--dry-run", "--client", "claude-code"],
        &["--help"],
    ];
    agent.project.ok(&["session", "save"]);
    for args in READERS.into_iter().chain(others) {
        // As under `2>&1 | head`, nobody reads either stream.
        for closes_stderr in [false, true] {
            let (mut command, closed) = (agent.project.command(args), std::io::pipe().unwrap().1);
            if closes_stderr {
                command.stderr(closed.try_clone().unwrap());
            }
            command.stdout(closed);
            let output = finish(command, b"");
            assert_eq!(output.code, Some(0), "{args:?}: {}", output.stderr);
            assert_lacks!(output.stderr, "pipe", "error");
        }
    }
}
