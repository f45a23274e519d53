//! What ancestry cannot tell: which commits a branch had once it is deleted or rebased, what it was
//! called before, and where it was cut.

use std::ops::Range;

use crate::model::{Spot, Time};
use crate::project::{Git, Move};

#[derive(Default)]
pub struct Reflog {
    /// From each worktree's log of HEAD, which outlives the branches.
    visited: Vec<Stretch>,
    /// From the log of each branch that exists.
    live: Vec<Stretch>,
    /// The stretch that is checked out, among `visited`.
    current: Option<usize>,
    /// The logs of HEAD as they are, one after another.
    moves: Vec<Move>,
}

/// The commits that one branch or detached HEAD has been at, in order. A branch that is deleted and
/// made again has two stretches.
#[derive(Default)]
pub struct Stretch {
    /// The present name comes last.
    names: Vec<String>,
    steps: Vec<Step>,
    /// Whether its first commit is only where it was cut, and no work of its own.
    is_cut: bool,
    /// When it was begun, if the log shows that it was begun afresh.
    begun: Option<Time>,
    /// The stretch that it was cut from, among `visited`.
    parent: Option<usize>,
    /// Whether the branch still exists, or the detached HEAD is still checked out.
    is_live: bool,
}

#[derive(Clone)]
pub struct Step {
    pub commit: String,
    /// Whether the commit was made on this line.
    pub is_made: bool,
    /// Whether the line was left at this commit, which makes it a likely one to have been merged.
    pub is_stop: bool,
    at: Time,
}

/// The commits that a spot's line was at from the spot on.
pub struct Trail<'a> {
    pub steps: Vec<Step>,
    /// What the line is called now, if it still exists.
    pub live_as: Option<&'a str>,
    /// When the line was begun, if that was at the spot's commit.
    pub begun: Option<Time>,
}

