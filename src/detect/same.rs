//! The one comparison of two statements whose hashes differ: same, opposed or different.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::claim::{Claim, outline};
use crate::text::terms::{Term, terms};

/// The share of their words from which two statements are about the same thing.
const NEAR: f64 = 0.6;

/// The most words that one statement can swap for others and still be a rival of the first.
const SWAPPED: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// They differ only in articles, endings and emphasis, so either can stand for the other.
    Same,
    /// Nearly the same words. What is left over may matter, so neither stands for the other.
    Alike,
    /// One denies, turns down or swaps something that the other says.
    Opposed,
    Different,
}

/// The different words that say what a text is about, in any language.
pub struct Subject(Vec<Term>);

impl Subject {
    /// Two subjects are compared word by word, and a text's opening says what it is about.
    const MOST_WORDS: usize = 400;

    pub fn of(text: &str) -> Self {
        let mut seen = HashSet::new();
        let different = terms(text).into_iter().filter(|term| seen.insert(term.phrase.clone()));
        Self(different.take(Self::MOST_WORDS).collect())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// How many of its words the other has too, with whatever ending.
    pub fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|term| other.0.iter().any(|theirs| term.is_same(theirs))).count()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.shared(other) == self.size()
    }
}

/// A statement, ready to be compared with many others.
pub struct Gist<'a> {
    text: &'a str,
    rejected: &'a [String],
    subject: Subject,
    outline: OnceCell<Vec<String>>,
    claim: OnceCell<Claim>,
}

impl<'a> Gist<'a> {
    /// `rejected` are the alternatives that the statement turned down.
    pub fn new(text: &'a str, rejected: &'a [String]) -> Self {
        Self {
            text,
            rejected,
            subject: Subject::of(text),
            outline: OnceCell::new(),
            claim: OnceCell::new(),
        }
    }

    /// The share of their words that the two have in common, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        let shared = self.subject.shared(&other.subject);
        shared as f64 / (self.subject.size() + other.subject.size() - shared).max(1) as f64
    }

    /// How this statement relates to one that is already known.
    pub fn compare(&self, known: &Self) -> Relation {
        let likeness = self.likeness(known);
        if likeness == 0.0 {
            return Relation::Different;
        }
        let (own_words, known_words) = (self.outline(), known.outline());
        if own_words == known_words {
            return Relation::Same;
        }
        let (own, other) = (self.claim(), known.claim());
        let shared = own.shared(other);
        let contains_it = known.subject.size() > 1 && known.subject.is_within(&self.subject);
        let is_near = contains_it || likeness >= NEAR;
        let shares_a_subject = shared > 1 && 2 * shared >= own.size().min(other.size());
        if own.contradicts(other) && (is_near || shares_a_subject)
            || is_near && is_swap(own_words, known_words)
            || names_another(own, other) && names_another(other, own)
            || self.turns_down(other)
            || known.turns_down(own)
        {
            return Relation::Opposed;
        }
        if is_near { Relation::Alike } else { Relation::Different }
    }

    fn claim(&self) -> &Claim {
        self.claim.get_or_init(|| Claim::new(self.text))
    }

    fn outline(&self) -> &[String] {
        self.outline.get_or_init(|| outline(self.text))
    }

    /// Whether `rival` chooses one of the alternatives that this statement rejected.
    fn turns_down(&self, rival: &Claim) -> bool {
        self.rejected.iter().map(|text| Claim::new(text)).any(|rejected| {
            let mut apart = rejected.terms().filter(|term| !self.claim().mentions(term));
            let is_named = 2 * rival.shared(&rejected) >= rejected.size();
            is_named && apart.any(|term| rival.mentions(term)) && !rival.denies(&rejected)
        })
    }
}

/// Whether the two differ only in that one denies what the other says.
pub fn is_negation(one: &str, other: &str) -> bool {
    let split = |text| outline(text).into_iter().partition::<Vec<_>, _>(|word| word == "not");
    let ((denials, words), (other_denials, other_words)) = (split(one), split(other));
    words == other_words
        && denials.len() + other_denials.len() == 1
        && Claim::new(one).contradicts(&Claim::new(other))
}

/// Whether the two have other words in one place, or two words the other way round. The first
/// word is usually a verb, for which there are many synonyms, so it alone makes no swap.
fn is_swap(one: &[String], other: &[String]) -> bool {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[..one.len() - end], &other[..other.len() - end]);
    let is_short = |words: &[String]| (1..=SWAPPED).contains(&words.len());
    let is_reversal = one.first() == other.last() && one.last() == other.first();
    is_reversal || (start > 0 && is_short(one) && is_short(other))
}

/// Whether all that `own` adds to `rival` is a name, such as Kafka.
fn names_another(own: &Claim, rival: &Claim) -> bool {
    let (shared, is_name) =
        (own.shared(rival), |term: &&String| term.starts_with(char::is_alphabetic));
    shared > 1
        && !own.has_denial
        && own.size() == shared + 1
        && own.exact.iter().filter(is_name).any(|name| !rival.mentions(name))
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn tells_the_same_from_the_opposed_and_the_merely_alike() {
        for (new, known, expected) in [
            ("Do not use floats for money", "Never use floats for money.", Same),
            ("Always use pnpm instead of npm", "Use pnpm, never npm", Same),
            ("Use npm, never pnpm", "Use pnpm, never npm", Opposed),
            (
                "Run the integration tests against SQLite",
                "Run the integration tests against Postgres",
                Opposed,
            ),
            ("Indent all source files with tabs", "Indent all source files with spaces", Opposed),
            ("Prefer tabs over spaces", "Prefer spaces over tabs", Opposed),
            ("Copy the seed data to staging", "Copy the seed data from staging", Opposed),
            (
                "Time each slow request out after 30 seconds",
                "Time each slow request out after 60 seconds",
                Opposed,
            ),
            ("Write the game engine core in C#", "Write the game engine core in C++", Opposed),
            ("Never use floats for money or weights", "Never use floats for money", Alike),
            ("Keep the user sessions in Redis", "Store the user sessions in Redis", Alike),
            ("Run the linter before a commit", "Run the linter after a commit", Opposed),
            ("Ejecuta las pruebas contra SQLite", "Ejecuta las pruebas contra Postgres", Opposed),
            ("Cache sessions in memory", "Queue events in Postgres", Different),
        ] {
            let relation = Gist::new(new, &[]).compare(&Gist::new(known, &[]));
            assert_eq!(relation, expected, "{new} / {known}");
        }
    }
}
