//! Splits text into plain words. What a text is about, in any language, is for `terms` to say.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The English words that the word rules and redaction pass over. Negations are not among them.
/// What is redacted decides a fact's hash, so this list cannot follow a library's.
const STOP_WORDS: &[&str] = &[
    "a", "about", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but",
    "by", "can", "could", "d", "did", "do", "does", "for", "from", "had", "has", "have", "how",
    "i", "if", "in", "into", "is", "it", "its", "just", "ll", "m", "me", "my", "of", "on", "or",
    "our", "re", "s", "should", "so", "some", "t", "than", "that", "the", "their", "them", "then",
    "there", "these", "they", "this", "those", "to", "us", "ve", "was", "we", "were", "what",
    "when", "where", "which", "who", "why", "will", "with", "would", "you", "your",
];

/// Stemming costs many times a look-up, and a few thousand short words make up nearly all text.
const STEMS_REMEMBERED: usize = 20_000;
const LONGEST_REMEMBERED: usize = 32;

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.iter().copied().collect());
    SET.contains(word)
}

/// Whether the character belongs to Chinese, Japanese or Korean, where spaces do not part words.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The same, or to Thai, Lao, Burmese or Khmer.
pub fn is_unspaced(c: char) -> bool {
    is_cjk(c)
        || matches!(c, '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Whether it can be part of a word. The scripts of South Asia spell with marks as well as letters.
pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (('\u{900}'..='\u{17ff}').contains(&c) && is_combining_mark(c))
}

/// Lower-case words without accents, in order. Identifiers are split at underscores and humps,
/// and a run of an unspaced script becomes overlapping pairs of characters.
pub fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    each_word(text, |word| found.push(word.to_owned()));
    found
}

/// Visits each of [`words`], for a caller that need not keep them.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    // Latin, Greek and Cyrillic accents, and the vowel marks that Arabic mostly leaves out.
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}');
    let same_word = |a: &char, b: &char| {
        is_letter(*a)
            && is_letter(*b)
            && is_unspaced(*a) == is_unspaced(*b)
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let (mut chars, mut word) = (Vec::new(), String::new());
    for piece in text.split_ascii_whitespace() {
        // Most pieces are one plain word, and every search and rule starts here.
        if piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
            visit(piece);
            continue;
        }
        chars.clear();
        if piece.is_ascii() {
            chars.extend(piece.bytes().map(char::from));
        } else {
            chars.extend(piece.nfkd().filter(|c| !is_accent(c)).nfc());
        }
        for run in chars.chunk_by(same_word).filter(|run| is_letter(run[0])) {
            let size = if is_unspaced(run[0]) { run.len().min(2) } else { run.len() };
            for letters in run.windows(size) {
                word.clear();
                word.extend(letters.iter().flat_map(|c| c.to_lowercase()));
                visit(&word);
            }
        }
    }
}

/// The English stem of a lower-case word.
pub fn stem(word: &str) -> String {
    thread_local!(static KNOWN: Stems = Stems::default());
    KNOWN.with(|known| {
        known.of(word, |word| Stemmer::create(Algorithm::English).stem(word).into_owned())
    })
}

/// The stems that have been worked out.
#[derive(Default)]
pub struct Stems(RefCell<HashMap<String, String>>);

impl Stems {
    pub fn of(&self, word: &str, stem: impl FnOnce(&str) -> String) -> String {
        if let Some(known) = self.0.borrow().get(word) {
            return known.clone();
        }
        let stem = stem(word);
        let mut known = self.0.borrow_mut();
        if known.len() < STEMS_REMEMBERED && word.len() <= LONGEST_REMEMBERED {
            known.insert(word.to_owned(), stem.clone());
        }
        stem
    }
}

/// The stems of a text's words, except stop words and those that `says_little` picks out.
pub fn stems(text: &str, says_little: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut stems = Vec::new();
    each_word(text, |word| {
        if !is_stop_word(word) && !says_little(word) {
            stems.push(stem(word));
        }
    });
    stems.into_iter().collect()
}

/// The stems that carry a text's subject.
pub fn subject(text: &str) -> BTreeSet<String> {
    stems(text, |_| false)
}

/// The share of their subjects that two texts have in common, from 0 to 1.
pub fn likeness(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_identifiers_accents_and_cjk() {
        assert_eq!(
            words("parseConfig parse_config Café"),
            ["parse", "config", "parse", "config", "cafe"]
        );
        assert_eq!(words("缓存改用redis实现"), ["缓存", "存改", "改用", "redis", "实现"]);
    }
}
