//! Work follows git, not a branch's name: whether what was said at some spot holds here.
//!
//! Git is asked only after HEAD has moved, and only about the spots that someone wants to know of.

mod graph;
mod memory;
mod reflog;
mod squash;
mod superseded;
mod survey;

use std::cell::{OnceCell, RefCell};
use std::time::{Duration, Instant};

use memory::Memory;
use serde::{Deserialize, Serialize};
use survey::Survey;

use crate::error::Result;
use crate::model::{Item, Spot};
use crate::project::Git;
use crate::workspace::{Caller, Workspace};

/// What was settled on these branches, and on the remote's default one, holds on every other.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// A hook has no longer than this for git. What is left over is unknown until the next call.
const HOOK_ALLOWANCE: Duration = Duration::from_millis(1500);

/// How a line of work stands to what is checked out, from the nearest to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reach {
    /// It is this work, perhaps renamed, rebased, detached, or on a branch that was cut from it.
    Here,
    /// It is the trunk's, or no branch's.
    Everywhere,
    /// It has arrived here by a merge, a squash or a rebase.
    Merged,
    /// Git no longer knows of it.
    Unknown,
    /// It has not been merged, or was abandoned.
    Elsewhere,
}

impl Reach {
    pub fn holds(self) -> bool {
        self <= Self::Merged
    }
}

pub struct Branches<'a> {
    workspace: &'a Workspace,
    current: Option<String>,
    trunks: Vec<String>,
    deadline: Option<Instant>,
    /// The current branch's reflog.
    log: OnceCell<String>,
    memory: OnceCell<RefCell<Memory>>,
    survey: OnceCell<Survey<'a>>,
}

impl<'a> Branches<'a> {
    pub fn of(workspace: &'a Workspace) -> Self {
        let default = workspace.project.git.as_ref().and_then(Git::default_branch);
        Self {
            workspace,
            current: workspace.project.branch(),
            trunks: TRUNKS.map(str::to_owned).into_iter().chain(default).collect(),
            deadline: (workspace.caller == Caller::Hook).then(|| Instant::now() + HOOK_ALLOWANCE),
            log: OnceCell::new(),
            memory: OnceCell::new(),
            survey: OnceCell::new(),
        }
    }

    pub fn is_trunk(&self, branch: Option<&str>) -> bool {
        self.trunks.iter().any(|trunk| Some(trunk.as_str()) == branch)
    }

    pub fn is_on_trunk(&self) -> bool {
        self.is_trunk(self.current.as_deref())
    }

    pub fn reach(&self, spot: &Spot) -> Reach {
        let Some(git) = &self.workspace.project.git else { return Reach::Here };
        if *spot == Spot::default() {
            return if self.current.is_none() { Reach::Here } else { Reach::Everywhere };
        }
        if self.is_trunk(spot.branch.as_deref()) && self.is_on_trunk() {
            return if spot.branch == self.current { Reach::Here } else { Reach::Everywhere };
        }
        if spot.branch.is_some() && spot.branch == self.current && !self.is_of_namesake(git, spot) {
            return Reach::Here;
        }
        let memory = self.memory.get_or_init(|| Memory::load(self.workspace, git).into());
        let mut memory = memory.borrow_mut();
        if let Some(reach) = memory.reach(spot) {
            return reach;
        }
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Reach::Unknown;
        }
        let survey =
            self.survey.get_or_init(|| Survey::new(git, self.current.clone(), self.trunks.clone()));
        let (reach, landed) = survey.reach(spot, memory.landed(spot));
        memory.remember(spot, reach, landed);
        reach
    }

    /// The same, for a caller to whom the trunk's work is simply everyone's. It spares asking git.
    pub fn holding(&self, spot: &Spot) -> Reach {
        match self.is_trunk(spot.branch.as_deref()) && spot.branch != self.current {
            true => Reach::Everywhere,
            false => self.reach(spot),
        }
    }

    /// The nearest of the spots at which an item was stated, with its branch. A rule is about how
    /// to work, whatever the work, and a pin says that an item holds for good.
    pub fn of_item(&self, item: &Item) -> Result<(Reach, Option<String>)> {
        if item.pinned || item.kind.is_rule() {
            return Ok((Reach::Everywhere, None));
        }
        self.of_statements(item)
    }

    /// [`of_item`](Self::of_item), by where it was stated alone.
    pub fn of_statements(&self, item: &Item) -> Result<(Reach, Option<String>)> {
        if self.is_trunk(item.branch.as_deref()) && !self.is_on_trunk() {
            return Ok((Reach::Everywhere, None));
        }
        let mut nearest = None;
        for spot in self.spots(item)? {
            let reach = self.holding(&spot);
            if nearest.as_ref().is_none_or(|(nearest, _)| reach < *nearest) {
                nearest = Some((reach, spot.branch));
            }
            if reach == Reach::Here {
                break;
            }
        }
        Ok(nearest.unwrap_or((Reach::Everywhere, None)))
    }

    /// Whether the spot is on an earlier branch of the current one's name, since deleted.
    fn is_of_namesake(&self, git: &Git, spot: &Spot) -> bool {
        let Some((branch, commit)) = spot.branch.as_ref().zip(spot.commit.as_ref()) else {
            return false;
        };
        let log = self.log.get_or_init(|| git.log_file(&format!("refs/heads/{branch}")));
        log.starts_with("0000000000") && !log.contains(commit) && !git.is_detached()
    }

    /// Where it was stated on this machine; else where a teammate last said that it stands.
    fn spots(&self, item: &Item) -> Result<Vec<Spot>> {
        if item.guess.is_some() {
            return Ok(vec![Spot { branch: item.branch.clone(), commit: None }]);
        }
        let stated = self.workspace.ledger.spots_of(item.id)?;
        let (mut synced, own): (Vec<_>, Vec<_>) =
            stated.into_iter().partition(|(_, synced)| *synced);
        let spots = if own.is_empty() { Vec::from_iter(synced.pop()) } else { own };
        Ok(spots.into_iter().map(|(spot, _)| spot).collect())
    }
}

impl Drop for Branches<'_> {
    fn drop(&mut self) {
        self.memory.get().iter().for_each(|memory| memory.borrow().save());
    }
}
