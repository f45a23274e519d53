//! The decision log: Markdown to commit and review. The same ledger and checkout give the same bytes on
//! every machine, and a new item adds lines at the end of its section.

use std::collections::HashMap;

use pulldown_cmark::{Event, Parser, Tag};

use crate::model::{Id, Item, Kind};
use crate::text::{clip, inline};

const SECTIONS: [(Kind, &str); 6] = [
    (Kind::Decision, "Decisions"),
    (Kind::Constraint, "Constraints"),
    (Kind::Feedback, "Feedback"),
    (Kind::Setup, "Setup"),
    (Kind::Note, "Notes"),
    (Kind::Failed, "Failed approaches"),
];

pub fn render(items: &[Item]) -> String {
    let mut successors: HashMap<Id, Vec<Id>> = HashMap::new();
    for item in items {
        item.supersedes.iter().for_each(|old| successors.entry(*old).or_default().push(item.id));
    }
    let section = |item: &Item| {
        SECTIONS.iter().find(|(kind, _)| *kind == item.kind).map_or("Other", |(_, name)| name)
    };
    let mut log = "# Decision log\n".to_owned();
    for name in SECTIONS.iter().map(|(_, name)| *name).chain(["Other"]) {
        let entries = items.iter().filter(|item| section(item) == name);
        let entries: String = entries
            .map(|item| entry(item, successors.get(&item.id).map_or(&[], Vec::as_slice)))
            .collect();
        if !entries.is_empty() {
            log += &format!("\n## {name}\n{entries}");
        }
    }
    if items.is_empty() { log + "\nNothing yet.\n" } else { log }
}

fn entry(item: &Item, successors: &[Id]) -> String {
    const LONGEST_HEADING: usize = 100;
    let heading = clip(item.title(), LONGEST_HEADING);
    let mut entry = format!("\n### {}\n\n", escaped(&heading));
    if heading != inline(&item.text) {
        entry += &format!("{}\n\n", escaped(&item.text));
    }
    let ids = |ids: &[Id]| ids.iter().map(Id::to_string).collect::<Vec<_>>().join(", ");
    let details = &item.details;
    let by = if item.status.has_ended() && !successors.is_empty() {
        format!(" by {}", ids(successors))
    } else {
        String::new()
    };
    let fields = [
        ("Status", format!("{}{by}", item.status)),
        ("Caveat", item.caveats.join("; ")),
        ("Date", item.at.rfc3339().split('T').take(1).collect()),
        ("Author", item.author.clone().unwrap_or_default()),
        ("Scope", item.scope.clone()),
        ("Why", details.why.clone()),
        ("Options", details.options.join("; ")),
        ("Rejected", details.rejected.join("; ")),
        ("Evidence", details.evidence.clone()),
        ("Answer", item.answer.clone().unwrap_or_default()),
        ("Files", details.files.join(", ")),
        ("Supersedes", ids(&item.supersedes)),
        ("Id", item.id.to_string()),
    ];
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
        entry += &format!("- **{name}:** {}\n", escaped(value));
    }
    entry
}

/// Text on one line that can open no block, tag, link or image. Plain prose and code spans, which
/// is nearly everything, stay as they were written.
pub fn escaped(text: &str) -> String {
    let text = inline(text);
    let is_plain = |event| {
        use Event::{Code, End, Start, Text};
        matches!(event, Start(Tag::Paragraph) | Text(_) | Code(_) | End(_))
    };
    let mut events = Parser::new(&text).peekable();
    // A link's definition gives no event at all, and a heading would swallow a closing `#`.
    if events.peek().is_some() && events.all(is_plain) && !text.ends_with(" #") {
        return text;
    }
    let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
