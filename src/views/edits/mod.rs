//! Records what a person or an agent wrote in RESUME.md or the notepad.

mod corrections;
mod progress;
pub mod read;
mod reworded;

use std::collections::HashMap;

use super::known::Known;
use super::notepad::layout::{LINE_WIDTH, Note};
use super::notes::{Entry, Notes, outline, working};
use super::{View, keep, notepad, resume};
use crate::error::Result;
use crate::handoff;
use crate::items::record::{Statement, mark_with};
use crate::items::remarks::without_tags;
use crate::items::{self, lookup};
use crate::model::{
    Body, By, Details, Draft, Handoff, Item, Kind, Origin, Status, Sweep, Tier, Time, Via,
};
use crate::standing::Here;
use crate::store::Lines;
use crate::text::clip;
use crate::workspace::{Workspace, Writer};
use corrections::Shown;
pub use read::Edits;
use reworded::{Correction, uncut};

/// Records the edits to a file that we wrote. `unchanged` are the lines that we wrote there and would
/// write again.
pub fn record(
    writer: &Writer,
    view: View,
    text: &str,
    unchanged: &[&str],
    ours: &Lines,
) -> Result<()> {
    let (by, shown) = (editor(writer, view)?, shown_items(writer)?);
    let places = match view {
        View::Resume => Shown::in_resume(unchanged, &resume_items(writer)?),
        View::Notepad => Shown::in_notepad(unchanged, |heading| shown.get(heading)?.as_ref()),
    };
    let (text, corrections) =
        corrections::take(text, unchanged, &places, |line| ours.contains(line));
    let Edits { progress, amended, added } =
        Edits::read(&text, |line| ours.contains(line), |heading| shown.get(heading)?.as_ref());
    for (item, details) in amended {
        amend(writer, item, details, by)?;
    }
    for (id, correction) in corrections {
        Here::of(writer).item(id)?.map_or(Ok(()), |item| correct(writer, &item, correction, by))?;
    }
    add(writer, &added, by)?;
    if progress.is_empty() {
        return Ok(());
    }
    let is_there = |line: &str| text.lines().any(|there| there == line);
    move_handoff(writer, |handoff| progress::applied(handoff, &progress, unchanged, is_there))
}

/// Who edited the file: the agent if one of its tools has written it since we did, else the person.
/// If both did, their lines cannot be told apart, so it counts as the agent.
fn editor(workspace: &Workspace, view: View) -> Result<By> {
    let (ledger, path) = (&workspace.ledger, view.path(workspace)?);
    let ours = ledger.generated_at(&view.name(workspace))?;
    // The agent may have used the path with or without its symbolic links resolved.
    let mut writes = Vec::new();
    for path in dunce::canonicalize(&path).into_iter().chain([path]) {
        writes.extend(ledger.writes_under(&workspace.project.relative(&path.to_string_lossy()))?);
    }
    Ok(if writes.iter().any(|(_, theirs)| theirs.at >= ours) { By::Agent } else { By::Person })
}

/// Changes an item's details, but not who said its text.
fn amend(writer: &Writer, item: &Item, details: Details, by: By) -> Result<()> {
    let reasons =
        details.reasons().into_iter().filter(|(_, text)| by == By::Person && !text.is_empty());
    let quoted_details = reasons.map(|(name, _)| name.to_owned()).collect();
    let statement = Statement { quoted_details, ..by_hand(writer, asked_in(item)) };
    statement.record(writer, &Draft { details, ..Draft::naming(item) }).map(drop)
}

/// New words make a new item, which takes the old one's place with all its details.
fn correct(writer: &Writer, item: &Item, correction: Correction, by: By) -> Result<()> {
    let Correction { kind, text, details, answer, is_struck } = correction;
    let is_work = matches!(item.kind, Kind::Task | Kind::Blocker | Kind::Question);
    // An agent that rewrites the file in its own words must not end what the person laid down.
    let may_end = by == By::Person || is_work || item.by != By::Person && !item.pinned;
    let status = match item.kind {
        Kind::Question if !answer.is_empty() => Some(Status::Answered),
        _ if !is_struck || !may_end => None,
        Kind::Question => Some(Status::Dropped),
        _ => Some(if is_work { Status::Done } else { Status::Deleted }),
    };
    if let Some(status) = status {
        mark_with(writer, item, status, if is_work { &answer } else { "" }, None)?;
    }
    if status == Some(Status::Answered) && by == By::Person {
        writer.ledger.add_untold(item.id, Time::now())?;
    }
    if !is_work && !answer.is_empty() {
        add(writer, &[Entry { draft: working(Kind::Note, &answer), ..Entry::default() }], by)?;
    }
    let mut draft = Draft { details: item.details.clone(), ..Draft::naming(item) };
    draft.details.update(&details);
    if is_struck || kind.is_none() && text.is_none() {
        return if draft.details == item.details {
            Ok(())
        } else {
            amend(writer, item, details, by)
        };
    }
    let draft = Draft {
        kind: kind.unwrap_or(item.kind),
        text: text.unwrap_or(draft.text),
        by,
        tier: Some(if may_end { item.tier } else { Tier::Working }),
        supersedes: may_end.then(|| item.id.hex()).into_iter().collect(),
        ..draft
    };
    let stated = by_hand(writer, item.session.as_deref()).record(writer, &draft)?;
    if let Some(new) = stated.filter(|new| item.pinned && may_end && !new.item.status.has_ended()) {
        items::pin(writer, &[new.item.id.hex()], Tier::Priority)?;
    }
    Ok(())
}

