//! Turns an OpenCode session's messages into facts.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::rows::{Call, Kind, Row};
use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::{ParseState, ask, digest};
use crate::clients::shared::speaker;
use crate::clients::shared::touched::files_in;
use crate::model::{Ask, Compaction, Form, Role};

const WRITING_TOOLS: [&str; 5] = ["write", "edit", "multiedit", "patch", "apply_patch"];

/// How the error of a call begins that the person refused, and gave a reason.
const REFUSAL: &str =
    "The user rejected permission to use this specific tool call with the following feedback:";

/// More messages than a compaction ever keeps beside its summary.
const RECENT: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    /// Of a subagent's session, only the writes count.
    pub is_subagent: bool,
    /// Whether the agent is in the middle of a turn.
    is_working: bool,
    /// The row id and the key of each of the latest messages, to tell which ones a compaction kept.
    /// Row ids sort by time.
    recent: VecDeque<(String, String)>,
}

impl Transcript {
    pub fn read(&mut self, id: &str, row: &Row, state: &mut ParseState) {
        state.at = row.created();
        match row.kind() {
            _ if !row.is_sound() => state.damaged += 1,
            Kind::Step => self.step(id, row, state),
            Kind::Moved { folder } => state.folders.enter(&folder),
            Kind::Unknown(kind) => state.pass_over(kind),
            _ if self.is_subagent => {}
            Kind::Prompt => self.prompt(id, row, state),
            Kind::Summary { text, trigger, kept_from } => {
                let kept = self.recent.iter().skip_while(|(id, _)| id.as_str() < kept_from);
                let kept = kept.filter(|_| !kept_from.is_empty());
                state.compacted(Compaction {
                    key: key("compaction", &text, state),
                    trigger: Some(trigger.to_owned()).filter(|trigger| !trigger.is_empty()),
                    summary: Some(text).filter(|text| !text.is_empty()),
                    preserved: kept.map(|(_, key)| key.clone()).collect(),
                    ..Compaction::default()
                });
            }
            Kind::TurnEnded => self.is_working = false,
            Kind::Aside => {}
        }
    }

    fn prompt(&mut self, id: &str, row: &Row, state: &mut ParseState) {
        if let Some(command) = row.command() {
            return state.prompt(self.key(id, "prompt", &command, state), Form::Command, command);
        }
        let form = if self.is_working { Form::MidTurn } else { Form::Plain };
        // Stored keys include what plugins added. Leaving it out would record a prompt twice.
        let whole = speaker::typed(&row.words(), false).unwrap_or_default();
        state.prompt(self.key(id, "prompt", &whole, state), form, row.typed());
    }

    fn step(&mut self, id: &str, row: &Row, state: &mut ParseState) {
        let calls = row.calls();
        for (index, call) in calls.iter().enumerate() {
            if WRITING_TOOLS.contains(&call.name) && has_succeeded(call) {
                for path in files_in(call.state.get("input")) {
                    let key = key(&format!("write/{index}"), &path, state);
                    state.wrote(state.write(key, &path, self.is_subagent));
                }
            }
        }
        if self.is_subagent {
            return;
        }
        state.tokens = row.tokens().or(state.tokens);
        calls.iter().for_each(|call| self.exchange(id, call, state));
        self.is_working = calls.iter().any(has_succeeded) && !row.has_failed();
        if calls.is_empty() && row.is_finished() && !row.has_failed() {
            let text = row.words();
            let key = self.key(id, "reply", &text, state);
            state.say(state.at, state.message(key, Role::Reply, Form::Plain, text));
        }
    }

    /// Reads a call that holds the task list, questions for the person, or their words.
    fn exchange(&mut self, id: &str, call: &Call, state: &mut ParseState) {
        let (input, error) = (call.state.get("input"), call.state.get("error"));
        if let Some(reason) = error.get("message").or(error).string().strip_prefix(REFUSAL) {
            let key = self.key(id, "refusal", reason, state);
            state.prompt(key, Form::Refusal, reason.trim().to_owned());
        } else if call.name == "todowrite" && has_succeeded(call) {
            state.set_tasks(input.get("todos"), "content");
        } else if call.name == "question" {
            let asks: Vec<_> = input.get("questions").list().into_iter().map(ask).collect();
            let answers = call.state.get("metadata").get("answers").list();
            let answered = asks.iter().zip(answers).map(|(ask, picked)| {
                let picked: Vec<_> = picked.list().into_iter().map(Raw::string).collect();
                Ask { answer: picked.join(", "), ..ask.clone() }
            });
            let (answered, name) = (answered.collect(), input.source());
            state.choice(self.key(id, "questions", name, state), Role::Reply, asks);
            state.choice(self.key(id, "answers", name, state), Role::Prompt, answered);
        }
    }

    fn key(&mut self, id: &str, role: &str, text: &str, state: &ParseState) -> String {
        let key = key(role, text, state);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        self.recent.push_back((id.to_owned(), key.clone()));
        key
    }
}

/// A fork copies messages under new ids, so a key is made from the time and the text.
fn key(role: &str, text: &str, state: &ParseState) -> String {
    format!("opencode/{}/{role}/{}", state.at.0, digest(text))
}

fn has_succeeded(call: &Call) -> bool {
    call.state.get("status").name() == "completed"
}
