//! What a quote needs around it to be understood: its sentence, or the question that it answered.

use super::phrases::{POINTING, PRONOUN};
use crate::detect::claim::{Claim, Language};
use crate::detect::sentences::{Block, Shape, blocks};
use crate::text::terms::Languages;
use crate::text::words::words;

/// With more terms than this, a quote names its own subject.
const TERSE_TERMS: usize = 4;

/// The words of `reply` that the quote points at: the option that it picks, or else the question.
pub fn answered(quote: &str, reply: &str) -> Option<String> {
    let spoken = words(quote);
    let size = Claim::new(quote).size();
    if size > TERSE_TERMS || (size > 1 && !points_back(quote)) {
        return None;
    }
    let blocks = blocks(reply);
    let picked = || option(&blocks, picked_number(&spoken)?);
    let mut sentences = blocks.iter().flat_map(|block| &block.sentences);
    picked().or_else(|| sentences.rfind(|text| text.ends_with(['?', '？']))).cloned()
}

/// Whether it has a word such as "that" or "it", whose meaning lies in what came before.
pub fn points_back(quote: &str) -> bool {
    let spoken = words(quote);
    POINTING.occurs_in(&spoken) || PRONOUN.occurs_in(&spoken)
}

/// Whether a piece of the text can be taken at its word. Not if the text asks or cites, or is in a
/// language whose denials the word rules cannot see.
pub fn is_plain_statement(text: &str) -> bool {
    let cites = text.contains(['"', '“', '‘', '„', '«', '「', '『']) || text.contains(" '");
    let is_foreign = text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
        || Language::of(&words(text)) != Language::English
        || Languages::of(text).has_foreign_grammar();
    !text.contains('?') && !cites && !is_foreign
}

/// The number of "2", "option 2", "option b" or "the second".
fn picked_number(spoken: &[String]) -> Option<u64> {
    let place = |names: [&str; 4], word: &str| {
        names.iter().position(|name| *name == word).map(|index| index as u64 + 1)
    };
    if let [number] = spoken {
        return number.parse().ok();
    }
    spoken.windows(2).find_map(|pair| match (pair[0].as_str(), pair[1].as_str()) {
        ("the", word) => place(["first", "second", "third", "fourth"], word),
        ("option" | "opcion" | "do" | "with", word) => {
            word.parse().ok().or(place(["a", "b", "c", "d"], word))
        }
        _ => None,
    })
}

/// A block that calls itself that option, or else the last list item of that number.
fn option(blocks: &[Block], number: u64) -> Option<&String> {
    let is_named = |block: &&Block| {
        let spoken = block.sentences.first().map(|text| words(text)).unwrap_or_default();
        spoken.get(..2).and_then(picked_number) == Some(number) && spoken[0] == "option"
    };
    let numbered = || blocks.iter().rfind(|block| block.shape == Shape::Item(Some(number)));
    blocks.iter().find(is_named).or_else(numbered)?.sentences.first()
}

#[cfg(test)]
mod tests {
    use super::answered;

    #[test]
    fn a_terse_quote_gets_what_it_points_at() {
        let listed = "Two ways:\n\n1. Poll each minute\n2. Listen for webhooks\n\nShall I poll?";
        let named = "## Option A: poll\n\n1. Add a job\n\n## Option B: webhooks\n\n1. Add a route";
        let cases = [
            ("no, the second", listed, Some("Listen for webhooks")),
            ("go with option 1", named, Some("Option A: poll")),
            ("don't do that", listed, Some("Shall I poll?")),
            ("never use floats for money", listed, None),
        ];
        for (quote, reply, expected) in cases {
            assert_eq!(answered(quote, reply).as_deref(), expected, "{quote}");
        }
    }
}
