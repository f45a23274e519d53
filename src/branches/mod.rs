//! Asks git how far the work at a spot has come, and where files have gone.
//!
//! A spot is a branch and the commit that it was at when something was said. `survey` finds the
//! commits that the branch went on to, with the help of `reflog`. It then looks for them on the
//! trunk: as ancestors in `graph`, or else as the same changes. `memory` keeps the
//! answers, so git is run only after a ref has moved.

mod graph;
mod memory;
mod moves;
mod reflog;
mod survey;

use std::cell::{OnceCell, RefCell};
use std::collections::btree_map::Entry;
use std::time::{Duration, Instant};

use memory::{Answer, Answers, Memory};
pub use moves::Moves;
use reflog::{Reflog, Stretch};
use serde::{Deserialize, Serialize};
use survey::Survey;

use crate::error::Result;
use crate::model::{Id, Merge, Spot};
use crate::project::{Git, Project};
use crate::store::Ledger;

/// What was settled on these branches, and on the remote's default one, holds on every other.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// How a line of work stands to what is checked out, from the nearest to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reach {
    /// It is this work, perhaps renamed, rebased, detached, or on a branch that was cut from it.
    Here,
    /// It was done on the trunk, or no branch was recorded for it.
    Everywhere,
    /// It has arrived on the trunk or here, by a merge, a squash or a rebase.
    Merged,
    /// Git cannot tell.
    Unsure,
    /// Its branch exists, and has not been merged.
    Elsewhere,
    /// Its branch is gone, and its changes never came.
    Abandoned,
}

impl Reach {
    pub fn holds(self) -> bool {
        self <= Self::Merged
    }
}

/// A workspace has one, so git is asked each thing at most once in a command.
pub struct Branches {
    git: Option<Git>,
    /// The line that git has checked out.
    line: String,
    is_led_by_jj: bool,
    memory: Memory,
    deadline: Option<Instant>,
    default_branch: OnceCell<Option<String>>,
    /// The reflog of the branch that is checked out.
    own_log: OnceCell<Option<Stretch>>,
    answers: OnceCell<RefCell<Answers>>,
    reflog: OnceCell<Reflog>,
    survey: OnceCell<RefCell<Survey>>,
    moves: OnceCell<Moves>,
}

impl Branches {
    /// What git has not answered within `allowance` is unsure until the next call.
    pub fn new(project: &Project, ledger: &Ledger, allowance: Option<Duration>) -> Self {
        Self {
            git: project.git.clone(),
            line: Spot::line_of(project.branch().as_deref(), &project.worktree()),
            is_led_by_jj: project.git.as_ref().is_some_and(Git::is_led_by_jj),
            memory: Memory::at(ledger.dir().map(|dir| dir.join("branches"))),
            deadline: allowance.map(|allowance| Instant::now() + allowance),
            default_branch: OnceCell::new(),
            own_log: OnceCell::new(),
            answers: OnceCell::new(),
            reflog: OnceCell::new(),
            survey: OnceCell::new(),
            moves: OnceCell::new(),
        }
    }

    pub fn is_trunk(&self, line: &str) -> bool {
        TRUNKS.contains(&line) || self.default_branch() == Some(line)
    }

    pub fn is_on_trunk(&self) -> bool {
        self.is_trunk(&self.line) && !self.is_led_by_jj
    }

    pub fn reach(&self, ledger: &Ledger, spot: &Spot) -> Reach {
        self.reach_by(ledger, spot, || self.answer(ledger, spot))
    }

    /// [`reach`](Self::reach) without running git: by its last answer, however old.
    pub fn last_known_reach(&self, ledger: &Ledger, spot: &Spot) -> Reach {
        self.reach_by(ledger, spot, || {
            let mut answers: Answers = self.memory.read(&self.file("answers"));
            of_its_attempt(spot, answers.by_spot.remove(&memory::key(spot))?)
        })
    }

    /// Whether the spot is on the trunk, or its work has reached it.
    pub fn is_settled(&self, ledger: &Ledger, spot: &Spot) -> bool {
        *spot == Spot::default()
            || self.is_trunk(&spot.line)
            || ledger.is_merged(spot).unwrap_or(false)
            || self.answer(ledger, spot).is_some_and(|answer| answer.landed.is_some())
    }

    /// The latest commit of the spot's work, if it has any of its own.
    pub fn commit_of(&self, ledger: &Ledger, spot: &Spot) -> Option<String> {
        self.answer(ledger, spot)?.commit
    }

    /// The work that has reached the trunk since the ledger last recorded any.
    pub fn new_merges(&self, ledger: &Ledger) -> Result<Vec<Merge>> {
        let mut spots = ledger.unmerged_spots(&TRUNKS)?;
        // Its merge must be on record before more is said at it, to tell the two apart.
        let checked_out = self.checked_out().filter(|spot| !spots.contains(spot));
        spots.extend(checked_out.filter(|spot| ledger.is_merged(spot).is_ok_and(|is| !is)));
        spots.retain(|spot| !self.is_trunk(&spot.line));
        let merge = |spot| {
            let answers = self.answers(ledger, &spot)?.into_iter();
            let first = answers.take_while(|answer| answer.landed.is_some()).last()?;
            Some(Merge { spot, landed: first.landed?, since: first.since })
        };
        Ok(spots.into_iter().filter_map(merge).collect())
    }

