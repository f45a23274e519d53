//! Claude Code's transcript: one row for each block of a message, among much bookkeeping.

mod queue;
mod rows;
mod tools;
mod words;

use serde::{Deserialize, Serialize};

use super::bare_summary;
use super::scene::{Scene, Waiting};
use crate::model::{Body, Compaction, Fact, Form, Restore};
use queue::Queue;
use rows::Attachment;
pub use rows::Row;
use tools::Tools;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claude {
    /// False throughout a subagent's own file.
    has_main_chain: bool,
    /// The API message that the scene's held reply is part of.
    reply_id: String,
    /// What a boundary row said of the compaction whose summary is still to come.
    boundary: Option<Compaction>,
    /// Files put back between the boundary and its summary, by key.
    restored: Waiting<String>,
    /// From a summary until the conversation goes on.
    just_compacted: bool,
    tools: Tools,
    queue: Queue,
}

impl Claude {
    pub fn read(&mut self, row: &Row, scene: &mut Scene) {
        let kind = row.r#type.name();
        match kind {
            "user" | "assistant" | "system" | "attachment" | "progress" => {}
            "queue-operation" => return self.queue.read(row, scene),
            _ => return,
        }
        // A fork's copy of a row names the original.
        scene.set_session(row.forked_from.get("sessionId").or(row.session_id).name());
        scene.set_time(row.timestamp);
        scene.set_branch(row.git_branch);
        scene.folders.enter(&row.cwd.text().unwrap_or_default());

        if row.is_sidechain.is_true() {
            return self.tools.pair_writes(row, scene, !self.has_main_chain);
        }
        self.has_main_chain = true;
        match (kind, &row.attachment, &row.data) {
            ("user", ..) if row.is_compact_summary.is_true() => self.summary(row, scene),
            ("user", ..) => self.user(row, scene),
            ("assistant", ..) if !row.is_synthetic() => self.assistant(row, scene),
            ("system", ..) => self.system(row, scene),
            (_, Some(attachment), _) => self.attachment(row, attachment, scene),
            (_, _, Some(rows::Progress { message: Some(nested) })) => {
                self.tools.pair_writes(nested, scene, false);
            }
            _ => {}
        }
    }

    fn user(&mut self, row: &Row, scene: &mut Scene) {
        self.tools.pair_writes(row, scene, false);
        tools::read_results(row, scene);
        if row.is_meta.is_true() {
            return;
        }
        let is_mid_turn = row.message.content.of_type("tool_result").next().is_some();
        if !is_mid_turn {
            scene.close_turn();
        }
        if words::is_from_person(row.origin) && row.prompt_source.name() != "system" {
            let plain = if is_mid_turn { Form::MidTurn } else { Form::Plain };
            self.prompt(row, &row.message.content.texts(), plain, scene);
        }
    }

    fn prompt(&mut self, row: &Row, texts: &[String], plain: Form, scene: &mut Scene) {
        let Some((form, text)) = words::typed(texts, plain) else { return };
        self.just_compacted &= form == Form::Command;
        if self.queue.delivered(&text, form) {
            scene.prompt(key(row, "prompt", scene), form, text);
        }
    }

    fn assistant(&mut self, row: &Row, scene: &mut Scene) {
        let message = &row.message;
        self.just_compacted = false;
        self.queue.state_undelivered(scene);
        scene.tokens = row.fill().map(|fill| fill.tokens).or(scene.tokens);
        self.tools.pair_writes(row, scene, false);
        tools::read_calls(row, scene);

        let stop = message.stop_reason.name();
        if stop == "tool_use" || message.content.of_type("tool_use").next().is_some() {
            scene.reply = None;
            return;
        }
        let mut texts = message.content.texts();
        if texts.is_empty() {
            return;
        }
        let id = message.id.name();
        if let Some((_, earlier)) = scene.reply.as_ref().filter(|_| id == self.reply_id) {
            texts.insert(0, earlier.text.clone());
        }
        id.clone_into(&mut self.reply_id);
        scene.hold_reply(key(row, "reply", scene), texts.join("\n\n"));
        if stop == "end_turn" {
            scene.close_turn();
        }
    }

    fn system(&mut self, row: &Row, scene: &mut Scene) {
        match row.subtype.name() {
            "stop_hook_summary" | "turn_duration" => scene.close_turn(),
            "local_command" => {
                let texts = [row.content.string()];
                if matches!(words::typed(&texts, Form::Plain), Some((Form::Command, _))) {
                    self.prompt(row, &texts, Form::Plain, scene);
                }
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

    /// Early clients wrote no boundary, so the summary's row is the compaction.
    fn summary(&mut self, row: &Row, scene: &mut Scene) {
        self.queue.state_undelivered(scene);
        scene.compacted(Compaction {
            key: key(row, "compaction", scene),
            summary: Some(bare_summary(&row.message.content.texts().join("\n")).to_owned()),
            ..self.boundary.take().unwrap_or_default()
        });
        self.just_compacted = true;
        while let Some((key, path)) = self.restored.take_oldest() {
            restore(key, path, scene.line + 1, scene);
        }
    }

    fn attachment(&mut self, row: &Row, attachment: &Attachment, scene: &mut Scene) {
        match attachment.r#type.name() {
            "queued_command" => {
                let is_typed = matches!(attachment.command_mode.name(), "prompt" | "");
                if is_typed
                    && !attachment.is_meta.is_true()
                    && words::is_from_person(attachment.origin)
                {
                    self.prompt(row, &[attachment.prompt.prose()], Form::MidTurn, scene);
                } else {
                    self.queue.delivered(&attachment.prompt.prose(), Form::MidTurn);
                }
            }
            "file" | "compact_file_reference" | "plan_file_reference" => {
                let path = attachment.filename.or(attachment.plan_file_path).string();
                let (key, path) = (key(row, "restore", scene), scene.folders.name(&path));
                if self.boundary.is_some() {
                    self.restored.add(&key, path);
                } else if self.just_compacted {
                    restore(key, path, scene.line, scene);
                }
            }
            _ => {}
        }
    }
}

fn restore(key: String, path: String, line: u64, scene: &mut Scene) {
    let restore = Restore { key, session: scene.session.clone(), path, line: Some(line) };
    scene.facts.push(Fact::new(Body::Restore(restore), scene.at));
}

/// The row's id, which a resumed or forked session's copy of it keeps.
fn key(row: &Row, role: &str, scene: &Scene) -> String {
    match row.forked_from.get("messageUuid").or(row.uuid).name() {
        "" => scene.key_by_time(role),
        uuid => uuid.to_owned(),
    }
}
