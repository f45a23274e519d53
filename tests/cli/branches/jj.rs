//! With the real jj, which `.ci/run` installs.

use super::{commit, git, standing};
use crate::support::{Sandbox, finish};
use crate::{assert_has, assert_lacks};

const WORK: &str = "goal: fees\nstate: half done\nnext: Finish round_fee";

fn jj(project: &Sandbox, commands: &str) -> String {
    let project = project.with_env("JJ_USER", "Tester").with_env("JJ_EMAIL", "tester@example.com");
    let run = |command: &str| {
        finish(project.program("jj", &Vec::from_iter(command.split(' '))), b"").success()
    };
    commands.split("; ").map(run).collect()
}

/// With and without a `.git` beside the `.jj`, on an empty change above `main`.
fn projects() -> [Sandbox; 2] {
    ["--colocate", "--no-colocate"].map(|layout| {
        let project = Sandbox::outside_git();
        jj(&project, &format!("git init {layout}"));
        project.write("start.py", "start\n");
        jj(&project, "commit -m Start; bookmark set main -r @-");
        project
    })
}

#[test]
#[ignore = "needs jj"]
fn a_change_is_the_same_work_however_it_is_rewritten() {
    for project in projects() {
        project.write("fees.py", "rate = 1\n");
        jj(&project, "commit -m Fees; bookmark set fees -r @-");
        project.sweep(WORK);
        let id = project.add(&["decision", "Round fees to even"]);
        project.write("fees.py", "rate = 2\n");
        for rewrite in ["status", "squash", "describe fees -m Reworded", "edit fees"] {
            jj(&project, rewrite);
            assert_has!(project.ok(&["brief"]), "Next: Finish round_fee", "to even\n");
        }
        jj(&project, "new main");
        assert_eq!(standing(&project, &id), "elsewhere");
        project.write("other.py", "other\n");
        jj(&project, "commit -m Other; bookmark set main -r @-; rebase -r fees -d main");
        assert_eq!(standing(&project, &id), "elsewhere");
        jj(&project, "bookmark set main -r fees; new main");
        assert_eq!(standing(&project, &id), "holds");
        assert_lacks!(project.ok(&["brief"]), "round_fee");
    }
}

#[test]
#[ignore = "needs jj"]
fn an_abandoned_change_ends_nothing() {
    for project in projects() {
        let old = project.add(&["decision", "Render pages on the server"]);
        project.write("server.py", "server\n");
        jj(&project, "commit -m Server; bookmark set main -r @-");
        project.write("app.js", "app\n");
        jj(&project, "describe -m Spike");
        let new = project.add(&["decision", "Render pages in the browser", "--supersedes", &old]);
        assert_eq!(standing(&project, &old), "ended");
        jj(&project, "abandon");
        assert_eq!([standing(&project, &old), standing(&project, &new)], ["holds", "abandoned"]);
    }
}

#[test]
#[ignore = "needs jj"]
fn a_change_is_not_the_trunk_while_gits_head_is_still_on_main() {
    let project = Sandbox::new();
    let old = project.add(&["decision", "Render pages on the server"]);
    project.write("app.js", "app\n");
    jj(&project, "git init --colocate; describe -m Spike");
    assert_eq!(project.git(&["branch", "--show-current"]), "main\n");
    let new = project.add(&["decision", "Render pages in the browser", "--supersedes", &old]);
    let both = || [standing(&project, &old), standing(&project, &new)];
    assert_eq!(both(), ["ended", "holds"]);
    jj(&project, "bookmark set spike -r @; new main");
    assert_eq!(both(), ["holds", "elsewhere"]);
    jj(&project, "abandon spike");
    assert_eq!(both(), ["holds", "abandoned"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs jj"]
fn what_distill_finds_belongs_to_the_change_and_not_to_gits_branch() {
    use crate::support::{agent::Agent, model::Model};

    let model = Model::new();
    let project = &model.project;
    std::os::unix::fs::symlink(which::which("jj").unwrap(), model.file("bin/jj")).unwrap();
    project.write("app.js", "app\n");
    jj(project, "git init --colocate; describe -m Spike");
    let mut agent = Agent::new(project, "s1");
    agent.start("startup");
    agent.now().user("Render the pages.".into(), serde_json::json!({ "gitBranch": "main" }));
    crate::support::model::carry_on(&mut agent, &[("Go on.", "Done.")]);
    model.replies("decision: Render pages in the browser\n  line: 1\n");
    project.ok(&["distill"]);
    let id = model.id("Render pages in the browser");
    jj(project, "bookmark set spike -r @; new main");
    assert_eq!(standing(project, &id), "elsewhere");
}

#[test]
#[ignore = "needs jj"]
fn work_that_git_commits_beside_jj_is_its_branchs() {
    for branch in ["main", "fees"] {
        let project = Sandbox::new();
        git(&project, &format!("switch -qC {branch}"));
        project.sweep("state: begun\nnext: Read the spec");
        jj(&project, "git init --colocate");
        project.sweep(WORK);
        let before = project.add(&["decision", "Round fees to even"]);
        commit(&project, "fees.py", "fees\n");
        let after = project.add(&["decision", "Keep fees in cents"]);
        let both = || [standing(&project, &before), standing(&project, &after)];
        assert_eq!(both(), ["holds", "holds"], "{branch}");
        assert_has!(project.ok(&["brief"]), "Next: Finish round_fee");
        git(&project, "switch -q main");
        assert_eq!(both(), [if branch == "main" { "holds" } else { "elsewhere" }; 2]);
    }
}

#[test]
#[ignore = "needs jj"]
fn a_second_workspace_shares_the_ledger_and_no_commit_has_the_handoff() {
    for project in projects() {
        project.add(&["constraint", "Keep money in whole cents"]);
        jj(&project, "workspace add ../second");
        let second = project.in_dir("../second");
        assert_has!(second.ok(&["brief"]), "whole cents");
        second.ok(&["sweep", "begin"]);
        assert_eq!(jj(&second, "diff --name-only"), "");
        second.write("fees.py", "fees\n");
        second.sweep(WORK);
        let id = second.add(&["decision", "Round fees to even"]);
        assert_has!(second.read("RESUME.md"), "round_fee");
        assert_eq!(jj(&second, "diff --name-only"), "fees.py\n");
        assert_eq!([standing(&second, &id), standing(&project, &id)], ["holds", "elsewhere"]);
        assert_lacks!(project.ok(&["brief"]), "round_fee");
    }
}

#[test]
#[ignore = "needs jj"]
fn a_ledger_made_before_jj_was_known_is_kept() {
    let project = Sandbox::outside_git();
    project.add(&["constraint", "Keep money in whole cents"]);
    jj(&project, "git init --no-colocate");
    project.add(&["constraint", "Round fees to even"]);
    assert_has!(project.ok(&["brief"]), "whole cents", "to even");
}
