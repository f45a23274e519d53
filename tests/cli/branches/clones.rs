//! Three people work at random, and the trunk loses nothing that it did not end itself.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::{commit, git};
use crate::support::{Sandbox, seeded};
use crate::sync::{clone, hub};

/// Each number picks one of whatever there is to pick from.
#[derive(Debug, Clone)]
enum Step {
    Decide { supersedes: Option<usize> },
    Try { supersedes: usize, commits_first: bool, syncs_first: bool, in_worktree: bool },
    Land { trial: usize, way: usize },
    Abandon { trial: usize, deletes_decision: bool },
    Pull,
    Collect,
    Sync,
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let step = prop_oneof![
        2 => proptest::option::of(0..9_usize).prop_map(|supersedes| Step::Decide { supersedes }),
        4 => (0..9_usize, any::<[bool; 3]>()).prop_map(|(supersedes, [commits_first, syncs_first, in_worktree])| {
            Step::Try { supersedes, commits_first, syncs_first, in_worktree }
        }),
        3 => (0..9_usize, 0..3_usize).prop_map(|(trial, way)| Step::Land { trial, way }),
        2 => (0..9_usize, any::<bool>()).prop_map(|(trial, deletes_decision)| Step::Abandon { trial, deletes_decision }),
        1 => Just(Step::Pull),
        1 => Just(Step::Collect),
        3 => Just(Step::Sync),
    ];
    proptest::collection::vec((0..3_usize, step), 30)
}

struct Trial {
    branch: String,
    decision: String,
    supersedes: Option<String>,
}

struct Person {
    /// On `main` between steps.
    clone: Sandbox,
    trials: Vec<Trial>,
    /// What held for them after their last step.
    holding: Vec<String>,
}

/// What has reached the trunk, and what that has superseded.
#[derive(Default)]
struct Trunk {
    settled: BTreeSet<String>,
    ended: BTreeSet<String>,
}

fn decide(project: &Sandbox, number: usize, supersedes: Option<&String>) -> String {
    let text = format!("Take option {number}");
    let old = supersedes.into_iter().flat_map(|old| ["--supersedes", old]);
    project.add(&Vec::from_iter(["decision", &text].into_iter().chain(old)))
}

impl Person {
    fn take(&mut self, number: usize, step: &Step, trunk: &mut Trunk) {
        let Self { clone, trials, holding } = self;
        let pick = |index: usize| holding.get(index % holding.len().max(1)).cloned();
        let mut end_trial =
            |index: usize| (!trials.is_empty()).then(|| trials.remove(index % trials.len()));
        match *step {
            Step::Decide { supersedes } => {
                let old = supersedes.and_then(pick);
                trunk.settled.insert(decide(clone, number, old.as_ref()));
                trunk.ended.extend(old);
            }
            Step::Try { supersedes, commits_first, syncs_first, in_worktree } => {
                let (branch, supersedes) = (format!("trial-{number}"), pick(supersedes));
                let there = if in_worktree { clone.worktree(&branch) } else { clone.clone() };
                git(&there, &format!("switch -qC {branch}"));
                let work = |part| commit(&there, &format!("{branch}.rs"), part);
                commits_first.then(|| work("begun\n"));
                let decision = decide(&there, number, supersedes.as_ref());
                syncs_first.then(|| there.ok(&["sync"]));
                work("done\n");
                git(
                    clone,
                    &if in_worktree {
                        format!("worktree remove ../{branch}")
                    } else {
                        "switch -q main".into()
                    },
                );
                trials.push(Trial { branch, decision, supersedes });
            }
            Step::Land { trial, way } => {
                let Some(Trial { branch, decision, supersedes }) = end_trial(trial) else { return };
                let way = [
                    "merge -q --no-ff --no-edit B",
                    "merge -q --squash B; commit -qm Squashed",
                    "rebase -q main B; switch -q main; merge -q B",
                ][way];
                git(
                    clone,
                    &format!("pull -q; {way}; push -q; branch -qD B")
                        .replace(" B", &format!(" {branch}")),
                );
                trunk.settled.insert(decision);
                trunk.ended.extend(supersedes);
            }
            Step::Abandon { trial, deletes_decision } => {
                let Some(Trial { branch, decision, .. }) = end_trial(trial) else { return };
                git(clone, &format!("branch -qD {branch}"));
                deletes_decision.then(|| clone.ok(&["delete", &decision]));
            }
            Step::Pull => git(clone, "pull -q"),
            Step::Collect => git(clone, "reflog expire --expire=now --all; gc -q --prune=now"),
            Step::Sync => drop(clone.ok(&["sync"])),
        }
    }

    /// The status and the standing of each item that has not been deleted.
    fn items(&self) -> BTreeMap<String, [String; 2]> {
        let all = self.clone.json(&["query", "--all", "--limit", "999"]);
        let all = all.as_array().unwrap().iter().filter(|item| item["status"] != "deleted");
        let text = |item: &serde_json::Value, field| item[field].as_str().unwrap().to_owned();
        all.map(|item| (text(item, "id"), [text(item, "status"), text(item, "standing")])).collect()
    }

    fn look(&mut self) {
        let items = self.items().into_iter();
        self.holding =
            items.filter(|(_, [_, standing])| standing == "holds").map(|(id, _)| id).collect();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(3) })]

    #[test]
    fn the_trunk_loses_only_what_it_ended_and_all_agree(steps in steps()) {
        let (hub, mut trunk) = (hub(), Trunk::default());
        let mut people = ["ana", "ben", "cy"]
            .map(|name| Person { clone: clone(&hub, name), trials: Vec::new(), holding: Vec::new() });
        let opening = [(0, Step::Decide { supersedes: None }), (0, Step::Sync), (1, Step::Sync), (2, Step::Sync)];
        let closing = [0, 1, 2, 0, 1, 2].map(|who| (who, Step::Sync));
        for (number, (who, step)) in opening.iter().chain(&steps).chain(&closing).enumerate() {
            let person = &mut people[*who];
            let before = person.holding.clone();
            person.take(number, step, &mut trunk);
            person.look();
            for id in before.iter().filter(|id| !trunk.ended.contains(*id)) {
                prop_assert!(person.holding.contains(id), "step {number}, {step:?}, lost {id}");
            }
            for id in &person.holding {
                prop_assert!(trunk.settled.contains(id), "after step {number}, {step:?}, {id} holds unmerged");
            }
        }
        let statuses = |person: &Person| Vec::from_iter(person.items().into_iter().map(|(id, [status, _])| (id, status)));
        for person in &people {
            prop_assert_eq!(&person.holding, &Vec::from_iter(&trunk.settled - &trunk.ended));
            prop_assert_eq!(statuses(person), statuses(&people[0]));
        }
    }
}
