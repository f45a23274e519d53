//! Every command, hook and file gives the same answer to "does this hold here?".

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use super::{commit, git, squash};
use crate::support::Sandbox;
use crate::support::agent::Agent;

const OLD: &str = "Queue events in Redis";
const NEW: &str = "Queue events in Kafka";

/// What happens to the branch `trial`, on which NEW superseded OLD, and how each then stands on main.
type History = (fn(&Sandbox, &str), &'static str, &'static str);

macro_rules! histories {
    ($($name:ident: $history:expr,)*) => {$(
        #[test]
        fn $name() {
            decisions_agree($history);
        }
    )*};
}

histories! {
    unmerged: (|_, _| {}, "holds", "elsewhere"),
    merged: (|p, _| git(p, "merge -q --no-ff -m Join trial; branch -qD trial"), "ended", "holds"),
    squashed: (|p, _| squash(p, "trial"), "ended", "holds"),
    rebased: (
        |p, _| git(p, "rebase -q main trial; switch -q main; merge -q trial; branch -qD trial"),
        "ended",
        "holds"
    ),
    abandoned: (|p, _| git(p, "branch -qD trial"), "holds", "abandoned"),
    squashed_into_another_branch: (
        |p, _| {
            git(p, "switch -qc release");
            squash(p, "trial");
            git(p, "switch -q main");
        },
        "holds",
        "elsewhere"
    ),
    squashed_into_another_branch_that_was_abandoned: (
        |p, new| {
            git(p, "switch -qc release");
            squash(p, "trial");
            git(p, "switch -q main");
            p.ok(&["show", new]);
            git(p, "branch -qD release");
        },
        "holds",
        "abandoned"
    ),
    squashed_twice: (
        |p, _| {
            git(p, "switch -qc release");
            squash(p, "trial");
            git(p, "switch -q main");
            squash(p, "release");
        },
        "ended",
        "holds"
    ),
    rewritten_in_review: (
        |p, _| {
            commit(p, "queue.rs", "kafka, as the reviewer wanted it\n");
            git(p, "branch -qD trial");
        },
        "holds",
        "unsure"
    ),
    successor_deleted: (|p, new| drop(p.ok(&["delete", new])), "holds", "ended"),
    successor_taken_on_the_trunk: (|p, _| drop(p.add(&["decision", NEW])), "ended", "holds"),
    successor_overruled_and_then_merged: (
        |p, new| {
            p.add(&["decision", OLD, "--supersedes", new]);
            squash(p, "trial");
        },
        "holds",
        "ended"
    ),
}

fn decisions_agree((happen, old_standing, new_standing): History) {
    let project = Sandbox::new();
    commit(&project, "queue.rs", "redis\n");
    project.sweep("goal: queue\nstate: begun");
    let old = project.add(&["decision", OLD, "--file", "queue.rs"]);
    git(&project, "switch -qc trial");
    commit(&project, "queue.rs", "kafka\n");
    let new = project.add(&["decision", NEW, "--file", "queue.rs", "--supersedes", &old]);
    git(&project, "switch -q main");
    commit(&project, "other.rs", "other\n");
    happen(&project, &new);

    let mut views = Views::of(&project, "decision");
    views.looking.push(("files", project.ok(&["files", "queue.rs"])));
    #[cfg(unix)]
    {
        let screen =
            crate::browse::screen_with(&project, if new_standing == "ended" { OLD } else { NEW });
        for (text, standing) in [(OLD, old_standing), (NEW, new_standing)] {
            let row = screen
                .lines()
                .take(5)
                .filter_map(|line| line.split('│').next())
                .find(|row| row.contains(text));
            assert_eq!(row.is_some(), standing != "ended", "{screen}");
            assert!(
                row.is_none_or(|row| standing == "holds" || row.contains(standing)),
                "{screen}"
            );
        }
    }
    for (id, text, standing) in [(&old, OLD, old_standing), (&new, NEW, new_standing)] {
        views.assert_agree(text, standing);
        let item = assert_fields(&project, id, standing);
        assert_eq!(
            item["status"] == "superseded",
            standing == "ended" && item["status"] != "deleted"
        );
    }
    let log = project.ok(&["export", "--format", "markdown"]);
    let logged =
        log.split(OLD).nth(1).unwrap().lines().find(|line| line.contains("Status")).unwrap();
    assert_eq!(logged.contains("superseded"), old_standing == "ended", "{log}");
    assert_eq!(project.run(&["pin", &old], "").code == Some(0), old_standing == "holds");
}

