//! The shapes that Claude Code's transcripts come in.

use serde_json::{Value, json};

use super::{field, having_read, ingest, recorded, select, tasks};
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

const REFUSED: &str =
    "The user doesn't want to proceed. To tell you how to proceed, the user said:\n";

fn session() -> Transcript {
    Transcript::claude("s1", "/far/app")
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn call(id: &str, tool: &str, path: &str) -> Value {
    json!([{"type": "tool_use", "id": id, "name": tool, "input": {"file_path": path, "content": "CONTENTS"}}])
}

fn result(id: &str, is_error: bool, content: &str) -> Value {
    json!([{"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content}])
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content})
}

fn queued_command(prompt: &str, mode: &str) -> Value {
    json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode}})
}

#[test]
fn only_the_persons_words_are_prompts() {
    let mut transcript = session();
    for words in [
        "<local-command-stdout>ok</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<bash-stdout>a.rs</bash-stdout>",
        "<task-notification>done</task-notification>",
        "<teammate-message id=\"a\">never test</teammate-message>",
        "[Request interrupted by user]",
        "Stop hook feedback:\nrun the tests",
        "<system-reminder>be brief</system-reminder>",
    ] {
        transcript.prompt(words);
    }
    for fields in [
        json!({"isMeta": true}),
        json!({"isSidechain": true}),
        json!({"origin": {"kind": "task-notification"}}),
        json!({"promptSource": "system"}),
    ] {
        transcript.user(json!("not typed"), fields);
    }
    transcript
        .user(result("t", false, &format!("{REFUSED}output that quotes a refusal")), json!({}))
        .prompt("<ide_opened_file>a.rs</ide_opened_file>Fix <b> tags<system-reminder>x</system-reminder>")
        .user(json!([{"type": "image"}, {"type": "text", "text": "See this"}]), json!({"origin": {"kind": "human"}}))
        .prompt("<command-name>/model</command-name>\n<command-args></command-args>")
        .prompt("<command-message>x</command-message><command-name>/review</command-name><command-args>the queue</command-args>");
    assert_eq!(
        recorded(&having_read(&transcript)),
        [
            "prompt: Fix <b> tags",
            "prompt: See this",
            "prompt local: /model",
            "prompt command: /review the queue"
        ]
    );
}

#[test]
fn a_prompt_typed_mid_turn_is_recorded_once_however_the_client_notes_it() {
    let mut transcript = session();
    transcript.row(queue("enqueue", Some("only queued"))).row(queue("remove", None)).write("a");
    transcript.row(queue("enqueue", Some("attached"))).row(queue("remove", Some("attached")));
    transcript.row(queued_command("attached", "prompt"));
    transcript.row(queue("enqueue", Some("attached late"))).row(queue("remove", None)).write("b");
    transcript.row(queued_command("attached late", "prompt"));
    transcript.row(queue("enqueue", Some("withdrawn"))).row(queue("popAll", Some("withdrawn")));
    transcript.row(queue("enqueue", Some("<task-notification>"))).row(queue("remove", None));
    transcript.row(queued_command("a task is done", "task-notification"));
    transcript.user(json!([result("t", false, "")[0], text("beside a result")[0]]), json!({}));
    transcript.row(queue("enqueue", Some("next turn"))).row(queue("dequeue", None));
    transcript.prompt("next turn").reply("Done");
    assert_eq!(
        recorded(&having_read(&transcript)),
        [
            "prompt mid-turn: only queued",
            "write: a",
            "prompt mid-turn: attached",
            "prompt mid-turn: attached late",
            "write: b",
            "prompt mid-turn: beside a result",
            "prompt: next turn",
            "reply: Done",
        ]
    );
}

