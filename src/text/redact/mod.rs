//! Replaces secrets, and what the person marked as private, with a marker.
//!
//! A secret is known in one of three ways: by its own form (`tokens`, `shapes`), by looking like one
//! near any sign of one (`nearby`), or, if it is a plain word, by being assigned to a secret's name
//! (`named`).

mod look;
mod name;
mod named;
mod nearby;
mod noise;
mod private;
mod shapes;
mod signs;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use look::Look;

const MARKER: &str = "[redacted]";

/// Taking one secret out can bring the edge of another to light, so the text is read again.
const PASSES: usize = 6;

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..PASSES {
        let exact = [private::find, shapes::find, named::find, nearby::find_grouped];
        let mut spans = exact.map(|find| find(&text)).concat();
        // These know least of where a value ends, so they take only what the others have left.
        if spans.is_empty() {
            spans = [tokens::find, nearby::find].map(|find| find(&text)).concat();
        }
        if spans.is_empty() {
            break;
        }
        text = Cow::Owned(without(&text, spans));
    }
    text
}

/// A message that is nothing but a password or a key answers a question for it, so its sign is in
/// another message.
pub fn without_lone_secret(text: &str) -> &str {
    let value = text.trim().trim_matches(['`', '"', '\'']);
    let is_secret = value.bytes().all(|byte| byte.is_ascii_graphic())
        && !value.starts_with(['/', '@', '$'])
        && !value.contains("://")
        && matches!(Look::of(value), Some(Look::Password | Look::Generated));
    if is_secret { MARKER } else { text }
}

/// For a document that is about to be cut into entries, across which a passage may run.
pub fn without_private(text: &str) -> String {
    without(text, private::find(text))
}

pub fn holds_secret(text: &str) -> bool {
    redact(text) != text
}

fn without(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut redacted, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            redacted.extend([&text[done..span.start], MARKER]);
        }
        done = done.max(span.end);
    }
    redacted + &text[done..]
}
