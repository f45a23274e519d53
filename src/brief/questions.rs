//! The brief's section of questions that still wait for the person.

use std::collections::HashSet;

use super::layout::{Line, Section};
use super::{Occasion, Sources, WIDTH};
use crate::detect::{QuestionGist, is_plain_answer};
use crate::error::Result;
use crate::items::wording::gist;
use crate::model::{Confidence, Form, Guess, Item, Kind, Role, Time};
use crate::questions;
use crate::text::clip;
use crate::text::words::words;

/// More open questions than this are a backlog, not a reminder.
const LINES: usize = 3;

/// One message's questions share a line, since they are mostly one question put in several ways.
const PER_LINE: usize = 3;

/// A reply of up to this many words that follows a question is its answer, whatever it says.
const ANSWER_WORDS: usize = 12;

/// Enough of a doubtful answer to tell whether it is one.
const ANSWER_CHARS: usize = 100;

/// The open questions, and in any lines that they leave, those that may be.
pub fn sections(sources: &Sources) -> Result<[Section; 2]> {
    let open = open(sources)?;
    let lines = if sources.audit.is_some() {
        doubtful(sources, LINES - open.lines.len())?
    } else {
        Vec::new()
    };
    let heading = "Asked, and perhaps not settled by what the person then said".to_owned();
    Ok([open, Section { heading, lines, command: "ledger questions --all", more: 0 }])
}

/// The latest questions that word rules took for answered though no plain answer came. The
/// backlog can afford to be wrong about these; an agent that goes ahead without leave cannot.
fn doubtful(sources: &Sources, most: usize) -> Result<Vec<Line>> {
    let (kept, messages) = (sources.kept(), &sources.thread.messages);
    let next_prompt =
        |after: Time| messages.iter().find(|said| said.role == Role::Prompt && said.at > after);
    let guesses = sources.workspace.ledger.guesses_of(&sources.thread.session)?;
    let line = |(index, guess): (usize, &Guess)| {
        let (question, answer) = (&guess.identity.text, guess.answer.as_deref()?);
        let reply = next_prompt(guess.at).filter(|reply| Some(reply.at) == guess.ended_at);
        let is_direct = reply
            .is_some_and(|reply| reply.form == Form::Choice || words(answer).len() <= ANSWER_WORDS);
        let is_plain = is_plain_answer(answer) && !is_borrowed(guess, &guesses[index..]);
        let is_settled = is_direct || is_plain || kept.asks(question);
        let (id, then) = (guess.identity.id(), clip(answer, ANSWER_CHARS));
        let text = format!("{} [{id}] Then: \"{then}\"", clip(question, WIDTH));
        (!is_settled).then(|| Line { text, ids: vec![id] })
    };
    Ok(guesses.iter().enumerate().rev().filter_map(line).take(most).collect())
}

/// Whether its answer was given to a later question that asks something else. However plain that
/// "yes" was, the person may not have meant it for this one.
fn is_borrowed(guess: &Guess, later: &[Guess]) -> bool {
    let gist =
        |of: &Guess| QuestionGist::of(&of.identity.text, &of.details.why, &of.details.options);
    let between = later.iter().take_while(|other| Some(other.at) <= guess.ended_at);
    let lender = between.filter(|other| other.at > guess.at && other.ended_at == guess.ended_at);
    lender.last().is_some_and(|lender| !gist(guess).is_same(&gist(lender)))
}

fn open(sources: &Sources) -> Result<Section> {
    let kept = sources.kept();
    let mut open = Vec::new();
    for question in questions::for_brief(sources.workspace, sources.session())? {
        if !kept.has(question.id) && belongs(sources, &question)? {
            open.push(question);
        }
    }
    let counted = open.len();
    if sources.has_lost_the_conversation() {
        // An offer that was passed over takes a line that would otherwise stay empty.
        let is_offer = |item: &&Item| {
            item.kind == Kind::Question
                && item.guess == Some(Confidence::Minor)
                && !kept.has(item.id)
        };
        open.extend(sources.holding.iter().rev().filter(is_offer).cloned());
    }
    let (mut lines, mut shown) = (Vec::new(), HashSet::new());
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
        }
    }
    Ok(Section {
        heading: "Asked, and still unanswered by the person".to_owned(),
        lines,
        more: open[..counted].iter().filter(|question| !shown.contains(&question.id)).count(),
        command: "ledger questions",
    })
}

/// Whether it is this session's, or was left on this branch by one that came before it. Another
/// session's guess is of use only to a context with no conversation of its own.
fn belongs(sources: &Sources, question: &Item) -> Result<bool> {
    let is_own = question.session.is_some() && question.session.as_deref() == sources.session();
    if is_own || sources.holding.iter().any(|held| held.id == question.id) {
        return Ok(true);
    }
    let is_here =
        question.branch.is_none() || question.branch == sources.workspace.project.branch();
    let is_new = *sources.occasion == Occasion::New;
    Ok(is_here
        && question.synced_from.is_none()
        && (is_new || (question.guess.is_none() && !sources.is_parallel(question)?)))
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
