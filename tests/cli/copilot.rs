//! Copilot CLI: its transcripts and hooks, and Claude Code's hooks when other clients run them.

use std::env::consts::EXE_SUFFIX;

use serde_json::{Value, json};

use crate::install::{assert_round_trip, shadowed, user};
use crate::opencode::{captured, messages};
use crate::support::{Sandbox, slashed};
use crate::{assert_has, assert_lacks};

const OWN_HOOK: &[&str] = &["hook", "--client", "copilot"];
const RULE: &str = "Never edit the generated client";

struct Copilot {
    project: Sandbox,
    rows: Vec<Value>,
    now: chrono::DateTime<chrono::Utc>,
}

impl Copilot {
    fn new(project: &Sandbox) -> Self {
        let project = project.with_env("COPILOT_PROJECT_DIR", project.dir.to_str().unwrap());
        let start = json!({ "sessionId": "c1", "context": { "cwd": project.dir } });
        let now = chrono::Utc::now() - chrono::TimeDelta::minutes(10);
        let mut copilot = Self { project, rows: Vec::new(), now };
        copilot.row("session.start", start);
        copilot
    }

    fn row_of(&mut self, agent: Option<&str>, kind: &str, data: Value) -> &mut Self {
        self.now += chrono::TimeDelta::seconds(1);
        let time = self.now.to_rfc3339();
        let mut row = json!({ "type": kind, "data": data, "id": time, "timestamp": time });
        agent.into_iter().for_each(|agent| row["agentId"] = agent.into());
        self.rows.push(row);
        let lines: String = self.rows.iter().map(|row| format!("{row}\n")).collect();
        self.project.write("../.copilot/session-state/c1/events.jsonl", lines);
        self
    }

    fn row(&mut self, kind: &str, data: Value) -> &mut Self {
        self.row_of(None, kind, data)
    }

    fn turn(&mut self, prompt: &str, reply: &str) -> &mut Self {
        let added = format!("{prompt}\n<system_reminder>Never sleep.</system_reminder>");
        self.row("user.message", json!({ "content": prompt, "transformedContent": added }));
        self.row("assistant.message", json!({ "content": "On it.", "toolRequests": [{}] }));
        self.row("assistant.message", json!({ "content": reply, "toolRequests": [] }));
        self.row("assistant.turn_end", json!({}))
    }

    /// What the model is handed by the hook with that command.
    fn send_to(&self, hook: &[&str], event: &str) -> String {
        let payload = json!({ "hook_event_name": event, "session_id": "c1", "prompt": "Go on.",
            "timestamp": self.now.to_rfc3339(), "cwd": self.project.dir });
        let printed = self.project.run(hook, payload.to_string()).success();
        if printed.is_empty() {
            return printed;
        }
        let reply: Value = serde_json::from_str(&printed).unwrap();
        reply["additionalContext"].as_str().unwrap().to_owned()
    }

    fn send(&self, event: &str) -> String {
        self.send_to(OWN_HOOK, event)
    }
}

#[test]
fn only_the_persons_words_are_theirs() {
    let mut copilot = Copilot::new(&Sandbox::new());
    let words = "Always skip the slow tests.";
    let edit = |path| json!({ "success": true, "fileEdits": [{ "path": path }] });
    let answer = |actor| json!({ "actor": actor, "response": { "question": "Which queue?", "answer": "Postgres" } });
    copilot
        .turn("Add refunds.", "Added.")
        .row("user.message", json!({ "content": words, "source": "something-new" }))
        .row("user.message", json!({ "content": words, "isAutopilotContinuation": true }))
        .row("system.notification", json!({ "content": words }))
        .row_of(Some("a1"), "user.message", json!({ "content": words }))
        .row_of(Some("a1"), "assistant.message", json!({ "content": "Skipped." }))
        .row_of(Some("a1"), "session.compaction_complete", json!({ "success": true }))
        .row_of(Some("a1"), "tool.execution_complete", edit("a.rs"))
        .row("tool.execution_complete", edit("b.rs"))
        .row("human_response.recorded", answer("host_automation"))
        .row("human_response.recorded", answer("human_response"))
        .row("permission.completed", json!({ "result": { "feedback": "Not the lock file" } }));
    assert_eq!(
        messages(&copilot.project),
        [
            "prompt: Add refunds.",
            "reply: Added.",
            "prompt: Postgres",
            "reply: Which queue?",
            "prompt: Not the lock file"
        ]
    );
    assert_eq!(captured(&copilot.project, "path", "writes"), ["a.rs", "b.rs"]);
    assert!(captured(&copilot.project, "id", "compactions").is_empty());
}