impl Reflog {
    /// `line` is the one that is checked out.
    pub fn read(git: &Git, line: &str) -> Self {
        let mut reflog = Self::default();
        for (name, moves) in git.reflogs().into_iter().filter(|(_, moves)| !moves.is_empty()) {
            let other = name.strip_prefix("worktrees/").and_then(|name| name.strip_suffix("/HEAD"));
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                reflog.live.extend(Stretch::of_branch(branch, &moves));
            } else if name == "HEAD" {
                reflog.current = reflog.read_head(moves, &git.worktree(), line);
            } else if let Some(worktree) = other {
                let line = Spot::line_of(git.branch_in(worktree).as_deref(), worktree);
                reflog.read_head(moves, worktree, &line);
            }
        }
        reflog
    }

    /// The trail of the last attempt at the spot within `span`. It joins what HEAD's log and the
    /// branch's own log know, since either may lack a part.
    pub fn trail(&self, spot: &Spot, span: &Range<Time>) -> Option<Trail<'_>> {
        let (line, commit) = (&spot.line, spot.commit.as_deref());
        let is_in_time = |(_, steps): &(&Stretch, &[Step])| steps[0].at < span.end;
        let visited = self.visited.iter().filter_map(|one| Some((one, one.from(line, commit)?)));
        let visited = visited.rev().find(is_in_time);
        let left_at = visited.and_then(|(one, _)| one.names.last().zip(one.tip()));
        let live = self.live.iter().filter_map(|one| {
            let resumed = || left_at.and_then(|(name, tip)| one.from(name, Some(tip)));
            Some((one, one.from(line, commit).or_else(resumed)?))
        });
        let live = live.filter(is_in_time).max_by_key(|(one, _)| one.begun_at(spot));
        let begun = live.or(visited)?.0.begun_at(spot);

        // HEAD's log may have only an earlier attempt, or may run on into a later one.
        let start = begun.unwrap_or(Time::FIRST).max(span.start);
        let visited = visited.filter(|(_, steps)| steps.iter().any(|step| step.at >= start));
        let has_ended = |step: &Step| step.at >= span.end;
        let visited = visited.and_then(|(one, steps)| Some((one, steps.split(has_ended).next()?)));

        let (stretches, steps): (Vec<_>, Vec<_>) = visited.into_iter().chain(live).unzip();
        let is_base = |step: &Step| {
            !step.is_made && stretches.iter().any(|one| one.base() == Some(&step.commit))
        };
        let is_cut_short = live.is_none() && span.end < Time::LAST;
        Some(Trail {
            steps: steps.concat().into_iter().filter(|step| !is_base(step)).collect(),
            live_as: stretches.last()?.live_name().filter(|_| !is_cut_short),
            begun,
        })
    }

    /// Whether what is checked out was cut from the spot's line, directly or through other
    /// branches: at the spot's own commit if `exactly`, or else at that or any later one.
    pub fn carries_on(&self, spot: &Spot, exactly: bool) -> bool {
        let parent = |stretch: &&Stretch| stretch.parent.map(|index| &self.visited[index]);
        let current = self.current.map(|index| &self.visited[index]);
        std::iter::successors(current, parent).any(|child| {
            let since =
                parent(&child).and_then(|from| from.from(&spot.line, spot.commit.as_deref()));
            let cut = child.base();
            since.is_some_and(|steps| steps.iter().any(|step| Some(&step.commit) == cut))
                && (!exactly || cut == spot.commit.as_ref())
        })
    }

    /// Whether the branch's log goes back to when it was cut, and so has all its commits.
    pub fn is_complete(&self, branch: &str) -> bool {
        self.live.iter().any(|one| one.is_cut && one.is_called(branch))
    }

    /// The commits that came of `git merge BRANCH`.
    pub fn merges_of(&self, branch: &str) -> impl Iterator<Item = &str> {
        let reason = format!("merge {branch}: ");
        self.moves.iter().filter(move |one| one.why.starts_with(&reason)).map(|one| &*one.commit)
    }

    /// The commit that `git commit` made when HEAD was last at `parent`, and its branch. None if jj
    /// took HEAD there, since the work there was then jj's.
    pub fn committed_on(&self, parent: &str) -> Option<(&str, Option<&str>)> {
        let is_jjs =
            self.moves.iter().any(|one| one.commit == parent && one.why == "export from jj");
        let next = self.moves.get(self.moves.iter().rposition(|one| one.commit == parent)? + 1);
        let commit = &next.filter(|next| !is_jjs && next.why.starts_with("commit"))?.commit;
        let is_it = |step: &Step| step.is_made && step.commit == *commit;
        let branch = self.live.iter().find(|one| one.steps.iter().any(is_it));
        Some((commit, branch.and_then(Stretch::live_name)))
    }

    pub fn stops(&self) -> impl Iterator<Item = &str> {
        let steps = self.visited.iter().flat_map(|stretch| &stretch.steps);
        steps.filter(|step| step.is_stop).map(|step| step.commit.as_str())
    }

    /// Splits a HEAD's log at each checkout, and gives the index of the last stretch. A part is named
    /// by the checkout that leaves it, since the one that enters it has whatever the person typed.
    fn read_head(&mut self, moves: Vec<Move>, worktree: &str, last_line: &str) -> Option<usize> {
        let visits: Vec<_> = moves.chunk_by(|_, next| checkout(next).is_none()).collect();
        let mut previous = None;
        for (index, visit) in visits.iter().enumerate() {
            let left = visits.get(index + 1).and_then(|next| checkout(&next[0]));
            let line = left.map_or(last_line.to_owned(), |(from, _)| {
                Spot::line_of(Some(from).filter(|from| !super::graph::is_hash(from)), worktree)
            });
            previous = Some(self.read_visit(visit, line, previous));
        }
        self.moves.extend(moves);
        self.visited[previous?].is_live = true;
        previous
    }

    /// Adds the moves between two checkouts to the stretch that they continue, or to a new one.
    fn read_visit(&mut self, moves: &[Move], line: String, previous: Option<usize>) -> usize {
        let names = names(moves, line);
        // `git rebase main topic` changes branches with no checkout in the log.
        let entered = checkout(&moves[0]).map(|(_, to)| to);
        let has_switched =
            Spot::names_a_branch(&names[0]) && entered.is_some_and(|to| to != names[0]);
        let rebase = moves.iter().rposition(|one| has_switched && one.why.contains("(start)"));
        let steps = steps(&moves[rebase.unwrap_or(0)..]);

        let ends_here = |index: &usize| self.visited[*index].tip() == Some(&steps[0].commit);
        let namesake = self.visited.iter().rposition(|one| one.is_called(&names[0]));
        let parent = previous.filter(ends_here);
        let is_detached = |index: &usize| {
            !self.visited[*index].names.iter().any(|name| Spot::names_a_branch(name))
        };
        // A detached HEAD that is given a branch goes on under that name.
        let same = (namesake.filter(|index| rebase.is_some() || ends_here(index)))
            .or(parent.filter(|index| namesake.is_none() && is_detached(index)));
        let index = same.unwrap_or_else(|| {
            // A checkout does not say whether it made the branch, so only a name that comes back
            // counts, or a new worktree's detached HEAD, whose log opens with no reason.
            let is_afresh = parent.is_some() && namesake.is_some()
                || moves[0].why.is_empty() && !Spot::names_a_branch(&names[0]);
            let (is_cut, begun) = (parent.is_some(), is_afresh.then_some(steps[0].at));
            self.visited.push(Stretch { is_cut, begun, parent, ..Stretch::default() });
            self.visited.len() - 1
        });
        let stretch = &mut self.visited[index];
        stretch.names.extend(names);
        stretch.names.dedup();
        stretch.steps.extend(steps);
        stretch.is_live = false;
        index
    }
}

