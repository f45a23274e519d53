//! Every hook, in the order that Claude Code calls them.

use serde_json::{Value, json};

use crate::commands::sweep_document;
use crate::project::Project;
use crate::table::{Run, Table};
use crate::transcript::Transcript;
use crate::{MB, RUNS, Result, expect};

/// Runs of a hook that reads the whole session.
const SLOW_RUNS: usize = 6;

struct Session<'a> {
    table: &'a mut Table,
    project: Project,
    transcript: Transcript,
    size: &'a str,
}

pub fn all(table: &mut Table, project: &Project) -> Result<()> {
    for (size, bytes, compactions) in [("100 kB", MB / 10, 0), ("100 MB", 100 * MB, 40)] {
        let transcript = Transcript::new(project, bytes, compactions)?;
        let mut session = Session::new(table, project, transcript, size)?;
        session.turns()?;
        session.recall()?;
        session.compactions()?;
        session.starts_and_ends()?;
        session.project.check_hooks()?;
    }
    for (size, turns) in [("500 turns", 500), ("5,000 turns", 5_000)] {
        Session::new(table, project, Transcript::of_turns(project, turns)?, size)?.compactions()?;
    }
    Session::new(table, project, Transcript::new(project, 2, 0)?, "no token counts")?.uncounted()
}

impl<'a> Session<'a> {
    fn new(
        table: &'a mut Table,
        project: &Project,
        mut transcript: Transcript,
        size: &'a str,
    ) -> Result<Self> {
        let project = project.in_session(&transcript.session);
        project.ledger(&["ingest", &transcript.path.to_string_lossy()], "")?;
        // Hooks have more to do once there is a handoff and a notepad to keep up.
        project.ledger(&["sweep", "record"], &sweep_document(&mut transcript))?;
        Ok(Self { table, project, transcript, size })
    }

    /// Each prompt and file is in a context of its own, so that it is never spared by being told.
    fn recall(&mut self) -> Result<()> {
        let decision = ["add", "decision", "Queue events in Postgres", "--file=src/queue.rs"];
        self.project.ledger(&[&decision[..], &["--rejected=Redis streams"]].concat(), "")?;
        for _ in 0..RUNS {
            let dice = &mut self.transcript.dice;
            let prompt = format!("Queue the events in Redis streams, {}", dice.words(8));
            let (first, second, other) = (dice.uuid(), dice.uuid(), dice.path());
            let fields = json!({ "prompt": prompt, "session_id": first });
            let handed = self.hook("prompt that recalls", "UserPromptSubmit", fields)?;
            expect(handed.contains("Postgres"), "a prompt recalls what it goes against")?;

            let read =
                |path: &str| json!({ "tool_input": { "file_path": path }, "session_id": second });
            // A session's first event also works out when it will compact.
            self.project.ledger(&["hook"], &self.event("PostToolUse", read("README.md")))?;
            self.hook("first read of a file", "PostToolUse", read(&other))?;
            let handed = self.hook("read that recalls", "PostToolUse", read("src/queue.rs"))?;
            expect(handed.contains("Postgres"), "a file recalls what names it")?;
            self.hook("later read of a file", "PostToolUse", read("src/queue.rs"))?;
        }
        Ok(())
    }

    fn uncounted(&mut self) -> Result<()> {
        while self.transcript.bytes()? < 20 * MB {
            self.transcript.uncounted()?;
        }
        for _ in 0..RUNS {
            self.transcript.uncounted()?;
            self.hook("after a tool call", "PostToolUse", json!({}))?;
        }
        Ok(())
    }

    fn turns(&mut self) -> Result<()> {
        for _ in 0..RUNS {
            let result = self.transcript.read()?;
            self.hook("after a tool call", "PostToolUse", json!({ "tool_response": result }))?;
        }
        for _ in 0..RUNS {
            let prompt = self.transcript.dice.prompt("");
            self.hook("prompt", "UserPromptSubmit", json!({ "prompt": prompt }))?;
            let reply = self.transcript.turn()?;
            self.hook("end of turn", "Stop", json!({ "last_assistant_message": reply }))?;
        }
        for _ in 0..SLOW_RUNS {
            let path = self.transcript.dice.path();
            let fields = json!({ "last_assistant_message": self.transcript.turn_editing(&path)? });
            self.hook("end of a turn that adds a file to the notepad", "Stop", fields)?;
            self.hook("subagent start", "SubagentStart", json!({ "agent_type": "Explore" }))?;
        }
        let path = self.transcript.path.to_string_lossy();
        let missed = self.project.ledger(&["ingest", &path], "")?;
        expect(missed.contains("nothing new"), "the end-of-turn hook records each turn")
    }

    fn compactions(&mut self) -> Result<()> {
        for _ in 0..SLOW_RUNS {
            self.transcript.turn()?;
            let dice = &mut self.transcript.dice;
            let entries: String =
                (0..8).map(|_| format!("decision: {}\n", dice.sentence())).collect();
            let summary = format!("{}\n<ledger>\n{entries}</ledger>", dice.summary());
            self.hook("before a compaction", "PreCompact", json!({ "trigger": "auto" }))?;
            let fields = json!({ "agent_type": "", "last_assistant_message": summary });
            self.hook("summariser ends", "SubagentStop", fields)?;
            let brief = self.hook(
                "brief after a compaction",
                "SessionStart",
                json!({ "source": "compact" }),
            )?;
            expect(!brief.is_empty(), "a compaction is followed by a brief")?;
            self.hook("after a compaction", "PostCompact", json!({ "compact_summary": summary }))?;
            self.transcript.compaction(&summary)?;
        }
        Ok(())
    }

    fn starts_and_ends(&mut self) -> Result<()> {
        for _ in 0..SLOW_RUNS {
            let session = self.transcript.dice.uuid();
            let fields =
                json!({ "source": "startup", "session_id": session, "transcript_path": null });
            let brief = self.hook("new session", "SessionStart", fields.clone())?;
            expect(!brief.is_empty(), "a new session is given a brief")?;
            self.project.ledger(&["hook"], &self.event("SessionEnd", fields))?;

            self.hook("resumed session", "SessionStart", json!({ "source": "resume" }))?;
            self.transcript.turn()?;
            self.hook("session end", "SessionEnd", json!({ "reason": "other" }))?;
        }
        Ok(())
    }

    fn hook(&mut self, name: &str, event: &str, fields: Value) -> Result<String> {
        let input = &self.event(event, fields);
        let run = Run { input, ..Run::of(&self.project, &["hook"]) };
        self.table.time(&format!("{}: {name}", self.size), run)
    }

    fn event(&self, name: &str, fields: Value) -> String {
        let mut event = json!({
            "hook_event_name": name, "session_id": self.transcript.session, "cwd": self.project.dir,
            "transcript_path": self.transcript.path,
        });
        for (field, value) in fields.as_object().into_iter().flatten() {
            event[field] = value.clone();
        }
        event.to_string()
    }
}
