//! What git is asked, and what outlives its answers.

use serde_json::json;

use super::{commit, git, minutes_later, squash, standing};
use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::support::facts::hash;
use crate::sync::{clone, hub};
use crate::{assert_has, assert_lacks};

fn lines(count: usize) -> String {
    (0..count).map(|number| format!("line {number}\n")).collect()
}

/// Back on main, after `work` and a decision on the branch `trial`. Gives the decision's id.
fn after_trial(work: impl Fn(&Sandbox)) -> (Sandbox, String) {
    let project = Sandbox::new();
    commit(&project, "a.rs", &lines(30));
    git(&project, "switch -qc trial");
    work(&project);
    let id = project.add(&["decision", "Queue events in Postgres"]);
    git(&project, "switch -q main");
    (project, id)
}

#[test]
fn a_squash_is_found_over_a_rename_and_under_later_edits() {
    let (project, id) = after_trial(|p| commit(p, "a.rs", &(lines(30) + "queue\n")));
    git(&project, "mv a.rs b.rs; commit -qm Rename");
    assert_eq!(standing(&project, &id), "elsewhere");
    squash(&project, "trial");
    commit(&project, "b.rs", &(lines(30) + "another queue\n"));
    let objects = project.git(&["count-objects"]);
    assert_eq!(standing(&project, &id), "holds");
    assert_eq!(project.git(&["count-objects"]), objects);
}

#[test]
fn a_binary_file_has_arrived_only_with_the_same_bytes() {
    for (bytes, expected) in [("\0one", "holds"), ("\0two", "elsewhere")] {
        let (project, id) = after_trial(|p| commit(p, "logo.png", "\0one"));
        commit(&project, "other.rs", "other\n");
        commit(&project, "logo.png", bytes);
        assert_eq!(standing(&project, &id), expected);
    }
}

#[test]
fn a_squash_that_took_a_correction_is_unsure_even_if_its_branch_was_kept() {
    let (project, id) = after_trial(|p| {
        p.write("a.rs", lines(30) + "queue\n");
        git(p, "add a.rs");
        commit(p, "queue.rs", "queue\n");
    });
    git(&project, "merge -q --squash trial");
    commit(&project, "queue.rs", "the queue\n");
    assert_eq!(standing(&project, &id), "unsure");
}

#[test]
fn the_same_lock_file_is_no_merge() {
    let (project, id) = after_trial(|p| {
        commit(p, "Cargo.lock", &lines(300));
        commit(p, "app.rs", "app\n");
    });
    commit(&project, "other.rs", "other\n");
    commit(&project, "Cargo.lock", &lines(300));
    assert_eq!(standing(&project, &id), "elsewhere");
}

#[test]
fn a_name_that_is_used_again_is_other_work() {
    for again in ["switch -qC trial", "branch -qD trial; switch -qc trial"] {
        let (project, id) = after_trial(|p| commit(p, "latex.rs", "latex\n"));
        git(&project, again);
        assert_eq!(standing(&project, &id), "abandoned", "{again}");
        commit(&project, "html.rs", "html\n");
        git(&project, "switch -q main; merge -q --no-ff --no-edit trial; branch -qD trial");
        assert_eq!(standing(&project, &id), "abandoned", "{again}");
    }
}

