//! Takes into the ledger what someone else wrote in RESUME.md or the notepad.

mod corrections;
pub mod read;
mod reworded;

use std::collections::HashMap;

use super::known::Known;
use super::notepad::layout::Note;
use super::notes::{Entry, Notes};
use super::{View, keep, notepad, resume};
use crate::error::Result;
use crate::handoff;
use crate::items;
use crate::items::record::{Statement, mark_with};
use crate::model::{Body, By, Draft, Handoff, Item, Kind, Origin, Status, Sweep, Tier, Time, Via};
use crate::project::Git;
use crate::store::Lines;
use crate::workspace::{Workspace, Writer};
use corrections::Shown;
pub use read::Edits;
use reworded::Correction;

/// Records a person's edits to a file that we wrote. `standing` are the lines that we wrote there
/// and would write again.
pub fn record(
    writer: &Writer,
    view: View,
    text: &str,
    standing: &[&str],
    ours: &Lines,
) -> Result<()> {
    let shown = shown_items(writer)?;
    let places = match view {
        View::Resume => Shown::in_resume(standing, &resume_items(writer)?),
        View::Notepad => Shown::in_notepad(standing, |heading| shown.get(heading)?.as_ref()),
    };
    let (text, corrections) =
        corrections::take(text, standing, &places, |line| ours.contains(line));
    let Edits { handoff, amended, added } =
        Edits::read(&text, |line| ours.contains(line), |heading| shown.get(heading)?.as_ref());
    for (item, details) in amended {
        let draft = Draft { details, ..bare(item) };
        by_hand(writer, asked_in(item)).record(writer, &draft)?;
    }
    for (id, correction) in corrections {
        writer.ledger.item(id)?.map_or(Ok(()), |item| correct(writer, &item, correction))?;
    }
    add(writer, &added)?;
    move_handoff(writer, handoff)
}

/// New words make a new item, which takes the old one's place with all its details.
fn correct(writer: &Writer, item: &Item, correction: Correction) -> Result<()> {
    let Correction { kind, text, details, answer } = correction;
    if !answer.is_empty() {
        mark_with(writer, item, Status::Answered, &answer, None)?;
        writer.ledger.add_untold(item.id, Time::now())?;
    }
    let mut draft = Draft { details: item.details.clone(), ..bare(item) };
    draft.details.update(&details);
    if kind.is_none() && text.is_none() {
        if draft.details != item.details {
            by_hand(writer, asked_in(item)).record(writer, &draft)?;
        }
        return Ok(());
    }
    let draft = Draft {
        kind: kind.unwrap_or(item.kind),
        text: text.unwrap_or(draft.text),
        by: By::Person,
        tier: Some(item.tier),
        supersedes: vec![item.id.hex()],
        ..draft
    };
    let stated = by_hand(writer, item.session.as_deref()).record(writer, &draft)?;
    if let Some(new) = stated.filter(|new| item.pinned && !new.item.status.has_ended()) {
        items::pin(writer, &[new.item.id.hex()], Tier::Priority)?;
    }
    Ok(())
}

fn resume_items(workspace: &Workspace) -> Result<Vec<Item>> {
    let resume = resume::view(workspace)?.unwrap_or_default();
    Ok([resume.questions, resume.decisions, resume.caveats, resume.rules, resume.others].concat())
}

/// Keeps a file that we never wrote. Nobody knows whose words it holds.
pub fn import(writer: &Writer, view: View, text: &str) -> Result<()> {
    let mut notes = read_any(text);
    // A handoff can come with a clone, so nothing in it binds.
    if view == View::Resume {
        notes.entries.iter_mut().for_each(|entry| entry.draft.tier = Some(Tier::Working));
    }
    keep::all(writer, &notes)
}

/// An entry that repeats an item may add to its details, but is not the person saying it.
fn add(writer: &Writer, entries: &[Entry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let known = Known::load(writer)?;
    for entry in entries {
        let Some(mut draft) = known.news(entry)? else { continue };
        if writer.ledger.item(draft.identity(None).id())?.is_none() {
            draft.by = By::Person;
        }
        by_hand(writer, None).record(writer, &draft)?;
    }
    Ok(())
}

/// With no session, a note stays until it is cleared. The file may be an editor's old copy, so it
/// revives nothing.
fn by_hand(workspace: &Workspace, session: Option<&str>) -> Statement {
    let origin = workspace.project.origin(session);
    Statement { origin, is_replay: true, ..Statement::new(workspace, Via::Hand) }
}

/// The notepad's items by their heading lines. A heading that two share names neither.
fn shown_items(workspace: &Workspace) -> Result<HashMap<String, Option<Item>>> {
    let can_be_restated = |item: &Item| bare(item).identity(asked_in(item)).id() == item.id;
    let mut shown = HashMap::new();
    for tier in [Tier::Priority, Tier::Working, Tier::Scratch] {
        for item in notepad::notes(workspace, tier)?.0 {
            let place = shown.entry(Note::of_item(&item).heading_line());
            place.and_modify(|shared| *shared = None).or_insert(Some(item).filter(can_be_restated));
        }
    }
    Ok(shown)
}

/// A draft that names the item and says nothing about it.
fn bare(item: &Item) -> Draft {
    Draft { scope: item.scope.clone(), ..Draft::new(item.kind, &item.text) }
}

fn asked_in(item: &Item) -> Option<&str> {
    item.session.as_deref().filter(|_| item.kind == Kind::Question)
}

/// Puts a sweep with the edited state or next step on top of the current one.
fn move_handoff(writer: &Writer, edited: Handoff) -> Result<()> {
    if !edited.has_progress() {
        return Ok(());
    }
    let current = handoff::current(writer)?.filter(|sweep| sweep.closed.is_empty());
    let Sweep { origin: Origin { session, .. }, mut handoff, outcome, .. } =
        current.map(|sweep| sweep.body).unwrap_or_default();
    if !edited.state.is_empty() {
        // The line showed what remained too.
        handoff.remaining.retain(|step| edited.state.contains(step));
        handoff.state = edited.state;
    }
    if !edited.next.is_empty() {
        handoff.next = edited.next;
    }
    // A session still at work is handed its own last sweep; one that is over must stay over.
    let author = session.map(|name| writer.ledger.session(&name)).transpose()?.flatten();
    let session = author.filter(|author| author.is_live(Time::now())).map(|author| author.name);
    let sweep = Sweep {
        origin: writer.project.origin(session.as_deref()),
        handoff,
        outcome,
        commit: writer.project.git.as_ref().and_then(Git::head),
        counter: writer.ledger.next_sweep_counter()?,
        ..Sweep::default()
    };
    writer.append(Body::Sweep(Box::new(sweep))).map(drop)
}

/// Reads a file that must be kept whatever its format.
fn read_any(text: &str) -> Notes {
    let loose = || Notes { entries: read::added(text, |_| false), ..Notes::default() };
    crate::views::read::read(text, "").map_or_else(loose, |(_, notes)| notes)
}
