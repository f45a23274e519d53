//! Tells the formats of notes apart by content, whoever wrote them. `docs/reference/formats.md` describes them.

#[cfg(test)]
mod tests;

use serde::Serialize;

use super::decision_record;
use crate::items::remarks::without_tags;
use crate::views::notes::{Notes, dates, outline};
use crate::views::{notepad, resume, session_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[strum(to_string = "RESUME.md")]
    Resume,
    #[strum(to_string = "notepad")]
    Notepad,
    #[strum(to_string = "session file")]
    SessionFile,
    #[strum(to_string = "decision record")]
    DecisionRecord,
    /// CLAUDE.md, AGENTS.md and the like, which `instructions` reads.
    #[strum(to_string = "instructions")]
    Instructions,
    /// A client's own memory, which `instructions` reads too.
    #[strum(to_string = "memory")]
    Memory,
    /// What `ledger export` writes, which `export` reads.
    #[strum(to_string = "export")]
    Export,
}

/// Reads a file in any of the formats. Its name only supplies a date or number that the text lacks.
pub fn read(text: &str, file_name: &str) -> Option<(Format, Notes)> {
    let text = outline::tidy(text);
    let sections = outline::sections(&without_tags(&text));
    // The formats with the surest signs go first, since any of them may quote another's headings.
    let (format, mut notes) = if notepad::read::recognises(&sections) {
        (Format::Notepad, notepad::read::read(&sections))
    } else if session_file::read::recognises(&sections) {
        (Format::SessionFile, session_file::read::read(&sections))
    } else if resume::read::recognises(&sections) {
        (Format::Resume, resume::read::read(&sections))
    } else {
        (Format::DecisionRecord, decision_record::read(&outline::sections(&text), file_name)?)
    };
    notes.at = notes.at.or_else(|| dates::day_in(file_name));
    Some((format, notes))
}
