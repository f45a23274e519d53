//! Session files: eight sections that tell a fresh chat where a session left off.

use super::layout::{FilePart, GIT_LABEL, NOT_RUN};
use crate::items::remarks::is_remark;
use crate::model::{Draft, FileNote, Kind, Time};
use crate::views::notes::outline::{self, Point, Section, field, key, opens_with};
use crate::views::notes::{
    Notes, dates, is_placeholder, labelled, split_at_dash, split_id, take_field, unescaped, working,
};

/// The words that open each heading, as templates and their users spell them.
const HEADINGS: &[(FilePart, &[&str])] = &[
    (FilePart::Building, &["what we are building", "what we re building", "what we were building"]),
    (FilePart::Worked, &["what worked"]),
    (FilePart::Failed, &["what did not work", "what didn t work", "what failed"]),
    (FilePart::Untried, &["what has not been tried", "what hasn t been tried", "not tried yet"]),
    (FilePart::Files, &["current state of files", "files modified", "files changed"]),
    (FilePart::Decisions, &["decisions made", "key decisions"]),
    (FilePart::Open, &["blockers", "open questions"]),
    (FilePart::Next, &["exact next step", "exact next steps", "next step", "next steps"]),
    (FilePart::Setup, &["environment"]),
];

/// Other documents have two such headings by chance.
const LEAST_HEADINGS: usize = 3;

/// The words that bring in a point's evidence or reason.
const MARKERS: &[&str] =
    &["confirmed by:", "evidence:", "failed because", "reason:", "rationale:", "why:"];

fn part_of(section: &Section) -> Option<FilePart> {
    let key = section.key();
    let key = key.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let found = HEADINGS.iter().find(|(_, names)| names.iter().any(|name| opens_with(key, name)));
    found.map(|&(part, _)| part)
}

/// Many handoffs list decisions, blockers and next steps. A session file also has a "What …".
pub fn recognises(sections: &[Section]) -> bool {
    let found: Vec<_> = sections.iter().filter(|section| part_of(section).is_some()).collect();
    found.len() >= LEAST_HEADINGS && found.iter().any(|section| section.key().contains("what "))
}

