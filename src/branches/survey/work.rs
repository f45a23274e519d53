//! Which commits hold the work that was being done at a spot.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Branch, Survey};
use crate::branches::memory::key;
use crate::branches::reflog::{Reflog, Trail};
use crate::model::{Spot, Time};
use crate::store::Ledger;

/// For how many tips of one piece of work a squash is sought.
const MOST_TIPS: usize = 4;

/// The commits of a spot's line from the spot on, since a decision often comes before its commit.
#[derive(Default)]
pub struct Work {
    pub commits: Vec<String>,
    /// The commits that a squash is likely to have been made from: the last, and where the line
    /// was first left.
    pub tips: Vec<String>,
    /// The line that it is on now, if that still exists.
    pub live_as: Option<String>,
    /// When this attempt was begun, if there was an earlier one at the same spot.
    pub since: Option<Time>,
    /// Whether no later attempt has taken over its name.
    pub is_latest: bool,
}

impl Work {
    fn of(commits: Vec<String>) -> Self {
        Self { tips: Vec::from_iter(commits.last().cloned()), commits, ..Self::default() }
    }
}

impl Survey {
    /// The work of the last attempt at the spot that was begun before `until`.
    pub(super) fn work(
        &mut self,
        spot: &Spot,
        until: Time,
        ledger: &Ledger,
        reflog: &Reflog,
    ) -> Work {
        // Clocks may differ, so times are heeded only where there has been more than one attempt.
        let starts = self.known_starts(spot, until, ledger);
        let from = starts.last().filter(|_| starts.len() > 1).unwrap_or(&Time::FIRST);
        let mut work = self.traced(spot, &(*from..until), ledger, reflog);
        let start = work.since.max(starts.last().copied()).unwrap_or(Time::FIRST);
        let is_again = starts.first().is_some_and(|first| *first < start)
            || reflog.trail(spot, &(Time::FIRST..start)).is_some();
        work.since = is_again.then_some(start);
        work.is_latest = until == Time::LAST;

        // A branch may be deleted, with its reflog, before its work is merged or fetched.
        let remembered =
            self.findings.tips.entry(key(spot)).or_default().entry(start.0).or_default();
        if work.live_as.is_none() {
            remembered.retain(|tip| !work.commits.contains(tip));
            work.commits.extend(remembered.clone());
            work.tips.splice(..0, remembered.clone());
        }
        work.tips.dedup();
        work.tips.truncate(MOST_TIPS);
        remembered.clone_from(&work.tips);
        // Someone may have added to it, on the remote or on a branch that was cut from it.
        let further = self.holders(&work.commits).filter(|tip| !work.tips.contains(tip));
        let further: Vec<_> = further.take(MOST_TIPS).cloned().collect();
        work.tips.extend(further);
        work
    }

    /// When the attempts before `until` were begun, which git forgets along with their branches.
    fn known_starts(&self, spot: &Spot, until: Time, ledger: &Ledger) -> BTreeSet<Time> {
        let seen = self.findings.tips.get(&key(spot)).into_iter().flat_map(BTreeMap::keys);
        let merged = ledger.merge_at(spot).ok().flatten().and_then(|merge| merge.since);
        // A merge has a time only if another attempt came before it.
        let merged = merged.into_iter().flat_map(|since| [Time::FIRST, since]);
        seen.copied().map(Time).chain(merged).filter(|start| *start < until).collect()
    }

    /// The work as jj, the reflog or else the ledger has it.
    fn traced(&self, spot: &Spot, span: &Range<Time>, ledger: &Ledger, reflog: &Reflog) -> Work {
        if spot.is_shared() {
            return Work::of(spot.commit.iter().cloned().collect());
        }
        if let Some(commit) = spot.commit.as_deref().filter(|_| spot.is_detached())
            && let Some(mut work) = self.of_change(commit)
        {
            // `git commit` takes what jj had in hand into a commit that has no change id.
            if let Some((commit, branch)) =
                self.graph.parent(commit).and_then(|id| reflog.committed_on(id))
            {
                work.commits.push(commit.to_owned());
                work.tips.push(commit.to_owned());
                work.live_as = branch.map(str::to_owned);
            }
            return work;
        }
        let mut work = match reflog.trail(spot, span) {
            Some(Trail { mut steps, live_as, begun }) => {
                steps.retain(|step| step.is_made || !self.is_trunks(&step.commit));
                let mut work = Work::of(steps.iter().map(|step| step.commit.clone()).collect());
                work.tips
                    .extend(steps.into_iter().find(|step| step.is_stop).map(|step| step.commit));
                Work { live_as: live_as.map(str::to_owned), since: begun, ..work }
            }
            None => self.without_reflog(spot, span, ledger, reflog),
        };
        let is_new = |commit: &String| !spot.after_merge || Some(commit) != spot.commit.as_ref();
        work.commits.retain(is_new);
        work.tips.retain(is_new);
        work
    }

    /// Under jj, the work is every version of its change. One that is gone was most likely squashed
    /// into the change below it, or was an empty one on top of that.
    fn of_change(&self, commit: &str) -> Option<Work> {
        let versions = self.graph.versions(commit);
        // If jj cannot be run, HEAD gives only the parent of its working copy.
        let has_run = self.branches.first().is_some_and(|branch| branch.name.is_empty());
        if versions.is_empty() || !has_run && self.is_trunks(commit) {
            return None;
        }
        let is_gone = !self.has_any(&versions) && self.holders(&versions).next().is_none();
        let below = self.graph.parent(commit).filter(|below| is_gone && !self.is_trunks(below));
        let mut work = below.and_then(|below| self.of_change(below)).unwrap_or_default();
        work.tips.insert(0, versions[0].clone());
        work.commits.extend(versions.into_iter().rev());
        Some(work)
    }

    /// Where the reflog is gone: the commits at which the ledger saw the line, and the tip of a
    /// branch that still has its name.
    fn without_reflog(
        &self,
        spot: &Spot,
        span: &Range<Time>,
        ledger: &Ledger,
        reflog: &Reflog,
    ) -> Work {
        let seen = ledger.commits_on(&spot.line, span).unwrap_or_default();
        let mut commits =
            Vec::from_iter(spot.commit.clone().filter(|commit| !self.is_trunks(commit)));
        let (mut last, mut sessions) = (spot.commit.as_ref(), Vec::new());
        for (commit, session) in
            seen.iter().skip_while(|(commit, _)| Some(commit) != spot.commit.as_ref())
        {
            // A later commit is the same work if the same session saw it, or it descends from the
            // last. Otherwise the name has been used again.
            let goes_on = || commits.last().is_some_and(|own| self.graph.descends(commit, own));
            if last != Some(commit) && (sessions.contains(&session) || goes_on()) {
                commits.push(commit.clone());
                last = Some(commit);
            }
            sessions.extend((last == Some(commit) && session.is_some()).then_some(session));
        }
        let is_the_same = |branch: &&Branch| {
            let descends = |commit| !branch.is_remote || self.graph.descends(&branch.tip, commit);
            branch.name == spot.line
                && !reflog.is_complete(&spot.line)
                && spot.commit.as_deref().is_none_or(descends)
        };
        let branch = self.branches.iter().filter(is_the_same).min_by_key(|branch| branch.is_remote);
        let branch = branch.filter(|_| span.end == Time::LAST);
        commits.extend(branch.map(|branch| branch.tip.clone()).filter(|tip| !self.is_trunks(tip)));
        Work { live_as: branch.map(|branch| branch.name.clone()), ..Work::of(commits) }
    }
}
