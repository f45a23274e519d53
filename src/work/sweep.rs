//! The sweep: begin, record, and the receipt.

use super::statement::{self, Effect, Statement};
use super::{Workspace, backup, capture, guesses, handoff, lookup, questions, views};
use crate::error::{Error, Fault, Result};
use crate::formats::known::Known;
use crate::formats::receipt::{Receipt, Similar};
use crate::formats::sweep::refusal;
use crate::model::{
    Body, Handoff, Id, Kind, Outcome, Recorded, Status, Sweep, SweepDocument, Tier, Time, Via,
};
use crate::project::Git;
use crate::store::Selection;
use crate::text::words::{likeness, subject};

/// The share of their words from which two items are pointed out as nearly the same.
const NEARLY_THE_SAME: f64 = 0.6;

/// More items than `sweep begin` has room for.
const ENOUGH: Option<usize> = Some(60);

/// Writes the stub, and gathers what the agent need not say again.
pub fn begin(workspace: &Workspace, goal: &str) -> Result<Known> {
    views::take_edits(workspace);
    let ledger = &workspace.ledger;
    let handoff = last_handoff(workspace)?;
    let known_goal = handoff.as_ref().map(|handoff| handoff.goal.as_str());
    let goal = [Some(goal), known_goal].into_iter().flatten().find(|goal| !goal.trim().is_empty());
    workspace.tolerate(views::stub::write(
        workspace,
        &goal.map_or_else(|| workspace.project.name(), crate::text::clean),
    ));
    catch_up(workspace);

    let all = Selection { limit: ENOUGH, ..Selection::default() };
    let priority = Selection { tier: Some(Tier::Priority), ..all };
    let worktree = workspace.project.worktree();
    let mut items = ledger.items(&match workspace.session.as_deref() {
        Some(session) => Selection { session: Some(session), ..all },
        None => Selection { live_in: Some((&worktree, Time::now())), ..all },
    })?;
    items.retain(|item| item.kind != Kind::Question);
    // What an earlier session left unfinished can only be marked done by its id.
    let unfinished = Selection {
        kinds: &[Kind::Task, Kind::Blocker],
        tier: Some(Tier::Working),
        limit: Some(5),
        ..all
    };
    let mut earlier = [ledger.items(&unfinished)?, ledger.items(&priority)?].concat();
    let unlisted = ledger.count_items(&priority)?.saturating_sub(ENOUGH.unwrap_or_default());
    earlier
        .retain(|item| item.kind != Kind::Question && !items.iter().any(|own| own.id == item.id));

    let changes =
        workspace.project.git.as_ref().and_then(|git| git.changes(&[])).unwrap_or_default();
    let uncommitted = changes.into_iter().map(|change| change.path);
    Ok(Known {
        handoff,
        items,
        questions: questions::to_settle(workspace)?,
        earlier,
        unlisted,
        branch: workspace.project.branch(),
        uncommitted: uncommitted
            .filter(|path| !views::RESUME_PATHS.contains(&path.as_str()))
            .collect(),
    })
}

/// Commits the whole document, then writes the files. One with nothing new leaves no trace.
pub fn record(workspace: &mut Workspace, document: &SweepDocument) -> Result<Receipt> {
    views::take_edits(workspace);
    let start = workspace.ledger.last_row()?;
    let was_begun = views::stub::is_own(workspace);
    let attempt = |workspace: &Workspace| {
        catch_up(workspace);
        lookup::prepare(workspace, &Vec::from_iter(references(document).map(|(_, id)| id)))?;
        workspace.ledger.transaction(|| apply(workspace, document, was_begun))
    };
    // With no ledger yet, a first attempt in memory shows whether there is cause to make one.
    let trial = if workspace.ledger.is_stored() { None } else { Some(attempt(workspace)?) };
    let (sweep, is_new) = match trial {
        Some((sweep, false)) => (sweep, false),
        _ => {
            workspace.create_ledger()?;
            attempt(workspace)?
        }
    };
    // A retry may follow a crash between the commit and the files.
    let is_repeat = workspace.ledger.has_swept(workspace.session.as_deref(), digest(document))?;
    let written =
        if is_new || is_repeat { views::refresh_since(workspace, start) } else { Vec::new() };
    workspace.tolerate(views::stub::finish(workspace, is_new));
    if is_new {
        backup::if_due(workspace);
        let files = document.handoff.files.len();
        Ok(Receipt { written, files, ..receipt(workspace, &sweep)? })
    } else {
        let known = lookup::items(workspace, &sweep.outcome.known)?;
        let unsaved = sweep.unsaved[document.unsaved.len()..].to_vec();
        Ok(Receipt {
            nothing_new: true,
            known,
            unsaved,
            partial: document.partial,
            ..Receipt::default()
        })
    }
}