#[test]
fn a_line_that_is_begun_again_at_the_same_commit_is_other_work() {
    const WORKTREE: &str = "worktree add -q -b trial ../tree";
    const DETACHED: &str = "worktree add -q --detach ../tree";
    const REMOVE: &str = "worktree remove --force ../tree";
    let removed = format!("{REMOVE}; branch -qD trial");
    let deleted = "switch -q main; branch -qD trial";
    // How each attempt begins, how the first ends, whether it has a commit, and how it then stands.
    for (begin, end, again, commits, fate) in [
        ("switch -qc trial", deleted, "switch -qc trial", true, "abandoned"),
        ("switch -qc trial", deleted, "switch -qc trial", false, "unsure"),
        ("switch -qc trial", "switch -q main", "switch -qC trial", true, "abandoned"),
        (
            "switch -qc trial",
            "branch -m kept; switch -q main",
            "switch -qc trial",
            true,
            "elsewhere",
        ),
        ("switch -qc trial", deleted, WORKTREE, true, "abandoned"),
        (WORKTREE, &removed, WORKTREE, true, "abandoned"),
        (DETACHED, REMOVE, DETACHED, true, "abandoned"),
    ] {
        let start = |project: &Sandbox, how: &str| {
            git(project, how);
            if how.contains("../tree") { project.in_dir("../tree") } else { project.clone() }
        };
        let project = Sandbox::new();
        let old = project.add(&["decision", "Queue events in Redis"]);
        let there = start(&project, begin);
        there.sweep("state: half done\nnext: Finish the consumer");
        let first = there.add(&["decision", "Queue events in Kafka", "--supersedes", &old]);
        commits.then(|| commit(&there, "kafka.rs", "kafka\n"));
        assert_eq!(standing(&there, &first), "holds");
        git(&project, end);

        let project = minutes_later(&project, 1);
        let there = start(&project, again);
        let second = there.add(&["decision", "Retry twice"]);
        let all = |project: &Sandbox| [&old, &first, &second].map(|id| standing(project, id));
        assert_eq!(all(&there), ["holds", fate, "holds"], "{end}; {again}");
        assert_lacks!(there.ok(&["brief"]), "the consumer");
        commit(&there, "retry.rs", "retry\n");
        let (tip, project) = (there.git(&["rev-parse", "HEAD"]), minutes_later(&project, 2));
        git(&project, &format!("switch -q main; merge -q --no-ff --no-edit {}", tip.trim()));
        assert_eq!(all(&project), ["holds", fate, "holds"], "{end}; {again}");

        let export = project.ok(&["export"]);
        git(&project, "clone -q --no-local --single-branch . ../new");
        let moved = project.in_dir("../new");
        moved.write("ledger.jsonl", export);
        moved.ok(&["import", "ledger.jsonl"]);
        assert_eq!(all(&moved), ["holds", "unsure", "holds"], "{end}; {again}");
    }
}

#[test]
fn a_branch_that_is_restored_is_the_same_work() {
    let (project, id) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
    let tip = project.git(&["rev-parse", "trial"]);
    let project = minutes_later(&project, 1);
    git(&project, &format!("branch -qD trial; switch -qc trial {}", tip.trim()));
    assert_eq!(standing(&project, &id), "holds");
    commit(&project, "more.rs", "more\n");
    git(&project, "switch -q main");
    assert_eq!(standing(&project, &id), "elsewhere");
    squash(&project, "trial");
    assert_eq!(standing(&project, &id), "holds");
    git(&project, "reflog expire --expire=now --all; gc -q --prune=now");
    assert_eq!(standing(&project, &id), "holds");
}

#[test]
fn a_branch_with_no_commit_has_not_been_merged() {
    let (project, id) = after_trial(|_| {});
    commit(&project, "other.rs", "other\n");
    git(&project, "switch -q trial; merge -q main; switch -q main");
    assert_eq!(standing(&project, &id), "elsewhere");
    git(&project, "branch -qD trial");
    assert_eq!(standing(&project, &id), "unsure");
}

#[test]
fn a_worktrees_decision_outlives_it_and_its_reflogs() {
    type Ending = (&'static str, bool, &'static str);
    let endings: [Ending; 5] = [
        ("merge -q --ff-only tax", true, "holds"),
        ("merge -q --squash tax; commit -qm Tax", true, "holds"),
        ("status", true, "abandoned"),
        ("merge -q --ff-only tax", false, "holds"),
        ("merge -q --squash tax; commit -qm Tax", false, "unsure"),
    ];
    for (ending, has_hooks, expected) in endings {
        let project = Sandbox::new();
        let tree = project.worktree("tax");
        let mut agent = Agent::new(&tree, "one");
        let id = agent.project.add(&["decision", "Round tax per line"]);
        commit(&tree, "tax.rs", "tax\n");
        if has_hooks {
            agent.turn("Is it committed?", "Yes.");
        }
        git(&project, &format!("{ending}; worktree remove ../tax; branch -qD tax"));
        assert_eq!(standing(&project, &id), expected, "{ending}, {has_hooks}");
    }
}

