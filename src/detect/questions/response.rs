//! A message of the person's, read once to be held against many questions.

use std::collections::BTreeSet;

use super::options::place;
use super::phrases::{
    ADDITION, ASIDE, BEFOREHAND, FILLER, GO_AHEAD, INQUIRY, JUDGING, LATER, NOD, ORDINAL, PICKING,
    PROPOSAL, SUGGESTION, YES_OR_NO,
};
use super::wording::{Wording, subject};
use crate::detect::sentences::sentences;
use crate::text::clip;
use crate::text::phrases::PAUSE;

/// An answer comes first; what follows this many sentences is a paste or another matter.
const OPENING_SENTENCES: usize = 6;

/// A pick comes within this many words; a later number counts something.
const OPENING_WORDS: usize = 8;

/// The most that is kept of an answer.
const ANSWER_CHARS: usize = 500;

const COMMAS: [char; 4] = [',', ';', '，', '、'];

/// What a message does, whatever it is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stance {
    Command,
    Defers,
    Decides,
    TurnsAside,
    Inquires,
    Proposes,
    States,
}

pub struct Response {
    pub(super) text: String,
    /// Its first sentence, from the first real word.
    pub(super) opening: Wording,
    pub(super) stance: Stance,
    /// Whether it opens with "ok" or the like.
    pub(super) nods: bool,
    /// The subject of all that it says, and of the sentences that state or order something.
    pub(super) mentions: BTreeSet<String>,
    pub(super) states: BTreeSet<String>,
    /// The subject of each clause that states or orders something.
    pub(super) clauses: Vec<BTreeSet<String>>,
    /// The subject of the clauses that put something off.
    pub(super) put_off: BTreeSet<String>,
    /// The parts of "1. no 2. later".
    pub(super) numbered: Vec<(u64, String)>,
}

impl Response {
    pub fn read(message: &str) -> Self {
        let text = clip(message, ANSWER_CHARS);
        let mut said = sentences(message);
        said.truncate(OPENING_SENTENCES);
        // "Hmm. No." opens with its second sentence.
        let wordings = said.iter().map(|sentence| Wording::of(sentence).past(&FILLER));
        let mut wordings = wordings.filter(|wording| !wording.is_empty());
        let first = wordings.next().unwrap_or_else(|| Wording::of(&text));
        let nods = first.opens_with(&NOD) || text.starts_with('👍');
        let opening = first.past(&NOD).past(&FILLER);
        let asks = |sentence: &String| inquires(&Wording::of(sentence).past(&FILLER));
        let stance = match stance(&opening) {
            _ if is_command(&text) => Stance::Command,
            Stance::States if wordings.any(|next| defers(&next)) => Stance::Defers,
            // Remarks that lead up to a question are the reasons for asking it.
            Stance::States if said.last().is_some_and(asks) => Stance::Inquires,
            stance => stance,
        };
        let statements = said.iter().filter(|said| !asks(said));
        let clauses: Vec<_> = statements.flat_map(|said| said.split(COMMAS)).map(subject).collect();
        let deferring = said.iter().flat_map(|said| said.split(COMMAS));
        let deferring = deferring.filter(|clause| defers(&Wording::of(clause)));
        Self {
            mentions: subject(&said.join(" ")),
            states: clauses.iter().flatten().cloned().collect(),
            clauses,
            put_off: deferring.flat_map(subject).collect(),
            numbered: numbered(&text),
            stance,
            nods,
            opening,
            text,
        }
    }

    /// Whether it is addressed to the client rather than to the agent, as `/compact` is.
    pub fn is_command(&self) -> bool {
        self.stance == Stance::Command
    }

    /// Whether it opens by picking an option: "B", "do 2", "the second".
    pub(super) fn picks(&self) -> bool {
        let is_pick = |around: &[String]| {
            let [before, label, after] = around else { return false };
            // "a" is an article, and "2" may count something, as long as the clause goes on.
            let is_plain = after == PAUSE || after == "please" || !after.is_ascii();
            let is_plain = is_plain || JUDGING.has(after);
            let is_named = PICKING.has(before) && (label != "a" || before == "option");
            place(label).is_some()
                && (is_named || (is_plain && (before == PAUSE || PICKING.has(before))))
        };
        let is_list = self.numbered.len() > 1;
        let mut openings = self.opening.words().windows(3).take(OPENING_WORDS);
        !is_list
            && (openings.any(is_pick) || self.opening.has(&ORDINAL) || self.numbered.len() == 1)
    }
}

/// `/commit` is a command, and `/etc/hosts` a path.
fn is_command(text: &str) -> bool {
    let name = text.split(' ').next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.contains('/'))
}

fn inquires(wording: &Wording) -> bool {
    let asks = wording.opens_with(&INQUIRY) || (wording.is_question && !wording.has(&PROPOSAL));
    asks && !wording.opens_with(&SUGGESTION) && !wording.opens_with(&YES_OR_NO)
}

fn defers(wording: &Wording) -> bool {
    wording.has(&LATER) || (wording.has(&BEFOREHAND) && !wording.opens_with(&YES_OR_NO))
}

fn stance(opening: &Wording) -> Stance {
    let goes_ahead = !opening.is_question && opening.first_clause().has(&GO_AHEAD);
    if defers(opening) && !goes_ahead {
        Stance::Defers
    } else if opening.opens_with(&YES_OR_NO) {
        Stance::Decides
    } else if opening.opens_with(&ASIDE) && !opening.opens_with(&ORDINAL) {
        Stance::TurnsAside
    } else if inquires(opening) {
        Stance::Inquires
    } else if goes_ahead {
        Stance::Decides
    } else if opening.first_clause().has(&ADDITION) {
        Stance::TurnsAside
    } else if opening.has(&PROPOSAL) || opening.opens_with(&SUGGESTION) {
        Stance::Proposes
    } else {
        Stance::States
    }
}

/// The parts of a message that opens with a number, and goes on with higher ones.
fn numbered(text: &str) -> Vec<(u64, String)> {
    const MARKS: [char; 7] = ['.', ':', ')', '-', '、', '：', '）'];
    let mut starts: Vec<(u64, usize, usize)> = Vec::new();
    for (at, digit) in text.match_indices(|c: char| c.is_ascii_digit()) {
        let number = digit.parse().unwrap_or_default();
        let Some(rest) = text[at + 1..].trim_start().strip_prefix(MARKS) else { continue };
        let stands_alone = !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
            && !rest.starts_with(|c: char| c.is_ascii_digit());
        if stands_alone && starts.last().map_or(at == 0, |last| last.0 < number) {
            starts.push((number, at, text.len() - rest.len()));
        }
    }
    let ends = starts.iter().skip(1).map(|start| start.1).chain([text.len()]);
    let part = |(&(number, _, from), to): (&(u64, usize, usize), usize)| {
        (number, text[from..to].trim_matches([' ', ',', ';', '，']).to_owned())
    };
    starts.iter().zip(ends).map(part).collect()
}