fn resume_items(workspace: &Workspace) -> Result<Vec<Item>> {
    let resume = resume::view(workspace)?.unwrap_or_default();
    Ok([resume.questions, resume.decisions, resume.caveats, resume.rules, resume.others].concat())
}

/// Records a file that we never wrote. Its author is unknown.
pub fn import(writer: &Writer, view: View, text: &str) -> Result<()> {
    let mut notes = read_any(text);
    // A RESUME.md may have come with a cloned repository, so nothing in it goes to Priority.
    if view == View::Resume {
        notes.entries.iter_mut().for_each(|entry| entry.draft.tier = Some(Tier::Working));
    }
    keep::all(writer, &notes)
}

/// Records new entries. One that repeats an item may add details, but does not change who said it.
fn add(writer: &Writer, entries: &[Entry], by: By) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let known = Known::load(writer)?;
    for entry in entries {
        let Some(mut draft) = known.news(&whole(writer, entry))? else { continue };
        if writer.ledger.item(draft.identity(None).id())?.is_none() {
            draft.by = by;
        }
        by_hand(writer, None).record(writer, &draft)?;
    }
    Ok(())
}

/// Restores the parts of an entry that the view cut off, for a note that has since left the
/// notepad.
fn whole(workspace: &Workspace, entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    if let Some(item) = entry.id.as_ref().and_then(|id| lookup::item(workspace, id).ok()) {
        let Draft { text, details, .. } = &mut entry.draft;
        for (typed, whole) in [(text, &item.text), (&mut details.why, &item.details.why)] {
            *typed = uncut(typed, &clip(whole, LINE_WIDTH), whole);
        }
    }
    entry
}

/// A statement for a hand edit. Without a session, a note stays until it is cleared. It counts as a
/// replay, which revives nothing, because the file may be an editor's old copy.
fn by_hand(workspace: &Workspace, session: Option<&str>) -> Statement {
    let origin = workspace.project.origin(session);
    Statement { origin, is_replay: true, ..Statement::new(workspace, Via::Hand) }
}

/// The notepad's items by their heading lines. A heading that two items share maps to None.
fn shown_items(workspace: &Workspace) -> Result<HashMap<String, Option<Item>>> {
    let can_be_restated =
        |item: &Item| Draft::naming(item).identity(asked_in(item)).id() == item.id;
    let mut shown = HashMap::new();
    for tier in [Tier::Priority, Tier::Working, Tier::Scratch] {
        for item in notepad::notes(workspace, tier)?.0 {
            let place = shown.entry(Note::of_item(&item).heading_line());
            place.and_modify(|shared| *shared = None).or_insert(Some(item).filter(can_be_restated));
        }
    }
    Ok(shown)
}

fn asked_in(item: &Item) -> Option<&str> {
    item.session.as_deref().filter(|_| item.kind == Kind::Question)
}

/// Puts a sweep with the edited handoff on top of the current one.
fn move_handoff(writer: &Writer, edit: impl FnOnce(Handoff) -> Handoff) -> Result<()> {
    let current = handoff::current(writer)?.filter(|sweep| sweep.closed.is_empty());
    let Sweep { origin: Origin { session, .. }, mut handoff, outcome, .. } =
        current.map(|sweep| sweep.body).unwrap_or_default();
    handoff.state = without_tags(&handoff.state).into_owned();
    let edited = edit(handoff.clone());
    if edited == handoff {
        return Ok(());
    }
    // A live session is briefed with its own last sweep, so the edit goes under its name. A session
    // that has ended must not look active again.
    let author = session.map(|name| writer.ledger.session(&name)).transpose()?.flatten();
    let session = author.filter(|author| author.is_live(Time::now())).map(|author| author.name);
    let sweep = Sweep {
        origin: writer.project.origin(session.as_deref()),
        handoff: edited,
        outcome,
        commit: writer.project.head(),
        counter: writer.ledger.next_sweep_counter()?,
        ..Sweep::default()
    };
    writer.append(Body::Sweep(Box::new(sweep))).map(drop)
}

/// Reads a file that must be kept whatever its format.
fn read_any(text: &str) -> Notes {
    let sections = outline::sections(&without_tags(&outline::tidy(text)));
    if notepad::read::recognises(&sections) {
        notepad::read::read(&sections)
    } else if resume::read::recognises(&sections) {
        resume::read::read(&sections)
    } else {
        Notes { entries: read::added(text, |_| false), ..Notes::default() }
    }
}