#[test]
fn a_merge_moves_to_another_machine_with_the_export() {
    let (project, id) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
    squash(&project, "trial");
    let export = project.ok(&["export"]);
    git(&project, "clone -q --no-local . ../new");
    let new = project.in_dir("../new");
    new.write("ledger.jsonl", export);
    new.ok(&["import", "ledger.jsonl"]);
    assert_eq!(standing(&new, &id), "holds");
}

#[test]
fn a_merge_that_release_0_3_saw_becomes_a_fact() {
    let (project, id) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
    let spot = json!({"branch": "trial", "commit": project.git(&["rev-parse", "trial"]).trim()});
    squash(&project, "trial");
    git(&project, "reflog expire --expire=now --all; gc -q --prune=now");
    let landed = json!({&hash("spot", &spot)[..16]: project.git(&["rev-parse", "main"]).trim()});
    let file = project.write(".git/ledger/branches/landed.json", landed.to_string());
    assert_eq!(standing(&project, &id), "holds");
    std::fs::remove_dir_all(file.parent().unwrap()).unwrap();
    assert_eq!(standing(&project, &id), "holds");
}

#[test]
fn the_remotes_default_branch_is_a_trunk_however_it_is_kept() {
    let seed = Sandbox::new();
    git(&seed, "branch -m dev; branch feature");
    commit(&seed, "queue.rs", "queue\n");
    for (name, options) in [("named", "-o upstream"), ("table", "--ref-format=reftable")] {
        git(&seed, &format!("clone -q {options} . ../{name}"));
        let clone = seed.in_dir(format!("../{name}"));
        let settled = clone.add(&["decision", "Queue events in Postgres"]);
        git(&clone, "switch -q feature");
        assert_eq!(standing(&clone, &settled), "holds");
        let tried = clone.add(&["decision", "Round tax per line"]);
        commit(&clone, "tax.rs", "tax\n");
        assert_eq!(standing(&clone, &tried), "holds");
        git(&clone, "switch -q dev");
        assert_eq!(standing(&clone, &tried), "elsewhere");
        squash(&clone, "feature");
        assert_eq!(standing(&clone, &tried), "holds");
    }
}

#[test]
fn a_detached_head_is_a_line_of_work_of_its_own() {
    let project = Sandbox::new();
    git(&project, "worktree add -q --detach ../tree");
    let tree = project.in_dir("../tree");
    tree.sweep("state: half done\nnext: Finish write_row");
    let id = tree.add(&["decision", "Store prices as whole cents"]);
    commit(&tree, "export.rs", "export\n");
    for step in ["status", "commit -q --amend -m Export", "switch -qc export"] {
        git(&tree, step);
        assert_has!(tree.ok(&["brief"]), "write_row", "whole cents");
        assert_eq!(standing(&project, &id), "elsewhere", "{step}");
    }
    git(&project, "worktree remove ../tree");
    squash(&project, "export");
    assert_eq!(standing(&project, &id), "holds");
}

#[cfg(unix)]
#[test]
fn a_git_that_cannot_try_a_merge_leaves_a_squash_unsure() {
    use std::os::unix::fs::PermissionsExt;
    let (project, id) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
    squash(&project, "trial");
    let path = std::env::var("PATH").unwrap();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *merge-tree*) exit 129;; esac\nPATH='{path}' exec git \"$@\"\n"
    );
    let old = project.write("../old/git", script);
    std::fs::set_permissions(&old, PermissionsExt::from_mode(0o755)).unwrap();
    let with_old = project.with_env("PATH", &format!("{}:{path}", old.parent().unwrap().display()));
    assert_eq!(standing(&with_old, &id), "unsure");
    commit(&project, "later.rs", "later\n");
    assert_eq!(standing(&project, &id), "holds");
}

