//! notepad.md, in our layout and in oh-my-claudecode's.

use super::outline::{self, Point, Section, key, unescaped};
use super::{Notes, dates, is_placeholder, is_pointer, labelled, take_field};
use crate::model::{Draft, Kind, Tier};

/// The headings of our layout, then those of oh-my-claudecode's, whose MANUAL is permanent.
const TIERS: [(&str, Tier); 6] = [
    ("priority notes", Tier::Priority),
    ("working notes", Tier::Working),
    ("scratch", Tier::Scratch),
    ("priority context", Tier::Priority),
    ("working memory", Tier::Working),
    ("manual", Tier::Priority),
];

fn tier_of(section: &Section) -> Option<Tier> {
    let key = key(section.title.split('(').next().unwrap_or_default());
    TIERS.iter().find(|(name, _)| *name == key).map(|&(_, tier)| tier)
}

fn is_title(section: &Section) -> bool {
    outline::opens_with(&section.key(), "notepad")
}

/// Any document can have one such heading, so it takes two, or one under the title.
pub fn recognises(sections: &[Section]) -> bool {
    let tiers = sections.iter().filter(|section| tier_of(section).is_some()).count();
    tiers + usize::from(sections.iter().any(is_title)) >= 2
}

pub fn read(sections: &[Section]) -> Notes {
    let mut notes = Notes::default();
    let start = sections.iter().position(|section| tier_of(section).is_some());
    let (preamble, rest) = sections.split_at(start.unwrap_or(sections.len()));
    for section in preamble {
        match section.level {
            0 if outline::is_bare_title(&section.body) => {}
            _ if section.level <= 1 || is_title(section) => {
                read_loose(&section.body, Tier::Working, &mut notes)
            }
            _ => read_entry(section, Tier::Working, &mut notes),
        }
    }
    let tier_level = rest.first().map_or(0, |section| section.level);
    let mut tier = Tier::Working;
    let mut open: Option<Section> = None;
    for section in rest {
        let next_tier = tier_of(section).filter(|_| section.level <= tier_level);
        if let Some(entry) = &mut open
            && next_tier.is_none()
            && continues(entry, section)
        {
            entry.absorb(section);
            continue;
        }
        open.take().inspect(|entry| read_entry(entry, tier, &mut notes));
        match next_tier {
            Some(next) => {
                tier = next;
                read_loose(&section.body, tier, &mut notes);
            }
            None => open = Some(section.clone()),
        }
    }
    open.inspect(|entry| read_entry(entry, tier, &mut notes));
    notes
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

/// Text under no entry's heading: a note for each item if it is a list, else one for all of it.
fn read_loose(body: &str, tier: Tier, notes: &mut Notes) {
    let points = outline::points(body);
    let is_list = points.iter().all(|point| matches!(point, Point::Item(_)));
    let texts = if is_list { points.iter().map(Point::text).collect() } else { vec![body.into()] };
    for source in texts.iter().filter(|text| !is_placeholder(text) && !is_pointer(text)) {
        let (kind, text) = labelled(source).unwrap_or((Kind::Note, source));
        notes.push(Draft { tier: Some(tier), ..Draft::new(kind, text) }, None, source);
    }
}

fn read_entry(entry: &Section, tier: Tier, notes: &mut Notes) {
    let (stamp, heading) = stamped(&entry.title);
    let at = stamp.as_ref().and_then(|dated| notes.time(dated));
    let (kind, heading) = labelled(heading).unwrap_or((Kind::Note, heading));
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
        (draft.details.title, draft.text) = (heading.to_owned(), prose);
    } else {
        (draft.text, draft.details.why) = (heading.to_owned(), prose);
    }
    notes.push(draft, at, &entry.markdown());
}

/// Moves lines such as `Reason: …` into the draft, and returns the others.
fn take_fields(body: &str, draft: &mut Draft) -> String {
    let prose = body.lines().filter(|line| !is_pointer(line) && !take_field(line, draft));
    prose.map(unescaped).collect::<Vec<_>>().join("\n").trim().to_owned()
}
