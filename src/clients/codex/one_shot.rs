//! `codex exec` as a plain call of a model. It has no switch for "no tools", so each is turned off
//! by name, and the sandbox is read-only for those that remain.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use toml_edit::{InlineTable, Item};

use super::Codex;
use super::config::{CodexConfig, FILE};
use crate::clients::shared::Client;
use crate::clients::shared::one_shot::{Completion, OneShot, ROLE};
use crate::error::{Error, OnPath, Result};
use crate::project::disk;

const SMALL_MODEL: &str = "gpt-6-luna";

const FEATURES_OFF: [&str; 11] = [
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

const SETTINGS: [&str; 7] = [
    r#"approval_policy="never""#,
    r#"model_reasoning_effort="low""#,
    r#"web_search="disabled""#,
    "agents.enabled=false",
    "skills.include_instructions=false",
    "project_doc_max_bytes=0",
    "notify=[]",
];

impl OneShot for Codex {
    fn prepare(&self, command: &mut Command, scratch: &Path) -> Result<()> {
        let config = user_config()?;
        command.args(["exec", "--ephemeral", "--skip-git-repo-check", "--json", "-s", "read-only"]);
        // Another provider would not know the name, so there the person's usual model serves.
        let provider = config.get(&["model_provider"]).and_then(Item::as_str);
        if provider.is_none_or(|provider| provider == "openai") {
            command.args(["-m", SMALL_MODEL]);
        }

        let role = scratch.join("role.md");
        fs::write(&role, ROLE).on_path("write", &role)?;
        let role = toml_edit::Value::from(role.to_string_lossy().as_ref());
        let own = [format!("model_instructions_file={role}"), servers_off(&config)];
        // `--disable` would refuse a feature that this release of Codex does not have.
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

    fn overhead(&self) -> u64 {
        4_000
    }
}

fn user_config() -> Result<CodexConfig> {
    let file = Codex.home().unwrap_or_default().join(FILE);
    CodexConfig::parse(&disk::read_if_present(&file)?.unwrap_or_default())
        .map_err(|error| Error::failed(format!("{}: {error}", file.display())))
}

/// An empty table would be merged with the person's, and change nothing.
fn servers_off(config: &CodexConfig) -> String {
    let servers = config.get(&["mcp_servers"]).and_then(Item::as_table_like);
    let names = servers.into_iter().flat_map(|servers| servers.iter().map(|(name, _)| name));
    let off = names.map(|name| (name, InlineTable::from_iter([("enabled", false)])));
    format!("mcp_servers={}", InlineTable::from_iter(off))
}
