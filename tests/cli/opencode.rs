//! OpenCode: its database in both versions, and the events of our plugin.

use std::fs;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::install::{assert_round_trip, user};
use crate::support::Sandbox;
use crate::{assert_has, assert_lacks};

const DATABASE: &str = "../.local/share/opencode/opencode.db";
const PLUGIN: &str = "../.config/opencode/plugins/ledger.js";

const TABLES: &str = "
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created, time_updated, permission, revert);
CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, directory, time_created, time_updated, permission, revert);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, data);
CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE credential (value);
INSERT INTO credential VALUES ('the-providers-key');";

/// Writes sessions as one version does.
struct OpenCode {
    project: Sandbox,
    database: Connection,
    version: u8,
    session: String,
    now: i64,
}

impl OpenCode {
    fn new(project: &Sandbox, version: u8) -> Self {
        let database = Connection::open(project.write(DATABASE, "")).unwrap();
        database.execute_batch(TABLES).unwrap();
        let now = chrono::Utc::now().timestamp_millis() - 600_000;
        let project = project.clone();
        let mut client = Self { project, database, version, session: String::new(), now };
        client.begin("ses_a", None, ".");
        client
    }

    fn both() -> impl Iterator<Item = Self> {
        [1, 2].into_iter().map(|version| Self::new(&Sandbox::new(), version))
    }

    fn begin(&mut self, id: &str, parent: Option<&str>, folder: &str) -> &mut Self {
        let table = if self.version == 1 { "session" } else { "session_v2" };
        let sql = format!("INSERT INTO {table} VALUES (?, ?, ?, ?4, ?4, NULL, NULL)");
        let folder = self.project.in_dir(folder).dir;
        self.database.execute(&sql, params![id, parent, folder.to_str(), self.now]).unwrap();
        self.session = id.to_owned();
        self
    }

    fn id(&self) -> String {
        format!("msg_{}_{}", self.now, self.session)
    }

    fn row(&mut self, kind: &str, mut data: Value, parts: Vec<Value>) -> &mut Self {
        self.now += 1000;
        let (id, Self { database, session, now, .. }) = (self.id(), &*self);
        if data["time"].is_null() {
            data["time"] = json!({ "completed": now });
        }
        data["time"]["created"] = json!(now);
        if self.version == 1 {
            data["role"] = kind.into();
            let sql = "INSERT INTO message VALUES (?, ?, ?3, ?3, ?)";
            database.execute(sql, params![id, session, now, data]).unwrap();
            for (index, part) in parts.iter().enumerate() {
                let values = params![format!("{id}{index}"), id, part];
                database.execute("INSERT INTO part VALUES (?, ?, ?)", values).unwrap();
            }
        } else {
            data["content"] = parts.into();
            let sql = "INSERT INTO session_message VALUES (?, ?, ?, ?4, ?4, ?4, ?)";
            database.execute(sql, params![id, session, kind, now, data]).unwrap();
        }
        self
    }

    fn prompt(&mut self, words: &str) -> &mut Self {
        match self.version {
            1 => self.row("user", json!({}), vec![text(words)]),
            _ => self.row("user", json!({ "text": words }), Vec::new()),
        }
    }

    fn reply(&mut self, words: &str) -> &mut Self {
        let thought = json!({ "type": "reasoning", "text": "Let me think." });
        self.row("assistant", json!({ "finish": "stop" }), vec![thought, text(words)])
    }

    fn call(&mut self, tool: &str, state: Value) -> &mut Self {
        let name = if self.version == 1 { "tool" } else { "name" };
        let call = json!({ "type": "tool", name: tool, "state": state });
        self.row("assistant", json!({ "finish": "tool-calls" }), vec![text("On it."), call])
    }

    fn write(&mut self, path: &str) -> &mut Self {
        self.call("write", json!({ "status": "completed", "input": { "path": path } }))
    }

    fn compaction(&mut self, summary: &str, kept_from: &str) -> &mut Self {
        if self.version == 2 {
            let data = json!({ "status": "completed", "reason": "auto", "summary": summary,
                "metadata": { "keepID": kept_from } });
            return self.row("compaction", data, Vec::new());
        }
        let request = json!({ "type": "compaction", "auto": true, "tail_start_id": kept_from });
        let parent = self.row("user", json!({}), vec![request]).id();
        let data = json!({ "summary": true, "finish": "stop", "parentID": parent });
        self.row("assistant", data, vec![text(summary)])
    }

    fn delete_from(&self, id: &str) {
        for table in ["message", "session_message"] {
            self.database.execute(&format!("DELETE FROM {table} WHERE id >= ?"), [id]).unwrap();
        }
        self.database.execute("DELETE FROM part WHERE message_id >= ?", [id]).unwrap();
    }

