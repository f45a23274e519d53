//! Which commits hold the work that was being done at a spot.

use super::{Branch, Survey};
use crate::branches::memory::key;
use crate::branches::reflog::Reflog;
use crate::model::Spot;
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
}

impl Work {
    fn of(commits: Vec<String>) -> Self {
        Self { tips: Vec::from_iter(commits.last().cloned()), commits, live_as: None }
    }
}

impl Survey {
    pub(super) fn work(&self, spot: &Spot, ledger: &Ledger, reflog: &Reflog) -> Work {
        let change =
            spot.commit.as_deref().filter(|_| spot.branch().is_none() && !spot.is_shared());
        let change = change.and_then(|commit| self.of_change(commit));
        let merged = spot.commit.as_ref().filter(|_| spot.after_merge && change.is_none());
        let mut work = match (change, reflog.trail(spot)) {
            _ if spot.is_shared() => Work::of(spot.commit.iter().cloned().collect()),
            (Some(work), _) => work,
            (None, Some(trail)) => {
                let own =
                    trail.steps.iter().filter(|step| step.is_made || !self.is_trunks(&step.commit));
                let mut work = Work::of(own.clone().map(|step| step.commit.clone()).collect());
                work.tips.extend(
                    own.filter(|step| step.is_stop).map(|step| step.commit.clone()).take(1),
                );
                Work { live_as: trail.live_as.map(str::to_owned), ..work }
            }
            (None, None) => self.without_reflog(spot, ledger, reflog),
        };
        work.commits.retain(|commit| Some(commit) != merged);
        work.tips.retain(|commit| Some(commit) != merged);
        // A branch may be deleted, with its reflog, before its work is merged or fetched.
        let mut findings = self.findings.borrow_mut();
        let remembered = findings.tips.entry(key(spot)).or_default();
        if work.live_as.is_none() {
            let lost: Vec<_> =
                remembered.iter().filter(|tip| !work.commits.contains(tip)).cloned().collect();
            work.commits.extend(lost.clone());
            work.tips.splice(..0, lost);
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

    /// Under jj, the work is every version of its change. One that is gone was most likely squashed
    /// into the change below it, or was an empty one on top of that.
    fn of_change(&self, commit: &str) -> Option<Work> {
        let versions = self.graph.versions(commit);
        if versions.is_empty() || !self.knows_working_copy && self.is_trunks(commit) {
            return None;
        }
        let is_kept =
            |id: &String| self.graph.has(&self.in_trunk, id) || self.graph.has(&self.in_head, id);
        let is_gone = !versions.iter().any(is_kept) && self.holders(&versions).next().is_none();
        let below = self.graph.parent(commit).filter(|below| is_gone && !self.is_trunks(below));
        let mut work = below.and_then(|below| self.of_change(below)).unwrap_or_default();
        work.tips.insert(0, versions[0].clone());
        work.commits.extend(versions.into_iter().rev());
        Some(work)
    }

    /// Where the reflog is gone: the commits at which the ledger saw the line, and the tip of a
    /// branch that still has its name.
    fn without_reflog(&self, spot: &Spot, ledger: &Ledger, reflog: &Reflog) -> Work {
        let seen = ledger.commits_on(&spot.line).unwrap_or_default();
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
            let descends = |commit| branch.is_local || self.graph.descends(&branch.tip, commit);
            branch.name == spot.line
                && !reflog.is_complete(&spot.line)
                && spot.commit.as_deref().is_none_or(descends)
        };
        let branch = self.branches.iter().find(is_the_same);
        commits.extend(branch.map(|branch| branch.tip.clone()).filter(|tip| !self.is_trunks(tip)));
        Work { live_as: branch.map(|branch| branch.name.clone()), ..Work::of(commits) }
    }
}
