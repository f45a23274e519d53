//! Reads a search as people type it. A pair of double quotes is its only syntax.

use std::ops::Range;

use crate::text::inline;
use crate::text::phrases::Phrases;
use crate::text::terms::{Languages, Role, Term, other_spelling, runs, token};
use crate::text::words::{is_unspaced, words};

/// More terms than this are a pasted page, and add only time.
const MOST_TERMS: usize = 32;

/// A shorter word is the start of too many others.
const SHORTEST_PREFIX: usize = 4;

/// The same limit for a stem: `redi`, the stem of `redis`, starts `redirect`.
const SHORTEST_STEM: usize = 5;

/// The wording of a question about any decision, whatever it was about.
static ASKING: Phrases = Phrases::new(
    "use, uses, used, using, pick, picked, choose, chose, chosen, decide, decided, decision, \
     settle, settled, go with, go for, went, happened, get, got, put, supposed, one, another, \
     every, rather, still, ever, often, really, anymore, happen, many, much, kind of, type of, sort of, \
     according to, mentioned, discuss, discussed, talk about, talked about, work on, worked on",
);

/// People ask "why did we build it" of a message that says "built", and no stemmer joins the two.
const IRREGULAR_VERBS: &str = "\
    begin/began break/broke bring/brought build/built buy/bought catch/caught come/came draw/drew \
    drive/drove eat/ate fall/fell feel/felt find/found fly/flew forget/forgot freeze/froze give/gave \
    grow/grew hang/hung hear/heard hide/hid hold/held keep/kept know/knew leave/left lose/lost \
    make/made meet/met pay/paid run/ran see/saw sell/sold send/sent speak/spoke spend/spent \
    take/took teach/taught think/thought throw/threw win/won write/wrote";

#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// All that was typed, on one line and in lower case.
    pub literal: String,
    pub list: Vec<Term>,
}

impl Terms {
    pub fn new(typed: &str) -> Self {
        Self::read(typed, false)
    }

    /// The same search with no quotes, with identifiers and paths also taken apart, and with the
    /// endings of any language set aside.
    pub fn loose(typed: &str) -> Self {
        Self::read(typed, true)
    }

    fn read(typed: &str, is_loose: bool) -> Self {
        let typed = inline(typed);
        let languages = Languages::of(&typed);
        let languages = if is_loose { languages.or_any() } else { languages };
        let pieces: Vec<_> = typed.split(['"', '“', '”']).collect();
        let mut list = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            if index % 2 == 1 && index + 1 < pieces.len() && !is_loose {
                list.extend(Term::exact(piece));
                continue;
            }
            let chunks = chunks(piece);
            for (place, chunk) in chunks.iter().enumerate() {
                let next = chunks.get(place + 1).map_or(String::new(), |next| next.to_lowercase());
                list.extend(read_chunk(chunk, &next, languages, is_loose));
            }
        }
        let is_all_grammar = list.iter().all(|term| term.role == Role::Grammar);
        // Question words are searched for only if nothing else is left, as in a search for
        // `decision`.
        list.retain(|term| {
            term.role != Role::Grammar || (is_loose && is_asking(term) && is_all_grammar)
        });
        if is_all_grammar {
            // `to be or not` or `don't` means those very words.
            let whole = Term::exact(&typed);
            list.splice(
                ..0,
                whole.map(|term| Term { is_required: false, role: Role::Grammar, ..term }),
            );
        }
        let mut distinct: Vec<Term> = Vec::new();
        for term in list {
            let is_same = |other: &Term| {
                (&other.phrase, other.is_required) == (&term.phrase, term.is_required)
            };
            if distinct.len() < MOST_TERMS && !distinct.iter().any(is_same) {
                distinct.push(term);
            }
        }
        Self { literal: typed.to_lowercase(), list: distinct }
    }

    /// Whether it names anything, unlike "what did we decide".
    pub fn have_subject(&self) -> bool {
        self.list.iter().any(|term| term.role != Role::Grammar)
    }

    /// Where the terms are in a text: the bytes of each match in order, with its term's number.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        if self.list.is_empty() {
            let signs = text.match_indices(&self.literal).filter(|(_, sign)| !sign.is_empty());
            return signs.map(|(at, sign)| (at..at + sign.len(), 0)).collect();
        }
        let (mut placed, mut others) = (Vec::new(), Vec::new());
        for (at, run) in runs(text) {
            // The pairs of an unspaced run start one character apart.
            let mut from = 0;
            let mut place = |word: &str| match run[from..].find(word) {
                Some(offset) if word.starts_with(is_unspaced) => {
                    let start = from + offset;
                    from = run.ceil_char_boundary(start + 1);
                    at + start..at + start + word.len()
                }
                _ => at + from..at + run.len(),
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
        let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        text.match_indices(literal).any(|(at, _)| {
            !text[..at].ends_with(is_letter) && !text[at + literal.len()..].starts_with(is_letter)
        })
    }

    /// Stemming is slow and never changes an English word's first letter, so most words can skip
    /// it.
    fn token_if_near(&self, word: &str) -> String {
        let mut tokens = self.list.iter().flat_map(|term| &term.phrase);
        let is_near =
            !word.is_ascii() || tokens.any(|token| token.bytes().next() == word.bytes().next());
        if is_near { token(word) } else { String::new() }
    }
}