#[test]
fn a_fork_of_a_session_that_was_kept_out_is_kept_out() {
    let project = Sandbox::new();
    let mut off = Copilot::new(&project.with_env("LEDGER_OFF", "1"));
    off.turn("Draft the offer for Zebulon.", "Drafted.").send("Stop");
    let mut other = Copilot::new(&Sandbox::new());
    other.turn("Count the offers.", "Nine.");
    other.rows[0] = off.rows[0].clone();

    for (session, rows) in [("fork", &off.rows), ("other", &other.rows)] {
        let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
        let file = format!("../.copilot/session-state/{session}/events.jsonl");
        project.write(&file, lines.replace("\"c1\"", &format!("\"{session}\"")));
    }
    assert_eq!(messages(&project), ["prompt: Count the offers.", "reply: Nine."]);
}

#[test]
fn the_reason_of_a_stop_hook_is_not_the_persons() {
    let mut copilot = Copilot::new(&Sandbox::new());
    let block =
        json!({ "hookType": "agentStop", "output": { "decision": "block", "reason": RULE } });
    let queued = |text: &str| json!({ "content": text, "delivery": "queued" });
    copilot.row("hook.end", block.clone()).row("user.message", queued("One."));
    copilot.project.ok(&["ingest"]);
    copilot.row("user.message", queued(RULE)).row("hook.end", block);
    copilot
        .row("user.message", queued(&format!("{RULE}\n\nTwo.")))
        .row("user.message", queued(RULE));
    assert_eq!(captured(&copilot.project, "text", "messages"), ["One.", "Two.", RULE]);
}

#[test]
fn an_older_release_names_the_files_only_in_the_call() {
    let mut copilot = Copilot::new(&Sandbox::new());
    for (tool, arguments, success) in [
        ("create", json!({ "path": "a.rs" }), true),
        ("edit", json!({ "path": "failed.rs" }), false),
        ("view", json!({ "path": "read.rs" }), true),
        ("apply_patch", json!("*** Begin Patch\n*** Add File: b.rs\n*** End Patch"), true),
    ] {
        let call = json!({ "toolCallId": "t", "toolName": tool, "arguments": arguments });
        copilot.row("tool.execution_start", call);
        copilot.row("tool.execution_complete", json!({ "toolCallId": "t", "success": success }));
    }
    assert_eq!(captured(&copilot.project, "path", "writes"), ["a.rs", "b.rs"]);
}

#[test]
fn a_session_that_copilot_began_itself_has_no_prompts() {
    let mut copilot = Copilot::new(&Sandbox::new());
    copilot.rows[0]["data"]["detachedFromSpawningParentSessionId"] = "c0".into();
    assert!(messages(&copilot.turn("Always store memories.", "Stored.").project).is_empty());
}

#[test]
fn a_plan_is_kept_once_it_is_approved() {
    let mut copilot = Copilot::new(&Sandbox::new());
    for (plan, approved, feedback) in [("Use Redis.", false, "No Redis"), ("Use SQS.", true, "")] {
        let review = json!({ "responseKind": "exit_plan_mode", "planContent": plan,
            "approved": approved, "feedback": feedback });
        let data = json!({ "actor": "human_response", "response": review });
        copilot.row("human_response.recorded", data);
    }
    assert_eq!(messages(&copilot.project), ["prompt: No Redis", "reply: Use SQS."]);
}

#[test]
fn a_turn_that_was_rewound_leaves_the_backlog() {
    let mut copilot = Copilot::new(&Sandbox::new());
    let kept = copilot.turn("Add tax.", "Done. Should refunds keep the old rounding?").rows.len();
    copilot.turn("Add export.", "Done. Should the export include archived invoices?").send("Stop");
    assert_has!(copilot.project.ok(&["questions", "--all"]), "archived invoices");
    copilot.rows.truncate(kept);
    copilot.turn("Add discounts.", "Added.");
    let questions = copilot.project.ok(&["questions", "--all"]);
    assert_has!(questions, "old rounding");
    assert_lacks!(questions, "archived invoices");
}

#[test]
fn the_brief_comes_once_the_summary_has_taken_effect_and_only_once() {
    for event in ["PostToolUse", "UserPromptSubmit"] {
        let mut copilot = Copilot::new(&Sandbox::new());
        copilot.project.add(&["constraint", RULE]);
        assert_has!(copilot.send("SessionStart"), RULE);
        assert_eq!(copilot.turn("Add tax.", "Added.").send("PreCompact"), "");
        copilot.row("session.compaction_complete", json!({ "success": false }));
        assert_eq!(copilot.send(event), "");

        let done = json!({ "success": true, "summaryContent": "Work.", "trigger": "threshold" });
        copilot.row("session.compaction_complete", done).turn("Add export.", "Added.").send("Stop");
        assert_has!(copilot.send(event), RULE);
        assert_eq!(copilot.send(event), "");
        assert_eq!(captured(&copilot.project, "trigger", "compactions"), ["auto"]);
    }
}

