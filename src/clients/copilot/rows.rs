//! One row of Copilot's log.

use serde::Deserialize;

use crate::clients::shared::Fill;
use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::ParseState;
use crate::model::FileWrite;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct Row<'a> {
    pub r#type: Raw<'a>,
    id: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub agent_id: Raw<'a>,
    pub data: Raw<'a>,
}

impl Row<'_> {
    /// Whether it tells that the main agent's context was replaced by a summary.
    pub fn is_compaction(&self) -> bool {
        self.r#type.name() == "session.compaction_complete"
            && self.data.get("success").is_true()
            && !self.is_subagents()
    }

    pub fn fill(&self) -> Option<Fill> {
        if self.is_compaction() {
            return Some(Fill::default());
        }
        if self.r#type.name() != "session.usage_record" || self.is_subagents() {
            return None;
        }
        // Requests for a title or a summary have usage records too, which say nothing of the
        // context.
        let usage = self.data.get("usage");
        let is_turn = matches!(usage.get("interactionType").name(), "" | "conversation-agent");
        let tokens = usage.get("inputTokens").parse().filter(|_| is_turn)?;
        Some(Fill { tokens, window: usage.get("maxPromptTokens").parse() })
    }

    /// Older versions of Copilot give no agent id, only the call that started the subagent.
    pub fn is_subagents(&self) -> bool {
        self.agent_id.exists() || self.data.get("parentToolCallId").exists()
    }

    pub fn writes(&self, paths: Vec<String>, state: &ParseState) -> Vec<FileWrite> {
        let key = |index| self.key(&format!("write/{index}"), state);
        paths.iter().enumerate().map(|(index, path)| state.write(key(index), path, false)).collect()
    }

    pub fn key(&self, role: &str, state: &ParseState) -> String {
        match self.id.name() {
            "" => state.key_by_time(role),
            id => format!("{id}/{role}"),
        }
    }
}
