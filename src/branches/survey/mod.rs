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
    /// Every ancestor of a trunk.
    in_trunk: Commits,
    /// Those reached by first parents alone, which leaves out the commits of merged branches.
    on_trunk_line: Commits,
    /// The same two for what is checked out.
    in_head: Commits,
    on_head_line: Commits,
    /// Every local and remote branch except the trunks, and jj's unnamed heads.
    branches: Vec<Branch>,
    /// Whether jj could be run. If not, HEAD gives only the parent of its working copy.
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
        Self {
            git: git.clone(),
            line: line.to_owned(),
            in_trunk: graph.ancestors(&trunk),
            on_trunk_line: graph.first_parents(&trunk),
            in_head: graph.ancestors(&head),
            on_head_line: graph.first_parents(&head),
            squashes: Squashes::among(&graph, &trunk, &head),
            graph,
            branches,
            knows_working_copy,
            merge_subjects: OnceCell::new(),
            findings: findings.into(),
        }
    }

    pub fn answer(&self, spot: &Spot, ledger: &Ledger, reflog: &Reflog) -> Answer {
        let work = self.work(spot, ledger, reflog);
        let is_checked_out = work.live_as.as_ref() == Some(&self.line);
        let answer = |reach| Answer { reach, commit: work.commits.last().cloned(), landed: None };
        // Work that is still checked out may go on after it has been merged.
        let merged = |landed| Answer {
            landed: Some(landed),
            ..answer(if is_checked_out { Reach::Here } else { Reach::Merged })
        };
        let find = |commits: &[String], among: &Commits| {
            commits.iter().find(|commit| self.graph.has(among, commit)).cloned()
        };
        if let Some(commit) = find(&work.commits, &self.in_trunk) {
            return merged(commit);
        }
        if !is_checked_out && find(&work.commits, &self.on_head_line).is_some() {
            return answer(Reach::Here);
        }

        let searches: Vec<_> = work.tips.iter().filter_map(|tip| self.search(tip)).collect();
        let landed: Vec<_> = searches.iter().flat_map(|search| search.landed.clone()).collect();
        let is_alive = work.live_as.is_some() || self.holders(&work.commits).next().is_some();
        let has_only_a_name = work.commits.is_empty() && !is_alive && !spot.after_merge;
        let named = || has_only_a_name.then(|| self.merge_naming(spot, reflog))?;
        if let Some(commit) = find(&landed, &self.in_trunk).or_else(named) {
            return merged(commit);
        }
        // What is said on a merged branch that has no new commit may be about the merged work, or
        // about the next.
        let is_ambiguous = spot.after_merge && work.commits.is_empty();
        // The first commit may have been cherry-picked alone, or squashed before the rest were made.
        let has_come_in_part = || {
            let first = work.commits.first().filter(|first| !work.tips.contains(first));
            first
                .and_then(|first| self.search(first))
                .is_some_and(|search| !search.landed.is_empty())
        };
        // If a branch changes just one file, any edit to those lines looks like its squash. That
        // raises a doubt only once the branch has been deleted.
        let is_in_doubt = |search: &Search| {
            search.is_untried || search.is_in_doubt && (!is_alive || search.size > 1)
        };
        answer(if is_checked_out || reflog.carries_on(spot, false) {
            Reach::Here
        } else if find(&work.commits, &self.in_head).or(find(&landed, &self.in_head)).is_some() {
            Reach::Merged
        } else if is_ambiguous || searches.iter().any(is_in_doubt) || has_come_in_part() {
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

    /// A later merge into the trunk that names the spot's branch, in the reflog or in its subject:
    /// "Merge branch 'NAME'", or "Merge pull request #1 from OWNER/NAME".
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

    /// Whether a commit is on the trunk's own line. A branch that was at such a commit may only have
    /// been cut from it, so it does not show that the branch was merged.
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
