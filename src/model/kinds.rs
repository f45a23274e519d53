//! The small vocabularies that describe an item.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::text::clip;

/// Declares an enum whose variants have one lower-case name in JSON, in SQL and on screen.
macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, IntoStaticStr, VariantNames)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase", ascii_case_insensitive)]
        pub enum $name { $($variants)* }
    };
}

vocabulary! {
    #[derive(Default)]
    Kind {
        Constraint, Feedback, Decision, #[default] Note, Setup,
        Task, Blocker, Question, Failed, Worked, Fact, Untried,
    }
}

vocabulary! { Tier { Priority, Working, Scratch } }

vocabulary! {
    #[derive(Default)]
    By { #[default] Agent, Person }
}

vocabulary! { Status { Active, Open, Snoozed, Cleared, Done, Dropped, Answered, Superseded, Deleted } }

vocabulary! {
    /// Whether an item holds in what is checked out.
    Standing {
        Holds,
        /// Git cannot tell whether its work has been merged.
        Unsure,
        /// Its branch exists, and has not been merged.
        Elsewhere,
        /// Its branch is gone, and was never merged.
        Abandoned,
        /// Superseded by what holds here, deleted, done, or for work that is over.
        Ended,
    }
}

impl Standing {
    /// The standing that follows from a status alone, without asking git.
    pub fn by(status: Status) -> Self {
        if status.has_ended() { Self::Ended } else { Self::Holds }
    }

    /// Whether an agent is handed it without asking. An unsure item is shown, not hidden.
    pub fn applies(self) -> bool {
        self <= Self::Unsure
    }
}

vocabulary! {
    /// How far a guess deserves attention, from least to most.
    Confidence {
        /// Real but slight, such as an offer that was passed over.
        Minor,
        /// Words alone cannot tell; an agent or the person can.
        Doubtful,
        Sure,
    }
}

impl Kind {
    /// The kinds that say how to work, whatever the task.
    pub const RULES: [Self; 2] = [Self::Constraint, Self::Feedback];

    pub fn default_tier(self) -> Tier {
        match self {
            Self::Constraint | Self::Feedback | Self::Decision | Self::Note | Self::Setup => {
                Tier::Priority
            }
            _ => Tier::Working,
        }
    }

    /// The status of an item of this kind that nothing has ended.
    pub fn live_status(self) -> Status {
        if self == Self::Question { Status::Open } else { Status::Active }
    }

    pub fn is_rule(self) -> bool {
        Self::RULES.contains(&self)
    }
}

impl By {
    pub fn in_words(self) -> &'static str {
        if self == Self::Person { "the person" } else { "an agent" }
    }
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Active | Self::Open | Self::Snoozed)
    }
}

/// Parses a variant's name in any letter case. The error lists the valid names.
pub fn parse_name<T: FromStr + VariantNames>(name: &str) -> Result<T, String> {
    let unknown = |_| format!("`{}` is not one of {}", clip(name, 40), T::VARIANTS.join(", "));
    name.trim().parse().map_err(unknown)
}
