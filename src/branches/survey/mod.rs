//! Works out from git how far a spot's work has come: `work` finds its commits, and this file
//! looks for them among the branches, with `squash` for those that were rewritten on the way.

mod squash;
mod work;

use std::cell::OnceCell;
use std::collections::HashMap;

pub use squash::Search;
use work::Work;

use super::Reach;
use super::graph::{Commits, FileChange, Graph};
use super::memory::{Answer, Findings, key};
use super::reflog::Reflog;
use crate::model::{Spot, Time};
use crate::project::Git;
use crate::store::Ledger;

pub struct Survey {
    git: Git,
    /// The line that is checked out.
    line: String,
    graph: Graph,
    /// The tips of the trunks, and of what is checked out.
    targets: Vec<String>,
    /// Every ancestor of a trunk.
    in_trunk: Commits,
    /// Those reached by first parents alone, which leaves out the commits of merged branches.
    on_trunk_line: Commits,
    /// The same two for what is checked out.
    in_head: Commits,
    on_head_line: Commits,
    /// jj's unnamed heads, then every local and remote branch except the trunks, the latest first.
    branches: Vec<Branch>,
    /// What each commit that has been read changed.
    changed: HashMap<String, Vec<FileChange>>,
    merge_subjects: OnceCell<String>,
    pub findings: Findings,
}

#[derive(Default)]
struct Branch {
    name: String,
    is_remote: bool,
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
        let format = "--format=%(objectname) %(refname)";
        let refs = ["for-each-ref", format, "--sort=-committerdate", "refs/heads", "refs/remotes"];
        let refs = git.output(&refs).unwrap_or_default();
        let nameless = git.jj.iter().flat_map(|jj| jj.commits("visible_heads()"));
        let (trunk, branches): (Vec<_>, Vec<_>) = nameless
            .map(|tip| Branch { tip, ..Branch::default() })
            .chain(refs.lines().filter_map(Branch::read))
            .partition(|branch| trunks.contains(&&*branch.name));
        let mut trunk: Vec<_> = trunk.into_iter().map(|branch| branch.tip).collect();
        trunk.extend(git.jj.iter().flat_map(|jj| jj.bookmarks(trunks)));
        let head = Vec::from_iter(git.work_commit());
        let targets = [&trunk[..], &head].concat();

