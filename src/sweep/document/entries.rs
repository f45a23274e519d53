//! What each key means.

use strum::VariantNames;

use super::Node;
use crate::model::{
    Answer, By, Draft, FileNote, Id, Kind, Reading, SweepDocument, limits, parse_name,
};
use crate::text::{clip, length};

const SWEEP_KEYS: &[&str] = &[
    "goal",
    "state",
    "completed",
    "remaining",
    "next",
    "tests",
    "read",
    "file",
    "answered",
    "done",
    "unsaved",
    "partial",
];
const ITEM_FIELDS: &[&str] = &[
    "why",
    "rejected",
    "option",
    "evidence",
    "title",
    "file",
    "scope",
    "by",
    "quote",
    "tier",
    "supersedes",
    "cues",
    "before",
    "ask",
];

/// Other spellings that have one clear meaning.
const SPELLINGS: &[(&str, &str)] = &[
    ("read_first", "read"),
    ("files", "file"),
    ("options", "option"),
    ("reason", "why"),
    ("cue", "cues"),
    ("test", "tests"),
    ("next_step", "next"),
];

pub(super) fn canonical_key(key: &str) -> String {
    let key = key.trim().to_lowercase().replace([' ', '-'], "_");
    SPELLINGS
        .iter()
        .find(|(spelling, _)| *spelling == key)
        .map_or(key, |(_, name)| (*name).to_owned())
}

pub(super) fn is_entry_key(key: &str) -> bool {
    SWEEP_KEYS.contains(&key) || Kind::VARIANTS.contains(&key)
}

pub(super) fn is_field_key(key: &str) -> bool {
    ITEM_FIELDS.contains(&key) || ["status", "note", "answer"].contains(&key)
}

pub(super) fn is_list_key(key: &str) -> bool {
    ["completed", "remaining", "read", "file", "done", "unsaved", "rejected", "option", "cues"]
        .contains(&key)
        || ["before", "ask"].contains(&key)
}

pub(super) fn build(entries: Vec<Node>, faults: &mut Vec<String>) -> SweepDocument {
    let mut document = SweepDocument::default();
    for entry in entries {
        match entry.key.parse() {
            Ok(kind) => document.items.extend(draft(kind, &entry, faults)),
            Err(_) => add(&mut document, &entry, faults),
        }
    }
    document
}

fn add(document: &mut SweepDocument, entry: &Node, faults: &mut Vec<String>) {
    let Node { place, key, value, .. } = entry;
    if !SWEEP_KEYS.contains(&key.as_str()) {
        return faults.push(unknown(entry, "key", &[SWEEP_KEYS, Kind::VARIANTS].concat()));
    }
    let own_fields: &[&str] = match key.as_str() {
        "read" => &["why"],
        "file" => &["status", "note"],
        "answered" => &["answer"],
        _ => &[],
    };
    check_fields(entry, own_fields, faults);
    if entry.fields.iter().chain([entry]).map(|part| length(&part.value)).sum::<usize>()
        > limits::ITEM_CHARS
    {
        let limit = limits::ITEM_CHARS;
        return faults
            .push(format!("{place}: `{key}` is over the limit of {limit} characters; shorten it"));
    }
    if value.is_empty() {
        if entry.fields.iter().any(|field| !field.value.is_empty()) {
            faults
                .push(format!("{place}: `{key}` has fields but no value of its own; give it one"));
        }
        return;
    }
    let handoff = &mut document.handoff;
    match key.as_str() {
        "goal" => append(&mut handoff.goal, value),
        "state" => append(&mut handoff.state, value),
        "next" => append(&mut handoff.next, value),
        "tests" => append(&mut handoff.tests, value),
        "completed" => handoff.completed.extend(names(value)),
        "remaining" => handoff.remaining.extend(names(value)),
        "read" => {
            handoff.read_first.push(Reading { path: value.clone(), why: field(entry, "why") })
        }
        "file" => handoff.files.push(FileNote {
            path: value.clone(),
            status: field(entry, "status"),
            note: field(entry, "note"),
        }),
        "answered" => document.answered.extend(answer(entry, faults)),
        "done" => {
            let typed = ids(value);
            check_ids(place, &typed, faults);
            document.done.extend(typed);
        }
        "unsaved" => document.unsaved.push(value.clone()),
        _ => match value.to_lowercase().as_str() {
            "true" | "yes" => document.partial = true,
            "false" | "no" => document.partial = false,
            _ => faults.push(format!(
                "{place}: `partial` is true or false; say what is missing under `unsaved`"
            )),
        },
    }
}

