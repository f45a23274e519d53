//! The fields of Claude Code's rows that matter here. Bulky ones are skipped in one pass.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::words::Sender;
use crate::clients::shared::Fill;
use crate::clients::shared::json::{Few, Raw};

const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    pub r#type: Raw<'a>,
    pub subtype: Raw<'a>,
    pub uuid: Raw<'a>,
    /// None where the field is missing, which is not the same as null.
    #[serde(deserialize_with = "present")]
    pub parent_uuid: Option<Raw<'a>>,
    pub session_id: Raw<'a>,
    pub version: Raw<'a>,
    pub entrypoint: Raw<'a>,
    pub forked_from: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub cwd: Raw<'a>,
    pub git_branch: Raw<'a>,
    pub is_sidechain: Raw<'a>,
    pub is_meta: Raw<'a>,
    pub is_compact_summary: Raw<'a>,
    pub origin: Raw<'a>,
    pub prompt_source: Raw<'a>,
    pub scheduled_task_id: Raw<'a>,
    pub plan_content: Raw<'a>,
    pub message: ApiMessage<'a>,
    pub tool_use_result: Raw<'a>,
    pub user_feedback: Raw<'a>,
    pub compact_metadata: Raw<'a>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: Raw<'a>,
    pub content: Raw<'a>,
    pub data: Option<Progress<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ApiMessage<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Raw<'a>,
    pub content: Content<'a>,
}

/// A message's content, which is written as a string or as a list of blocks.
#[derive(Default)]
pub struct Content<'a> {
    plain: Option<String>,
    pub blocks: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub is_error: Raw<'a>,
    pub content: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Raw<'a>,
    pub command_mode: Raw<'a>,
    pub prompt: Raw<'a>,
    pub origin: Raw<'a>,
    pub is_meta: Raw<'a>,
    pub filename: Raw<'a>,
    pub plan_file_path: Raw<'a>,
}

/// Progress of a tool; for a subagent it holds one of that agent's rows.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    pub message: Option<Box<Row<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Raw<'de>>, D::Error> {
    Raw::deserialize(value).map(Some)
}

impl Row<'_> {
    pub fn sender(&self) -> Sender {
        match self.is_meta.is_true() || self.scheduled_task_id.exists() {
            true => Sender::Other,
            false => Sender::of(self.origin, self.prompt_source),
        }
    }

    /// Whether its type is one that is known to hold nothing of the conversation.
    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.contains(&self.r#type.name())
    }

    /// Whether the client made this reply up, as it does to show an error.
    pub fn is_synthetic(&self) -> bool {
        self.message.model.name() == "<synthetic>"
    }

    pub fn fill(&self) -> Option<Fill> {
        let tokens = if self.is_sidechain.is_true() || self.is_synthetic() {
            None
        } else if self.subtype.name() == "compact_boundary" {
            Some(self.compact_metadata.get("postTokens").parse().unwrap_or_default())
        } else {
            self.message.usage.parse().map(Usage::total).filter(|&total| total > 0)
        };
        tokens.map(|tokens| Fill { tokens, window: None })
    }
}

impl Usage {
    fn total(self) -> u64 {
        let cached = [self.cache_creation_input_tokens, self.cache_read_input_tokens];
        let counts = cached.into_iter().chain([self.input_tokens, self.output_tokens]);
        counts.flatten().map(u64::from).sum()
    }
}

impl<'a> Content<'a> {
    pub fn of_type(&self, name: &str) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(move |block| block.r#type.name() == name)
    }

    pub fn texts(&self) -> Vec<String> {
        let blocks = self.of_type("text").map(|block| block.text.string());
        self.plain.iter().cloned().chain(blocks).collect()
    }
}

// By hand, because an untagged enum would copy every block before looking at it.
impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Content::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Content<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self { plain: Some(text.to_owned()), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self, A::Error> {
        Ok(Self { blocks: Few(Vec::new()).visit_seq(blocks)?, ..self })
    }
}
