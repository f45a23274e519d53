//! Generates the Claude Code plugin's hooks and skills from what `install` writes, and tests that
//! the committed files under `plugin/` are equal to that.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use crate::clients::shared::program::Program;
use crate::clients::shared::settings::{EVENTS, Settings};
use crate::clients::shared::skills::{SKILLS, with_program};

/// The plugin's `bin/` would come last on PATH, behind any other `ledger`.
const LAUNCHER: &str = r#""${CLAUDE_PLUGIN_ROOT}/ledger""#;

fn generated() -> Vec<(String, String)> {
    let settings = Settings::parse("").unwrap();
    // A plugin cannot add permission rules, so it answers the request to run a skill's command.
    let events = [&EVENTS[..], &["PermissionRequest"]].concat();
    settings
        .set_hooks(&events, &format!("{LAUNCHER} hook --via plugin"), &Program::current().unwrap())
        .unwrap();
    let skills = SKILLS.iter().map(|skill| {
        let (front, body) = skill.parts();
        let rules: String =
            skill.commands().map(|command| format!("Bash({LAUNCHER} {command}), ")).collect();
        let front = front.replacen("Bash(ledger ", &format!("{rules}Bash(ledger "), 1);
        (skill.file(), front + &with_program(body, LAUNCHER))
    });
    skills.chain([("hooks/hooks.json".to_owned(), settings.to_string())]).collect()
}

#[test]
fn the_plugin_holds_what_install_writes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugin");
    for (name, text) in generated() {
        let path = root.join(&name);
        if env::var_os("UPDATE_PLUGIN").is_some() {
            crate::project::disk::replace(&path, text.as_bytes()).unwrap();
        }
        let is_current = fs::read_to_string(&path).is_ok_and(|committed| committed == text);
        assert!(
            is_current,
            "plugin/{name} is stale: run `UPDATE_PLUGIN=1 cargo test --lib plugin`"
        );
    }
    assert_eq!(root.join("skills").read_dir().unwrap().count(), SKILLS.len());
    let manifest = fs::read_to_string(root.join(".claude-plugin/plugin.json")).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&manifest).unwrap()["version"],
        json!(env!("CARGO_PKG_VERSION"))
    );
}
