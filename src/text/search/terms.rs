//! Reads a search as people type it. A pair of double quotes is its only syntax.

use std::ops::Range;

use super::{other_spelling, runs, token};
use crate::text::inline;
use crate::text::phrases::Phrases;
use crate::text::words::{is_cjk, is_stop_word, words};

/// More terms than this are a pasted page, and add only time.
const MOST_TERMS: usize = 32;

/// A shorter word is the start of too many others.
const SHORTEST_PREFIX: usize = 4;

/// A shorter stem is too: `redi`, of `redis`, starts `redirect`.
const SHORTEST_STEM: usize = 5;

/// The wording of a question about any decision, whatever it was about.
static ASKING: Phrases = Phrases::new(
    "use, uses, used, using, pick, picked, choose, chose, chosen, decide, decided, decision, \
     settle, settled, go with, go for, went, happened, get, got, put, supposed, own, one, another, \
     every, more, rather, once, still, ever, often, really, anymore, up, down, out, no, not, don, \
     doesn, didn, isn, aren",
);

/// One thing to look for.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    /// Tokens that must follow one another.
    pub phrase: Vec<String>,
    /// One token that will do instead: `github` for `GitHub`.
    pub joined: Option<String>,
    /// Any token that starts with this will do too.
    pub prefix: Option<String>,
    /// It was in quotes, so every hit must have it.
    pub is_required: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// All that was typed, on one line and in lower case.
    pub literal: String,
    pub list: Vec<Term>,
}

impl Term {
    /// These words in this order.
    pub fn exact(text: &str) -> Option<Self> {
        let term = match &words(text)[..] {
            [] => return None,
            [word] if word.starts_with(is_cjk) => Self::word(word),
            words => Self { joined: None, ..Self::compound(words) },
        };
        Some(Self { is_required: true, ..term })
    }

    pub fn token(token: String) -> Self {
        Self { phrase: vec![token], joined: None, prefix: None, is_required: false }
    }

    fn word(word: &str) -> Self {
        let size = word.chars().count();
        let is_start = if word.starts_with(is_cjk) { size == 1 } else { size >= SHORTEST_PREFIX };
        let stem = token(word);
        let start = if stem.len() >= SHORTEST_STEM { &stem } else { word };
        Self { prefix: is_start.then(|| start.to_owned()), ..Self::token(stem) }
    }

    /// An identifier or a path: its words side by side, or run together.
    fn compound(parts: &[String]) -> Self {
        let phrase = parts.iter().map(|part| token(part)).collect();
        Self { phrase, joined: Some(token(&parts.concat())), prefix: None, is_required: false }
    }

    fn is_token(&self, token: &str) -> bool {
        self.phrase == [token]
            || self.joined.as_deref() == Some(token)
            || self.prefix.as_ref().is_some_and(|prefix| token.starts_with(prefix))
    }
}

impl Terms {
    pub fn new(typed: &str) -> Self {
        Self::read(typed, false)
    }

    /// The same search, with identifiers and paths also taken apart.
    pub fn loose(typed: &str) -> Self {
        Self::read(typed, true)
    }

    fn read(typed: &str, take_apart: bool) -> Self {
        let typed = inline(typed);
        let pieces: Vec<_> = typed.split(['"', '“', '”']).collect();
        let (mut list, mut filler) = (Vec::new(), Vec::new());
        for (index, piece) in pieces.iter().enumerate() {
            if index % 2 == 1 && index + 1 < pieces.len() {
                list.extend(Term::exact(piece));
                continue;
            }
            let chunks = chunks(piece);
            for (place, chunk) in chunks.iter().enumerate() {
                let next = chunks.get(place + 1).map_or(String::new(), |next| next.to_lowercase());
                read_chunk(chunk, &next, take_apart, &mut list, &mut filler);
            }
        }
        if list.is_empty() {
            // `to be or not` or `don't` means those very words.
            list.extend(Term::exact(&typed).map(|term| Term { is_required: false, ..term }));
            filler.retain(|term| take_apart && !is_stop_word(&term.phrase[0]));
            list.extend(filler);
        }
        let mut distinct = Vec::new();
        for term in list {
            if distinct.len() < MOST_TERMS && !distinct.contains(&term) {
                distinct.push(term);
            }
        }
        Self { literal: typed.to_lowercase(), list: distinct }
    }

