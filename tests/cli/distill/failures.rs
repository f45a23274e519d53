//! A call that fails records nothing, is explained, and is tried again.

use std::fs;
use std::time::Duration;

use crate::support::model::{CENTS, CENTS_RULE, Model};
use crate::{assert_has, assert_lacks};

/// Waits for what another process is about to do.
#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let has_held = (0..3_000).any(|_| {
        holds() || {
            std::thread::sleep(Duration::from_millis(20));
            false
        }
    });
    assert!(has_held);
}

/// Starts a child, notes its id and waits for it.
const HANG: &str = r#"sleep 600 & echo $! >"$HOME/child"; wait"#;

fn child_is_gone(model: &Model) -> bool {
    let id = model.project.read(model.file("child"));
    // Where nothing collects orphans, one that has ended stays listed.
    fs::read_to_string(format!("/proc/{}/stat", id.trim()))
        .map_or(true, |stat| stat.contains(") Z "))
}

#[test]
fn each_kind_of_failure_is_explained_and_tried_again() {
    let model = Model::new();
    let project = &model.project;
    model.ended("s1", &[CENTS]);
    model.replies(CENTS_RULE);
    for (script, seconds, explanation) in [
        (r#"cat "$HOME/reply"; echo Rate limit reached >&2; exit 3"#, "300", "Rate limit reached"),
        ("echo I cannot help with that.", "300", "I cannot help"),
        ("(echo Failed to connect >&2; exit 7) | cat", "300", "Failed to connect (no reply)"),
        ("yes fact: More", "300", "would not stop"),
        (HANG, "2", "no reply in 2 seconds"),
    ] {
        model.runs(script);
        let output = project.with_env("LEDGER_TEST_TIMEOUT", seconds).run(&["distill"], "");
        assert_eq!(output.code, Some(1));
        assert_has!(output.stderr, explanation, "1 session left");
        assert_has!(project.ok(&[]), explanation);
        assert_has!(project.run(&["doctor"], "").stdout, explanation);
        assert_lacks!(project.ok(&["export"]), r#""via":"distill""#);
        assert_has!(project.ok(&["questions"]), "round up");
    }
    eventually(|| child_is_gone(&model));

    model.replies(CENTS_RULE);
    assert_eq!(project.json(&["distill"])["saved"], 1);
    assert_has!(project.ok(&[]), "on request; 1 session read for");
    assert_lacks!(project.ok(&[]), "no reply");
}

#[test]
fn a_failing_program_is_called_once_and_nonsense_holds_no_other_session_up() {
    let model = Model::new();
    for session in ["s1", "s2", "s3", "s4"] {
        model.ended(session, &[CENTS]);
    }
    model.runs("exit 1");
    model.project.run(&["distill"], "");
    assert_eq!(model.requests().len(), 1);

    model.runs(r#"[ -e "$HOME/once" ] || { : >"$HOME/once"; echo Pardon; exit; }; echo none"#);
    assert_has!(
        model.project.run(&["distill", "--json"], "").stdout,
        r#""sessions": 3"#,
        r#""left": 1"#
    );
}

#[test]
fn a_fault_that_repeats_a_message_is_forgotten_with_it() {
    let model = Model::new();
    model.ended("s1", &[("Add the walrus", "Added.")]);
    model.runs("echo No idea what a walrus is >&2; exit 1");
    model.project.run(&["distill"], "");
    assert_has!(model.project.ok(&[]), "walrus");
    model.project.ok(&["forget", &model.project.each("id", &["query", "walrus"])[0]]);
    let files = model.project.files_holding("walrus");
    assert!(!files.iter().any(|file| file.starts_with(&model.project.dir)), "{files:?}");
}

#[test]
fn an_interrupted_run_keeps_what_it_had_and_ends_the_program() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    model.ended("s2", &[CENTS]);
    model.replies(CENTS_RULE);
    model.runs(&format!(
        r#"[ -e "$HOME/once" ] && {{ {HANG}; }}; : >"$HOME/once"; cat "$HOME/reply""#
    ));
    let running = model.project.command(&["distill"]).spawn().unwrap();
    eventually(|| fs::read(model.file("child")).is_ok_and(|id| id.ends_with(b"\n")));
    let interrupt = format!("kill -INT {}", running.id());
    model.project.program("sh", &["-c", &interrupt]).status().unwrap();

    let output = running.wait_with_output().unwrap();
    assert_has!(String::from_utf8_lossy(&output.stdout), "Read 1 session", "Saved 1 rule");
    assert_has!(String::from_utf8_lossy(&output.stderr), "interrupted", "1 session left");
    eventually(|| child_is_gone(&model));
    model.replies(CENTS_RULE);
    assert_eq!(model.project.json(&["distill"])["restated"], 1);
}
