//! Works out from git how far a spot's work has come.

mod work;

use std::cell::{OnceCell, RefCell};

use super::Reach;
use super::graph::{Commits, Graph};
use super::memory::{Answer, Findings};
use super::reflog::Reflog;
use super::squash::{Search, Squashes};
use crate::model::Spot;
use crate::project::Git;
use crate::store::Ledger;

pub struct Survey {
    git: Git,
    /// The line that is checked out.
    line: String,
    graph: Graph,
    in_trunk: Commits,
    on_trunk_line: Commits,
    in_head: Commits,
    on_head_line: Commits,
    /// The branches but for the trunks, here and on remotes, and jj's nameless ones.
    branches: Vec<Branch>,
    /// Whether jj said which commit is its working copy. Else only the one below it is known.
    knows_working_copy: bool,
    squashes: Squashes,
    merge_subjects: OnceCell<String>,
    pub findings: RefCell<Findings>,
}

struct Branch {
    name: String,
    is_local: bool,
    tip: String,
    ancestors: OnceCell<Commits>,
}

impl Survey {
    pub fn new(
        git: &Git,
        ledger: &Ledger,
        reflog: &Reflog,
        line: &str,
        trunks: &[&str],
        findings: Findings,
    ) -> Self {
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"];
        let refs = git.output(&refs).unwrap_or_default();
        let (trunk, mut branches): (Vec<_>, Vec<_>) = refs
            .lines()
            .filter_map(Branch::read)
            .partition(|branch| trunks.contains(&&*branch.name));
        let mut trunk: Vec<_> = trunk.into_iter().map(|branch| branch.tip).collect();
        trunk.extend(git.jj.iter().flat_map(|jj| jj.bookmarks(trunks)));
        let nameless = git.jj.iter().flat_map(|jj| jj.commits("visible_heads()"));
        branches.extend(nameless.map(|tip| Branch::new("", true, tip)));
        let knows_working_copy = branches.iter().any(|branch| branch.name.is_empty());
        let head = Vec::from_iter(git.work_commit());

        let spots = ledger.unmerged_spots(trunks).unwrap_or_default();
        let known =
            spots.iter().flat_map(|spot| &spot.commit).chain(findings.tips.values().flatten());
        let tips = trunk.iter().chain(&head).chain(branches.iter().map(|branch| &branch.tip));
        let graph = Graph::behind(git, tips.chain(known).map(String::as_str).chain(reflog.stops()));
        let mut targets = [&trunk[..], &head].concat();
        targets.sort();
        targets.dedup();
        Self {
            git: git.clone(),
            line: line.to_owned(),
            in_trunk: graph.ancestors(&trunk),
            on_trunk_line: graph.first_parents(&trunk),
            in_head: graph.ancestors(&head),
            on_head_line: graph.first_parents(&head),
            squashes: Squashes::among(&graph, targets),
            graph,
            branches,
            knows_working_copy,
            merge_subjects: OnceCell::new(),
            findings: findings.into(),
        }
    }

    pub fn answer(&self, spot: &Spot, ledger: &Ledger, reflog: &Reflog) -> Answer {
        let work = self.work(spot, ledger, reflog);
        let answer = |reach| Answer { reach, commit: work.commits.last().cloned(), landed: None };
        let merged =
            |landed: &String| Answer { landed: Some(landed.clone()), ..answer(Reach::Merged) };
        let find = |commits: &[String], among: &Commits| {
            commits.iter().find(|commit| self.graph.has(among, commit)).cloned()
        };
        if work.live_as.as_ref() == Some(&self.line) {
            return answer(Reach::Here);
        }
        if let Some(commit) = find(&work.commits, &self.in_trunk) {
            return merged(&commit);
        }
        if find(&work.commits, &self.on_head_line).is_some() {
            return answer(Reach::Here);
        }

        let searches: Vec<_> = work.tips.iter().filter_map(|tip| self.search(tip)).collect();
        let landed: Vec<_> = searches.iter().flat_map(|search| search.landed.clone()).collect();
        let named = || self.merge_naming(spot, reflog).filter(|_| work.commits.is_empty());
        let is_alive = work.live_as.is_some() || self.holders(&work.commits).next().is_some();
        if let Some(commit) = find(&landed, &self.in_trunk).or_else(|| (!is_alive).then(named)?) {
            return merged(&commit);
        }
        // Its first commit alone may have been picked, or it went on after a squash.
        let has_come_in_part = || {
            let first = work.commits.first().filter(|first| !work.tips.contains(first));
            first
                .and_then(|first| self.search(first))
                .is_some_and(|search| !search.landed.is_empty())
        };
        // Any edit to the same lines looks like the squash of a branch that changes one file.
        let is_in_doubt = |search: &Search| {
            search.is_untried || search.is_in_doubt && (!is_alive || search.size > 1)
        };
        answer(if reflog.carries_on(spot, false) {
            Reach::Here
        } else if find(&work.commits, &self.in_head).or(find(&landed, &self.in_head)).is_some() {
            Reach::Merged
        } else if searches.iter().any(is_in_doubt) || has_come_in_part() {
            Reach::Unsure
        } else if is_alive || spot.is_shared() {
            // A teammate's branch need never have been pushed.
            Reach::Elsewhere
        } else if searches.iter().any(|search| search.size > 0) {
            Reach::Abandoned
        } else {
            Reach::Unsure
        })
    }

