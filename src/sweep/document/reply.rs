//! Strips what models and their runners put around an answer.

use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result};

/// How thinking aloud opens and closes, in the tags of several models and in `ollama run`.
const THINKING: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("Thinking...", "...done thinking."),
];

/// A move of the cursor or an erasure, after which the text is not what a terminal would show.
static CURSOR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-KP]|\x08").expect("a valid pattern"));

static NUMBERED_ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^([ \t]*)(?:[0-9]{1,3}[.)]|[+•])[ \t]+([^\n]*(?::|：))")
        .expect("a valid pattern")
});

/// The reply without the thinking before it. An error names what came instead of an answer.
pub fn answer(reply: &str) -> Result<&str> {
    let mut answer = reply;
    for (opening, closing) in THINKING {
        let opened = starts_a_line(answer, opening).next();
        // Some runners leave out the opening tag. A closing tag then counts only at the start of a
        // line.
        let closed = (starts_a_line(answer, closing).last())
            .or_else(|| Some(opened? + answer[opened?..].find(closing)?));
        match (opened, closed) {
            (_, Some(at)) => answer = &answer[at + closing.len()..],
            (Some(_), None) => {
                return Err(Error::failed("a reply that ended while it was thinking"));
            }
            (None, None) => {}
        }
    }
    if CURSOR_CODE.is_match(answer) {
        return Err(Error::failed("a reply that is cut by a terminal's cursor codes")
            .hint("for `ollama run`, add --nowordwrap and --hidethinking to `distill_command`"));
    }
    Ok(answer)
}

/// Where `mark` has nothing visible before it on its line.
fn starts_a_line<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = usize> + 'a {
    let lines = text.split_inclusive('\n').scan(0, |start, line| {
        *start += line.len();
        Some((*start - line.len(), line))
    });
    lines.filter_map(move |(start, line)| {
        let at = line.find(mark)?;
        crate::text::clean(&line[..at]).trim().is_empty().then_some(start + at)
    })
}

/// `1. decision: …` becomes `- decision: …`.
pub fn as_bullets(answer: &str) -> String {
    NUMBERED_ENTRY.replace_all(answer, "$1- $2").into_owned()
}
