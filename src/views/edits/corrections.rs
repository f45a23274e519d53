//! Finds the lines that someone rewrote, and the questions that they answered, in a generated file.
//!
//! A typed line is a correction if it takes the place of a generated line and resembles it. A line
//! that is only missing changes nothing, since the file may be an editor's old copy.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::reworded::{self, Correction};
use crate::model::{Draft, Id, Item, Kind};
use crate::text::inline;
use crate::text::words::{likeness, words};
use crate::views::notes::{labelled, struck, take_field};
use crate::views::resume;

/// The share of their words that a line and its correction have in common, at the least.
pub const LIKENESS: f64 = 0.3;

/// How many new lines in one place are compared with each line that was removed there.
const COMPARED: usize = 50;

/// A line of ours that gives an item's text, or its title.
pub struct Shown<'a> {
    pub item: Item,
    pub line: &'a str,
    pub is_title: bool,
    /// Where in the line the words are. They may be cut short.
    pub span: Range<usize>,
}

impl<'a> Shown<'a> {
    pub fn in_resume(lines: &[&'a str], items: &[Item]) -> Vec<Self> {
        let showing = |line: &&'a str| {
            let all = items.iter().filter_map(|item| Self::find(item, line, false));
            all.max_by_key(|shown| shown.span.len())
        };
        lines.iter().filter(|line| line.starts_with("- ")).filter_map(showing).collect()
    }

    pub fn in_notepad<'i>(
        lines: &[&'a str],
        item_at: impl Fn(&str) -> Option<&'i Item>,
    ) -> Vec<Self> {
        let mut shown = Vec::new();
        for (at, heading) in lines.iter().enumerate() {
            let Some(item) = item_at(heading) else { continue };
            shown.extend(Self::find(item, heading, !item.details.title.is_empty()));
            let below = lines.get(at + 1).filter(|line| !line.starts_with('#'));
            shown.extend(below.and_then(|line| Self::find(item, line, false)));
        }
        shown
    }

    /// The words open the line, or follow its bullet, timestamp or label.
    fn find(item: &Item, line: &'a str, is_title: bool) -> Option<Self> {
        let whole = inline(if is_title { item.title() } else { &item.text });
        let marks = ["- ", ": ", "] ", "\\"].into_iter();
        let starts = marks.flat_map(|mark| line.match_indices(mark).map(|(at, it)| at + it.len()));
        let span = std::iter::once(0).chain(starts).find_map(|start| {
            let same = line[start..].chars().zip(whole.chars()).take_while(|(a, b)| a == b);
            let length: usize = same.map(|(c, _)| c.len_utf8()).sum();
            let (rest, left) = (&line[start + length..], &whole[length..]);
            match rest.starts_with('…') && length > 0 {
                true => Some(start..start + length + '…'.len_utf8()),
                false => (["", "."].contains(&left)
                    && (rest.is_empty() || rest.starts_with(" (") || rest.starts_with(" [")))
                .then_some(start..start + length),
            }
        })?;
        Some(Self { item: item.clone(), line, is_title, span })
    }

    /// What is left of a typed line and what was struck from it, unless the tildes are the item's.
    pub fn struck_from(&self, typed: &str) -> Option<(String, String)> {
        struck::split(typed).filter(|_| !self.line.contains("~~"))
    }

    /// How much `typed` looks like this line rewritten, if enough.
    fn likeness(&self, typed: &str) -> Option<f64> {
        let unmarked = self.struck_from(typed).map(|_| typed.replace("~~", ""));
        let typed = unmarked.as_deref().unwrap_or(typed);
        let form = |line: &str| (line.starts_with('#'), line.starts_with("- "));
        let is_field = take_field(typed, &mut Draft::default());
        let head = &self.line[..self.span.start];
        let said = |line: &str| words(reworded::without_head(line, head).1).into_iter().collect();
        let stamp = head.split_inclusive(']').next().filter(|stamp| stamp.ends_with(']'));
        let is_surely_it = typed.starts_with(&self.line[..self.span.end])
            || stamp.is_some_and(|stamp| typed.starts_with(stamp))
            || typed.contains(&format!("[{}]", self.item.id));
        let likeness = likeness(&said(self.line), &said(typed)) + f64::from(u8::from(is_surely_it));
        (form(self.line) == form(typed) && !is_field && likeness >= LIKENESS).then_some(likeness)
    }
}

