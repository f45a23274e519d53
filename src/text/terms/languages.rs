//! Which languages a line is in, and so which of its words are grammar and where their endings start.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::{Role, Term, other_spelling, runs, unspaced};
use crate::text::words::{is_unspaced, words};

// `CODES` names the languages in the order of their bits. `ENTRIES` is sorted by word, and has each
// word's bytes in `WORDS`, the languages in which it is grammar, and those in which it is common.
include!(concat!(env!("OUT_DIR"), "/stop_words.rs"));

const ENGLISH: u32 = 1;

/// The stemmers for Latin letters, other than English.
const STEMMERS: [(&str, Algorithm); 13] = [
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("hu", Algorithm::Hungarian),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::Dutch),
    ("no", Algorithm::Norwegian),
    ("pt", Algorithm::Portuguese),
    ("ro", Algorithm::Romanian),
    ("sv", Algorithm::Swedish),
    ("tr", Algorithm::Turkish),
];

/// Languages with many endings and no stemmer, whose words lose their last letters instead.
const UNSTEMMED: [&str; 5] = ["bn", "ca", "cs", "pl", "uk"];
const ENDING_CHARS: usize = 2;

/// A shorter start is shared by unrelated words: `redi`, of `redis`, starts `redirect`. A word that
/// cannot be English is known to have the ending, and may lose one more letter.
const SHORTEST_PREFIX: usize = 5;
const SHORTEST_FOREIGN_PREFIX: usize = 4;

/// "war" and "bin" are German grammar, so one such word proves nothing, and two are not certain.
/// A word that English could not spell gives all the votes that are needed.
const LIKELY_VOTES: usize = 2;
const CERTAIN_VOTES: usize = 3;

/// The languages of one line besides English, as sets of bits.
#[derive(Debug, Clone, Copy, Default)]
pub struct Languages {
    /// Those whose stop words apply.
    likely: u32,
    /// If the language is not certain, its grammar words count as common, and can still be searched
    /// for.
    is_certain: bool,
    /// Those whose endings its words may have.
    possible: u32,
    has_english: bool,
    /// Chinese and Japanese share their ideographs.
    has_kana: bool,
}

impl Languages {
    /// Each stop word votes for the languages that list it.
    pub fn of(line: &str) -> Self {
        let (mut votes, mut english) = ([0; CODES.len()], 0);
        let (mut seen, mut is_accented) = (Vec::new(), false);
        let prose = line.split_whitespace().filter(|piece| !is_code(piece)).flat_map(runs);
        for (_, run) in prose.filter(|(_, run)| !run.starts_with(is_unspaced) && !is_acronym(run)) {
            is_accented |= !run.is_ascii();
            let Some(entry) = entry(&lower(run)).filter(|entry| !seen.contains(entry)) else {
                continue;
            };
            seen.push(entry);
            let (.., grammar, common) = ENTRIES[entry];
            let (voters, weight) = match run.is_ascii() {
                true => (grammar, 1),
                false => (grammar | common, CERTAIN_VOTES),
            };
            for number in (1..CODES.len()).filter(|number| voters & (1 << number) != 0) {
                // A word such as "in" or "a" speaks for neither side.
                votes[number] += if grammar & ENGLISH == 0 { weight } else { 0 };
            }
            english += usize::from(grammar & ENGLISH != 0 && run.len() > 2);
        }
        let most = votes.into_iter().max().unwrap_or_default();
        let leaders = (1..CODES.len()).filter(|&number| votes[number] == most);
        let is_likely = most >= LIKELY_VOTES && most > english;
        let likely = if is_likely { leaders.map(|number| 1 << number).sum() } else { 0 };
        let languages = Self {
            likely,
            is_certain: most >= CERTAIN_VOTES,
            possible: likely,
            has_english: english > 0,
            has_kana: line.contains(unspaced::is_kana),
        };
        if is_accented || most > 0 { languages.or_any() } else { languages }
    }

    pub fn has_foreign_grammar(self) -> bool {
        self.likely != 0
    }

    /// If no language was detected, allows the endings of any.
    pub fn or_any(self) -> Self {
        if self.likely == 0 && !self.has_english {
            Self { possible: u32::MAX, ..self }
        } else {
            self
        }
    }

