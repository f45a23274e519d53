//! Whether two statements are the same, when their hashes differ.

use std::collections::BTreeSet;

use super::claim::Claim;
use crate::text::words::{likeness, subject};

/// The share of their words from which two statements are about the same thing.
const NEAR: f64 = 0.6;

/// What a statement is about, whatever its wording.
pub struct Gist<'a> {
    text: &'a str,
    subject: BTreeSet<String>,
}

impl<'a> Gist<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, subject: subject(text) }
    }

    /// How alike the two are, if they are nearly the same. One may still deny the other.
    pub fn nearness(&self, other: &Self) -> Option<f64> {
        Some(likeness(&self.subject, &other.subject)).filter(|likeness| *likeness >= NEAR)
    }

    /// Whether it says `known` again, perhaps with more around it, such as a reason and a date.
    pub fn repeats(&self, known: &Self) -> bool {
        let contains_it = known.subject.len() > 1 && known.subject.is_subset(&self.subject);
        (contains_it || self.nearness(known).is_some())
            && !Claim::new(self.text).contradicts(&Claim::new(known.text))
    }
}