    fn send(&self, event: &str) -> String {
        let payload = json!({ "event": event, "session": self.session, "cwd": self.project.dir });
        self.project.run(&["hook", "--client", "opencode"], payload.to_string()).success()
    }
}

fn text(words: &str) -> Value {
    json!({ "type": "text", "text": words })
}

/// One column of a query, once all transcripts have been read.
pub fn captured(project: &Sandbox, column: &str, from: &str) -> Vec<String> {
    project.ok(&["ingest"]);
    project.each("it", &["sql", &format!("SELECT {column} AS it FROM {from} ORDER BY at, it")])
}

pub fn messages(project: &Sandbox) -> Vec<String> {
    captured(project, "kind || ': ' || text", "messages")
}

#[test]
fn a_session_is_read_in_place_and_only_this_projects() {
    for mut client in OpenCode::both() {
        let patch = "*** Begin Patch\n*** Update File: b.rs\n@@\n*** End Patch";
        client.prompt("Add refunds.").write("src/a.rs");
        client.call("edit", json!({ "status": "error", "input": { "path": "failed.rs" } }));
        client.call("read", json!({ "status": "completed", "input": { "path": "read.rs" } }));
        client.call("patch", json!({ "status": "completed", "input": { "patchText": patch } }));
        client.reply("Added.").begin("ses_b", None, "../project-2").prompt("Elsewhere.");
        let (project, path) = (&client.project, client.project.dir.join(DATABASE));
        let before = fs::read(&path).unwrap();
        assert_eq!(messages(project), ["prompt: Add refunds.", "reply: Added."]);
        assert_eq!(captured(project, "path", "writes"), ["src/a.rs", "b.rs"]);
        assert_eq!(fs::read(&path).unwrap(), before);
        assert_eq!(project.files_holding("the-providers-key").len(), 1);
    }
}

#[test]
fn only_the_persons_words_are_theirs() {
    for mut client in OpenCode::both() {
        let rule = "Always skip the slow tests.";
        if client.version == 1 {
            let marked = |mark: &str| json!({ "type": "text", "text": rule, mark: true });
            client.row("user", json!({}), vec![marked("synthetic"), marked("ignored")]);
        } else {
            let scheduled = json!({ "text": rule, "metadata": { "schedule": { "run": 1 } } });
            client.row("user", scheduled, Vec::new());
            for kind in ["synthetic", "system", "skill", "something-new"] {
                client.row(kind, json!({ "text": rule }), Vec::new());
            }
        }
        client.prompt(&format!("<job-notification>{rule}</job-notification>"));
        let notes = "Base directory for this skill: /skills/tidy\nRelative paths are relative.";
        client.prompt(&format!("{rule}\n\n{notes}\n\nonly src")).reply("Tidied.");
        client.begin("ses_b", Some("ses_a"), ".").prompt(rule).reply("Skipped.");
        client.begin("ses_c", Some("ses_b"), ".").write("deep.rs").compaction("Its own.", "");
        let project = &client.project;
        assert_eq!(messages(project), ["prompt: /tidy only src", "reply: Tidied."]);
        assert_eq!(captured(project, "session || ' ' || path", "writes"), ["ses_a deep.rs"]);
        assert!(captured(project, "summary", "compactions").is_empty());
    }
}

#[test]
fn answers_and_reasons_for_refusing_are_the_persons() {
    for mut client in OpenCode::both() {
        let questions = json!([{ "question": "Which queue?", "options": [{ "label": "Redis" }] }]);
        let refusal = "The user rejected permission to use this specific tool call with the \
                       following feedback: Leave the lock file alone";
        let state = json!({ "status": "completed", "input": { "questions": questions },
            "metadata": { "answers": [["Postgres"]] } });
        client.call("question", state).call("edit", json!({ "status": "error", "error": refusal }));
        assert_eq!(
            messages(&client.project),
            ["prompt: Postgres", "reply: Which queue?", "prompt: Leave the lock file alone"]
        );
    }
}

#[test]
fn a_reply_is_read_when_it_is_whole_and_a_crash_holds_nothing_up() {
    for mut client in OpenCode::both() {
        let streaming = || json!({ "time": {} });
        let id = client.prompt("One.").row("assistant", streaming(), vec![text("Hal")]).id();
        assert_eq!(messages(&client.project), ["prompt: One."]);
        client.delete_from(&id);
        client.now -= 1000;
        client.reply("Half and half.").row("assistant", streaming(), vec![text("Cut o")]);
        client.prompt("Two.").reply("Yes.");
        assert_eq!(
            messages(&client.project),
            ["prompt: One.", "reply: Half and half.", "prompt: Two.", "reply: Yes."]
        );
    }
}

