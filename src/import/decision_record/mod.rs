//! Architecture decision records, after Nygard or MADR.
//!
//! A record is one decision. Its text is its number and title, which outlast edits and tell two
//! records of one title apart. Its reason is everything else: the status, the decision, the rest.

mod log;
mod status;

use crate::model::{By, Kind};
use crate::views::notes::outline::{self, Point, Section, field, key, opens_with};
use crate::views::notes::{Entry, Notes, dates, working};
use status::says_superseded;
pub use status::{RecordStatus, Reference, STATUS_LABEL, UNKNOWN, split_title};

const DECISION_HEADINGS: &[&str] = &["decision", "decisions", "decision outcome", "the decision"];
const OPTION_HEADINGS: &[&str] = &["considered options", "options considered"];
/// Teams that keep a template's English headings often translate this one.
const STATUS_HEADINGS: &[&str] = &[
    "status",
    "estado",
    "statut",
    "état",
    "stato",
    "situação",
    "статус",
    "状态",
    "狀態",
    "ステータス",
    "状態",
    "상태",
];
const OTHER_HEADINGS: &[&str] = &["status", "context", "consequences", "decision drivers"];

fn is_decision(section: &Section) -> bool {
    DECISION_HEADINGS.contains(&heading_key(section).as_str())
}

fn is_known(section: &Section) -> bool {
    let key = heading_key(section);
    is_decision(section)
        || section.level > 1 && says_superseded(&section.title)
        || OTHER_HEADINGS.iter().chain(OPTION_HEADINGS).any(|h| opens_with(&key, h))
}

fn heading_key(section: &Section) -> String {
    section.key().trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').to_owned()
}

/// Reads a file of one record, or of several.
pub fn read(sections: &[Section], file_name: &str) -> Option<Notes> {
    log::read(sections).or_else(|| read_one(sections, title_position(sections)?, file_name))
}

/// None unless it has a title and two signs of a record, among them a decision, or else a
/// status and a number.
fn read_one(sections: &[Section], title_at: usize, file_name: &str) -> Option<Notes> {
    let mut notes = Notes::default();
    let mut record = Record { title: sections[title_at].title.clone(), ..Record::default() };
    for (index, section) in sections.iter().enumerate() {
        match index {
            0 if title_at > 0
                && outline::is_bare_title(&section.body)
                && !section.body.contains(':') => {}
            _ if index <= title_at => record.read_fields(&section.body),
            _ => record.read_section(section),
        }
    }
    if let Some((title, status)) = split_title(&record.title.clone()) {
        outline::append(&mut record.status, status);
        record.title = title;
    }
    let has_status = !record.status.is_empty();
    // A short record has lines such as `Decision: …` in place of sections.
    let lines = sections[title_at].body.lines().filter(|_| title_at + 1 == sections.len());
    let labels = lines.filter_map(field).filter(|(label, _)| label != "status");
    let labels: Vec<_> = labels.map(|(title, _)| Section { title, ..Section::default() }).collect();
    let own = || sections[title_at + 1..].iter().chain(&labels);
    let signs = own().filter(|section| is_known(section)).count() + usize::from(has_status);
    let is_record =
        signs >= 2 && (own().any(is_decision) || has_status && record.number(file_name).is_some());
    if !is_record || key(&record.title).is_empty() || record.is_template(file_name) {
        return None;
    }
    let dated = dates::find(&record.date).or_else(|| dates::find(&record.status));
    notes.at = dated.and_then(|dated| notes.time(&dated));
    if !record.date.is_empty() && !dates::is_all(&record.date) {
        outline::append(&mut record.rest, &format!("Date: {}", record.date));
    }
    let mut draft = working(Kind::Decision, &record.name(file_name));
    draft.details.rejected = record.rejected();
    draft.details.why = record.reason();
    let RecordStatus { ended, is_undecided, .. } = RecordStatus::of(&draft.details.why);
    // A proposal is nobody's decision yet.
    draft.by = if is_undecided || ended == Some(UNKNOWN) { By::Agent } else { By::Person };
    notes.entries.push(Entry { draft, ended, ..Entry::default() });
    Some(notes)
}

/// The last of the highest headings above the record's own sections.
fn title_position(sections: &[Section]) -> Option<usize> {
    // A title such as "Status pages" opens like a section, so at the top level all of it must match.
    let is_own = |section: &Section| match section.level {
        1 => is_decision(section) || OTHER_HEADINGS.contains(&heading_key(section).as_str()),
        _ => is_known(section),
    };
    let above = &sections[..sections.iter().position(is_own)?];
    let top = above.iter().map(|section| section.level).filter(|&level| level > 0).min();
    Some(above.iter().rposition(|section| Some(section.level) == top).unwrap_or(0))
}

#[derive(Default)]
struct Record {
    title: String,
    date: String,
    status: String,
    decision: String,
    options: Vec<String>,
    rest: String,
}

impl Record {
    /// Front matter, or the lines, list or table under the title.
    fn read_fields(&mut self, body: &str) {
        let mut stray = Vec::new();
        for line in body.lines().filter(|line| *line != "---").flat_map(fields_in) {
            let in_table = line.strip_prefix('|').and_then(|row| row.split_once('|'));
            let in_table =
                in_table.map(|(label, value)| (key(label), value.trim_matches(['|', ' '])));
            let (label, value) = in_table.or_else(|| field(line)).unwrap_or_default();
            let value = value.trim_matches(['"', '\'']);
            match label.as_str() {
                label if STATUS_HEADINGS.contains(&label) => {
                    outline::append(&mut self.status, value)
                }
                "date" if self.date.is_empty() => self.date = value.to_owned(),
                "title" if self.title.is_empty() => self.title = value.to_owned(),
                _ if says_superseded(line) => outline::append(&mut self.status, line),
                _ => stray.push(line),
            }
        }
        outline::append(&mut self.rest, stray.join("\n").trim());
    }

