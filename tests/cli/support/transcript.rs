//! Builds small transcripts in each client's own format.
//!
//! Rows are a second apart, and the first is an hour old. Each method adds all the rows that the
//! client writes for one step; [`Transcript::line`] is then the last one's line.

use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Transcript {
    is_codex: bool,
    session: String,
    folder: PathBuf,
    clock: DateTime<Utc>,
    tokens: u64,
    lines: Vec<String>,
}

impl Transcript {
    pub fn claude(session: &str, folder: impl AsRef<Path>) -> Self {
        Self {
            is_codex: false,
            session: session.to_owned(),
            folder: folder.as_ref().to_owned(),
            clock: Utc::now() - TimeDelta::hours(1),
            tokens: 1000,
            lines: Vec::new(),
        }
    }

    pub fn codex(session: &str, folder: impl AsRef<Path>) -> Self {
        let mut rollout = Self { is_codex: true, ..Self::claude(session, &folder) };
        let header = json!({"id": session, "cwd": folder.as_ref(), "git": {"branch": "main"}});
        rollout.payload("session_meta", header);
        rollout
    }

    /// A new session that begins with a copy of this one's rows, as Claude Code makes it.
    pub fn fork(&self, session: &str) -> Self {
        let field = |session: &str| format!(r#""sessionId":"{session}""#);
        let copy = |line: &String| line.replace(&field(&self.session), &field(session));
        let lines = self.lines.iter().map(copy).collect();
        Self { session: session.to_owned(), lines, ..self.clone() }
    }

    /// Sets the next row's time, in RFC 3339.
    pub fn at(&mut self, time: &str) -> &mut Self {
        self.clock = time.parse().unwrap();
        self
    }

    /// Sets how full the context is from the next reply on.
    pub fn tokens(&mut self, tokens: u64) -> &mut Self {
        self.tokens = tokens;
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        if self.is_codex {
            let turn = format!("{:-<36}", self.id());
            self.event(json!({"type": "task_started", "turn_id": turn}));
            self.item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]}))
        } else {
            self.user(json!(text), json!({}))
        }
    }

    /// The reply that closes a turn.
    pub fn reply(&mut self, text: &str) -> &mut Self {
        let content = json!([{"type": "text", "text": text}]);
        if self.is_codex {
            let usage = json!({"total_tokens": self.tokens});
            let info = json!({"last_token_usage": usage, "model_context_window": 258_400});
            self.event(json!({"type": "token_count", "info": info}));
            self.item(json!({"type": "AgentMessage", "content": content}));
            self.event(json!({"type": "task_complete"}))
        } else {
            self.assistant(content, json!("end_turn"))
        }
    }

    /// A successful write. A relative path is in the session's folder.
    pub fn write(&mut self, path: &str) -> &mut Self {
        // On Windows, `join` would give a path from the root this folder's drive.
        let path = if path.starts_with('/') { path.into() } else { self.folder.join(path) };
        let path = super::slashed(path.display());
        if self.is_codex {
            let (id, changes) = (self.id(), json!({path: {"type": "add"}}));
            self.item(
                json!({"type": "FileChange", "id": id, "changes": changes, "status": "completed"}),
            )
        } else {
            self.tool("Write", json!({"file_path": path}), json!({"filePath": path}))
        }
    }

    /// An automatic compaction. For Codex, an empty summary is an encrypted one.
    pub fn compaction(&mut self, summary: &str) -> &mut Self {
        if self.is_codex {
            return self.payload("compacted", json!({"message": summary}));
        }
        let metadata = json!({"trigger": "auto", "preTokens": self.tokens});
        self.row(
            json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}),
        );
        let opening = "This session is being continued from a previous conversation.";
        self.user(
            json!(format!("{opening}\n\nSummary:\n{summary}")),
            json!({"isCompactSummary": true}),
        )
    }

    /// The structured question tool. With no answer, it times out.
    pub fn ask(&mut self, question: &str, options: &[&str], answer: Option<&str>) -> &mut Self {
        let options: Vec<_> = options.iter().map(|label| json!({"label": label})).collect();
        let questions = json!([{"id": "q", "question": question, "options": options}]);
        let input = json!({"questions": questions});
        if self.is_codex {
            let answers = answer.map_or(json!({}), |answer| json!({"q": {"answers": [answer]}}));
            self.tool("request_user_input", input, json!({"answers": answers}))
        } else {
            let answers = answer.map_or(json!({}), |answer| json!({question: answer}));
            self.tool("AskUserQuestion", input, json!({"questions": questions, "answers": answers}))
        }
    }

    /// Any tool's call, and its successful result.
    pub fn tool(&mut self, name: &str, input: Value, result: Value) -> &mut Self {
        let id = self.id();
        if self.is_codex {
            let (input, result) = (input.to_string(), result.to_string());
            let call =
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": input});
            let output = json!({"type": "function_call_output", "call_id": id, "output": result});
            self.payload("response_item", call).payload("response_item", output)
        } else {
            let call = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
            self.assistant(call, json!("tool_use"));
            let content = json!([{"type": "tool_result", "tool_use_id": id, "content": "done"}]);
            self.user(content, json!({"toolUseResult": result}))
        }
    }

    /// A Claude Code `user` row, with more `fields` beside its message.
    pub fn user(&mut self, content: Value, mut fields: Value) -> &mut Self {
        fields["type"] = json!("user");
        fields["message"] = json!({"role": "user", "content": content});
        self.row(fields)
    }

    /// A Claude Code `assistant` row.
    pub fn assistant(&mut self, content: Value, stop_reason: Value) -> &mut Self {
        let message = json!({
            "id": self.id(), "role": "assistant", "content": content, "stop_reason": stop_reason,
            "usage": {"input_tokens": self.tokens},
        });
        self.row(json!({"type": "assistant", "message": message}))
    }

    /// A Codex row.
    pub fn payload(&mut self, kind: &str, payload: Value) -> &mut Self {
        self.row(json!({"type": kind, "payload": payload}))
    }

    pub fn event(&mut self, event: Value) -> &mut Self {
        self.payload("event_msg", event)
    }

    fn item(&mut self, item: Value) -> &mut Self {
        self.event(json!({"type": "item_completed", "item": item}))
    }

    /// Any row. It is given those of the usual fields that it lacks.
    pub fn row(&mut self, fields: Value) -> &mut Self {
        let mut row = if self.is_codex {
            json!({})
        } else {
            json!({"uuid": self.id(), "sessionId": self.session, "cwd": self.folder, "gitBranch": "main"})
        };
        row["timestamp"] = json!(self.clock.to_rfc3339_opts(SecondsFormat::Millis, true));
        self.clock += TimeDelta::seconds(1);
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.lines.push(row.to_string());
        self
    }

    pub fn line(&self) -> usize {
        self.lines.len()
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Writes the transcript so far where its client keeps it, under the home folder.
    pub fn save(&self, home: impl AsRef<Path>) -> PathBuf {
        let slug = self.folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = home.as_ref().join(if self.is_codex {
            format!(".codex/sessions/2026/01/05/rollout-2026-01-05T09-00-00-{}.jsonl", self.session)
        } else {
            format!(".claude/projects/{slug}/{}.jsonl", self.session)
        });
        let path = PathBuf::from_iter(path.components());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, self.text()).unwrap();
        path
    }

    fn id(&self) -> String {
        format!("{}-{}", self.session, self.lines.len() + 1)
    }
}
