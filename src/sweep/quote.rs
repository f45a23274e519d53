//! Checks a model's claim that the person said something.

use crate::detect::{Claim, own_words, sentences};
use crate::model::{Message, Role};
use crate::text::words::words;

/// One message, ready to be searched for quotes.
pub struct Spoken {
    text: String,
    /// The person's own words, without what they pasted.
    own: String,
}

impl Spoken {
    pub fn of(message: &Message) -> Self {
        let text = if message.role == Role::Prompt { message.own_text() } else { String::new() };
        Self { own: spaced(&own_words(&text)), text }
    }

    /// Whether the person typed these words, whatever their case and punctuation.
    pub fn holds(&self, quote: &str) -> bool {
        let quoted = spaced(quote);
        !quoted.trim().is_empty() && self.own.contains(&quoted)
    }

    /// Whether the quote was cut from words that say its opposite, as "use floats" from "never use floats".
    pub fn denies(&self, quote: &str) -> bool {
        let (quoted, claim) = (spaced(quote), Claim::new(quote));
        let sentences = sentences(&self.text);
        let mut holding =
            sentences.iter().filter(|sentence| spaced(sentence).contains(&quoted)).peekable();
        holding.peek().is_some() && holding.all(|sentence| Claim::new(sentence).denies(&claim))
    }
}

/// A quote without its quotation marks, and the remark that a model likes to add after it.
pub fn quote_and_remark(text: &str) -> (&str, &str) {
    let split = |(open, close): (char, char)| {
        let inside = text.strip_prefix(open)?;
        let with_remark = inside.split_once(&format!("{close} ("));
        let remarked = with_remark.map(|(quote, remark)| (quote, remark.trim_end_matches(')')));
        remarked.or_else(|| Some((inside.strip_suffix(close)?, "")))
    };
    let found = [('"', '"'), ('“', '”'), ('「', '」')].into_iter().find_map(split);
    found.filter(|(quote, _)| !quote.trim().is_empty()).unwrap_or((text, ""))
}

/// Whole words between spaces, so that a quote is found whatever its case and punctuation.
pub fn spaced(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}
