//! Tells a value that could be a secret from the code and prose that stand in the same places.

use super::MARKER;
use super::noise::{UNITS, is_scrambled};
use crate::text::words::is_stop_word;

/// What schemas, forms and manuals say of a password, in the place where it would stand.
const DESCRIPTIONS: &str = "argument boolean bytes changed correct empty encrypted expired field \
    flag flags hashed hidden incorrect input instead invalid masked missing needed number object \
    omitted option optional options parameter plaintext prompt provided redacted removed required \
    reset rotated secret switch text unchanged undefined unknown unset updated value varchar wrong";

/// A variable, a template slot or our own marker: it stands for a secret and is not one.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
            || name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
            || name.contains('_') && name.chars().all(is_in_name)
    });
    let is_slot = ["${", "$(", "<", "{"].iter().any(|it| value.starts_with(it));
    (is_variable || is_slot && is_code(value, "${}()<>.:-/%=| ")) && !is_scrambled(value)
        || [MARKER, "process.env", "os.environ"].iter().any(|it| value.starts_with(it))
        || value.chars().all(|c| "*.…".contains(c))
        || ["true", "false", "null", "none"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// A count or a duration, as in `MAX_TOKEN=8192`. Ten digits are more than anyone counts.
pub fn is_amount(value: &str) -> bool {
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || "_,.".contains(c));
    (1..10).contains(&value.bytes().filter(u8::is_ascii_digit).count())
        && UNITS.contains(&unit.to_ascii_lowercase().as_str())
}

/// Says where the secret is kept.
pub fn is_location(value: &str) -> bool {
    let folder = value.strip_prefix('/').and_then(|path| path.split_once('/'));
    ["~/", "./", "../", "http://", "https://"].iter().any(|start| value.starts_with(start))
        || folder.is_some_and(|(top, _)| {
            top == "Users" || top.len() > 2 && top.chars().all(|c| c.is_ascii_lowercase())
        })
}

/// A call, an index or a generic type, whole or cut off at a space or a quote.
pub fn is_expression(value: &str) -> bool {
    let Some((callee, rest)) = value.split_once(['(', '[', '<']) else { return false };
    let closers = [')', ']', '>'];
    callee.chars().all(|c| is_in_name(c) || ".:&$".contains(c))
        && is_code(rest.trim_end_matches(['?', '!']), "()[]<>.:,&$*=+-/")
        && !is_scrambled(value)
        && (rest.trim_end_matches(['?', '!']).ends_with(closers)
            || rest.rsplit_once(closers).is_none_or(|(_, tail)| tail.starts_with('.')))
}

/// Whether it holds only names, in any script, and these signs.
fn is_code(text: &str, signs: &str) -> bool {
    text.chars().all(|c| is_in_name(c) || !c.is_ascii() || signs.contains(c))
}

/// A word that is about the password, or the type or variable that holds it.
pub fn is_description(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_code = value.chars().all(|c| c.is_ascii_alphabetic() || "_.:&?".contains(c))
        && (lower.ends_with("string")
            || lower.ends_with("str")
            || lower == "password"
            || ["Password", "_password", ".password", "_PASSWORD", "::"]
                .iter()
                .any(|part| value.contains(part)));
    is_code || is_stop_word(&lower) || DESCRIPTIONS.split(' ').any(|word| word == lower)
}

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