/// When and where a session file was saved, as far as it says.
#[derive(Debug, Default)]
pub struct Header {
    pub at: Option<Time>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

impl Header {
    /// Nothing if the text is not a session file.
    pub fn read(text: &str, file_name: &str) -> Option<Self> {
        let sections = outline::sections(&outline::tidy(text));
        let preamble = || sections.iter().take_while(|section| part_of(section).is_none());
        let value = |name: &str| {
            let mut fields = preamble().flat_map(|section| section.body.lines()).filter_map(field);
            fields.find(|(label, _)| label == name).map(|(_, value)| value.replace('`', ""))
        };
        let mut notes = Notes::default();
        preamble().for_each(|section| read_preamble(section, &mut notes));
        recognises(&sections).then(|| Self {
            at: notes.at.or_else(|| dates::day_in(file_name)),
            project: value("project"),
            branch: value("branch"),
            commit: value("commit"),
        })
    }
}

pub fn read(sections: &[Section]) -> Notes {
    let mut notes = Notes::default();
    let start = sections.iter().position(|section| part_of(section).is_some()).unwrap_or(0);
    let (preamble, mut rest) = sections.split_at(start);
    preamble.iter().for_each(|section| read_preamble(section, &mut notes));
    let level = rest.first().map_or(0, |section| section.level);

    while let [head, tail @ ..] = rest {
        let is_under = |next: &&Section| {
            next.level > level && (part_of(head).is_some() || part_of(next).is_none())
        };
        let (subsections, after) = tail.split_at(tail.iter().take_while(is_under).count());
        read_part(head, subsections, &mut notes);
        rest = after;
    }
    notes
}

fn read_preamble(section: &Section, notes: &mut Notes) {
    let take_date = |text: &str, notes: &mut Notes| {
        let time = dates::find(text).and_then(|dated| notes.time(&dated));
        notes.at = time.or(notes.at);
    };
    take_date(&section.title, notes);
    let topic =
        field(&section.title).filter(|(label, value)| label == "session" && !dates::is_all(value));
    notes.remarks.extend(topic.map(|_| section.title.clone()));
    let mut stray = Vec::new();
    for line in section.body.lines() {
        let (label, value) = field(line).unwrap_or_default();
        match label.as_str() {
            "topic" => outline::append(&mut notes.handoff.goal, value),
            "date" | "started" | "last updated" => {
                take_date(value, notes);
                notes.remarks.extend((!dates::is_all(value)).then(|| line.replace("**", "")));
            }
            "project" | "branch" | "commit" => notes.remarks.push(line.replace("**", "")),
            _ => stray.push(line),
        }
    }
    let stray = stray.join("\n");
    if section.level > 0 || !outline::is_bare_title(&stray) {
        notes.keep(&stray);
    }
}

fn read_part(head: &Section, subsections: &[Section], notes: &mut Notes) {
    let mut whole = head.clone();
    subsections.iter().for_each(|section| whole.absorb(section));
    match part_of(head) {
        _ if whole.body.is_empty() => {}
        _ if is_placeholder(&whole.body) => {
            notes.remarks.push(format!("{}: {}", head.title, whole.body))
        }
        None => notes.keep(&whole.markdown()),
        Some(FilePart::Building) => read_building(&whole.body, notes),
        Some(FilePart::Next) => outline::append(&mut notes.handoff.next, unescaped(&whole.body)),
        Some(part) => {
            let mut points = outline::points(&head.body);
            points.extend(subsections.iter().flat_map(subsection_points));
            for point in &points {
                match point.text() {
                    text if is_placeholder(&text) => notes.remarks.push(text),
                    _ => read_point(part, point, notes),
                }
            }
        }
    }
}

/// Prose in other people's files. Ours label their lines, and list items that have no other place.
fn read_building(body: &str, notes: &mut Notes) {
    let mut prose = Vec::new();
    for line in body.lines() {
        match (line.strip_prefix("- "), line.split_once(": ")) {
            (Some(item), _) if split_id(item).1.is_some() => {
                read_point(FilePart::Building, &Point::Item(item.to_owned()), notes)
            }
            (_, Some(("Goal", goal))) => outline::append(&mut notes.handoff.goal, goal),
            (_, Some(("State", state))) => prose.push(state),
            _ => prose.push(line),
        }
    }
    outline::append(&mut notes.handoff.state, &outline::tidy(&prose.join("\n")));
}

/// A subheading either groups a list, or names one point that the text under it explains.
fn subsection_points(section: &Section) -> Vec<Point> {
    let points = outline::points(&section.body);
    let explains = |point: &Point| match point {
        Point::Item(text) => {
            split_at_marker(text).is_some_and(|(before, _)| key(before).is_empty())
        }
        Point::Row(_) => false,
        Point::Prose(_) => true,
    };
    if points.is_empty() || points.iter().any(explains) {
        let bare = split_at_marker(&section.body).filter(|(before, _)| key(before).is_empty());
        let body = bare.map_or(section.body.as_str(), |(_, reason)| reason);
        let cells = [&section.title, body].into_iter().filter(|cell| !cell.is_empty());
        return vec![Point::Row(cells.map(str::to_owned).collect())];
    }
    let grouped = |point: Point| match point {
        Point::Item(text) if !is_placeholder(&text) => {
            Point::Item(format!("{}: {text}", section.title))
        }
        other => other,
    };
    points.into_iter().map(grouped).collect()
}

fn read_point(part: FilePart, point: &Point, notes: &mut Notes) {
    let text = point.text();
    let (label, value) = field(&text).unwrap_or_default();
    let kind = match part {
        _ if label == "tests" && matches!(point, Point::Prose(_)) => {
            let result = if value == NOT_RUN { "" } else { value };
            return outline::append(&mut notes.handoff.tests, result);
        }
        // Git's status at the time is not worth recording.
        FilePart::Files if text.starts_with(GIT_LABEL) || is_remark(&text) => return,
        FilePart::Files => match point {
            Point::Row(cells) => return notes.handoff.files.push(file_note(cells)),
            _ => Kind::Note,
        },
        FilePart::Worked => Kind::Worked,
        FilePart::Failed => Kind::Failed,
        FilePart::Decisions => Kind::Decision,
        FilePart::Open if text.contains(['?', '？']) => Kind::Question,
        FilePart::Open => Kind::Blocker,
        FilePart::Setup => Kind::Setup,
        FilePart::Untried => Kind::Untried,
        FilePart::Building | FilePart::Next => Kind::Note,
    };
    let draft = generated(kind, &text).unwrap_or_else(|| match kind {
        Kind::Worked | Kind::Failed | Kind::Decision => explained(kind, point),
        _ => working(kind, &text),
    });
    notes.push(draft, None, &text);
}

/// A point as we write it: `**Kind: text** — field: value — field: value [id]`.
fn generated(kind: Kind, point: &str) -> Option<Draft> {
    let (point, Some(_)) = split_id(point) else { return None };
    let mut pieces = point.split(" — ");
    let mut statement = pieces.next()?.to_owned();
    let mut fields = Vec::new();
    // A dash that no field follows is part of someone's text.
    for piece in pieces {
        if statement.ends_with("**") && take_field(piece, &mut Draft::default()) {
            fields.push(piece.to_owned());
        } else {
            fields.last_mut().unwrap_or(&mut statement).extend([" — ", piece]);
        }
    }
    let text = statement.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
    let text = text.unwrap_or(&statement);
    let (kind, text) = labelled(text).unwrap_or((kind, text));
    let mut draft = Draft::new(kind, text);
    fields.iter().all(|field| take_field(field, &mut draft)).then_some(draft)
}

/// The status stays in the writer's own words, of which there are dozens.
fn file_note(cells: &[String]) -> FileNote {
    let cell = |index: usize| cells.get(index).map_or("", String::as_str);
    let status = cell(1).trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric());
    FileNote {
        path: cell(0).replace('`', ""),
        status: if status.is_empty() { cell(1) } else { status.trim_start() }.to_owned(),
        note: cells.get(2..).unwrap_or_default().join("; "),
    }
}

