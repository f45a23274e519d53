//! What someone does with a question: answer, drop, snooze or reopen it.

use super::backlog::STALE_AFTER;
use crate::error::{Error, Result};
use crate::items;
use crate::items::record::{Statement, mark, mark_with};
use crate::model::{By, Draft, Id, Item, Kind, Status, Time, Via, limits};
use crate::text::terms::terms;
use crate::text::{clip, inline, length};
use crate::workspace::{Workspace, Writer};

/// An answer with fewer words about its subject ("yes, later") is no decision without its question.
const SELF_CONTAINED_WORDS: usize = 3;

/// The most answers that one prompt is told of; the rest wait for the next.
const TOLD_AT_ONCE: usize = 5;

pub struct Answered {
    pub question: Item,
    pub decision: Option<Item>,
}

/// Answers questions, and with `as_decision` also records each answer as a decision.
pub fn answer(
    writer: &Writer,
    ids: &[String],
    text: &str,
    as_decision: bool,
) -> Result<Vec<Answered>> {
    if let Some(word) = ids.iter().skip(1).find(|typed| Id::starting_with(typed).is_err()) {
        return Err(Error::input(format!("`{}` is not an id", clip(word, 40)))
            .hint("put the answer in quotes"));
    }
    if inline(text).is_empty() {
        return Err(Error::input("the answer is empty")
            .hint("`ledger questions drop ID` closes a question without one"));
    }
    if length(text) > limits::ITEM_CHARS {
        return Err(Error::input(format!("the answer is over {} characters", limits::ITEM_CHARS))
            .hint("keep it in a file and name that"));
    }
    each(writer, ids, |writer, before| {
        let question = mark_with(writer, &before, Status::Answered, text, None)?;
        // An agent that records an answer knows it, so only another session can need telling.
        let is_news = writer.session.is_none() || is_awaited_elsewhere(writer, &question)?;
        if is_news && (before.status, &before.answer) != (question.status, &question.answer) {
            writer.ledger.add_untold(question.id, Time::now())?;
        }
        let decision = if as_decision { decide(writer, &question, text)? } else { None };
        Ok(Answered { question, decision })
    })
}

pub fn drop(writer: &Writer, ids: &[String]) -> Result<Vec<Item>> {
    each(writer, ids, |writer, question| {
        if question.status != Status::Dropped && question.guess.is_none() {
            require_unended(&question)?;
        }
        mark(writer, &question, Status::Dropped)
    })
}

pub fn snooze(writer: &Writer, ids: &[String], until: Time) -> Result<Vec<Item>> {
    if until <= Time::now() {
        return Err(Error::input(format!("{} has passed", until.minute()))
            .hint("give a time to come, such as tomorrow or 2w"));
    }
    each(writer, ids, |writer, question| {
        require_unended(&question)?;
        mark_with(writer, &question, Status::Snoozed, "", Some(until))
    })
}

pub fn reopen(writer: &Writer, ids: &[String]) -> Result<Vec<Item>> {
    each(writer, ids, |writer, question| mark(writer, &question, Status::Open))
}

/// The answers given outside the conversation that the workspace's session should hear of.
///
/// An answer waits for the session that asked while that is live, and otherwise goes to the next.
pub fn untold_answers(workspace: &Workspace) -> Result<Vec<Item>> {
    let ledger = &workspace.ledger;
    let mut due = Vec::new();
    for question in ledger.untold(Time::now() + -STALE_AFTER)? {
        if due.len() < TOLD_AT_ONCE && !is_awaited_elsewhere(workspace, &question)? {
            due.push(question);
        }
    }

    Ok(due)
}

fn is_awaited_elsewhere(workspace: &Workspace, question: &Item) -> Result<bool> {
    let Some(asker) = question.session.as_ref().filter(|_| question.session != workspace.session)
    else {
        return Ok(false);
    };
    Ok(workspace.ledger.session(asker)?.is_some_and(|session| session.is_live(Time::now())))
}

fn decide(writer: &Writer, question: &Item, answer: &str) -> Result<Option<Item>> {
    let stands_alone = terms(answer).len() >= SELF_CONTAINED_WORDS;
    let (text, why) = if stands_alone {
        (answer.to_owned(), format!("Answers question {}: {}", question.id, question.text))
    } else {
        let answer = items::wording::answer_with_options(question, answer);
        (format!("{} → {answer}", question.text), format!("Answers question {}", question.id))
    };
    let mut draft = Draft { by: By::Person, ..Draft::new(Kind::Decision, text) };
    draft.details.why = why;
    let stated = Statement::new(writer, Via::Hand).record(writer, &draft)?;
    Ok(stated.map(|stated| stated.item))
}

/// Changes all of the named questions or, if one is at fault, none.
fn each<T>(
    writer: &Writer,
    ids: &[String],
    change: impl Fn(&Writer, Item) -> Result<T>,
) -> Result<Vec<T>> {
    items::change_each(writer, ids, |writer, item| {
        if item.kind != Kind::Question {
            return Err(Error::input(format!("{} is a {}, not a question", item.id, item.kind))
                .hint("`ledger questions` lists the open ones"));
        }
        change(writer, item)
    })
}

fn require_unended(question: &Item) -> Result<()> {
    if question.status.has_ended() {
        return Err(Error::input(format!("{} is already {}", question.id, question.status))
            .hint(format!("`ledger questions reopen {}` opens it again", question.id)));
    }
    Ok(())
}

/// Notes that an agent has heard these answers, so that each is given once.
pub fn mark_told(writer: &Writer, questions: &[Item]) -> Result<()> {
    questions.iter().try_for_each(|question| writer.ledger.remove_untold(question.id))
}
