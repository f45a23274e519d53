//! The commits behind some tips, read from git in one call.

use std::collections::{HashMap, HashSet};

use crate::project::Git;

/// Work that lies further back than this is judged by its changes instead.
const MOST_COMMITS: &str = "--max-count=20000";

#[derive(Default)]
pub struct Graph {
    commits: HashSet<String>,
    /// The commits that were made on these lines themselves, or fast-forwarded onto them.
    first_parents: HashSet<String>,
    /// Each merge with its subject.
    merges: Vec<(String, String)>,
}

impl Graph {
    pub fn behind(git: &Git, tips: &[&str]) -> Self {
        if tips.is_empty() {
            return Self::default();
        }
        let log = ["log", "--no-show-signature", "--format=%H %P%x09%s", MOST_COMMITS];
        let log = git.output(&[&log, tips, &["--"]].concat()).unwrap_or_default();
        let (mut graph, mut parent_of) = (Self::default(), HashMap::new());
        for line in log.lines() {
            let (ids, subject) = line.split_once('\t').unwrap_or((line, ""));
            let ids: Vec<_> = ids.split_whitespace().collect();
            let Some(&commit) = ids.first() else { continue };
            graph.commits.insert(commit.to_owned());
            parent_of.extend(ids.get(1).map(|parent| (commit, *parent)));
            graph.merges.extend((ids.len() > 2).then(|| (commit.to_owned(), subject.to_owned())));
        }
        for tip in tips {
            let mut line =
                std::iter::successors(Some(*tip), |commit| parent_of.get(commit).copied());
            line.all(|commit| graph.first_parents.insert(commit.to_owned()));
        }
        graph
    }

    pub fn has(&self, commit: &str) -> bool {
        self.commits.contains(commit)
    }

    pub fn has_on_own_line(&self, commit: &str) -> bool {
        self.first_parents.contains(commit)
    }

    /// The merge whose subject names the branch, as git and the large hosts word it.
    pub fn merge_of(&self, branch: &str) -> Option<&str> {
        let names_it = |subject: &str| {
            let source = subject.split(" into ").next().unwrap_or(subject);
            let pulled = source.split_once(" from ").and_then(|(_, from)| from.split_once('/'));
            source.contains(&format!("'{branch}'"))
                || pulled.is_some_and(|(_, name)| name == branch)
        };
        self.merges.iter().find(|(_, subject)| names_it(subject)).map(|(commit, _)| commit.as_str())
    }
}
