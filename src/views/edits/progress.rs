//! Edits to the lines of RESUME.md that are not items: goal, state, next step, tests and reading.

use super::reworded::uncut;
use crate::items::remarks::without_tags;
use crate::items::wording::joined;
use crate::model::{Handoff, Reading};
use crate::views::notes::{outline, struck};
use crate::views::resume::read::{self, ResumePart};

/// A line that gives a part of the handoff. Its value is empty if it was struck through.
#[derive(Debug, PartialEq)]
pub struct Progress {
    pub line: usize,
    part: ResumePart,
    value: String,
}

/// The lines of a RESUME.md that give a part of its handoff.
pub fn find(lines: &[&str]) -> Vec<Progress> {
    let (mut found, mut under) = (Vec::new(), None);
    for (number, line) in lines.iter().map(|line| without_tags(line)).enumerate() {
        let unmarked =
            if struck::split(&line).is_some() { line.replace("~~", "") } else { line.to_string() };
        under = read::opening(&unmarked, false).map(|(part, _)| part).or(under);
        let Some((part, _)) = read::progress(&unmarked, under) else { continue };
        let value = read::progress(&struck::left(&line), under).map(|(_, value)| value);
        found.push(Progress { line: number, part, value: value.unwrap_or_default() });
    }
    found
}

/// The handoff with the `typed` lines in it. `unchanged` are the lines that we wrote, and `is_there`
/// says whether the file still has one of those.
pub fn applied(
    mut handoff: Handoff,
    typed: &[Progress],
    unchanged: &[&str],
    is_there: impl Fn(&str) -> bool,
) -> Handoff {
    let shown = find(unchanged);
    let shown = |part| shown.iter().filter(move |line| line.part == part);
    let typed = |part| typed.iter().filter(move |line| line.part == part).map(|line| &*line.value);
    let edited = |part| {
        let all = typed(part).map(str::to_owned).reduce(|mut all, value| {
            outline::append(&mut all, &value);
            all
        });
        Some((all?, shown(part).next().map_or("", |line| &line.value)))
    };
    if let Some((state, shown)) = edited(ResumePart::State) {
        // The state line also shows the remaining steps. Unless that part was edited, they stay a
        // list.
        let added = shown.strip_prefix(&joined(&[handoff.state.clone()], ""));
        let own = added.filter(|added| added.len() > 1).and_then(|added| state.strip_suffix(added));
        handoff.remaining.retain(|step| own.is_some() || state.contains(step));
        handoff.state = uncut(own.unwrap_or(&state), shown, &handoff.state);
    }
    let Handoff { goal, next, tests, read_first, .. } = &mut handoff;
    for (part, field) in
        [(ResumePart::Goal, goal), (ResumePart::Next, next), (ResumePart::Tests, tests)]
    {
        if let Some((value, shown)) = edited(part) {
            *field = uncut(&value, shown, field);
        }
    }
    // The readings are shown in their order. A typed one takes the place of one that has gone.
    let places = shown(ResumePart::ReadFirst).zip(0..read_first.len());
    let mut gone: Vec<_> = places.filter(|(shown, _)| !is_there(unchanged[shown.line])).collect();
    for value in typed(ResumePart::ReadFirst) {
        let path = read::reading(value).path;
        let same = gone.iter().position(|(_, at)| read_first[*at].path == path);
        if gone.is_empty() {
            read_first.push(read::reading(value));
        } else {
            let (shown, at) = gone.remove(same.unwrap_or(0));
            let Reading { path, why } = &read_first[at];
            read_first[at] = read::reading(&uncut(value, &shown.value, &format!("{path} - {why}")));
        }
    }
    read_first.retain(|reading| !reading.path.is_empty());
    handoff
}
