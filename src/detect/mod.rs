//! The word rules: what can be told about a conversation from its words alone, with no model.
//!
//! They are a fallback, and are finished: more listed words did not carry over to other people's
//! transcripts. Everything that the rest of the program may ask of them is exported here.

mod claim;
mod instructions;
mod questions;
mod same;
mod sentences;
mod verdict;

use crate::model::{Guess, Thread};
pub use claim::Claim;
pub use instructions::{
    REACH as INSTRUCTIONS_IN_REACH, answered, instructions_after, is_plain_statement,
    own_sentences, own_words, points_back,
};
pub use questions::detect as questions;
pub use questions::{QuestionGist, is_bare_question, unnumbered};
pub use same::{Gist, Relation, Subject, is_negation};
pub use sentences::sentences;
pub use verdict::{Finding, Statement, Summary, Verdict};

/// Raise this when a word rule changes, and every past session is read again.
pub const VERSION: u32 = 4;

/// Every question and standing instruction in a session, with what became of it.
pub fn guesses(thread: &Thread) -> Vec<Guess> {
    [questions::detect(thread), instructions::detect(thread)].concat()
}
