//! The three facts behind an item: what it says, each time it was said, and what became of it.

use serde::{Deserialize, Serialize};

use super::guard::restate;
use super::{By, Id, Kind, Origin, Recorded, Spot, Status, Tier, Time};
use crate::text::{clean, normalise};

/// What makes an item this item and no other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub kind: Kind,
    pub text: String,
    /// The folder that it applies to; empty for the whole project.
    #[serde(default)]
    pub scope: String,
    /// For a question, the session that asked it.
    pub session: Option<String>,
    /// For a question, how often that session had asked the same words before.
    #[serde(default)]
    pub repeat: u32,
}

impl Identity {
    pub fn id(&self) -> Id {
        Id::of("item", &Self { text: normalise(&self.text), ..self.clone() })
    }
}

/// What can be said about an item without making it another one. Empty means not stated.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[schemars(description = "")]
pub struct Details {
    pub title: String,
    pub why: String,
    pub rejected: Vec<String>,
    pub options: Vec<String>,
    pub evidence: String,
    pub files: Vec<String>,
    /// Six to ten other words that someone would use when looking for it, or going against it.
    pub cues: Vec<String>,
    /// For a rule: calls to stop once, such as `npm install` or `edit generated/**`.
    pub before: Vec<String>,
    /// For a rule: calls that cannot be undone and need the person's yes, such as `git push`.
    pub ask: Vec<String>,
}

impl Details {
    /// Takes over whatever `later` states.
    pub fn update(&mut self, later: &Self) {
        fn take<T: Clone + Default + PartialEq>(field: &mut T, later: &T) {
            if *later != T::default() {
                field.clone_from(later);
            }
        }
        take(&mut self.title, &later.title);
        take(&mut self.why, &later.why);
        take(&mut self.rejected, &later.rejected);
        take(&mut self.options, &later.options);
        take(&mut self.evidence, &later.evidence);
        take(&mut self.files, &later.files);
        take(&mut self.cues, &later.cues);
        restate(&mut self.before, &later.before);
        restate(&mut self.ask, &later.ask);
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let Self { title, why, rejected, options, evidence, files, cues, before, ask } = self;
        [title, why, evidence]
            .into_iter()
            .chain([rejected, options, files, cues, before, ask].into_iter().flatten())
    }

    /// The details that argue for an item, by name. It matters who gave these.
    pub fn reasons(&self) -> [(&'static str, String); 3] {
        let Self { why, evidence, rejected, .. } = self;
        [("why", why.clone()), ("evidence", evidence.clone()), ("rejected", rejected.join(", "))]
    }

    pub(super) fn clean(&mut self) {
        let Self { title, why, rejected, options, evidence, files, cues, before, ask } = self;
        clean_all([title, why, evidence]);
        for list in [rejected, options, files, cues, before, ask] {
            clean_list(list);
        }
    }
}

pub(super) fn clean_all<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = clean(text));
}

pub(super) fn clean_list(list: &mut Vec<String>) {
    clean_all(&mut *list);
    list.retain(|text| !text.is_empty());
}

/// How a statement reached the ledger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Via {
    Sweep,
    /// `add`, or an edit to a generated file.
    Hand,
    /// `pin` or `unpin`, which moves an item and does not restate it.
    Pin,
    /// The block at the end of a compaction summary.
    Summary,
    /// `ledger distill`: a model read the session after it had ended.
    Distill,
    Import,
    /// Found in a transcript, then acted on by someone.
    Guess,
    /// An item as it stood when someone shared it.
    Sync,
}

impl Via {
    /// Whether the item was "found": picked out by a model or a word rule, with nobody setting out
    /// to record it. Its tier gives way to anyone who later does.
    pub fn is_found(self) -> bool {
        matches!(self, Self::Summary | Self::Distill | Self::Guess)
    }

    /// Whether someone chose to do it, so that its tier outranks whatever later sweeps say.
    pub fn is_deliberate(self) -> bool {
        matches!(self, Self::Pin | Self::Hand)
    }
}

