//! `before` and `ask` as details of a rule.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sync::{clone, hub};

const RULE: &str = "Use pnpm, never npm";

fn guards(project: &Sandbox) -> Value {
    let rule = &project.json(&["query", "pnpm"])[0];
    json!([rule["before"], rule["ask"]])
}

#[test]
fn guards_are_set_kept_replaced_and_cleared() {
    let project = Sandbox::new();
    let id = project.add(&["constraint", RULE]);
    assert_eq!(guards(&project), json!([[], []]));
    assert_eq!(
        project.add(&["constraint", RULE, "--before", "npm install", "--ask", "npm publish"]),
        id
    );
    project.add(&["constraint", RULE, "--why", "One lock file"]);
    assert_eq!(guards(&project), json!([["npm install"], ["npm publish"]]));
    assert_has!(project.ok(&["show", &id]), "before", "npm install", "npm publish");

    project.sweep(&format!("constraint: {RULE}\n  before: `npm i`, npm ci\n  before: npx\n"));
    assert_eq!(guards(&project), json!([["npm i", "npm ci", "npx"], ["npm publish"]]));
    project.sweep(
        &json!([{"kind": "constraint", "text": RULE, "before": ["npm"], "ask": []}]).to_string(),
    );
    assert_eq!(guards(&project), json!([["npm"], ["npm publish"]]));

    let copy = Sandbox::new();
    copy.write("all.jsonl", project.ok(&["export"]));
    copy.ok(&["import", "all.jsonl"]);
    assert_eq!(guards(&copy), guards(&project));

    project.add(&["constraint", RULE, "--before", "none", "--ask", "None"]);
    assert_eq!(guards(&project), json!([[], []]));
    project.ok(&["forget", &id]);
    assert!(project.files_holding("npm publish").is_empty());
}

#[test]
fn a_pattern_that_is_unreadable_or_matches_everything_is_refused_with_an_example() {
    let project = Sandbox::new();
    let too_long = "a".repeat(201);
    for pattern in [
        "",
        "*",
        "**",
        "* on main",
        "on main",
        "edit",
        "edit **",
        "edit **/*",
        "edit .",
        "edit a b",
        "edit src/[",
        "edit ../x",
        "git push && ls",
        "git 'push",
        "Bash(git push)",
        "--force",
        "A=1",
        "ssh.*migration",
        "git push.*--force",
        &too_long,
    ] {
        let refusal = project.refused(&["add", "constraint", RULE, &format!("--before={pattern}")]);
        assert_has!(refusal, "the pattern", "Examples: `git push`", "nothing was saved");
    }
    assert_has!(project.refused(&["add", "note", RULE, "--ask", "npm"]), "as a constraint");
    assert_has!(project.run(&["sweep", "record"], "constraint: X\n  ask: *").refusal(), "line 1");
    assert_eq!(project.json(&["query"]), json!([]));
}

#[test]
fn guards_and_their_clearing_are_synced_and_then_settle() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let settle = || {
        for clone in [&ana, &ben, &ana, &ben] {
            clone.ok(&["sync"]);
        }
        assert_eq!([&ana, &ben].map(|clone| clone.json(&["sync"])["sent"].clone()), [0, 0]);
        assert_eq!(guards(&ana), guards(&ben));
        guards(&ana)
    };
    ana.add(&["constraint", RULE, "--before", "npm install", "--ask", "npm publish"]);
    assert_eq!(settle(), json!([["npm install"], ["npm publish"]]));
    ben.add(&["constraint", RULE, "--before", "none", "--ask", "npm unpublish"]);
    assert_eq!(settle(), json!([[], ["npm unpublish", "npm publish"]]));
}

#[test]
fn a_pattern_works_as_an_agent_would_write_it() {
    let project = Sandbox::new();
    let absolute = format!("--before=edit {}/generated/**", project.dir.display());
    project.add(&["constraint", RULE, &absolute, "--ask=git commit on the main branch"]);
    assert_eq!(guards(&project)[0], json!(["edit generated/**"]));
    assert_eq!(super::bash(&Agent::new(&project, "s1"), "git commit"), "ask");
}
