//! Whether Codex would run a hook. The person approves each one, and Codex keeps its hash.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::config::CodexConfig;
use crate::clients::shared::settings::Hook;

#[derive(Clone, Copy, PartialEq)]
pub enum Approval {
    Given,
    /// It was given to the hook as it was before some change.
    Stale,
    Missing,
}

impl Approval {
    pub fn of(hook: &Hook, event: &str, file: &Path, config: &CodexConfig) -> Self {
        let (event, (group, index)) = (snake_case(event), hook.position);
        let trusted = |file: &Path| {
            let key = format!("{}:{event}:{group}:{index}", file.display());
            let state = config.get(&["hooks", "state", &key])?;
            let is_on = state.get("enabled").and_then(|on| on.as_bool()) != Some(false);
            state.get("trusted_hash")?.as_str().filter(|_| is_on)
        };
        match trusted(file).or_else(|| trusted(&dunce::canonicalize(file).ok()?)) {
            Some(trusted) if trusted == hash(&event, &hook.group(), index) => Self::Given,
            Some(_) => Self::Stale,
            None => Self::Missing,
        }
    }
}

/// Codex hashes the hook with its defaults filled in, as JSON with sorted keys.
fn hash(event: &str, group: &Value, index: usize) -> String {
    let entry = &group["hooks"][index];
    let for_windows = entry.get("commandWindows").filter(|_| cfg!(windows));
    let timeout = match (event, entry["timeout"].as_u64()) {
        ("session_end", seconds) => seconds.unwrap_or(1).clamp(1, 3),
        (_, seconds) => seconds.unwrap_or(600).max(1),
    };
    let mut handler = json!({
        "type": "command",
        "command": for_windows.unwrap_or(&entry["command"]),
        "timeout": timeout,
        "async": entry["async"] == true,
    });
    for field in ["statusMessage", "additionalContextLimit"] {
        entry.get(field).into_iter().for_each(|value| handler[field] = value.clone());
    }
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if group["matcher"].is_string() && !matches!(event, "stop" | "user_prompt_submit") {
        identity["matcher"] = group["matcher"].clone();
    }
    identity.sort_all_objects();
    let bytes = Sha256::digest(identity.to_string());
    bytes.iter().fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}"))
}

fn snake_case(name: &str) -> String {
    let marked = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    marked.collect::<String>().trim_start_matches('_').to_lowercase()
}
