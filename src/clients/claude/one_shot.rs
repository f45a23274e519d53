//! `claude -p` as a plain call of a model.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::ClaudeCode;
use crate::clients::shared::one_shot::{Completion, OneShot, ROLE};
use crate::error::Result;

impl OneShot for ClaudeCode {
    fn prepare(&self, command: &mut Command, _scratch: &Path) -> Result<()> {
        // `--bare` would also do, but it does not read a subscription's sign-in.
        command.args(["-p", "--safe-mode", "--no-session-persistence", "--tools", ""]);
        command.args(["--model", "haiku", "--system-prompt", ROLE, "--output-format", "json"]);
        // Otherwise an `@path` in the conversation sends that file along, even with no tools.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        Ok(())
    }

    fn completion(&self, stdout: &str) -> Option<Result<Completion, String>> {
        let printed: Value = serde_json::from_str(stdout).ok()?;
        // With `verbose` in the person's settings it prints every message, and the result last.
        let result = printed.as_array().and_then(|all| all.last()).unwrap_or(&printed);
        let text = result["result"].as_str()?.to_owned();
        let counts = ["input", "cache_creation_input", "cache_read_input", "output"]
            .map(|part| result["usage"][format!("{part}_tokens")].as_u64());
        let tokens = counts.into_iter().flatten().reduce(u64::saturating_add);
        Some(if result["is_error"] == true { Err(text) } else { Ok(Completion { text, tokens }) })
    }

    fn overhead(&self) -> u64 {
        300
    }
}
