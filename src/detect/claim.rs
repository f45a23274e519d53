//! What a sentence asserts, reduced to what words can compare: its terms, and which it denies.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::phrases::Phrases;
use crate::text::words::{is_cjk, is_stop_word, stem, words};

/// Talk around the point, which a summary drops without losing anything.
static FILLER: Phrases = Phrases::new(
    "ok, okay, yes, yeah, yep, yup, sure, please, thanks, thank, hmm, hmmm, ah, oh, well, let, \
     lets, think, feel, guess, maybe, perhaps, probably, really, actually, ideally, definitely, \
     like, want, need, needs, must, make, use, using, used, go, going, get, now, here, again, \
     still, very, too, thing, things, way, fine, good, great, nice, cool, perfect, right, looks, \
     sounds, always, ever, remember, since, because, up, out, doing, done, being, he, his, him, \
     isn, aren, wasn, doesn, didn, shouldn, wouldn, couldn, won, don, mustn, haven, hasn, anymore",
);

/// Words that deny what follows them. `t` is what is left of `n't`.
static DENIALS: Phrases = Phrases::new(
    "no, not, t, never, dont, cannot, nothing, none, neither, nor, without, avoid, avoids, \
     avoiding, avoided, instead of, rather than, stop, skip, skipped, skipping, forbidden, \
     prohibited, banned, disallowed, nunca, jamás, sin, não, nicht, nie, pas, jamais",
);

/// The few words that a statement can gain or lose and still say just the same. Stop words will
/// not do for that: "to staging" is not "from staging".
static INESSENTIAL: Phrases = Phrases::new(
    "a, an, the, all, always, ever, please, must, should, do, don, does, doesn, use, we, you",
);

/// Before a denial these make it deny the whole clause: "floats are not allowed".
static AUXILIARIES: Phrases = Phrases::new(
    "is, are, was, were, be, isn, aren, wasn, should, shouldn, must, mustn, can, may, will, won",
);

/// Frequent words of other languages in Latin script, none of them an English word.
static FOREIGN: Phrases = Phrases::new(
    "el, la, los, las, que, de, del, en, para, por, con, una, un, es, se, pero, siempre, nunca, \
     usa, não, uma, com, em, sempre, le, les, des, est, pas, pour, avec, et, toujours, \
     jamais, der, das, und, nicht, ist, mit, für, ein, eine, immer, nie, bitte, il, che, di",
);

/// A summary may spell a number that the person typed in digits.
const NUMBERS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    OtherLatin,
    OtherScript,
}

impl Language {
    pub fn of(words: &[String]) -> Self {
        let count = |test: fn(&String) -> bool| words.iter().filter(|word| test(word)).count();
        let english = count(|word| word.len() > 2 && is_stop_word(word));
        if count(|word| word.chars().any(|c| c > '\u{24f}')) > english {
            Self::OtherScript
        } else if count(|word| FOREIGN.has(word)) > english {
            Self::OtherLatin
        } else {
            Self::English
        }
    }
}

/// Ordered so that the greater one wins when a text treats one term in two ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stance {
    Affirmed,
    /// In a clause that denies something, though perhaps not this.
    Unclear,
    /// The first thing that a denial names.
    Denied,
}

#[derive(Debug, Clone, Default)]
pub struct Claim {
    terms: BTreeMap<String, Stance>,
    /// Numbers and names, for which no paraphrase will do.
    pub exact: BTreeSet<String>,
    pub has_denial: bool,
}

