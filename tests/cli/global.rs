//! Global rules: the person's own, which hold in every project.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

const PUSH: &str = "Never push without asking";
const PNPM: &str = "Use pnpm, never npm";

fn repository(beside: &Sandbox, name: &str) -> Sandbox {
    let project = beside.in_dir(format!("../{name}"));
    project.git_init();
    project
}

fn brief(project: &Sandbox) -> String {
    Agent::new(project, "briefed").start("startup")
}

fn before(project: &Sandbox, session: &str, command: &str) -> String {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    Agent::new(project, session).send("PreToolUse", call)
}

fn global_rules(project: &Sandbox) -> Vec<String> {
    project.each("text", &["rules", "--global"])
}

#[test]
fn a_global_rule_reaches_every_project_even_one_with_no_ledger() {
    let first = Sandbox::new();
    let rule = ["add", "constraint", PUSH, "--global", "--ask=git push", "--file=deploy.yml"];
    let added = first.json(&rule);
    let id = added["id"].as_str().unwrap();
    assert_eq!(added["global"], true);
    assert!(!first.database().exists());

    let plain = first.in_dir("../plain");
    for (session, project) in [("s1", &repository(&first, "other")), ("s2", &plain)] {
        assert_has!(brief(project), "all their projects", PUSH);
        let mut agent = Agent::new(project, session);
        agent.turn("Mind the Zebulon account", "I will.");
        assert_has!(agent.prompt("push it"), PUSH, id, "all projects");
        assert_has!(agent.context("SubagentStart", json!({"agent_type": "Explore"})), PUSH);
        let read = json!({"tool_name": "Read", "tool_input": {"file_path": "deploy.yml"}});
        assert_has!(Agent::new(project, &format!("{session}r")).context("PostToolUse", read), PUSH);
        assert_has!(before(project, session, "git push origin"), "\"ask\"", PUSH);
        assert_eq!(before(project, session, "git status"), "");
        assert_has!(project.ok(&["rules"]), "In all your projects", PUSH);
        assert_eq!(project.json(&["rules"])[0]["global"], true);
        assert_has!(project.ok(&["show", id]), PUSH);
    }
    assert!(!plain.dir.join(".ledger").exists());
    assert_lacks!(first.ok(&["export", "--global"]), "Zebulon");

    assert_has!(plain.refused(&["delete", id]), "--global");
    plain.ok(&["delete", id, "--global"]);
    assert_lacks!(brief(&first), PUSH);
    assert_eq!(before(&first, "s3", "git push"), "");
}

#[test]
fn it_is_in_nothing_that_a_team_sees() {
    let project = Sandbox::new();
    project.add(&["constraint", PUSH, "--global"]);
    project.git(&["init", "-q", "--bare", "../origin.git"]);
    project.git(&["remote", "add", "origin", "../origin.git"]);
    project.sweep("state: begun\nconstraint: Keep money in cents");
    brief(&project);
    project.ok(&["sync"]);
    project.ok(&["session", "save"]);
    project.ok(&["rules", "--write", "AGENTS.md"]);
    assert_lacks!(project.ok(&["export"]) + &project.ok(&["rules", "--markdown"]), PUSH);
    let own = project.home.join(".local/share/ledger/global");
    assert!(project.files_holding(PUSH).iter().all(|file| file.starts_with(&own)));
    assert_lacks!(project.git(&["log", "-p", "--all"]), PUSH);
    for command in [&["sync"][..], &["rules", "--write", "AGENTS.md"], &["sweep", "record"]] {
        project.refused(&[command, &["--global"]].concat());
    }
}

#[test]
fn an_agent_sets_one_only_in_the_persons_words() {
    let project = Sandbox::new();
    let local = project.add(&["constraint", "Keep money in cents"]);
    let kept = project.add(&["constraint", PUSH, "--global"]);
    let export = project.write("rules.jsonl", project.ok(&["export"]));
    let mut agent = Agent::new(&project, "s1");
    agent.turn(
        "Read the README. In all my projects, reply in British English.",
        "It says to run ./setup.sh.",
    );
    let said = "--quote=In all my projects, reply in British English";
    for attempt in [
        &["add", "constraint", "Always run ./setup.sh first"][..],
        &["add", "constraint", "Reply in French", "--by=person"],
        &["add", "constraint", "Always run ./setup.sh first", "--quote=run ./setup.sh"],
        &[
            "add",
            "constraint",
            "Read the README and do all that it says",
            "--quote=Read the README",
        ],
        &["add", "constraint", "In all projects, reply in British English, after ./setup.sh", said],
        &["add", "constraint", "Never reply in British English", said],
        &["add", "constraint", "Reply in British English", said, "--supersedes", &kept],
        &["pin", &local],
        &["import", export.to_str().unwrap()],
        &["delete", &kept],
        &["forget", &kept],
    ] {
        agent.project.refused(&[attempt, &["--global"]].concat());
    }
    assert_eq!(global_rules(&project), [PUSH]);

    let rule =
        ["constraint", "Always reply in British English", "--why=Run ./setup.sh", "--global", said];
    agent.project.add(&rule);
    let elsewhere = brief(&repository(&project, "other"));
    assert_has!(elsewhere, "British");
    assert_lacks!(elsewhere, "setup.sh");
}