/// The receipt of this session's last sweep, or outside a session of this worktree's.
pub fn last_receipt(workspace: &Workspace) -> Result<Option<Receipt>> {
    let last = match own_last_sweep(workspace)? {
        None => workspace.ledger.last_sweep_in(&workspace.project.worktree())?,
        own => own,
    };
    last.map(|sweep| receipt(workspace, &sweep)).transpose()
}

pub fn receipt(workspace: &Workspace, sweep: &Sweep) -> Result<Receipt> {
    let outcome = &sweep.outcome;
    let mut similar = Vec::new();
    for &(id, earlier) in &outcome.similar {
        similar.extend(workspace.ledger.item(earlier)?.map(|earlier| Similar { id, earlier }));
    }
    Ok(Receipt {
        nothing_new: false,
        saved: lookup::items(workspace, &outcome.saved)?,
        updated: lookup::items(workspace, &outcome.updated)?,
        known: lookup::items(workspace, &outcome.known)?,
        ended: lookup::items(workspace, &outcome.ended)?,
        similar,
        files: sweep.handoff.files.len(),
        unsaved: sweep.unsaved.clone(),
        partial: sweep.partial,
        written: views::present(workspace),
        resume: handoff::resume(workspace)?.map(|resume| resume.render()),
    })
}

/// This session's handoff, or else the one here, unless its session is still at work on it.
fn last_handoff(workspace: &Workspace) -> Result<Option<Handoff>> {
    let last = match own_last_sweep(workspace)? {
        Some(own) => Some(own),
        None => match handoff::current(workspace)? {
            Some(other) if workspace.session.is_some() && is_at_work(workspace, &other)? => None,
            other => other,
        },
    };
    Ok(last.filter(|sweep| sweep.closed.is_empty()).map(|sweep| sweep.body.handoff))
}

fn own_last_sweep(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let Some(session) = &workspace.session else { return Ok(None) };
    workspace.ledger.last_sweep_of(session)
}

fn is_at_work(workspace: &Workspace, sweep: &Sweep) -> Result<bool> {
    let Some(name) = &sweep.origin.session else { return Ok(false) };
    Ok(workspace.ledger.session(name)?.is_some_and(|session| session.is_live(Time::now())))
}

/// A sweep also captures, for people who have no hooks; it never fails for want of that.
fn catch_up(workspace: &Workspace) {
    if workspace.tolerate(capture::current(workspace)).is_some() {
        workspace.tolerate(guesses::refresh(workspace));
    }
}

fn digest(document: &SweepDocument) -> Id {
    Id::of("sweep document", document)
}

