//! The items that bear on a text. It is BM25 without term counts, scaled so that one threshold
//! serves a ledger of any size and a text of any length.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::error::Result;
use crate::model::{Item, Standing};
use crate::standing::Here;
use crate::text::terms::{self, Role, Term, token};
use crate::text::words::{is_unspaced, words};
use crate::workspace::Workspace;

/// A word that is in this many items is too common to rank by.
const COMMON: usize = 400;

/// A small ledger cannot show which words are rare, and counting a large one takes time.
const SIZES: (usize, usize) = (50, 5_000);

/// An item with its reason and cues has about this many different words.
const USUAL_WORDS: f64 = 40.0;

/// How much of a score does not depend on the item's length.
const FIXED_SHARE: f64 = 0.75;

/// Naming what an item turned down is the surest sign of going against it.
const REJECTED_WEIGHT: f64 = 1.45;

/// Two words side by side in both, as in "job backlog", are seldom there by chance.
const PHRASE_WEIGHT: f64 = 1.35;

/// A common word such as "make" or "time" counts for this share of a subject word. All of them
/// together add no more than the same share to a score, so by themselves they recall nothing.
const COMMON_WORD_WEIGHT: f64 = 0.3;

/// An unspaced script takes about this many tokens for each word.
const PAIRS_PER_WORD: f64 = 3.0;

/// Keeps a text of one or two words from outscoring every sentence.
const SHORT_TEXT_TERMS: f64 = 5.0;

/// The terms that are read of a whole conversation.
const MOST_TERMS: usize = 400;

/// The live items related to a text of any length, the closest first.
pub fn nearest(workspace: &Workspace, text: &str, count: usize) -> Result<Vec<Item>> {
    let found = scored(workspace, &Terms::of(text, MOST_TERMS), 0.0, 2 * count)?.into_iter();
    let live = found.map(|(item, _)| item).filter(|item| item.standing != Standing::Ended);
    Ok(live.take(count).collect())
}

/// What a text is about.
#[derive(PartialEq)]
pub struct Terms {
    list: Vec<Term>,
    /// The places in `list` of the terms that stand side by side in the text.
    phrases: HashSet<(usize, usize)>,
    is_cut: bool,
}

impl Terms {
    /// Takes the first `most` different terms.
    pub fn of(text: &str, most: usize) -> Self {
        let (mut list, mut phrases, mut before) = (Vec::<Term>::new(), HashSet::new(), None);
        let mut places = HashMap::new();
        for term in terms::read(text) {
            let place = if term.is_slight() || term.role == Role::Grammar {
                None
            } else if let Some(&place) = places.get(&term.phrase) {
                Some(place)
            } else if list.len() < most {
                places.insert(term.phrase.clone(), list.len());
                list.push(term);
                Some(list.len() - 1)
            } else {
                return Self { list, phrases, is_cut: true };
            };
            phrases.extend(before.zip(place).filter(|&(a, b)| is_phrase(&list[a], &list[b])));
            before = place;
        }
        Self { list, phrases, is_cut: false }
    }

    /// Whether the text has more terms than were taken.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// How many subject words it has.
    pub fn count(&self) -> usize {
        self.list.iter().filter(|term| term.role == Role::Subject).count()
    }
}

/// Chinese and Japanese make compounds of common words: `任务队列` is a task queue.
fn is_phrase(first: &Term, second: &Term) -> bool {
    let fits = |term: &Term| term.role == Role::Subject || term.word.starts_with(is_unspaced);
    first.role.max(second.role) == Role::Subject && fits(first) && fits(second)
}

fn tokens_of(text: &str) -> Vec<String> {
    words(text).iter().map(|word| token(word)).collect()
}

