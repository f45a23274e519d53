//! Recognises copies of a text, whole or in part.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::model::{Body, Handoff};
use crate::text::words::{is_stop_word, words};

/// The longest lines of a text say enough about it, and bound the cost of the search.
const LINES_SOUGHT: usize = 20;

/// A line with fewer words, such as "Thanks" or "Next steps", is in too many other texts.
const FEWEST_WORDS: usize = 3;

/// This many words in a row are a quotation, if two of them say something.
const PHRASE: usize = 4;

/// What to look for.
#[derive(Default)]
pub struct Sought {
    /// The telling words of each line.
    lines: Vec<Vec<String>>,
    /// Each phrase, and each word that is as rare as one, with a number of its own.
    phrases: HashMap<Vec<String>, usize>,
}

/// How much of it a text holds.
pub struct Likeness {
    pub has_line: bool,
    pub phrases: BTreeSet<usize>,
}

impl Sought {
    /// The first text is the thing itself, and is sought however short it is.
    pub fn add(&mut self, texts: &[&str]) {
        let lines = texts.iter().flat_map(|text| text.lines()).map(telling);
        let lines: BTreeSet<_> = lines.filter(|line| line.len() >= FEWEST_WORDS).collect();
        let mut lines = Vec::from_iter(lines);
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        lines.truncate(LINES_SOUGHT);
        lines.extend(texts.first().map(|text| telling(text)).filter(|whole| !whole.is_empty()));
        self.lines.extend(lines);

        let is_rare = |word: &String| {
            word.len() >= 8 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
        };
        let says_enough = |run: &&[String]| run.iter().filter(|it| !is_stop_word(it)).count() > 1;
        for all in texts.iter().map(|text| words(&text.to_lowercase())) {
            let rare = all.chunks(1).filter(|word| is_rare(&word[0]));
            for phrase in all.windows(PHRASE).filter(says_enough).chain(rare) {
                let number = self.phrases.len();
                self.phrases.entry(phrase.to_vec()).or_insert(number);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// None if the text holds nothing of it.
    pub fn find_in(&self, text: &str) -> Option<Likeness> {
        let all = words(&text.to_lowercase());
        let held: HashSet<_> = all.iter().collect();
        let has_line = self.lines.iter().any(|line| line.iter().all(|word| held.contains(word)));
        let runs = all.windows(PHRASE).chain(all.chunks(1));
        let phrases: BTreeSet<_> = runs.filter_map(|run| self.phrases.get(run).copied()).collect();
        (has_line || !phrases.is_empty()).then_some(Likeness { has_line, phrases })
    }
}

/// Tells whether a text says nothing that `source` does not.
pub fn taken_from(source: &str) -> impl Fn(&str) -> bool + use<> {
    let held: HashSet<_> = telling(source).into_iter().collect();
    move |text| {
        let own = telling(text);
        !own.is_empty() && own.iter().all(|word| held.contains(word))
    }
}

fn telling(text: &str) -> Vec<String> {
    words(&text.to_lowercase()).into_iter().filter(|word| !is_stop_word(word)).collect()
}

/// What people or agents wrote in a fact, field by field.
pub fn texts(body: &Body) -> Vec<&str> {
    let texts: Vec<&String> = match body {
        Body::Item(identity) => vec![&identity.text],
        Body::Sighting(sighting) => {
            sighting.details.texts().chain([&sighting.quote, &sighting.spelling]).collect()
        }
        Body::Mark(mark) => vec![&mark.answer],
        Body::Message(message) => {
            let asks = message.asks.iter();
            let asks =
                asks.flat_map(|ask| [&ask.question, &ask.answer].into_iter().chain(&ask.options));
            [&message.text].into_iter().chain(asks).collect()
        }
        Body::Compaction(compaction) => compaction.summary.iter().collect(),
        Body::Sweep(sweep) => {
            let Handoff { goal, state, completed, remaining, next, tests, read_first, files } =
                &sweep.handoff;
            let lists = completed.iter().chain(remaining).chain(&sweep.unsaved);
            [goal, state, next, tests, &sweep.closed]
                .into_iter()
                .chain(lists)
                .chain(read_first.iter().flat_map(|reading| [&reading.path, &reading.why]))
                .chain(files.iter().flat_map(|file| [&file.path, &file.status, &file.note]))
                .collect()
        }
        Body::Session(_)
        | Body::Write(_)
        | Body::Restore(_)
        | Body::Tombstone(_)
        | Body::Merge(_) => Vec::new(),
    };
    texts.into_iter().map(String::as_str).filter(|text| !text.is_empty()).collect()
}

/// [`texts`], less the paths, cues and patterns, which many unrelated things have in common.
pub fn own_texts(body: &Body) -> Vec<&str> {
    let common: HashSet<&str> = match body {
        Body::Sighting(sighting) => sighting
            .details
            .files
            .iter()
            .chain(&sighting.details.cues)
            .chain(&sighting.details.before)
            .chain(&sighting.details.ask)
            .map(String::as_str)
            .collect(),
        Body::Sweep(sweep) => {
            let read = sweep.handoff.read_first.iter().map(|reading| &*reading.path);
            read.chain(sweep.handoff.files.iter().map(|file| &*file.path)).collect()
        }
        _ => HashSet::new(),
    };
    texts(body).into_iter().filter(|text| !common.contains(text)).collect()
}