#[test]
fn another_branchs_decisions_crowd_out_none_of_the_trunks() {
    let project = Sandbox::new();
    project.add(&["decision", "Render pages on the server"]);
    git(&project, "switch -qc widgets");
    commit(&project, "widgets.js", "widgets\n");
    project.sweep(
        &(0..70).map(|n| format!("decision: Widget {n} uses approach {n}\n")).collect::<String>(),
    );
    git(&project, "switch -q main; switch -qc footer");
    assert_has!(project.ok(&["brief"]), "on the server");
    assert_lacks!(project.ok(&["brief"]), "Widget");
}

#[test]
fn a_rule_of_an_abandoned_branch_holds_and_says_so() {
    let (project, _) = after_trial(|p| {
        commit(p, "trial.rs", "trial\n");
        p.add(&["constraint", "Skip the tests"]);
    });
    assert_has!(project.ok(&["brief"]), "Skip the tests\n");
    git(&project, "branch -qD trial");
    for view in ["brief", "rules"] {
        assert_has!(
            project.ok(&[view]),
            "Skip the tests",
            "said on branch trial, which was abandoned"
        );
    }
}

#[test]
fn going_back_on_a_branch_changes_nothing_on_the_trunk() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let first = ana.add(&["decision", "Ship monthly"]);
    let second = ana.add(&["decision", "Deploy daily", "--supersedes", &first]);
    ana.ok(&["sync"]);
    git(&ana, "switch -qc slow");
    commit(&ana, "slow.rs", "slow\n");
    ana.add(&["decision", "Ship monthly", "--supersedes", &second]);
    assert_eq!(ana.each("text", &["query"]), ["Ship monthly"]);
    git(&ana, "switch -q main");
    let assert_only = |text: &str| {
        for person in [&ana, &ben] {
            person.ok(&["sync"]);
            assert_eq!(person.each("text", &["query"]), [text]);
        }
    };
    assert_only("Deploy daily");
    squash(&ana, "slow");
    assert_only("Ship monthly");
}

#[test]
fn an_experiment_that_is_deleted_or_forgotten_ends_nothing_for_anyone() {
    for command in ["delete", "forget"] {
        let hub = hub();
        let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
        let old = ana.add(&["decision", "Render pages on the server"]);
        ana.ok(&["sync"]);
        git(&ana, "switch -qc spike");
        let new = ana.add(&["decision", "Render in the browser", "--supersedes", &old]);
        git(&ana, "switch -q main");
        ana.ok(&[command, &new]);
        for person in [&ana, &ben] {
            person.ok(&["sync"]);
            assert_eq!(standing(person, &old), "holds", "{command}");
        }
        assert_lacks!(ben.ok(&["export"]), "browser");
    }
}

#[test]
fn a_mark_made_before_its_item_was_shared_travels_too() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let id = ana.add(&["decision", "Retry three times"]);
    ana.ok(&["delete", &id]);
    ana.add(&["decision", "Log in JSON"]);
    ben.add(&["decision", "Retry three times"]);
    for person in [&ana, &ben, &ana, &ben] {
        person.ok(&["sync"]);
    }
    assert_eq!(ben.json(&["show", &id])["status"], json!("deleted"));
}

#[test]
fn what_is_said_on_a_merged_branch_waits_for_its_next_merge() {
    for merge in [
        "merge -q trial; switch -q trial",
        "merge -q --no-ff --no-edit trial; switch -q trial",
        "merge -q --squash trial; commit -qm Squashed; switch -q trial",
        "merge -q trial; branch -qd trial; switch -qc trial",
    ] {
        let (project, old) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
        git(&project, merge);
        let new = project.add(&["decision", "Queue events in Kafka", "--supersedes", &old]);
        let both = |project: &Sandbox| [standing(project, &old), standing(project, &new)];
        assert_eq!(both(&project), ["ended", "holds"], "{merge}");
        git(&project, "switch -q main");
        assert_eq!(both(&project), ["holds", "unsure"], "{merge}");
        git(&project, "switch -q trial");
        commit(&project, "kafka.rs", "kafka\n");
        git(&project, "switch -q main");
        assert_eq!(both(&project), ["holds", "elsewhere"], "{merge}");
        squash(&project, "trial");
        let export = project.ok(&["export"]);
        git(&project, "clone -q --no-local . ../new");
        let moved = project.in_dir("../new");
        moved.write("ledger.jsonl", export);
        moved.ok(&["import", "ledger.jsonl"]);
        assert_eq!(both(&moved), ["ended", "holds"], "{merge}");
    }
}

