//! One question, with what the rules need to know of it.

use std::collections::BTreeSet;

use super::phrases::{
    ALTERNATIVE, CHORE, CONDITION, INVITATION, OFFER, OPEN_ENDED, POINTS_BACK, READY, REQUEST,
    WITNESS,
};
use super::wording::{Wording, subject};
use crate::text::clip;
use crate::text::words::likeness;

/// The most that is quoted of a question.
const TEXT_CHARS: usize = 400;

/// With more words than this about its subject, an offer to commit offers something else too.
const CHORE_WORDS: usize = 4;

/// With no more words than this about its subject, a question leans on its message: "Shall I?"
const BARE_WORDS: usize = 2;

/// The share of its subject that a question keeps when it is put again, and when it is narrowed.
const SAME_SUBJECT: f64 = 0.33;
const NEAR_SUBJECT: f64 = 0.15;

/// The share of words that two messages have in common when one carries on from the other.
const SAME_TOPIC: f64 = 0.1;

/// A message with fewer words about its subject is too short to show that.
const TOPIC_WORDS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// Only the person can settle it.
    Decision,
    /// More work, to take or leave.
    Offer,
    /// An offer to commit or push.
    Chore,
    /// Something for the person to do or to report.
    Request,
    /// Whatever the person has to say.
    Invitation,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// Quoted from the message, without its markup.
    pub text: String,
    /// The words before it, where it would make no sense alone.
    pub context: String,
    pub options: Vec<String>,
    pub nature: Nature,
    /// Its number, if it stands in a numbered list.
    pub(super) number: Option<u64>,
    /// Whether it wants a pick or words, rather than a yes or a no.
    pub(super) is_fork: bool,
    /// The stems of the question, of each option, and of the whole message.
    pub(super) subject: BTreeSet<String>,
    pub(super) choices: Vec<BTreeSet<String>>,
    pub(super) topic: BTreeSet<String>,
}

impl Question {
    pub fn new(text: &str, options: Vec<String>) -> Self {
        let text = clip(text, TEXT_CHARS);
        let wording = Wording::of(&text);
        let stems = subject(&text);
        let choices: Vec<_> = options.iter().map(|option| subject(option)).collect();
        let forks = [&ALTERNATIVE, &OPEN_ENDED, &POINTS_BACK];
        Self {
            context: String::new(),
            nature: if options.is_empty() {
                nature(&wording, stems.len())
            } else {
                Nature::Decision
            },
            number: None,
            is_fork: !options.is_empty() || forks.iter().any(|cues| wording.has(cues)),
            topic: choices.iter().flatten().chain(&stems).cloned().collect(),
            subject: stems,
            text,
            options,
            choices,
        }
    }

    /// Whether a later question of the same message says all that this one does.
    pub(super) fn leads_up_to(&self, later: &Self) -> bool {
        if self.options.is_empty() {
            self.number.is_none() && self.subject.is_subset(&later.subject)
        } else {
            self.options == later.options && self.subject.len() <= BARE_WORDS
        }
    }

    /// One question with the alternative that a later paragraph adds: "Or leave it as it is?"
    pub(super) fn or(self, alternative: Self) -> Self {
        let options = if self.options.is_empty() { alternative.options } else { self.options };
        let whole = Self::new(&format!("{} {}", self.text, alternative.text), options);
        Self { context: self.context, number: self.number, ..whole }
    }

    /// Whether a later message asks the same thing.
    pub fn is_repeated_by(&self, later: &Self) -> bool {
        // "Want me to fix it?" is the same words about anything.
        let is_specific = self.subject.len() > 1 || self.nature == Nature::Chore;
        let is_within =
            self.subject.is_subset(&later.subject) || later.subject.is_subset(&self.subject);
        is_specific
            && !self.is_sibling_of(later)
            && likeness(&self.subject, &later.subject) >= SAME_SUBJECT
            && (is_within || self.shares_topic(later))
    }

    /// Whether a later question is what this one became as it was talked over.
    pub fn grew_into(&self, later: &Self) -> bool {
        let is_bare = |question: &Self| question.subject.len() <= BARE_WORDS;
        let may_be_same = is_bare(self)
            || is_bare(later)
            || likeness(&self.subject, &later.subject) >= NEAR_SUBJECT;
        let is_chore = self.nature == Nature::Chore || later.nature == Nature::Chore;
        may_be_same && !self.is_sibling_of(later) && !is_chore && self.shares_topic(later)
    }

    /// Whether a later question's few words name something that this one's message never did.
    pub fn is_left_behind_by(&self, later: &Self) -> bool {
        self.subject.len() > BARE_WORDS
            && later.subject.len() <= BARE_WORDS
            && !later.subject.is_subset(&self.topic)
    }

    /// "Drop the orders table?" and "Drop the users table?" differ in the one word that matters.
    fn is_sibling_of(&self, other: &Self) -> bool {
        let shared = self.subject.intersection(&other.subject).count();
        shared > 0 && self.subject.len() == shared + 1 && other.subject.len() == shared + 1
    }

    fn shares_topic(&self, later: &Self) -> bool {
        self.topic.len().min(later.topic.len()) >= TOPIC_WORDS
            && likeness(&self.topic, &later.topic) >= SAME_TOPIC
    }
}

fn nature(wording: &Wording, subject_words: usize) -> Nature {
    let is_offer = [&OFFER, &CONDITION, &READY].iter().any(|cues| wording.has(cues));
    if wording.has(&INVITATION) {
        Nature::Invitation
    } else if (wording.has(&REQUEST) || wording.has(&WITNESS)) && !is_offer {
        Nature::Request
    } else if wording.has(&CHORE) && subject_words <= if is_offer { CHORE_WORDS } else { 1 } {
        Nature::Chore
    } else if is_offer && !wording.has(&ALTERNATIVE) {
        Nature::Offer
    } else {
        Nature::Decision
    }
}
