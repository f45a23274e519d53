//! Work follows git, and not a branch's name.

mod agreement;
mod clones;
mod files;
mod jj;
mod merges;

use serde_json::json;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

const WORK: &str = "goal: billing\nstate: half done\nnext: Finish handle_dispute
decision: Queue events in Postgres\nconstraint: Leave the importer alone\n  tier: working";

fn commit(project: &Sandbox, file: &str, text: &str) {
    project.write(file, text);
    project.git(&["add", file]);
    project.git(&["commit", "-qm", file]);
}

/// Runs git commands that are separated by semicolons.
fn git(project: &Sandbox, commands: &str) {
    for command in commands.split("; ") {
        project.git(&Vec::from_iter(command.split(' ')));
    }
}

/// Squashes a branch into what is checked out, and deletes it.
fn squash(project: &Sandbox, branch: &str) {
    git(project, &format!("merge -q --squash {branch}; commit -qm Squashed; branch -qD {branch}"));
}

/// The same project some minutes on, by git's clock and by ours.
fn minutes_later(project: &Sandbox, minutes: i64) -> Sandbox {
    let time = chrono::Utc::now() + chrono::TimeDelta::minutes(minutes);
    project.at(&time.to_rfc3339()).with_env("GIT_COMMITTER_DATE", &time.to_rfc2822())
}

fn standing(project: &Sandbox, id: &str) -> String {
    project.json(&["show", id])["standing"].as_str().unwrap().to_owned()
}

/// On `billing`, swept between two commits, after an older handoff on the trunk.
fn project_with_work() -> Sandbox {
    let project = Sandbox::new();
    commit(&project, "shared.rs", "one\n");
    project.sweep("goal: old work\nstate: nearly\nnext: Commit the fix");
    project.git(&["switch", "-qc", "billing"]);
    commit(&project, "queue.rs", "queue\n");
    project.sweep(WORK);
    commit(&project, "disputes.rs", "disputes\n");
    project
}

/// The brief, RESUME.md and the notepad, as a new session finds them.
fn views(project: &Sandbox) -> [String; 3] {
    let brief = Agent::new(project, "next").start("startup");
    [brief, project.ok(&["resume"]), project.ok(&["notepad"])]
}

#[track_caller]
fn assert_carries_on(project: &Sandbox) {
    let [brief, resume, notepad] = views(project);
    assert_has!(brief, "Next: Finish handle_dispute", "Postgres", "importer");
    assert_has!(resume, "Next: Finish handle_dispute", "Postgres");
    assert_has!(notepad, "Postgres");
}

#[track_caller]
fn assert_merged(project: &Sandbox) {
    let [brief, resume, notepad] = views(project);
    assert_has!(brief, "Postgres");
    assert_has!(notepad, "Postgres");
    assert_has!(resume, "CLOSED", "merged from billing");
    for view in [brief, resume, notepad] {
        assert_lacks!(view, "handle_dispute", "Commit the fix");
    }
}

#[test]
fn the_work_carries_on_under_another_name_or_none() {
    let moves: [&[&str]; 4] = [
        &["branch", "-m", "feature/billing"],
        &["switch", "-qc", "billing-part-two"],
        &["switch", "-q", "--detach"],
        &["commit", "-q", "--amend", "-m", "Reworded"],
    ];
    for step in moves {
        let project = project_with_work();
        project.git(step);
        assert_carries_on(&project);
    }
}

#[test]
fn a_rebase_is_the_same_work_also_while_it_is_stopped() {
    let project = project_with_work();
    commit(&project, "shared.rs", "ours\n");
    project.git(&["switch", "-q", "main"]);
    commit(&project, "shared.rs", "theirs\n");
    project.git(&["switch", "-q", "billing"]);
    assert!(!project.program("git", &["rebase", "main"]).output().unwrap().status.success());
    assert_carries_on(&project);
    project.git(&["rebase", "--skip"]);
    assert_carries_on(&project);
}

#[test]
fn merged_work_holds_and_is_finished_however_it_arrived() {
    let ways: [&[&[&str]]; 4] = [
        &[&["merge", "-q", "--no-ff", "-m", "Join", "billing"]],
        &[&["merge", "-q", "--squash", "billing"], &["commit", "-qm", "Billing"]],
        &[&["cherry-pick", "main..billing"]],
        &[
            &["rebase", "-q", "main", "billing"],
            &["switch", "-q", "main"],
            &["merge", "-q", "--ff-only", "billing"],
        ],
    ];
    for steps in ways {
        let project = project_with_work();
        project.git(&["switch", "-q", "main"]);
        commit(&project, "other.rs", "other\n");
        for step in steps {
            project.git(step);
        }
        project.git(&["branch", "-qD", "billing"]);
        assert_merged(&project);
        project.git(&["switch", "-qc", "exports"]);
        assert_merged(&project);
    }
}

#[test]
fn a_merge_is_remembered_once_git_has_forgotten_the_branch() {
    let project = project_with_work();
    project.git(&["switch", "-q", "main"]);
    project.git(&["merge", "-q", "--squash", "billing"]);
    project.git(&["commit", "-qm", "Billing"]);
    project.git(&["branch", "-qD", "billing"]);
    assert_merged(&project);
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "-q", "--prune=now"]);
    commit(&project, "later.rs", "later\n");
    assert_merged(&project);
}