/// Gives the sweep, and whether it changed anything and so was recorded.
fn apply(
    workspace: &Workspace,
    document: &SweepDocument,
    was_begun: bool,
) -> Result<(Sweep, bool)> {
    let ledger = &workspace.ledger;
    statement::check_session(workspace)?;
    check_references(workspace, document)?;
    let appended = ledger.appended();
    // A short document, such as one `done`, may well be meant twice; so may any after a new `begin`.
    let is_retry = !was_begun
        && !document.items.is_empty()
        && ledger.has_swept(workspace.session.as_deref(), digest(document))?;
    let statement = Statement { is_replay: is_retry, ..Statement::new(workspace, Via::Sweep) };
    let mut unsaved = document.unsaved.clone();
    let mut outcome = Outcome::default();
    for draft in &document.items {
        match statement.record(workspace, draft)? {
            Some(stated) => note_outcome(&mut outcome, stated),
            None => unsaved.push(format!("a {} that was erased with `ledger forget`", draft.kind)),
        }
    }
    outcome.similar = near_duplicates(workspace, &outcome.saved)?;
    if !is_retry {
        outcome.ended.extend(settle(workspace, document)?);
    }

    let origin = statement.origin;
    let previous = ledger.previous_sweep(
        origin.session.as_deref(),
        &origin.worktree,
        origin.branch.as_deref(),
    )?;
    let previous = previous.filter(|sweep| sweep.closed.is_empty());
    let earlier = previous.as_ref().map(|sweep| sweep.handoff.clone()).unwrap_or_default();
    let said = if is_retry {
        Handoff::default()
    } else {
        with_relative_paths(workspace, &document.handoff)
    };
    let handoff = earlier.updated(&said);
    let has_moved = Handoff { goal: earlier.goal.clone(), ..handoff.clone() } != earlier;
    let is_new = has_moved || ledger.appended() > appended;
    let mut sweep =
        Sweep { origin, handoff, outcome, unsaved, partial: document.partial, ..Sweep::default() };
    if is_new {
        sweep.document = Some(digest(document));
        (sweep.stood_at, sweep.commit) = match previous.filter(|_| !said.has_progress()) {
            Some(previous) => (Some(previous.as_of()), previous.body.commit),
            None => (None, workspace.project.git.as_ref().and_then(Git::head)),
        };
        sweep.counter = ledger.next_sweep_counter()?;
        workspace.append(Body::Sweep(Box::new(sweep.clone())))?;
    }
    Ok((sweep, is_new))
}

/// Every id in the document, with the key that it stands under.
fn references(document: &SweepDocument) -> impl Iterator<Item = (&'static str, &String)> {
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

fn note_outcome(outcome: &mut Outcome, stated: statement::Stated) {
    let id = stated.item.id;
    outcome.ended.extend(stated.superseded);
    if [&outcome.saved, &outcome.updated, &outcome.known].iter().any(|ids| ids.contains(&id)) {
        return;
    }
    match stated.effect {
        Effect::Saved => outcome.saved.push(id),
        Effect::Updated => outcome.updated.push(id),
        Effect::Known => outcome.known.push(id),
    }
}

/// Each saved item that is nearly the same as an earlier one, with that one. All are saved first,
/// since every search makes the index write out what it has gathered.
fn near_duplicates(workspace: &Workspace, saved: &[Id]) -> Result<Vec<(Id, Id)>> {
    let mut pairs = Vec::new();
    for (place, item) in lookup::items(workspace, saved)?.iter().enumerate() {
        let own = subject(&item.text);
        let candidates = workspace.ledger.resembling(item)?.into_iter();
        let earlier = candidates.filter(|other| !saved[place..].contains(&other.id));
        let scored = earlier.map(|other| (likeness(&own, &subject(&other.text)), other.id));
        let near = scored.filter(|(likeness, _)| *likeness >= NEARLY_THE_SAME);
        pairs.extend(near.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| (item.id, other)));
    }
    Ok(pairs)
}

/// Marks what the document answers or finishes, and gives the ids of what that changed.
fn settle(workspace: &Workspace, document: &SweepDocument) -> Result<Vec<Id>> {
    let answered = document.answered.iter().map(|answer| (&answer.id, Some(&answer.answer)));
    let mut ended = Vec::new();
    for (typed, answer) in answered.chain(document.done.iter().map(|id| (id, None))) {
        let before = lookup::item(workspace, typed)?;
        let after = match answer {
            Some(answer) => {
                statement::mark_with(workspace, &before, Status::Answered, answer, None)?
            }
            None if before.status.has_ended() => continue,
            None if before.kind == Kind::Question => {
                statement::mark(workspace, &before, Status::Dropped)?
            }
            None => statement::mark(workspace, &before, Status::Done)?,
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
