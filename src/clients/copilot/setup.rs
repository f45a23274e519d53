//! Copilot runs the hooks of every file in its hooks folder: no setting changes.

use serde_json::{Map, Value, json};

use crate::clients::shared::program::quoted;
use crate::clients::shared::{HooksFile, Place, Program, Setup};

const EVENTS: [&str; 7] = [
    "SessionStart",
    "UserPromptSubmit",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "Stop",
    "SessionEnd",
];

impl Setup for super::Copilot {
    fn hooks_file(&self) -> Option<&'static HooksFile> {
        Some(&HooksFile { name: "hooks/ledger.json", holds: "hooks", text, program })
    }

    fn how_to_wake_hooks(&self) -> &'static str {
        "restart Copilot, trust this folder, and see that its settings lack \"disableAllHooks\""
    }

    fn next_step(&self, _with_hooks: bool) -> String {
        "Next, in a new Copilot session: type /save-before-compact before you compact or stop."
            .to_owned()
    }
}

fn text(place: &Place, program: &Program) -> String {
    let (word, arguments) = (place.program(program), place.hook_arguments().join(" "));
    let mut bash = format!("{} {arguments}", quoted(&word));
    let mut powershell = format!("& '{}' {arguments}", word.replace('\'', "''"));
    // A teammate who lacks the program must not see an error at every tool call.
    if place.project.is_some() {
        bash += " || exit 0";
        powershell = format!("try {{ {powershell} }} catch {{}}");
    }
    let hook = json!([{ "type": "command", "bash": bash, "powershell": powershell }]);
    let hooks: Map<_, _> = EVENTS.into_iter().map(|event| (event.into(), hook.clone())).collect();
    format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))
}

fn program(text: &str) -> Option<String> {
    let file: Value = serde_json::from_str(text).ok()?;
    shlex::split(file["hooks"]["SessionStart"][0]["bash"].as_str()?)?.into_iter().next()
}