impl Claim {
    pub fn new(text: &str) -> Self {
        let mut claim = Self::default();
        clauses(text).for_each(|clause| claim.read(&words(clause)));
        let mut opens_sentence = true;
        for token in text.split_whitespace() {
            let bare = token.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_name = !opens_sentence && bare.starts_with(char::is_uppercase);
            if is_name || token.contains(|c: char| c == '`' || c.is_ascii_digit()) {
                claim.exact.extend(words(token).iter().filter_map(|word| term(word)));
            }
            opens_sentence = token.ends_with(['.', ':', '!', '?', '-']);
        }
        claim.exact.retain(|term| claim.terms.contains_key(term) && !term.starts_with(is_cjk));
        claim
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = &String> + Clone {
        self.terms.keys()
    }

    pub fn size(&self) -> usize {
        self.terms.len()
    }

    pub fn mentions(&self, term: &str) -> bool {
        self.terms.contains_key(term)
    }

    /// How many terms both have.
    pub fn shared(&self, other: &Self) -> usize {
        self.terms().filter(|term| other.mentions(term)).count()
    }

    /// Whether it has every term of the other.
    pub fn covers(&self, other: &Self) -> bool {
        other.size() <= self.size() && other.terms().all(|term| self.mentions(term))
    }

    /// Whether this denies something that the other affirms.
    pub fn denies(&self, other: &Self) -> bool {
        self.has_denial
            && self.terms.iter().any(|(term, stance)| {
                *stance == Stance::Denied && other.terms.get(term) == Some(&Stance::Affirmed)
            })
    }

    pub fn contradicts(&self, other: &Self) -> bool {
        self.denies(other) || other.denies(self)
    }

    fn read(&mut self, clause: &[String]) {
        let is_denial = |at: usize| DENIALS.opening(&clause[at..]).is_some();
        let denies_all =
            (1..clause.len()).any(|at| is_denial(at) && AUXILIARIES.has(&clause[at - 1]));
        let mut stance = if denies_all { Stance::Unclear } else { Stance::Affirmed };
        for (at, word) in clause.iter().enumerate() {
            if is_denial(at) {
                (self.has_denial, stance) = (true, Stance::Denied);
            } else if let Some(term) = term(word) {
                let known = self.terms.entry(term).or_insert(stance);
                *known = stance.max(*known);
                stance = stance.min(Stance::Unclear);
            }
        }
    }
}

/// The stems of a text's essential words in order, with every denial spelt `not`, and last any
/// symbols that change what a word means, as in `C++` or `x > 1`.
pub fn outline(text: &str) -> Vec<String> {
    let (words, mut at, mut outline) = (words(text), 0, Vec::new());
    while let Some(word) = words.get(at) {
        let denial = DENIALS.opening(&words[at..]);
        match denial {
            Some(_) => outline.push("not".to_owned()),
            None if INESSENTIAL.has(word) => {}
            None => outline.push(stem(word)),
        }
        at += denial.unwrap_or(1);
    }
    let symbols: String = text.matches(['+', '#', '<', '>', '=', '*', '/', '%', '$']).collect();
    outline.extend((!symbols.is_empty()).then_some(symbols));
    outline
}

/// Whether the words end by denying whatever comes next.
pub fn ends_in_denial(words: &[String]) -> bool {
    (1..=words.len().min(2)).any(|last| DENIALS.opening(&words[words.len() - last..]) == Some(last))
}

/// The parts of a sentence, which punctuation or a turn such as "but" sets apart.
pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    const MARKS: [char; 12] = [',', ';', '(', ')', '—', '\n', '…', '，', '、', '；', '。', '：'];
    let parts =
        text.split(MARKS).flat_map(|part| part.split(". ")).flat_map(|part| part.split(": "));
    let parts = parts.flat_map(|part| part.split(" - ")).flat_map(|part| part.split("..."));
    parts.flat_map(|part| part.split(" but ")).filter(|part| part.contains(char::is_alphanumeric))
}

fn term(word: &str) -> Option<String> {
    if let Some(index) = NUMBERS.iter().position(|number| *number == word) {
        return Some((index + 2).to_string());
    }
    let is_empty = is_stop_word(word) || FILLER.has(word) || word == "instead";
    // The stemmer leaves "queue" and "queued" apart.
    (!is_empty).then(|| stem(word).trim_end_matches('e').to_owned()).filter(|term| !term.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contradiction_is_a_term_denied_by_one_and_affirmed_by_the_other() {
        let cases = [
            ("never use floats for money", "Use floats for money", true),
            ("Postgres, not Redis", "Redis rather than Postgres", true),
            ("don't squash commits", "commits should be squashed", true),
            ("never use floats for money", "Floats are not allowed for money", false),
            ("never use floats for money", "money is in cents (no floats)", false),
            ("no, use SQLite", "SQLite was chosen", false),
        ];
        for (one, other, expected) in cases {
            assert_eq!(
                Claim::new(one).contradicts(&Claim::new(other)),
                expected,
                "{one} / {other}"
            );
        }
    }

    #[test]
    fn tells_languages_apart() {
        let cases = [
            ("skip 5", Language::English),
            ("call the button 保存 in the form", Language::English),
            ("nunca uses floats para el dinero", Language::OtherLatin),
            ("金额不要用 float", Language::OtherScript),
            ("не используй float", Language::OtherScript),
        ];
        for (text, language) in cases {
            assert_eq!(Language::of(&words(text)), language, "{text}");
        }
    }
}