    pub fn moves(&self, ledger: &Ledger) -> &Moves {
        self.moves.get_or_init(|| {
            let (file, is_named) =
                (self.file("moves"), |path: &str| ledger.is_named(path).unwrap_or(true));
            let mut moves: Moves = self.memory.read(&file);
            if let Some(git) = &self.git
                && let Some(head) = git.head().filter(|head| *head != moves.head)
                && moves.read_up_to(git, head, is_named).is_some()
            {
                self.memory.write(&file, &moves);
            }
            moves
        })
    }

    /// The spot that is checked out, unless it is on a trunk. jj needs none, as it goes by changes.
    pub fn checked_out(&self) -> Option<Spot> {
        let git = self.git.as_ref().filter(|_| !self.is_led_by_jj && !self.is_on_trunk())?;
        Some(Spot::new(git.branch().as_deref(), &git.worktree(), git.head()))
    }

    fn reach_by(&self, ledger: &Ledger, spot: &Spot, ask: impl Fn() -> Option<Answer>) -> Reach {
        let Some(git) = &self.git else { return Reach::Here };
        if *spot == Spot::default() {
            return if Spot::names_a_branch(&self.line) { Reach::Everywhere } else { Reach::Here };
        }
        if self.is_trunk(&spot.line) && self.is_on_trunk() {
            return if spot.line == self.line { Reach::Here } else { Reach::Everywhere };
        }
        if self.is_own(git, spot) {
            return Reach::Here;
        }
        let is_merged = ledger.is_merged(spot).unwrap_or(false);
        // A recorded merge spares asking git, unless the work may still be checked out, or the spot
        // has only a branch's name, which may be in use again.
        let may_go_on = spot.commit.is_none()
            || spot.line == self.line && !self.is_led_by_jj
            // Git may have committed jj's change to the branch that is checked out.
            || git.jj.is_some() && Spot::names_a_branch(&self.line) && spot.is_detached();
        match (!is_merged || may_go_on).then(ask).flatten().map(|answer| answer.reach) {
            Some(Reach::Unsure | Reach::Abandoned) | None if is_merged => Reach::Merged,
            None if self.is_trunk(&spot.line) => Reach::Everywhere,
            reach => reach.unwrap_or(Reach::Unsure),
        }
    }

    /// Whether the spot is on the branch that is checked out, and not on an earlier one of that
    /// name. This common case needs only the branch's reflog, and no call to git.
    fn is_own(&self, git: &Git, spot: &Spot) -> bool {
        let read = || Stretch::of_branch(&self.line, &git.branch_log(&self.line));
        let has_been_at =
            || self.own_log.get_or_init(read).as_ref().is_some_and(|log| log.has_been_at(spot));
        spot.line == self.line && (spot.commit.is_none() || has_been_at())
    }

    fn answer(&self, ledger: &Ledger, spot: &Spot) -> Option<Answer> {
        of_its_attempt(spot, self.answers(ledger, spot)?)
    }

    fn answers(&self, ledger: &Ledger, spot: &Spot) -> Option<Vec<Answer>> {
        let git = self.git.as_ref()?;
        let known = self.answers.get_or_init(|| {
            let stamp = Id::of("refs", &git.refs_stamp()).hex();
            let stored: Answers = self.memory.read(&self.file("answers"));
            (if stored.stamp == stamp { stored } else { Answers { stamp, ..Answers::default() } })
                .into()
        });
        match known.borrow_mut().by_spot.entry(memory::key(spot)) {
            Entry::Occupied(known) => Some(known.get().clone()),
            _ if self.deadline.is_some_and(|deadline| Instant::now() > deadline) => None,
            Entry::Vacant(unknown) => Some(unknown.insert(self.ask(git, ledger, spot)).clone()),
        }
    }

    fn ask(&self, git: &Git, ledger: &Ledger, spot: &Spot) -> Vec<Answer> {
        let reflog = self.reflog.get_or_init(|| Reflog::read(git, &self.line));
        let reach = match spot.commit.as_deref() {
            Some(Spot::UNTRACEABLE) => Reach::Unsure,
            Some(Spot::ABANDONED) => Reach::Abandoned,
            _ if !self.is_trunk(&spot.line) => {
                let survey = self.survey.get_or_init(|| {
                    let trunks: Vec<_> = TRUNKS.into_iter().chain(self.default_branch()).collect();
                    let findings = self.memory.findings();
                    Survey::new(git, ledger, reflog, &self.line, &trunks, findings).into()
                });
                return survey.borrow_mut().answers(spot, ledger, reflog);
            }
            // Every branch is cut from the trunk. Only one that was cut at the spot's very commit
            // continues the work that was being done there.
            _ if reflog.carries_on(spot, true) => Reach::Here,
            _ => Reach::Everywhere,
        };
        vec![Answer::plain(reach)]
    }

    fn default_branch(&self) -> Option<&str> {
        self.default_branch.get_or_init(|| self.git.as_ref()?.default_branch()).as_deref()
    }

    fn file(&self, subject: &str) -> String {
        format!("{subject}-{}.json", Id::of("worktree", &self.git.as_ref().map(Git::worktree)))
    }
}

/// Of a spot's answers, the one for the attempt during which it was said.
fn of_its_attempt(spot: &Spot, answers: Vec<Answer>) -> Option<Answer> {
    answers.into_iter().find(|answer| !spot.precedes(answer.since))
}

impl Drop for Branches {
    fn drop(&mut self) {
        // Every new answer begins with the reflog.
        if let Some(answers) = self.answers.get().filter(|_| self.reflog.get().is_some()) {
            self.memory.write(&self.file("answers"), answers);
        }
        if let Some(survey) = self.survey.take() {
            self.memory.keep(survey.into_inner().findings);
        }
    }
}