pub(super) fn draft(kind: Kind, entry: &Node, faults: &mut Vec<String>) -> Option<Draft> {
    check_fields(entry, ITEM_FIELDS, faults);
    let mut draft = Draft::new(kind, &entry.value);
    for Node { place, key, value, .. } in
        entry.fields.iter().filter(|field| !field.value.is_empty())
    {
        let mut refuse = |fault: String| faults.push(format!("{place}: `{key}`: {fault}"));
        let details = &mut draft.details;
        match key.as_str() {
            "why" => append(&mut details.why, value),
            "evidence" => append(&mut details.evidence, value),
            "title" => append(&mut details.title, value),
            "quote" => append(&mut draft.quote, value),
            "rejected" => details.rejected.push(value.clone()),
            "option" => details.options.push(value.clone()),
            "cues" => details
                .cues
                .extend(value.split([',', '\n', '、', '，']).map(|cue| cue.trim().to_owned())),
            "before" => details.before.extend(patterns(value)),
            "ask" => details.ask.extend(patterns(value)),
            "file" => details.files.extend(names(value)),
            "scope" if draft.scope.is_empty() => draft.scope.clone_from(value),
            "scope" => refuse("an item has one folder; state it once for each".to_owned()),
            "supersedes" => draft.supersedes.extend(ids(value)),
            "by" if value.eq_ignore_ascii_case("user") => draft.by = By::Person,
            "by" if value.eq_ignore_ascii_case("assistant") => draft.by = By::Agent,
            "by" => parse_name(value).map_or_else(refuse, |by| draft.by = by),
            "tier" => parse_name(value).map_or_else(refuse, |tier| draft.tier = Some(tier)),
            _ => {}
        }
    }
    let own_faults = draft.faults();
    faults.extend(own_faults.iter().map(|fault| format!("{}: {fault}", entry.place)));
    own_faults.is_empty().then_some(draft)
}

fn answer(entry: &Node, faults: &mut Vec<String>) -> Option<Answer> {
    let (id, rest) = entry.value.split_once(char::is_whitespace).unwrap_or((&entry.value, ""));
    let id = id.trim_end_matches([':', ',']).to_owned();
    check_ids(&entry.place, std::slice::from_ref(&id), faults);
    let mut answer = rest.trim().to_owned();
    append(&mut answer, &field(entry, "answer"));
    if answer.is_empty() {
        faults.push(format!("{}: the answer is missing; give it after the id", entry.place));
        return None;
    }
    Some(Answer { id, answer })
}

fn check_fields(entry: &Node, allowed: &[&str], faults: &mut Vec<String>) {
    for field in entry.fields.iter().filter(|field| !allowed.contains(&field.key.as_str())) {
        faults.push(if is_entry_key(&field.key) || allowed.is_empty() {
            format!(
                "{}: `{}` is not a field of `{}`; remove the indent to start an entry, or join it to the line above",
                field.place, clip(&field.key, 40), entry.key
            )
        } else {
            unknown(field, &format!("field of `{}`", entry.key), allowed)
        });
    }
}

fn check_ids(place: &str, typed: &[String], faults: &mut Vec<String>) {
    let errors = typed.iter().filter_map(|id| Id::starting_with(id).err());
    faults.extend(
        errors
            .map(|error| format!("{place}: {}; use one that `sweep begin` listed", error.message)),
    );
}

fn unknown(entry: &Node, what: &str, known: &[&str]) -> String {
    let key = clip(&entry.key, 40);
    let nearest = known.iter().min_by_key(|name| strsim::damerau_levenshtein(name, &key));
    let mend =
        match nearest.filter(|name| strsim::damerau_levenshtein(name, &key) <= name.len() / 3) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use one of {}", known.join(", ")),
        };
    format!("{}: `{key}` is not a {what}; {mend}", entry.place)
}

fn field(entry: &Node, key: &str) -> String {
    let mut text = String::new();
    entry
        .fields
        .iter()
        .filter(|field| field.key == key)
        .for_each(|field| append(&mut text, &field.value));
    text
}

/// A key that holds one text was given twice: both halves are kept.
fn append(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push('\n');
    }
    text.push_str(more);
}

/// `a.rs, b.rs` is a list; a sentence with a comma in it is not.
fn names(value: &str) -> Vec<String> {
    let parts: Vec<_> = value.split(", ").map(|part| part.trim().to_owned()).collect();
    let is_name =
        |part: &String| part.split_whitespace().count() <= 2 && !part.contains(['(', '{']);
    if parts.iter().all(is_name) { parts } else { vec![value.to_owned()] }
}

/// `npm install, npm i` is two patterns, and Markdown's backticks are no part of one.
pub(super) fn patterns(value: &str) -> impl Iterator<Item = String> {
    let parts = value.lines().flat_map(|line| line.split(", "));
    parts.map(|part| part.trim().trim_matches('`').to_owned())
}

/// Several ids on a line, or one with a remark after it.
pub(super) fn ids(value: &str) -> Vec<String> {
    let words: Vec<_> = value.split([',', ' ', '\n']).filter(|word| !word.is_empty()).collect();
    let leading = words.iter().take_while(|word| Id::starting_with(word).is_ok());
    let ids: Vec<_> = leading.map(|&word| word.to_owned()).collect();
    if ids.is_empty() { vec![value.to_owned()] } else { ids }
}
