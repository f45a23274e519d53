//! Where in git's history something was said, and the fact that its work reached the trunk.

use serde::{Deserialize, Serialize};

use super::Time;

/// No branch can have a colon in its name.
const DETACHED: &str = "detached:";

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Spot {
    /// The line of work: a branch, or a worktree's detached HEAD. Empty outside git, and in what a
    /// teammate shared.
    pub line: String,
    /// None in what early releases recorded.
    pub commit: Option<String>,
    /// Whether that commit had been merged already, so that only later ones can hold the work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_merge: bool,
    /// When it was said, where that is known. A line that is thrown away and begun again at the
    /// same commit has the same spot, and only the time tells the two attempts apart.
    #[serde(skip)]
    pub at: Option<Time>,
}

/// The fact that the work at a spot has reached the trunk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    #[serde(flatten)]
    pub spot: Spot,
    /// A commit of the trunk that holds the work.
    pub landed: String,
    /// When the work was begun, if there was an earlier attempt at the spot. That one is not covered.
    pub since: Option<Time>,
}

impl Spot {
    /// Shared in place of a commit while the work has none of its own. No teammate has this one, so
    /// every release keeps the item waiting.
    pub const UNCOMMITTED: &str = "0000000000000000000000000000000000000000";

    /// Shared in place of a commit when git cannot tell what became of the work.
    pub const UNTRACEABLE: &str = "ffffffffffffffffffffffffffffffffffffffff";

    /// Shared in place of a commit when the work was thrown away, for a rule that replaced another.
    pub const ABANDONED: &str = "eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee";

    pub fn new(branch: Option<&str>, worktree: &str, commit: Option<String>) -> Self {
        let has_line = branch.is_some() || commit.is_some();
        Self {
            line: if has_line { Self::line_of(branch, worktree) } else { String::new() },
            commit,
            ..Self::default()
        }
    }

    pub fn said_at(self, at: Time) -> Self {
        Self { at: (!self.is_shared()).then_some(at), ..self }
    }

    /// Whether it is known to be from before an attempt that was begun then.
    pub fn precedes(&self, since: Option<Time>) -> bool {
        self.at.is_some() && self.at < since
    }

    pub fn shared(commit: Option<String>) -> Self {
        Self { commit, ..Self::default() }
    }

    pub fn line_of(branch: Option<&str>, worktree: &str) -> String {
        branch.map_or_else(|| format!("{DETACHED}{worktree}"), str::to_owned)
    }

    pub fn names_a_branch(line: &str) -> bool {
        !line.is_empty() && !line.starts_with(DETACHED)
    }

    pub fn branch(&self) -> Option<&str> {
        Some(self.line.as_str()).filter(|line| Self::names_a_branch(line))
    }

    pub fn is_detached(&self) -> bool {
        self.line.starts_with(DETACHED)
    }

    pub fn is_shared(&self) -> bool {
        self.line.is_empty()
    }
}