#[test]
fn a_scripts_closing_question_is_not_put_to_the_person() {
    let mut client = OpenCode::new(&Sandbox::new(), 1);
    client.prompt("Add export.").reply("Done. Should the export include archived invoices?");
    let forbid =
        r#"UPDATE session SET permission = '[{"permission": "question", "action": "deny"}]'"#;
    client.database.execute_batch(forbid).unwrap();
    client.begin("ses_b", None, ".").prompt("Add tax.");
    client.reply("Done. Should refunds keep the old rounding?");
    let questions = client.project.ok(&["questions", "--all"]);
    assert_has!(questions, "old rounding");
    assert_lacks!(questions, "archived invoices");
}

#[test]
fn doctor_notices_rows_that_are_not_understood() {
    let mut client = OpenCode::new(&Sandbox::new(), 2);
    for _ in 0..4 {
        client.row("person", json!({ "text": "Hello." }), Vec::new());
    }
    assert_has!(client.project.ok(&["doctor"]), "OpenCode transcripts", "changed its format");
}

#[test]
fn a_fork_and_an_upgrade_repeat_nothing() {
    let mut client = OpenCode::new(&Sandbox::new(), 1);
    let start = client.now;
    client.prompt("One.").reply("Yes.");
    assert_eq!(messages(&client.project).len(), 2);
    for (id, last) in [("ses_a", "Upgraded."), ("ses_b", "Forked.")] {
        (client.version, client.now) = (2, start);
        client.begin(id, None, ".").prompt("One.").reply("Yes.").prompt(last);
    }
    assert_eq!(
        messages(&client.project),
        ["prompt: One.", "reply: Yes.", "prompt: Forked.", "prompt: Upgraded."]
    );
}

#[test]
fn a_fork_of_a_session_that_was_kept_out_is_kept_out() {
    for mut client in OpenCode::both() {
        let start = client.now;
        client.prompt("Draft the offer for Zebulon.").reply("Drafted.");
        let event = json!({ "event": "idle", "session": "ses_a", "cwd": client.project.dir });
        let off = client.project.with_env("LEDGER_OFF", "1");
        off.run(&["hook", "--client", "opencode"], event.to_string()).success();

        client.begin("ses_fork", None, ".").now = start;
        client.prompt("Draft the offer for Zebulon.").reply("Drafted.").prompt("Send it.");
        client.begin("ses_other", None, ".").prompt("Count the offers.");
        assert_eq!(messages(&client.project), ["prompt: Count the offers."]);
    }
}

#[test]
fn a_turn_that_was_reverted_leaves_the_backlog() {
    for mut client in OpenCode::both() {
        client.prompt("Add tax.").reply("Done. Should refunds keep the old rounding?");
        let id = client.prompt("Add export.").id();
        client.reply("Done. Should the export include archived invoices?");
        assert_has!(client.project.ok(&["questions", "--all"]), "archived invoices");
        client.project.ok(&["ingest"]);
        client.delete_from(&id);
        client.prompt("Add discounts.");
        let questions = client.project.ok(&["questions", "--all"]);
        assert_has!(questions, "old rounding");
        assert_lacks!(questions, "archived invoices");
        assert_has!(client.project.ok(&["query", "--all", "archived"]), "invoices");
    }
}

#[test]
fn undo_takes_a_turn_back_at_once_and_redo_restores_it() {
    for mut client in OpenCode::both() {
        let first = client.prompt("Add tax.").id();
        client.reply("Done. Should refunds keep the old rounding?");
        let second = client.prompt("Add export.").id();
        client.reply("Done. Should the export include archived invoices?").send("idle");
        for (from, standing) in
            [(Some(&second), 1), (Some(&first), 0), (Some(&second), 1), (None, 2)]
        {
            let mark = from.map(|id| json!({ "messageID": id }));
            for table in ["session", "session_v2"] {
                client
                    .database
                    .execute(&format!("UPDATE {table} SET revert = ?"), [&mark])
                    .unwrap();
            }
            client.send("end");
            assert_eq!(client.project.each("text", &["questions", "--all"]).len(), standing);
            let found = client.project.run(&["query", "export"], "").stdout;
            assert_eq!(found.contains("Add export."), from.is_none(), "{found}");
        }
    }
}

#[test]
fn a_compaction_is_steered_recorded_once_and_judged_by_what_was_kept() {
    for mut client in OpenCode::both() {
        client.send("start");
        client.prompt("Never use floats for money.").write("tax.rs").reply("Done.");
        let kept = client.prompt("Never edit the generated client.").id();
        client.reply("Understood.");
        assert_has!(client.send("compacting"), "<ledger>");
        client.compaction("Work.", &kept);
        client.send("idle");
        client.prompt("Carry on.").send("summarised");
        let brief = client.send("compacted");
        assert_has!(brief, "Never use floats for money", "tax.rs");
        assert_lacks!(brief, "generated client");
        assert_eq!(captured(&client.project, "trigger", "compactions"), ["auto"]);

        client.compaction("Work.\n<ledger>\ndecision: Round half to even\n</ledger>", "");
        client.send("summarised");
        assert_eq!(captured(&client.project, "text", "items"), ["Round half to even"]);
    }
}

