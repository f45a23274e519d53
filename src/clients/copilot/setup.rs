//! Copilot runs the hooks of every file in its hooks folder: no setting changes.

use serde_json::{Map, Value, json};

use crate::clients::shared::program::quoted;
use crate::clients::shared::settings::GUARDED_TOOLS;
use crate::clients::shared::{HooksFile, Place, Program, Setup};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "Stop",
    "SessionEnd",
];

impl Setup for super::Copilot {
    fn hooks_file(&self) -> Option<&'static HooksFile> {
        Some(&HooksFile {
            name: "hooks/ledger.json",
            holds: "hooks",
            guard_event: "PreToolUse",
            text,
            program,
        })
    }

    fn how_to_wake_hooks(&self) -> &'static str {
        "restart Copilot, trust this folder, and see that its settings lack \"disableAllHooks\""
    }

    fn next_step(&self, with_hooks: bool) -> String {
        match with_hooks {
            true => "Next, start a new Copilot session.",
            false => "Next, in a new Copilot session: type /save-before-compact before you compact or stop.",
        }
            .to_owned()
    }
}

fn text(place: &Place, program: &Program) -> String {
    let (word, arguments) = (place.program(program), place.hook_arguments().join(" "));
    // A hook that fails blocks the tool call, as it would where the program is missing.
    let bash = format!("{} {arguments} || exit 0", quoted(&word));
    let powershell =
        format!("try {{ & '{}' {arguments} }} catch {{}}; exit 0", word.replace('\'', "''"));
    let hook = json!([{ "type": "command", "bash": bash, "powershell": powershell }]);
    let mut hooks: Map<_, _> =
        EVENTS.into_iter().map(|event| (event.into(), hook.clone())).collect();
    hooks["PreToolUse"][0]["matcher"] = GUARDED_TOOLS.into();
    format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))
}

fn program(text: &str) -> Option<String> {
    let file: Value = serde_json::from_str(text).ok()?;
    shlex::split(file["hooks"]["SessionStart"][0]["bash"].as_str()?)?.into_iter().next()
}
