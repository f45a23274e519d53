//! The brief's section of questions that still wait for the person.

use std::collections::HashSet;

use super::layout::{Line, Section};
use super::{Occasion, Sources, WIDTH};
use crate::detect::{Statement, Summary, Verdict};
use crate::error::Result;
use crate::items::wording::gist;
use crate::model::{Confidence, Item};
use crate::questions;
use crate::text::clip;

/// More open questions than this are a backlog, not a reminder.
const LINES: usize = 3;

/// One message's questions share a line, since they are mostly one question put in several ways.
const PER_LINE: usize = 3;

pub fn section(sources: &Sources) -> Result<Section> {
    let kept = sources.kept();
    let mut open = Vec::new();
    for question in questions::for_brief(sources.workspace, sources.session())? {
        if !kept.has(question.id) && is_sure(sources, &question) && belongs(sources, &question)? {
            open.push(question);
        }
    }
    let (mut lines, mut shown, mut spare) = (Vec::new(), HashSet::new(), 0);
    for first in &open {
        if lines.len() < LINES && !shown.contains(&first.id) {
            let is_beside = |other: &&Item| {
                other.id == first.id
                    || (first.guess.is_some()
                        && first.message.is_some()
                        && other.message == first.message)
            };
            let group: Vec<_> = open.iter().filter(is_beside).take(PER_LINE).collect();
            shown.extend(group.iter().map(|question| question.id));
            lines.push(line(&group));
            spare = if is_current(sources, first)? { 0 } else { spare + 1 };
        }
    }
    Ok(Section {
        heading: "Asked, and still unanswered by the person".to_owned(),
        lines,
        spare,
        more: open.iter().filter(|question| !shown.contains(&question.id)).count(),
        command: "ledger questions",
        ..Section::default()
    })
}

/// A question that word rules found is not put as unanswered while they doubt it, or if a
/// summariser has since listed the open ones without it.
fn is_sure(sources: &Sources, question: &Item) -> bool {
    let lists_it = |block: &str| {
        Summary::new(block).question(&Statement::new(&question.text)).verdict == Verdict::Kept
    };
    match question.guess {
        None => true,
        Some(Confidence::Sure) => {
            let mut later = sources.blocks_after(question).peekable();
            later.peek().is_none() || later.any(lists_it)
        }
        Some(_) => false,
    }
}

/// Whether it was asked in this session, or in one that this carries on.
fn is_own(sources: &Sources, question: &Item) -> bool {
    question.session.is_some() && question.session.as_deref() == sources.session()
        || sources.holding.iter().any(|held| held.id == question.id)
}

/// Whether it is this session's, or was left on this branch by one that came before it. Another
/// session's guess is of use only to a context with no conversation of its own.
fn belongs(sources: &Sources, question: &Item) -> Result<bool> {
    if is_own(sources, question) {
        return Ok(true);
    }
    let is_here = question.branch.as_ref().is_none_or(|branch| sources.branches.contains(branch));
    let is_new = sources.request.occasion == Occasion::New;
    Ok(is_here
        && question.synced_from.is_none()
        && (is_new || (question.guess.is_none() && !sources.is_parallel(question)?)))
}

/// Whether it is from the work in hand, or from the last session. Older ones have been handed over
/// before, and the person has let them lie.
fn is_current(sources: &Sources, question: &Item) -> Result<bool> {
    let Some(asker) = question.session.as_deref().filter(|_| !question.pinned) else {
        return Ok(true);
    };
    let has_swept = sources.handoffs.iter().any(|sweep| sweep.origin.session == question.session);
    if has_swept || is_own(sources, question) {
        return Ok(true);
    }
    let asker = sources.workspace.ledger.session(asker)?;
    Ok(asker.zip(sources.unswept.as_ref()).is_some_and(|(asker, last)| asker.last_at >= last.at))
}

fn line(group: &[&Item]) -> Line {
    // Beside one another the questions need no more context.
    let text = |question: &Item| match group {
        [_] => gist(question, WIDTH),
        _ => clip(&question.text, WIDTH),
    };
    let parts = group.iter().map(|question| format!("{} [{}]", text(question), question.id));
    Line { text: parts.collect::<Vec<_>>().join(" "), ids: group.iter().map(|q| q.id).collect() }
}
