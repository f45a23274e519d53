//! A sentence as the question rules read it.

use std::collections::BTreeSet;

use super::phrases::FRAME;
use crate::detect::sentences::unquoted;
use crate::text::phrases::{PAUSE, Phrases, clause_words};
use crate::text::words::stems;

/// Endings that make a question in Chinese and Japanese, which often do without the mark.
const QUESTION_ENDINGS: [&str; 5] = ["吗", "嗎", "ますか", "ですか", "しょうか"];

/// A sentence's own words, without its code and quotations.
#[derive(Clone)]
pub struct Wording {
    /// Starts with a pause, and has one after each clause.
    words: Vec<String>,
    pub is_question: bool,
}

impl Wording {
    pub fn of(sentence: &str) -> Self {
        let own = unquoted(sentence);
        Self { words: clause_words(&own), is_question: Self::ends_as_question(&own) }
    }

    pub fn ends_as_question(sentence: &str) -> bool {
        let body = sentence.trim_end_matches(|c: char| !c.is_alphanumeric());
        sentence[body.len()..].contains(['?', '？'])
            || QUESTION_ENDINGS.iter().any(|ending| body.ends_with(ending))
    }

    pub fn has(&self, cues: &Phrases) -> bool {
        cues.occurs_in(&self.words)
    }

    pub fn opens_with(&self, cues: &Phrases) -> bool {
        self.opening(cues).is_some()
    }

    /// What is left once the cues that it opens with are taken off.
    pub fn past(mut self, cues: &Phrases) -> Self {
        while let Some(end) = self.opening(cues) {
            let pauses = self.words[end..].iter().take_while(|word| *word == PAUSE).count();
            self.words.drain(1..end + pauses);
        }
        self
    }

    pub fn first_clause(&self) -> Self {
        let end = self.words[1..].iter().position(|word| word == PAUSE).map_or(0, |at| at + 1);
        Self { words: self.words[..=end].to_vec(), ..*self }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn is_empty(&self) -> bool {
        self.words.len() == 1
    }

    /// Where the cue that it opens with ends.
    fn opening(&self, cues: &Phrases) -> Option<usize> {
        cues.opening(&self.words).or_else(|| Some(1 + cues.opening(&self.words[1..])?))
    }
}

/// The stems that say what a question or an answer is about.
pub fn subject(text: &str) -> BTreeSet<String> {
    // Hiragana alone is grammar, as stop words are.
    let is_grammar = |word: &str| word.chars().all(|c| ('\u{3040}'..='\u{309f}').contains(&c));
    stems(text, |word| word.len() < 2 || FRAME.has(word) || is_grammar(word))
}
