//! Decides when a later instruction takes the place of an earlier one.
//!
//! Ending a rule that still binds is worse than keeping two, so each test asks for a lot.

use super::phrases::{CHOOSING, ERRAND, LEAD_IN, PROPOSING, REVISING};
use crate::detect::claim::{Claim, clauses};
use crate::text::words::words;

/// Words after which a choice says what it is for: "use Redis *for* the cache".
const PURPOSE: [&str; 4] = [" for ", " as the ", " para ", " to store "];

/// An instruction, read once so that it can be set against many others.
pub struct Ruling {
    claim: Claim,
    /// Whether it says that it is a change of mind.
    pub revises: bool,
    choice: Option<Choice>,
}

struct Choice {
    /// What is picked.
    pick: Claim,
    /// What it is picked for, as it was said; often nothing.
    purpose: String,
    subject: Claim,
}

impl Ruling {
    pub fn new(text: &str) -> Self {
        let revises = REVISING.occurs_in(&words(text));
        let choice = clauses(text).find_map(|clause| Choice::read(clause, revises));
        Self { claim: Claim::new(text), revises, choice }
    }

    /// Whether it says the opposite of the earlier one, or picks otherwise for the same purpose.
    pub fn overrules(&self, earlier: &Self) -> bool {
        let (new, old) = (&self.claim, &earlier.claim);
        // A narrower instruction is an exception to the earlier one, which stands.
        let covers_all = (self.revises || new.size() == old.size()) && new.covers(old);
        let is_reversed = covers_all && new.contradicts(old);
        is_reversed || self.changes_a_number_of(earlier) || self.picks_against(earlier)
    }

    /// Whether it picks something "instead" without saying instead of what.
    pub fn is_bare_revision(&self) -> bool {
        let is_bare = |choice: &Choice| choice.purpose.is_empty() && !choice.pick.has_denial;
        self.revises && self.choice.as_ref().is_some_and(is_bare)
    }

    /// For a choice, whether the text names what it picked.
    pub fn is_picked_in(&self, text: &Claim) -> bool {
        self.choice.as_ref().is_some_and(|choice| choice.pick.shared(text) > 0)
    }

    /// For a choice, what it was made for.
    pub fn purpose(&self) -> Option<&str> {
        self.choice.as_ref().map(|choice| choice.purpose.as_str())
    }

    fn changes_a_number_of(&self, earlier: &Self) -> bool {
        let is_number = |term: &&String| term.starts_with(|c: char| c.is_ascii_digit());
        // Digits sort before letters, so one look spares nearly every pair the rest.
        if !self.claim.terms().take(1).any(|term| is_number(&term)) {
            return false;
        }
        let (new_numbers, new_rest): (Vec<_>, Vec<_>) = self.claim.terms().partition(is_number);
        let (old_numbers, old_rest): (Vec<_>, Vec<_>) = earlier.claim.terms().partition(is_number);
        // "Skip 5" and "skip 7" both stand, as do "keep PR 5" and "keep PR 7".
        let least_terms = if self.revises { 1 } else { 3 };
        new_rest == old_rest
            && new_rest.len() >= least_terms
            && !(new_numbers.is_empty() || old_numbers.is_empty() || new_numbers == old_numbers)
    }

    fn picks_against(&self, earlier: &Self) -> bool {
        let (Some(new), Some(old)) = (&self.choice, &earlier.choice) else { return false };
        let is_same_purpose = new.subject.size() > 0 && new.subject.terms().eq(old.subject.terms());
        let is_other_purpose = new.subject.size() > 0 && old.subject.size() > 0 && !is_same_purpose;
        let rejects = self.claim.denies(&old.pick) && !is_other_purpose;
        rejects || (self.revises && is_same_purpose && new.pick.shared(&old.pick) == 0)
    }
}

impl Choice {
    /// Reads "use X for Y", or in a revision the bare "X instead".
    fn read(clause: &str, revises: bool) -> Option<Self> {
        let cut = PURPOSE.iter().filter_map(|word| clause.find(word)).min().unwrap_or(clause.len());
        let (head, purpose) = clause.split_at(cut);
        let spoken = words(head);
        let core = LEAD_IN.skip(PROPOSING.skip(LEAD_IN.skip(&spoken)));
        let pick = Claim::new(&CHOOSING.skip(core).join(" "));
        let is_bare = revises && !ERRAND.opens(core) && pick.size() == 1 && core.len() <= 3;
        let purpose = purpose.trim().trim_end_matches(['.', '!']).trim_end_matches(" instead");
        ((CHOOSING.opens(core) || is_bare) && pick.size() > 0).then(|| Self {
            pick,
            subject: Claim::new(purpose),
            purpose: purpose.to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Ruling;

    #[test]
    fn only_a_real_correction_overrules() {
        let cases = [
            ("Use Redis for the cache", "Actually, use SQLite for the cache", true),
            ("Use Redis for the cache", "use SQLite instead of Redis", true),
            ("Use Redis", "don't use Redis", true),
            ("Always squash commits", "Don't squash commits anymore", true),
            ("Keep request timeouts at 30 seconds", "keep request timeouts at 60 seconds", true),
            ("Use Redis for the cache", "Use Postgres for the queue instead", false),
            ("Use Redis for the cache", "Use Postgres rather than Redis for the queue", false),
            ("Never use floats", "Use floats in the chart code", false),
            ("Never use floats for money", "Never use floats for weights", false),
            ("skip 5", "skip 7", false),
        ];
        for (earlier, later, expected) in cases {
            let overrules = Ruling::new(later).overrules(&Ruling::new(earlier));
            assert_eq!(overrules, expected, "{earlier} / {later}");
        }
    }

    #[test]
    fn a_bare_revision_names_only_its_pick() {
        assert!(Ruling::new("SQLite instead").is_bare_revision());
        assert!(Ruling::new("No, let's use SQLite instead.").is_bare_revision());
        assert!(!Ruling::new("print the total instead").is_bare_revision());
    }
}
