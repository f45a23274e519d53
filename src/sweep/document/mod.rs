//! Reads a sweep document. Lines and JSON both become entries, which are checked in one place.
//!
//! The writer is usually a model: whatever has one clear meaning is accepted, and every other fault
//! is reported at once, so that a single retry is enough.

mod entries;
mod findings;
mod json;
mod lines;
mod reply;

use crate::error::{Error, Result};
use crate::model::{SweepDocument, limits};
pub use findings::{Finding, Subject, findings};
pub use reply::answer;

const FAULTS_SHOWN: usize = 30;

/// A key with its value and fields, and where it stands in the document.
#[derive(Debug, Clone, Default)]
struct Node {
    place: String,
    key: String,
    value: String,
    fields: Vec<Node>,
}

impl Node {
    fn new(place: &str, key: &str, value: &str) -> Self {
        Self {
            place: place.to_owned(),
            key: entries::canonical_key(key),
            value: value.to_owned(),
            fields: Vec::new(),
        }
    }
}

pub fn parse(text: &str) -> Result<SweepDocument> {
    let (document, mut faults) = salvage(text);
    if faults.is_empty() {
        return Ok(document);
    }
    if faults.len() > FAULTS_SHOWN {
        let more = format!("and {} more", faults.len() - FAULTS_SHOWN);
        faults.splice(FAULTS_SHOWN.., [more]);
    }
    Err(refusal(&faults))
}

/// The error for a sweep with these faults.
pub fn refusal(faults: &[String]) -> Error {
    Error::input(format!("the sweep was not recorded:\n  {}", faults.join("\n  ")))
        .hint("mend these and send the whole sweep again")
}

/// All that can be read of a document, and the faults of the rest.
pub fn salvage(text: &str) -> (SweepDocument, Vec<String>) {
    let mut faults = Vec::new();
    let entries = read(text, &mut faults);
    if entries.len() > limits::SWEEP_ENTRIES {
        return (SweepDocument::default(), vec![too_many(limits::SWEEP_ENTRIES, "entries")]);
    }
    let document = entries::build(entries, &mut faults).cleaned();
    faults
        .sort_by_key(|fault| fault.strip_prefix("line ")?.split(':').next()?.parse::<usize>().ok());
    (document, faults)
}

fn read(text: &str, faults: &mut Vec<String>) -> Vec<Node> {
    // JSON lets these stand in a string, where a newline may not.
    let text = text.replace(['\u{85}', '\u{2028}', '\u{2029}'], " ");
    let text = crate::text::inert(&text);
    let (skipped, body) = unwrap(&text);
    if body.trim_start().starts_with(['{', '[']) {
        json::read(&("\n".repeat(skipped) + body), faults)
    } else if body.lines().count() > limits::SWEEP_VALUES {
        faults.push(too_many(limits::SWEEP_VALUES, "lines"));
        Vec::new()
    } else {
        lines::read(body, skipped, faults)
    }
}

fn too_many(limit: usize, things: &str) -> String {
    format!("it has over {limit} {things}, the limit; split it into several sweeps")
}

/// The document without a title above it or a code fence around it, and how many lines that skips.
fn unwrap(text: &str) -> (usize, &str) {
    let is_fence = |line: &str| line.trim().starts_with("```") || line.trim().starts_with("~~~");
    let is_wrapping =
        |line: &&str| line.trim().is_empty() || line.starts_with('#') || is_fence(line);
    let top: Vec<_> = text.split_inclusive('\n').take_while(is_wrapping).collect();
    let body = text[top.iter().map(|line| line.len()).sum()..].trim_end();
    let last_line = body.rfind('\n').map_or(0, |newline| newline + 1);
    let is_fenced = top.iter().any(|line| is_fence(line)) && is_fence(&body[last_line..]);
    (top.len(), if is_fenced { &body[..last_line] } else { body })
}
