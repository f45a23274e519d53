//! One session's story, in a screen: what was asked, decided and written, and what was left open.

use std::collections::HashMap;

use serde::Serialize;

use crate::capture::topic;
use crate::error::Result;
use crate::model::{Id, Item, Kind, Session, Time};
use crate::questions;
use crate::search::look::{Look, paint, status_label};
use crate::search::sessions::{self, Overview};
use crate::text::search::{Snippet, Terms};
use crate::text::{counted, inline};
use crate::workspace::Workspace;

/// How many lines each list gets. The JSON has them whole.
const REQUESTS: usize = 6;
const ITEMS: usize = 4;
const OPEN: usize = 3;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "session")]
pub struct Story {
    #[serde(flatten)]
    overview: Overview,
    requests: Vec<Request>,
    /// What was recorded in it, questions aside.
    recorded: Vec<Item>,
    /// The most written first.
    written: Vec<String>,
    #[serde(serialize_with = "Id::short_list")]
    compacted: Vec<Id>,
    /// Its questions that are still listed.
    open: Vec<Item>,
    next: Option<String>,
    reopen: Option<String>,
}

#[derive(Serialize)]
struct Request {
    #[serde(serialize_with = "Id::short")]
    id: Id,
    at: Time,
    text: String,
}

pub fn story(workspace: &Workspace, session: Session) -> Result<Story> {
    let ledger = &workspace.ledger;
    let overview = sessions::overview(workspace, session)?;
    let name = &overview.session;
    let thread = ledger.thread(name)?;
    let own = thread.messages.iter().filter(|message| message.session == *name);
    let requests = own.filter_map(|message| {
        Some(Request { id: message.id, at: message.at, text: topic::request(message)? })
    });
    let mut recorded = ledger.items_during(name)?;
    recorded.retain(|item| item.kind != Kind::Question);
    recorded.sort_by_key(|item| (item.status.has_ended(), item.kind.default_tier()));
    let mut writes = HashMap::<_, usize>::new();
    for write in thread.writes.iter().filter(|write| write.session == *name) {
        *writes.entry(&write.path).or_default() += 1;
    }
    let mut written: Vec<_> = writes.keys().map(|path| (*path).clone()).collect();
    written.sort_by_cached_key(|path| (std::cmp::Reverse(writes[path]), path.clone()));
    let sweep = ledger.last_sweep_of(name)?.filter(|sweep| sweep.closed.is_empty());
    Ok(Story {
        requests: requests.collect(),
        recorded,
        written,
        compacted: ledger.compactions_of(name)?.iter().map(|compaction| compaction.id).collect(),
        open: questions::of_session(workspace, name)?,
        next: sweep.map(|sweep| sweep.body.handoff.next).filter(|next| !next.is_empty()),
        reopen: overview.reopen(),
        overview,
    })
}

impl Story {
    pub fn render(&self, look: &Look) -> String {
        let Overview { topic, began, at, outcome, .. } = &self.overview;
        let fit = |text: &str, used: usize| {
            let room = look.width.saturating_sub(used).max(10);
            Snippet::new(text, &Terms::default(), room).marked(str::to_owned)
        };
        let entry = |id: Id, text: &str| format!("{} {}", paint(look.id, id), fit(text, LABEL + 9));
        let item = |item: &Item| entry(item.id, &format!("{}: {}", status_label(item), item.text));
        let sentence = |text: &str| Vec::from_iter((!text.is_empty()).then(|| fit(text, LABEL)));

        let id = self.overview.short_id();
        let until =
            if began.date() == at.date() { at.minute()[11..].to_owned() } else { at.minute() };
        let mut text = format!(
            "{} {}\n{}\n",
            paint(look.id, &id),
            paint(look.strong, fit(topic, id.len() + 1)),
            look.note(&format!("{} to {until}", began.minute()))
                + &look.note(&self.overview.about(look)),
        );
        let requests = self.requests.iter().map(|request| entry(request.id, &request.text));
        let questions = self.open.iter().map(|question| entry(question.id, &question.text));
        let compacted: Vec<_> = self.compacted.iter().map(Id::to_string).collect();
        let sections = [
            ("Asked", at_most(look, REQUESTS, requests.collect())),
            ("Recorded", at_most(look, ITEMS, self.recorded.iter().map(item).collect())),
            ("Wrote", sentence(&self.file_names())),
            ("Compacted", sentence(&compacted.join(", "))),
            ("Ended", sentence(outcome)),
            ("Next", sentence(self.next.as_deref().unwrap_or_default())),
            ("Open", at_most(look, OPEN, questions.collect())),
            ("Reopen", self.reopen.iter().map(|command| inline(command)).collect()),
        ];
        for (label, lines) in sections {
            for (place, line) in lines.iter().enumerate() {
                let label = format!("{:LABEL$}", if place == 0 { label } else { "" });
                text += &format!("{}{line}\n", paint(look.faint, label));
            }
        }
        text
    }

    /// Whole paths where they are few, and otherwise their number and names.
    fn file_names(&self) -> String {
        if self.written.len() <= 2 {
            return self.written.join(", ");
        }
        let names = self.written.iter().filter_map(|path| path.rsplit('/').next());
        format!("{}: {}", counted(self.written.len(), "file"), names.collect::<Vec<_>>().join(", "))
    }
}

/// The columns of a section's label.
const LABEL: usize = 10;

/// The first lines and the last, with a count of those between.
fn at_most(look: &Look, most: usize, mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > most {
        let between = most - 2..lines.len() - 1;
        let gap = paint(look.faint, format!("… {} more", between.len()));
        lines.splice(between, [gap]);
    }
    lines
}
