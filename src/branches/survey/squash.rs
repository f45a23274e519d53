//! Finds work that arrived under other commits: by a squash, a rebase or a cherry-pick.
//!
//! It has arrived in a commit if merging it there would change nothing. Trial merges are slow, so
//! git is asked only once every file of the work has been touched, and each commit is looked at once.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Survey;
use crate::branches::graph::{FileChange, changed_files};
use crate::project::Git;

/// Enough of a large branch's files to know it by.
const MOST_FILES: usize = 100;

/// How many new commits are read, the latest, and how many of those get a trial merge.
const MOST_READ: usize = 1_000;
const MOST_TRIED: usize = 16;

/// In how many other branches, the latest, work that has lost its own is sought.
const MOST_BRANCHES: usize = 20;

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
    pub landed: BTreeSet<String>,
    /// Those that look like its squash, though git cannot confirm that.
    pub alike: BTreeSet<String>,
    /// Whether git could not make the trial merges, as one older than 2.39 cannot.
    #[serde(skip)]
    pub is_untried: bool,
}

impl Search {
    /// Takes note of what a commit changed, and says how many of the work's files that touches.
    fn follow(&mut self, changes: &[FileChange]) -> usize {
        let mut touched = 0;
        for (before, after) in changes {
            let names = [Some(before), after.as_ref()].into_iter().flatten();
            if names.clone().any(|name| self.files.contains(name)) {
                touched += 1;
                self.untouched.retain(|file| names.clone().all(|name| name != file));
                self.files.extend(after.clone());
            }
        }
        touched
    }
}

impl Survey {
    /// Carries the search for a tip on over the commits that are new to it: those of the trunks and
    /// HEAD, and with `widely` those of other branches. None if git cannot answer.
    pub(super) fn search(&mut self, tip: &str, widely: bool) -> Option<Search> {
        let mut search = self.findings.searches.get(tip).cloned().or_else(|| self.begin(tip))?;
        let others = self.branches.iter().take(MOST_BRANCHES).filter(|_| widely);
        let tips: Vec<_> = others.map(|branch| &branch.tip).chain(&self.targets).cloned().collect();
        let (wanted, searched) =
            (self.graph.ancestors(&tips), self.graph.ancestors(&search.searched));
        let new = self.graph.list(|commit| wanted[commit] && !searched[commit]);
        let new: Vec<_> = new.take(MOST_READ).collect();

        // Searches are carried on together, so most have the same commits left.
        let unread: Vec<_> =
            new.iter().copied().filter(|id| !self.changed.contains_key(*id)).collect();
        let files =
            changed_files(&self.git, &unread).filter(|files| files.len() == unread.len())?;
        self.changed.extend(unread.into_iter().map(str::to_owned).zip(files));

        let touching =
            new.iter().rev().map(|&commit| (commit, search.follow(&self.changed[commit])));
        let mut touching: Vec<_> = touching.filter(|(_, touched)| *touched > 0).collect();
        // The likeliest first: those that touch the most files, and of those the latest.
        touching.reverse();
        touching.sort_by_key(|(_, touched)| Reverse(*touched));
        touching.truncate(MOST_TRIED);
        // The squash may be further back than was read. It then shows in a trial merge into a target.
        let is_partial = new.len() == MOST_READ && search.size > 0;
        if is_partial || search.untouched.is_empty() && !touching.is_empty() {
            touching.extend(BTreeSet::from_iter(self.targets.iter().map(|tip| (tip.as_str(), 0))));
            let commits = touching.iter().map(|(commit, _)| *commit);
            let Some(outcomes) = trial_merges(&self.git, tip, commits) else {
                return Some(Search { is_untried: true, ..search });
            };
            for ((commit, touched), outcome) in touching.into_iter().zip(outcomes) {
                match outcome {
                    Trial::ChangesNothing => search.landed.insert(commit.to_owned()),
                    Trial::Conflicts if touched >= search.size => {
                        search.alike.insert(commit.to_owned())
                    }
                    _ => continue,
                };
            }
        }
        search.searched = [tips, vec![tip.to_owned()]].concat();
        self.findings.searches.insert(tip.to_owned(), search.clone());
        Some(search)
    }

    fn begin(&self, tip: &str) -> Option<Search> {
        let own = self.graph.ancestors(&[tip]);
        // The work starts where it leaves HEAD, or if HEAD has all of it, where it leaves the trunk.
        let is_in_head = self.graph.has(&self.in_head, tip);
        let is_others =
            |commit: usize| self.in_trunk[commit] || self.in_head[commit] && !is_in_head;
        let base = self.graph.list(|commit| own[commit] && is_others(commit)).next()?;
        let changes = changed_files(&self.git, &[&format!("{tip} {base}")])?.concat();
        let files: BTreeSet<_> =
            changes.into_iter().map(|(path, _)| path).take(MOST_FILES).collect();
        let (size, untouched, searched) = (files.len(), files.clone(), vec![tip.to_owned()]);
        Some(Search { size, files, untouched, searched, ..Search::default() })
    }
}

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