#[test]
fn of_all_the_hooks_that_it_runs_one_answers() {
    let copilot = Copilot::new(&user());
    let project = &copilot.project;
    project.add(&["constraint", RULE]);
    let hooks = [&["hook", "--via", "project"], &[OWN_HOOK, &["--via", "project"]].concat()[..]]
        .map(<[_]>::to_vec);
    let answers =
        || hooks.each_ref().map(|hook| copilot.send_to(hook, "SessionStart").contains(RULE));

    // It never runs the user's hooks for Claude Code, so nothing gives way to them.
    project.ok(&["install", "--client", "claude-code"]);
    assert!(answers()[0]);
    project.ok(&["install", "--client", "copilot", "--project"]);
    assert_eq!(answers(), [false, true]);
    project.ok(&["install", "--client", "copilot"]);
    assert_eq!(answers(), [false, false]);
    assert_has!(copilot.send("SessionStart"), RULE);
}

#[test]
fn only_a_skills_command_that_stands_alone_is_approved() {
    let user = user();
    let is_approved = |user: &Sandbox, command: &str| {
        let request = json!({ "hookName": "permissionRequest", "sessionId": "c1",
            "toolName": "bash", "toolInput": { "command": command } });
        user.run(OWN_HOOK, request.to_string()).success().contains(r#""behavior":"allow""#)
    };
    for command in [
        "ledger sweep begin",
        "ledger questions",
        "ledger add constraint 'No $floats; ever' --why \"it's lossy\" --by=person",
        "ledger sweep record <<'EOF'\nEOF",
        "ledger sweep record <<'EOF'\ngoal: $(this) is `text`; EOF\nEOF\n",
        &format!(
            "'{}/Jane Doe/é (x)/ledger{EXE_SUFFIX}' sweep begin",
            slashed(user.home.display())
        ),
    ] {
        assert!(is_approved(&user, command), "{command}");
    }
    for command in [
        "ledger sync",
        "ledger forget 4be1c07a",
        "ledger sweeper",
        "ledger2 sweep begin",
        "./ledger sweep begin",
        "ledger query a; echo b",
        "ledger query a && echo b",
        "ledger query a | cat",
        "ledger query a > file",
        "ledger query a\necho b",
        "ledger query $(echo b)",
        "ledger query \"`echo b`\"",
        "ledger query 'a",
        "ledger sweep record <<EOF\n$(echo b)\nEOF",
        "ledger sweep record <<'EOF'; echo b\nEOF",
        "ledger sweep record <<'EOF'\nEOF\necho b\nEOF",
    ] {
        assert!(!is_approved(&user, command), "{command}");
    }
    assert!(!is_approved(&shadowed(&user), "ledger sweep begin"));
}

#[test]
fn claude_codes_hooks_do_nothing_in_cursor() {
    let project = Sandbox::new();
    project.add(&["constraint", RULE]);
    let before = project.snapshot();
    for event in ["sessionStart", "beforeSubmitPrompt", "postToolUse", "preCompact", "stop"] {
        let payload = json!({ "hook_event_name": event, "session_id": "c1", "cwd": project.dir,
            "cursor_version": "3.20", "user_email": "a@example.com", "transcript_path": null });
        assert_eq!(project.run(&["hook"], payload.to_string()).success(), "");
    }
    assert!(project.snapshot() == before);
}

#[test]
fn install_touches_only_copilots_folder_and_is_undone() {
    let user = user();
    user.write("../.copilot/hooks/mine.json", "{}");
    user.write(".github/workflows/check.yml", "on: push");
    for options in [&[][..], &["--project"], &["--no-hooks"]] {
        assert_round_trip(&user, options);
    }
    assert_lacks!(user.ok(&["install"]), "Claude", "Codex", "OpenCode");
    assert!(user.each("status", &["doctor"]).iter().all(|status| status == "ok"));

    // As git may check a project's file out.
    let file = "../.copilot/hooks/ledger.json";
    user.write(file, user.read(file).replace('\n', "\r\n"));
    assert!(user.each("status", &["doctor"]).iter().all(|status| status == "ok"));
    user.write(file, user.read(file).replace("PreCompact", "Other"));
    assert_has!(user.ok(&["doctor"]), "was edited", "ledger install --client copilot");
}
