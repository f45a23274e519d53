//! RESUME.md: a first line that says so, then labelled lines. Other tools use headings for labels.

use super::is_handoff;
use crate::items::remarks::is_remark;
use crate::model::{Kind, Reading};
use crate::views::notes::outline::{self, Point, Section, field, key, opens_with};
use crate::views::notes::{Notes, dates, is_placeholder, one_line, split_at_dash};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ResumePart {
    Goal,
    State,
    Completed,
    Remaining,
    Next,
    Tests,
    ReadFirst,
    Items(Kind),
}

const LABELS: &[(ResumePart, &[&str])] = &[
    (ResumePart::Goal, &["goal", "task", "current task"]),
    (ResumePart::State, &["state", "status", "current state", "current status", "where we are"]),
    (ResumePart::Completed, &["completed", "done"]),
    (ResumePart::Remaining, &["remaining", "todo", "to do"]),
    (ResumePart::Next, &["next", "next step", "next steps", "next action"]),
    (ResumePart::Tests, &["tests"]),
    (ResumePart::ReadFirst, &["read first", "key files"]),
    (ResumePart::Items(Kind::Note), &["key context", "context", "notes"]),
    (ResumePart::Items(Kind::Decision), &["decisions", "key decisions", "decisions made"]),
    (ResumePart::Items(Kind::Question), &["open", "open questions"]),
    (ResumePart::Items(Kind::Blocker), &["blockers", "blocked on"]),
];

/// How many lines down the first line may be, to leave room for a title on top.
const HEAD_LINES: usize = 4;

fn part(label: &str) -> Option<ResumePart> {
    LABELS.iter().find(|(_, labels)| labels.contains(&label)).map(|&(part, _)| part)
}

/// Each line, and whether it is a heading.
fn lines(sections: &[Section]) -> impl Iterator<Item = (&str, bool)> {
    sections.iter().flat_map(|section| {
        let heading = (section.level > 0).then_some((section.title.as_str(), true));
        heading.into_iter().chain(section.body.lines().map(|line| (line, false)))
    })
}

/// The part that a line opens, and its text on that line.
pub fn opening(line: &str, is_heading: bool) -> Option<(ResumePart, &str)> {
    let is_nested = line.starts_with([' ', '\t']) || line.starts_with("- ");
    let (label, value) = field(line).or_else(|| is_heading.then(|| (key(line), "")))?;
    Some((part(&label).filter(|_| !is_nested)?, value))
}

/// What follows the word in a line such as `RESUME - goal - date`.
fn first_line(line: &str) -> Option<&str> {
    let line = line.trim_matches(['*', '`', ' ']);
    let word = line.get(.."resume".len()).filter(|_| opens_with(&key(line), "resume"))?;
    let rest = &line[word.len()..];
    Some(trim_dashes(rest.strip_prefix(".md").unwrap_or(rest)))
}

fn trim_dashes(text: &str) -> &str {
    text.trim_matches(['-', '–', '—', ':', ',', ' '])
}

/// A CV may also be called "resume", but has no date after the word and none of the labels.
pub fn recognises(sections: &[Section]) -> bool {
    let labels = lines(sections).filter_map(|(line, is_heading)| opening(line, is_heading)).count();
    let mut head = lines(sections).take(HEAD_LINES).filter_map(|(line, _)| first_line(line));
    head.any(|rest| {
        let is_dated = dates::find(rest).is_some() || opens_with(&key(rest), "closed");
        labels >= 2 || is_dated
    })
}

pub fn read(sections: &[Section]) -> Notes {
    let mut notes = Notes::default();
    let mut parts = vec![(None, String::new())];
    let mut in_head = true;
    for (number, (line, is_heading)) in lines(sections).enumerate() {
        // A sweep's stub stands above the earlier block, so there can be two first lines.
        if let Some(rest) = first_line(line).filter(|_| in_head && number < HEAD_LINES) {
            parts.retain(|(_, text)| !outline::is_bare_title(text.trim()));
            parts.push((None, String::new()));
            read_first_line(rest, &mut notes);
        } else if let Some((part, value)) = opening(line, is_heading) {
            in_head = false;
            parts.push((Some(part), format!("{value}\n")));
        } else if let Some((_, text)) = parts.last_mut().filter(|_| !is_heading) {
            text.extend([line, "\n"]);
        } else {
            parts.push((None, format!("{line}\n")));
        }
    }
    for (part, text) in parts {
        match part {
            Some(part) => read_part(part, text.trim(), &mut notes),
            None => notes.keep(&text),
        }
    }
    notes
}

