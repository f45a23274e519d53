//! What Claude Code's tool calls tell: files written, tasks, structured questions and refusals.

use serde::{Deserialize, Serialize};

use super::rows::{Block, Row};
use super::{key, words};
use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::{ParseState, Waiting, ask};
use crate::clients::shared::speaker::without_additions;
use crate::model::{Ask, FileWrite, Form, Role};

const WRITING_TOOLS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/// Calls and results that wait for each other, by id: either may be written first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tools {
    calls: Waiting<Option<FileWrite>>,
    /// Whether each succeeded.
    results: Waiting<bool>,
}

impl Tools {
    /// Records each write once it is known to have succeeded.
    pub fn pair_writes(&mut self, row: &Row, state: &mut ParseState, subagent: bool) {
        let mut settled = Vec::new();
        for call in row.message.content.of_type("tool_use") {
            let write = write(row, call, state, subagent);
            match self.results.take(call.id.name()) {
                Some(succeeded) => settled.extend(write.filter(|_| succeeded)),
                None => self.calls.add(call.id.name(), write),
            }
        }
        for result in row.message.content.of_type("tool_result") {
            let (id, succeeded) = (result.tool_use_id.name(), !result.is_error.is_true());
            match self.calls.take(id) {
                Some(write) => settled.extend(write.filter(|_| succeeded)),
                None => self.results.add(id, succeeded),
            }
        }
        settled.into_iter().for_each(|write| state.wrote(write));
    }
}

fn write(row: &Row, call: &Block, state: &ParseState, subagent: bool) -> Option<FileWrite> {
    if !WRITING_TOOLS.contains(&call.name.name()) {
        return None;
    }
    let (_, path) = call.input.fields().find(|(name, _)| name.ends_with("_path"))?;
    // A subagent's call may be both in its own file and in its parent's, where only the call's id
    // is sure to match. Other providers than Anthropic merely number their calls.
    let id = call.id.name();
    let is_unique = id.starts_with("toolu_") && id.len() > 24;
    let key = if is_unique { id.to_owned() } else { format!("{}/{id}", key(row, "write", state)) };
    Some(state.write(key, &path.text()?, subagent))
}

/// Reads the main agent's calls that ask the person something or change the task list.
pub fn read_calls(row: &Row, state: &mut ParseState) {
    let mut asks = Vec::new();
    for Block { name, input, .. } in row.message.content.of_type("tool_use") {
        match name.name() {
            "AskUserQuestion" => asks.extend(questions(*input)),
            "TodoWrite" => state.set_tasks(input.get("todos"), "content"),
            "TaskUpdate" => {
                let id = task_id(input.get("taskId"));
                state.update_task(id, input.get("subject"), input.get("status"));
            }
            _ => {}
        }
    }
    if !asks.is_empty() {
        state.choice(key(row, "reply", state), Role::Reply, asks);
    }
}

/// Reads the results that hold the person's words or a new task's id.
pub fn read_results(row: &Row, state: &mut ParseState) {
    for (index, result) in row.message.content.of_type("tool_result").enumerate() {
        if result.is_error.is_true() {
            refusal(row, result, format!("{}/{index}", key(row, "prompt", state)), state);
        }
    }
    let outcome = row.tool_use_result;
    // Most outcomes are long tool output, which a search passes over faster than a parser.
    let mentions = |field: &str| outcome.source().contains(field);
    if mentions("\"answers\"") {
        state.choice(
            format!("{}/answers", key(row, "prompt", state)),
            Role::Prompt,
            answers(outcome),
        );
    } else if mentions("\"subject\"") {
        let task = outcome.get("task");
        if task.get("id").exists() {
            state.update_task(task_id(task.get("id")), task.get("subject"), task.get("status"));
        }
    }
}

fn refusal(row: &Row, result: &Block, key: String, state: &mut ParseState) {
    let (feedback, output) = (row.user_feedback.text(), result.content.prose());
    let Some(reason) = feedback.as_deref().or_else(|| words::refusal(&output)) else { return };
    match words::answers_before_leaving(reason) {
        Some(asks) => state.choice(key, Role::Prompt, asks),
        None => state.prompt(key, Form::Refusal, without_additions(reason)),
    }
}

fn questions(input: Raw) -> Vec<Ask> {
    let listed = input.get("questions");
    if listed.exists() { listed.list().into_iter().map(ask).collect() } else { vec![ask(input)] }
}

fn answers(outcome: Raw) -> Vec<Ask> {
    let (given, notes) = (outcome.get("answers"), outcome.get("annotations"));
    let answered = |ask: Ask| {
        let (answer, note) = (given.get(&ask.question), notes.get(&ask.question).get("notes"));
        let mut parts = vec![answer.string(), note.string()];
        parts.dedup();
        Ask { answer: parts.join("\n").trim().to_owned(), ..ask }
    };
    questions(outcome).into_iter().map(answered).collect()
}

/// A task's id, which is written as a string or as a number.
fn task_id(id: Raw<'_>) -> &str {
    if id.parse::<u64>().is_some() { id.source() } else { id.name() }
}
