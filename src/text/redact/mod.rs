//! Replaces secrets with a marker. One is known by its own shape, or by its name and its
//! randomness together: the less the name says, the more random the value has to be.

mod name;
mod named;
mod nearby;
mod noise;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::ops::Range;

const MARKER: &str = "[redacted]";

/// Taking one secret out can bring the edge of another to light, so the text is read again.
const PASSES: usize = 4;

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..PASSES {
        let spans = [shapes::find(&text), named::find(&text), nearby::find(&text)].concat();
        if spans.is_empty() {
            break;
        }
        text = Cow::Owned(without(&text, spans));
    }
    text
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
