//! A model's reading of a past session: sweep lines, in which each entry cites its message.

use super::entries::{draft, ids, is_entry_key, patterns};
use super::reply::{answer, as_bullets};
use super::{Node, read};
use crate::error::{Error, Result};
use crate::model::{Draft, Kind, Pattern, limits};
use crate::text::{clean, clip, inert};

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub subject: Subject,
    /// The line of the message that shows it.
    pub line: Option<u64>,
    /// What the model gives as the person's words there.
    pub quote: String,
    /// The ids, as typed, of earlier messages or items that say the same.
    pub also: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Subject {
    New(Box<Draft>),
    /// The id of a known item, as it was typed.
    Restated(String),
    Answered(String),
}

/// The valid entries of a reply; empty only if it says `none`. An error describes what came
/// instead.
pub fn findings(reply: &str) -> Result<Vec<Finding>> {
    let (answer, mut faults) = (as_bullets(&inert(answer(reply)?)), Vec::new());
    let entries = rejoined(read(&answer, &mut faults));
    let mut findings: Vec<_> = entries.iter().filter_map(finding).collect();
    // In prose, "Decision: maybe floats?" is the model thinking aloud. A real entry cites its
    // message.
    let cites = |finding: &Finding| finding.line.is_some() || !finding.quote.is_empty();
    if !faults.is_empty() || findings.iter().any(cites) {
        findings.retain(cites);
    }
    if findings.is_empty() && !says_none(&answer, &entries, faults.is_empty()) {
        return Err(Error::failed(match clip(&clean(&answer), 80) {
            start if start.is_empty() => "an empty reply".to_owned(),
            start => format!("a reply that makes no sense: {start}"),
        }));
    }
    Ok(findings)
}

/// `none`, perhaps with a sentence of explanation after it, or `none` for each kind.
fn says_none(answer: &str, entries: &[Node], is_all_entries: bool) -> bool {
    let mut lines = answer
        .lines()
        .map(str::trim)
        .filter(|line| !bare(line).is_empty() && !line.starts_with("```"));
    let is_listing = |line: &str| {
        line.starts_with(['-', '*', '•', '#', '{', '|'])
            || line.starts_with(char::is_numeric)
            || line.contains([':', '：'])
    };
    let is_none_alone =
        lines.next().is_some_and(|first| bare(first) == "none") && !lines.any(is_listing);
    let is_empty_kind = |entry: &Node| {
        let is_kind = is_entry_key(&entry.key) || entry.key == "restated";
        is_kind
            && bare(&entry.value) == "none"
            && entry.fields.iter().all(|field| is_filler(&field.value))
    };
    is_none_alone || (is_all_entries && !entries.is_empty() && entries.iter().all(is_empty_kind))
}

/// Puts a `line` or `quote` that lost its indent back under its entry.
fn rejoined(nodes: Vec<Node>) -> Vec<Node> {
    let mut entries: Vec<Node> = Vec::new();
    for mut node in nodes {
        match entries.last_mut().filter(|_| ["line", "quote", "also"].contains(&node.key.as_str()))
        {
            Some(entry) => {
                entry.fields.append(&mut node.fields);
                entry.fields.push(node);
            }
            None => entries.push(node),
        }
    }
    entries
}

fn finding(entry: &Node) -> Option<Finding> {
    let line = line(entry).filter(|_| !is_filler(&entry.value))?;
    let id = || ids(&entry.value.replace(':', " ")).swap_remove(0);
    let subject = match entry.key.as_str() {
        "restated" => Subject::Restated(id()),
        "answered" => Subject::Answered(id()),
        key => {
            let kind = key.parse().ok().filter(|kind| *kind != Kind::Note || line.is_some())?;
            Subject::New(Box::new(item(kind, entry)?))
        }
    };
    let quote = field(entry, "quote").unwrap_or_default().to_owned();
    let also = entry.fields.iter().filter(|field| field.key == "also" && !is_filler(&field.value));
    Some(Finding { subject, line, quote, also: also.flat_map(|field| ids(&field.value)).collect() })
}

/// A field that says nothing, names no id or holds a bad pattern is no reason to lose its item.
fn item(kind: Kind, entry: &Node) -> Option<Draft> {
    let mut bare = entry.clone();
    bare.fields.retain(|field| field.key != "supersedes" && !is_filler(&field.value));
    let is_guard = |field: &mut Node| ["before", "ask"].contains(&field.key.as_str());
    let guards: Vec<_> = bare.fields.extract_if(.., is_guard).collect();
    let mut draft = draft(kind, &bare, &mut Vec::new())?;
    let sound = |key: &str| {
        let fields = guards.iter().filter(|field| field.key == key && kind.is_rule());
        let given = fields.flat_map(|field| patterns(&field.value));
        given.filter(|text| text.parse::<Pattern>().is_ok()).take(limits::PATTERNS / 2).collect()
    };
    (draft.details.before, draft.details.ask) = (sound("before"), sound("ask"));
    let supersedes = entry.fields.iter().filter(|field| field.key == "supersedes");
    let supersedes = supersedes.flat_map(|field| ids(&field.value)).collect();
    Some(Draft { supersedes, ..draft.cleaned() })
}

/// The entry's line, if it gives one. None if what it gives is no number.
fn line(entry: &Node) -> Option<Option<u64>> {
    let Some(given) = field(entry, "line") else { return Some(None) };
    let digits = given.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    digits?.parse().ok().map(Some)
}

fn field<'a>(entry: &'a Node, key: &str) -> Option<&'a str> {
    entry.fields.iter().find(|field| field.key == key).map(|field| field.value.as_str())
}

fn is_filler(text: &str) -> bool {
    ["", "none", "n/a"].contains(&bare(text).as_str())
}

fn bare(text: &str) -> String {
    text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}
