//! The tools that record.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::tool::Tool;
use crate::app::{App, Fresh};
use crate::error::{Error, Result};
use crate::items::wording::gist;
use crate::model::{Answer, Confidence, Draft, Item, SweepDocument, Time};
use crate::project::disk;
use crate::text::{clip, counted};
use crate::workspace::Workspace;
use crate::{gate, questions, sweep};

/// Save what matters in this conversation before a compaction or a stop. First call it with `begin`
/// to see what is already recorded; then send what is new, as these fields or as `lines`. Every
/// field is optional. Invent nothing.
#[derive(Deserialize, JsonSchema)]
pub struct Sweep {
    /// Only start a sweep, with an optional `goal`
    #[serde(default)]
    begin: bool,
    /// Instead of the other fields: lines like `decision: TEXT`, each over its indented `why: TEXT`
    #[serde(default)]
    lines: String,
    #[serde(flatten)]
    #[schemars(with = "SweepDocument")]
    document: Map<String, Value>,
}

impl Tool for Sweep {
    const NAME: &str = "sweep";
    const IS_READ_ONLY: bool = false;

    fn run(self, app: &mut App) -> Result<String> {
        let mut document = parse(&Value::Object(self.document).to_string())?;
        if !self.lines.trim().is_empty() {
            if document != SweepDocument::default() {
                return Err(Error::input("the sweep has both `lines` and other fields")
                    .hint("send all of it one way or the other"));
            }
            document = parse(&self.lines)?;
        }
        if !self.begin {
            return Ok(sweep::record(app, &document)?.render());
        }
        let goal = std::mem::take(&mut document.handoff.goal);
        if document != SweepDocument::default() {
            return Err(Error::input("`begin` records nothing")
                .hint("send the sweep again without `begin`"));
        }
        Ok(sweep::begin(app, &goal)?.render())
    }
}

fn parse(text: &str) -> Result<SweepDocument> {
    sweep::document::parse(&disk::read_document(text.as_bytes(), "the sweep")?)
}

/// Record one item now, such as a constraint that the person has just stated, with their words as
/// `quote`. `text` is one sentence that stands on its own. Give a rule `before` for a call that you
/// could put right yourself, or `ask` for one that cannot be undone. `failed` needs `why`, and
/// `worked` needs `evidence`.
#[derive(Deserialize, JsonSchema)]
pub struct Add {
    /// For a rule that the person wants in all their projects. It must keep to the words of `quote`
    #[serde(default)]
    global: bool,
    #[serde(flatten)]
    #[schemars(with = "Draft")]
    item: Map<String, Value>,
}

impl Tool for Add {
    const NAME: &str = "add";
    const IS_READ_ONLY: bool = false;

    fn run(self, app: &mut App) -> Result<String> {
        let (document, faults) =
            sweep::document::salvage(&json!({ "items": self.item }).to_string());
        let ([draft], []) = (&document.items[..], &faults[..]) else {
            let faults: Vec<_> = faults
                .iter()
                .map(|fault| fault.trim_start_matches("items").trim_start_matches(['.', ':', ' ']))
                .collect();
            return Err(Error::input(faults.join("\n"))
                .hint("nothing was recorded; mend this and call again"));
        };
        let added = if self.global {
            gate::add_global(app, draft, false)?
        } else {
            let speaker = gate::speaker_of(app, draft, false)?;
            app.write(&draft.supersedes, |writer| gate::add(writer, draft, &speaker))?
        };
        Ok(line(added.stated.effect.verb(), &added.stated.item) + &added.remarks)
    }
}

/// List the questions that wait for the person. Record an answer or drop a question only when they
/// have said so.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Questions {
    answered: Vec<Answer>,
    /// Ids of questions that no longer matter
    drop: Vec<String>,
    /// Also those passed over, snoozed or closed
    all: bool,
}

impl Tool for Questions {
    const NAME: &str = "questions";
    const IS_READ_ONLY: bool = false;

    fn run(self, app: &mut App) -> Result<String> {
        if self.answered.is_empty() && self.drop.is_empty() {
            return app.read(Fresh::EVERYTHING, |workspace| backlog(workspace, self.all));
        }
        // Each is a change of its own, so a fault in one has to say which went through.
        let mut done = String::new();
        let partly = |done: &str, error: Error| Error {
            message: format!("{done}{}", error.message),
            ..error
        };
        for Answer { id, answer } in self.answered {
            let ids = [id];
            let answered = app
                .write(&ids, |writer| questions::answer(writer, &ids, &answer, false))
                .map_err(|error| partly(&done, error))?;
            done.extend(answered.iter().map(|answered| line("Answered", &answered.question)));
        }
        let dropped = app
            .write(&self.drop, |writer| questions::drop(writer, &self.drop))
            .map_err(|error| partly(&done, error))?;
        done.extend(dropped.iter().map(|question| line("Dropped", question)));
        Ok(done)
    }
}

fn backlog(workspace: &Workspace, all: bool) -> Result<String> {
    const LISTED: usize = 25;
    let (backlog, now) = (questions::backlog(workspace, all)?, Time::now());
    let listed: Vec<_> = match all {
        true => backlog.items.iter().collect(),
        false => backlog.entries().iter().map(|entry| entry.item).collect(),
    };
    let mut text =
        if listed.is_empty() { "No open questions.\n".to_owned() } else { String::new() };
    for question in listed.iter().take(LISTED) {
        let doubt =
            if question.guess == Some(Confidence::Doubtful) { ", perhaps settled" } else { "" };
        let answer = question.answer.iter().map(|answer| format!(" → {}", clip(answer, 100)));
        text += &format!(
            "{} {}{doubt}, asked {}: {}{}\n",
            question.id,
            question.status,
            question.at.ago(now),
            gist(question, 300),
            answer.collect::<String>()
        );
    }
    if listed.len() > LISTED {
        text += &format!(
            "{} left out; `query` with kind `question` searches them.",
            counted(listed.len() - LISTED, "question")
        );
    }
    Ok(text)
}

fn line(verb: &str, item: &Item) -> String {
    format!("{verb} {} {}: {}\n", item.id, item.kind, clip(&item.text, 100))
}
