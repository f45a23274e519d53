//! What Codex's tool calls tell: files patched, the plan and structured questions.

use serde::{Deserialize, Serialize};

use super::rows::Payload;
use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::{ParseState, Waiting, ask};
use crate::clients::shared::touched::PATCH_HEADERS;
use crate::model::{Ask, FileWrite, Role};
use crate::text::clean;

/// Who makes a call.
pub struct CallOrigin {
    /// What the call's id is unique within.
    pub scope: String,
    /// For a subagent, the session that its writes belong to.
    pub works_for: Option<String>,
}

/// Calls that wait for their output, by id.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tools {
    /// Some rollouts have no event for a patch, only the call and its output.
    patches: Waiting<Vec<FileWrite>>,
    /// Each question with its id.
    questions: Waiting<Vec<(String, Ask)>>,
}

impl Tools {
    pub fn read(&mut self, item: &Payload, caller: &CallOrigin, state: &mut ParseState) {
        let kind = item.r#type.name();
        if kind.ends_with("_call") {
            state.reply = None;
            self.call(item, caller, state);
        } else if kind.ends_with("_call_output") {
            self.output(item, caller, state);
        }
    }

    /// Reads the event that ends a patch, however the patch was called.
    pub fn patched(&mut self, event: &Payload, caller: &CallOrigin, state: &mut ParseState) {
        let id = event.call_id.or(event.id).name();
        self.patches.take(id);
        if event.success.is_true()
            || (!event.success.exists() && event.status.name() == "completed")
        {
            let paths = event.changes.fields().flat_map(|(path, change)| {
                std::iter::once(path).chain(change.get("move_path").text())
            });
            for write in caller.writes(id, paths, state) {
                state.wrote(write);
            }
        }
    }

    fn call(&mut self, call: &Payload, caller: &CallOrigin, state: &mut ParseState) {
        let id = call.call_id.name();
        match call.name.name() {
            "apply_patch" => {
                let patch = call.input.text().map(String::from);
                let patch = patch
                    .unwrap_or_else(|| Raw::of(&call.arguments.string()).get("input").string());
                let named = |line| PATCH_HEADERS.iter().find_map(|h| str::strip_prefix(line, h));
                self.patches.add(id, caller.writes(id, patch.lines().filter_map(named), state));
            }
            _ if caller.works_for.is_some() => {}
            "update_plan" => state.set_tasks(Raw::of(&call.arguments.string()).get("plan"), "step"),
            "request_user_input_async" => {
                caller.asks(id, Raw::of(&call.arguments.string()).get("questions"), state);
            }
            "request_user_input" => {
                let arguments = call.arguments.string();
                let questions = Raw::of(&arguments).get("questions");
                caller.asks(id, questions, state);
                let kept =
                    |question: Raw| (clean(question.get("id").name()), ask(question).cleaned());
                self.questions.add(id, questions.list().into_iter().map(kept).collect());
            }
            _ => {}
        }
    }

    fn output(&mut self, item: &Payload, caller: &CallOrigin, state: &mut ParseState) {
        let id = item.call_id.name();
        if let Some(writes) = self.patches.take(id) {
            let output = item.output.prose();
            if output.starts_with("Exit code: 0") || output.contains("Success. ") {
                writes.into_iter().for_each(|write| state.wrote(write));
            }
        } else if let Some(questions) = self.questions.take(id) {
            let output = item.output.prose();
            let given = Raw::of(&output).get("answers");
            let answered = |(id, ask): (String, Ask)| {
                let answers: Vec<String> =
                    given.get(&id).get("answers").parse().unwrap_or_default();
                Ask { answer: answers.join("\n"), ..ask }
            };
            let asks = questions.into_iter().map(answered).collect();
            state.choice(caller.key(id, "answers"), Role::Prompt, asks);
        }
    }
}

impl CallOrigin {
    /// Records the questions of a call. The call and its item share an id, so they are recorded
    /// once.
    pub fn asks(&self, call: &str, questions: Raw, state: &mut ParseState) {
        let asks = questions.list().into_iter().map(ask).collect();
        state.choice(self.key(call, "asks"), Role::Reply, asks);
    }

    fn key(&self, call: &str, part: impl std::fmt::Display) -> String {
        format!("{}/{call}/{part}", self.scope)
    }

    /// One write for each file, in an order that the call and the event agree on.
    fn writes(
        &self,
        call: &str,
        paths: impl Iterator<Item = impl AsRef<str>>,
        state: &ParseState,
    ) -> Vec<FileWrite> {
        let subagent = self.works_for.is_some();
        let mut writes: Vec<_> =
            paths.map(|path| state.write(String::new(), path.as_ref().trim(), subagent)).collect();
        writes.sort_by(|a, b| a.path.cmp(&b.path));
        writes.dedup();
        for (index, write) in writes.iter_mut().enumerate() {
            write.key = self.key(call, index);
            self.works_for.iter().for_each(|parent| write.session.clone_from(parent));
        }
        writes
    }
}