#[test]
fn unmerged_work_stays_out_and_is_recalled_with_its_branch() {
    let project = project_with_work();
    project.git(&["switch", "-q", "main"]);
    for is_deleted in [false, true] {
        for view in views(&project) {
            assert_lacks!(view, "Postgres", "handle_dispute");
        }
        let recalled = Agent::new(&project, &is_deleted.to_string()).prompt("queue the events");
        let fate = if is_deleted { "abandoned" } else { "not merged" };
        assert_has!(recalled, "Postgres", format!("on branch billing, {fate}"));
        project.program("git", &["branch", "-qD", "billing"]).output().unwrap();
    }
    assert_has!(project.ok(&["resume"]), "Next: Commit the fix");
}

#[test]
fn a_new_branch_of_an_old_name_is_new_work() {
    let project = project_with_work();
    project.git(&["switch", "-q", "main"]);
    project.git(&["branch", "-qD", "billing"]);
    commit(&project, "other.rs", "other\n");
    project.git(&["switch", "-qc", "billing"]);
    let [brief, resume, _] = views(&project);
    assert_lacks!(brief, "handle_dispute", "Postgres");
    assert_lacks!(resume, "handle_dispute");
}

#[test]
fn closing_under_a_fast_clock_hides_nothing_that_follows() {
    let project = Sandbox::new();
    project.sweep("goal: billing\nstate: half done\ntask: Convert the refunds");
    project.at("2099-01-01T00:00:00Z").ok(&["resume", "--close", "merged"]);
    project.sweep(WORK);
    let [brief, ..] = views(&project);
    assert_has!(brief, "importer");
    assert_lacks!(brief, "refunds");
}

const NOT_MERGED: &str = "on a branch that is not merged here";

/// On `main`, whose decision a branch has superseded twice over. Gives that decision's id.
fn project_with_experiment() -> (Sandbox, String) {
    let project = Sandbox::new();
    commit(&project, "cache.rs", "one\n");
    project.sweep("goal: speed\nstate: begun\ndecision: Cache pages in Redis\n  file: cache.rs");
    let first = project.add(&["decision", "Cache pages in Redis"]);
    project.git(&["switch", "-qc", "trial"]);
    commit(&project, "trial.rs", "trial\n");
    let second = project.add(&["decision", "Cache pages in Varnish", "--supersedes", &first]);
    project.sweep(&format!(
        "decision: Cache pages in Memcached\n  supersedes: {second}\n  file: cache.rs"
    ));
    for view in views(&project) {
        assert_lacks!(view, "Redis", "Varnish");
    }
    project.git(&["switch", "-q", "main"]);
    (project, first)
}

#[test]
fn a_decision_holds_until_the_branch_that_superseded_it_is_merged() {
    let (project, _) = project_with_experiment();
    for view in views(&project) {
        assert_has!(view, "Redis", NOT_MERGED);
        assert_lacks!(view, "Varnish", "Memcached");
    }
    assert_eq!(project.each("text", &["query", "cache", "pages"])[0], "Cache pages in Redis");
    let file = project.dir.join("cache.rs");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}});
    for recalled in [
        Agent::new(&project, "asks").prompt("Cache the pages in Redis or Memcached?"),
        Agent::new(&project, "reads").context("PostToolUse", read),
    ] {
        assert_eq!(recalled.matches("in Redis").count(), 1, "{recalled}");
        assert_has!(recalled, NOT_MERGED, "Memcached", "on branch trial, not merged");
    }
    project.git(&["merge", "-q", "--squash", "trial"]);
    project.git(&["commit", "-qm", "Trial"]);
    let [brief, resume, notepad] = views(&project);
    assert_has!(brief, "Memcached");
    for view in [brief, resume, notepad] {
        assert_lacks!(view, "Redis", "Varnish");
    }
}

#[test]
fn a_decision_that_outlives_its_successors_branch_can_still_be_ended() {
    let endings: [fn(&Sandbox, &str) -> String; 3] = [
        |project, id| project.add(&["decision", "Cache nothing", "--supersedes", id]),
        |project, id| project.ok(&["delete", id]),
        |project, _| project.ok(&["notepad", "delete", "priority", "Redis"]),
    ];
    for end in endings {
        let (project, id) = project_with_experiment();
        project.git(&["branch", "-qD", "trial"]);
        assert_has!(Agent::new(&project, "before").start("startup"), "Redis");
        end(&project, &id);
        for view in views(&project) {
            assert_lacks!(view, "Redis");
        }
    }
}

#[test]
fn what_the_notepad_says_of_other_branches_is_not_imported_as_items() {
    let (project, _) = project_with_experiment();
    let notepad = project.ok(&["notepad"]);
    assert_has!(notepad, "1 note not shown", NOT_MERGED);
    let other = Sandbox::new();
    other.write("copy.md", notepad);
    other.ok(&["import", "copy.md"]);
    let imported = other.ok(&["query", "--all"]);
    assert_has!(imported, "decision: Cache pages in Redis");
    assert_lacks!(imported, "not shown", NOT_MERGED);
}