/// The terms of one stretch without spaces. `next` is the stretch after it.
fn read_chunk(chunk: &str, next: &str, languages: Languages, is_loose: bool) -> Vec<Term> {
    let mut signed = runs(chunk).filter(|(_, run)| run.ends_with(['+', '#'])).peekable();
    if signed.peek().is_some() {
        return signed.filter_map(|(_, run)| other_spelling(run)).map(Term::token).collect();
    }
    // A hyphen, an apostrophe or nothing at all joins words that also stand alone.
    let (parts, is_prose) =
        (words(chunk), chunk.starts_with(is_unspaced) || chunk.contains(['\'', '’']));
    let mut terms = Vec::new();
    if parts.len() > 1 && !is_prose {
        terms.push(Term::compound(&parts));
    }
    if parts.len() == 1 || is_prose || is_loose || chunk.contains('-') {
        terms.extend(languages.read(chunk).into_iter().map(|term| {
            let is_asking = ASKING.opens(&[term.word.clone(), next.to_owned()]);
            with_other_forms(Term {
                role: if is_asking { Role::Grammar } else { term.role },
                ..term
            })
        }));
    }
    terms
}

fn is_asking(term: &Term) -> bool {
    ASKING.has(&term.word)
}

/// People type the start of a word and expect the rest: `auth` finds `authentication`.
fn with_other_forms(term: Term) -> Term {
    let ([stem], [word]) = (&term.phrase[..], &words(&term.word)[..]) else { return term };
    let start = if stem.chars().count() >= SHORTEST_STEM { stem } else { word };
    let start = (start.chars().count() >= SHORTEST_PREFIX).then(|| start.clone());
    let joined = other_tense(&term.word).map(token);
    Term { prefix: term.prefix.or(start), joined, ..term }
}

fn other_tense(word: &str) -> Option<&'static str> {
    let mut verbs = IRREGULAR_VERBS.split(' ').filter_map(|verb| verb.split_once('/'));
    let (present, past) = verbs.find(|&(present, past)| word == present || word == past)?;
    Some(if word == past { present } else { past })
}

/// Splits at spaces and commas, and where a script without spaces starts or stops.
fn chunks(text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    for mut rest in text.split([' ', ',', '，', '、']) {
        while !rest.is_empty() {
            let unspaced = rest.starts_with(is_unspaced);
            let end = rest.find(|c| is_unspaced(c) != unspaced).unwrap_or(rest.len());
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
            ("为什么数据不用redis", &["数据", "redi"]),
            ("warum haben wir nicht Redis", &["redi"]),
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
            ("why did we build it", "It was built twice", &["built"]),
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