        let mut tips = findings.all_tips();
        tips.extend(targets.iter().chain(branches.iter().map(|branch| &branch.tip)).cloned());
        tips.extend(ledger.unmerged_spots(trunks).into_iter().flatten().flat_map(|at| at.commit));
        let graph = Graph::behind(git, tips.iter().map(String::as_str).chain(reflog.stops()));
        Self {
            git: git.clone(),
            line: line.to_owned(),
            in_trunk: graph.ancestors(&trunk),
            on_trunk_line: graph.first_parents(&trunk),
            in_head: graph.ancestors(&head),
            on_head_line: graph.first_parents(&head),
            graph,
            targets,
            branches,
            changed: HashMap::new(),
            merge_subjects: OnceCell::new(),
            findings,
        }
    }

    /// An answer for each attempt that was made at the spot, the latest first.
    pub fn answers(&mut self, spot: &Spot, ledger: &Ledger, reflog: &Reflog) -> Vec<Answer> {
        let (mut answers, mut until) = (Vec::new(), Some(Time::LAST));
        while let Some(end) = until {
            let work = self.work(spot, end, ledger, reflog);
            let mut answer = self.answer(spot, &work, reflog);
            if matches!(answer.reach, Reach::Unsure | Reach::Abandoned)
                && let Some(landed) =
                    self.find(self.findings.landed_before_facts(spot), &self.in_trunk)
            {
                answer = Answer { reach: Reach::Merged, landed: Some(landed), ..answer };
            }
            if answer.landed.is_some() && work.is_latest {
                self.findings.tips.entry(key(spot)).or_default().pop_last();
            }
            until = answer.since;
            answers.push(answer);
        }
        answers
    }

    fn answer(&mut self, spot: &Spot, work: &Work, reflog: &Reflog) -> Answer {
        let is_checked_out = work.live_as.as_ref() == Some(&self.line);
        let (commit, since) = (work.commits.last(), work.since);
        let answer = |reach| Answer { reach, commit: commit.cloned(), landed: None, since };
        // Work that is still checked out may go on after it has been merged.
        let merged = |landed| Answer {
            landed: Some(landed),
            ..answer(if is_checked_out { Reach::Here } else { Reach::Merged })
        };
        if let Some(commit) = self.find(&work.commits, &self.in_trunk) {
            return merged(commit);
        }
        if !is_checked_out && self.find(&work.commits, &self.on_head_line).is_some() {
            return answer(Reach::Here);
        }

        let is_alive = work.live_as.is_some() || self.holders(&work.commits).next().is_some();
        let searches: Vec<_> =
            work.tips.iter().flat_map(|tip| self.search(tip, !is_alive)).collect();
        let landed: Vec<_> = searches.iter().flat_map(|search| search.landed.clone()).collect();
        let has_only_a_name = work.commits.is_empty() && !is_alive && !spot.after_merge;
        let named =
            || (has_only_a_name && work.is_latest).then(|| self.merge_naming(spot, reflog))?;
        if let Some(commit) = self.find(&landed, &self.in_trunk).or_else(named) {
            return merged(commit);
        }
        if is_checked_out || work.is_latest && reflog.carries_on(spot, false) {
            return answer(Reach::Here);
        }
        if self.find(work.commits.iter().chain(&landed), &self.in_head).is_some() {
            return answer(Reach::Merged);
        }

        // What is said on a merged branch that has no new commit may be about the merged work, or
        // about the next.
        let is_ambiguous = spot.after_merge && work.commits.is_empty();
        // If a branch changes just one file, any edit to those lines looks like its squash. That
        // raises a doubt only once the branch has been deleted.
        let is_in_doubt = |search: &Search| {
            search.is_untried || self.has_any(&search.alike) && (!is_alive || search.size > 1)
        };
        answer(if is_ambiguous || searches.iter().any(is_in_doubt) || self.has_come_in_part(work) {
            Reach::Unsure
        } else if is_alive || self.holders(&landed).next().is_some() || spot.is_shared() {
            // A teammate's branch need never have been pushed.
            Reach::Elsewhere
        } else if searches.iter().any(|search| search.size > 0) {
            Reach::Abandoned
        } else {
            Reach::Unsure
        })
    }

    /// The first commit may have been cherry-picked alone, or squashed before the rest were made.
    fn has_come_in_part(&mut self, work: &Work) -> bool {
        let first = work.commits.first().filter(|first| !work.tips.contains(first));
        let part = first.and_then(|first| self.search(first, false));
        part.is_some_and(|part| self.has_any(&part.landed))
    }

    fn find<'a>(
        &self,
        commits: impl IntoIterator<Item = &'a String>,
        among: &Commits,
    ) -> Option<String> {
        commits.into_iter().find(|commit| self.graph.has(among, commit)).cloned()
    }

    /// Whether a trunk, or what is checked out, has any of these commits.
    fn has_any<'a>(&self, commits: impl IntoIterator<Item = &'a String> + Copy) -> bool {
        self.find(commits, &self.in_trunk).or(self.find(commits, &self.in_head)).is_some()
    }

    /// The tips of the branches that have any of these commits.
    fn holders(&self, commits: &[String]) -> impl Iterator<Item = &String> {
        let holds = move |branch: &&Branch| {
            let ancestors = branch.ancestors.get_or_init(|| self.graph.ancestors(&[&branch.tip]));
            self.find(commits, ancestors).is_some()
        };
        self.branches.iter().filter(holds).map(|branch| &branch.tip)
    }

    /// A later merge into the trunk that names the spot's branch, in the reflog or in its subject:
    /// "Merge branch 'NAME'", or "Merge pull request #1 from OWNER/NAME".
    fn merge_naming(&self, spot: &Spot, reflog: &Reflog) -> Option<String> {
        let branch = spot.branch()?;
        let subjects = self.merge_subjects.get_or_init(|| {
            let log = "log --merges --branches --remotes --no-show-signature -1000 --format=%H:%s";
            self.git.output(&Vec::from_iter(log.split(' '))).unwrap_or_default()
        });
        let quoted = format!("'{branch}'");
        let named = subjects.lines().filter_map(|line| {
            let (commit, source) = line.split(" into ").next()?.split_once(':')?;
            let pulled = source.split_once(" from ").and_then(|(_, from)| from.split_once('/'));
            (source.contains(&quoted) || pulled?.1 == branch).then_some(commit)
        });
        let is_later =
            |merge| spot.commit.as_ref().is_none_or(|commit| self.graph.descends(merge, commit));
        let mut merges = reflog.merges_of(branch).chain(named);
        merges
            .find(|merge| self.graph.has(&self.in_trunk, merge) && is_later(*merge))
            .map(Into::into)
    }

    /// Whether a commit is on the trunk's own line. A branch that was at such a commit may only have
    /// been cut from it, so it does not show that the branch was merged.
    fn is_trunks(&self, commit: &str) -> bool {
        self.graph.has(&self.on_trunk_line, commit)
    }
}

impl Branch {
    fn read(line: &str) -> Option<Self> {
        let (tip, name) = line.split_once(' ')?;
        let local = name.strip_prefix("refs/heads/");
        let name =
            local.or_else(|| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1))?;
        let (name, tip, is_remote) = (name.to_owned(), tip.to_owned(), local.is_none());
        (name != "HEAD").then(|| Self { name, is_remote, tip, ..Self::default() })
    }
}
