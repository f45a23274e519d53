//! What is read from a client's transcript.
//!
//! Each thing is identified by its `key`: the client's own id for it, or else its session, time and
//! role. Line numbers and redacted text differ between copies, so they are not used for that.
//!
//! Prompts sent by another agent, a scheduler or the client itself are not captured. What the
//! person pasted is captured, and [`Message::own_text`] leaves it out.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::fact::bounded;
use super::statement::clean_list;
use super::{Id, Time, Undone, limits};
use crate::text::{markup, without_lone_secret};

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
    /// A slash command that the agent is to act on, as `/name arguments`.
    Command,
    /// A slash command that the client answered itself, such as `/model`. It is in no [`Thread`].
    Local,
    /// The person's reason for refusing a tool call.
    Refusal,
    /// The client's structured question tool: as a reply it asks, as a prompt it answers.
    Choice,
    /// A reply that is a plan which the person approved: the agent's words, not theirs. What they
    /// typed with the approval is a prompt of its own.
    Plan,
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
    /// Whether the client was run by a program, as with `claude -p` or `codex exec`.
    pub headless: bool,
}

impl Ask {
    /// Whether the words are from an option that the person picked, and so were not typed.
    pub fn is_pick(&self, words: &str) -> bool {
        let is_picked = |option: &&String| {
            self.answer == **option || self.answer.split(", ").any(|part| part == *option)
        };
        let mut picked = self.options.iter().filter(is_picked);
        picked.any(|option| option.contains(words) || words.contains(option))
    }

    /// As it is stored: redacted, and within the limits.
    pub fn cleaned(mut self) -> Self {
        self.question = bounded(&self.question, limits::MESSAGE_CHARS);
        self.answer = bounded(without_lone_secret(&self.answer), limits::MESSAGE_CHARS);
        clean_list(&mut self.options);
        self
    }
}

impl Message {
    /// As it is stored: redacted, and within the limits.
    pub fn cleaned(self) -> Self {
        let text = bounded(without_lone_secret(&self.text), limits::MESSAGE_CHARS);
        Self { text, asks: self.asks.into_iter().map(Ask::cleaned).collect(), ..self }
    }

    /// A prompt's text without the pastes, images and command name that the client marked in it.
    /// Only these words may be quoted as the person's.
    pub fn own_text(&self) -> String {
        markup::unmarked(&self.text)
    }

    /// Tells one stored text from another without keeping it.
    pub fn digest(&self) -> String {
        Id::of("text", &self.text.trim()).hex()[..12].to_owned()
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
    /// The same by [`Message::digest`], for a client that repeats the prompts without their keys.
    pub repeated: Vec<String>,
    /// Whether every earlier prompt is taken to be kept, where the client does not say which are.
    pub keeps_prompts: bool,
}

impl Compaction {
    /// Whether an earlier message is still in the context, word for word.
    pub fn keeps(&self, message: &Message) -> bool {
        let is_repeated = || !self.repeated.is_empty() && self.repeated.contains(&message.digest());
        self.preserved.contains(&message.key)
            || (message.role == Role::Prompt && (self.keeps_prompts || is_repeated()))
    }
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

/// One session as its agent has it, each list in the order it happened. Turns that were undone
/// are not among the messages; their writes stay, since the files may have too.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Thread {
    pub session: String,
    pub messages: Vec<Recorded<Message>>,
    pub writes: Vec<Recorded<FileWrite>>,
    pub compactions: Vec<Recorded<Compaction>>,
    pub restores: Vec<Recorded<Restore>>,
    /// Set if the earlier turns of a long session are left out.
    pub since: Option<Time>,
}

impl Thread {
    /// Whether a program ran the client for a single prompt, so that nobody is there to answer
    /// its closing question. A second turn makes it a conversation, whatever drives the client.
    pub fn is_one_shot(&self) -> bool {
        let prompts = self.messages.iter().filter(|message| message.role == Role::Prompt);
        self.messages.iter().all(|message| message.headless || message.line.is_none())
            && self.messages.iter().any(|message| message.headless)
            && prompts.count() <= 1
    }

    /// Takes out the messages that are no part of the conversation.
    pub fn without(mut self, undone: &[Undone]) -> Self {
        self.messages.retain(|message| {
            message.form != Form::Local && !undone.iter().any(|span| span.contains(&message.at))
        });
        self
    }
}