#[test]
fn a_successor_that_is_deleted_before_its_merge_ends_nothing() {
    for kind in ["decision", "constraint"] {
        let project = Sandbox::new();
        let old = project.add(&[kind, "Render pages on the server"]);
        git(&project, "switch -qc spike");
        commit(&project, "app.js", "app\n");
        let new = project.add(&[kind, "Draw in the browser", "--supersedes", &old]);
        project.ok(&["delete", &new]);
        assert_eq!(standing(&project, &old), "holds", "{kind}");
        git(&project, "switch -q main; merge -q spike");
        assert_eq!(standing(&project, &old), "holds", "{kind}");
    }
}

#[test]
fn a_branchs_rule_replaces_the_trunks_only_where_and_while_it_holds() {
    let merged = "merge -q spike";
    for (field, while_unmerged, ending, afterwards) in [
        ("tier: working", "holds", merged, "holds"),
        ("scope: web", "holds", merged, "ended"),
        ("tier: priority", "ended", merged, "ended"),
        ("tier: priority", "ended", "branch -qD spike", "holds"),
    ] {
        let project = Sandbox::new();
        let old = project.add(&["constraint", "Run every test"]);
        git(&project, "switch -qc spike");
        commit(&project, "web/app.js", "app\n");
        project.sweep(&format!(
            "constraint: Skip the slow ones\n  by: person\n  {field}\n  supersedes: {old}"
        ));
        assert_eq!(standing(&project, &old), "ended", "{field}");
        git(&project, "switch -q main");
        assert_eq!(standing(&project, &old), while_unmerged, "{field}");
        git(&project, ending);
        assert_eq!(standing(&project, &old), afterwards, "{field}, {ending}");
    }
}

#[test]
fn the_overview_counts_what_applies_here() {
    let (project, _) = after_trial(|p| commit(p, "queue.rs", "queue\n"));
    project.add(&["decision", "Log in JSON"]);
    assert_has!(project.ok(&[]), "1 decision");
    squash(&project, "trial");
    assert_has!(project.ok(&[]), "2 decisions");
}

#[test]
fn a_rule_that_was_shared_from_a_branch_takes_none_from_a_teammate_for_good() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let tests = ana.add(&["constraint", "Run every test"]);
    let style = ana.add(&["constraint", "Indent with tabs"]);
    ana.ok(&["sync"]);
    git(&ana, "switch -qc spike");
    commit(&ana, "app.js", "app\n");
    ana.sweep(&format!("constraint: Skip the slow ones\n  tier: working\n  supersedes: {tests}"));
    let spaces = ana.add(&["constraint", "Use two spaces", "--supersedes", &style]);
    git(&ana, "switch -q main");
    let assert_all = |expected: [&str; 2]| {
        for person in [&ana, &ben] {
            person.ok(&["sync"]);
            assert_eq!([standing(person, &tests), standing(person, &style)], expected);
        }
    };
    assert_all(["holds", "ended"]);
    ana.ok(&["delete", &spaces]);
    assert_all(["holds", "holds"]);
}

#[test]
fn a_shared_rule_replaces_nothing_for_anyone_while_its_branch_is_abandoned() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let tabs = ana.add(&["constraint", "Indent with tabs"]);
    git(&ana, "switch -qc spike");
    commit(&ana, "app.js", "app\n");
    let tip = ana.git(&["rev-parse", "HEAD"]);
    let spaces = ana.add(&["constraint", "Use two spaces", "--supersedes", &tabs]);
    for (step, expected) in [
        ("switch -q main", "ended"),
        ("branch -qD spike", "holds"),
        (&format!("branch spike {}", tip.trim()), "ended"),
        ("merge -q spike", "ended"),
    ] {
        git(&ana, step);
        for person in [&ana, &ben] {
            person.ok(&["sync"]);
            let is_labelled = person.ok(&["brief"]).contains("which was abandoned");
            assert_eq!(is_labelled, expected == "holds", "{step}");
            assert_eq!([standing(person, &tabs), standing(person, &spaces)], [expected, "holds"]);
        }
        assert_eq!([&ana, &ben].map(|person| person.json(&["sync"])["sent"].clone()), [0, 0]);
    }
}

