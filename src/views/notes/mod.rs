//! What a file of notes says, and the pieces that the readers of every format share. A reader keeps
//! as a note whatever fits no field.

pub mod dates;
pub mod outline;
pub mod struck;

use std::collections::HashSet;
use std::fmt::Display;

use strum::VariantArray;

use crate::error::{Error, Result};
use crate::items::remarks::{self, is_remark, without_tags};
use crate::items::wording::joined;
use crate::model::{Draft, Handoff, Id, Kind, Status, Tier, Time, limits, parse_name};
use crate::text::length;

/// All that one file says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notes {
    /// The date of the whole file.
    pub at: Option<Time>,
    pub entries: Vec<Entry>,
    pub handoff: Handoff,
    /// Lines that only make sense beside the handoff, such as its branch, or "No blockers".
    pub remarks: Vec<String>,
    /// Dates that were not used, because day and month could be either way round.
    pub doubtful_dates: Vec<String>,
}

/// One item, as a file states it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    pub draft: Draft,
    /// Its own date, where it has one.
    pub at: Option<Time>,
    /// Set where the file says that it no longer holds.
    pub ended: Option<Status>,
    /// The id that a generated file shows beside it.
    pub id: Option<String>,
    /// The lines that it was read from.
    pub source: String,
}

impl Entry {
    /// Whether a view had no room for the end of its text, which may be where the "never" is.
    pub fn is_cut(&self) -> bool {
        is_cut(&self.draft.text)
    }
}

/// Whether a line ends as one does that a view has shortened.
pub fn is_cut(text: &str) -> bool {
    /// No view cuts a line shorter than this, so in a shorter one the `…` is its writer's.
    const SHORTEST: usize = 60;
    text.ends_with('…') && length(text) >= SHORTEST && !text.contains('\n')
}

/// Lines of text, in which to look for an entry.
pub struct Passage(HashSet<String>);

impl Passage {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        Self(lines.chain([""]).map(|line| outline::key(&without_tags(line))).collect())
    }

    /// Whether every line that the entry was read from is here.
    pub fn contains(&self, entry: &Entry) -> bool {
        entry.source.lines().all(|line| self.has(line))
    }

    pub fn has(&self, line: &str) -> bool {
        self.0.contains(&outline::key(line))
    }
}

/// Refuses a text that would take hundreds of megabytes to read as Markdown.
pub fn check_size(text: &str, name: impl Display) -> Result<()> {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).count();
    let marks = text.bytes().filter(u8::is_ascii_punctuation).count();
    check_count(&name, lines, limits::SWEEP_VALUES, "lines")?;
    check_count(&name, marks, limits::NOTES_MARKS, "punctuation marks")
}

pub fn check_count(name: impl Display, count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::input(format!("{name} has over {limit} {what}, the limit"))
            .hint("split it into several files"));
    }
    Ok(())
}

impl Notes {
    /// The handoff as a note, in which form it can be searched and outlasts the next handoff.
    pub fn handoff_note(&self) -> Option<Entry> {
        let Handoff { goal, state, completed, remaining, next, tests, read_first, files } =
            &self.handoff;
        let listed =
            |parts: &[&String]| joined(&parts.iter().copied().cloned().collect::<Vec<_>>(), " - ");
        let reading = read_first.iter().map(|reading| listed(&[&reading.path, &reading.why]));
        let mut lines = vec![
            ("Handoff", goal.clone()),
            ("State", state.clone()),
            ("Completed", joined(completed, "; ")),
            ("Remaining", joined(remaining, "; ")),
            ("Next", next.clone()),
            ("Tests", tests.clone()),
        ];
        lines.extend(reading.map(|text| ("Read first", text)));
        lines.extend(
            files.iter().map(|file| ("File", listed(&[&file.path, &file.status, &file.note]))),
        );
        lines.retain(|(_, text)| !text.is_empty());
        let text: String = lines.iter().map(|(label, text)| format!("{label}: {text}\n")).collect();
        let draft = working(Kind::Note, &(text + &self.remarks.join("\n")));
        (!lines.is_empty()).then(|| Entry { draft, ..Entry::default() })
    }

    /// Adds an entry, unless it has no words.
    pub fn push(&mut self, mut draft: Draft, at: Option<Time>, source: &str) {
        let in_full = source.lines().find_map(remarks::id_in_full);
        let id = split_id(source).1.or(in_full.filter(|id| is_id(id))).map(str::to_owned);
        let is_struck = [source, &draft.text]
            .iter()
            .any(|text| text.lines().next().is_some_and(struck::is_all));
        let ended = is_struck.then_some(Status::Deleted);
        if draft.kind == Kind::Failed && draft.details.why.is_empty() {
            draft.details.why = NO_REASON.to_owned();
        }
        if draft.kind == Kind::Worked && draft.details.evidence.is_empty() {
            draft.kind = Kind::Note;
        }
        if draft.text.chars().any(|c| !c.is_whitespace() && !c.is_ascii_punctuation()) {
            self.entries.push(Entry { draft, at, ended, id, source: source.to_owned() });
        }
    }

    /// Keeps text that fits no field.
    pub fn keep(&mut self, text: &str) {
        self.push(working(Kind::Note, text), None, text);
    }

    /// The time of a date, noting it if it is in doubt.
    pub fn time(&mut self, dated: &dates::Dated) -> Option<Time> {
        dated.time.map_err(|spelling| self.doubtful_dates.push(spelling.to_owned())).ok()
    }
}

/// A failure is worth remembering even where its reason was not written down.
pub const NO_REASON: &str = "No reason was recorded.";

