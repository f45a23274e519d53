//! `codex exec` as a plain call of a model. It has no switch for "no tools", so each is turned off
//! by name, and the sandbox is read-only for those that remain.

mod route;
mod settings;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use toml_edit::InlineTable;

use super::Codex;
use crate::clients::shared::json::Raw;
use crate::clients::shared::one_shot::{Completion, OneShot, ROLE, Route, Seen, Trace, Vendor};
use crate::error::{OnPath, Result};
use settings::Settings;

const FEATURES_OFF: [&str; 12] = [
    "fast_mode",
    "hooks",
    "shell_tool",
    "shell_snapshot",
    "apps",
    "plugins",
    "multi_agent",
    "goals",
    "memories",
    "image_generation",
    "view_image",
    "sleep_tool",
];

const SETTINGS: [&str; 8] = [
    r#"service_tier="default""#,
    r#"approval_policy="never""#,
    r#"model_reasoning_effort="low""#,
    r#"web_search="disabled""#,
    "agents.enabled=false",
    "skills.include_instructions=false",
    "project_doc_max_bytes=0",
    "notify=[]",
];

impl OneShot for Codex {
    fn vendor(&self) -> &'static Vendor {
        &Vendor { name: "OpenAI", small_model: "gpt-6-luna", overhead: 4_000 }
    }

    fn route(&self, folder: &Path, transcript: Option<&Path>, seen: Seen) -> Result<Route> {
        route::observe(folder, transcript, seen)
    }

    fn trace(&self, row: Raw, trace: &mut Trace) {
        route::trace(row, trace);
    }

    fn contradiction(&self, route: &Route, trace: &Trace) -> Option<String> {
        route::contradiction(route, trace)
    }

    fn follow(&self, command: &mut Command, route: &Route, _folder: &Path) -> Result<()> {
        let settings = route::follow(command.arg("exec"), route)?;
        command.args(["-c", &servers_off(&settings)]);
        Ok(())
    }

    fn prepare(&self, command: &mut Command, model: Option<&str>, scratch: &Path) -> Result<()> {
        command.args(["--ephemeral", "--skip-git-repo-check", "--json", "-s", "read-only"]);
        command.args(model.into_iter().flat_map(|model| ["-m", model]));

        let role = scratch.join("role.md");
        fs::write(&role, ROLE).on_path("write", &role)?;
        let role = toml_edit::Value::from(role.to_string_lossy().as_ref());
        let own = [format!("model_instructions_file={role}")];
        // `--disable` would fail for a feature that this release of Codex does not have.
        let features = FEATURES_OFF.map(|name| format!("features.{name}=false"));
        for setting in own.iter().chain(&features).map(String::as_str).chain(SETTINGS) {
            command.args(["-c", setting]);
        }
        command.arg("-");
        Ok(())
    }

    fn completion(&self, stdout: &str) -> Option<Result<Completion, String>> {
        let events: Vec<Value> = stdout.lines().flat_map(serde_json::from_str).collect();
        let last = events.last()?;
        if let Some(fault) = last["error"]["message"].as_str().or(last["message"].as_str()) {
            return Some(Err(fault.to_owned()));
        }
        let reply = events.iter().rfind(|event| event["item"]["type"] == "agent_message")?;
        let counts = ["input_tokens", "output_tokens"].map(|part| last["usage"][part].as_u64());
        Some(Ok(Completion {
            text: reply["item"]["text"].as_str()?.to_owned(),
            tokens: counts.into_iter().flatten().reduce(u64::saturating_add),
        }))
    }
}

/// An empty table would be merged with the person's, and change nothing.
fn servers_off(Settings(settings): &Settings) -> String {
    let names = settings["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys());
    let off = names.map(|name| (name, InlineTable::from_iter([("enabled", false)])));
    format!("mcp_servers={}", InlineTable::from_iter(off))
}
