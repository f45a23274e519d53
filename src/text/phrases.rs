//! Finds listed words and phrases in a sentence.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::words::{each_word, is_cjk, words};

/// Stands among [`clause_words`] wherever a clause starts or ends.
pub const PAUSE: &str = "|";

/// The words of a sentence, with a [`PAUSE`] around each clause.
pub fn clause_words(sentence: &str) -> Vec<String> {
    let mut found = vec![PAUSE.to_owned()];
    for clause in sentence.split(" - ").flat_map(|part| part.split(is_pause)) {
        let before = found.len();
        each_word(clause, |word| found.push(word.to_owned()));
        found.extend((found.len() > before).then(|| PAUSE.to_owned()));
    }
    found
}

fn is_pause(c: char) -> bool {
    matches!(c, ',' | '.' | ';' | ':' | '!' | '?' | '(' | ')')
        || (!c.is_ascii() && "–—¿¡…，。；：！？、（）".contains(c))
}

/// A comma-separated list of phrases, matched as whole words whatever their case and accents.
///
/// Among [`clause_words`], `^` ties a phrase to the start of a clause and `$` to the end of one.
pub struct Phrases {
    list: &'static str,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    by_first_word: HashMap<String, Vec<Vec<String>>>,
    /// Chinese, Japanese and Korean phrases, which no space sets apart.
    unspaced: Vec<&'static str>,
}

impl Phrases {
    pub const fn new(list: &'static str) -> Self {
        Self { list, index: OnceLock::new() }
    }

    /// How many words the longest phrase has that `words` starts with.
    pub fn opening(&self, words: &[String]) -> Option<usize> {
        let phrases = self.index().by_first_word.get(words.first()?)?;
        phrases.iter().filter(|phrase| words.starts_with(phrase)).map(Vec::len).max()
    }

    pub fn opens(&self, words: &[String]) -> bool {
        self.opening(words).is_some() || self.unspaced_in(words.get(..1).unwrap_or_default())
    }

    pub fn has(&self, word: &str) -> bool {
        let phrases = self.index().by_first_word.get(word);
        phrases.is_some_and(|phrases| phrases.iter().any(|phrase| phrase.len() == 1))
            || (word.starts_with(is_cjk) && self.unspaced_in(&[word.to_owned()]))
    }

    pub fn occurs_in(&self, words: &[String]) -> bool {
        (0..words.len()).any(|at| self.opening(&words[at..]).is_some()) || self.unspaced_in(words)
    }

    /// The words that are left once every leading phrase is taken off.
    pub fn skip<'a>(&self, mut words: &'a [String]) -> &'a [String] {
        while let Some(count) = self.opening(words) {
            words = &words[count..];
        }
        words
    }

    fn unspaced_in(&self, words: &[String]) -> bool {
        if self.index().unspaced.is_empty() {
            return false;
        }
        let mut text = String::new();
        for pair in words.iter().filter(|word| word.starts_with(is_cjk)) {
            // Neighbouring pairs share a character.
            let shared = text.chars().next_back().and_then(|last| pair.strip_prefix(last));
            text.push_str(shared.unwrap_or(pair));
        }
        !text.is_empty() && self.index().unspaced.iter().any(|phrase| text.contains(phrase))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for phrase in self.list.split(',').map(str::trim) {
                let pause = |is_tied: bool| is_tied.then(|| PAUSE.to_owned());
                let (start, end) = (pause(phrase.starts_with('^')), pause(phrase.ends_with('$')));
                let is_unspaced = phrase.contains(is_cjk) && start.is_none() && end.is_none();
                let parts: Vec<_> = start.into_iter().chain(words(phrase)).chain(end).collect();
                match parts.first() {
                    Some(_) if is_unspaced => index.unspaced.push(phrase),
                    Some(first) => {
                        index.by_first_word.entry(first.clone()).or_default().push(parts)
                    }
                    None => {}
                }
            }
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static CUES: Phrases = Phrases::new("no, no more, don't, jamás, 不要, しないで");

    #[test]
    fn matches_whole_words_in_any_spelling() {
        for text in ["Please DON’T", "jamas uses eso", "金额不要用浮点数", "push しないでください"]
        {
            assert!(CUES.occurs_in(&words(text)), "{text}");
        }
        for text in ["nobody knows", "don the hat", "不过要小心", ""] {
            assert!(!CUES.occurs_in(&words(text)), "{text}");
        }
    }

    #[test]
    fn a_tied_phrase_matches_only_at_the_edge_of_a_clause() {
        static TIED: Phrases = Phrases::new("^no$, ^好$");
        for (text, expected) in
            [("Hm - no.", true), ("no tests", false), ("好，改", true), ("好像", false)]
        {
            assert_eq!(TIED.occurs_in(&clause_words(text)), expected, "{text}");
        }
    }

    #[test]
    fn the_longest_opening_is_skipped() {
        assert_eq!(CUES.skip(&words("no, no more mocks")), ["mocks"]);
    }
}
