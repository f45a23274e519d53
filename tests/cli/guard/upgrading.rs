//! Hooks from before there were guards.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

const INACTIVE: &str = "guards are not active";

#[test]
fn old_hooks_are_pointed_out_once_and_install_mends_them() {
    let project = Sandbox::new();
    let install = || project.ok(&["install", "--client", "claude-code"]);
    let start = |session| Agent::new(&project, session).send("SessionStart", json!({}));
    install();
    let file = "../.claude/settings.json";
    let mut settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    settings["hooks"]
        .as_object_mut()
        .unwrap()
        .retain(|event, _| !["PreToolUse", "PostToolUseFailure"].contains(&event.as_str()));
    project.write(file, settings.to_string());

    assert_lacks!(start("without a guard"), INACTIVE);
    project.add(&["constraint", "Use pnpm", "--before=npm"]);
    assert_has!(start("first"), INACTIVE, "ledger install --client claude-code", "Use pnpm");
    assert_lacks!(start("second"), INACTIVE);
    assert_has!(project.ok(&["doctor"]), INACTIVE);
    install();
    assert_lacks!(project.ok(&["doctor"]), INACTIVE);
}

#[test]
fn codex_guards_nothing_until_the_hook_is_approved() {
    let project = Sandbox::new();
    project.ok(&["install", "--client", "codex"]);
    assert_lacks!(project.read("../.codex/hooks.json"), "PostToolUseFailure");
    project.add(&["constraint", "Use pnpm", "--before=npm"]);
    let reply = Agent::new(&project, "s1").send("SessionStart", json!({ "turn_id": "t" }));
    assert_has!(reply, INACTIVE, "/hooks");
    assert_has!(project.ok(&["doctor"]), INACTIVE);
}
