//! Word rules for questions: what a message asks, and whether a later one answers it.

mod answering;
mod asking;
mod gist;
mod options;
mod phrases;
mod question;
mod response;
mod session;
mod wording;

pub use answering::{Distance, Verdict, judge};
pub use asking::asked;
pub use gist::QuestionGist;
pub use options::unnumbered;
pub use question::{Nature, Question};
pub use response::Response;
pub use session::detect;

/// Whether a question names no subject, as "What do you think?" does not.
pub fn is_bare_question(text: &str) -> bool {
    wording::subject(text).is_empty()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Markup, marks and cues in any order, with characters of every width between them.
    const SCRAPS: &str = "(\n|\n\n|- |  - |1\\. |2、|> |# |`|\"|\\*\\*|__|[.?:(。？ ]|Option A|\
                          which |want me to |ok |yes|later|/|é|İ|案|吗|👍){0,40}";

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(100)
        })]

        #[test]
        fn any_text_gives_worded_questions_and_one_verdict_each(message in SCRAPS, reply in SCRAPS) {
            let questions = asked(&message);
            prop_assert!(questions.iter().all(|question| !question.text.is_empty()));
            let verdicts = judge(&Response::read(&reply), &questions, Distance::Next);
            prop_assert_eq!(verdicts.len(), questions.len());
        }
    }
}
