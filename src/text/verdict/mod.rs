//! Judges whether a compaction's summary still holds something, by its words alone.

use serde::Serialize;

/// Declared from the best outcome to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Kept,
    /// The summary cannot be read, or is in another language.
    Unknown,
    /// The subject is there, but not all that was said of it.
    Partial,
    Lost,
}

impl Verdict {
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Partial | Self::Lost)
    }
}
