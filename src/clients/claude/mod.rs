//! Claude Code.

mod hooks;
mod late;
mod one_shot;
#[cfg(test)]
mod plugin;
mod replies;
mod sessions;
mod setup;
mod subagents;
mod transcript;

use std::path::PathBuf;

pub use sessions::project_dir;

use super::shared::one_shot::OneShot;
use super::shared::{About, Client};
use crate::project::{Project, homes};

pub struct ClaudeCode;

impl Client for ClaudeCode {
    fn about(&self) -> &'static About {
        &About {
            id: "claude-code",
            name: "Claude Code",
            command: "claude",
            reopen: "claude --resume",
            project_folder: ".claude",
            instructions: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"],
            session_variables: &["CLAUDE_CODE_SESSION_ID"],
            session_keys: &[],
            steers_summary: true,
            keeps_prompts: false,
        }
    }

    fn is_scripted(&self) -> bool {
        std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|name| transcript::is_a_programs(&name))
    }

    fn one_shot(&self) -> Option<&dyn OneShot> {
        Some(self)
    }

    /// All the worktrees of a repository share the memory of the main one.
    fn memory_folder(&self, project: &Project) -> Option<PathBuf> {
        let git_dir =
            project.git.as_ref().map(|git| &git.common_dir).filter(|dir| dir.ends_with(".git"));
        let main = git_dir.and_then(|dir| dir.parent()).unwrap_or(&project.root);
        Some(project_dir(&self.home()?, main).join("memory"))
    }

    fn home(&self) -> Option<PathBuf> {
        homes::variable("CLAUDE_CONFIG_DIR").or_else(|| Some(homes::home()?.join(".claude")))
    }
}