/// A draft in Working: what a handoff states applies only to that piece of work.
pub fn working(kind: Kind, text: &str) -> Draft {
    Draft { tier: Some(Tier::Working), ..Draft::new(kind, text.trim()) }
}

/// A text, and the `[id]` that closes it in a generated file.
pub fn split_id(text: &str) -> (&str, Option<&str>) {
    let split = text.strip_suffix(']').and_then(|text| text.rsplit_once(" ["));
    match split.filter(|(_, id)| is_id(id)) {
        Some((text, id)) => (text, Some(id)),
        None => (text, None),
    }
}

fn is_id(text: &str) -> bool {
    text.len() == 8 && Id::starting_with(text).is_ok()
}

/// The kind that opens a text, as in `Constraint: …`, and what follows it.
pub fn labelled(text: &str) -> Option<(Kind, &str)> {
    let (label, rest) = outline::field(text)?;
    let kind = match label.as_str() {
        "pending" | "open" => Kind::Question,
        "blocked" => Kind::Blocker,
        "to do" | "todo" => Kind::Task,
        _ => parse_name(&label).ok()?,
    };
    Some((kind, rest))
}

/// An item on one line, as a view gives it: `Failed: what was tried (why) [id]`.
pub fn one_line(kind: Kind, line: &str) -> Draft {
    let text = split_id(line).0;
    let (kind, text) = labelled(text).unwrap_or((kind, text));
    let mut draft = working(kind, text);
    let detail = match kind {
        Kind::Failed => &mut draft.details.why,
        Kind::Worked => &mut draft.details.evidence,
        _ => return draft,
    };
    if let Some((text, aside)) = text.strip_suffix(')').and_then(|text| text.split_once(" (")) {
        (draft.text, *detail) = (text.to_owned(), aside.to_owned());
    }
    draft
}

/// A detail that has a line of its own below its item.
#[derive(Clone, Copy, VariantArray)]
pub enum Field {
    Reason,
    Evidence,
    Rejected,
    Options,
    Files,
    Scope,
}

impl Field {
    pub fn label(self) -> &'static str {
        self.labels()[0]
    }

    /// The label that we write, then the others that we read.
    fn labels(self) -> &'static [&'static str] {
        match self {
            Self::Reason => &["Reason", "why", "rationale", "failed because"],
            Self::Evidence => &["Evidence", "confirmed by"],
            Self::Rejected => &["Rejected"],
            Self::Options => &["Options", "option"],
            Self::Files => &["Files", "file"],
            Self::Scope => &["Scope"],
        }
    }
}

/// Whether someone's text, on a line of its own, would be read as markup, a field or a remark.
pub fn needs_escape(text: &str) -> bool {
    text.starts_with(['#', '<'])
        || ["```", "~~~", "---", "==="].iter().any(|mark| text.starts_with(mark))
        || take_field(text, &mut Draft::default())
}

/// A line without the backslash that keeps it from being read as something else.
pub fn unescaped(line: &str) -> &str {
    let is_escaped =
        |rest: &&str| rest.starts_with(|c| ">`~-=+*".contains(c)) || needs_escape(rest);
    line.strip_prefix('\\').filter(is_escaped).unwrap_or(line)
}

/// Moves a text such as `Reason: …` into the draft, and says whether it was one. A remark of ours
/// counts as a field that says nothing.
pub fn take_field(text: &str, draft: &mut Draft) -> bool {
    let field =
        outline::field(text).filter(|(_, value)| !value.is_empty() && !text.starts_with('\\'));
    let Some((label, value)) = field else { return false };
    let is_named = |field: &&Field| field.labels().iter().any(|it| it.eq_ignore_ascii_case(&label));
    let Some(field) = Field::VARIANTS.iter().find(is_named) else { return is_remark(text) };
    let list = |separator| {
        let values = value.strip_suffix('.').unwrap_or(value).split(separator);
        values.map(|value| without_letter(value.trim()).to_owned())
    };
    let details = &mut draft.details;
    match field {
        Field::Reason => outline::append(&mut details.why, value),
        Field::Evidence => outline::append(&mut details.evidence, value),
        Field::Rejected => details.rejected.extend(list("; ")),
        Field::Options => details.options.extend(list("; ")),
        Field::Files => details.files.extend(list(", ")),
        Field::Scope if draft.scope.is_empty() && !value.contains(' ') => {
            draft.scope = value.to_owned()
        }
        Field::Scope => return false,
    }
    true
}

/// `(a) keep it` is `keep it`.
fn without_letter(option: &str) -> &str {
    match option.split_once(") ") {
        Some((letter, rest)) if letter.len() == 2 && letter.starts_with('(') => rest,
        _ => option,
    }
}

/// Words from which templates build their "nothing here" lines. The first four open such a line.
const EMPTY_WORDS: &str = "no none nothing n a active all any approaches are at attempts blockers \
    confirmed currently decisions failed failures far files identified in known made major \
    modified moment new now open or pending progress questions right session significant so \
    specific still the there this time untested untried working yet";

/// Whether the text only says that its section is empty.
pub fn is_placeholder(text: &str) -> bool {
    let key = outline::key(text);
    let mut words = key.split(' ');
    words.next().is_some_and(|first| EMPTY_WORDS.split(' ').take(4).any(|word| word == first))
        && words.all(|word| EMPTY_WORDS.split(' ').any(|empty| empty == word))
}

/// Splits at the first dash that stands between spaces.
pub fn split_at_dash(text: &str) -> Option<(&str, &str)> {
    let splits = [" — ", " – ", " -- ", " - "].into_iter().filter_map(|dash| text.split_once(dash));
    splits.min_by_key(|(before, _)| before.len())
}