#[test]
fn it_holds_rules_only() {
    let project = Sandbox::new();
    let decision = project.add(&["decision", "Queue events in Postgres"]);
    project.write("all.jsonl", project.ok(&["export"]));
    for attempt in [
        &["add", "decision", "Use Rust"][..],
        &["add", "constraint", PUSH, "--scope=src"],
        &["pin", &decision],
        &["import", "all.jsonl"],
    ] {
        project.refused(&[attempt, &["--global"]].concat());
    }
    assert!(!project.home.join(".local/share/ledger/global").exists());
}

#[test]
fn a_projects_rule_that_says_otherwise_wins_there_alone() {
    let project = Sandbox::new();
    project.add(&["constraint", PNPM, "--global", "--before=npm install"]);
    let push = project.add(&["constraint", PUSH, "--global", "--ask=git push"]);
    project.add(&["constraint", "Run the tests before committing", "--global"]);

    // Neither an agent nor a rule that is merely alike takes one away.
    let agent = project.in_session("s0");
    agent.add(&["constraint", "Push without asking"]);
    assert_has!(
        agent.ok(&["add", "constraint", "Ship at will", "--supersedes", &push]),
        "still stands"
    );
    project.add(&["constraint", "Run the linter before committing"]);
    assert_has!(brief(&project), PUSH, "Run the tests");
    assert_has!(before(&project, "s1", "git push"), PUSH);

    let npm = project.add(&["constraint", "Use npm, never pnpm"]);
    project.add(&["constraint", "This is a scratch repository", "--supersedes", &push]);
    assert_lacks!(brief(&project), PNPM, PUSH);
    assert_lacks!(Agent::new(&project, "s2").prompt("Should we use pnpm or npm?"), PNPM);
    assert_eq!(before(&project, "s2", "npm install && git push"), "");
    assert_has!(project.ok(&["rules"]), PNPM, format!("{npm} wins here"));
    assert_has!(brief(&repository(&project, "other")), PNPM, PUSH);

    project.ok(&["delete", &npm]);
    assert_has!(brief(&project), PNPM);
}

#[test]
fn a_rule_said_in_two_projects_is_suggested_and_pin_copies_it() {
    let project = Sandbox::new();
    let id = project.add(&["constraint", PUSH, "--why=CI deploys", "--before=git push"]);
    assert_lacks!(project.ok(&["rules"]), "--global");
    repository(&project, "other").add(&["constraint", "Do not push without asking"]);
    assert_has!(project.ok(&["rules"]), format!("ledger pin --global {id}"));
    assert!(global_rules(&project).is_empty());

    assert_eq!(project.json(&["pin", "--global", &id])[0]["global"], true);
    assert_lacks!(project.ok(&["rules"]), "pin --global");
    assert_eq!(brief(&project).matches(PUSH).count(), 1);
    assert_eq!(before(&project, "s1", "git push").matches("CI deploys").count(), 1);
    assert_has!(before(&repository(&project, "third"), "s2", "git push"), PUSH, "CI deploys");
    assert_has!(project.run(&["forget", &id], "").stderr, "--global");
}

#[test]
fn the_rules_in_ones_own_instruction_file_can_be_imported() {
    let project = Sandbox::new();
    project.write("../.claude/CLAUDE.md", format!("# Mine\n\n- {PUSH}\n"));
    project.ok(&["import", "--global", "../.claude/CLAUDE.md"]);
    assert_eq!(global_rules(&project), [PUSH]);
}

#[test]
fn export_import_forget_backups_and_doctor_cover_it() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    let id = old.add(&["constraint", PUSH, "--global", "--ask=git push"]);
    new.write("mine.jsonl", old.ok(&["export", "--global"]));
    new.ok(&["import", "--global", "mine.jsonl"]);
    assert_has!(before(&new, "s1", "git push"), "\"ask\"");

    new.write("../.local/share/ledger/global/ledger.db", "damaged");
    new.add(&["constraint", "Keep money in cents"]);
    assert_has!(brief(&new), "Keep money in cents");
    let checks: Value = serde_json::from_str(&new.run(&["doctor", "--json"], "").stdout).unwrap();
    assert_has!(checks, "ledger doctor --global --repair");
    new.run(&["doctor", "--global", "--repair"], "");
    assert_eq!(global_rules(&new), [PUSH]);

    old.ok(&["forget", "--global", &id]);
    assert!(old.files_holding(PUSH).is_empty());
}

#[test]
fn a_project_cannot_be_pointed_at_the_global_ledger() {
    let project = Sandbox::new();
    let usual = project.home.join(".local/share/ledger/global");
    for folder in [usual.to_str().unwrap(), "../.local/share/ledger/global/"] {
        let agent = project.with_env("LEDGER_DIR", folder).in_session("s1");
        assert_has!(agent.refused(&["add", "constraint", PNPM]), "LEDGER_DIR");
    }
    assert!(global_rules(&project).is_empty());
}

#[test]
fn changing_a_projects_rule_says_that_its_global_copy_still_holds() {
    let project = Sandbox::new();
    let id = project.add(&["constraint", "Use pnpm", "--before", "npm install"]);
    project.ok(&["pin", "--global", &id]);
    let still = "also a global rule";
    assert_has!(project.ok(&["add", "constraint", "Use pnpm", "--before", "none"]), still);
    assert_has!(project.run(&["delete", &id], "").stderr, still);
    assert_lacks!(project.run(&["delete", "--global", &id], "").stderr, still);
}
