//! A shell script that stands for the model, and sessions for it to read.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::Sandbox;
use super::agent::Agent;

pub const CENTS: (&str, &str) =
    ("Add the fees. And money stays in whole cents, please.", "Added. Should refunds round up?");
pub const CENTS_RULE: &str = "constraint: Keep money in whole cents\n  line: 1\n  \
                              quote: money stays in whole cents\n  cues: decimal, float\n";

pub struct Model {
    /// Its PATH holds no real client.
    pub project: Sandbox,
}

impl Model {
    pub fn new() -> Self {
        let project = Sandbox::new();
        let bin = project.home.join("bin");
        fs::create_dir_all(&bin).unwrap();
        for tool in ["cat", "git", "ls", "nice", "sed", "sh", "sleep", "yes"] {
            std::os::unix::fs::symlink(which::which(tool).unwrap(), bin.join(tool)).unwrap();
        }
        let project = project.with_env("TMPDIR", project.home.parent().unwrap().to_str().unwrap());
        let model = Self { project: project.with_env("PATH", bin.to_str().unwrap()) };
        model.settings("");
        model.replies("none");
        model
    }

    /// The user's file: `distill_command`, and these.
    pub fn settings(&self, more: &str) {
        let command = json!(["sh", self.file("model.sh")]);
        self.project.write(self.config(), format!("distill_command = {command}\n{more}"));
    }

    pub fn config(&self) -> PathBuf {
        self.file(".config/ledger/config.toml")
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.project.home.join(name)
    }

    /// What it does once it has read a request.
    pub fn runs(&self, script: &str) {
        let reading = r#"{ cat; printf '\0'; } >>"$HOME/requests""#;
        self.project.write(self.file("model.sh"), format!("{reading}\n{script}\n"));
    }

    pub fn replies(&self, reply: &str) {
        self.project.write(self.file("reply"), reply);
        self.runs(r#"cat "$HOME/reply""#);
    }

    pub fn requests(&self) -> Vec<String> {
        let all = fs::read_to_string(self.file("requests")).unwrap_or_default();
        all.split_terminator('\0').map(str::to_owned).collect()
    }

    /// A session that has just ended. Its prompts are on lines 1, 3, 5 and so on.
    pub fn ended(&self, session: &str, turns: &[(&str, &str)]) -> Agent {
        let mut agent = Agent::new(&self.project, session);
        carry_on(&mut agent, turns);
        agent
    }

    /// Has such a session distilled with this reply, and gives the counts.
    #[track_caller]
    pub fn reads(&self, session: &str, turns: &[(&str, &str)], reply: &str) -> Value {
        self.ended(session, turns);
        self.replies(reply);
        self.project.json(&["distill"])
    }

    /// The recorded item with this text, ended or not; null if there is none.
    pub fn item(&self, text: &str) -> Value {
        let all = self.project.json(&["query", "--all", "--limit=999"]);
        let is_it =
            |hit: &&Value| hit["text"] == text && hit["by"].is_string() && hit["guess"].is_null();
        all.as_array().unwrap().iter().find(is_it).cloned().unwrap_or_default()
    }

    #[track_caller]
    pub fn id(&self, text: &str) -> String {
        self.item(text)["id"].as_str().unwrap().to_owned()
    }
}

/// More turns, later than all that has been recorded, and then the session's end.
pub fn carry_on(agent: &mut Agent, turns: &[(&str, &str)]) {
    let now = || chrono::Utc::now().to_rfc3339();
    for (prompt, reply) in turns {
        agent.transcript.at(&now()).prompt(prompt).at(&now()).reply(reply);
    }
    agent.send("SessionEnd", json!({ "reason": "other" }));
}
