//! Copilot's log of a session's events. A subagent's are among them, marked with its id.

use serde::{Deserialize, Serialize};

use crate::clients::shared::Fill;
use crate::clients::shared::json::{Raw, each_record};
use crate::clients::shared::jsonl::Parser;
use crate::clients::shared::parse_state::ParseState;
use crate::model::{Ask, Compaction, Form, Role};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct Row<'a> {
    r#type: Raw<'a>,
    id: Raw<'a>,
    timestamp: Raw<'a>,
    agent_id: Raw<'a>,
    data: Raw<'a>,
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
        // Titles and summaries are counted here too.
        let usage = self.data.get("usage");
        let is_turn = matches!(usage.get("interactionType").name(), "" | "conversation-agent");
        let tokens = usage.get("inputTokens").parse().filter(|_| is_turn)?;
        Some(Fill { tokens, window: usage.get("maxPromptTokens").parse() })
    }

    /// Older releases mark only the call that the subagent works for.
    fn is_subagents(&self) -> bool {
        self.agent_id.exists() || self.data.get("parentToolCallId").exists()
    }

    fn key(&self, role: &str, state: &ParseState) -> String {
        match self.id.name() {
            "" => state.key_by_time(role),
            id => format!("{id}/{role}"),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    /// A skill that the person has just started. Their next message is its command.
    started_skill: bool,
}

impl Parser for Transcript {
    fn read_line(&mut self, line: &str, state: &mut ParseState) -> bool {
        each_record(line, |row| self.read(&row, state))
    }
}

impl Transcript {
    fn read(&mut self, row: &Row, state: &mut ParseState) {
        let data = row.data;
        state.set_time(row.timestamp);
        match row.r#type.name() {
            "tool.execution_complete" => writes(row, state),
            _ if row.agent_id.exists() => {}
            "session.start" | "session.resume" => {
                state.set_session(data.get("sessionId").name());
                enter(data.get("context"), state);
            }
            "session.context_changed" => enter(data, state),
            "session.usage_record" => {
                state.tokens = row.fill().map(|fill| fill.tokens).or(state.tokens);
            }
            "skill.invoked" => self.started_skill = data.get("trigger").name() == "user-invoked",
            "user.message" => self.prompt(row, state),
            "assistant.message" if row.is_subagents() => {}
            "assistant.message" if data.get("toolRequests").list().is_empty() => {
                state.hold_reply(row.key("reply", state), data.get("content").string());
            }
            "assistant.message" | "abort" => state.reply = None,
            "assistant.turn_end" | "session.shutdown" => state.close_turn(),
            "session.task_complete" => {
                state.hold_reply(row.key("reply", state), data.get("summary").string());
            }
            "permission.completed" => {
                let reason = data.get("result").get("feedback").string();
                state.prompt(row.key("prompt", state), Form::Refusal, reason);
            }
            "human_response.recorded" if data.get("actor").name() == "human_response" => {
                let response = data.get("response");
                match response.get("responseKind").name() {
                    "exit_plan_mode" => plan(row, response, state),
                    _ => answer(row, response, state),
                }
            }
            "session.compaction_complete" if row.is_compaction() => compaction(row, state),
            _ => {}
        }
    }

    fn prompt(&mut self, row: &Row, state: &mut ParseState) {
        let data = row.data;
        // Skills, agents, schedules and autopilot send messages too, and each names its source.
        let is_typed = matches!(data.get("source").name(), "" | "user")
            && !data.get("isAutopilotContinuation").is_true();
        if !is_typed {
            return;
        }
        let text = data.get("content").string();
        let form = match data.get("delivery").name() {
            _ if std::mem::take(&mut self.started_skill) && text.starts_with('/') => Form::Command,
            "steering" => Form::MidTurn,
            _ => Form::Plain,
        };
        state.close_turn();
        state.prompt(row.key("prompt", state), form, text);
    }
}

fn enter(context: Raw, state: &mut ParseState) {
    state.folders.enter(&context.get("cwd").string());
    state.set_branch(context.get("branch"));
}

fn writes(row: &Row, state: &mut ParseState) {
    // Most of these rows are long tool output, which a search passes over faster than a parser.
    if !row.data.source().contains("\"fileEdits\"") || !row.data.get("success").is_true() {
        return;
    }
    for (index, edit) in row.data.get("fileEdits").list().into_iter().enumerate() {
        let key = row.key(&format!("write/{index}"), state);
        state.wrote(state.write(key, &edit.get("path").string(), false));
    }
}

fn plan(row: &Row, review: Raw, state: &mut ParseState) {
    let is_approved = review.get("approved").is_true();
    if is_approved {
        state.plan(row.key("plan", state), review.get("planContent").string());
    }
    let form = if is_approved { Form::MidTurn } else { Form::Refusal };
    state.prompt(row.key("prompt", state), form, review.get("feedback").string());
}

fn answer(row: &Row, response: Raw, state: &mut ParseState) {
    let question = response.get("question").or(response.get("message")).string();
    let options = response.get("choices").list().into_iter().map(Raw::string).collect();
    let ask = Ask { question, options, answer: String::new() };
    let filled = response.get("content").fields().map(|(_, value)| value);
    let answers: Vec<_> = filled.chain([response.get("answer")]).flat_map(shown).collect();
    state.choice(row.key("reply", state), Role::Reply, vec![ask.clone()]);
    let answered = Ask { answer: answers.join(", "), ..ask };
    state.choice(row.key("prompt", state), Role::Prompt, vec![answered]);
}

/// What was filled into one field of a form.
fn shown(value: Raw) -> Option<String> {
    value.exists().then(|| value.text().map_or_else(|| value.source().to_owned(), String::from))
}

fn compaction(row: &Row, state: &mut ParseState) {
    let data = row.data;
    let trigger = match data.get("trigger").name() {
        "" => None,
        "manual" => Some("manual"),
        _ => Some("auto"),
    };
    state.compacted(Compaction {
        key: row.key("compaction", state),
        trigger: trigger.map(str::to_owned),
        tokens_before: data.get("preCompactionTokens").parse(),
        tokens_after: data.get("postCompactionTokens").parse(),
        summary: data.get("summaryContent").text().map(String::from),
        keeps_prompts: true,
        ..Compaction::default()
    });
}
