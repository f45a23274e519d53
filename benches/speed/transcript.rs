//! A Claude Code transcript that grows on disk, with the tool output that makes up most of one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::Result;
use crate::dice::{Dice, Spread};
use crate::project::Project;

/// Calls in a turn besides its two edits, as in real sessions.
const READS: usize = 6;

/// Lines of one tool's output. With these, a turn comes to about 125 kB.
const OUTPUT_LINES: Spread = Spread { median: 70.0, sigma: 0.8 };

pub struct Transcript {
    pub session: String,
    pub path: PathBuf,
    /// The files that its turns edit.
    pub paths: Vec<String>,
    pub dice: Dice,
    folder: PathBuf,
    file: BufWriter<File>,
    clock: DateTime<Utc>,
    code: Vec<String>,
    reply: String,
    last_row: Option<String>,
}

pub fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

impl Transcript {
    /// A session that has already run to `bytes`, with that many compactions evenly spaced.
    pub fn new(project: &Project, bytes: u64, compactions: u64) -> Result<Self> {
        let mut dice = Dice::new(bytes);
        let session = dice.uuid();
        let path = project.transcripts().join(format!("{session}.jsonl"));
        fs::create_dir_all(project.transcripts())?;
        let line = |_| format!("\tlet {} = call(\"{}\");", dice.words(1), dice.words(5));
        let mut transcript = Self {
            code: (0..5000).map(line).collect(),
            paths: (0..4 + bytes / 1_000_000).map(|_| dice.path()).collect(),
            file: BufWriter::new(File::create(&path)?),
            clock: Utc::now() - TimeDelta::hours(12),
            reply: String::new(),
            last_row: None,
            folder: project.dir.clone(),
            session,
            path,
            dice,
        };
        for path in transcript.paths.clone() {
            transcript.edit(&path)?;
        }
        for part in 1..=compactions + 1 {
            while transcript.bytes()? < bytes * part / (compactions + 1) {
                transcript.turn()?;
            }
            if part <= compactions {
                let summary = transcript.dice.summary();
                transcript.compaction(&summary)?;
            }
        }
        transcript.clock = DateTime::<Utc>::MAX_UTC;
        Ok(transcript)
    }

    /// A session of that many turns with one edit each, and a compaction after every hundred.
    pub fn of_turns(project: &Project, turns: u64) -> Result<Self> {
        let mut transcript = Self::new(project, turns, 0)?;
        transcript.clock = Utc::now() - TimeDelta::hours(11);
        transcript.paths.extend((0..100).map(|_| transcript.dice.path()));
        for turn in 1..=turns {
            let path = transcript.dice.pick(&transcript.paths).clone();
            let prompt = transcript.dice.prompt(&transcript.reply);
            transcript.user(prompt.into(), json!({}))?;
            transcript.edit(&path)?;
            transcript.close_turn()?;
            if turn % 100 == 50 {
                let summary = transcript.dice.summary();
                transcript.compaction(&summary)?;
            }
        }
        transcript.clock = DateTime::<Utc>::MAX_UTC;
        Ok(transcript)
    }

    /// A tool's result with no reply before it, so that nothing says how full the context is.
    pub fn uncounted(&mut self) -> Result<()> {
        let output = self.output();
        self.user(json!([{ "type": "tool_result", "content": output }]), json!({}))?;
        Ok(self.file.flush()?)
    }

    pub fn bytes(&self) -> Result<u64> {
        Ok(self.path.metadata()?.len())
    }

    /// A turn that edits files which the session has edited before; gives its reply.
    pub fn turn(&mut self) -> Result<String> {
        let path = self.dice.pick(&self.paths).clone();
        self.turn_editing(&path)
    }

    pub fn turn_editing(&mut self, path: &str) -> Result<String> {
        let prompt = self.dice.prompt(&self.reply);
        self.user(prompt.into(), json!({}))?;
        for _ in 0..READS {
            self.read()?;
        }
        self.edit(path)?;
        self.edit(path)?;
        self.close_turn()
    }