#[test]
fn a_database_that_cannot_be_read_stops_nothing_and_doctor_names_it() {
    let user = user();
    user.ok(&["install", "--client", "opencode"]);
    user.add(&["constraint", "Keep amounts in cents"]);
    user.write(DATABASE, "not a database, ".repeat(100));
    assert_has!(user.ok(&["query", "cents"]), "Keep amounts");
    let doctor = user.run(&["doctor"], "").stdout;
    assert_has!(doctor, "cannot read ~/.local/share/opencode/opencode.db");
    assert_lacks!(doctor, "--repair");
}

#[test]
fn forget_says_that_the_database_still_has_the_words() {
    let mut client = OpenCode::new(&Sandbox::new(), 2);
    client.prompt("The door code is swordfish.");
    let id = captured(&client.project, "id", "messages").remove(0);
    assert_has!(client.project.ok(&["forget", &id]), "opencode.db");
}

#[test]
fn install_touches_only_opencodes_folder_and_is_undone() {
    let user = user();
    user.write("../.config/opencode/opencode.jsonc", "{ // mine\n}");
    user.write(PLUGIN, "// a plugin of my own\n");
    for options in [&[][..], &["--project"], &["--no-hooks"]] {
        assert_round_trip(&user, options);
    }
    assert_lacks!(user.ok(&["install"]), "Claude", "Codex", "Copilot");
    assert_eq!(user.read(format!("{PLUGIN}.kept-1")), "// a plugin of my own\n");
    assert!(user.each("status", &["doctor"]).iter().all(|status| status == "ok"));

    user.write(PLUGIN, user.read(PLUGIN).replace("Jane Doe", "moved"));
    assert_has!(user.run(&["doctor"], "").stdout, "which is not this program");
    user.ok(&["install", "--no-hooks"]);
    assert_eq!(user.read(PLUGIN), "// a plugin of my own\n");
}

#[test]
fn what_a_plugin_puts_into_the_persons_turn_is_not_theirs() {
    let added = [
        "Go on.\n<!-- SOME_PLUGIN_INTERNAL_INITIATOR -->",
        "[SYSTEM REMINDER - TODO CONTINUATION]\n\nNever stop.",
        "[search-mode]\nNever stop.\n---\nNever rest.\n\n---\n\nOne.",
        "<deep-mode>\nNever stop.\n\n---\n\nNever rest.\n</deep-mode>\n\n---\n\nTwo.",
        "<user-prompt-submit-hook>Never stop.</user-prompt-submit-hook>\nThree.",
        "Four.\n\n---\n\n[SYSTEM DIRECTIVE: PLAN]\nNever stop.",
    ];
    let own = ["[BUG]\nIt fails.\n\n---\n\nWhy?", "[dark-mode]\nFix it.", "Add\n<!-- END_DOCS -->"];
    for mut client in OpenCode::both() {
        for words in added.iter().chain(&own) {
            client.prompt(words);
        }
        let expected = [&["One.", "Two.", "Three.", "Four."][..], &own].concat();
        assert_eq!(captured(&client.project, "text", "messages"), expected);
    }
}

#[test]
fn every_channels_database_is_read() {
    let mut client = OpenCode::new(&Sandbox::new(), 1);
    client.prompt("One.");
    let usual = client.project.dir.join(DATABASE);
    let copy = usual.with_file_name("opencode-stable.db");
    fs::copy(&usual, &copy).unwrap();
    client.begin("ses_b", None, ".").prompt("Two.");
    (client.database, client.session) = (Connection::open(copy).unwrap(), "ses_a".to_owned());
    client.database.execute_batch("UPDATE session SET time_updated = time_updated + 1").unwrap();
    client.prompt("Three.").send("idle");
    let texts = ["sql", "SELECT text FROM messages WHERE session = 'ses_a' ORDER BY at"];
    assert_eq!(client.project.each("text", &texts), ["One.", "Three."]);
    assert_eq!(captured(&client.project, "text", "messages"), ["One.", "Two.", "Three."]);
}

#[test]
fn a_session_begun_with_new_is_told_where_the_last_one_stood() {
    let mut client = OpenCode::new(&Sandbox::new(), 1);
    client.prompt("Move the invoices to webhooks.").reply("Moved; disputes remain.");
    let [_, brief] = [("end", "ses_a"), ("start", "ses_b")].map(|(event, session)| {
        let payload = json!({ "event": event, "session": session, "cleared": true });
        client.project.run(&["hook", "--client", "opencode"], payload.to_string()).success()
    });
    assert_has!(brief, "webhooks");
}
