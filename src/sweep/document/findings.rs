//! A model's reading of a past session: sweep lines, in which each entry cites its message.

use super::entries::{draft, ids, is_entry_key};
use super::{Node, read};
use crate::model::{Draft, Kind};

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub subject: Subject,
    /// The line of the message that shows it.
    pub line: Option<u64>,
    /// What the model gives as the person's words there.
    pub quote: String,
}

#[derive(Debug, PartialEq)]
pub enum Subject {
    New(Box<Draft>),
    /// The id of a known item, as it was typed.
    Restated(String),
    Answered(String),
}

/// The sound entries of a reply. None if it is something else, such as an apology or an error.
pub fn findings(reply: &str) -> Option<Vec<Finding>> {
    // A local model may think aloud first.
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let entries = rejoined(read(reply, &mut Vec::new()));
    let findings: Vec<_> = entries.iter().filter_map(finding).collect();
    // Prose may well open with "Note:".
    let is_sweep_line = |entry: &Node| is_entry_key(&entry.key) && entry.key != "note";
    let is_understood = !findings.is_empty()
        || entries.iter().any(|entry| is_sweep_line(entry) && line(entry).is_some())
        || reply.lines().all(is_filler)
        || reply.lines().any(|line| line.trim().eq_ignore_ascii_case("none"));
    is_understood.then_some(findings)
}

/// Puts a `line` or `quote` that lost its indent back under its entry.
fn rejoined(nodes: Vec<Node>) -> Vec<Node> {
    let mut entries: Vec<Node> = Vec::new();
    for mut node in nodes {
        match entries.last_mut().filter(|_| ["line", "quote"].contains(&node.key.as_str())) {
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
    Some(Finding { subject, line, quote: field(entry, "quote").unwrap_or_default().to_owned() })
}

/// A field that says nothing, or names no id, is no reason to lose its item.
fn item(kind: Kind, entry: &Node) -> Option<Draft> {
    let mut bare = entry.clone();
    bare.fields.retain(|field| field.key != "supersedes" && !is_filler(&field.value));
    let supersedes = entry.fields.iter().filter(|field| field.key == "supersedes");
    let supersedes = supersedes.flat_map(|field| ids(&field.value)).collect();
    Some(Draft { supersedes, ..draft(kind, &bare, &mut Vec::new())?.cleaned() })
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
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    ["", "none", "n/a"].contains(&bare.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_reads_the_same_however_a_model_dresses_it() {
        let plain = "decision: Use Postgres\n  line: 4\n  quote: go with it\n  cues: db, sql\n";
        for dressed in [
            format!("Here is the list:\n\n```\n{plain}```\nThat is all."),
            format!("<think>\nfact: It may be Redis\n</think>\n{plain}"),
            format!("\u{feff}{}", plain.replace('\n', "\r\n")),
            format!("{plain}  why: n/a\nquestion: none\n"),
            plain.replace("  ", ""),
            plain.replace("line: 4", "Line: [4]").replace("decision:", "- **Decision:**"),
        ] {
            assert_eq!(findings(&dressed), findings(plain), "{dressed}");
        }
        assert_eq!(findings(plain).unwrap()[0].line, Some(4));
    }

    #[test]
    fn nothing_found_is_told_from_nonsense() {
        for nothing in ["", "None.", "```\nnone\n```", "{}", "question: none", "done: 4be1c07a"] {
            assert_eq!(findings(nothing), Some(Vec::new()), "{nothing}");
        }
        for nonsense in [
            "I'm sorry, I cannot help with that.",
            "Error: rate limit reached",
            "Note: I could not read the session.",
            r#"{"error": {"type": "overloaded"}}"#,
            "fact: what was found\n  line: N",
        ] {
            assert_eq!(findings(nonsense), None, "{nonsense}");
        }
    }
}