/// Returns the text with its corrections undone and its answers removed, and those corrections.
pub fn take<'a>(
    text: &'a str,
    unchanged: &[&'a str],
    shown: &[Shown<'a>],
    is_ours: impl Fn(&str) -> bool,
) -> (String, BTreeMap<Id, Correction>) {
    let mut lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let mut corrections = BTreeMap::<_, Correction>::new();
    for (at, shown) in rewritten(&lines, unchanged, shown, &is_ours) {
        corrections.entry(shown.item.id).or_default().read(shown, lines[at]);
        lines[at] = shown.line;
    }
    for shown in shown.iter().filter(|shown| shown.item.kind == Kind::Question) {
        let Some(at) = lines.iter().position(|line| *line == shown.line) else { continue };
        for place in answer_below(&lines, at, &is_ours) {
            corrections.entry(shown.item.id).or_default().answer(std::mem::take(&mut lines[place]));
        }
    }
    (lines.join("\n"), corrections)
}

/// Pairs each typed line, by its number, with the generated line that it corrects, best matches
/// first.
fn rewritten<'s, 'a>(
    lines: &[&str],
    unchanged: &[&str],
    shown: &'s [Shown<'a>],
    is_ours: impl Fn(&str) -> bool,
) -> BTreeMap<usize, &'s Shown<'a>> {
    // A position is identified by the last unchanged line above it.
    let mut untouched: HashSet<_> = unchanged.iter().copied().collect();
    untouched =
        lines.iter().filter(|it| !it.is_empty() && untouched.contains(*it)).copied().collect();
    let (mut typed, mut above) = (HashMap::<_, Vec<_>>::new(), "");
    for (at, &line) in lines.iter().enumerate() {
        if untouched.contains(line) {
            above = line;
        } else if !line.is_empty() && !is_ours(line) {
            typed.entry(above).or_default().push(at);
        }
    }
    let (mut pairs, mut above) = (Vec::new(), "");
    for &line in unchanged {
        if untouched.contains(line) {
            above = line;
        } else if let Some(gone) = shown.iter().find(|shown| shown.line == line) {
            let here = typed.get(above).into_iter().flatten().take(COMPARED);
            pairs.extend(here.filter_map(|&at| Some((gone.likeness(lines[at])?, at, gone))));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut found, mut paired) = (BTreeMap::new(), HashSet::new());
    for (_, at, gone) in pairs {
        if !found.contains_key(&at) && paired.insert(gone.line) {
            found.insert(at, gone);
        }
    }
    found
}

/// The typed lines under a question that are not something else: a field, an item or a question.
fn answer_below(lines: &[&str], question: usize, is_ours: impl Fn(&str) -> bool) -> Vec<usize> {
    let is_in_list = lines[question].starts_with("- ");
    let (mut answer, mut is_apart) = (Vec::new(), false);
    for (at, &line) in lines.iter().enumerate().skip(question + 1) {
        is_apart |= line.is_empty();
        let is_own = line.is_empty() || is_ours(line) || take_field(line, &mut Draft::default());
        let is_other = labelled(line).is_some()
            || resume::read::label(line).is_some()
            || line.ends_with(['?', '？'])
            || line.starts_with("<!--")
            || (line.starts_with("- ") || line.starts_with("* ")) && (is_in_list || is_apart);
        match (is_own, is_other) {
            _ if line.starts_with('#') => break,
            (true, _) if !is_in_list => {}
            (false, false) => answer.push(at),
            _ => break,
        }
    }
    answer
}
