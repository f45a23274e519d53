//! What fifty global rules add to the hooks that an agent waits for most often.

use std::fs;

use serde_json::{Value, json};

use crate::dice::Dice;
use crate::project::Project;
use crate::table::{Run, Table};
use crate::{RUNS, Result, expect};

const RULES: usize = 50;

/// One in this many has a guard.
const GUARDED: usize = 5;

/// Two people take turns in the same project, so that the machine's load is the same for both.
pub fn hooks(table: &mut Table, project: &Project) -> Result<()> {
    let mut dice = Dice::new(1);
    let mut with_rules = project.clone();
    with_rules.home = project.home.join("with-rules");
    fs::create_dir_all(&with_rules.home)?;
    let add =
        |rule: &[&str]| with_rules.ledger(&[&["add", "constraint", "--global"], rule].concat(), "");
    add(&["Never push without asking", "--ask=git push"])?;
    for number in 1..RULES {
        let guard = format!("--before=tool{number} deploy");
        let rule = [&dice.sentence(), guard.as_str()];
        add(&rule[..1 + usize::from(number % GUARDED == 0)])?;
    }

    for _ in 0..RUNS {
        let (session, path) = (dice.uuid(), dice.path());
        let shell = |command| json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        let events = [
            ("prompt", "UserPromptSubmit", json!({ "prompt": dice.prompt("") })),
            ("before a tool call", "PreToolUse", shell("cargo test --workspace")),
            ("first read of a file", "PostToolUse", json!({ "tool_input": { "file_path": path } })),
            ("new session", "SessionStart", json!({ "source": "startup" })),
        ];
        for (name, event, fields) in events {
            for (count, person) in [("no", project), ("50", &with_rules)] {
                let input = &payload(person, &session, event, &fields);
                let run = Run { input, ..Run::of(person, &["hook"]) };
                table.time(&format!("{count} global rules: {name}"), run)?;
            }
        }
        let input = &payload(&with_rules, &session, "PreToolUse", &shell("git push"));
        let run = Run { input, ..Run::of(&with_rules, &["hook"]) };
        let reply = table.time("50 global rules: a call that one guards", run)?;
        expect(reply.contains("Never push"), "a global rule guards a call")?;
    }
    project.check_hooks().and(with_rules.check_hooks())
}

fn payload(project: &Project, session: &str, event: &str, fields: &Value) -> String {
    let mut payload = fields.clone();
    payload["hook_event_name"] = event.into();
    payload["session_id"] = session.into();
    payload["cwd"] = json!(project.dir);
    payload.to_string()
}
