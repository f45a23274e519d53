//! Codex's transcript, which it calls a rollout. Older ones record messages and patches as events,
//! newer ones as completed items; both are read alike.

mod origins;
mod rows;
mod tools;
pub mod words;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::clients::shared::bare_summary;
use crate::clients::shared::json::{Raw, each_record};
use crate::clients::shared::jsonl::Parser;
use crate::clients::shared::parse_state::{ParseState, Waiting, digest, fork};
use crate::model::{Compaction, Form, Message, Role, Time};
pub use rows::Row;
use rows::{PASSED_OVER, Payload};
use tools::Tools;
use words::Said;

pub const ROW_TYPES: [&str; 5] =
    ["session_meta", "turn_context", "event_msg", "response_item", "compacted"];

/// Messages that begin like this are not counted in their turn. The counts are part of stored keys,
/// so this list must never change.
const UNNUMBERED: [&str; 5] = [
    "<environment_context>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<hook_prompt",
    "<heartbeat>",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// Needed only for the first rows, which may point to other files.
    #[serde(skip)]
    path: PathBuf,
    /// How many rows of the thread come before this file's, after a revert or a cut. Lines count
    /// on from those, since they give a session's order.
    rows_before: u64,
    /// The rollout's own session. An older fork goes on to repeat its parent's header and turns.
    thread: String,
    forked_from: String,
    /// When a fork began, until its first turn. Newer forks do not repeat what they inherit.
    forked_at: Option<Time>,
    /// For a subagent's rollout, the session that it works for.
    works_for: Option<String>,
    /// When each of the latest prompts was sent, to find the time that a rollback goes back to.
    prompted_at: Waiting<Time>,
    /// The plan that waits for the person's approval.
    proposed: Option<String>,
    /// The digest of the thread's goal, which is repeated whenever its progress changes.
    goal: String,
    turn: Turn,
    tools: Tools,
}

/// A fork's copy keeps the id of each turn, but not of each message. So a message's key is its turn
/// and its number in that turn.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Turn {
    id: String,
    /// Whether it is Codex's copy of a turn in another client's transcript.
    is_imported: bool,
    is_open: bool,
    /// Whether its beginning was cut off, so that what it holds cannot be counted.
    #[serde(default)]
    is_cut: bool,
    prompts: u32,
    replies: u32,
    compactions: u32,
    /// The latest prompt's event type and digest, since a rollout may have it in both forms.
    last_prompt: (String, String),
}

