//! Sessions, and where in a project something was said.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Id, Spot, Time};

/// Who was working where.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub session: Option<String>,
    pub branch: Option<String>,
    /// Git's name for a linked worktree; empty for the main one.
    pub worktree: String,
    pub author: Option<String>,
}

impl Origin {
    pub fn is_same_place(&self, other: &Self) -> bool {
        (&self.worktree, &self.branch) == (&other.worktree, &other.branch)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionStep {
    Start,
    End,
    /// Ended by `/clear`, so the next session in that worktree carries on from it.
    Clear,
    /// Began as a copy of the session that it follows, or to carry out that session's plan.
    Fork,
    /// Was rewound: all that was said from the event's `time` until the fact's is taken back.
    Undo,
}

/// When the messages were sent that the person took back. They stay in the ledger, and in no
/// [`Thread`](super::Thread).
pub type Undone = std::ops::Range<Time>;

/// The fact that a session began, ended or was rewound.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionEvent {
    pub session: String,
    pub step: SessionStep,
    /// Part of the hash, since a session can be resumed and ended many times.
    pub time: Time,
    pub branch: Option<String>,
    #[serde(default)]
    pub worktree: String,
    /// The session that it was cleared or forked from.
    pub follows: Option<String>,
    /// The commit that was checked out.
    pub commit: Option<String>,
}

impl SessionEvent {
    pub fn spot(&self) -> Spot {
        Spot::new(self.branch.as_deref(), &self.worktree, self.commit.clone())
    }
}

/// A session as it stands now.
#[derive(Debug, Clone, PartialEq)]
pub struct Session {
    pub name: String,
    pub first_at: Time,
    /// Its latest activity; ending is not activity.
    pub last_at: Time,
    pub ended_at: Option<Time>,
}

impl Session {
    /// A client that crashes sends no end, so silence this long counts as one.
    pub const SILENCE: TimeDelta = TimeDelta::days(1);

    pub fn is_live(&self, now: Time) -> bool {
        self.ended_at.is_none_or(|ended| ended < self.last_at) && now - self.last_at < Self::SILENCE
    }

    /// Whether it was still at work when another began, or is now.
    pub fn outlasts(&self, began: Time, now: Time) -> bool {
        self.last_at > began || self.is_live(now)
    }

    /// The id by which a whole session is forgotten.
    pub fn id(name: &str) -> Id {
        Id::of("session name", &name)
    }
}
