//! Session files: all that a fresh chat needs, under eight headings that are always there.

use std::path::Path;

use crate::items::remarks::{self, Remark};
use crate::items::wording::{capitalised, caveats, joined};
use crate::model::{FileNote, Handoff, Item, Kind, Time};
use crate::text::inline;
use crate::text::words::words;

pub const SUFFIX: &str = "-session.tmp";
pub const NOT_RUN: &str = "not run this session";
pub const GIT_LABEL: &str = "Git when this was saved:";

/// The lengths that a file name's id keeps to. Other tools expect at least eight.
const ID_CHARS: std::ops::Range<usize> = 8..48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FilePart {
    Building,
    Worked,
    Failed,
    Untried,
    Files,
    Decisions,
    Open,
    Next,
    Setup,
}

/// In their order. All but the last are always written.
const HEADINGS: [(FilePart, &str); 9] = [
    (FilePart::Building, "What We Are Building"),
    (FilePart::Worked, "What WORKED (with evidence)"),
    (FilePart::Failed, "What Did NOT Work (and why)"),
    (FilePart::Untried, "What Has NOT Been Tried Yet"),
    (FilePart::Files, "Current State of Files"),
    (FilePart::Decisions, "Decisions Made"),
    (FilePart::Open, "Blockers and Open Questions"),
    (FilePart::Next, "Exact Next Step"),
    (FilePart::Setup, "Environment and Setup Notes"),
];

#[derive(Debug, Default)]
pub struct SessionFile {
    pub at: Time,
    pub topic: String,
    pub project: String,
    pub branch: String,
    pub commit: String,
    pub handoff: Handoff,
    /// How many files the handoff had no room for.
    pub more_files: usize,
    /// How long ago the next step was stated, if the work has moved since.
    pub stale: Option<String>,
    pub items: Vec<Item>,
    /// Git's status, diff size and recent commits; empty outside git.
    pub git: Vec<String>,
}

impl SessionFile {
    pub fn render(&self) -> String {
        let fields = [
            ("Last Updated", &self.at.minute()),
            ("Project", &self.project),
            ("Branch", &self.branch),
            ("Commit", &self.commit),
        ];
        let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
        let fields: Vec<_> =
            fields.map(|(name, value)| format!("**{name}:** {}", quoted(value))).collect();
        let title = quoted(&joined(&[self.at.date(), self.topic.clone()], " - "));
        let mut blocks = vec![format!("# Session: {title}"), fields.join("\n")];
        for (part, heading) in HEADINGS {
            let mut own = self.blocks(part);
            own.retain(|block| !block.is_empty());
            if own.is_empty() && part == FilePart::Setup {
                continue;
            }
            blocks.push(format!("## {heading}"));
            if own.is_empty() {
                blocks.push("Nothing yet".to_owned());
            }
            blocks.append(&mut own);
        }
        blocks.join("\n\n") + "\n"
    }

    fn blocks(&self, part: FilePart) -> Vec<String> {
        let Handoff { goal, state, completed, remaining, next, tests, read_first, .. } =
            &self.handoff;
        let items = self.items.iter().filter(|item| part_of(item.kind) == part);
        let items = items.map(bullet).collect::<Vec<_>>().join("\n");
        match part {
            FilePart::Building => {
                let reading =
                    read_first.iter().map(|r| joined(&[r.path.clone(), r.why.clone()], " - "));
                vec![
                    labelled("Goal", goal),
                    labelled("State", state),
                    labelled("Completed", &joined(completed, "; ")),
                    labelled("Remaining", &joined(remaining, "; ")),
                    labelled("Read first", &joined(&reading.collect::<Vec<_>>(), "; ")),
                    items,
                ]
            }
            FilePart::Files => {
                let tests = labelled("Tests", if tests.is_empty() { NOT_RUN } else { tests });
                let table = table(&self.handoff.files);
                vec![
                    if table.is_empty() { "Nothing yet".to_owned() } else { table },
                    match self.more_files {
                        0 => String::new(),
                        count => Remark::More.with(&[&count.to_string(), "files"]),
                    },
                    tests,
                    self.git(),
                ]
            }
            FilePart::Next if !next.is_empty() => {
                vec![escaped(&quoted(next)) + &remarks::age(self.stale.as_deref())]
            }
            _ => vec![items],
        }
    }

