//! The items that bear on a text. It is BM25 without term counts, scaled so that one threshold
//! serves a ledger of any size and a text of any length.

use std::collections::{HashMap, HashSet};

use crate::detect::telling_words;
use crate::error::Result;
use crate::model::{Item, Status};
use crate::text::search::token;
use crate::text::words::words;
use crate::workspace::Workspace;

/// A word that this many items have tells none from another.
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

/// Keeps a text of one or two words from outscoring every sentence.
const SHORT_TEXT_TERMS: f64 = 5.0;

/// The terms that are read of a whole conversation.
const MOST_TERMS: usize = 400;

/// Live items that bear on a text of any length, the nearest first.
pub fn nearest(workspace: &Workspace, text: &str, count: usize) -> Result<Vec<Item>> {
    let found = scored(workspace, &Terms::of(text, MOST_TERMS), 0.0, 2 * count)?.into_iter();
    let live = found.map(|(item, _)| item).filter(|item| item.status != Status::Superseded);
    Ok(live.take(count).collect())
}

/// The ways in which an item might name a file: whole, by its last folders, or by a folder above.
pub fn names_of(path: &str) -> impl Iterator<Item = &str> {
    let slashes = || path.match_indices('/').map(|(at, _)| at);
    let endings = slashes().map(|at| &path[at + 1..]).filter(|ending| ending.contains('/'));
    [path].into_iter().chain(endings).chain(slashes().rev().map(|at| &path[..at]))
}

/// What a text is about.
pub struct Terms {
    tokens: Vec<String>,
    /// The tokens that stand side by side in it.
    phrases: HashSet<[String; 2]>,
}

impl Terms {
    /// Takes the first `most` different telling words.
    pub fn of(text: &str, most: usize) -> Self {
        let mut seen = HashSet::new();
        let telling = telling_words(text).into_iter().map(|word| token(&word));
        let tokens = telling.filter(|token| seen.insert(token.clone())).take(most).collect();
        let all = tokens_of(text);
        let phrases = all.array_windows().filter(|pair| pair.iter().all(|one| seen.contains(one)));
        Self { tokens, phrases: phrases.cloned().collect() }
    }

    pub fn count(&self) -> usize {
        self.tokens.len()
    }
}

fn tokens_of(text: &str) -> Vec<String> {
    words(text).iter().map(|word| token(word)).collect()
}

/// Those of the `count` likeliest items that score `least` or more, best first. Some are superseded.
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

    let mut matches: HashMap<i64, Vec<(&str, f64)>> = HashMap::new();
    for term in &terms.tokens {
        let rows = ledger.item_rows_with(term, COMMON)?;
        let weight = (rarity(rows.len() as f64) / rarity(1.0)).sqrt() / scale;
        for &row in rows.iter().filter(|_| rows.len() < COMMON) {
            matches.entry(row).or_default().push((term, weight));
        }
    }
    let sum = |matched: &[(&str, f64)]| matched.iter().map(|(_, weight)| weight).sum::<f64>();
    let mut matches = Vec::from_iter(matches.into_iter().map(|(row, own)| (sum(&own), row, own)));
    matches.retain(|(sum, ..)| sum * REJECTED_WEIGHT * PHRASE_WEIGHT / FIXED_SHARE >= least);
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
    Ok(found)
}

fn score(item: &Item, terms: &Terms, matched: &[(&str, f64)]) -> f64 {
    let tokens = |text: &str| HashSet::<String>::from_iter(tokens_of(text));
    let mut rejected = tokens(&item.details.rejected.join("\n"));
    if !rejected.is_empty() {
        rejected = &rejected - &tokens(&item.text);
    }
    let text = item.searched_text();
    let lines = Vec::from_iter(text.lines().map(tokens_of));
    let pairs = lines.iter().flat_map(|line| line.array_windows());
    let phrased = Vec::from_iter(pairs.filter(|pair| terms.phrases.contains(*pair)).flatten());
    let weighed = |&(term, weight): &(&str, f64)| {
        let if_rejected = if rejected.contains(term) { REJECTED_WEIGHT } else { 1.0 };
        let if_phrased = if phrased.iter().any(|one| *one == term) { PHRASE_WEIGHT } else { 1.0 };
        weight * if_rejected * if_phrased
    };
    let own = HashSet::<String>::from_iter(words(&text));
    let length = FIXED_SHARE + (1.0 - FIXED_SHARE) * own.len() as f64 / USUAL_WORDS;
    matched.iter().map(weighed).sum::<f64>() / length
}
