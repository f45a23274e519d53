//! Requests from earlier sessions that the person seems to be making again. A request that looked
//! like a one-off was not recorded, so the model needs these to see that it is a habit.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::detect::{own_words, sentences};
use crate::error::Result;
use crate::model::{Form, Message, Recorded, Role};
use crate::text::terms::terms;
use crate::workspace::Workspace;

/// How many turns of each earlier session are looked through.
const TURNS: usize = 60;

/// How many requests are shown in all, and for any one sentence of the session.
const SHOWN: usize = 30;
const FOR_EACH: usize = 2;

/// A sentence with fewer words is a bare command, and one with more is about its own task.
const WORDS: std::ops::RangeInclusive<usize> = 3..=40;

/// The share of the shorter sentence, by the rarity of its words, that two must have in common.
const LEAST_OVERLAP: f64 = 0.25;

/// One sentence that the person typed.
pub struct Asked {
    pub sentence: String,
    pub message: Recorded<Message>,
}

/// The sentences of `sessions` that are most like any in `messages`, one from a message at most.
pub fn choose(
    workspace: &Workspace,
    sessions: &[String],
    messages: &[Recorded<Message>],
) -> Result<Vec<Asked>> {
    let mut before = Vec::new();
    for session in sessions {
        // Use only messages that were already distilled. The rest may belong to another route.
        let read_to = Some(workspace.ledger.distilled_to(session)?);
        let turns = workspace.ledger.last_turns(session, TURNS)?.into_iter();
        before.extend(turns.filter(|said| {
            said.session == *session && said.line.is_some() && said.line <= read_to
        }));
    }
    let (earlier, now) = (typed_sentences(&before), typed_sentences(messages));
    let rarity = Rarity::among(&earlier);

    let mut matches = Vec::new();
    for sentence in &now {
        let scored = earlier.iter().map(|old| (rarity.overlap(sentence, old), old));
        let mut alike: Vec<_> = scored.filter(|(overlap, _)| *overlap >= LEAST_OVERLAP).collect();
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        matches.extend(alike.into_iter().take(FOR_EACH));
    }
    matches.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut shown = HashSet::new();
    let best = matches.into_iter().filter(|(_, old)| shown.insert(old.message.id)).take(SHOWN);
    Ok(best
        .map(|(_, old)| Asked { sentence: old.text.clone(), message: old.message.clone() })
        .collect())
}

struct Sentence<'a> {
    text: String,
    words: BTreeSet<String>,
    message: &'a Recorded<Message>,
}

fn typed_sentences(messages: &[Recorded<Message>]) -> Vec<Sentence<'_>> {
    let is_typed = |message: &&Recorded<Message>| {
        message.role == Role::Prompt && message.form != Form::Choice && !message.headless
    };
    let split = messages.iter().filter(is_typed).flat_map(|message| {
        let typed = sentences(&own_words(&message.own_text()));
        typed.into_iter().map(move |text| Sentence { words: words(&text), text, message })
    });
    split.filter(|sentence| WORDS.contains(&sentence.words.len())).collect()
}

fn words(sentence: &str) -> BTreeSet<String> {
    terms(sentence).iter().map(|term| term.phrase.concat()).collect()
}

/// In how many sentences each word occurs.
struct Rarity<'a> {
    counts: HashMap<&'a str, usize>,
    sentences: usize,
}

impl<'a> Rarity<'a> {
    fn among(sentences: &'a [Sentence]) -> Self {
        let mut counts = HashMap::new();
        for word in sentences.iter().flat_map(|sentence| &sentence.words) {
            *counts.entry(word.as_str()).or_default() += 1;
        }
        Self { counts, sentences: sentences.len() }
    }

    fn weight(&self, word: &str) -> f64 {
        let count = self.counts.get(word).copied().unwrap_or(1);
        (1.0 + self.sentences as f64 / count as f64).ln()
    }

    fn overlap(&self, one: &Sentence, other: &Sentence) -> f64 {
        let shared = || one.words.intersection(&other.words);
        if shared().count() < 2 {
            return 0.0;
        }
        let whole = |sentence: &Sentence| sentence.words.iter().map(|word| self.weight(word)).sum();
        shared().map(|word| self.weight(word)).sum::<f64>() / f64::min(whole(one), whole(other))
    }
}
