//! Turns text into terms, for the index, search, recall and comparing statements.
//!
//! A project mixes its own language with English and code, so no setting names a language. Each
//! line is read as English, and as the language whose grammar it shows.

mod languages;
mod tokens;
mod unspaced;

use std::ops::Range;

use super::words::{is_unspaced, words};
pub use languages::Languages;
pub use tokens::{other_spelling, runs, token, tokens};

/// How much a word says about the subject of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Nothing: "the", "please", and also "not".
    Grammar,
    /// Little, as it is frequent in any subject: "make", "Zeit", "问题".
    Common,
    Subject,
}

/// A word, or a phrase, as it is looked for among tokens.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    /// As it was written, in lower case.
    pub word: String,
    pub role: Role,
    /// Tokens that must follow one another. A word of an unspaced script is a phrase of pairs.
    pub phrase: Vec<String>,
    /// One token that will do instead: `github` for `GitHub`.
    pub joined: Option<String>,
    /// Any token that starts with this will do too: `migra` for `migraciones`.
    pub prefix: Option<String>,
    /// It was in quotes, so every hit must have it.
    pub is_required: bool,
}

/// What a text is about: its words in order, without the grammar.
pub fn terms(text: &str) -> Vec<Term> {
    read(text).filter(|term| term.role != Role::Grammar).collect()
}

/// How many of a text's words name a subject.
pub fn subject_words(text: &str) -> usize {
    read(text).filter(|term| term.role == Role::Subject && !term.is_slight()).count()
}

/// Every word of a text in order, each with its role.
pub fn read(text: &str) -> impl Iterator<Item = Term> {
    text.lines().flat_map(|line| {
        let languages = Languages::of(line);
        line.split_whitespace().flat_map(move |piece| languages.read(piece))
    })
}

impl Term {
    pub fn token(token: String) -> Self {
        Self::new(token.clone(), vec![token])
    }

    /// These words in this order.
    pub fn exact(text: &str) -> Option<Self> {
        let term = Self::word(text.to_owned(), Role::Subject)?;
        Some(Self { is_required: true, ..term })
    }

    /// An identifier or a path: its words side by side, or run together.
    pub fn compound(parts: &[String]) -> Self {
        let phrase = parts.iter().map(|part| token(part)).collect();
        Self { joined: Some(token(&parts.concat())), ..Self::new(parts.join(" "), phrase) }
    }

    /// Whether the two are one word, perhaps with different endings.
    pub fn is_same(&self, other: &Self) -> bool {
        // A prefix finds more than its own word: `react` also finds `reactor`.
        let is_form_of = |a: &Self, b: &Self| {
            a.prefix
                .as_ref()
                .is_some_and(|start| a.prefix == b.prefix || b.phrase == [start.as_str()])
        };
        self.phrase == other.phrase || is_form_of(self, other) || is_form_of(other, self)
    }

    /// A number or a single letter, which says nothing without the words around it.
    pub fn is_slight(&self) -> bool {
        self.word.len() < 2 || self.word.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether this one token is enough.
    pub fn is_token(&self, token: &str) -> bool {
        self.phrase == [token]
            || self.joined.as_deref() == Some(token)
            || self.prefix.as_ref().is_some_and(|prefix| token.starts_with(prefix))
    }

    pub fn is_in(&self, tokens: &[String]) -> bool {
        self.places(tokens).next().is_some()
    }

    /// Whether the tokens have this term with `next` right after it.
    pub fn precedes(&self, next: &Self, tokens: &[String]) -> bool {
        // In an unspaced run, one pair of characters straddles the two words.
        let gap =
            usize::from(self.word.ends_with(is_unspaced) && next.word.starts_with(is_unspaced));
        self.places(tokens).any(|first| {
            next.places(tokens).any(|second| (first.end..=first.end + gap).contains(&second.start))
        })
    }

    fn places(&self, tokens: &[String]) -> impl Iterator<Item = Range<usize>> {
        (0..tokens.len()).filter_map(move |at| match tokens[at..].starts_with(&self.phrase) {
            true => Some(at..at + self.phrase.len()),
            false => self.is_token(&tokens[at]).then_some(at..at + 1),
        })
    }

    /// None for a text with no letter or digit.
    fn word(word: String, role: Role) -> Option<Self> {
        let phrase: Vec<_> = words(&word).iter().map(|part| token(part)).collect();
        // The index has a lone character of an unspaced script as the start of a pair.
        let is_lone =
            |token: &&String| token.starts_with(is_unspaced) && token.chars().count() == 1;
        let prefix =
            Some(phrase.first()?).filter(|token| phrase.len() == 1 && is_lone(token)).cloned();
        Some(Self { role, prefix, ..Self::new(word.to_lowercase(), phrase) })
    }

    fn new(word: String, phrase: Vec<String>) -> Self {
        Self { word, role: Role::Subject, phrase, joined: None, prefix: None, is_required: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subject(text: &str) -> String {
        let subject = read(text).filter(|term| term.role == Role::Subject);
        subject.map(|term| term.word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn grammar_is_that_of_the_language_at_hand() {
        for (text, expected) in [
            ("Please move the war file to bin", "move war file bin"),
            ("todo list", "todo list"),
            ("Ich war mir mit der Datei nicht sicher", "datei sicher"),
            ("Die WAR liegt nicht mehr in `bin`", "war liegt bin"),
            ("На сервере нет Redis", "сервере redis"),
            ("ログを出力してください", "ログ 出力"),
            ("请把缓存删除", "缓存 删除"),
            ("로그를 파일에 저장해주세요", "로그 파일 저장"),
        ] {
            assert_eq!(subject(text), expected);
        }
    }

    #[test]
    fn a_word_is_the_same_with_another_ending() {
        let last = |text: &str| terms(text).pop().unwrap();
        for (one, other, expected) in [
            ("the queues", "queue", true),
            ("no toques las migraciones", "migración", true),
            ("şu faturaları", "fatura", true),
            ("миграцию", "миграции", true),
            ("the container", "contact", false),
            ("no uses el React", "Reactor", false),
            ("no uses el Redis", "redirect", false),
        ] {
            assert_eq!(last(one).is_same(&last(other)), expected, "{one} / {other}");
        }
    }
}
