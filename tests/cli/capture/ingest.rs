//! Which transcripts are read, and what `ingest` says.

use std::fs;
use std::path::Path;

use super::{field, recorded};
use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

const CLIENTS: [fn(&str, &Path) -> Transcript; 2] =
    [|id, folder| Transcript::claude(id, folder), |id, folder| Transcript::codex(id, folder)];

/// Leaves a session of each client in a folder, each saying its own name.
fn work_in(folder: &Path, name: &str, home: &Path) {
    for (begin, client) in CLIENTS.into_iter().zip(["claude", "codex"]) {
        begin(&format!("{name}-{client}"), folder).prompt(name).save(home);
    }
}

#[test]
fn with_no_path_it_reads_this_projects_sessions_and_no_others() {
    let sandbox = Sandbox::new();
    let (linked, nested) = (sandbox.worktree("fix"), sandbox.in_dir("vendor/lib"));
    nested.git_init();
    for (name, folder) in [
        ("top", sandbox.dir.clone()),
        ("subfolder", sandbox.in_dir("2").dir),
        ("removed", sandbox.dir.join("gone")),
        ("worktree", linked.dir.clone()),
        ("sibling", sandbox.in_dir("../project-2").dir),
        ("removed sibling", sandbox.home.join("project-3")),
        ("nested", nested.dir),
        ("parent", sandbox.home.clone()),
    ] {
        work_in(&folder, name, &sandbox.home);
    }
    assert_eq!(linked.ok(&["ingest"]), "Read 8 transcripts: 8 messages.\n");
    let mut found = field(&sandbox, "message", "text");
    found.sort();
    found.dedup();
    assert_eq!(found, ["removed", "subfolder", "top", "worktree"]);
    assert_eq!(sandbox.ok(&["ingest"]), "Read 8 transcripts: nothing new.\n");
}

#[test]
fn the_home_folder_does_not_take_in_the_projects_below_it() {
    let sandbox = Sandbox::outside_git();
    work_in(&sandbox.in_dir("src").dir, "below", &sandbox.home);
    assert_eq!(sandbox.in_dir("..").json(&["ingest"])["transcripts"], 0);
    assert_eq!(sandbox.json(&["ingest"])["transcripts"], 2);
}

#[test]
fn the_clients_folders_can_be_moved_or_named() {
    let sandbox = Sandbox::new();
    let elsewhere = sandbox.home.join("elsewhere");
    work_in(&sandbox.dir, "moved", &elsewhere);
    let moved = sandbox
        .with_env("CLAUDE_CONFIG_DIR", elsewhere.join(".claude").to_str().unwrap())
        .with_env("CODEX_HOME", elsewhere.join(".codex").to_str().unwrap());
    assert_eq!(moved.json(&["ingest"])["prompts"], 2);
    sandbox.write("../elsewhere/history.jsonl", "{\"display\": \"no transcript\"}\n");
    assert_eq!(sandbox.json(&["ingest", "../elsewhere"])["transcripts"], 2);
}

#[test]
fn finding_nothing_or_a_wrong_path_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("good.jsonl", Transcript::claude("s1", "/far").prompt("Hello").text());
    sandbox.write("notes.md", "# Notes");
    sandbox.write("other.jsonl", "{\"level\": \"info\"}\n");
    let before = sandbox.snapshot();
    assert_has!(sandbox.ok(&["ingest"]), "No past sessions", "ledger ingest PATH");
    assert_has!(sandbox.refused(&["ingest", "good.jsonl", "absent"]), "absent is not a file");
    for name in ["notes.md", "other.jsonl"] {
        assert_has!(
            sandbox.refused(&["ingest", "good.jsonl", name]),
            name,
            "not a transcript of any known client"
        );
    }
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_sweep_captures_its_session_unless_capture_is_off() {
    for (client, variable) in CLIENTS.into_iter().zip(["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
    {
        let sandbox = Sandbox::new();
        let agent = sandbox.with_env(variable, "s1");
        client("s1", &sandbox.dir).write("a.rs").save(&sandbox.home);
        client("s2", &sandbox.dir).write("parallel.rs").save(&sandbox.home);

        let config = sandbox.write("../.config/ledger/config.toml", "capture = false");
        agent.sweep("note: One");
        assert!(!recorded(&sandbox).contains(&"write: a.rs".to_owned()));
        fs::remove_file(config).unwrap();
        agent.sweep("note: Two");
        assert_eq!(field(&sandbox.without_transcripts(), "write", "path"), ["a.rs"]);
    }
}

#[test]
fn a_read_gives_the_same_whatever_was_read_before_it() {
    let reads: [&[&str]; 6] = [
        &["log"],
        &["query", "floats"],
        &["files"],
        &["brief"],
        &["export"],
        &["sql", "SELECT text FROM messages"],
    ];
    for read in reads {
        // With the clock running, the session could turn idle between two reads.
        let sandbox = Sandbox::new().at(&chrono::Utc::now().to_rfc3339());
        sandbox.add(&["note", "Floats were discussed"]);
        let mut session = CLIENTS[0]("s1", &sandbox.dir);
        session.prompt("Never use floats").write("a.rs").reply("Shall I drop the orders table?");
        session.compaction("Work was done.").save(&sandbox.home);
        let unread = sandbox.without_transcripts().ok(read);
        let first = sandbox.ok(read);
        assert_ne!(first, unread, "{read:?}");
        sandbox.ok(&["questions"]);
        assert_eq!(sandbox.ok(read), first, "{read:?}");
    }
}