    /// Where the terms are in a text: the bytes of each match in order, with its term's number.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        if self.list.is_empty() {
            let signs = text.match_indices(&self.literal).filter(|(_, sign)| !sign.is_empty());
            return signs.map(|(at, sign)| (at..at + sign.len(), 0)).collect();
        }
        let (mut placed, mut others) = (Vec::new(), Vec::new());
        for (at, run) in runs(text) {
            let place = |word: &str| match run.find(word).filter(|_| word.starts_with(is_cjk)) {
                Some(offset) => at + offset..at + offset + word.len(),
                None => at..at + run.len(),
            };
            placed.extend(words(run).iter().map(|word| (place(word), self.token_if_near(word))));
            others.extend(other_spelling(run).map(|other| (place(&other), other)));
        }
        let mut found = Vec::new();
        for (number, term) in self.list.iter().enumerate() {
            let single = placed.iter().chain(&others).filter(|(_, token)| term.is_token(token));
            found.extend(single.map(|(place, _)| (place.clone(), number)));
            let stretches = placed.windows(term.phrase.len()).filter(|stretch| {
                stretch.len() > 1 && stretch.iter().map(|(_, token)| token).eq(&term.phrase)
            });
            found.extend(stretches.map(|all| (all[0].0.start..all[all.len() - 1].0.end, number)));
        }
        found.sort_by_key(|(place, _)| place.start);
        found
    }

    /// How many of the terms a text has.
    pub fn count_in(&self, text: &str) -> usize {
        let mut numbers: Vec<_> = self.find(text).into_iter().map(|(_, number)| number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers.len()
    }

    /// Whether the index would give this text as a hit.
    pub fn admit(&self, text: &str) -> bool {
        let found = self.find(text);
        let has = |number| found.iter().any(|(_, found)| *found == number);
        let mut terms = self.list.iter().enumerate();
        (self.literal.is_empty() || !found.is_empty())
            && terms.all(|(number, term)| !term.is_required || has(number))
    }

    /// Whether a text has what was typed, letter for letter but for case and spacing.
    pub fn are_literally_in(&self, text: &str) -> bool {
        let (text, literal) = (inline(text).to_lowercase(), self.literal.trim_end_matches('?'));
        let is_letter = |c: char| c.is_alphanumeric() && !is_cjk(c);
        text.match_indices(literal).any(|(at, _)| {
            !text[..at].ends_with(is_letter) && !text[at + literal.len()..].starts_with(is_letter)
        })
    }

    /// Stemming is slow and keeps a word's first letter, so most words can be spared it.
    fn token_if_near(&self, word: &str) -> String {
        let mut tokens = self.list.iter().flat_map(|term| &term.phrase);
        let is_near = tokens.any(|token| token.bytes().next() == word.bytes().next());
        if is_near { token(word) } else { String::new() }
    }
}

/// Adds the terms of one stretch without spaces to those that carry the subject, or to the filler.
fn read_chunk(
    chunk: &str,
    next: &str,
    take_apart: bool,
    list: &mut Vec<Term>,
    filler: &mut Vec<Term>,
) {
    let mut signed = runs(chunk).filter(|(_, run)| run.ends_with(['+', '#'])).peekable();
    if signed.peek().is_some() {
        return list.extend(signed.filter_map(|(_, run)| other_spelling(run)).map(Term::token));
    }
    // A hyphen, an apostrophe or nothing at all joins words that also stand alone.
    let (parts, is_prose) =
        (words(chunk), chunk.starts_with(is_cjk) || chunk.contains(['\'', '’']));
    if parts.len() > 1 && !is_prose {
        list.push(Term::compound(&parts));
    }
    if parts.len() == 1 || is_prose || take_apart || chunk.contains('-') {
        for word in parts {
            let term = Term::word(&word);
            let is_filler = is_stop_word(&word) || ASKING.opens(&[word, next.to_owned()]);
            if is_filler { &mut *filler } else { &mut *list }.push(term);
        }
    }
}

/// The stretches between spaces and commas, parted again where CJK starts or stops.
fn chunks(text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    for mut rest in text.split([' ', ',', '，', '、']) {
        while !rest.is_empty() {
            let unspaced = rest.starts_with(is_cjk);
            let end = rest.find(|c| is_cjk(c) != unspaced).unwrap_or(rest.len());
            chunks.push(&rest[..end]);
            rest = &rest[end..];
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_becomes_the_terms_that_carry_its_subject() {
        for (typed, expected) in [
            ("why did we pick Postgres?", &["postgr"][..]),
            ("src/a.rs parseConfig", &["src a rs", "pars config"]),
            ("why did we go with Go", &["go"]),
            ("api-mongo", &["api mongo", "api", "mongo"]),
            ("\"out of memory\" kills", &["out of memori", "kill"]),
            ("a 5\" disk", &["5", "disk"]),
            ("C++ or C#", &["c++", "c#"]),
            ("don't", &["don t"]),
            ("缓存改用redis", &["缓存", "存改", "改用", "redi"]),
            ("*", &[]),
        ] {
            let terms: Vec<_> = Terms::new(typed).list.iter().map(|t| t.phrase.join(" ")).collect();
            assert_eq!(terms, expected, "{typed}");
        }
    }

    #[test]
    fn matches_are_found_where_they_are_written() {
        for (typed, text, expected) in [
            ("cache", "No Caching here", &["Caching"][..]),
            ("redis", "redirect to Redis", &["Redis"]),
            ("parse_config", "call parseConfig, then parse", &["parseConfig"]),
            ("src/a.rs", "src/b.rs and src/a.rs:4", &["src/a.rs"]),
            ("cafe", "the café", &["café"]),
            ("缓存", "改用缓存实现", &["缓存"]),
            ("->", "a -> b", &["->"]),
        ] {
            let mut found: Vec<_> =
                Terms::new(typed).find(text).into_iter().map(|(at, _)| &text[at]).collect();
            found.dedup();
            assert_eq!(found, expected, "{typed}");
        }
    }
}
