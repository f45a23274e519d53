//! Generated values that stand near a secret's name with no sign between them, as in a sentence, a
//! table or a call, or that stand in a login with no scheme before it.

use std::ops::Range;

use super::name::Name;
use super::noise::{is_generated, pieces};

/// A shorter value could be anything, with so little to say what it is.
const SHORTEST: usize = 20;

/// How far back the name may be, in bytes and in words.
const REACH: (usize, usize) = (80, 4);

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    let is_in_value = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_+/".contains(byte);
    for run in text.as_bytes().split(|byte| !is_in_value(byte)) {
        let end = start + run.len();
        if run.len() >= 8 {
            let (before, value, after) = (&text[..start], &text[start..end], &text[end..]);
            if is_login(before, value, after) || is_named(before, value) {
                spans.push(start..text.len() - after.trim_start_matches('=').len());
            }
        }
        start = end + 1;
    }
    spans
}

/// `deploy:…@db`, but not `image:…@sha256`.
fn is_login(before: &str, value: &str, after: &str) -> bool {
    after.starts_with('@')
        && !value.starts_with("//")
        && before.strip_suffix(':').is_some_and(|user| {
            user.ends_with(|c: char| c.is_ascii_alphanumeric()) && !user.ends_with("mailto")
        })
        && !after.starts_with("@sha")
        && is_generated(value, 8)
}

fn is_named(before: &str, value: &str) -> bool {
    // The rest of a path, an address or a dotted name is judged with its start.
    if value.len() < SHORTEST || before.ends_with('.') || !is_generated(value, SHORTEST - 4) {
        return false;
    }
    // Hashes and ids are everywhere and have one case, so only a sure name right before will do.
    let has_both_cases = value.contains(|c: char| c.is_ascii_uppercase())
        && value.contains(|c: char| c.is_ascii_lowercase());
    let most_words = if has_both_cases { REACH.1 } else { 1 };
    let mut rest = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH.0))..];
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    for nearness in 0..most_words {
        let trimmed = rest.trim_end_matches(|c| !is_in_word(c));
        let gap = &rest[trimmed.len()..];
        rest = trimmed.trim_end_matches(is_in_word);
        let word = &trimmed[rest.len()..];
        // A sentence has ended, a secret has been given already, or the value has a name of its own.
        let is_labelled =
            nearness == 0 && gap.contains('=') || word.to_ascii_lowercase().ends_with("id");
        if gap.contains([']', ';']) || gap.contains(". ") || nearness > 0 && gap.contains('\n') {
            return false;
        }
        match Name::of(rest, word) {
            Some(name) => {
                let is_sure = name <= Name::Secret || name == Name::Token && word.contains('_');
                return is_sure || has_both_cases && (name < Name::Key || pieces(word).count() > 1);
            }
            None if is_labelled => return false,
            None => {}
        }
    }
    false
}
