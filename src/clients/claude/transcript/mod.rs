//! Claude Code's transcript: one row for each block of a message, among much bookkeeping.

mod plans;
mod queue;
mod rewinds;
mod rows;
mod tools;
mod words;

use serde::{Deserialize, Serialize};

use crate::clients::shared::bare_summary;
use crate::clients::shared::json::each_record;
use crate::clients::shared::jsonl::Parser;
use crate::clients::shared::parse_state::{ParseState, Waiting};
use crate::model::{Body, Compaction, Fact, Form, Restore};
use plans::Plans;
use queue::Queue;
use rewinds::Rewinds;
use rows::Attachment;
pub use rows::Row;
use tools::Tools;
pub use words::{Sender, typed};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// Whether any row has been the main agent's. False throughout a subagent's own file.
    has_main_chain: bool,
    /// The id of the API message that `ParseState::reply` came from. One message can span several
    /// rows.
    reply_id: String,
    /// What a boundary row said of the compaction whose summary is still to come.
    boundary: Option<Compaction>,
    /// Files put back between the boundary and its summary, by key.
    restored: Waiting<String>,
    /// True from a summary until the conversation goes on.
    just_compacted: bool,
    tools: Tools,
    queue: Queue,
    plans: Plans,
    rewinds: Rewinds,
}

impl Parser for Transcript {
    fn read_line(&mut self, line: &str, state: &mut ParseState) -> bool {
        each_record(line, |row| self.read(&row, state))
    }
}

impl Transcript {
    fn read(&mut self, row: &Row, state: &mut ParseState) {
        let kind = row.r#type.name();
        state.set_version(row.version);
        match kind {
            "user" | "assistant" | "system" | "attachment" | "progress" => {}
            "queue-operation" => return self.queue.read(row, state),
            _ if row.is_bookkeeping() => return,
            _ => return state.pass_over(kind),
        }
        // A fork's copy of a row names the original.
        state.set_session(row.forked_from.get("sessionId").or(row.session_id).name());
        state.set_time(row.timestamp);
        state.set_branch(row.git_branch);
        state.folders.enter(&row.cwd.text().unwrap_or_default());

        if row.is_sidechain.is_true() {
            return self.tools.pair_writes(row, state, !self.has_main_chain);
        }
        self.has_main_chain = true;
        match (kind, &row.attachment, &row.data) {
            ("user", ..) if row.is_compact_summary.is_true() => self.summary(row, state),
            ("user", ..) => self.user(row, state),
            ("assistant", ..) if !row.is_synthetic() => self.assistant(row, state),
            ("system", ..) => self.system(row, state),
            (_, Some(attachment), _) => self.attachment(row, attachment, state),
            (_, _, Some(rows::Progress { message: Some(nested) })) => {
                self.tools.pair_writes(nested, state, false);
            }
            _ => {}
        }
    }

    fn user(&mut self, row: &Row, state: &mut ParseState) {
        self.tools.pair_writes(row, state, false);
        self.plans.read_results(row, state);
        tools::read_results(row, state);
        let (texts, sender) = (row.message.content.texts(), row.sender());
        if row.message.content.of_type("tool_result").next().is_some() {
            return self.prompt(row, typed(&texts, sender, Form::MidTurn), state);
        }
        if !row.is_meta.is_true() {
            state.close_turn();
            state.headless = sender != Sender::Person && is_a_programs(row.entrypoint.name());
        }
        let words = typed(&texts, sender, Form::Plain);
        let is_prompt = words.as_ref().is_some_and(|(form, _)| *form != Form::Local);
        self.rewinds.see_turn(row, is_prompt, state);
        if !plans::read_opening(row, &texts, state) {
            self.prompt(row, words, state);
        }
    }

    fn prompt(&mut self, row: &Row, words: Option<(Form, String)>, state: &mut ParseState) {
        let Some((form, text)) = words else { return };
        self.just_compacted &= matches!(form, Form::Command | Form::Local);
        if self.queue.delivered(&text, form) {
            state.prompt(key(row, "prompt", state), form, text);
        }
    }

