//! A sweep: the document that an agent writes, and the fact that it leaves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spot;
use super::statement::{clean_all, clean_list};
use super::{Draft, Id, Origin, Recorded, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reading {
    pub path: String,
    pub why: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileNote {
    pub path: String,
    /// `done`, `in-progress`, `broken` or `not-started`, or the writer's own word.
    pub status: String,
    pub note: String,
}

/// Where a piece of work stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Handoff {
    pub goal: String,
    pub state: String,
    pub completed: Vec<String>,
    pub remaining: Vec<String>,
    /// The exact next action, with file:line.
    pub next: String,
    /// The command, and the result that was seen.
    pub tests: String,
    pub read_first: Vec<Reading>,
    pub files: Vec<FileNote>,
}

impl Handoff {
    /// Whether it says how far the work has come.
    pub fn has_progress(&self) -> bool {
        !(self.state.is_empty()
            && self.next.is_empty()
            && self.completed.is_empty()
            && self.remaining.is_empty())
    }

    /// This handoff after a later sweep of the same session, which need only say what changed.
    pub fn updated(&self, later: &Self) -> Self {
        fn newest<T: Clone + Default + PartialEq>(earlier: &T, later: &T) -> T {
            if *later == T::default() { earlier } else { later }.clone()
        }
        // A new state outdates the step, the lists and the test result that went with the old one.
        let moved_on = !later.state.is_empty() && later.state != self.state;
        let progress = if moved_on { later } else { self };
        let mut files = self.files.clone();
        for file in &later.files {
            match files.iter_mut().find(|known| known.path == file.path) {
                Some(known) => {
                    known.status = newest(&known.status, &file.status);
                    known.note = newest(&known.note, &file.note);
                }
                None => files.push(file.clone()),
            }
        }
        Self {
            goal: newest(&self.goal, &later.goal),
            state: newest(&self.state, &later.state),
            completed: newest(&progress.completed, &later.completed),
            remaining: newest(&progress.remaining, &later.remaining),
            next: newest(&progress.next, &later.next),
            tests: newest(&progress.tests, &later.tests),
            read_first: newest(&self.read_first, &later.read_first),
            files,
        }
    }

    pub(super) fn clean(&mut self) {
        let Self { goal, state, completed, remaining, next, tests, read_first, files } = self;
        clean_all([goal, state, next, tests]);
        clean_list(completed);
        clean_list(remaining);
        clean_all(read_first.iter_mut().flat_map(|Reading { path, why }| [path, why]));
        clean_all(
            files.iter_mut().flat_map(|FileNote { path, status, note }| [path, status, note]),
        );
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// As it was typed.
    #[schemars(description = "A question's id")]
    pub id: String,
    pub answer: String,
}

/// What `sweep record` reads, from either of its two forms.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(default)]
pub struct SweepDocument {
    #[schemars(flatten)]
    pub handoff: Handoff,
    pub items: Vec<Draft>,
    pub answered: Vec<Answer>,
    /// Ids of finished tasks and lifted blockers.
    pub done: Vec<String>,
    /// What was left out on purpose, and why.
    pub unsaved: Vec<String>,
    /// Set when not everything could be covered.
    pub partial: bool,
}

impl SweepDocument {
    pub fn cleaned(mut self) -> Self {
        self.handoff.clean();
        self.items = self.items.into_iter().map(Draft::cleaned).collect();
        clean_all(self.answered.iter_mut().map(|answered| &mut answered.answer));
        clean_list(&mut self.unsaved);
        self
    }
}

/// What a sweep did with each item, from which its receipt can be shown again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweepOutcome {
    pub saved: Vec<Id>,
    pub updated: Vec<Id>,
    pub known: Vec<Id>,
    /// Superseded, answered or done by this sweep.
    pub ended: Vec<Id>,
    /// A saved item, and the earlier one that is nearly the same.
    pub similar: Vec<(Id, Id)>,
}

impl SweepOutcome {
    /// Every item that the sweep stated, new or not.
    pub fn stated(&self) -> impl Iterator<Item = Id> {
        self.saved.iter().chain(&self.updated).chain(&self.known).copied()
    }
}

/// The fact that a sweep was recorded, or that the work was closed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sweep {
    #[serde(flatten)]
    pub origin: Origin,
    /// The session's handoff with this sweep applied.
    pub handoff: Handoff,
    pub outcome: SweepOutcome,
    pub unsaved: Vec<String>,
    pub partial: bool,
    /// What happened to the work, if this closes it.
    pub closed: String,
    /// When the state and the next step were last said, if not in this sweep, and at which commit.
    pub stood_at: Option<Time>,
    pub commit: Option<String>,
    /// One above the ledger's highest, so that sweeps keep their order when the clock jumps.
    pub counter: u32,
    /// The hash of the document, used to recognise a retry.
    pub document: Option<Id>,
}

impl Sweep {
    pub fn spot(&self) -> Spot {
        // A commit that was carried over from an earlier sweep may be another branch's.
        let commit = self.commit.clone().filter(|_| self.stood_at.is_none());
        Spot::new(self.origin.branch.as_deref(), &self.origin.worktree, commit)
    }
}

impl Recorded<Sweep> {
    pub fn spot(&self) -> Spot {
        self.body.spot().said_at(self.at)
    }

    /// The time at which its handoff was true.
    pub fn as_of(&self) -> Time {
        self.stood_at.unwrap_or(self.at)
    }
}

/// The sweep that a summariser put at the end of its summary, if it did.
pub fn block_of(summary: &str) -> Option<&str> {
    let (_, rest) = summary.rsplit_once("<ledger>")?;
    Some(rest.split_once("</ledger>").map_or(rest, |(block, _)| block))
}
