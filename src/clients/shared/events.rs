//! A session's events, in one form for all clients.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Fill;
use super::json::Raw;
use crate::error::Result;
use crate::model::ToolCall;

pub trait Hooks {
    /// Whether this client sent the event. Asked when the hook's command has no `--client`.
    fn sent(&self, _payload: &Payload) -> bool {
        false
    }

    fn decode(&self, payload: &Payload) -> HookCall;

    /// What the hook prints, in answer to the event of that name.
    fn encode(&self, name: &str, reply: Reply) -> String;

    /// What the hook prints to let a command of the skills run, if the event asks about one.
    fn permit(&self, _payload: &Payload) -> Option<String> {
        None
    }

    /// Whether it puts a call to the person when a hook says `ask`, in that session.
    fn can_ask(&self, _session: &str) -> bool {
        false
    }

    /// A name for the model's reply that made a tool call, in the session or in its subagent `agent`.
    /// Calls that were made together get the same name. None if the transcript does not show it.
    fn reply_with_call(
        &self,
        _transcript: &Path,
        _agent: Option<&str>,
        _call: &str,
    ) -> Option<String> {
        None
    }

    /// An event that has happened since the last call, but that the client never sends.
    fn unannounced(&self, _call: &HookCall) -> Option<Event> {
        None
    }

    /// Whether it writes a compaction to the transcript before it runs any hook for it.
    fn writes_compaction_first(&self) -> bool {
        false
    }

    /// How full the context is, by the transcript past the position `from`. None if that does not say.
    fn fill(&self, transcript: &Path, from: u64) -> Result<Option<Fill>>;

    /// The number of tokens at which it compacts. No event says so, so this is worked out.
    fn compacts_at(&self, fill: Fill, window: Option<u64>, evidence: Evidence) -> u64;

    /// The size in tokens to which its settings limit the context in a project.
    fn configured_limit(&self, _root: &Path) -> Option<u64> {
        None
    }
}

/// An event as it was sent. Clients change monthly, so any field may be missing or of another type.
#[derive(Deserialize)]
pub struct Payload(BTreeMap<String, Box<RawValue>>);

impl Payload {
    pub fn get(&self, field: &str) -> Raw<'_> {
        self.0.get(field).map(|value| Raw::of(value.get())).unwrap_or_default()
    }

    /// Whether the field is there, and says that it has no value.
    pub fn is_null(&self, field: &str) -> bool {
        self.0.get(field).is_some_and(|value| value.get() == "null")
    }

    pub fn text(&self, field: &str) -> Option<String> {
        self.get(field).text().map(String::from)
    }

    pub fn path(&self, field: &str) -> Option<PathBuf> {
        self.text(field).map(PathBuf::from)
    }
}

/// One call of the hook.
#[derive(Default)]
pub struct HookCall {
    /// The client's name for the event.
    pub name: String,
    /// None for one that we have no use for.
    pub event: Option<Event>,
    pub session: Option<String>,
    /// The subagent's id, if the event happened in a subagent's context.
    pub subagent: Option<String>,
    /// The session's transcript, never a subagent's. None if the client does not save the session,
    /// or has not yet.
    pub transcript: Option<PathBuf>,
    /// Where the agent is now, and where its session began.
    pub folder: Option<PathBuf>,
    pub started_in: Option<PathBuf>,
}

pub enum Event {
    Start(Start),
    /// `text` is empty where a task or another agent starts the turn, and not the person.
    Prompt {
        text: String,
    },
    /// Its paths may be relative to the agent's folder.
    BeforeTool(ToolUse),
    /// `window` is the model's context window, in tokens. `files` were read or written, and may be
    /// relative to the agent's folder.
    ToolUsed {
        window: Option<u64>,
        files: Vec<String>,
        failure: Option<Failure>,
    },
    TurnEnded {
        reply: String,
        window: Option<u64>,
    },
    Compacting {
        trigger: Option<String>,
    },
    /// A subagent with no type has ended. During a compaction it is the summariser, and `words` is
    /// the summary.
    NamelessAgentEnded {
        words: String,
    },
    /// The new context is being put together.
    Compacted,
    Summarised {
        summary: Option<String>,
        trigger: Option<String>,
    },
    /// `task` is empty where the client does not show it.
    SubagentStarted {
        task: String,
    },
    /// For a subagent whose transcript does not lie beside its session's.
    SubagentEnded {
        transcript: PathBuf,
    },
    End {
        cleared: bool,
    },
}

/// A shell command that ended with an error.
pub struct Failure {
    pub command: String,
    pub output: String,
}

impl Failure {
    /// None unless the tool's input is a command.
    pub fn of(input: Raw, output: String) -> Option<Self> {
        Some(Self { command: input.get("command").text()?.into(), output })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    New,
    Resumed,
    Cleared,
}

#[derive(Default)]
pub struct Reply {
    pub for_agent: String,
    /// One line that is shown to the person and not sent to the model.
    pub for_person: String,
    pub stop: Option<Stop>,
}

/// An objection to a tool call, with its reason. There is no way to approve one.
pub enum Stop {
    Deny(String),
    Ask(String),
}

/// What settings and earlier compactions say about when the next one comes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub configured_limit: Option<u64>,
    pub compacted_at: Option<u64>,
}

/// A tool call that is about to run.
pub struct ToolUse {
    pub call: ToolCall,
    /// What the transcript calls it, if the client says.
    pub id: Option<String>,
}