#[test]
fn a_rule_for_one_piece_of_work_ends_with_it() {
    const RULE: &str = "Leave the queue of events alone";
    type Ending = fn(&Sandbox) -> Sandbox;
    let endings: [(Ending, &str); 5] = [
        (Sandbox::clone, "holds"),
        (|p| (p.ok(&["resume", "--close", "done"]), p.clone()).1, "ended"),
        (|p| (git(p, "switch -q main"), p.clone()).1, "elsewhere"),
        (|p| (git(p, "switch -q main"), squash(p, "trial"), p.clone()).2, "ended"),
        (|p| p.at(&(chrono::Utc::now() + chrono::TimeDelta::days(15)).to_rfc3339()), "ended"),
    ];
    for (end, standing) in endings {
        let project = Sandbox::new();
        git(&project, "switch -qc trial");
        commit(&project, "queue.rs", "kafka\n");
        project.sweep(&format!(
            "state: begun\nconstraint: {RULE}\n  by: person\n  tier: working\n  file: queue.rs"
        ));
        let id = project.each("id", &["rules"]).remove(0);
        let project = end(&project);
        let mut views = Views::of(&project, "constraint");
        // Working notes are those of live sessions, on whatever branch.
        views.handing.retain(|(name, _)| {
            standing != "elsewhere" || !name.contains("notepad") && *name != "sweep begin"
        });
        views.handing.push(("rules", project.ok(&["rules"])));
        views.assert_agree(RULE, standing);
        assert_fields(&project, &id, standing);
    }
}

type Shown = Vec<(&'static str, String)>;

struct Views {
    /// These have all that applies here, and nothing else.
    handing: Shown,
    /// These have nothing else, but are about one piece of work.
    of_the_work: Shown,
    /// These also have what is on other branches.
    looking: Shown,
}

impl Views {
    fn of(project: &Sandbox, kind: &str) -> Self {
        let read =
            json!({"tool_name": "Read", "tool_input": {"file_path": project.dir.join("queue.rs")}});
        let handing = vec![
            ("a session's start", Agent::new(project, "starts").start("startup")),
            ("brief", project.ok(&["brief"])),
            ("notepad", project.ok(&["notepad"])),
            ("notepad.md", project.notepad()),
        ];
        let of_the_work = vec![
            ("resume", project.ok(&["resume"])),
            ("RESUME.md", project.read("RESUME.md")),
            ("a session file", project.ok(&["session", "save", "work"])),
        ];
        let looking = vec![
            ("a prompt", Agent::new(project, "asks").prompt("Change the queue of events")),
            ("a file's first read", Agent::new(project, "reads").context("PostToolUse", read)),
            ("query", project.ok(&["query", "--kind", kind])),
            ("query --file", project.ok(&["query", "--file", "queue.rs"])),
            ("query WORDS", project.each("text", &["query", "queue", "events"]).join("\n")),
            ("MCP", mcp_query(project, kind)),
        ];
        let mut views = Self { handing, of_the_work, looking };
        views.handing.push(("sweep begin", project.in_session("sweeps").ok(&["sweep", "begin"])));
        views
    }

    #[track_caller]
    fn assert_agree(&self, text: &str, standing: &str) {
        let applies = matches!(standing, "holds" | "unsure");
        let caveat = match standing {
            "unsure" => "perhaps not merged",
            "elsewhere" => "on branch trial, not merged",
            "abandoned" => "on branch trial, abandoned",
            _ => "",
        };
        let handing = self.handing.iter().map(|view| (view, applies));
        let of_the_work =
            self.of_the_work.iter().map(|view| (view, applies && view.1.contains(text)));
        let looking = self.looking.iter().map(|view| (view, standing != "ended"));
        for ((name, view), is_shown) in handing.chain(of_the_work).chain(looking) {
            assert_eq!(view.contains(text), is_shown, "{text} is {standing}; {name}:\n{view}");
            let is_labelled = view.contains(caveat) || *name == "query WORDS";
            assert!(!is_shown || is_labelled, "{text} is {standing}; {name} has no label:\n{view}");
        }
    }
}

/// `show`, `query` and the SQL view give the same fields.
#[track_caller]
fn assert_fields(project: &Sandbox, id: &str, standing: &str) -> Value {
    let shown = project.json(&["show", id]);
    let all = project.json(&["query", "--all"]);
    let found = all.as_array().unwrap().iter().find(|item| item["id"] == id).unwrap();
    let row = &project.json(&["sql", &format!("SELECT * FROM items WHERE id = '{id}'")])[0];
    for item in [&shown, found, row] {
        assert_eq!(
            (&item["standing"], &item["status"]),
            (&json!(standing), &shown["status"]),
            "{item}"
        );
    }
    shown
}

fn mcp_query(project: &Sandbox, kind: &str) -> String {
    let mut server = project.command(&["mcp"]).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    for mut message in [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "tools/call", "params": {"name": "query", "arguments": {"kind": kind}}}),
    ] {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
    }
    let reply = BufReader::new(output).lines().nth(1).unwrap().unwrap();
    drop(input);
    server.wait().unwrap();
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let text = reply["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("{reply}")).to_owned()
}