impl Parser for Transcript {
    fn of_file(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    fn read_line(&mut self, line: &str, state: &mut ParseState) -> bool {
        state.line = state.line.saturating_add(self.rows_before);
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
                if !self.turn.is_cut {
                    self.enter_turn(payload.turn_id.name(), state);
                }
            }
            "compacted" => {
                self.notice_cut(row, state);
                self.compaction(payload, state);
            }
            "response_item" => self.tools.read(payload, &self.caller(state), state),
            "event_msg" => {
                state.tokens = row.fill().map(|fill| fill.tokens).or(state.tokens);
                let item = payload.item.as_deref();
                self.event(item.unwrap_or(payload), item.is_some(), state);
            }
            kind if PASSED_OVER.contains(&kind) => {}
            kind => state.pass_over(kind),
        }
    }

    fn header(&mut self, header: &Payload, state: &mut ParseState) {
        if self.thread.is_empty() {
            self.thread = header.id.name().to_owned();
            self.forked_from = header.forked_from_id.name().to_owned();
            let subagent = header.source.get("subagent").or(header.source.get("internal"));
            let parent = subagent.get("thread_spawn").get("parent_thread_id").or(header.id);
            // The parent may be a subagent too. Newer headers name the session at the top.
            let names_top = !["", &self.thread].contains(&header.session_id.name());
            let parent = if names_top { header.session_id } else { parent };
            self.works_for = subagent.exists().then(|| parent.name().to_owned());
            state.set_session(&self.thread);
            state.headless = matches!(header.source.name(), "exec" | "mcp")
                || header.thread_source.name() == "automation";
            if origins::is_revert(&self.path, &self.thread) {
                self.revert(header.history_base, state);
            } else if !self.forked_from.is_empty() && !subagent.exists() {
                self.forked_at = Some(state.at);
            }
        }
        state.set_version(header.cli_version);
        state.folders.enter(&header.cwd.string());
        state.set_branch(header.git.get("branch"));
    }

    fn revert(&mut self, base: Raw, state: &mut ParseState) {
        self.rows_before = base.get("end_ordinal_exclusive").parse::<u32>().map_or(0, u64::from);
        if let Some(since) = origins::reverted_from(&self.path, base) {
            state.undo(since);
        }
    }

    /// A rollout can be rewritten to hold only its header, its last compaction and what follows.
    fn notice_cut(&mut self, compaction: &Row, state: &mut ParseState) {
        let follows_header = state.line == self.rows_before + 2;
        if follows_header && self.forked_from.is_empty() {
            (state.is_cut, self.turn.is_cut) = (true, true);
            let line = compaction.ordinal.parse::<u32>().map_or(0, |at| u64::from(at) + 1);
            state.line = state.line.max(line);
            self.rows_before = state.line - 2;
        }
    }

    fn enter_turn(&mut self, id: &str, state: &mut ParseState) {
        let was_imported =
            std::mem::replace(&mut self.turn.is_imported, id.starts_with("external-import"));
        if self.turn.is_imported
            && !was_imported
            && let Some(original) = origins::imported_from(&self.path, &self.thread)
        {
            state.facts.push(fork(&self.thread, original, state.at));
        }
        // Early clients numbered their turns afresh in each run, so only a UUID identifies a turn.
        const UUID_LENGTH: usize = 36;
        if id.len() < UUID_LENGTH || id == self.turn.id {
            return;
        }
        state.close_turn();
        self.turn = Turn { id: id.to_owned(), is_open: true, ..Turn::default() };
        // These ids sort by time, so a turn older than the session is one that it inherited.
        let is_inherited = !self.forked_from.is_empty() && id < self.thread.as_str();
        if let Some(time) = self.forked_at.take().filter(|_| !is_inherited) {
            state.facts.push(fork(&self.thread, self.forked_from.clone(), time));
        }
        state.set_session(if is_inherited { &self.forked_from } else { &self.thread });
    }

    fn event(&mut self, event: &Payload, is_item: bool, state: &mut ParseState) {
        match event.r#type.name() {
            "task_started" | "turn_started" => self.enter_turn(event.turn_id.name(), state),
            "task_complete" | "turn_complete" | "turn_aborted" => {
                state.close_turn();
                (self.turn.is_open, self.turn.is_cut, self.turn.last_prompt) = Default::default();
            }
            "patch_apply_end" | "FileChange" => {
                self.tools.patched(event, &self.caller(state), state)
            }
            _ if self.works_for.is_some() || self.turn.is_imported => {}
            "user_message" | "UserMessage" => self.prompt(event, state),
            "agent_message" | "AgentMessage" | "Plan" => self.reply(event, state),
            "thread_goal_updated" => self.goal(event, state),
            "thread_rolled_back" => {
                let turns = 0..event.num_turns.parse::<u32>().unwrap_or_default();
                if let Some(since) = turns.map_while(|_| self.prompted_at.take_newest()).last() {
                    state.undo(since);
                }
            }
            kind if is_item && !PASSED_OVER.contains(&kind) => state.pass_over(kind),
            _ => {}
        }
    }

    fn prompt(&mut self, event: &Payload, state: &mut ParseState) {
        let message = event.words();
        let text = words::request(&message);
        let this = (event.r#type.name().to_owned(), digest(text));
        let last = std::mem::replace(&mut self.turn.last_prompt, this.clone());
        let is_echo = this.0 != last.0 && this.1 == last.1;
        if is_echo || UNNUMBERED.iter().any(|opening| text.starts_with(opening)) {
            return;
        }
        state.close_turn();
        self.turn.prompts += 1;
        self.prompted_at.add("", state.at);
        let key = self.key("prompt", self.turn.prompts, state);
        let is_mid_turn = self.turn.prompts > 1 && !self.turn.id.is_empty();
        match words::read(&message, self.proposed.take()) {
            Said::Typed(text) if is_mid_turn => state.prompt(key, Form::MidTurn, text),
            Said::Typed(text) => state.prompt(key, Form::Plain, text),
            Said::Answers(asks) => state.choice(key, Role::Prompt, asks),
            Said::Plan(plan) => state.plan(key, plan),
            Said::NotTheirs => {}
        }
    }

    fn reply(&mut self, event: &Payload, state: &mut ParseState) {
        if event.phase.name() == "commentary" {
            return;
        }
        self.turn.replies += 1;
        if event.delivery.name() != "async" {
            state.hold_reply(self.key("reply", self.turn.replies, state), event.words());
        } else if event.id.exists() {
            self.caller(state).asks(event.id.name(), event.questions, state);
        }
        if event.r#type.name() == "Plan" {
            self.proposed = state.trailing_reply().map(|(_, plan)| plan.text.clone());
        }
    }

    /// The person sets a goal between turns. One that is set within a turn is the agent's.
    fn goal(&mut self, event: &Payload, state: &mut ParseState) {
        let objective = event.goal.get("objective").string();
        let before = std::mem::replace(&mut self.goal, digest(&objective));
        if before != self.goal && !event.turn_id.exists() {
            state.prompt(format!("{}/goal/{}", state.session, self.goal), Form::Plain, objective);
        }
    }

    fn compaction(&mut self, payload: &Payload, state: &mut ParseState) {
        self.turn.compactions += 1;
        let summary = bare_summary(&payload.message.string()).to_owned();
        let history = payload.replacement_history;
        state.compacted(Compaction {
            key: self.key("compaction", self.turn.compactions, state),
            // `/compact` is a turn of its own, with no prompt.
            trigger: (self.turn.prompts > 0 && self.turn.is_open).then(|| "auto".to_owned()),
            summary: (!summary.is_empty()).then_some(summary),
            repeated: history.list().into_iter().filter_map(repeated_prompt).collect(),
            keeps_prompts: !history.exists(),
            ..Compaction::default()
        });
    }

    fn key(&self, role: &str, count: u32, state: &ParseState) -> String {
        match self.turn.id.as_str() {
            "" => format!("{}/{count}", state.key_by_time(role)),
            turn => format!("{turn}/{role}/{count}"),
        }
    }

    fn caller(&self, state: &ParseState) -> tools::CallOrigin {
        let scope = if self.turn.id.is_empty() { &state.session } else { &self.turn.id };
        tools::CallOrigin { scope: scope.clone(), works_for: self.works_for.clone() }
    }
}

/// If an item of a compaction's history is a prompt, the digest that the stored prompt has.
fn repeated_prompt(item: Raw) -> Option<String> {
    // Each image lies between two blocks of its own, which the prompt's event does not have.
    let is_words = |text: &String| !text.starts_with("<image") && text != "</image>";
    let blocks = (item.get("role").name() == "user").then(|| item.get("content").list())?;
    let texts = blocks.iter().filter_map(|block| block.get("text").text().map(String::from));
    match words::read(&texts.filter(is_words).collect::<Vec<_>>().join("\n"), None) {
        Said::Typed(text) => Some(Message { text, ..Message::default() }.cleaned().digest()),
        _ => None,
    }
}