/// A point that states something and then gives its evidence or reason.
fn explained(kind: Kind, point: &Point) -> Draft {
    let text = point.text();
    let (statement, detail) = match point {
        Point::Row(cells) if cells.len() > 1 => (cells[0].as_str(), cells[1..].join("; ")),
        _ => {
            let (statement, detail) = split_statement(&text, kind).unwrap_or((&text, ""));
            (statement, detail.to_owned())
        }
    };
    let edge = |c: char| c.is_whitespace() || "—–-:,;".contains(c);
    let bare = statement.trim_end_matches(edge);
    let bare = bold(bare).filter(|(_, rest)| rest.is_empty()).map_or(bare, |(inside, _)| inside);
    let mut draft = working(kind, bare.trim_end_matches(':'));
    let detail = detail.trim().trim_start_matches(':').trim_start().to_owned();
    match kind {
        Kind::Worked => draft.details.evidence = detail,
        _ => draft.details.why = detail,
    }
    draft
}

fn split_statement(text: &str, kind: Kind) -> Option<(&str, &str)> {
    // Whatever the opening bold words hold, they are the statement or its start.
    let (inside, rest) = bold(text).unwrap_or(("", text));
    let at_colon = || {
        // `**Database:** Postgres` is a whole decision, with no reason.
        let is_label = inside.ends_with([':', '.']) || rest.starts_with(':');
        (is_label && !inside.is_empty() && kind != Kind::Decision).then_some(("", rest))
    };
    let (before, detail) =
        split_at_marker(rest).or_else(at_colon).or_else(|| split_at_dash(rest))?;
    let statement = &text[..text.len() - rest.len() + before.len()];
    (!key(statement).is_empty()).then_some((statement, detail))
}

/// The bold words that open a text, and what follows them.
fn bold(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix("**")?.split_once("**")
}

fn split_at_marker(text: &str) -> Option<(&str, &str)> {
    let lower = text.to_ascii_lowercase();
    let (start, marker) = MARKERS.iter().filter_map(|m| Some((lower.find(m)?, m))).min()?;
    let (before, after) = (&text[..start], &text[start + marker.len()..]);
    match before.strip_suffix("**") {
        Some(before) => Some((before, after.trim_start_matches([':', '*']))),
        None => Some((before, after)),
    }
}