    /// The words in a piece of the line that has no spaces.
    pub fn read(self, piece: &str) -> Vec<Term> {
        let (mut terms, is_code) = (Vec::new(), is_code(piece));
        for (_, run) in runs(piece) {
            if run.starts_with(is_unspaced) {
                terms.extend(unspaced::read(&lower(run), self.has_kana));
            } else if run.ends_with(['+', '#']) {
                terms.extend(other_spelling(run).map(Term::token));
            } else if other_spelling(run).is_some() {
                terms.extend(words(run).into_iter().filter_map(|part| Self::default().term(part)));
            } else {
                let languages = if is_code || is_acronym(run) { Self::default() } else { self };
                terms.extend(languages.term(lower(run)));
            }
        }
        terms
    }

    fn term(self, word: String) -> Option<Term> {
        let (english, other) = (role(&word, ENGLISH), role(&word, self.likely));
        let role = english.min(if self.is_certain { other } else { other.max(Role::Common) });
        let prefix = if role == Role::Grammar { None } else { self.without_ending(&word) };
        Some(Term { prefix, ..Term::word(word, role)? })
    }

    /// The start that a word's forms share, in the spelling of the index.
    fn without_ending(self, word: &str) -> Option<String> {
        let size = word.chars().count();
        let shortest = if word.is_ascii() { SHORTEST_PREFIX } else { SHORTEST_FOREIGN_PREFIX };
        // In most other scripts the index has the stem itself.
        let is_latin = word.starts_with(|c: char| c.is_alphabetic() && c < '\u{250}');
        let has_endings =
            is_latin || UNSTEMMED.into_iter().any(|code| self.likely & bit(code) != 0);
        if self.possible == 0 || size < shortest || !has_endings {
            return None;
        }
        let is_possible = |code: &str| self.possible & bit(code) != 0;
        let stemmers = STEMMERS.iter().filter(|(code, _)| is_possible(code));
        let stems = stemmers.map(|(_, algorithm)| Stemmer::create(*algorithm).stem(word));
        let may_be_english = self.likely == 0 && word.is_ascii();
        let is_cut = !may_be_english && UNSTEMMED.into_iter().any(is_possible);
        let cut = is_cut.then(|| size - ENDING_CHARS);
        let kept = stems.map(|stem| stem.chars().count()).chain(cut).min()?.max(shortest);
        let start = words(&word.chars().take(kept).collect::<String>()).concat();
        Some(start.replace('ı', "i").replace('ß', "ss"))
    }
}

/// The role of a lower-case word in the language with this code.
pub(super) fn role_in(code: &str, word: &str) -> Role {
    role(word, bit(code))
}

fn role(word: &str, languages: u32) -> Role {
    match (languages != 0).then(|| entry(word)).flatten().map(|entry| ENTRIES[entry]) {
        Some((.., grammar, _)) if grammar & languages != 0 => Role::Grammar,
        Some((.., common)) if common & languages != 0 => Role::Common,
        _ => Role::Subject,
    }
}

/// The lists leave out marks that writers may: Arabic vowels, the dots of `ё`, and that of `İ`.
fn entry(word: &str) -> Option<usize> {
    let find = |word: &str| {
        ENTRIES
            .binary_search_by_key(&word, |&(start, end, ..)| &WORDS[start as usize..end as usize])
            .ok()
    };
    let is_optional = |c: &char| matches!(c, '\u{307}' | '\u{64b}'..='\u{652}');
    let bare = || word.chars().filter(|c| !is_optional(c)).collect::<String>().replace('ё', "е");
    find(word).or_else(|| (!word.is_ascii()).then(|| find(&bare()))?)
}

fn bit(code: &str) -> u32 {
    CODES.iter().position(|known| *known == code).map_or(0, |number| 1 << number)
}

fn lower(run: &str) -> String {
    if run.is_ascii() {
        run.to_ascii_lowercase()
    } else {
        run.nfkc().collect::<String>().to_lowercase()
    }
}

/// A path or an identifier is in no language but English.
fn is_code(piece: &str) -> bool {
    piece.is_ascii() && piece.trim_end_matches(['.', ')']).contains(['`', '/', '_', '=', '.', '\\'])
}

fn is_acronym(run: &str) -> bool {
    (2..=4).contains(&run.len()) && run.bytes().all(|byte| byte.is_ascii_uppercase())
}
