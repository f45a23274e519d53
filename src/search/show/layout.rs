//! One thing in full, with its history.

use serde::Serialize;

use super::story::Story;
use crate::model::search::{ItemHit, Said};
use crate::model::{By, Form, Handoff, Id, Item, Status, Time, Via};
use crate::search::look::{Look, fields, paint, short, spoken, status_label};
use crate::sweep::receipt::Receipt;
use crate::text::search::Terms;
use crate::text::{clip, inert, inline};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    Item {
        #[serde(flatten)]
        hit: Box<ItemHit>,
        /// Every item linked to it by supersession, itself included, oldest first.
        chain: Vec<Item>,
        history: Vec<Step>,
        exchange: Vec<Said>,
    },
    Message {
        #[serde(flatten)]
        said: Said,
        /// The messages around it, itself included.
        exchange: Vec<Said>,
    },
    Event {
        #[serde(flatten)]
        event: Event,
    },
    Session(Box<Story>),
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Sweep {
        #[serde(serialize_with = "Id::short")]
        id: Id,
        at: Time,
        session: Option<String>,
        handoff: Box<Handoff>,
        closed: Option<String>,
        receipt: Box<Receipt>,
    },
    Compaction {
        #[serde(serialize_with = "Id::short")]
        id: Id,
        at: Time,
        session: String,
        line: Option<u64>,
        trigger: Option<String>,
        tokens_before: Option<u64>,
        summary: Option<String>,
    },
}

/// One statement of an item, or one change of its status.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Step {
    Stated {
        at: Time,
        via: Via,
        by: By,
        session: Option<String>,
        branch: Option<String>,
        author: Option<String>,
        why: String,
        /// Whether the person gave its reasons, whoever `by` names.
        #[serde(skip)]
        reasons_by_person: bool,
        #[serde(skip_serializing_if = "String::is_empty")]
        source: String,
    },
    Marked {
        at: Time,
        status: Status,
        answer: Option<String>,
    },
}

impl Step {
    pub fn at(&self) -> Time {
        let (Self::Stated { at, .. } | Self::Marked { at, .. }) = self;
        *at
    }

    /// Leaves out a reason that is the same as `current`.
    fn line(&self, current: &str) -> String {
        let told = match self {
            Self::Stated { via: Via::Pin, .. } => "pinned or unpinned".to_owned(),
            Self::Stated {
                via,
                by,
                session,
                branch,
                author,
                why,
                reasons_by_person,
                source,
                ..
            } => {
                let mut parts = vec![match (via, by) {
                    _ if !source.is_empty() => format!("imported from {source}"),
                    (Via::Hand, By::Agent) if *reasons_by_person => {
                        "reason edited by the person".to_owned()
                    }
                    _ => format!("stated by the {by}, via {via}"),
                }];
                parts.extend(place(session.as_deref(), branch.as_deref(), None));
                parts.extend(author.clone());
                let why = Some(why).filter(|why| !why.is_empty() && *why != current);
                parts.extend(why.map(|why| format!("why: {why}")));
                parts.join(", ")
            }
            Self::Marked { status, answer: Some(answer), .. } => format!("{status}: {answer}"),
            Self::Marked { status, .. } => format!("marked {status}"),
        };
        format!("  {} {}\n", self.at().minute(), inline(&told))
    }
}

impl Shown {
    pub fn render(&self, look: &Look) -> String {
        match self {
            Self::Session(story) => story.render(look),
            Self::Item { hit, chain, history, exchange } => {
                let item = &hit.item;
                let about = [item.tier.to_string(), by(item)];
                let mut text = head(look, item.id, &status_label(item), item.at, about.into())
                    + &indented(&item.text);
                for (name, value) in fields(item) {
                    text += &indented(&format!("{name}: {value}"));
                }
                let steps = history.iter().map(|step| step.line(&item.details.why));
                text + &section(look, "Chain, oldest first", &links(look, chain))
                    + &section(look, "History", &steps.collect::<String>())
                    + &section(look, "Exchange", &conversation(look, exchange, item.message))
            }
            Self::Message { said, exchange } => {
                let about = place(Some(&said.session), said.branch.as_deref(), said.line);
                head(look, said.id, said.kind.into(), said.at, about)
                    + "\n"
                    + &conversation(look, exchange, Some(said.id))
            }
            Self::Event { event: Event::Sweep { id, at, session, closed, receipt, .. } } => {
                let body = closed.as_ref().map_or_else(
                    || receipt.render(),
                    |closed| indented(&format!("Closed: {closed}")),
                );
                head(look, *id, "sweep", *at, place(session.as_deref(), None, None)) + "\n" + &body
            }
            Self::Event {
                event: Event::Compaction { id, at, session, line, trigger, tokens_before, summary },
            } => {
                let mut about = place(Some(session), None, *line);
                about.extend(trigger.clone());
                about.extend(tokens_before.map(|tokens| format!("at {tokens} tokens")));
                let summary =
                    summary.as_deref().unwrap_or("The client keeps this summary encrypted.");
                let next = paint(look.faint, format!("`ledger audit {id}` shows what it dropped."));
                format!(
                    "{}\n{}\n{next}",
                    head(look, *id, "compaction", *at, about),
                    indented(summary)
                )
            }
        }
    }
}

fn by(item: &Item) -> String {
    match item.synced_from.as_deref().or(item.origin_file()) {
        Some(author) => format!("from {author}"),
        None => format!("by the {}", item.by),
    }
}

fn head(look: &Look, id: Id, label: &str, at: Time, about: Vec<String>) -> String {
    let about = inline(&[vec![at.minute()], about].concat().join(", "));
    format!("{} {} {}\n", paint(look.id, id), paint(look.strong, label), paint(look.faint, about))
}

fn place(session: Option<&str>, branch: Option<&str>, line: Option<u64>) -> Vec<String> {
    let parts = [
        session.map(|session| format!("session {}", short(session))),
        branch.map(|branch| format!("on {branch}")),
        line.map(|line| format!("line {line}")),
    ];
    parts.into_iter().flatten().collect()
}

fn section(look: &Look, title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n{}\n{body}", paint(look.strong, title)) }
}

/// Someone's text, set in so that none of its lines can pass for one of ours.
fn indented(text: &str) -> String {
    inert(text).lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

fn links(look: &Look, chain: &[Item]) -> String {
    let line = |item: &Item| look.item(&item.clone().into(), &Terms::default());
    let mut text: String = chain.iter().map(line).collect();
    let live = chain.iter().filter(|item| item.standing.applies());
    let live: Vec<_> = live.map(|item| item.id.to_string()).collect();
    if live.len() > 1 {
        text += &format!(
            "{} are live at once, and supersede the same item. If they conflict, `ledger delete` the wrong one.\n",
            live.join(" and ")
        );
    }
    text
}

/// The chosen message whole, and a few lines' worth of each of its neighbours.
fn conversation(look: &Look, exchange: &[Said], chosen: Option<Id>) -> String {
    const NEIGHBOUR_CHARS: usize = 400;
    let message = |said: &Said| {
        let role = if said.form == Form::Plan { "approved plan" } else { said.kind.into() };
        let (text, role) =
            (spoken(said, None), [role, if said.undone { " (undone)" } else { "" }].concat());
        let (style, text) = match Some(said.id) == chosen {
            true => (look.strong, text),
            false => (look.faint, clip(&text, NEIGHBOUR_CHARS)),
        };
        format!("{} {}\n{}", paint(look.id, said.id), paint(style, role), indented(&text))
    };
    exchange.iter().map(message).collect()
}
