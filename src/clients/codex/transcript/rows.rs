//! The fields of Codex's rows that matter here. Bulky ones are skipped in one pass.

use serde::Deserialize;

use crate::clients::shared::Fill;
use crate::clients::shared::json::Raw;

/// The types of row and of completed item that are known to hold nothing that is kept.
pub const PASSED_OVER: &[&str] = &[
    "dynamic_tools_updated",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "realtime_item",
    "security_risk_score",
    "token_usage_record",
    "world_state",
    "CollabAgentToolCall",
    "CommandExecution",
    "ContextCompaction",
    "DynamicToolCall",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "FunctionCallOutput",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "McpToolCall",
    "Reasoning",
    "SubAgentActivity",
    "WebSearch",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    pub r#type: Raw<'a>,
    pub timestamp: Raw<'a>,
    /// The row's place in the thread, from zero.
    pub ordinal: Raw<'a>,
    pub payload: Payload<'a>,
}

/// A row's payload, or the item inside one.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub r#type: Raw<'a>,
    pub id: Raw<'a>,
    pub session_id: Raw<'a>,
    pub forked_from_id: Raw<'a>,
    pub source: Raw<'a>,
    pub thread_source: Raw<'a>,
    pub cli_version: Raw<'a>,
    pub history_base: Raw<'a>,
    pub cwd: Raw<'a>,
    pub git: Raw<'a>,
    #[serde(alias = "turnId")]
    pub turn_id: Raw<'a>,
    pub num_turns: Raw<'a>,
    pub goal: Raw<'a>,
    pub replacement_history: Raw<'a>,
    pub delivery: Raw<'a>,
    pub questions: Raw<'a>,
    pub item: Option<Box<Payload<'a>>>,
    pub message: Raw<'a>,
    pub content: Raw<'a>,
    pub text: Raw<'a>,
    pub phase: Raw<'a>,
    pub info: Raw<'a>,
    pub name: Raw<'a>,
    pub call_id: Raw<'a>,
    pub input: Raw<'a>,
    pub arguments: Raw<'a>,
    pub output: Raw<'a>,
    pub changes: Raw<'a>,
    pub success: Raw<'a>,
    pub status: Raw<'a>,
}

impl Row<'_> {
    pub fn fill(&self) -> Option<Fill> {
        if self.r#type.name() == "compacted" {
            return Some(Fill::default());
        }
        let info = self.payload.info;
        let usage = info.get("last_token_usage");
        let tokens = usage.get("total_tokens").or(usage.get("input_tokens")).parse()?;
        Some(Fill { tokens, window: info.get("model_context_window").parse() })
    }
}

impl Payload<'_> {
    /// The words of a message, in the old form or the new.
    pub fn words(&self) -> String {
        self.message.or(self.content).or(self.text).prose()
    }
}
