//! Turns a sweep's document into facts, within one transaction.

use super::document::refusal;
use crate::error::{Error, Fault, Result};
use crate::gate::{self, Speaker};
use crate::items::record::{self, Effect, Statement};
use crate::items::{lookup, upkeep};
use crate::model::{Body, Handoff, Id, Kind, Status, Sweep, SweepDocument, SweepOutcome, Via};
use crate::workspace::{Workspace, Writer};

pub fn digest(document: &SweepDocument) -> Id {
    Id::of("sweep document", document)
}

pub struct Applied {
    pub sweep: Sweep,
    /// Whether it changed anything, and so was recorded.
    pub is_new: bool,
    pub remarks: Vec<String>,
}

/// `speakers` says whose each of the document's items is.
pub fn apply(
    writer: &Writer,
    document: &SweepDocument,
    speakers: &[Speaker],
    was_begun: bool,
) -> Result<Applied> {
    let ledger = &writer.ledger;
    record::check_session(writer)?;
    check_references(writer, document)?;
    let appended = ledger.appended();
    // Resending the same items is a retry, unless `begin` came between. A document with no items,
    // such as one `done`, may be meant twice.
    let is_retry = !was_begun
        && !document.items.is_empty()
        && ledger.has_swept(writer.session.as_deref(), digest(document))?;
    let statement = Statement { is_replay: is_retry, ..Statement::new(writer, Via::Sweep) };
    let mut unsaved = document.unsaved.clone();
    let (mut outcome, mut remarks, mut admitted) =
        (SweepOutcome::default(), Vec::new(), Vec::new());
    // Admit all items before recording any: the gate searches, which is slow between writes.
    for (draft, speaker) in document.items.iter().zip(speakers) {
        admitted.extend(
            gate::admit(writer, statement.clone(), draft, speaker)?.map(|it| (draft.kind, it)),
        );
    }
    for (kind, admitted) in admitted {
        let Some(stated) = admitted.record(writer)? else {
            unsaved.push(format!("a {kind} that was erased with `ledger forget`"));
            continue;
        };
        remarks.extend(admitted.remarks(stated.item.id));
        note_outcome(&mut outcome, stated);
    }
    outcome.similar = near_duplicates(writer, &outcome.saved)?;
    if !is_retry {
        outcome.ended.extend(settle(writer, document)?);
    }

    let origin = statement.origin;
    let previous = ledger.previous_sweep(
        origin.session.as_deref(),
        &origin.worktree,
        origin.branch.as_deref(),
    )?;
    let previous = previous.filter(|sweep| sweep.closed.is_empty());
    let earlier = previous.as_ref().map(|sweep| sweep.handoff.clone()).unwrap_or_default();
    let said =
        if is_retry { Handoff::default() } else { with_relative_paths(writer, &document.handoff) };
    let handoff = earlier.updated(&said);
    let has_moved = Handoff { goal: earlier.goal.clone(), ..handoff.clone() } != earlier;
    let is_new = has_moved || ledger.appended() > appended;
    let mut sweep =
        Sweep { origin, handoff, outcome, unsaved, partial: document.partial, ..Sweep::default() };
    if is_new {
        sweep.document = Some(digest(document));
        (sweep.stood_at, sweep.commit) = match previous.filter(|_| !said.has_progress()) {
            Some(previous) => (Some(previous.as_of()), previous.body.commit),
            None => (None, writer.project.head()),
        };
        sweep.counter = ledger.next_sweep_counter()?;
        writer.append(Body::Sweep(Box::new(sweep.clone())))?;
    }
    Ok(Applied { sweep, is_new, remarks })
}

/// Every id in the document, with the key that it stands under.
pub fn references(document: &SweepDocument) -> impl Iterator<Item = (&'static str, &String)> {
    let superseded =
        document.items.iter().flat_map(|draft| &draft.supersedes).map(|id| ("supersedes", id));
    let answered = document.answered.iter().map(|answer| ("answered", &answer.id));
    superseded.chain(answered).chain(document.done.iter().map(|id| ("done", id)))
}

/// Finds every id that names the wrong thing, so that one retry can mend them all.
fn check_references(workspace: &Workspace, document: &SweepDocument) -> Result<()> {
    let mut faults = Vec::new();
    for (key, typed) in references(document) {
        match lookup::item(workspace, typed) {
            Ok(item) if key == "answered" && item.kind != Kind::Question => {
                faults.push(format!(
                    "`answered`: {typed} is a {}, not a question; use `done`",
                    item.kind
                ));
            }
            Ok(_) => {}
            Err(error @ Error { fault: Fault::Input, .. }) => {
                faults.push(format!(
                    "`{key}`: {}; {}",
                    error.message,
                    error.hint.unwrap_or_default()
                ));
            }
            Err(error) => return Err(error),
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(refusal(&faults)) }
}

fn note_outcome(outcome: &mut SweepOutcome, stated: record::Stated) {
    let id = stated.item.id;
    outcome.ended.extend(stated.superseded);
    if outcome.stated().any(|earlier| earlier == id) {
        return;
    }
    match stated.effect {
        Effect::Saved => outcome.saved.push(id),
        Effect::Updated => outcome.updated.push(id),
        Effect::Known => outcome.known.push(id),
    }
}

/// Pairs each saved item with an earlier one that it nearly repeats or contradicts. This runs after
/// all are saved, because each search makes the index flush its pending writes.
fn near_duplicates(workspace: &Workspace, saved: &[Id]) -> Result<Vec<(Id, Id)>> {
    let mut pairs = Vec::new();
    for (place, item) in lookup::items(workspace, saved)?.iter().enumerate() {
        let twin = upkeep::twin(workspace, item, &saved[place..])?;
        pairs.extend(twin.map(|twin| (item.id, twin.earlier.id)));
    }
    Ok(pairs)
}

/// Marks what the document answers or finishes, and gives the ids of what that changed.
fn settle(writer: &Writer, document: &SweepDocument) -> Result<Vec<Id>> {
    let answered = document.answered.iter().map(|answer| (&answer.id, Some(&answer.answer)));
    let mut ended = Vec::new();
    for (typed, answer) in answered.chain(document.done.iter().map(|id| (id, None))) {
        let before = lookup::item(writer, typed)?;
        let after = match answer {
            Some(answer) => record::mark_with(writer, &before, Status::Answered, answer, None)?,
            None if before.status.has_ended() => continue,
            None if before.kind == Kind::Question => {
                record::mark(writer, &before, Status::Dropped)?
            }
            None => record::mark(writer, &before, Status::Done)?,
        };
        ended.extend((after != before).then_some(after.id));
    }
    Ok(ended)
}

fn with_relative_paths(workspace: &Workspace, handoff: &Handoff) -> Handoff {
    let mut handoff = handoff.clone();
    let reading = handoff.read_first.iter_mut().map(|reading| &mut reading.path);
    for path in reading.chain(handoff.files.iter_mut().map(|file| &mut file.path)) {
        *path = workspace.project.relative(path);
    }
    handoff
}