/// One statement of an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub item: Id,
    /// One above the item's last whenever the details change: the newest wins without a clock.
    #[serde(default)]
    pub revision: u32,
    #[serde(flatten)]
    pub details: Details,
    pub tier: Option<Tier>,
    #[serde(default)]
    pub supersedes: Vec<Id>,
    /// The items that it would have superseded, if its speaker had been allowed to.
    #[serde(default)]
    pub disputes: Vec<Id>,
    pub by: By,
    pub via: Via,
    #[serde(flatten)]
    pub origin: Origin,
    /// The captured message that its words come from, and that message's line.
    pub message: Option<Id>,
    pub line: Option<u64>,
    /// The person's own words in that message, where a model reported them.
    #[serde(default)]
    pub quote: String,
    /// Which of the [`Details::reasons`] are known to be the person's own, whoever `by` names.
    #[serde(default)]
    pub quoted_details: Vec<String>,
    /// The file of instructions or of memory that it was imported from.
    #[serde(default)]
    pub source: String,
    /// The commit that was checked out.
    pub commit: Option<String>,
    /// The item's text, corrected in what its hash does not cover, such as letter case.
    #[serde(default)]
    pub spelling: String,
}

impl Sighting {
    pub fn spot(&self) -> Spot {
        match self.via {
            Via::Sync => Spot::shared(self.commit.clone()),
            _ => {
                Spot::new(self.origin.branch.as_deref(), &self.origin.worktree, self.commit.clone())
            }
        }
    }
}

/// A change of an item's status.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub item: Id,
    pub status: Status,
    /// One above the highest seen for the item. The highest wins, whatever the clocks say.
    pub counter: u32,
    #[serde(default)]
    pub answer: String,
    /// When a snoozed question comes back.
    pub until: Option<Time>,
    /// The session in which a model found this change. Forgetting that session erases the mark.
    pub found_in: Option<Id>,
}

impl Sighting {
    /// A statement of the item that says nothing more about it.
    pub fn bare(item: Id, via: Via, origin: Origin) -> Self {
        Self {
            item,
            revision: 0,
            details: Details::default(),
            tier: None,
            supersedes: Vec::new(),
            disputes: Vec::new(),
            by: By::Agent,
            via,
            origin,
            message: None,
            line: None,
            quote: String::new(),
            quoted_details: Vec::new(),
            source: String::new(),
            commit: None,
            spelling: String::new(),
        }
    }

    /// Whether only a summariser recorded the item, and as feedback. That is how it is told to
    /// record an instruction that ends with its task.
    pub fn are_of_one_task(kind: Kind, sightings: &[Recorded<Self>]) -> bool {
        kind == Kind::Feedback && sightings.iter().all(|sighting| sighting.via == Via::Summary)
    }

    /// Whether this reason came from the person, rather than from the model that reported them.
    pub(super) fn has_from_the_person(&self, reason: &(&str, String)) -> bool {
        let is_reported = !self.quote.is_empty() || matches!(self.via, Via::Summary | Via::Distill);
        let is_theirs = (self.by == By::Person && !is_reported)
            || self.quoted_details.iter().any(|name| name == reason.0);
        is_theirs && self.details.reasons().contains(reason)
    }
}

impl Recorded<Sighting> {
    /// Later ones override earlier ones. Of two changes made at once, the one made here wins, and
    /// is then shared with a higher revision.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.revision, self.via != Via::Sync, self.at, self.id)
    }
}

impl Mark {
    pub fn new(item: Id, status: Status, counter: u32) -> Self {
        Self { item, status, counter, answer: String::new(), until: None, found_in: None }
    }

    /// The one of an item's marks that decides its status: the highest counter. Statuses are
    /// declared from the most alive to the most ended, so ties go to "ended".
    pub fn winner(marks: &[Recorded<Self>]) -> Option<&Recorded<Self>> {
        marks.iter().max_by_key(|mark| (mark.counter, mark.status, mark.id))
    }
}
