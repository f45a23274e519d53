//! Works out from git how far a spot's work has come.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::graph::Graph;
use super::reflog::Reflog;
use super::{Reach, squash};
use crate::model::Spot;
use crate::project::Git;

pub struct Survey<'a> {
    git: &'a Git,
    current: Option<String>,
    head: String,
    trunks: Vec<String>,
    /// Each branch with its commit, the remotes' among them.
    tips: Vec<(String, String)>,
    reflog: Reflog,
    behind_head: OnceCell<Graph>,
    behind_trunks: OnceCell<Graph>,
    squashes: RefCell<HashMap<String, Option<String>>>,
}

impl<'a> Survey<'a> {
    pub fn new(git: &'a Git, current: Option<String>, trunks: Vec<String>) -> Self {
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"];
        let tip = |line: &str| {
            let (commit, name) = line.split_once(' ')?;
            let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
            Some((name.strip_prefix("refs/heads/").or_else(remote)?.to_owned(), commit.to_owned()))
        };
        Self {
            git,
            current,
            head: git.head().unwrap_or_default(),
            trunks,
            tips: git.output(&refs).unwrap_or_default().lines().filter_map(tip).collect(),
            reflog: Reflog::read(git),
            behind_head: OnceCell::new(),
            behind_trunks: OnceCell::new(),
            squashes: RefCell::default(),
        }
    }

    /// Also gives the commit that holds the work, if it has arrived. `landed` is an earlier answer.
    pub fn reach(&self, spot: &Spot, landed: Option<String>) -> (Reach, Option<String>) {
        // A teammate's spot is not trusted to be a hash, and must never be taken for an option.
        let commit =
            spot.commit.as_deref().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let branch = spot.branch.as_deref().map(|branch| self.now_called(branch));
        if branch.is_some() && branch != spot.branch.as_deref() && branch == self.current.as_deref()
        {
            return (Reach::Here, None);
        }
        if let Some(trunk) = branch.filter(|branch| self.is_trunk(branch)) {
            // Every branch is cut from the trunk, so only one that was cut right there carries on.
            let carries_on = self.forebears().any(|(from, at)| from == trunk && Some(at) == commit);
            return (if carries_on { Reach::Here } else { Reach::Everywhere }, None);
        }

        let work = self.commits_of(spot.branch.as_deref(), commit);
        let arrived = |commit: &&String| self.head_graph().has(commit);
        let own = work.iter().find(arrived);
        let landed = own.or(landed.as_ref().filter(arrived)).cloned().or_else(|| {
            let by_name = || {
                Some(self.head_graph().merge_of(branch.filter(|_| work.is_empty())?)?.to_owned())
            };
            work.iter().rev().find_map(|tip| self.squash_of(tip)).or_else(by_name)
        });

        let is_on_trunk = self.current.as_deref().is_some_and(|current| self.is_trunk(current));
        let is_finished = || landed.as_ref().is_some_and(|commit| self.trunk_graph().has(commit));
        let was_cut = || {
            let is_behind = commit.is_none_or(|commit| self.head_graph().has(commit));
            self.forebears().any(|(from, _)| Some(from) == branch) && is_behind
                || own.is_some_and(|commit| self.head_graph().has_on_own_line(commit))
                || self.current.is_none() && self.is_detached_from(branch, commit)
        };
        let is_known = || {
            branch.is_none_or(|branch| {
                self.reflog.after(branch, None)[2].is_some()
                    || self.tips_of(branch).next().is_some()
            })
        };
        let reach = match &landed {
            _ if !is_on_trunk && was_cut() && !is_finished() => Reach::Here,
            Some(_) => Reach::Merged,
            None if is_known() => Reach::Elsewhere,
            None => Reach::Unknown,
        };
        (reach, landed.filter(|_| reach == Reach::Merged))
    }

    /// The commits that hold what was being done at a spot, oldest first. A sweep often comes before
    /// the commit, so those that followed it on the branch count too.
    fn commits_of(&self, branch: Option<&str>, commit: Option<&str>) -> Vec<String> {
        let Some(branch) = branch else { return Vec::from_iter(commit.map(str::to_owned)) };
        let name = self.now_called(branch);
        let later =
            self.reflog.after(branch, commit).into_iter().flatten().chain(self.tips_of(name));
        let mut work: Vec<String> = Vec::new();
        for candidate in commit.into_iter().chain(later) {
            let is_own = match self.reflog.made_on(candidate) {
                Some(maker) => maker == self.reflog.name(branch),
                None => !self.trunk_graph().has_on_own_line(candidate),
            };
            if is_own && !work.iter().any(|known| known == candidate) {
                work.push(candidate.to_owned());
            }
        }
        work
    }

    fn is_detached_from(&self, branch: Option<&str>, commit: Option<&str>) -> bool {
        match branch {
            Some(branch) => {
                self.reflog.made_on(&self.head) == Some(branch)
                    && !self.trunk_graph().has(&self.head)
            }
            None => commit == Some(&self.head),
        }
    }

    fn squash_of(&self, tip: &str) -> Option<String> {
        let mut known = self.squashes.borrow_mut();
        known
            .entry(tip.to_owned())
            .or_insert_with(|| squash::landing(self.git, tip, &self.head))
            .clone()
    }

    fn forebears(&self) -> impl Iterator<Item = (&str, &str)> {
        self.reflog.forebears(self.current.as_deref().unwrap_or_default())
    }

    /// A name that is in use again means the new branch, whatever became of the old one.
    fn now_called<'b>(&'b self, branch: &'b str) -> &'b str {
        if self.current.as_deref() == Some(branch) { branch } else { self.reflog.name(branch) }
    }

    fn tips_of(&self, branch: &str) -> impl Iterator<Item = &str> {
        self.tips.iter().filter(move |(name, _)| name == branch).map(|(_, commit)| commit.as_str())
    }

    fn is_trunk(&self, branch: &str) -> bool {
        self.trunks.iter().any(|trunk| trunk == branch)
    }

    fn head_graph(&self) -> &Graph {
        self.behind_head.get_or_init(|| Graph::behind(self.git, &[&self.head]))
    }

    fn trunk_graph(&self) -> &Graph {
        let tips: Vec<_> = self.trunks.iter().flat_map(|trunk| self.tips_of(trunk)).collect();
        if !tips.is_empty() && tips.iter().all(|tip| *tip == self.head) {
            return self.head_graph();
        }
        self.behind_trunks.get_or_init(|| Graph::behind(self.git, &tips))
    }
}
