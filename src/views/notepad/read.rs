//! notepad.md, in our layout and in oh-my-claudecode's.

use super::layout::FILES_HEADING;
use crate::items::remarks::is_remark;
use crate::model::{Draft, FileNote, Kind, Tier};
use crate::text::inline;
use crate::views::notes::outline::{self, Point, Section, key};
use crate::views::notes::{
    Notes, dates, is_placeholder, labelled, one_line, take_field, unescaped,
};

/// The headings of our layout, then those of oh-my-claudecode's, whose MANUAL is permanent.
const TIERS: [(&str, Tier); 6] = [
    ("priority notes", Tier::Priority),
    ("working notes", Tier::Working),
    ("scratch", Tier::Scratch),
    ("priority context", Tier::Priority),
    ("working memory", Tier::Working),
    ("manual", Tier::Priority),
];

pub fn tier_named(heading: &str) -> Option<Tier> {
    let key = key(heading.split('(').next().unwrap_or_default());
    TIERS.iter().find(|(name, _)| *name == key).map(|&(_, tier)| tier)
}

fn is_title(section: &Section) -> bool {
    outline::opens_with(&section.key(), "notepad")
}

/// Any document can have one such heading, so it takes two, or one under the title.
pub fn recognises(sections: &[Section]) -> bool {
    let tiers = sections.iter().filter(|section| tier_named(&section.title).is_some()).count();
    tiers + usize::from(sections.iter().any(is_title)) >= 2
}

pub fn read(sections: &[Section]) -> Notes {
    let mut notes = Notes::default();
    let level =
        sections.iter().find(|section| tier_named(&section.title).is_some()).map(|s| s.level);
    let tier_of =
        |section: &Section| tier_named(&section.title).filter(|_| Some(section.level) <= level);
    let is_top =
        |section: &Section| tier_of(section).is_some() || section.level == 1 && is_title(section);
    for group in sections.chunk_by(|_, next| !is_top(next)) {
        let is_bare_title = group[0].level == 0 && outline::is_bare_title(&group[0].body);
        let is_layout = is_bare_title && group[1..].iter().all(|section| section.body.is_empty());
        if !is_layout {
            read_tier(group, tier_of(&group[0]).unwrap_or(Tier::Working), Kind::Note, &mut notes);
        }
    }
    notes
}

/// Reads a tier's own section and those that follow. Loose text with no label is of `kind`.
pub fn read_tier(sections: &[Section], tier: Tier, kind: Kind, notes: &mut Notes) {
    let [own, rest @ ..] = sections else { return };
    read_loose(&own.body, tier, kind, notes);
    let mut rest = rest.iter().peekable();
    while let Some(mut entry) = rest.next().cloned() {
        while let Some(next) = rest.next_if(|next| continues(&entry, next)) {
            entry.absorb(next);
        }
        read_entry(&entry, tier, notes);
    }
}

/// A heading line without its marks and timestamp.
pub fn heading_words(line: &str) -> &str {
    stamped(line.trim_start_matches('#').trim()).1
}

/// Under a bare timestamp, headings of any level are part of the entry, until the next timestamp.
fn continues(entry: &Section, next: &Section) -> bool {
    let is_bare = matches!(stamped(&entry.title), (Some(_), ""));
    stamped(&next.title).0.is_none() && (is_bare || next.level > entry.level.max(3))
}

/// The timestamp that opens a heading, and the words after it.
fn stamped(heading: &str) -> (Option<dates::Dated<'_>>, &str) {
    match dates::find(heading).filter(|dated| key(dated.before).is_empty()) {
        Some(dated) => {
            let words = dated.after.trim_start_matches([']', ')', ':', '-', '–', '—', ' ']);
            (Some(dated), words)
        }
        None => (None, heading),
    }
}

/// Text under no entry's heading: an item for each point of a list, else one for all of it.
fn read_loose(body: &str, tier: Tier, kind: Kind, notes: &mut Notes) {
    let body = body.lines().filter(|line| !is_remark(line)).collect::<Vec<_>>().join("\n");
    let points = outline::points(&body);
    let lines = || body.lines().filter(|line| !line.is_empty());
    let texts = if points.iter().all(|point| matches!(point, Point::Item(_))) {
        points.iter().map(Point::text).collect()
    } else if lines().all(|line| labelled(line).is_some()) {
        lines().map(str::to_owned).collect()
    } else {
        vec![body.trim().to_owned()]
    };
    for source in texts.iter().filter(|text| !is_placeholder(text)) {
        let (first, rest) = source.split_once('\n').unwrap_or((source, ""));
        let mut draft = Draft { tier: Some(tier), ..one_line(kind, first) };
        let prose = take_fields(rest, &mut draft);
        if !prose.is_empty() {
            draft.text.extend(["\n", &prose]);
        }
        notes.push(draft, None, source);
    }
}

fn read_entry(entry: &Section, tier: Tier, notes: &mut Notes) {
    let (stamp, heading) = stamped(&entry.title);
    let at = stamp.as_ref().and_then(|dated| notes.time(dated));
    if heading == FILES_HEADING {
        return read_files(&entry.body, tier, notes);
    }
    // In `2026-12-31 code freeze`, the date is part of what is said.
    let is_stamp = heading.is_empty() || entry.title.starts_with('[');
    let unlabelled = if is_stamp { heading } else { &entry.title };
    let (kind, heading) = labelled(heading).unwrap_or((Kind::Note, unlabelled));
    let mut draft = Draft { kind, tier: Some(tier), ..Draft::default() };
    if heading.is_empty() {
        draft.text.clone_from(&entry.body);
        return notes.push(draft, at, &entry.markdown());
    }
    let prose = take_fields(&entry.body, &mut draft);
    // A heading is the statement and the prose its reason, unless the heading only names a subject.
    let names_subject = !draft.details.why.is_empty()
        || kind == Kind::Note
        || (kind == Kind::Question && !heading.contains('?') && prose.contains('?'))
        || heading.ends_with('…');
    if prose.is_empty() {
        draft.text = heading.to_owned();
    } else if names_subject {
        // A heading that is only the start of the text is no title of its own.
        let is_start =
            heading.strip_suffix('…').is_some_and(|start| inline(&prose).starts_with(start));
        draft.details.title = if is_start { String::new() } else { heading.to_owned() };
        draft.text = prose;
    } else {
        (draft.text, draft.details.why) = (heading.to_owned(), prose);
    }
    notes.push(draft, at, &entry.markdown());
}

/// Reads the note on each file. Its git status is ignored, since that is out of date.
fn read_files(body: &str, tier: Tier, notes: &mut Notes) {
    let (files, others): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.starts_with("- "));
    for (path, rest) in files.iter().filter_map(|line| line["- ".len()..].split_once(" - ")) {
        let note =
            rest.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map_or(rest, |it| it.0);
        notes.handoff.files.push(FileNote {
            path: path.into(),
            note: note.into(),
            ..FileNote::default()
        });
    }
    read_loose(&others.join("\n"), tier, Kind::Note, notes);
}

/// Moves lines such as `Reason: …` into the draft, and returns the others.
fn take_fields(body: &str, draft: &mut Draft) -> String {
    let prose = body.lines().filter(|line| !take_field(line, draft));
    prose.map(unescaped).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}
