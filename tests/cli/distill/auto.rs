//! `auto_distill`: the run that a hook starts.

use chrono::{TimeDelta, Utc};

use super::failures::eventually;
use crate::assert_has;
use crate::support::agent::Agent;
use crate::support::model::{CENTS, CENTS_RULE, Model};

const ON: &str = "auto_distill = true\n";

/// Does in the open, that much later, what a hook would start; gives the number of calls so far.
fn calls_after(model: &Model, minutes: i64) -> usize {
    let later = (Utc::now() + TimeDelta::minutes(minutes)).to_rfc3339();
    model.project.at(&later).ok(&["distill", "--auto"]);
    model.requests().len()
}

#[test]
fn a_hook_starts_one_humble_run_and_does_not_wait_for_it() {
    let model = Model::new();
    model.settings(ON);
    model.replies(CENTS_RULE);
    model.runs(
        r#"nice >"$HOME/niceness"; until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.02; done; cat "$HOME/reply""#,
    );
    model.ended("s1", &[CENTS]);
    Agent::new(&model.project, "s2").start("startup");
    eventually(|| model.requests().len() == 1);
    model.project.write(model.file("go"), "");
    eventually(|| !model.item("Keep money in whole cents").is_null());

    assert_eq!(calls_after(&model, 0), 1);
    assert!(model.project.read(model.file("niceness")).trim().parse::<i32>().unwrap() > 0);
    assert_has!(
        model.project.run(&["doctor"], "").stdout,
        "automatic; 1 session read",
        "of 200,000"
    );
}

#[test]
fn a_session_that_never_ended_is_read_after_a_day() {
    let model = Model::new();
    Agent::new(&model.project, "s1").turn(CENTS.0, CENTS.1);
    model.settings(ON);
    assert_eq!([calls_after(&model, 60), calls_after(&model, 25 * 60)], [0, 1]);
}

#[test]
fn a_project_can_turn_it_off_and_nothing_else() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    let of_project = |text: &str| model.project.write(".git/ledger/config.toml", text);
    of_project(ON);
    assert_eq!(calls_after(&model, 0), 0);

    model.settings(ON);
    of_project("auto_distill = false");
    assert_eq!(calls_after(&model, 0), 0);

    model.settings(&format!("{ON}distill_tokens_per_day = 10"));
    of_project("distill_tokens_per_day = 99999\ndistill_command = ['false']");
    assert_eq!(calls_after(&model, 0), 0);
    model.project.ok(&["distill"]);
    assert_eq!(model.requests().len(), 1);
}

/// Turns it on, with a cap that is a little more than one short session takes.
fn allow_one_call(model: &Model) {
    let one = model.project.json(&["distill", "--dry-run"])["tokens"].as_u64().unwrap();
    model.settings(&format!("{ON}distill_tokens_per_day = {}", one + 300));
}

#[test]
fn the_daily_cap_counts_a_call_that_is_under_way_or_was_killed() {
    let model = Model::new();
    let other = Model { project: model.project.in_dir("../other") };
    other.project.git_init();
    model.ended("s1", &[CENTS]);
    other.ended("s2", &[CENTS]);
    allow_one_call(&model);
    model.runs(r#"until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.02; done; echo none"#);
    let noon = |model: &Model| model.project.at("2099-01-01T12:00:00Z");
    let mut first = noon(&model).command(&["distill", "--auto"]).spawn().unwrap();
    eventually(|| model.requests().len() == 1);
    noon(&other).with_env("LEDGER_TEST_TIMEOUT", "1").ok(&["distill", "--auto"]);
    first.kill().unwrap();
    first.wait().unwrap();
    model.project.write(model.file("go"), "");
    noon(&other).ok(&["distill", "--auto"]);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn no_call_is_made_that_cannot_be_counted() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    model.settings(ON);
    model.project.write(model.file(".local/state/ledger/distill"), "not a folder");
    assert_eq!(model.project.run(&["distill", "--auto"], "").code, Some(1));
    assert!(model.requests().is_empty());
    assert_has!(model.project.run(&["doctor"], "").stdout, "none could be counted");
}

#[test]
fn the_daily_cap_holds_across_projects() {
    let model = Model::new();
    let other = Model { project: model.project.in_dir("../other") };
    other.project.git_init();
    model.ended("s1", &[CENTS]);
    other.ended("s2", &[CENTS]);
    allow_one_call(&model);
    let noon = |model: &Model, day: &str| {
        model.project.at(&format!("2099-01-{day}T12:00:00Z")).ok(&["distill", "--auto"]);
        model.requests().len()
    };
    assert_eq!([noon(&model, "01"), noon(&other, "01"), noon(&other, "02")], [1, 1, 2]);
}

#[test]
fn the_wait_after_a_failure_doubles() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    model.ended("s2", &[CENTS]);
    model.settings(ON);
    model.runs("exit 1");
    assert_eq!([0, 10, 20, 40, 60].map(|minutes| calls_after(&model, minutes)), [1, 1, 2, 2, 3]);
    model.replies("none");
    assert_eq!(calls_after(&model, 130), 5);
}