    /// Indented as code, which nothing inside can close.
    fn git(&self) -> String {
        let lines: String = self.git.iter().map(|line| format!("\n    {}", quoted(line))).collect();
        if lines.is_empty() { lines } else { format!("{GIT_LABEL}\n{lines}") }
    }
}

fn part_of(kind: Kind) -> FilePart {
    match kind {
        Kind::Fact | Kind::Note | Kind::Task => FilePart::Building,
        Kind::Worked => FilePart::Worked,
        Kind::Failed => FilePart::Failed,
        Kind::Untried => FilePart::Untried,
        Kind::Decision | Kind::Constraint | Kind::Feedback => FilePart::Decisions,
        Kind::Blocker | Kind::Question => FilePart::Open,
        Kind::Setup => FilePart::Setup,
    }
}

fn bullet(item: &Item) -> String {
    let details = &item.details;
    let (label, why) = match item.kind {
        Kind::Failed => (String::new(), "failed because"),
        Kind::Worked | Kind::Untried | Kind::Decision | Kind::Setup => (String::new(), "reason"),
        kind => (format!("{}: ", capitalised(kind.into())), "reason"),
    };
    let asides = [
        ("confirmed by", details.evidence.clone()),
        (why, details.why.clone()),
        ("rejected", details.rejected.join("; ")),
        ("options", details.options.join("; ")),
        ("scope", item.scope.clone()),
        ("caveat", caveats(item).unwrap_or_default()),
        ("files", details.files.join(", ")),
    ];
    let asides = asides.iter().filter(|(_, text)| !text.is_empty());
    let asides: String = asides.map(|(label, text)| format!(" — {label}: {text}")).collect();
    format!("- {} [{}]", quoted(&format!("**{label}{}**{asides}", inline(&item.text))), item.id)
}

fn table(files: &[FileNote]) -> String {
    let row = |file: &FileNote| {
        let status = file.status.split('-').map(capitalised).collect::<Vec<_>>().join(" ");
        let cells = [&format!("`{}`", file.path), &status, &file.note];
        format!("\n| {} |", cells.map(|cell| quoted(cell).replace('|', "\\|")).join(" | "))
    };
    let rows: String = files.iter().map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("| File | Status | Notes |\n| --- | --- | --- |{rows}")
    }
}

fn labelled(label: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{label}: {}", quoted(text)) }
}

/// Someone's text on one line. People count the headings with `grep`, not always from the start of
/// a line, so a heading's words in it get a no-break space, which reads and hashes as a space.
fn quoted(text: &str) -> String {
    HEADINGS.iter().fold(inline(text), |text, (_, heading)| {
        let opening: Vec<_> = heading.split(' ').take(2).collect();
        text.replace(&opening.join(" "), &opening.join("\u{a0}"))
    })
}

/// Text that opens a line must not open a heading, a code block or a comment.
fn escaped(line: &str) -> String {
    let is_markup =
        line.starts_with(['#', '<', '>', '~', '-', '+', '*']) || line.starts_with("```");
    if is_markup { format!("\\{line}") } else { line.to_owned() }
}

/// A file's name. `attempt` counts from 1, and tells files of one day and topic apart.
pub fn name(at: Time, topic: &str, attempt: usize) -> String {
    let mut id = String::new();
    for word in words(topic).iter().filter(|word| word.is_ascii()) {
        if id.len() + word.len() >= ID_CHARS.end {
            break;
        }
        id.extend([word, "-"]);
    }
    if id.len() <= ID_CHARS.start {
        id.push_str(&at.local().format("at-%H%M%S-").to_string());
    }
    let count = if attempt > 1 { format!("-{attempt}") } else { String::new() };
    format!("{}-{}{count}{SUFFIX}", at.date(), id.trim_end_matches('-'))
}

/// Whether a file has the name and the eight sections that other tools look for.
pub fn is_well_formed(path: &Path, text: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(SUFFIX));
    let id = name.and_then(|name| name.get("2026-11-04-".len()..)).unwrap_or_default();
    let is_plain = |c| matches!(c, 'a'..='z' | '0'..='9' | '-');
    let headings = text.lines().filter_map(|line| line.strip_prefix("## "));
    let required = HEADINGS.iter().filter(|(part, _)| *part != FilePart::Setup);
    id.len() >= ID_CHARS.start
        && id.chars().all(is_plain)
        && headings.take(8).eq(required.map(|(_, heading)| *heading))
}
