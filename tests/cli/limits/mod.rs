//! Input that is too large, too deep, or made to deceive. `docs/reference/limits.md` lists the limits.
#![cfg(target_os = "linux")]

mod text;

use std::os::unix::fs::PermissionsExt;

use crate::assert_has;
use crate::faults::every_hook;
use crate::hooks;
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sweep::BILLING;

/// The cap on address space and processor time under which a refusal must come.
const CAPS: &str = "ulimit -v 400000; ulimit -t 30";

fn capped(project: &Sandbox) -> Sandbox {
    project.under(&format!(r#"{CAPS}; exec "$@""#))
}

#[test]
fn input_without_end_is_refused_in_bounded_memory() {
    let project = Sandbox::new();
    let fed = |feed: &str| project.under(&format!(r#"{CAPS}; {feed} | "$@""#));
    let endless_record = r#"{ printf '{"id":"'; yes | tr -d '\n'; } 2>/dev/null"#;
    assert_has!(fed("yes note: x").refused(&["sweep", "record"]), "4 MiB");
    assert_has!(fed("yes").refused(&["import", "/dev/stdin"]), "4 MiB");
    assert_eq!(fed(endless_record).ok(&["hook"]), "");
    assert_has!(hooks::log(&project), "an event");
    assert!(!project.database().exists());
}

#[test]
fn input_past_a_limit_is_refused_in_bounded_memory() {
    let project = capped(&Sandbox::new());
    let most = 4 << 20;
    for (document, limit) in [
        ("note: x\n".repeat(199_999), "10000 entries"),
        ("a:\n".repeat(most / 3), "200000 lines"),
        (
            format!(r#"[{{"kind":"note","option":[{}0]}}]"#, "0,".repeat(most / 2 - 20)),
            "200000 values",
        ),
        ("{\"a\":".repeat(most / 5), "recursion limit"),
    ] {
        assert_has!(project.run(&["sweep", "record"], document).refusal(), limit);
    }
    assert_has!(project.refused(&["add", "note", &"x".repeat(100_001)]), "100000");
    assert_has!(project.refused(&["query", &"x ".repeat(5_001)]), "10000");
    for (content, limit) in [
        (format!("{{\"id\":\"{}", "x".repeat(17 << 20)), "16 MiB"),
        (format!("# Notepad\n## Priority Context\n{}", "- x\n".repeat(50_000)), "10000"),
        (format!("RESUME - x\n{}", "a\n\n".repeat(most / 3 - 9)), "200000 lines"),
        (format!("RESUME - x\n{}", "[".repeat(most - 20)), "1000000 punctuation marks"),
    ] {
        project.write("../input", content);
        assert_has!(project.refused(&["import", "../input"]), limit);
    }
}

#[test]
fn a_generated_file_that_grew_past_a_limit_is_left_as_it_is() {
    let project = capped(&Sandbox::new());
    project.sweep("next: Go on");
    let grown = project.read("RESUME.md") + &"a\n\n".repeat(1_000_000);
    project.write("RESUME.md", &grown);
    let output = project.run(&["sweep", "record"], "next: Go further");
    assert_eq!(output.code, Some(0));
    assert_has!(output.stderr, "RESUME.md has over 200000 lines");
    assert!(project.read("RESUME.md") == grown);
    assert_has!(project.ok(&["resume"]), "Go further");
}

#[test]
fn deep_nesting_stops_no_reader() {
    let mut agent = Agent::new(&capped(&Sandbox::new()), "s1");
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    let markdown = format!("{} Keep it?\n\n{} Or not?", ">".repeat(5_000), "- ".repeat(5_000));
    agent.transcript.prompt(&markdown).reply(&markdown).compaction(&markdown).prompt("After it");
    let row = format!(r#"{{"type":"user","message":{{"role":"user","content":{deep}}}}}"#);
    let project = &agent.project;
    project.write("../deep.jsonl", format!("{row}\n{}", agent.transcript.text()));
    project.ok(&["ingest", "../deep.jsonl"]);
    project.ok(&["audit"]);
    assert_has!(project.ok(&["export"]), "After it");

    let event = format!(r#"{{"hook_event_name":"Stop","session_id":"s1","tool_input":{deep}}}"#);
    assert_eq!(project.run(&["hook"], event).success(), "");
    let id = "0".repeat(64);
    let fact = format!(
        r#"{{"id":"{id}","type":"item","version":1,"at":"2026-11-04T09:00:00Z","body":{deep}}}"#
    );
    project.write("../deep.jsonl", fact);
    assert_has!(project.refused(&["import", "../deep.jsonl"]), "line 1");
    project.write(".git/ledger/config.toml", format!("capture = {deep}"));
    assert_has!(project.run(&["doctor"], "").stdout, "config.toml");
}

#[test]
fn all_that_is_written_is_its_owners_alone_whatever_the_umask() {
    let project = crate::sync::clone(&crate::sync::hub(), "own");
    let mut agent = Agent::new(&project.under(r#"umask 0; exec "$@""#), "s1");
    agent.project.write(project.home.join(".config/ledger/config.toml"), "archive = true");
    agent.project.sweep(BILLING);
    agent.turn("Carry on", "Done.");
    every_hook(&agent);
    agent.project.ok(&["sync"]);
    agent.project.run(&["hook"], "broken");
    project.write(project.database(), "damaged");
    assert_has!(agent.project.run(&["doctor", "--repair"], "").stdout, "damaged");

    let ours = [project.dir.join(".git/ledger"), project.home.join(".local/state/ledger")];
    let mut paths: Vec<_> = project.snapshot().into_keys().collect();
    paths.retain(|path| ours.iter().any(|dir| path.starts_with(dir)));
    assert_has!(format!("{paths:?}"), "backups/", "damaged/", ".zst", "hooks.log");
    paths.retain(|path| path.metadata().unwrap().permissions().mode() & 0o077 != 0);
    assert!(paths.is_empty(), "{paths:?}");
}
