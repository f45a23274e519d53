//! What an audit finds. The fields that serialise are the JSON that `ledger audit` prints.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use crate::detect::Verdict;
use crate::model::{Confidence, Id, Time};
use crate::text::clip;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct AuditReport {
    /// Session by session, each oldest first.
    pub compactions: Vec<Audit>,
    /// One for each session that has a compaction in the report, in the same order.
    #[serde(skip)]
    pub sessions: Vec<Timeline>,
    /// How many compactions the limit left out.
    #[serde(skip)]
    pub earlier: usize,
}

/// What a session was about, how its context grew, and when it was swept.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timeline {
    pub session: String,
    pub topic: String,
    pub branch: Option<String>,
    /// The context's size in tokens, oldest first.
    pub samples: Vec<(Time, u64)>,
    pub sweeps: Vec<Time>,
}

/// One compaction, set against all that the session had built up by then.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Audit {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub session: String,
    /// The summary's line; none while only a hook has seen it.
    pub line: Option<u64>,
    pub at: Time,
    pub trigger: Option<String>,
    pub tokens_before: Option<u64>,
    pub tokens_after: Option<u64>,
    /// None where it is encrypted, or not known yet.
    #[serde(skip)]
    pub summary: Option<String>,
    /// Whether the session was swept between the compaction before and this one.
    pub swept: bool,
    /// By kind, then oldest first.
    pub units: Vec<Unit>,
}

/// Declared from the worst to lose to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum UnitKind {
    /// Something the person said that still binds.
    Instruction,
    /// A question that was open at that moment.
    Question,
    /// Any other item of the ledger.
    Item,
    File,
}

impl UnitKind {
    pub const ALL: [Self; 4] = [Self::Instruction, Self::Question, Self::Item, Self::File];
}

/// One thing that a summary should have kept.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unit {
    /// The same at every compaction of a session. A file has the id of its first write.
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub kind: UnitKind,
    pub text: String,
    /// An item's reason, or what a terse quote answered.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
    /// Where it was said; for a file, where it was last written.
    pub line: Option<u64>,
    pub at: Time,
    pub verdict: Verdict,
    pub judged_by: JudgedBy,
    /// The passage that the verdict rests on: an exact substring of the summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// Whether it is kept because the client carried it over or put it back.
    pub carried: bool,
    /// Set when word rules found it and nobody has confirmed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guess: Option<Confidence>,
    /// Whether the brief that a hook sent after this compaction held it.
    pub restored: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum JudgedBy {
    /// By comparing words, which takes a free paraphrase for a loss.
    Words,
    Model,
}

/// What a model said of one unit in one summary.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelVerdict {
    pub unit: Id,
    /// None if the unit was finished or overtaken by then, so that the summary need not keep it.
    pub verdict: Option<Verdict>,
    /// The bytes of the summary that it rests on.
    pub passage: Option<Range<usize>>,
}

impl Timeline {
    /// `“Add refunds” on main`
    pub fn title(&self, topic_chars: usize) -> String {
        let topic = match self.topic.as_str() {
            "" => "a session".to_owned(),
            topic => format!("“{}”", clip(topic, topic_chars)),
        };
        topic
            + &self
                .branch
                .iter()
                .map(|branch| format!(" on {}", clip(branch, 30)))
                .collect::<String>()
    }
}

impl Audit {
    /// How many units of a kind were kept, and how many there were.
    pub fn kept(&self, kind: UnitKind) -> (usize, usize) {
        let units = self.units.iter().filter(|unit| unit.kind == kind);
        (units.clone().filter(|unit| unit.verdict == Verdict::Kept).count(), units.count())
    }
}

impl Unit {
    /// Whether it is only something that the person said, with no sign that it binds.
    pub fn is_remark(&self) -> bool {
        self.kind == UnitKind::Instruction && self.guess == Some(Confidence::Minor)
    }

    /// Whether its verdict can be stated as a fact. A file is either named or not, but only a model
    /// can tell that a sentence is missing, rather than put in other words.
    pub fn is_certain(&self) -> bool {
        self.kind == UnitKind::File || self.judged_by == JudgedBy::Model
    }

    /// Sorts the surest and worst losses first.
    pub fn gravity(&self) -> impl Ord + use<> {
        let doubt = Reverse(self.guess.unwrap_or(Confidence::Sure));
        let is_file = self.kind == UnitKind::File;
        // A lost file is still on disk, so it yields to anything said that may matter.
        let is_remark = self.guess == Some(Confidence::Minor);
        (is_remark, is_file, !self.is_certain(), doubt, Reverse(self.verdict), self.kind)
    }
}