impl Stretch {
    /// From when the branch was created, or last started afresh by `git switch -C`.
    /// None if the branch has no log.
    pub fn of_branch(name: &str, moves: &[Move]) -> Option<Self> {
        let start = moves.iter().rposition(|one| one.why.starts_with("branch: "));
        let moves = &moves[start.unwrap_or(0)..];
        let from =
            moves.first()?.why.strip_prefix("branch: ").and_then(|why| why.rsplit(' ').next());
        // A branch made from `origin/NAME` continues that work, so its first commit is its own.
        let is_cut = from.is_some_and(|from| !from.ends_with(&format!("/{name}")));
        let (names, begun) = (names(moves, name.to_owned()), is_cut.then_some(moves[0].at));
        Some(Self { names, steps: steps(moves), is_cut, begun, parent: None, is_live: true })
    }

    /// Whether it has been at the spot, and no earlier branch of its name.
    pub fn has_been_at(&self, spot: &Spot) -> bool {
        self.from(&spot.line, spot.commit.as_deref()).is_some()
            && !spot.precedes(self.begun_at(spot))
    }

    /// Its steps from a commit on, if it has been on that line at that commit.
    fn from(&self, line: &str, commit: Option<&str>) -> Option<&[Step]> {
        self.names.iter().find(|name| *name == line)?;
        let start = self.steps.iter().position(|step| commit.is_none_or(|id| id == step.commit))?;
        Some(&self.steps[start..])
    }

    fn begun_at(&self, spot: &Spot) -> Option<Time> {
        self.begun.filter(|_| spot.commit.as_ref() == Some(&self.steps[0].commit))
    }

    fn is_called(&self, line: &str) -> bool {
        self.names.last().is_some_and(|name| name == line)
    }

    fn live_name(&self) -> Option<&str> {
        self.names.last().filter(|_| self.is_live).map(String::as_str)
    }

    fn base(&self) -> Option<&String> {
        self.steps.first().filter(|_| self.is_cut).map(|step| &step.commit)
    }

    fn tip(&self) -> Option<&String> {
        self.steps.last().map(|step| &step.commit)
    }
}

fn checkout(one: &Move) -> Option<(&str, &str)> {
    one.why.strip_prefix("checkout: moving from ")?.split_once(" to ")
}

fn names(moves: &[Move], last: String) -> Vec<String> {
    let renamed =
        moves.iter().filter_map(|one| one.why.strip_prefix("Branch: renamed refs/heads/"));
    renamed.filter_map(|names| names.split(' ').next()).map(str::to_owned).chain([last]).collect()
}

fn steps(moves: &[Move]) -> Vec<Step> {
    const MAKING: [&str; 6] = ["commit", "cherry-pick", "revert", "am", "(pick)", "(continue)"];
    let mut has_made = false;
    let step = |(index, Move { commit, why, at }): (usize, &Move)| {
        let action = why.split(':').next().unwrap_or_default();
        let is_made = action.split(' ').any(|word| MAKING.contains(&word))
            && !action.starts_with("merge")
            || has_made && action.ends_with("(finish)");
        has_made |= is_made;
        Step { commit: commit.clone(), is_made, is_stop: index + 1 == moves.len(), at: *at }
    };
    moves.iter().enumerate().map(step).collect()
}
