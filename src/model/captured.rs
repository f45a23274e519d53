//! What is read from a client's transcript.
//!
//! Each thing is named by its `key`: the client's own id for it, or else its session, time and
//! role. Line numbers and redacted text change between copies, so they name nothing.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::fact::bounded;
use super::statement::clean_list;
use super::{Id, Time, limits};

/// The content of a fact of a known type, with the fact's id and time.
#[derive(Debug, Clone, PartialEq)]
pub struct Recorded<T> {
    pub id: Id,
    pub at: Time,
    pub body: T,
}

impl<T> Deref for Recorded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// The person's words.
    #[default]
    Prompt,
    /// The assistant's words.
    Reply,
}

/// How a message came to be said.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A prompt that starts a turn, or the reply that closes one.
    #[default]
    Plain,
    /// Typed while the agent was working.
    MidTurn,
    /// A slash command, as `/name arguments`.
    Command,
    /// The person's reason for refusing a tool call.
    Refusal,
    /// The client's structured question tool: as a reply it asks, as a prompt it answers.
    Choice,
}

/// One question of the structured question tool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub question: String,
    pub options: Vec<String>,
    /// Empty in the message that asks.
    pub answer: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub key: String,
    pub session: String,
    pub role: Role,
    pub form: Form,
    pub text: String,
    pub asks: Vec<Ask>,
    /// None while only a hook has seen it.
    pub line: Option<u64>,
    pub branch: Option<String>,
    /// How full the context was, in tokens.
    pub tokens: Option<u64>,
}

impl Ask {
    /// As it is stored: redacted, and within the limits.
    pub fn cleaned(mut self) -> Self {
        self.question = bounded(&self.question, limits::MESSAGE_CHARS);
        self.answer = bounded(&self.answer, limits::MESSAGE_CHARS);
        clean_list(&mut self.options);
        self
    }
}

impl Message {
    /// As it is stored: redacted, and within the limits.
    pub fn cleaned(self) -> Self {
        let text = bounded(&self.text, limits::MESSAGE_CHARS);
        Self { text, asks: self.asks.into_iter().map(Ask::cleaned).collect(), ..self }
    }
}

/// A successful write by one of the client's file tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileWrite {
    pub key: String,
    pub session: String,
    /// With forward slashes: relative inside the worktree, absolute outside it.
    pub path: String,
    pub line: Option<u64>,
    /// Whether `line` counts in a subagent's own transcript rather than the session's.
    pub subagent: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compaction {
    pub key: String,
    pub session: String,
    /// The summary's line; none while only a hook has seen it.
    pub line: Option<u64>,
    /// `auto` or `manual`, where the client says.
    pub trigger: Option<String>,
    pub tokens_before: Option<u64>,
    pub tokens_after: Option<u64>,
    /// None where the client keeps it encrypted.
    pub summary: Option<String>,
    /// Keys of the messages that the client kept word for word.
    pub preserved: Vec<String>,
    /// Whether the client carries every earlier prompt over, as Codex does.
    pub keeps_prompts: bool,
}

/// A file that the client put back into the context after the compaction before `line`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Restore {
    pub key: String,
    pub session: String,
    pub path: String,
    pub line: Option<u64>,
}

/// One entry of the task list that an agent keeps for itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// The client's number for it; empty where the list is always replaced whole.
    pub id: String,
    pub text: String,
    pub status: TaskStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    Completed,
}

/// All that was captured of one session, each list in the order it happened.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Thread {
    pub session: String,
    pub messages: Vec<Recorded<Message>>,
    pub writes: Vec<Recorded<FileWrite>>,
    pub compactions: Vec<Recorded<Compaction>>,
    pub restores: Vec<Recorded<Restore>>,
}
