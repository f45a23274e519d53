//! `ledger files`.

use serde_json::json;

use super::having_read;
use crate::assert_has;
use crate::support::Sandbox;
use crate::support::transcript::Transcript;

/// Two sessions in two worktrees, and a change made through the shell.
fn worked_on() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut first = Transcript::claude("first", &sandbox.dir);
    first
        .at("2026-01-05T09:00:00Z")
        .write("src/a.rs")
        .write("src/a.rs")
        .write("/etc/hosts")
        .write("src-2/b.rs");
    first.save(&sandbox.home);
    let mut second = Transcript::codex("second", sandbox.worktree("fix").dir);
    second.at("2026-01-06T10:00:00Z").write("src/a.rs").save(&sandbox.home);
    sandbox.write("src/a.rs", "");
    sandbox.write("src/shell.rs", "");
    sandbox.ok(&["ingest"]);
    sandbox
}

#[test]
fn lists_what_was_written_and_what_git_sees() {
    let sandbox = worked_on();
    assert_eq!(
        sandbox.ok(&["files"]),
        "2026-01-06 10:00 second   3 writes   src/a.rs (uncommitted)\n\
         2026-01-05 09:00 first    1 write    src-2/b.rs\n\
         2026-01-05 09:00 first    1 write    /etc/hosts\n\
         \x20                         changed    src/shell.rs (uncommitted)\n"
    );
    let files = sandbox.json(&["files"]);
    assert_eq!(
        json!([files[0]["writes"], files[1]["uncommitted"], files[2]["uncommitted"]]),
        json!([3, false, null])
    );
    assert_eq!(sandbox.each("path", &["files", "src/"]), ["src/a.rs", "src/shell.rs"]);
    assert_has!(sandbox.ok(&["files", "--limit", "1"]), "3 more");
}

#[test]
fn one_file_has_its_sessions_and_the_decisions_that_name_it() {
    let sandbox = worked_on();
    let id = sandbox.add(&["decision", "Keep the parser in src/a.rs."]);
    sandbox.add(&["decision", "Leave src/a.rs.bak and lib/src/a.rsx alone"]);
    let history = format!(
        "src/a.rs (uncommitted)\n  2026-01-06 10:00 second   1 write\n  \
         2026-01-05 09:00 first    2 writes\n  {id} decision: Keep the parser in src/a.rs.\n"
    );
    assert_eq!(sandbox.in_dir("src").ok(&["files", "./a.rs"]), history);
    assert_eq!(sandbox.ok(&["files", sandbox.dir.join("src/a.rs").to_str().unwrap()]), history);
    assert_has!(sandbox.ok(&["files", "absent.rs"]), "Nothing is recorded of absent.rs");
}

#[test]
fn windows_spellings_are_one_file() {
    let mut transcript = Transcript::claude("s1", r"C:\p");
    for path in [r"C:\p\a.rs", "c:/p/a.rs"] {
        transcript.tool("Edit", json!({"file_path": path}), json!({}));
    }
    let files = having_read(&transcript).json(&["files"]);
    assert_eq!(json!([files[0]["path"], files[0]["writes"], files[1]]), json!(["a.rs", 2, null]));
}

#[test]
fn an_empty_project_names_the_next_step() {
    assert_has!(Sandbox::new().ok(&["files"]), "ledger ingest");
}
