//! Separates what the person typed from what they pasted.

use super::cues::{PASTED, PERSONAL, REVIEWING};
use crate::text::sentences::{Shape, blocks, unquoted};
use crate::text::words::words;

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
    let blocks = blocks(prompt);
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
            let (intro, pasted) = split_at_paste(text, is_personal);
            in_paste |= pasted;
            if is_theirs && block.shape != Shape::Heading && is_prose(intro) {
                own.push(Sentence { text: intro.to_owned(), is_first: place == 0, is_personal });
            }
        }
    }
    own
}

/// What comes before "the reviewer says:" and the like, and whether there is such a colon.
fn split_at_paste(sentence: &str, is_personal: bool) -> (&str, bool) {
    let lead = sentence.split_once(": ").map(|(lead, _)| lead).or(sentence.strip_suffix(':'));
    let Some(lead) = lead else { return (sentence, false) };
    let spoken = words(lead);
    let is_their_own = is_personal && matches!(spoken.first().map(String::as_str), Some("my"))
        || spoken.ends_with(&["i".to_owned(), "said".to_owned()]);
    let ending = &spoken[spoken.len().saturating_sub(3)..];
    if !is_their_own && spoken.len() > 1 && PASTED.occurs_in(ending) {
        (lead, true)
    } else {
        (sentence, false)
    }
}

fn is_prose(sentence: &str) -> bool {
    let bare = unquoted(sentence);
    let is_plain =
        |c: &char| c.is_alphabetic() || matches!(c, ' ' | ',' | '.' | '\'' | '，' | '。');
    let plain = bare.chars().filter(is_plain).count();
    // A terse answer such as "skip 5, 7, 8" is too short for the share to mean anything.
    let total = bare.chars().count().saturating_sub(10);
    sentence.len() <= SENTENCE_BYTES
        && plain as f64 >= total as f64 * PROSE_SHARE
        && !sentence.starts_with(['+', '{', '}', '[', '/', '#', '$', '<', '=', '❯', '⏺', '⎿', '│'])
        && !sentence.ends_with(['{', '}'])
}
