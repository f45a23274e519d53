//! Plays a client: sends a session's events to `ledger hook` in the real order, and with its lag.

use serde_json::{Value, json};

use super::Sandbox;
use super::transcript::Transcript;

/// How the standing line begins.
pub const ASKING: &str = "When the person sets a rule";

pub struct Agent {
    pub project: Sandbox,
    pub transcript: Transcript,
    session: String,
}

impl Agent {
    /// A session whose transcript began an hour ago.
    pub fn new(project: &Sandbox, session: &str) -> Self {
        let transcript = Transcript::claude(session, &project.dir);
        Self { project: project.in_session(session), transcript, session: session.to_owned() }
    }

    /// Makes the next rows later than all that has been recorded so far.
    pub fn now(&mut self) -> &mut Transcript {
        self.transcript.at(&(chrono::Utc::now() + chrono::TimeDelta::milliseconds(5)).to_rfc3339())
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = json!(self.project.dir);
        fields["transcript_path"] = json!(self.transcript.save(&self.project.home));
        fields.to_string()
    }

    /// What the hook prints.
    #[track_caller]
    pub fn send(&self, event: &str, fields: Value) -> String {
        let output = self.project.run(&["hook"], self.payload(event, fields));
        assert_eq!(output.stderr, "");
        output.success()
    }

    /// What the hook adds to the model's context.
    #[track_caller]
    pub fn context(&self, event: &str, fields: Value) -> String {
        let printed = self.send(event, fields);
        if printed.is_empty() {
            return printed;
        }
        let reply = &serde_json::from_str::<Value>(&printed).unwrap()["hookSpecificOutput"];
        assert_eq!(reply["hookEventName"], event);
        reply["additionalContext"].as_str().unwrap().to_owned()
    }

    /// The brief, without the standing line that always ends it.
    #[track_caller]
    pub fn start(&self, source: &str) -> String {
        let handed = self.context("SessionStart", json!({ "source": source }));
        handed.split_inclusive('\n').filter(|line| !line.starts_with(ASKING)).collect()
    }

    #[track_caller]
    pub fn prompt(&self, text: &str) -> String {
        self.context("UserPromptSubmit", json!({ "prompt": text }))
    }

    pub fn turn(&mut self, prompt: &str, reply: &str) {
        self.transcript.prompt(prompt).reply(reply);
        self.send("Stop", json!({ "last_assistant_message": reply }));
    }

    /// An automatic compaction; gives the brief.
    #[track_caller]
    pub fn compact(&mut self, summary: &str) -> String {
        let tagged = format!("<summary>\n{summary}\n</summary>");
        self.send("PreCompact", json!({ "trigger": "auto" }));
        self.send(
            "SubagentStop",
            json!({ "agent_id": "a1", "agent_type": "", "last_assistant_message": tagged }),
        );
        let brief = self.start("compact");
        self.send("PostCompact", json!({ "trigger": "auto", "compact_summary": tagged }));
        self.now().compaction(summary);
        brief
    }

    /// `/clear`; gives the session that follows, and its brief.
    #[track_caller]
    pub fn clear(self, next: &str) -> (Self, String) {
        self.send("SessionEnd", json!({ "reason": "clear" }));
        let next = Self::new(&self.project, next);
        let brief = next.start("clear");
        (next, brief)
    }
}