    fn read_section(&mut self, section: &Section) {
        let heading = heading_key(section);
        if STATUS_HEADINGS.contains(&heading.as_str()) {
            outline::append(&mut self.status, &section.body);
        } else if says_superseded(&section.title)
            && (self.decision.is_empty() || heading != "deprecated")
        {
            outline::append(&mut self.status, &section.title);
            outline::append(&mut self.rest, &section.body);
        } else if heading == "superseded by" && says_superseded(&section.markdown()) {
            outline::append(&mut self.status, &format!("{} {}", section.title, section.body));
        } else if heading == "date" && self.date.is_empty() && !section.body.contains('\n') {
            self.date.clone_from(&section.body);
        } else if let Some(("status", value)) =
            field(&section.title).as_ref().map(|(l, v)| (&**l, v))
        {
            outline::append(&mut self.status, format!("{value}\n{}", section.body).trim());
        } else if is_decision(section) && self.decision.is_empty() && !section.body.is_empty() {
            self.decision.clone_from(&section.body);
        } else {
            if OPTION_HEADINGS.contains(&heading.as_str()) {
                let points = outline::points(&section.body);
                let items = points.iter().filter(|point| matches!(point, Point::Item(_)));
                self.options.extend(items.map(Point::text));
            }
            outline::append(&mut self.rest, &section.markdown());
        }
    }

    /// Most folders of records hold the blank that they are copied from.
    fn is_template(&self, file_name: &str) -> bool {
        let is_blank = |open, close| self.title.contains(open) && self.title.ends_with(close);
        let name = key(file_name);
        let words = name.split(' ').filter(|word| word.parse::<u32>().is_err());
        words.filter(|word| !["adr", "md", "xxxx", "nnnn"].contains(word)).eq(["template"])
            || is_blank('{', '}')
            || self.title.starts_with('[') && is_blank('[', ']')
    }

    /// Its number, from its title or else its file's name, and the words of its title.
    fn number(&self, file_name: &str) -> Option<(u32, &str)> {
        // A file that is named after its day has no number.
        let in_name = leading_number(file_name).filter(|_| dates::find(file_name).is_none());
        numbered(&self.title).or(in_name.map(|(number, _)| (number, self.title.as_str())))
    }

    /// `ADR 4: Use Postgres`.
    fn name(&self, file_name: &str) -> String {
        match (self.number(file_name), dates::day_in(file_name)) {
            (Some((number, title)), _) => format!("ADR {number}: {title}"),
            (None, Some(day)) => format!("ADR of {}: {}", day.date(), self.title),
            (None, None) => self.title.clone(),
        }
    }

    /// The options that were not chosen, where it is certain which one was.
    fn rejected(&self) -> Vec<String> {
        let chosen = field(&self.decision).filter(|(label, _)| label == "chosen option");
        let chosen = chosen.and_then(|(_, text)| text.split(['"', '“', '”']).nth(1)).map(key);
        let is_chosen =
            |option: &String| chosen.as_ref().is_some_and(|c| opens_with(&key(option), c));
        let (taken, others): (Vec<_>, _) = self.options.iter().cloned().partition(is_chosen);
        if taken.len() == 1 { others } else { Vec::new() }
    }

    fn reason(&self) -> String {
        let mut reason = String::new();
        if !self.status.is_empty() {
            reason = format!("{STATUS_LABEL}{}", self.status.replace("\n\n", "\n"));
        }
        outline::append(&mut reason, &self.decision);
        outline::append(&mut reason, &self.rest);
        reason
    }
}

/// The line, or its parts if a status shares it with other fields: `Date: … / Status: …`.
fn fields_in(line: &str) -> Vec<&str> {
    let is_status = |part: &&str| field(part).is_some_and(|(label, _)| label == "status");
    let split = |separator| line.split(separator).map(str::trim).collect::<Vec<_>>();
    let mut ways = [" / ", " | ", " · ", " • ", " — ", " – ", " - ", "; ", ", ", "  ", " **"]
        .into_iter()
        .map(split);
    ways.find(|parts| parts[1..].iter().any(is_status) && field(parts[0]).is_some())
        .unwrap_or_else(|| vec![line])
}

/// The number that opens a text, after `ADR` if that is there, and what follows it.
pub fn leading_number(text: &str) -> Option<(u32, &str)> {
    let text = text.trim_start_matches(['[', '*', '"', '`']);
    let labelled = text.get(..3).filter(|label| label.eq_ignore_ascii_case("adr"));
    let digits = text[labelled.map_or(0, str::len)..].trim_start_matches([' ', '-', '_', '#']);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    (!rest.starts_with(char::is_alphanumeric)).then_some((number, rest))
}

/// The number and words of a title such as `4. Use X` or `ADR-004: Use X`, but not `12 factor apps`.
pub fn numbered(title: &str) -> Option<(u32, &str)> {
    let (number, rest) = leading_number(title)?;
    let words = rest.trim_start_matches(['.', ':', ']', ')', '-', '–', '—', ' ']);
    let is_marked = !title.starts_with(|c: char| matches!(c, '1'..='9'))
        || (rest.len() - words.len() > 1 && rest[..rest.len() - words.len()].ends_with(' '));
    (is_marked && !words.is_empty()).then_some((number, words))
}