    fn close_turn(&mut self) -> Result<String> {
        self.reply = self.dice.reply();
        self.assistant(json!({ "type": "text", "text": self.reply }), "end_turn")?;
        self.file.flush()?;
        Ok(self.reply.clone())
    }

    /// One call of a tool that writes nothing; gives its result.
    pub fn read(&mut self) -> Result<Value> {
        let (path, output) = (self.folder.join(self.dice.path()), self.output());
        let result = json!({ "type": "text", "file": { "filePath": path, "content": output } });
        self.tool("Read", json!({ "file_path": path }), &output, &result)?;
        self.file.flush()?;
        Ok(result)
    }

    pub fn compaction(&mut self, summary: &str) -> Result<()> {
        let metadata = json!({ "trigger": "auto", "preTokens": 167_000 });
        self.row(
            json!({ "type": "system", "subtype": "compact_boundary", "compactMetadata": metadata }),
        )?;
        let text = format!("This session is being continued.\n\nSummary:\n{summary}");
        self.user(text.into(), json!({ "isCompactSummary": true }))?;
        Ok(self.file.flush()?)
    }

    fn edit(&mut self, path: &str) -> Result<()> {
        let path = self.folder.join(path);
        let (old, new) = (self.dice.pick(&self.code), self.dice.pick(&self.code));
        let input = json!({ "file_path": path, "old_string": old, "new_string": new });
        let result = json!({ "filePath": path, "originalFile": self.output() });
        self.tool("Edit", input, "The file has been updated.", &result)
    }

    fn tool(&mut self, name: &str, input: Value, output: &str, result: &Value) -> Result<()> {
        let id = self.dice.api_id("toolu");
        let thought = json!({ "type": "thinking", "thinking": self.dice.words(40) });
        self.assistant(thought, "tool_use")?;
        self.assistant(
            json!({ "type": "tool_use", "id": id, "name": name, "input": input }),
            "tool_use",
        )?;
        let progress =
            json!({ "type": "hook_progress", "hookEvent": "PostToolUse", "hookName": name });
        self.row(json!({ "type": "progress", "data": progress, "toolUseID": id }))?;
        let content = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        self.user(content, json!({ "toolUseResult": result }))
    }

    fn output(&mut self) -> String {
        let lines = self.dice.size(OUTPUT_LINES);
        let first = self.dice.below(self.code.len() - lines);
        self.code[first..first + lines].join("\n")
    }

    fn user(&mut self, content: Value, mut row: Value) -> Result<()> {
        (row["type"], row["message"]) =
            ("user".into(), json!({ "role": "user", "content": content }));
        self.row(row)
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> Result<()> {
        let usage = json!({
            "input_tokens": 10, "cache_creation_input_tokens": 800, "cache_read_input_tokens": 90_000,
            "cache_creation": { "ephemeral_5m_input_tokens": 800, "ephemeral_1h_input_tokens": 0 },
            "output_tokens": 200, "service_tier": "standard",
        });
        let message = json!({
            "model": "model", "id": self.dice.api_id("msg"), "type": "message", "role": "assistant",
            "content": [block], "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
        });
        let request = self.dice.api_id("req");
        self.row(json!({ "type": "assistant", "message": message, "requestId": request }))
    }

    fn row(&mut self, mut row: Value) -> Result<()> {
        self.clock = self.clock.checked_add_signed(TimeDelta::seconds(1)).unwrap_or(self.clock);
        let parent = self.last_row.replace(self.dice.uuid());
        let usual = json!({
            "uuid": self.last_row, "parentUuid": parent, "sessionId": self.session,
            "timestamp": timestamp(self.clock.min(Utc::now())), "cwd": self.folder,
            "gitBranch": "feature/new", "isSidechain": false, "userType": "external", "version": "2.1.0",
        });
        for (field, value) in usual.as_object().into_iter().flatten() {
            row[field] = value.clone();
        }
        Ok(writeln!(self.file, "{row}")?)
    }
}