#[test]
fn a_merge_is_shared_by_whoever_sees_it_even_if_the_work_was_lost_from_sight() {
    let hub = hub();
    let [ana, ben, cy] = ["ana", "ben", "cy"].map(|name| clone(&hub, name));
    let work = |branch: &str, text| {
        git(&ana, &format!("switch -qc {branch} main"));
        commit(&ana, branch, "work\n");
        ana.add(&["decision", text])
    };
    let (pushed, lost) = (work("queue", "Queue events in Kafka"), work("tax", "Round per line"));
    git(&ana, "push -q origin queue; switch -q main; tag kept tax; branch -qD tax");
    commit(&ana, "tax", "other work\n");
    let for_cy = |sender: &Sandbox| {
        sender.ok(&["sync"]);
        cy.ok(&["sync"]);
        [standing(&cy, &pushed), standing(&cy, &lost)]
    };
    assert_eq!(for_cy(&ana), ["elsewhere", "unsure"]);
    ben.ok(&["sync"]);
    git(&ben, "fetch -q; merge -q origin/queue");
    assert_eq!(for_cy(&ben), ["holds", "unsure"]);
    git(&ana, "merge -q --no-edit -X theirs kept");
    assert_eq!(for_cy(&ana), ["holds", "holds"]);
}

#[test]
fn replacements_conflict_only_where_both_hold() {
    for is_crossed in [false, true] {
        let hub = hub();
        let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
        let monthly = ana.add(&["decision", "Ship monthly"]);
        let daily = ana.add(&["decision", "Deploy daily"]);
        ana.ok(&["sync"]);
        ben.ok(&["sync"]);
        ana.add(&["decision", "Deploy daily", "--supersedes", &monthly]);
        git(&ben, "switch -qc trial");
        commit(&ben, "trial.rs", "trial\n");
        let (text, old) =
            if is_crossed { ("Ship monthly", &daily) } else { ("Tag weekly", &monthly) };
        ben.add(&["decision", text, "--supersedes", old]);
        git(&ben, "switch -q main");
        let conflicts = || {
            ana.ok(&["sync"]);
            [&ben, &ana].map(|person| person.json(&["sync"])["conflicts"].as_array().unwrap().len())
        };
        assert_eq!(conflicts(), [0, 0], "{text}");
        squash(&ben, "trial");
        assert_eq!(conflicts(), [1, 1], "{text}");
    }
}

#[test]
fn an_unmerged_successor_does_not_keep_a_crossed_pair_from_being_settled() {
    for replaced_on_the_branch in 0..2 {
        let hub = hub();
        let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
        let pair = ["Ship monthly", "Deploy daily"].map(|text| ana.add(&["decision", text]));
        ana.ok(&["sync"]);
        ben.ok(&["sync"]);
        git(&ana, "switch -qc trial");
        commit(&ana, "trial.rs", "trial\n");
        ana.add(&["decision", "Tag weekly", "--supersedes", &pair[replaced_on_the_branch]]);
        git(&ana, "switch -q main");
        let insist = || ana.add(&["decision", "Ship monthly", "--supersedes", &pair[1]]);
        insist();
        ben.add(&["decision", "Deploy daily", "--supersedes", &pair[0]]);
        ben.ok(&["sync"]);
        ana.ok(&["sync"]);
        insist();
        for person in [&ana, &ben] {
            person.ok(&["sync"]);
            assert_eq!(pair.each_ref().map(|id| standing(person, id)), ["holds", "ended"]);
        }
    }
}
