//! Weighs one sentence: how surely it binds later work.

use super::Force;
use super::phrases::{
    ASKING, ASSENT, CHOOSING, COMPLAINING, ERRAND, IDIOM, LEAD_IN, MANNER, PAST, POINTING,
    PROPOSING, REPORT, REVISING, RULING, SETTLING, STANCE, STANDING, SUGGESTING, SWEEPING,
};
use crate::detect::claim::{Claim, clauses};
use crate::detect::sentences::unquoted;
use crate::text::length;
use crate::text::phrases::Phrases;
use crate::text::words::words;

/// With fewer terms than this and no cue, a sentence is an acknowledgement.
const REMARK_TERMS: usize = 3;

/// A shorter clause is an aside, or one entry of a list.
const CLAUSE_WORDS: usize = 4;

/// In a longer clause, "the first" is an adjective and picks nothing.
const POINTING_WORDS: usize = 5;

/// The part of the sentence that counts, and its force. A question tacked on to it is left off.
pub fn weigh(sentence: &str) -> (&str, Option<Force>) {
    let own = unquoted(sentence);
    if !own.trim_end().ends_with(['?', '？', '吗']) {
        return (sentence, statement(sentence));
    }
    // The question starts at the first clause that asks. With none, all is one: "so it works?".
    let asks = |clause: &&str| {
        let spoken = words(clause);
        let opening = LEAD_IN.skip(&spoken);
        ASKING.opens(opening) || (PROPOSING.opens(opening) && !opening[0].starts_with("let"))
    };
    let start = clauses(&own).find(asks).and_then(|clause| own.find(clause)).unwrap_or(0);
    let cut = sentence.char_indices().nth(length(&own[..start])).map_or(0, |(at, _)| at);
    let lead = sentence[..cut].trim_end().trim_end_matches(" but");
    let lead = lead.trim_end_matches([' ', ',', ';', ':', '-', '(', '—', '，']);
    let stated = statement(lead);
    let asked = clauses(&own[start..]).map(|clause| asked(&words(clause))).max().flatten();
    if stated > asked { (lead, stated) } else { (sentence, asked) }
}

fn statement(sentence: &str) -> Option<Force> {
    let own = unquoted(sentence);
    let parts: Vec<_> = clauses(&own).map(words).collect();
    let size = Claim::new(sentence).size();
    let has = |cues: &Phrases| parts.iter().any(|clause| cues.occurs_in(clause));
    let reports = has(&REPORT);
    let weight = parts.iter().map(|clause| told(clause, reports)).max()?;
    let is_refusal = parts.first().is_some_and(|clause| *clause == ["no"] || *clause == ["nope"]);
    let is_unmarked_question = ASKING.opens(LEAD_IN.skip(&parts[0]));
    let is_assent = size < REMARK_TERMS && has(&ASSENT) && !has(&POINTING);
    // "Actually, floats are fine" sounds like assent, but may take a rule back.
    let takes_back = is_assent && size > 1 && has(&REVISING);
    match weight {
        Clause::Binds(Force::Rule) => Some(Force::Rule),
        _ if takes_back => Some(Force::Remark),
        // A sentence that ends in a colon only announces what follows.
        _ if is_assent || own.ends_with(':') => None,
        Clause::Binds(force) => Some(force),
        _ if is_refusal && size > 1 && !has(&IDIOM) => Some(Force::Leaning),
        Clause::States if size >= REMARK_TERMS && !reports && !is_unmarked_question => {
            Some(Force::Remark)
        }
        _ => None,
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Clause {
    Passes,
    Requests,
    /// Outweighs a request beside it: "add refunds, they belong in the billing module".
    States,
    Binds(Force),
}

/// `reports` is whether the sentence tells of something that happened.
fn told(clause: &[String], reports: bool) -> Clause {
    let clause = LEAD_IN.skip(clause);
    let core = LEAD_IN.skip(PROPOSING.skip(clause));
    let is_proposal = core.len() < clause.len();
    // "Stop the server" is a request; "stop adding comments" is a rule.
    let forbids = matches!(core, [stop, verb, ..] if stop == "stop" && verb.ends_with("ing"));
    // "Use the logs to find the cause" picks a tool for one errand.
    let is_means = core.windows(2).any(|pair| pair[0] == "to" && ERRAND.has(&pair[1]));
    if core.is_empty() || IDIOM.occurs_in(clause) || ASKING.opens(core) {
        Clause::Passes
    } else if forbids || STANDING.occurs_in(clause) || RULING.opens(core) {
        Clause::Binds(Force::Rule)
    } else if CHOOSING.opens(core) {
        Clause::Binds(if is_means { Force::Leaning } else { Force::Rule })
    } else if core.len() < 2 {
        Clause::Passes
    } else if SETTLING.opens(core)
        || (SWEEPING.opens(core) && !reports && !PAST.occurs_in(core))
        || (core.len() <= POINTING_WORDS && POINTING.occurs_in(core))
    {
        Clause::Binds(Force::Leaning)
    } else if ERRAND.opens(core) {
        if MANNER.occurs_in(core) { Clause::Binds(Force::Leaning) } else { Clause::Requests }
    } else if is_proposal
        || STANCE.occurs_in(core)
        || REVISING.occurs_in(core)
        || core.ends_with(&["only".to_owned()])
    {
        Clause::Binds(Force::Leaning)
    } else if core.len() >= CLAUSE_WORDS {
        Clause::States
    } else {
        Clause::Passes
    }
}

/// A question binds only as a polite order or a proposal: "can you always sign the commits?".
fn asked(clause: &[String]) -> Option<Force> {
    let clause = LEAD_IN.skip(clause);
    let core = LEAD_IN.skip(PROPOSING.skip(clause));
    if COMPLAINING.occurs_in(clause) {
        Some(Force::Leaning)
    } else if core.len() == clause.len() {
        None
    } else if STANDING.occurs_in(core) || RULING.opens(core) {
        Some(Force::Rule)
    } else if CHOOSING.opens(core) || SETTLING.opens(core) || MANNER.occurs_in(core) {
        Some(Force::Leaning)
    } else {
        (SUGGESTING.opens(clause) && !ERRAND.opens(core)).then_some(Force::Remark)
    }
}