/// Of the `count` best candidates, those that score `least` or more, best first. Includes ended
/// items.
pub fn scored(
    workspace: &Workspace,
    terms: &Terms,
    least: f64,
    count: usize,
) -> Result<Vec<(Item, f64)>> {
    let ledger = &workspace.ledger;
    let size = ledger.count_all_items(SIZES.1)?.max(SIZES.0) as f64;
    let rarity = |items: f64| ((size - items + 0.5) / (items + 0.5)).ln_1p();
    let scale = (terms.count() as f64 + SHORT_TEXT_TERMS).sqrt();

    let mut matches = foldhash::HashMap::<i64, Vec<(usize, f64)>>::default();
    for (place, term) in terms.list.iter().enumerate() {
        let rows = ledger.item_rows_with(term, COMMON)?;
        let weight = (rarity(rows.len() as f64) / rarity(1.0)).sqrt() / scale;
        for &row in rows.iter().filter(|_| rows.len() < COMMON) {
            matches.entry(row).or_default().push((place, weight));
        }
    }
    let sum = |matched: &[(usize, f64)]| total(terms, matched.iter().copied());
    let mut matches = Vec::from_iter(matches.into_iter().map(|(row, own)| (sum(&own), row, own)));
    // Reading an item is the dear part, so leave out those that could not score enough at best.
    matches.retain(|(sum, _, matched)| {
        let if_phrased = if matched.len() > 1 { PHRASE_WEIGHT } else { 1.0 };
        *sum > 0.0 && sum * REJECTED_WEIGHT * if_phrased / FIXED_SHARE >= least
    });
    matches.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

    let mut found = Vec::new();
    for (_, row, matched) in &matches {
        if found.len() == count {
            break;
        }
        found.extend(ledger.live_or_superseded(*row)?.map(|item| {
            let score = score(&item, terms, matched);
            (item, score)
        }));
    }
    found.retain(|(_, score)| *score >= least);
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(item, score)| Ok((Here::of(workspace).judge(item)?, score))).collect()
}

/// `matched` has the place and the weight of each term that the item has.
fn score(item: &Item, terms: &Terms, matched: &[(usize, f64)]) -> f64 {
    let (rejected, text) = (tokens_of(&item.details.rejected.join("\n")), item.searched_text());
    // Stemming is slow, and few candidates have a phrase or a rejected word to check.
    let own = LazyCell::new(|| tokens_of(&item.text));
    let lines = LazyCell::new(|| Vec::from_iter(text.lines().map(tokens_of)));
    let is_matched = |place| matched.iter().any(|(found, _)| *found == place);
    let is_shared = |&&(first, second): &&(usize, usize)| {
        is_matched(first)
            && is_matched(second)
            && lines.iter().any(|line| terms.list[first].precedes(&terms.list[second], line))
    };
    let phrased = Vec::from_iter(terms.phrases.iter().filter(is_shared).flat_map(|&(a, b)| [a, b]));
    let weighed = |&(place, weight): &(usize, f64)| {
        let is_rejected = terms.list[place].is_in(&rejected) && !terms.list[place].is_in(&own);
        let if_rejected = if is_rejected { REJECTED_WEIGHT } else { 1.0 };
        let if_phrased = if phrased.contains(&place) { PHRASE_WEIGHT } else { 1.0 };
        (place, weight * if_rejected * if_phrased)
    };
    let share =
        |word: &String| if word.starts_with(is_unspaced) { 1.0 / PAIRS_PER_WORD } else { 1.0 };
    let size: f64 = BTreeSet::from_iter(words(&text)).iter().map(share).sum();
    let length = FIXED_SHARE + (1.0 - FIXED_SHARE) * size / USUAL_WORDS;
    total(terms, matched.iter().map(weighed)) / length
}

fn total(terms: &Terms, weights: impl Iterator<Item = (usize, f64)>) -> f64 {
    let (mut subject, mut common) = (0.0, 0.0_f64);
    for (place, weight) in weights {
        match terms.list[place].role {
            Role::Subject => subject += weight,
            Role::Common | Role::Grammar => common += weight,
        }
    }
    subject + COMMON_WORD_WEIGHT * common.min(subject)
}
