//! Separates what the person typed from what they pasted.

use super::phrases::{CRITIQUE, PERSONAL, QUOTING, RELAYING, REVIEWING};
use crate::detect::sentences::{Shape, blocks, unquoted};
use crate::text::markup::unmarked;
use crate::text::words::{is_stop_word, words};

/// Prose is nearly all letters and spaces; code, logs and diffs are not.
const PROSE_SHARE: f64 = 0.75;

/// Nobody types a longer sentence.
const SENTENCE_BYTES: usize = 800;

pub struct Sentence {
    pub text: String,
    /// Whether it opens a paragraph or a list item.
    pub is_first: bool,
    /// Whether it says "I", "we" or "please".
    pub is_personal: bool,
}

/// The sentences of a prompt that are the person's own.
///
/// Once a paste has begun, nothing marks its end. People add their own view after it, so the
/// last paragraph counts again where it is in their voice.
pub fn own_sentences(prompt: &str) -> Vec<Sentence> {
    let blocks = blocks(&unmarked(prompt));
    let opens_review = |text: &String| REVIEWING.opens(&words(text));
    let has_review = blocks.iter().skip(1).flat_map(|block| &block.sentences).any(opens_review);
    let mut in_paste = false;
    let mut own = Vec::new();
    for (number, block) in blocks.iter().enumerate() {
        let is_edge = number == 0 || number + 1 == blocks.len();
        for (place, text) in block.sentences.iter().enumerate() {
            let spoken = words(&unquoted(text));
            let is_personal = PERSONAL.occurs_in(&spoken);
            let is_theirs = if in_paste {
                number > 0 && is_edge && is_personal
            } else {
                !has_review || (is_edge && is_personal)
            };
            let lead = before_paste(text);
            in_paste |= lead.is_some();
            let intro = lead.unwrap_or(text);
            if is_theirs && block.shape != Shape::Heading && is_prose(intro) {
                own.push(Sentence { text: intro.to_owned(), is_first: place == 0, is_personal });
            }
        }
    }
    own
}

/// What comes before "the reviewer says:" and the like, if the sentence has such a colon.
fn before_paste(sentence: &str) -> Option<&str> {
    let (lead, after) = sentence.split_once(": ").or(sentence.strip_suffix(':').zip(Some("")))?;
    let spoken = words(lead);
    let (last, rest) = spoken.split_last()?;
    let is_own = rest.last().is_some_and(|word| word == "i" || word == "my");
    let is_relayed =
        CRITIQUE.occurs_in(&spoken) && RELAYING.occurs_in(&spoken) && !is_list_of_labels(after);
    (!is_own && (QUOTING.has(last) || is_relayed)).then_some(lead)
}

/// Such as "H1, H2 and 4", which points at parts of a review and pastes none of it.
fn is_list_of_labels(text: &str) -> bool {
    let is_label = |word: &String| word.ends_with(|c: char| c.is_ascii_digit());
    let words = words(text);
    words.iter().any(is_label) && words.iter().all(|word| is_label(word) || is_stop_word(word))
}

fn is_prose(sentence: &str) -> bool {
    let bare = unquoted(sentence);
    let is_plain =
        |c: &char| c.is_alphabetic() || matches!(c, ' ' | ',' | '.' | '\'' | '，' | '。');
    let plain = bare.chars().filter(is_plain).count();
    // A terse answer such as "skip 5, 7, 8" is too short for the share to mean anything.
    let total = bare.chars().count().saturating_sub(10);
    // A tool's output cites its source as `file:line:`.
    let cites = bare.split(':').rev().skip(1).any(|part| part.parse::<u32>().is_ok());
    !cites
        && sentence.len() <= SENTENCE_BYTES
        && plain as f64 >= total as f64 * PROSE_SHARE
        && !sentence.starts_with(['+', '{', '}', '[', '/', '#', '$', '<', '=', '❯', '⏺', '⎿', '│'])
        && !sentence.ends_with(['{', '}'])
}
