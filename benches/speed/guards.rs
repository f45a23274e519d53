//! The hook before a tool call, with no guard and with a hundred.

use serde_json::{Value, json};

use crate::project::Project;
use crate::table::{Run, Table};
use crate::transcript::Transcript;
use crate::{MB, RUNS, Result, expect};

/// With those that [`rules`] makes up, these are a hundred.
const USUAL: [&str; 4] = ["git push", "npm install", "git commit on release", "edit generated/**"];

pub fn before_a_call(table: &mut Table, project: &Project) -> Result<()> {
    let mut transcript = Transcript::new(project, MB / 10, 0)?;
    for count in ["no guard", "100 guards"] {
        let is_guarded = count != "no guard";
        if is_guarded {
            project.ledger(&["sweep", "record"], &rules())?;
        }
        let shell = |command: &str| ("Bash", json!({ "command": command }));
        let file =
            json!({ "file_path": project.dir.join("src/queue.rs"), "content": "x".repeat(2_000) });
        let mut calls = vec![
            ("a command", shell("git status --short && npm test 2>&1 | tail -20"), false),
            ("an edit", ("Write", file), false),
        ];
        if is_guarded {
            calls.push(("a command with a guard's words", shell("git stash push -m wip"), false));
            calls.push(("a command that is stopped", shell("cd api && git push"), true));
        }
        for (name, (tool, input), is_stopped) in calls {
            for _ in 0..RUNS {
                let input = &event(project, &mut transcript, tool, &input);
                let run = Run { input, ..Run::of(project, &["hook"]) };
                let reply = table.time(&format!("{count}: before {name}"), run)?;
                expect(reply.contains("deny") == is_stopped, "only a guarded call is stopped")?;
            }
        }
    }
    project.check_hooks()
}

/// Each call is in a context of its own, so that it is never spared by an earlier stop.
fn event(project: &Project, transcript: &mut Transcript, tool: &str, input: &Value) -> String {
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": transcript.dice.uuid(), "cwd": project.dir,
        "transcript_path": transcript.path, "tool_name": tool, "tool_input": input,
    });
    event.to_string()
}

fn rules() -> String {
    let made_up = (USUAL.len()..100).map(|number| match number % 3 {
        0 => format!("git alias{number} --force"),
        1 => format!("npm run task{number}"),
        _ => format!("edit src/part{number}/**"),
    });
    let patterns = USUAL.map(str::to_owned).into_iter().chain(made_up);
    patterns.map(|pattern| format!("constraint: Never {pattern}\n  before: {pattern}\n")).collect()
}