fn read_first_line(line: &str, notes: &mut Notes) {
    if opens_with(&key(line), "closed") && !line.contains(" - ") || line.starts_with("CLOSED") {
        let dated = dates::find(line);
        notes.at = dated.as_ref().and_then(|dated| notes.time(dated));
        let what = dated.map_or(line.get("closed".len()..).unwrap_or(line), |dated| dated.after);
        return notes.keep(&format!("Closed: {}", trim_dashes(what)));
    }
    // The goal may hold a date of its own; the file's is the last.
    let (mut goal, mut unread) = (line, line);
    while let Some(dated) = dates::find(unread) {
        if !dated.after.contains(char::is_alphanumeric) {
            notes.at = notes.time(&dated);
            goal = &line[..line.len() - unread.len() + dated.before.len()];
        }
        unread = dated.after;
    }
    let goal = goal.trim_end_matches(['(', '[', ' ']);
    notes.handoff.goal = trim_dashes(goal.trim_end_matches("sweep in progress")).to_owned();
}

fn read_part(part: ResumePart, text: &str, notes: &mut Notes) {
    let points = outline::points(text);
    let points =
        points.iter().map(Point::text).filter(|point| !is_placeholder(point) && !is_remark(point));
    let handoff = &mut notes.handoff;
    match part {
        ResumePart::Goal => outline::append(&mut handoff.goal, text),
        ResumePart::State => outline::append(&mut handoff.state, text),
        ResumePart::Next => outline::append(&mut handoff.next, text),
        ResumePart::Tests => outline::append(&mut handoff.tests, text),
        ResumePart::Completed => handoff.completed.extend(points),
        ResumePart::Remaining => handoff.remaining.extend(points),
        ResumePart::ReadFirst => handoff.read_first.extend(points.map(|point| reading(&point))),
        ResumePart::Items(kind) => points.for_each(|point| read_item(kind, &point, notes)),
    }
}

fn read_item(kind: Kind, source: &str, notes: &mut Notes) {
    match field(source) {
        Some((label, result)) if label == "tests" => {
            outline::append(&mut notes.handoff.tests, result)
        }
        _ => notes.push(one_line(kind, source), None, source),
    }
}

/// The kind of what is listed under a line such as `Open:`, and the line's own text.
pub fn label(line: &str) -> Option<(Kind, &str)> {
    opening(line, false).map(|(part, text)| match part {
        ResumePart::Items(kind) => (kind, text),
        _ => (Kind::Note, text),
    })
}

/// `docs/plan.md - the order of the endpoints`.
pub fn reading(text: &str) -> Reading {
    let (path, why) = split_at_dash(text).unwrap_or((text, ""));
    Reading { path: path.trim_matches('`').to_owned(), why: why.to_owned() }
}

/// The part of the handoff that one line of our layout gives, when it stands `under` that label.
pub fn progress(line: &str, under: Option<ResumePart>) -> Option<(ResumePart, String)> {
    let mut head = Notes::default();
    first_line(line).filter(|_| is_handoff(line)).inspect(|rest| read_first_line(rest, &mut head));
    let bullet = line.strip_prefix("- ").or(line.strip_prefix("* "));
    let (part, value) = match (opening(bullet.unwrap_or(line), false), bullet) {
        _ if !head.handoff.goal.is_empty() => (ResumePart::Goal, &*head.handoff.goal),
        (Some((ResumePart::Tests, value)), _) => (ResumePart::Tests, value),
        (_, Some(value)) if under == Some(ResumePart::ReadFirst) => (ResumePart::ReadFirst, value),
        (
            Some((
                part @ (ResumePart::Goal
                | ResumePart::State
                | ResumePart::Next
                | ResumePart::ReadFirst),
                value,
            )),
            None,
        ) => (part, value),
        _ => return None,
    };
    (!value.trim().is_empty()).then(|| (part, value.trim().to_owned()))
}