    fn search(&self, tip: &str) -> Option<Search> {
        let searches = &mut self.findings.borrow_mut().searches;
        let search =
            self.squashes.search(&self.git, &self.graph, tip, searches.get(tip).cloned())?;
        if !search.is_untried {
            searches.insert(tip.to_owned(), search.clone());
        }
        Some(search)
    }

    /// The tips of the branches that have any of these commits.
    fn holders(&self, commits: &[String]) -> impl Iterator<Item = &String> {
        let holds = move |branch: &&Branch| {
            let ancestors = branch.ancestors.get_or_init(|| self.graph.ancestors(&[&branch.tip]));
            commits.iter().any(|commit| self.graph.has(ancestors, commit))
        };
        self.branches.iter().filter(holds).map(|branch| &branch.tip)
    }

    /// A merge into the trunk, after the spot, that names its branch as git and the large hosts do.
    fn merge_naming(&self, spot: &Spot, reflog: &Reflog) -> Option<String> {
        let branch = spot.branch()?;
        let log = [
            "log",
            "--merges",
            "--branches",
            "--remotes",
            "--no-show-signature",
            "-1000",
            "--format=%H %s",
        ];
        let subjects =
            self.merge_subjects.get_or_init(|| self.git.output(&log).unwrap_or_default());
        let (quoted, pulled) = (format!("'{branch}'"), |from: &str| {
            from.split_once('/').is_some_and(|(_, name)| name == branch)
        });
        let named =
            subjects.lines().filter_map(|line| line.split_once(' ')).filter(|(_, subject)| {
                let source = subject.split(" into ").next().unwrap_or(subject);
                source.contains(&quoted)
                    || source.split_once(" from ").is_some_and(|(_, from)| pulled(from))
            });
        let logged = reflog
            .merges
            .iter()
            .filter(|(name, _)| name == branch)
            .map(|(_, commit)| commit.as_str());
        let is_later =
            |merge| spot.commit.as_ref().is_none_or(|commit| self.graph.descends(merge, commit));
        let mut merges = logged.chain(named.map(|(commit, _)| commit));
        merges.find(|merge| self.trunk_has(merge) && is_later(*merge)).map(str::to_owned)
    }

    pub fn trunk_has(&self, commit: &str) -> bool {
        self.graph.has(&self.in_trunk, commit)
    }

    /// Whether a commit is on the trunk's own line, where it may be only what a branch was cut from.
    fn is_trunks(&self, commit: &str) -> bool {
        self.graph.has(&self.on_trunk_line, commit)
    }
}

impl Branch {
    fn new(name: &str, is_local: bool, tip: String) -> Self {
        Self { name: name.to_owned(), is_local, tip, ancestors: OnceCell::new() }
    }

    fn read(line: &str) -> Option<Self> {
        let (tip, name) = line.split_once(' ')?;
        let local = name.strip_prefix("refs/heads/");
        let name =
            local.or_else(|| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1))?;
        (name != "HEAD").then(|| Self::new(name, local.is_some(), tip.to_owned()))
    }
}
