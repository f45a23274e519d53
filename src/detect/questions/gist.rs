//! Tells whether two questions of one session are the same question.

use std::collections::BTreeSet;

use super::question::{Nature, Question};
use super::wording::subject;

/// With fewer words about its subject, as in "Want me to fix it?", a question could be about anything.
const SPECIFIC_WORDS: usize = 2;

/// What a question is about, whatever its wording.
pub struct QuestionGist(BTreeSet<String>);

impl QuestionGist {
    pub fn of(text: &str, context: &str, options: &[String]) -> Self {
        let mut stems = subject(text);
        let is_vague =
            stems.len() < SPECIFIC_WORDS || !options.is_empty() && stems.len() == SPECIFIC_WORDS;
        if is_vague && Question::new(text, options.to_vec()).nature != Nature::Chore {
            let about = if options.is_empty() { context } else { &options.join(" ") };
            stems.extend(subject(about));
        }
        Self(stems)
    }

    /// The same words, or one says all that the other does and at most as much again.
    pub fn is_same(&self, other: &Self) -> bool {
        let (short, long) =
            if self.0.len() <= other.0.len() { (&self.0, &other.0) } else { (&other.0, &self.0) };
        let is_enough = short.len() == long.len() || short.len() > SPECIFIC_WORDS;
        !short.is_empty() && is_enough && long.len() <= 2 * short.len() && short.is_subset(long)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_decides_and_not_the_wording() {
        let same = |a: (&str, &str), b: (&str, &str)| {
            QuestionGist::of(a.0, a.1, &[]).is_same(&QuestionGist::of(b.0, b.1, &[]))
        };
        assert!(same(("Should I drop the orders table?", ""), ("Drop the old orders table?", "")));
        assert!(same(
            ("Want me to commit?", "Parser done."),
            ("Want me to commit this?", "Docs done.")
        ));
        assert!(!same(("Drop the old orders table?", ""), ("Drop the old users table?", "")));
        assert!(!same(("Want me to fix it?", "A leak."), ("Want me to fix it?", "A typo.")));
    }
}
