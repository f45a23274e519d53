//! Items follow their files.

use serde_json::json;

use super::{commit, git};
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

/// What recall, `files` and `query --file` say of a file.
fn about(project: &Sandbox, path: &str) -> [String; 3] {
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": project.dir.join(path)}});
    let recalled = Agent::new(project, &path.replace('/', "-")).context("PostToolUse", read);
    [recalled, project.ok(&["files", path]), project.ok(&["query", "--file", path])]
}

#[test]
fn an_item_follows_its_file_or_folder_through_renames() {
    let project = Sandbox::new();
    commit(&project, "cache.rs", "fn cache() {}\n");
    commit(&project, "pay/fees.rs", "fn fees() {}\n");
    project.add(&["decision", "Evict by age", "--file", "cache.rs:3"]);
    project.add(&["decision", "Round to even", "--scope", "pay"]);
    git(&project, "mv cache.rs memo.rs; mv pay billing; commit -qm Rename");
    assert_has!(project.ok(&["brief"]), "cache.rs is now memo.rs", "pay is now billing");
    git(&project, "mv memo.rs billing/memo.rs; commit -qm Again");
    for view in about(&project, "billing/memo.rs") {
        assert_has!(view, "Evict by age", "Round to even");
    }
    git(&project, "switch -qc before HEAD~2");
    assert_lacks!(project.ok(&["brief"]), "is now");
}

#[test]
fn a_renamed_folder_is_still_followed_after_files_have_left_it() {
    let project = Sandbox::new();
    for path in ["pay/fees.rs", "pay/tax.rs", "pay/old.rs", "lib/lib.rs"] {
        commit(&project, path, path);
    }
    project.add(&["decision", "Round to even", "--scope", "pay"]);
    for step in ["mv pay billing", "rm -q billing/old.rs", "mv billing/tax.rs lib"] {
        git(&project, &format!("{step}; commit -qm Tidy"));
        assert_has!(project.ok(&["brief"]), "pay is now billing");
    }
    assert_has!(project.ok(&["files", "billing/fees.rs"]), "Round to even");
    assert_lacks!(project.ok(&["query", "--file", "lib/lib.rs"]), "Round to even");
}

#[test]
fn a_line_says_when_its_files_are_gone_and_still_holds() {
    let project = Sandbox::new();
    commit(&project, "queue.rs", "fn queue() {}\n");
    commit(&project, "kept.rs", "fn kept() {}\n");
    project.add(&["decision", "Queue events in Redis", "--file", "queue.rs"]);
    project.add(&["decision", "Retry twice", "--file", "queue.rs", "--file", "kept.rs"]);
    project.add(&["decision", "Write it by hand", "--file", "planned.rs"]);
    project.add(&["decision", "Drop queue.rs soon"]);
    git(&project, "rm -q queue.rs; commit -qm Remove");
    let brief = project.ok(&["brief"]);
    assert_has!(brief, "Queue events in Redis [its files are gone]");
    assert_eq!(brief.matches("gone").count(), 1, "{brief}");
}

#[test]
fn a_bare_name_means_the_only_file_of_that_name() {
    let project = Sandbox::new();
    for path in ["src/queue.rs", "src/a/mod.rs", "src/b/mod.rs"] {
        commit(&project, path, path);
    }
    project.add(&["decision", "queue.rs retries three times"]);
    project.add(&["decision", "Keep mod.rs short"]);
    for view in about(&project, "src/queue.rs") {
        assert_has!(view, "three times");
    }
    for view in about(&project, "src/a/mod.rs") {
        assert_lacks!(view, "short");
    }
}

#[test]
fn many_items_on_a_file_do_not_hide_its_rule() {
    let project = Sandbox::new();
    project.add(&["constraint", "Never drop a message silently", "--file", "queue.rs"]);
    let item = |n| {
        format!("task: Tidy step {n}\n  file: queue.rs\ndecision: Choice {n}\n  file: queue.rs\n")
    };
    project.sweep(&(0..14).map(item).collect::<String>());
    assert_has!(about(&project, "queue.rs")[0], "silently");
}
