//! Codex's rollout. Older ones tell of messages and patches in events of their own, newer ones as
//! completed items; both are read alike.

mod rows;
mod tools;

use serde::{Deserialize, Serialize};

use crate::clients::shared::bare_summary;
use crate::clients::shared::json::each_record;
use crate::clients::shared::jsonl::Parser;
use crate::clients::shared::parse_state::{ParseState, digest, fork};
use crate::model::{Compaction, Form, Time};
use rows::Payload;
pub use rows::Row;
use tools::Tools;

pub const ROW_TYPES: [&str; 5] =
    ["session_meta", "turn_context", "event_msg", "response_item", "compacted"];

/// What the editor extension and the desktop app put between their context and the person's words.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// How text begins that the client or another agent wrote.
const NOT_TYPED: [&str; 5] = [
    "<environment_context>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<hook_prompt",
    "<heartbeat>",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// The rollout's own session. An older fork goes on to repeat its parent's header and turns.
    thread: String,
    forked_from: String,
    /// When a fork began, until its first turn. Newer forks do not repeat what they inherit.
    forked_at: Option<Time>,
    /// For a subagent's rollout, the session that it works for.
    works_for: Option<String>,
    turn: Turn,
    tools: Tools,
}

/// Messages have no ids that a fork's copy keeps, but turns do; so things are counted within one.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Turn {
    id: String,
    prompts: u32,
    replies: u32,
    compactions: u32,
    /// The latest prompt's event type and digest, since a rollout may have it in both forms.
    last_prompt: (String, String),
}

impl Parser for Transcript {
    fn read_line(&mut self, line: &str, state: &mut ParseState) -> bool {
        each_record(line, |row| self.read(&row, state))
    }
}

impl Transcript {
    fn read(&mut self, row: &Row, state: &mut ParseState) {
        let payload = &row.payload;
        state.set_time(row.timestamp);
        match row.r#type.name() {
            "session_meta" => self.header(payload, state),
            "turn_context" => {
                state.folders.enter(&payload.cwd.string());
                self.enter_turn(payload.turn_id.name(), state);
            }
            "compacted" => self.compaction(payload, state),
            "response_item" => self.tools.read(payload, &self.caller(state), state),
            "event_msg" => {
                state.tokens = row.fill().map(|fill| fill.tokens).or(state.tokens);
                self.event(payload.item.as_deref().unwrap_or(payload), state);
            }
            _ => {}
        }
    }

    fn header(&mut self, header: &Payload, state: &mut ParseState) {
        if self.thread.is_empty() {
            self.thread = header.id.name().to_owned();
            self.forked_from = header.forked_from_id.name().to_owned();
            let subagent = header.source.get("subagent");
            let parent = subagent.get("thread_spawn").get("parent_thread_id").or(header.id);
            self.works_for = subagent.exists().then(|| parent.name().to_owned());
            self.forked_at =
                (!self.forked_from.is_empty() && !subagent.exists()).then_some(state.at);
            state.set_session(&self.thread);
        }
        state.folders.enter(&header.cwd.string());
        state.set_branch(header.git.get("branch"));
    }

    fn enter_turn(&mut self, id: &str, state: &mut ParseState) {
        // Early clients numbered their turns, which names nothing outside one run.
        const UUID_LENGTH: usize = 36;
        if id.len() < UUID_LENGTH || id == self.turn.id {
            return;
        }
        state.close_turn();
        self.turn = Turn { id: id.to_owned(), ..Turn::default() };
        // These ids sort by time, so a turn older than the session is one that it inherited.
        let is_inherited = !self.forked_from.is_empty() && id < self.thread.as_str();
        if let Some(time) = self.forked_at.take().filter(|_| !is_inherited) {
            state.facts.push(fork(&self.thread, self.forked_from.clone(), time));
        }
        state.set_session(if is_inherited { &self.forked_from } else { &self.thread });
    }

    fn event(&mut self, event: &Payload, state: &mut ParseState) {
        match event.r#type.name() {
            "task_started" | "turn_started" => self.enter_turn(event.turn_id.name(), state),
            "task_complete" | "turn_complete" | "turn_aborted" => {
                state.close_turn();
                self.turn.last_prompt = Default::default();
            }
            "patch_apply_end" | "FileChange" => {
                self.tools.patched(event, &self.caller(state), state)
            }
            _ if self.works_for.is_some() => {}
            "user_message" | "UserMessage" => self.prompt(event, state),
            "agent_message" | "AgentMessage" | "Plan" if event.phase.name() != "commentary" => {
                self.turn.replies += 1;
                state.hold_reply(self.key("reply", self.turn.replies, state), event.words());
            }
            _ => {}
        }
    }

    fn prompt(&mut self, event: &Payload, state: &mut ParseState) {
        let words = event.words();
        let text = words.split_once(REQUEST_HEADING).map_or(&*words, |(_, request)| request).trim();
        let this = (event.r#type.name().to_owned(), digest(text));
        let last = std::mem::replace(&mut self.turn.last_prompt, this.clone());
        let is_echo = this.0 != last.0 && this.1 == last.1;
        if is_echo || NOT_TYPED.iter().any(|opening| text.starts_with(opening)) {
            return;
        }
        state.close_turn();
        self.turn.prompts += 1;
        let is_mid_turn = self.turn.prompts > 1 && !self.turn.id.is_empty();
        let form = if is_mid_turn { Form::MidTurn } else { Form::Plain };
        state.prompt(self.key("prompt", self.turn.prompts, state), form, text.to_owned());
    }

    fn compaction(&mut self, payload: &Payload, state: &mut ParseState) {
        self.turn.compactions += 1;
        let summary = bare_summary(&payload.message.string()).to_owned();
        state.compacted(Compaction {
            key: self.key("compaction", self.turn.compactions, state),
            summary: (!summary.is_empty()).then_some(summary),
            keeps_prompts: true,
            ..Compaction::default()
        });
    }

    fn key(&self, role: &str, count: u32, state: &ParseState) -> String {
        match self.turn.id.as_str() {
            "" => format!("{}/{count}", state.key_by_time(role)),
            turn => format!("{turn}/{role}/{count}"),
        }
    }

    fn caller(&self, state: &ParseState) -> tools::Caller {
        let scope = if self.turn.id.is_empty() { &state.session } else { &self.turn.id };
        tools::Caller { scope: scope.clone(), works_for: self.works_for.clone() }
    }
}
