//! Gathers all that the ledger knows about one thing.

mod layout;
mod story;

use super::conversation::EARLY_MESSAGES;
use super::sessions;
use crate::error::{Error, Result};
use crate::items::lookup;
use crate::model::search::{Filter, ItemHit, Said};
use crate::model::{Body, Fact, Id, Item, Message, Recorded, Status, Time};
use crate::questions::Listing;
use crate::standing::Here;
use crate::sweep;
use crate::workspace::Workspace;
pub use layout::Shown;
use layout::{Event, Step};

/// How many messages are shown on each side of one: its own turn, and half of the next.
const NEIGHBOURS: usize = 2;

pub fn show(workspace: &Workspace, typed: &str) -> Result<Shown> {
    if let Some(global) = lookup::global_rule(workspace, typed)?.and_then(|_| workspace.global()) {
        return show(global, typed);
    }
    let (ledger, ids) = (&workspace.ledger, Id::starting_with(typed));
    let is_fact = match &ids {
        Ok(ids) => !ledger.ids_in(ids)?.is_empty(),
        Err(_) => false,
    };
    if !is_fact && let Some(session) = sessions::named(workspace, typed)? {
        return Ok(Shown::Session(Box::new(story::story(workspace, session)?)));
    }
    let ids = ids?;
    let early = ledger.early_messages(&Filter::default(), EARLY_MESSAGES)?;
    if let Some(early) = early.into_iter().find(|early| ids.contains(&early.id)) {
        return message(workspace, early.into());
    }
    let id = lookup::id(workspace, typed)?;
    if let Some(found) = lookup::find_item(workspace, id)? {
        return item(workspace, found);
    }
    let event = match ledger.fact(id)? {
        Some(Fact { at, body: Body::Message(body), .. }) => {
            return message(workspace, Recorded { id, at, body }.into());
        }
        Some(Fact { at, body: Body::Sweep(body), .. }) => Event::Sweep {
            id,
            at,
            receipt: Box::new(sweep::receipt(workspace, &body)?),
            session: body.origin.session,
            handoff: Box::new(body.handoff),
            closed: Some(body.closed).filter(|closed| !closed.is_empty()),
        },
        Some(Fact { at, body: Body::Compaction(body), .. }) => Event::Compaction {
            id,
            at,
            session: body.session,
            line: body.line,
            trigger: body.trigger,
            tokens_before: body.tokens_before,
            summary: body.summary,
        },
        _ => {
            return Err(Error::input(format!(
                "{id} is forgotten, incomplete or from a newer release"
            ))
            .hint("`ledger query --all` lists what can be shown"));
        }
    };
    Ok(Shown::Event { event })
}

fn item(workspace: &Workspace, item: Item) -> Result<Shown> {
    let ledger = &workspace.ledger;
    let here = Here::of(workspace);
    let mut chain = ledger
        .lineage(item.id)?
        .into_iter()
        .map(|one| here.judge(one))
        .collect::<Result<Vec<_>>>()?;
    if chain.len() == 1 {
        chain.clear();
    }
    let history = history(workspace, item.id)?;
    let exchange = match item.message.map(|id| ledger.fact(id)).transpose()?.flatten() {
        Some(Fact { id, body: Body::Message(said), .. }) => exchange(workspace, &said.session, id)?,
        _ => Vec::new(),
    };
    let mut hit = Box::new(ItemHit::from(Listing::new(workspace).judged(item)?));
    if hit.item.status == Status::Superseded {
        hit.superseded_by = here.successors(hit.item.id)?.iter().map(|item| item.id).collect();
    }
    Ok(Shown::Item { hit, chain, history, exchange })
}

fn history(workspace: &Workspace, id: Id) -> Result<Vec<Step>> {
    let Some(history) = workspace.ledger.history(id)? else { return Ok(Vec::new()) };
    let stated = history.sightings.into_iter().map(|sighting| Step::Stated {
        at: sighting.at,
        via: sighting.via,
        by: sighting.by,
        reasons_by_person: !sighting.quoted_details.is_empty(),
        source: sighting.body.source,
        session: sighting.body.origin.session,
        branch: sighting.body.origin.branch,
        author: sighting.body.origin.author,
        why: sighting.body.details.why,
    });
    let marked = history.marks.into_iter().map(|mark| Step::Marked {
        at: mark.at,
        status: mark.status,
        answer: Some(mark.body.answer).filter(|answer| !answer.is_empty()),
    });
    let mut steps: Vec<_> = stated.chain(marked).collect();
    steps.sort_by_key(Step::at);
    Ok(steps)
}

fn message(workspace: &Workspace, said: Said) -> Result<Shown> {
    let exchange = exchange(workspace, &said.session, said.id)?;
    let said = exchange.iter().find(|other| other.id == said.id).cloned().unwrap_or(said);
    Ok(Shown::Message { said, exchange })
}

fn exchange(workspace: &Workspace, session: &str, id: Id) -> Result<Vec<Said>> {
    let messages = workspace.ledger.whole_thread(session)?.messages;
    let undone = workspace.ledger.undone(session, Time(i64::MAX))?;
    let Some(place) = messages.iter().position(|message| message.id == id) else {
        return Ok(Vec::new());
    };
    let said = |message: Recorded<Message>| Said {
        undone: undone.iter().any(|span| span.contains(&message.at)),
        ..message.into()
    };
    let around = messages.into_iter().take(place + NEIGHBOURS + 1);
    Ok(around.skip(place.saturating_sub(NEIGHBOURS)).map(said).collect())
}
