//! Finds the words of a prompt that bind later work: a rule, a preference, a correction, a choice.

mod context;
mod force;
mod phrases;
mod revision;
mod session;
mod voice;

use crate::text::words::words;
pub use context::{answered, is_plain_statement, points_back};
pub use revision::Ruling;
pub use session::{REACH, detect, instructions_after};

/// A longer prompt is a specification or a paste. Its details belong to one task.
const CHAT_BYTES: usize = 1500;

/// The most that one prompt yields, however long it is.
const MOST_QUOTES: usize = 20;

/// How surely words bind, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// A plain statement, which may be a fact worth keeping.
    Remark,
    /// An opinion, a correction or a choice.
    Leaning,
    /// Phrased as a rule.
    Rule,
}

impl Force {
    fn lowered(self) -> Option<Self> {
        match self {
            Self::Rule => Some(Self::Leaning),
            Self::Leaning => Some(Self::Remark),
            Self::Remark => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Quote {
    pub text: String,
    pub force: Force,
}

/// A prompt without what the person pasted into it.
pub fn own_words(prompt: &str) -> String {
    own_sentences(prompt).join(" ")
}

pub fn own_sentences(prompt: &str) -> Vec<String> {
    voice::own_sentences(prompt).into_iter().map(|sentence| sentence.text).collect()
}

/// Whether the prompt is the agent's own plan, which the client sends when the person approves it.
pub fn is_plan(prompt: &str) -> bool {
    prompt.starts_with("Implement the following plan")
}

/// The sentences of a prompt that may still bind when its turn is over, in order.
pub fn quotes(prompt: &str) -> Vec<Quote> {
    let mut thoughts: Vec<(String, Option<Force>)> = Vec::new();
    for sentence in voice::own_sentences(prompt) {
        let (counted, mut force) = force::weigh(&sentence.text);
        let is_detail = prompt.len() > CHAT_BYTES && !sentence.is_personal;
        if is_plan(prompt) || (is_detail && force < Some(Force::Rule)) {
            force = force.and_then(Force::lowered);
        }
        let follows_on = !sentence.is_first && phrases::FOLLOWING_ON.opens(&words(&sentence.text));
        match thoughts.last_mut().filter(|_| follows_on) {
            Some((text, earlier)) => {
                *text = format!("{text} {counted}");
                *earlier = force.max(*earlier);
            }
            None => thoughts.push((counted.to_owned(), force)),
        }
    }
    let binding =
        thoughts.into_iter().filter_map(|(text, force)| Some(Quote { text, force: force? }));
    let mut found: Vec<_> = binding.enumerate().collect();
    found.sort_by_key(|(_, quote)| std::cmp::Reverse(quote.force));
    found.truncate(MOST_QUOTES);
    found.sort_by_key(|(place, _)| *place);
    found.into_iter().map(|(_, quote)| quote).collect()
}

#[cfg(test)]
mod tests {
    use super::Force::{Leaning, Remark, Rule};
    use super::*;

    fn strongest(prompt: &str) -> Option<Force> {
        quotes(prompt).iter().map(|quote| quote.force).max()
    }

    #[test]
    fn weighs_what_people_say() {
        let cases = [
            ("never use floats for money", Some(Rule)),
            ("ok, and please don't touch the generated client", Some(Rule)),
            ("Run the linter before every commit", Some(Rule)),
            ("can you always sign the commits?", Some(Rule)),
            ("Use Redis", Some(Rule)),
            ("I told you to leave the schema alone", Some(Rule)),
            ("nunca uses floats para el dinero", Some(Rule)),
            ("金额不要用浮点数", Some(Rule)),
            ("mainに直接pushしないでください", Some(Rule)),
            ("Some feedback: stop adding comments", Some(Rule)),
            ("Money is always integer cents", Some(Rule)),
            ("Tabs, not spaces", Some(Leaning)),
            ("We target Postgres 13 only", Some(Leaning)),
            ("why do you keep adding comments?", Some(Leaning)),
            ("SQLite instead", Some(Leaning)),
            ("no, the second", Some(Leaning)),
            ("retries should back off", Some(Leaning)),
            ("leave the exports, can you add a test?", Some(Leaning)),
            ("the staging database lives on the build host", Some(Remark)),
        ];
        for (prompt, force) in cases {
            assert_eq!(strongest(prompt), force, "{prompt}");
        }
    }

    #[test]
    fn a_passing_remark_binds_nothing() {
        let prompts = [
            "That's fine for now",
            "Run lint, then push",
            "yes please",
            "Add an endpoint for refunds",
            "never mind",
            "keep going",
            "stop the server",
            "Don't forget to push",
            "panic: value must not be nil",
            "the import job always fails on my laptop",
            "why does it say \"never retry\"?",
            "should this be a separate crate?",
            "I don't know",
            "好的，继续",
            "```\nnever call this twice\n```",
        ];
        for prompt in prompts {
            assert_eq!(strongest(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn a_paste_is_not_the_persons_rule() {
        let prompts = [
            "got this review:\n\nNever log the token. Always close the pool.\n\nwe must keep v1",
            "Never log the token.\n\nConsider closing the pool.\n\nwe must keep v1",
            "> Never log the token.\n\nwe must keep v1",
        ];
        for prompt in prompts {
            let texts: Vec<_> = quotes(prompt).into_iter().map(|quote| quote.text).collect();
            assert_eq!(texts, ["we must keep v1"], "{prompt}");
        }
    }

    #[test]
    fn each_rule_is_its_own_quote_with_its_exception() {
        let found = quotes("Add refunds. Never use floats. Don't force-push. Unless I say so.");
        let texts: Vec<_> = found.iter().map(|quote| &quote.text).collect();
        assert_eq!(texts, ["Never use floats.", "Don't force-push. Unless I say so."]);
    }

    #[test]
    fn a_huge_prompt_yields_a_bounded_number() {
        let prompt: String = (0..500).map(|n| format!("Never touch table {n}.\n")).collect();
        assert_eq!(quotes(&prompt).len(), MOST_QUOTES);
    }
}
