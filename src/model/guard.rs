//! A rule's guards, and who may set, change and clear them.

use serde::Serialize;

use super::{By, Details, Kind, Pattern, Recorded, Sighting, Via, limits};

/// Given as the only pattern, it clears the list. An empty list means "not stated".
pub const NO_GUARD: &str = "none";

/// What happens at a call that a guard matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strength {
    /// It is refused, once in a context.
    Before,
    /// The person is asked, each time.
    Ask,
}

/// A rule's patterns as they stand.
#[derive(Debug, Default, PartialEq)]
pub struct Guards {
    pub before: Vec<String>,
    /// The `ask` patterns that the person set or confirmed.
    pub ask: Vec<String>,
    /// Anyone else's `ask` patterns, which act as `before` until the person confirms them.
    pub proposed: Vec<String>,
}

impl Guards {
    /// Folds a rule's sightings. The latest list wins, with two exceptions: only the person changes
    /// their own `ask`, and what a model found never overrides what someone set.
    pub fn derive<'a>(sightings: impl IntoIterator<Item = &'a Recorded<Sighting>>) -> Self {
        let mut sightings = Vec::from_iter(sightings);
        sightings.sort_by_key(|sighting| (!sighting.via.is_found(), sighting.rank()));
        let mut guards = Self::default();
        for sighting in sightings {
            restate(&mut guards.before, &sighting.details.before);
            if sighting.sets_the_persons_ask() {
                restate(&mut guards.ask, &sighting.details.ask);
                guards.proposed.clear();
            } else {
                restate(&mut guards.proposed, &sighting.details.ask);
            }
        }
        guards
    }

    /// Everyone's `ask` patterns. The latest list keeps its order, so clones that have synced agree.
    pub fn all_asks(&self) -> Vec<String> {
        let rest = self.ask.iter().filter(|text| !self.proposed.contains(text));
        self.proposed.iter().chain(rest).cloned().collect()
    }

    /// Whether some `ask` still waits for the person.
    pub fn has_proposed(&self) -> bool {
        self.proposed.iter().any(|text| !self.ask.contains(text))
    }

    /// Each pattern with the strength at which it acts.
    pub fn in_force(&self) -> impl Iterator<Item = (&String, Strength)> {
        let weak = self.before.iter().chain(&self.proposed).filter(|text| !self.ask.contains(text));
        let strong = self.ask.iter().map(|text| (text, Strength::Ask));
        strong.chain(weak.map(|text| (text, Strength::Before)))
    }
}

impl Sighting {
    /// A pin carries `ask` only when the person made it.
    pub fn sets_the_persons_ask(&self) -> bool {
        let is_theirs = self.by == By::Person && matches!(self.via, Via::Hand | Via::Sweep);
        !self.details.ask.is_empty() && (is_theirs || self.via == Via::Pin)
    }
}

impl Details {
    pub fn states_guards(&self) -> bool {
        !self.before.is_empty() || !self.ask.is_empty()
    }

    /// Each reason to refuse these guards on an item of that kind, with how to fix it.
    pub fn guard_faults(&self, kind: Kind) -> Vec<String> {
        let stated = self.before.iter().chain(&self.ask);
        let patterns: Vec<_> = stated.filter(|text| !clears(text)).collect();
        if !patterns.is_empty() && !kind.is_rule() {
            return vec![format!(
                "a {kind} cannot have `before` or `ask`; record it as a constraint"
            )];
        }
        if patterns.len() > limits::PATTERNS {
            return vec![format!("a rule has at most {} patterns; split it", limits::PATTERNS)];
        }
        patterns.iter().filter_map(|text| text.parse::<Pattern>().err()).collect()
    }
}

/// Replaces a list of patterns, if `later` states one.
pub(super) fn restate(patterns: &mut Vec<String>, later: &[String]) {
    if !later.is_empty() {
        patterns.clear();
        for text in later.iter().filter(|text| !clears(text)) {
            if !patterns.contains(text) {
                patterns.push(text.clone());
            }
        }
    }
}

fn clears(pattern: &str) -> bool {
    pattern.trim().eq_ignore_ascii_case(NO_GUARD)
}
