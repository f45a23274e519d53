//! notepad.md: Priority, Working and Scratch notes, for people and agents to `cat`.

use crate::items::wording::{capitalised, joined, steps, superseded_elsewhere, tally};
use crate::model::{FileNote, Handoff, Item, Kind, Tier, Time};
use crate::text::{clip, counted, inline, length};

const TITLE_WIDTH: usize = 140;
const LINE_WIDTH: usize = 240;
pub const FILES_SHOWN: usize = 40;

/// Past this, hidden notes are not counted exactly, which would take longer each year.
pub const MANY_HIDDEN: usize = 200;

#[derive(Default)]
pub struct Notepad {
    pub priority: Section,
    pub working: Section,
    pub scratch: Section,
}

#[derive(Default)]
pub struct Section {
    pub notes: Vec<Note>,
    /// How many more there are than the view shows.
    pub hidden: usize,
}

pub struct Note {
    at: Time,
    heading: String,
    lines: Vec<String>,
}

/// A file written in a session, and whether git has it, where that can be told.
pub struct WrittenFile {
    pub file: FileNote,
    pub committed: Option<bool>,
}

pub fn heading(tier: Tier) -> &'static str {
    match tier {
        Tier::Priority => "## Priority Notes",
        Tier::Working => "## Working Notes",
        Tier::Scratch => "## Scratch",
    }
}

/// An item's title as its heading shows it.
pub fn title(item: &Item) -> String {
    let whole = inline(item.title());
    // A text that is cut stands again below the heading, so there the cut is made early.
    if length(&whole) <= TITLE_WIDTH { whole } else { clip(&whole, TITLE_WIDTH / 3) }
}

/// Whether the view has to shorten the item.
pub fn is_long(item: &Item) -> bool {
    let is_long = |text: &String| length(text) > LINE_WIDTH || text.contains("```");
    item.details.texts().chain([&item.text]).any(is_long)
}

impl Notepad {
    pub fn render(&self) -> String {
        let mut blocks = vec!["# Notepad".to_owned()];
        let sections = [
            (Tier::Priority, &self.priority),
            (Tier::Working, &self.working),
            (Tier::Scratch, &self.scratch),
        ];
        for (tier, section) in sections {
            blocks.push(heading(tier).to_owned());
            if section.hidden > 0 {
                let over = if section.hidden > MANY_HIDDEN { "Over " } else { "" };
                let count = counted(section.hidden.min(MANY_HIDDEN), "note");
                // In the form that `is_pointer` knows, so that an import passes over it.
                blocks.push(format!(
                    "{over}{count} not shown: `ledger query` finds older ones and other branches'."
                ));
            }
            let mut notes: Vec<_> = section.notes.iter().collect();
            notes.sort_by_key(|note| note.at);
            blocks.extend(notes.into_iter().map(Note::render));
        }
        blocks.join("\n\n") + "\n"
    }
}

impl Note {
    pub fn of_item(item: &Item) -> Self {
        let label = match item.kind {
            Kind::Question => "Pending: ".to_owned(),
            Kind::Note if item.tier == Tier::Scratch => String::new(),
            kind => format!("{}: ", capitalised(kind.into())),
        };
        let title = title(item);
        let mut note = Self { at: item.at, heading: format!("{label}{title}"), lines: Vec::new() };
        if title != inline(&item.text) {
            note.add("", &item.text);
        }
        let details = &item.details;
        let letters = ('a'..='z').cycle().zip(&details.options);
        let options: Vec<_> =
            letters.map(|(letter, option)| format!("({letter}) {option}")).collect();
        // A constraint's reason stands bare, as its heading is already the statement.
        let is_bare = item.kind == Kind::Constraint && note.lines.is_empty();
        note.add(if is_bare { "" } else { "Reason: " }, &details.why);
        note.add("Rejected: ", &joined(&details.rejected, "; "));
        note.add("Options: ", &joined(&options, "; "));
        note.add("Evidence: ", &details.evidence);
        note.add("Scope: ", &item.scope);
        note.add("Synced from: ", item.synced_from.as_deref().unwrap_or_default());
        note.add("Files: ", &details.files.join(", "));
        // On a line of its own, an import would take the caveat for the item's words.
        let caveat = superseded_elsewhere(item).map(|why| format!(" ({why})"));
        if is_long(item) || caveat.is_some() {
            note.add(
                "In full: ",
                &format!("ledger show {}{}", item.id, caveat.unwrap_or_default()),
            );
        }
        note
    }

    pub fn of_handoff(handoff: &Handoff, blockers: &[Item], stale: Option<&str>, at: Time) -> Self {
        let goal = clip(&handoff.goal, TITLE_WIDTH);
        let tally = tally(handoff).map(|tally| format!(", {tally} done")).unwrap_or_default();
        let mut note =
            Self { at, heading: format!("Task: {}{tally}", capitalised(&goal)), lines: Vec::new() };
        note.add("", &handoff.state);
        note.add("Completed: ", &steps(&handoff.completed));
        note.add("Remaining: ", &steps(&handoff.remaining));
        let blockers: Vec<_> = blockers.iter().map(|blocker| blocker.text.clone()).collect();
        note.add("Blocked on: ", &joined(&blockers, "; "));
        note.add("Tests: ", &handoff.tests);
        let age = stale.map(|age| format!(" (as of {age})")).unwrap_or_default();
        note.add(&format!("Next action{age}: "), &handoff.next);
        note
    }

    pub fn of_files(files: &[WrittenFile], at: Time) -> Self {
        let line = |WrittenFile { file, committed }: &WrittenFile| {
            let in_git = committed.map(|yes| if yes { "committed" } else { "not committed" });
            let standing =
                joined(&[file.status.clone(), in_git.unwrap_or_default().to_owned()], ", ");
            let change = clip(&joined(&[file.path.clone(), file.note.clone()], " - "), LINE_WIDTH);
            if standing.is_empty() {
                format!("- {change}")
            } else {
                format!("- {change} ({})", clip(&standing, TITLE_WIDTH))
            }
        };
        let mut lines: Vec<_> = files.iter().take(FILES_SHOWN).map(line).collect();
        if files.len() > FILES_SHOWN {
            lines.push(format!("- {} more: ledger files", files.len() - FILES_SHOWN));
        }
        Self { at, heading: "Files: Written this session".to_owned(), lines }
    }

    fn add(&mut self, label: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        let line = format!("{label}{}", clip(text, LINE_WIDTH));
        // Someone's text must not start a heading, a code block or a comment in ours.
        let is_markup = line.starts_with(['#', '<'])
            || ["```", "~~~", "---", "==="].iter().any(|mark| line.starts_with(mark));
        self.lines.push(if is_markup { format!("\\{line}") } else { line });
    }

    pub fn heading_line(&self) -> String {
        format!("### [{}] {}", self.at.minute(), self.heading)
    }

    fn render(&self) -> String {
        [&[self.heading_line()], &self.lines[..]].concat().join("\n")
    }
}