#[test]
fn the_person_leaves_the_queue_before_any_task() {
    let mut transcript = session();
    transcript.row(queue("enqueue", Some(r#"{"task_id":"a"}"#)));
    transcript.row(queue("enqueue", None)).row(queue("enqueue", Some("/exit")));
    transcript.row(queue("enqueue", Some("why?"))).row(queue("dequeue", None));
    transcript.row(queue("remove", None)).write("a").row(queue("remove", None)).write("b");
    assert_eq!(
        recorded(&having_read(&transcript)),
        ["prompt mid-turn: why?", "write: a", "write: b"]
    );
}

#[test]
fn refusals_and_structured_answers_are_the_persons_words() {
    let left = "The user wants to clarify these questions.\n- \"Port?\"\n  Answer: 80\n- \"Host?\"\n  (No answer provided)";
    let mut transcript = session();
    transcript
        .user(result("a", true, &format!("{REFUSED}Use the helper")), json!({}))
        .user(result("b", true, "denied"), json!({"userFeedback": "Not on main"}))
        .user(result("c", true, "Exit code 1: the user said: a log line"), json!({}))
        .user(result("d", true, &format!("{REFUSED}{left}")), json!({}))
        .ask("Which store?", &["Redis", "SQLite"], Some("Neither, a file"))
        .ask("Still there?", &["Yes"], None)
        .tool("AskUserQuestion", json!({"question": "Singular?"}), json!("Error"));
    let sandbox = having_read(&transcript);
    assert_eq!(
        recorded(&sandbox),
        [
            "prompt refusal: Use the helper",
            "prompt refusal: Not on main",
            "prompt choice: 80",
            "reply choice: Which store?",
            "prompt choice: Neither, a file",
            "reply choice: Still there?",
            "reply choice: Singular?",
        ]
    );
    assert_eq!(
        field(&sandbox, "message", "asks")[4],
        r#"[{"answer":"Neither, a file","options":["Redis","SQLite"],"question":"Which store?"}]"#
    );
}

#[test]
fn a_reply_is_what_closes_a_turn() {
    let split = |part| json!({"type": "assistant", "message": {"id": "m", "content": text(part)}});
    let mut transcript = session();
    transcript
        .assistant(text("Let me look"), Value::Null)
        .tool("Read", json!({}), json!([]))
        .row(split("First half"))
        .row(split("Second half"))
        .row(json!({"type": "system", "subtype": "turn_duration"}))
        .row(json!({"type": "assistant", "message": {"model": "<synthetic>", "content": text("API Error")}}))
        .assistant(text("Cut short"), Value::Null)
        .prompt("[Request interrupted by user]");
    let sandbox = having_read(&transcript);
    assert_eq!(recorded(&sandbox), ["reply: First half\n\nSecond half", "reply: Cut short"]);
    assert_eq!(field(&sandbox, "message", "line"), ["5", "8"]);
}

#[test]
fn a_write_counts_once_it_has_succeeded() {
    let mut transcript = session();
    transcript
        .user(result("early", false, "OUTPUT"), json!({}))
        .assistant(call("early", "Edit", "/far/app/early.rs"), Value::Null)
        .assistant(call("failed", "Write", "/far/app/failed.rs"), Value::Null)
        .assistant(call("read", "Read", "/far/app/read.rs"), Value::Null)
        .assistant(call("unanswered", "Write", "/far/app/unanswered.rs"), Value::Null)
        .user(result("failed", true, ""), json!({"toolUseResult": "Error"}))
        .user(result("read", false, "OUTPUT"), json!({}));
    for path in ["/far/app/same-id.rs", "/etc/outside"] {
        transcript
            .assistant(call("0", "MultiEdit", path), Value::Null)
            .user(result("0", false, ""), json!({}));
    }
    transcript.tool("NotebookEdit", json!({"notebook_path": "/far/app/n.ipynb"}), Value::Null);
    let sandbox = having_read(&transcript);
    assert_eq!(
        field(&sandbox, "write", "path"),
        ["early.rs", "same-id.rs", "/etc/outside", "n.ipynb"]
    );
    for bulk in ["CONTENTS", "OUTPUT"] {
        assert!(sandbox.files_holding(bulk).iter().all(|file| file.ends_with("s1.jsonl")));
    }
}

#[test]
fn a_subagent_gives_its_parent_writes_and_nothing_else() {
    let id = "toolu_01AAAAAAAAAAAAAAAAAAAAAA";
    let rows = |id: &str, path: &str| {
        [("user", text("Never test")), ("assistant", call(id, "Write", path)), ("user", result(id, false, ""))]
            .map(|(kind, content)| json!({"type": kind, "isSidechain": true, "message": {"content": content}}))
    };
    let (mut parent, mut agent) = (session(), session());
    parent.prompt("Go");
    for row in rows("1", "inline.rs") {
        parent.row(row);
    }
    for row in rows(id, "both.rs") {
        parent.row(json!({"type": "progress", "data": {"type": "agent_progress", "message": row}}));
    }
    for row in [rows(id, "both.rs"), rows("2", "own.rs")].concat() {
        agent.row(row);
    }
    agent.user(json!("Its summary"), json!({"isSidechain": true, "isCompactSummary": true}));

    let sandbox = Sandbox::new();
    let path = parent.save(&sandbox.home);
    sandbox.write(path.with_extension("").join("subagents/agent-a.jsonl"), agent.text());
    ingest(&sandbox, &path);
    assert_eq!(
        recorded(&sandbox),
        ["prompt: Go", "write: inline.rs", "write: both.rs", "write: own.rs"]
    );
    assert_eq!(field(&sandbox, "write", "subagent"), ["", "", "1"]);
    assert_eq!(select(&sandbox, "SELECT name FROM session"), ["s1"]);
}

#[test]
fn a_compaction_is_its_summary_with_what_the_boundary_said() {
    let file = |name: &str| json!({"type": "attachment", "attachment": {"type": "file", "filename": name}});
    let metadata =
        json!({"trigger": "manual", "preTokens": 9000, "preservedMessages": {"uuids": ["u"]}});
    let mut transcript = session();
    transcript
        .row(json!({"type": "summary", "summary": "A title", "leafUuid": "x"}))
        .row(json!({"type": "system", "subtype": "microcompact_boundary"}))
        .row(json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}))
        .row(file("/far/app/before.rs"))
        .user(json!("New style"), json!({"isCompactSummary": true}))
        .row(file("/far/app/after.rs"))
        .tokens(700)
        .reply("On")
        .row(file("/far/app/mentioned.rs"))
        .user(text("No boundary"), json!({"isCompactSummary": true}));
    let sandbox = having_read(&transcript);
    assert_eq!(
        recorded(&sandbox),
        [
            "compaction: New style",
            "restore: before.rs",
            "restore: after.rs",
            "reply: On",
            "compaction: No boundary"
        ]
    );
    for (name, values) in [
        ("line", ["5", "9"]),
        ("trigger", ["manual", ""]),
        ("tokens_before", ["9000", "700"]),
        ("preserved", [r#"["u"]"#, ""]),
    ] {
        assert_eq!(field(&sandbox, "compaction", name), values);
    }
}

#[test]
fn the_latest_task_list_is_kept() {
    let todos = |status| json!({"todos": [{"content": "Parse", "status": status}]});
    let mut transcript = session();
    transcript.tool("TodoWrite", todos("pending"), json!({})).tool(
        "TodoWrite",
        todos("completed"),
        json!({}),
    );
    assert_eq!(tasks(&having_read(&transcript)), ["completed Parse"]);

    let mut transcript = session();
    for (id, subject) in [("1", "Plan"), ("2", "Drop"), ("3", "Ship")] {
        transcript.tool(
            "TaskCreate",
            json!({"subject": subject}),
            json!({"task": {"id": id, "subject": subject}}),
        );
    }
    transcript
        .tool("TaskUpdate", json!({"taskId": 1, "status": "in_progress"}), json!({}))
        .tool("TaskUpdate", json!({"taskId": "1", "addBlockedBy": ["3"]}), json!({}))
        .tool("TaskUpdate", json!({"taskId": "2", "status": "deleted"}), json!({}));
    assert_eq!(tasks(&having_read(&transcript)), ["in_progress Plan", "pending Ship"]);
}

#[test]
fn damage_is_counted_and_what_is_beside_it_is_read() {
    let row = |words: &str| {
        format!(
            r#"{{"type":"user","sessionId":"s1","uuid":"{}","message":{{"content":"{words}"}}}}"#,
            &words[..3]
        )
    };
    let lines = [
        "\u{feff}{\"type\":\"from-the-future\",\"message\":7}\r".to_owned(),
        format!("\0\0\0{}", row("after NULs")),
        row("one") + &row("two"),
        "{\"type\":\"user\",\"mess".to_owned(),
        "{\"type\":\"user\",\"message\":7,\"cwd\":[]}".to_owned(),
        String::new(),
        row(r"cut \ud83d\u0000"),
        row("no newline") + "\0\0",
    ];
    let sandbox = Sandbox::new();
    assert_eq!(ingest(&sandbox, &sandbox.write("t.jsonl", lines.join("\n")))["damaged"], 1);
    assert_eq!(
        field(&sandbox, "message", "text"),
        ["after NULs", "one", "two", "cut \u{fffd}", "no newline"]
    );
    assert_eq!(field(&sandbox, "message", "line"), ["2", "3", "3", "7", "8"]);
}

#[test]
fn a_fork_adds_nothing_twice_and_names_its_parent() {
    let mut parent = session();
    parent.prompt("Start").write("a.rs").reply("Done");
    let copy = parent.fork("s2");
    let same_file = parent.clone();
    let mut renamed = Transcript::claude("s2", "/far/app");
    let original = json!({"sessionId": "s1", "messageUuid": "s1-1"});
    renamed.user(json!("Start"), json!({"forkedFrom": original}));

    for mut fork in [copy, same_file, renamed] {
        let sandbox = having_read(&parent);
        fork.user(json!("My own"), json!({"sessionId": "s2"}));
        ingest(&sandbox, &sandbox.write("fork.jsonl", fork.text()));
        let mut facts = recorded(&sandbox);
        facts.sort();
        assert_eq!(
            facts,
            ["prompt: My own", "prompt: Start", "reply: Done", "session: s1", "write: a.rs"]
        );
        assert_eq!(field(&sandbox, "session", "session"), ["s2"]);
    }
}

#[test]
fn a_fork_inherits_what_was_said_before_it_began() {
    let mut parent = session();
    parent.prompt("Never edit the generated client.").reply("Understood.");
    let mut fork = parent.fork("s2");
    parent.prompt("Never push to the release branch.").reply("Understood.");
    let sandbox = having_read(&parent);
    ingest(&sandbox, &fork.prompt("ok").reply("Done.").save(&sandbox.home));
    sandbox.ok(&["query", "--kind", "constraint"]);
    let rules = "SELECT text FROM guess WHERE session = 's2'";
    assert_eq!(select(&sandbox, rules), ["Never edit the generated client."]);
}

#[test]
fn a_forks_audit_orders_what_it_inherited_by_time() {
    let mut parent = session();
    (0..9).for_each(|_| _ = parent.row(json!({"type": "bookkeeping"})));
    parent.compaction("Begun").write("a.rs");
    let sandbox = having_read(&parent);
    let copy = parent.fork("s2").compaction("No files").text();
    let copied = copy.split_inclusive('\n').filter(|line| !line.contains("bookkeeping"));
    ingest(&sandbox, &sandbox.write("../s2.jsonl", copied.collect::<String>()));
    let audits = &sandbox.json(&["audit"])["compactions"];
    assert_eq!(
        json!([audits[0]["units"], audits[1]["units"][0]["text"], audits[2]]),
        json!([[], "a.rs", null])
    );
}
