//! notepad.md: Priority, Working and Scratch notes, for people and agents to `cat`.

use crate::items::remarks::{self, Remark};
use crate::items::wording::{capitalised, joined, steps, tally};
use crate::model::{FileNote, Handoff, Item, Kind, Tier, Time};
use crate::text::{clip, counted, inline, length};
use crate::views::notes::{Field, needs_escape};

const TITLE_WIDTH: usize = 140;
pub const LINE_WIDTH: usize = 240;
pub const FILES_SHOWN: usize = 40;
pub const FILES_HEADING: &str = "Files: Written this session";

/// Past this, hidden notes are not counted exactly, which would take longer each year.
pub const MANY_HIDDEN: usize = 200;

#[derive(Default)]
pub struct Notepad {
    pub priority: TierNotes,
    pub working: TierNotes,
    pub scratch: TierNotes,
}

#[derive(Default)]
pub struct TierNotes {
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
    // A shortened heading is followed by the full text, so the heading can be cut shorter.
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
                blocks.push(Remark::NotShown.with(&[&format!("{over}{count}")]));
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
        let why = if is_bare { "" } else { Field::Reason.label() };
        note.add(why, &details.why);
        note.add(Field::Rejected.label(), &joined(&details.rejected, "; "));
        note.add(Field::Options.label(), &joined(&options, "; "));
        note.add(Field::Evidence.label(), &details.evidence);
        note.add(Field::Scope.label(), &item.scope);
        note.lines.extend(item.synced_from.iter().map(|name| Remark::SenderLine.with(&[name])));
        note.add(Field::Files.label(), &details.files.join(", "));
        let caveats = item.caveats.join("; ");
        if !caveats.is_empty() {
            note.lines.push(Remark::InFull.with(&[&format!("{} ({caveats})", item.id)]));
        } else if is_long(item) || note.lines.iter().any(|line| line.ends_with('…')) {
            note.lines.push(Remark::InFull.with(&[&item.id.to_string()]));
        }
        note
    }

    pub fn of_handoff(handoff: &Handoff, blockers: &[Item], stale: Option<&str>, at: Time) -> Self {
        let goal = clip(&handoff.goal, TITLE_WIDTH);
        let tally = tally(handoff).map(|tally| format!(", {tally} done")).unwrap_or_default();
        let mut note =
            Self { at, heading: format!("Task: {}{tally}", capitalised(&goal)), lines: Vec::new() };
        note.add("", &handoff.state);
        note.add("Completed", &steps(&handoff.completed));
        note.add("Remaining", &steps(&handoff.remaining));
        let blockers: Vec<_> = blockers.iter().map(|blocker| blocker.text.clone()).collect();
        note.add("Blocked on", &joined(&blockers, "; "));
        note.add("Tests", &handoff.tests);
        note.add(&format!("Next action{}", remarks::age(stale)), &handoff.next);
        note
    }

    pub fn of_files(files: &[WrittenFile], at: Time) -> Self {
        let line = |WrittenFile { file, committed }: &WrittenFile| {
            let in_git = committed.map(|yes| if yes { "committed" } else { "not committed" });
            let status =
                joined(&[file.status.clone(), in_git.unwrap_or_default().to_owned()], ", ");
            let change = clip(&joined(&[file.path.clone(), file.note.clone()], " - "), LINE_WIDTH);
            if status.is_empty() {
                format!("- {change}")
            } else {
                format!("- {change} ({})", clip(&status, TITLE_WIDTH))
            }
        };
        let mut lines: Vec<_> = files.iter().take(FILES_SHOWN).map(line).collect();
        if files.len() > FILES_SHOWN {
            let count = (files.len() - FILES_SHOWN).to_string();
            lines.push(format!("- {}", Remark::More.with(&[&count, "files"])));
        }
        Self { at, heading: FILES_HEADING.to_owned(), lines }
    }

    fn add(&mut self, label: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        let text = clip(text, LINE_WIDTH);
        self.lines.push(match label {
            "" if needs_escape(&text) => format!("\\{text}"),
            "" => text,
            _ => format!("{label}: {text}"),
        });
    }

    pub fn heading_line(&self) -> String {
        format!("### [{}] {}", self.at.minute(), self.heading)
    }

    fn render(&self) -> String {
        [&[self.heading_line()], &self.lines[..]].concat().join("\n")
    }
}
