//! The options that a message lays out around a question.

use super::phrases::{OPEN_ENDED, OPTION, POINTS_BACK};
use super::wording::Wording;
use crate::detect::sentences::{Block, Shape};
use crate::text::clip;

/// More entries than this make a report, not a choice.
const MOST_OPTIONS: usize = 6;

/// Enough of an option to tell it from the others.
const OPTION_CHARS: usize = 100;

/// The items of a list that lies inside `depth` others.
pub fn listed(list: &[Block], depth: usize) -> Vec<String> {
    let is_item =
        |block: &&Block| block.depth == depth + 1 && matches!(block.shape, Shape::Item(_));
    texts(list.iter().filter(is_item).collect())
}

/// The options that a question such as "Which do you prefer?", in the block at `index`, points at.
pub fn referred_to(question: &str, blocks: &[Block], index: usize) -> Vec<String> {
    let wording = Wording::of(question);
    if !wording.has(&POINTS_BACK) {
        return Vec::new();
    }
    let named = named(blocks);
    if !named.is_empty() {
        return named;
    }
    let depth = blocks[index].depth;
    let mut above = &blocks[..index];
    // A recommendation often stands between the list and the question.
    if above.last().is_some_and(|block| block.depth == depth) {
        above = &above[..above.len() - 1];
    }
    let start = above.iter().rposition(|block| block.depth <= depth).map_or(0, |at| at + 1);
    let list = &above[start..];
    // Bullets list anything, so they are options only right above a plain "which?".
    let is_numbered = list.first().is_some_and(|first| matches!(first.shape, Shape::Item(Some(_))));
    let is_pointed_at = above.len() == index && wording.has(&OPEN_ENDED);
    if is_numbered || is_pointed_at { listed(list, depth) } else { Vec::new() }
}

/// The last run of blocks that call themselves "Option A", "Option B" and so on.
fn named(blocks: &[Block]) -> Vec<String> {
    let mut found = Vec::new();
    for block in blocks {
        match label(&block.sentences[0]) {
            Some(0) => found = vec![block],
            Some(place) if place == found.len() => found.push(block),
            _ => {}
        }
    }
    texts(found)
}

/// The blocks' opening words, if there are as many as a choice has.
fn texts(blocks: Vec<&Block>) -> Vec<String> {
    if !(2..=MOST_OPTIONS).contains(&blocks.len()) {
        return Vec::new();
    }
    blocks.iter().map(|block| clip(unnumbered(&block.sentences.join(" ")), OPTION_CHARS)).collect()
}

/// An option without a number of its own in front, since whoever lists it gives it one.
pub fn unnumbered(option: &str) -> &str {
    let Some((label, rest)) = option.split_once(' ') else { return option };
    let number = label.trim_start_matches('(').strip_suffix(['.', ')', ':']);
    if number.is_some_and(|number| number.parse::<u8>().is_ok()) { rest } else { option }
}

/// The place, from 0, that a number or letter gives an option.
pub fn place(label: &str) -> Option<usize> {
    match label.to_ascii_lowercase().as_bytes() {
        [digit @ b'1'..=b'9'] => Some(usize::from(digit - b'1')),
        [letter @ b'a'..=b'e'] => Some(usize::from(letter - b'a')),
        _ => None,
    }
}

/// The place of `Option B: …`, `B. …` or `(b) …`.
fn label(sentence: &str) -> Option<usize> {
    let sentence = sentence.to_lowercase();
    let named = OPTION.iter().find_map(|word| sentence.strip_prefix(word));
    let rest = named.unwrap_or(&sentence).trim_start_matches([' ', '(']);
    let (mark, after) = rest.split_at_checked(1)?;
    let stands_alone = match named {
        Some(_) => !after.starts_with(|c: char| c.is_ascii_alphanumeric()),
        None => after.starts_with(['.', ')', ':']),
    };
    place(mark).filter(|_| stands_alone)
}
