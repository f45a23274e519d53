//! Copilot's log of a session's events. A subagent's are among them, marked with its id.

use serde::{Deserialize, Serialize};

use super::rows::Row;
use crate::clients::shared::json::{Raw, each_record};
use crate::clients::shared::jsonl::Parser;
use crate::clients::shared::parse_state::{ParseState, Waiting, digest};
use crate::clients::shared::speaker;
use crate::clients::shared::touched::{files_in, in_command};
use crate::model::{Ask, Compaction, FileWrite, Form, Role};

/// The known types of row, by the part before the dot. Most are bookkeeping.
const FAMILIES: [&str; 12] = [
    "assistant",
    "external_tool",
    "hook",
    "human_response",
    "mcp",
    "model",
    "permission",
    "session",
    "skill",
    "subagent",
    "system",
    "tool",
];

const WRITING_TOOLS: [&str; 3] = ["create", "edit", "apply_patch"];

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    /// A skill that the person has just started. Their next message is its command.
    started_skill: bool,
    /// Whether Copilot began the session itself, for work of its own.
    is_detached: bool,
    /// The writes that each call asked for. Older versions of Copilot do not repeat them in the
    /// result.
    calls: Waiting<Vec<FileWrite>>,
    /// The length and digest of each reason that a Stop hook gave for going on. Copilot then sends
    /// the reason as an ordinary message from the person.
    #[serde(default)]
    hook_reasons: Vec<(usize, String)>,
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
            "tool.execution_start" => self.call(row, state),
            "tool.execution_complete" => self.result(row, state),
            _ if row.agent_id.exists() || self.is_detached => {}
            "session.start" | "session.resume" => {
                state.set_session(data.get("sessionId").name());
                state.set_version(data.get("copilotVersion"));
                enter(data.get("context"), state);
                self.is_detached = data.get("detachedFromSpawningParentSessionId").exists();
            }
            "session.context_changed" => enter(data, state),
            "session.usage_record" => {
                state.tokens = row.fill().map(|fill| fill.tokens).or(state.tokens);
            }
            "skill.invoked" => self.started_skill = data.get("trigger").name() == "user-invoked",
            "hook.end" if data.get("output").get("decision").name() == "block" => {
                let reason = data.get("output").get("reason").string();
                self.hook_reasons.push((reason.trim().len(), digest(&reason)));
            }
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
            kind if FAMILIES.contains(&kind.split('.').next().unwrap_or_default()) => {}
            "tool_search.activated" => {}
            kind => state.pass_over(kind),
        }
    }

    fn call(&mut self, row: &Row, state: &ParseState) {
        if WRITING_TOOLS.contains(&row.data.get("toolName").name()) {
            let input = row.data.get("arguments");
            let paths = input.text().map_or_else(|| files_in(input), |patch| in_command(&patch));
            self.calls.add(row.data.get("toolCallId").name(), row.writes(paths, state));
        }
    }

    fn result(&mut self, row: &Row, state: &mut ParseState) {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
        struct ToolResult<'a> {
            tool_call_id: Raw<'a>,
            success: Raw<'a>,
            file_edits: Raw<'a>,
        }
        let ToolResult { tool_call_id, success, file_edits } = row.data.parse().unwrap_or_default();
        let asked = self.calls.take(tool_call_id.name()).unwrap_or_default();
        let edited = file_edits.list().into_iter().map(|edit| edit.get("path").string()).collect();
        let writes = if file_edits.exists() { row.writes(edited, state) } else { asked };
        writes.into_iter().filter(|_| success.is_true()).for_each(|write| state.wrote(write));
    }

    fn prompt(&mut self, row: &Row, state: &mut ParseState) {
        let data = row.data;
        // Skills, agents, schedules and autopilot send messages too, and each names its source.
        let is_typed = matches!(data.get("source").name(), "" | "user")
            && !data.get("isAutopilotContinuation").is_true();
        let text = speaker::typed(self.without_hook_reasons(&data.get("content").string()), false);
        // Once Copilot has been idle, nothing is left in its queue.
        if data.get("delivery").name() == "idle" {
            self.hook_reasons.clear();
        }
        let Some(text) = text.filter(|_| is_typed) else { return };
        let form = match data.get("delivery").name() {
            _ if std::mem::take(&mut self.started_skill) && text.starts_with('/') => Form::Command,
            "steering" => Form::MidTurn,
            _ => Form::Plain,
        };
        state.close_turn();
        state.prompt(row.key("prompt", state), form, text);
    }

    /// The message without the reasons of hooks that it begins with. Each reason is sent once.
    fn without_hook_reasons<'a>(&mut self, mut message: &'a str) -> &'a str {
        self.hook_reasons.retain(|(length, reason)| {
            let rest = message.trim_start().split_at_checked(*length).and_then(|(start, rest)| {
                let is_whole = rest.is_empty() || rest.starts_with(char::is_whitespace);
                (is_whole && digest(start) == *reason).then_some(rest)
            });
            message = rest.unwrap_or(message);
            rest.is_none()
        });
        message
    }
}

fn enter(context: Raw, state: &mut ParseState) {
    state.folders.enter(&context.get("cwd").string());
    state.set_branch(context.get("branch"));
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
