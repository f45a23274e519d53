//! Finds work that arrived under other commits: by a squash, a rebase or a cherry-pick.
//!
//! It has arrived in a commit if merging it there would change nothing. Trial merges are slow, so
//! git is asked only once every file of the work has been touched, and each commit is looked at once.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::graph::{Commits, FileChange, Graph, changed_files};
use crate::project::Git;

/// Enough of a large branch's files to know it by.
const MOST_FILES: usize = 100;

/// How many new commits are read, the latest, and how many of those get a trial merge.
const MOST_READ: usize = 1_000;
const MOST_TRIED: usize = 16;

/// How far the search for one tip's changes has come. It is kept between calls.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    /// How many files the work changes.
    pub size: usize,
    /// Those files, also under the names that they have been given since.
    files: BTreeSet<String>,
    /// Those of them that no commit has touched yet.
    untouched: BTreeSet<String>,
    /// All that lies behind these commits has been looked at.
    searched: Vec<String>,
    /// The commits in which it has arrived.
    pub landed: Vec<String>,
    /// Whether a commit looks like its squash, but git cannot confirm that.
    pub is_in_doubt: bool,
    /// Whether git could not make the trial merges, as one older than 2.39 cannot.
    #[serde(skip)]
    pub is_untried: bool,
}

pub struct Squashes {
    /// The trunks and HEAD.
    targets: Vec<String>,
    behind_targets: Commits,
    behind_trunks: Commits,
    /// The commits that are left to look at, for each value of [`Search::searched`].
    unsearched: RefCell<HashMap<Vec<String>, Vec<String>>>,
    changed: RefCell<HashMap<String, Vec<FileChange>>>,
}

impl Squashes {
    pub fn among(graph: &Graph, trunks: &[String], head: &[String]) -> Self {
        let targets = Vec::from_iter(BTreeSet::from_iter([trunks, head].concat()));
        Self {
            behind_targets: graph.ancestors(&targets),
            behind_trunks: graph.ancestors(trunks),
            targets,
            unsearched: RefCell::default(),
            changed: RefCell::default(),
        }
    }

    /// Carries a search on over the commits that are new to it. None if git cannot answer.
    pub fn search(
        &self,
        git: &Git,
        graph: &Graph,
        tip: &str,
        earlier: Option<Search>,
    ) -> Option<Search> {
        let mut search = earlier.or_else(|| self.begin(git, graph, tip))?;
        // Searches are carried on together, so most have the same commits left.
        let mut unsearched = self.unsearched.borrow_mut();
        let new = unsearched.entry(search.searched.clone()).or_insert_with(|| {
            let searched = graph.ancestors(&search.searched);
            let new = graph.list(|commit| self.behind_targets[commit] && !searched[commit]);
            new.take(MOST_READ).map(str::to_owned).collect()
        });
        let new: Vec<_> = new.iter().map(String::as_str).collect();
        self.read(git, &new)?;

        let (changed, mut touching) = (self.changed.borrow(), Vec::new());
        for commit in new.iter().rev() {
            let mut touched = 0;
            for (before, after) in &changed[*commit] {
                let names = [Some(before), after.as_ref()].into_iter().flatten();
                if names.clone().any(|name| search.files.contains(name)) {
                    touched += 1;
                    search.untouched.retain(|file| names.clone().all(|name| name != file));
                    search.files.extend(after.clone());
                }
            }
            touching.extend((touched > 0).then_some((*commit, touched)));
        }
        // The likeliest first: those that touch the most files, and of those the latest.
        touching.reverse();
        touching.sort_by_key(|(_, touched)| Reverse(*touched));
        touching.truncate(MOST_TRIED);
        // The squash may be further back than was read. It then shows in a trial merge into a target.
        let is_partial = new.len() == MOST_READ && search.size > 0;
        if is_partial || search.untouched.is_empty() && !touching.is_empty() {
            touching.extend(self.targets.iter().map(|target| (target.as_str(), 0)));
            let outcomes = trial_merges(git, tip, touching.iter().map(|(commit, _)| *commit));
            search.is_untried = outcomes.is_none();
            for (&(commit, touched), outcome) in touching.iter().zip(outcomes.into_iter().flatten())
            {
                search.landed.extend((outcome == Trial::ChangesNothing).then(|| commit.to_owned()));
                search.is_in_doubt |= outcome == Trial::Conflicts && touched >= search.size;
            }
        }
        search.searched.clone_from(&self.targets);
        Some(search)
    }

    fn begin(&self, git: &Git, graph: &Graph, tip: &str) -> Option<Search> {
        let own = graph.ancestors(&[tip]);
        // The work starts where it leaves HEAD, or if HEAD has all of it, where it leaves the trunk.
        let is_in_head = graph.has(&self.behind_targets, tip);
        let others = if is_in_head { &self.behind_trunks } else { &self.behind_targets };
        let base = graph.list(|commit| others[commit] && own[commit]).next()?;
        let changes = changed_files(git, &[&format!("{tip} {base}")])?.concat();
        let files: BTreeSet<_> =
            changes.into_iter().map(|(path, _)| path).take(MOST_FILES).collect();
        let (size, untouched, searched) = (files.len(), files.clone(), vec![tip.to_owned()]);
        Some(Search { size, files, untouched, searched, ..Search::default() })
    }

    fn read(&self, git: &Git, commits: &[&str]) -> Option<()> {
        let mut changed = self.changed.borrow_mut();
        let unread: Vec<_> =
            commits.iter().copied().filter(|id| !changed.contains_key(*id)).collect();
        let files = changed_files(git, &unread).filter(|files| files.len() == unread.len())?;
        changed.extend(unread.into_iter().map(str::to_owned).zip(files));
        Some(())
    }
}

#[derive(PartialEq)]
enum Trial {
    ChangesNothing,
    Changes,
    Conflicts,
}

/// What merging `tip` into each commit would do. It takes git 2.39, and leaves the repository as it was.
fn trial_merges<'a>(
    git: &Git,
    tip: &str,
    commits: impl Iterator<Item = &'a str>,
) -> Option<Vec<Trial>> {
    let (pairs, trees): (String, String) =
        commits.map(|commit| (format!("{commit} {tip}\n"), format!("{commit}^{{tree}}\n"))).unzip();
    let trees = git.feed(&["cat-file", "--batch-check=%(objectname)"], &trees, None)?;
    let merge =
        ["merge-tree", "--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"];
    let printed = git.feed(&merge, &pairs, Some(tempfile::tempdir().ok()?.path()))?;
    let trial = |(record, tree): (&str, &str)| match record.strip_prefix("1\0") {
        Some(merged) if merged == tree => Trial::ChangesNothing,
        Some(_) => Trial::Changes,
        None => Trial::Conflicts,
    };
    Some(printed.split_terminator("\0\0").zip(trees.lines()).map(trial).collect())
}
