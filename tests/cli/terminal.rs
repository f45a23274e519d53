//! What people read at a terminal of 80 columns.
#![cfg(unix)]

use std::process::Stdio;

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const RULE: &str = "Never use floats for money in the billing service, because the rounding \
                    errors add up across the invoices of a month.";

/// All that the command shows there, on one line. No line of it may be wider than the terminal.
#[track_caller]
fn screen(project: &Sandbox, arguments: &str) -> String {
    let script = format!("stty cols 80 rows 24; \"$0\" {arguments}");
    let project = project.with_env("NO_COLOR", "1");
    let mut command = project.program("sh", &["-c", &script, env!("CARGO_BIN_EXE_ledger")]);
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    let shown = rexpect::session::spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap();
    // Each character that it gives stands for one byte.
    let shown = String::from_utf8(shown.chars().map(|byte| byte as u8).collect()).unwrap();
    for line in shown.lines() {
        let is_one_word = !line.trim().contains(' ');
        assert!(line.trim_end().chars().count() <= 80 || is_one_word, "too wide: {line}");
    }
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn prose_is_wrapped_between_words() {
    let project = Sandbox::new();
    for (arguments, words) in [
        ("--help", "has an example"),
        ("audit", "reads any other"),
        ("brief", "gives it something"),
        ("sql 'SELECT * FROM nowhere'", "has their columns"),
        ("install --no-hooks", "read RESUME.md"),
        ("doctor", "hook log"),
    ] {
        assert_has!(screen(&project, arguments), words);
    }
}

#[test]
fn losses_and_hits_are_long_enough_to_judge() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    talk.prompt(RULE).reply("Understood.").compaction("Work went on.").save(&project.home);
    assert_has!(screen(&project, "audit"), RULE);
    assert_has!(screen(&project, "query floats"), RULE);
}

#[test]
fn a_loss_stands_under_its_compaction_and_session() {
    let project = Sandbox::new();
    let mut first = Transcript::claude("first", &project.dir);
    first.prompt(RULE).reply("Understood.").compaction("Work went on.").save(&project.home);
    assert_lacks!(screen(&project, "audit"), "At ");
    let mut second = Transcript::claude("second", &project.dir);
    second.prompt("Go on").write("src/a.rs").reply("Done.").compaction("More.").save(&project.home);

    let (shown, report) = (screen(&project, "audit"), project.json(&["audit"]));
    for (session, title, loss) in
        [("first", "“Never use", RULE), ("second", "“Go on” on main", "src/a.rs")]
    {
        let mut audits = report["compactions"].as_array().unwrap().iter();
        let id = audits.find(|audit| audit["session"] == session).unwrap()["id"].as_str().unwrap();
        let group = shown.split(" At ").find(|group| group.starts_with(id)).unwrap();
        assert_has!(group, title, loss);
    }
}

#[test]
fn the_best_hit_stays_on_screen_unless_a_limit_is_given() {
    let project = Sandbox::new();
    let mut talk = Transcript::claude("s1", &project.dir);
    for number in 0..10 {
        talk.prompt(&format!("Tune cache {number}")).reply("Tuned.");
    }
    talk.save(&project.home);
    let hits = |arguments| screen(&project, arguments).matches("session s1").count();
    assert_eq!((hits("query cache"), hits("query cache --limit 10")), (5, 10));
}
