//! The brief's section of the person's own words, as the word rules found them.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Sources;
use super::layout::{Line, Section};
use crate::detect::points_back;
use crate::model::{Confidence, Item, Kind};
use crate::text::terms::subject_words;
use crate::text::{clip, length};

const QUOTE_CHARS: usize = 360;

/// A line takes this many sentences of one message, so that a long one can be cut short.
const QUOTES_PER_LINE: usize = 3;

/// The most characters spent on each degree of guess. A rule is limited by the budget alone, and
/// most remarks bind nothing.
const LEANING_CHARS: usize = 2_400;
const REMARK_CHARS: usize = 600;

/// The person's instructions that the context no longer has, and no summariser has taken down.
/// A remark goes with an instruction from the same message, which it usually explains.
pub fn section(sources: &Sources, least: Confidence) -> Section {
    let kept = sources.kept();
    let judged: HashMap<_, _> = sources.units().map(|unit| (unit.id, unit.guess)).collect();
    let quotes = sources.holding.iter().filter(|item| item.kind != Kind::Question);
    let quotes = quotes.filter(|item| !kept.has(item.id)).filter_map(|item| {
        // With an audit, what it has not judged was said since, and is still in the context.
        let confidence = if sources.audit.is_some() { *judged.get(&item.id)? } else { item.guess }?;
        let is_unread = sources.blocks_after(item).next().is_none();
        (confidence >= least && is_unread).then_some((confidence, item))
    });
    let quotes: Vec<_> = quotes.collect();
    let messages = quotes.chunk_by(|(_, a), (_, b)| (a.message, a.at) == (b.message, b.at));
    let mut groups: Vec<_> = messages.rev().flat_map(|all| all.chunks(QUOTES_PER_LINE)).collect();
    groups.retain(|group| has_subject(group));
    groups.sort_by_key(|group| Reverse(surest(group)));

    let mut section = Section {
        heading: "The person said, earlier in this work".to_owned(),
        command: "ledger query --all --kind constraint",
        ..Section::default()
    };
    let (mut leaning_room, mut remark_room) = (LEANING_CHARS, REMARK_CHARS);
    for group in groups {
        let line = line(group);
        let take = |room: &mut usize| room.checked_sub(length(&line.text)).map(|left| *room = left);
        match surest(group) {
            Some(Confidence::Minor) => section.lines.extend(take(&mut remark_room).map(|()| line)),
            Some(Confidence::Doubtful) if take(&mut leaning_room).is_none() => {
                section.more += line.ids.len();
            }
            _ => section.lines.push(line),
        }
    }
    section
}

fn surest(group: &[(Confidence, &Item)]) -> Option<Confidence> {
    group.iter().map(|(confidence, _)| *confidence).max()
}

/// The less a quote sounds like a rule, the more it must say by itself to be worth a line.
fn has_subject(group: &[(Confidence, &Item)]) -> bool {
    let words: usize = group.iter().map(|(_, item)| subject_words(&item.text)).sum();
    let has_context = group.iter().any(|(_, item)| !item.details.why.is_empty());
    let points = usize::from(group.iter().any(|(_, item)| points_back(&item.text)));
    match surest(group) {
        Some(Confidence::Sure) => has_context || words > points,
        Some(Confidence::Doubtful) => has_context || words > points + 1,
        _ => words + usize::from(has_context) >= 4,
    }
}

fn line(group: &[(Confidence, &Item)]) -> Line {
    let mut parts = Vec::new();
    for run in group.chunk_by(|(_, a), (_, b)| a.details.why == b.details.why) {
        parts.extend(run.iter().map(|(_, item)| format!("\"{}\"", clip(&item.text, QUOTE_CHARS))));
        let why = &run[0].1.details.why;
        parts.extend((!why.is_empty()).then(|| format!("({why})")));
    }
    Line { text: parts.join(" "), ids: group.iter().map(|(_, item)| item.id).collect() }
}
