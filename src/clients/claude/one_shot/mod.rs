//! `claude -p` as a plain call of a model.

mod route;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::ClaudeCode;
use crate::clients::shared::json::Raw;
use crate::clients::shared::one_shot::{Completion, OneShot, ROLE, Route, Seen, Trace, Vendor};
use crate::error::Result;

/// Claude Code's own message says to run `/login`, which is wrong for someone who has a token.
const SIGNED_OUT: &str = "Not logged in. Automatic runs cannot see CLAUDE_CODE_OAUTH_TOKEN: run \
                          `ledger distill` in a shell that has it, or sign in with /login";

impl OneShot for ClaudeCode {
    fn vendor(&self) -> &'static Vendor {
        &Vendor { name: "Anthropic", small_model: "haiku", overhead: 300 }
    }

    fn route(&self, folder: &Path, _transcript: Option<&Path>, seen: Seen) -> Result<Route> {
        route::observe(folder, seen)
    }

    fn trace(&self, row: Raw, trace: &mut Trace) {
        route::trace(row, trace);
    }

    fn contradiction(&self, route: &Route, trace: &Trace) -> Option<String> {
        route::contradiction(route, trace)
    }

    fn follow(&self, command: &mut Command, route: &Route, folder: &Path) -> Result<()> {
        route::follow(command, route, folder)
    }

    fn prepare(&self, command: &mut Command, model: Option<&str>, _scratch: &Path) -> Result<()> {
        // `--bare` would also do, but it does not read a subscription's sign-in.
        command.args(["-p", "--safe-mode", "--no-session-persistence", "--tools", ""]);
        command.args(["--system-prompt", ROLE, "--output-format", "json"]);
        command.args(model.into_iter().flat_map(|model| ["--model", model]));
        command.env("CLAUDE_CODE_DISABLE_FAST_MODE", "1");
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
        Some(match result["is_error"] == true {
            true if text.starts_with("Not logged in") => Err(SIGNED_OUT.to_owned()),
            true => Err(text),
            false => Ok(Completion { text, tokens }),
        })
    }
}