    fn assistant(&mut self, row: &Row, state: &mut ParseState) {
        let message = &row.message;
        self.just_compacted = false;
        self.queue.record_undelivered(state);
        state.tokens = row.fill().map(|fill| fill.tokens).or(state.tokens);
        self.tools.pair_writes(row, state, false);
        self.plans.read_calls(row, state);
        self.rewinds.see_reply(row);
        tools::read_calls(row, state);

        let stop = message.stop_reason.name();
        if stop == "tool_use" || message.content.of_type("tool_use").next().is_some() {
            state.reply = None;
            return;
        }
        let mut texts = message.content.texts();
        if texts.is_empty() {
            return;
        }
        let id = message.id.name();
        if let Some((_, earlier)) = state.reply.as_ref().filter(|_| id == self.reply_id) {
            texts.insert(0, earlier.text.clone());
        }
        id.clone_into(&mut self.reply_id);
        state.hold_reply(key(row, "reply", state), texts.join("\n\n"));
        if stop == "end_turn" {
            state.close_turn();
        }
    }

    fn system(&mut self, row: &Row, state: &mut ParseState) {
        match row.subtype.name() {
            "stop_hook_summary" | "turn_duration" => state.close_turn(),
            "local_command" => {
                let words = typed(&[row.content.string()], Sender::Unsaid, Form::Plain);
                self.prompt(row, words.filter(|(form, _)| *form != Form::Plain), state);
            }
            "compact_boundary" => {
                let metadata = row.compact_metadata;
                let trigger = metadata.get("trigger").name();
                let preserved = metadata.get("preservedMessages").get("uuids").list();
                self.boundary = Some(Compaction {
                    trigger: (!trigger.is_empty()).then(|| trigger.to_owned()),
                    tokens_before: metadata.get("preTokens").parse(),
                    tokens_after: metadata.get("postTokens").parse(),
                    preserved: preserved.iter().map(|uuid| uuid.name().to_owned()).collect(),
                    ..Compaction::default()
                });
            }
            _ => {}
        }
    }

    /// Records the compaction at its summary, since early clients wrote no boundary row.
    fn summary(&mut self, row: &Row, state: &mut ParseState) {
        self.queue.record_undelivered(state);
        state.compacted(Compaction {
            key: key(row, "compaction", state),
            summary: Some(bare_summary(&row.message.content.texts().join("\n")).to_owned()),
            ..self.boundary.take().unwrap_or_default()
        });
        self.just_compacted = true;
        self.rewinds.forget_first(state);
        while let Some((key, path)) = self.restored.take_oldest() {
            restore(key, path, state.line + 1, state);
        }
    }

    fn attachment(&mut self, row: &Row, attachment: &Attachment, state: &mut ParseState) {
        match attachment.r#type.name() {
            "queued_command" => {
                let is_typed = matches!(attachment.command_mode.name(), "prompt" | "")
                    && !attachment.is_meta.is_true();
                let (text, sender) =
                    (attachment.prompt.prose(), Sender::of(attachment.origin, row.prompt_source));
                match typed(std::slice::from_ref(&text), sender, Form::MidTurn) {
                    words @ Some(_) if is_typed => self.prompt(row, words, state),
                    _ => drop(self.queue.delivered(&text, Form::MidTurn)),
                }
            }
            "file" | "compact_file_reference" | "plan_file_reference" => {
                let path = attachment.filename.or(attachment.plan_file_path).string();
                let (key, path) = (key(row, "restore", state), state.folders.name(&path));
                if self.boundary.is_some() {
                    self.restored.add(&key, path);
                } else if self.just_compacted {
                    restore(key, path, state.line, state);
                }
            }
            _ => {}
        }
    }
}

fn restore(key: String, path: String, line: u64, state: &mut ParseState) {
    let restore = Restore { key, session: state.session.clone(), path, line: Some(line) };
    state.facts.push(Fact::new(Body::Restore(restore), state.at));
}

/// The row's id, which a resumed or forked session's copy of it keeps.
fn key(row: &Row, role: &str, state: &ParseState) -> String {
    match row.forked_from.get("messageUuid").or(row.uuid).name() {
        "" => state.key_by_time(role),
        uuid => uuid.to_owned(),
    }
}

/// Whether the client was started by a program, and not from a terminal or an editor.
pub fn is_a_programs(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || entrypoint.ends_with("github-action")
}
