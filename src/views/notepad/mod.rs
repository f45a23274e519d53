//! What the notepad shows, and clearing it.

pub mod layout;
mod parallel;
pub mod read;

use std::collections::HashSet;

use crate::branches::Reach;
use crate::error::{Error, Result};
use crate::handoff;
use crate::items::record;
use crate::model::{FileNote, Id, Item, Kind, Recorded, Session, Status, Sweep, Tier, Time};
use crate::project::Git;
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::text::{clip, normalise};
use crate::workspace::{Workspace, Writer};
use layout::{Note, Notepad, TierNotes, WrittenFile};
use parallel::in_parallel;

/// Notes of one sort in the view. Past this nobody reads it, and `query` is the tool.
const SHOWN: Option<usize> = Some(150);

pub fn view(workspace: &Workspace) -> Result<Notepad> {
    let (work, mut written) = (work_in_progress(workspace)?, Vec::new());
    for (session, sweep) in &work {
        written.push(files_of(workspace, session.as_deref(), sweep.as_ref())?);
    }
    written.retain(|(files, _)| !files.is_empty());
    let git = workspace.project.git.as_ref();
    let (notepad, files) =
        in_parallel(|| without_files(workspace, &work), || file_notes(git, &written));
    let (mut notepad, progress) = notepad?;
    notepad.working.notes.splice(..0, progress.into_iter().chain(files));
    Ok(notepad)
}

/// The items, and a note on how far each session has got.
fn without_files(workspace: &Workspace, work: &[Work]) -> Result<(Notepad, Vec<Note>)> {
    let section = |(items, hidden): (Vec<Item>, usize)| TierNotes {
        notes: items.iter().map(Note::of_item).collect(),
        hidden,
    };
    let (mut working, hidden) = notes(workspace, Tier::Working)?;
    let mut progress = Vec::new();
    for (session, sweep) in work {
        let Some(sweep) = sweep.as_ref().filter(|sweep| sweep.handoff.has_progress()) else {
            continue;
        };
        let blocks = |item: &mut Item| {
            item.kind == Kind::Blocker && item.session == *session && item.details.why.is_empty()
        };
        let blockers: Vec<_> = working.extract_if(.., blocks).collect();
        let mut handoff = sweep.handoff.clone();
        if handoff.goal.is_empty() {
            handoff.goal = workspace.project.name();
        }
        let stale = handoff::staleness(workspace, sweep)?;
        progress.push(Note::of_handoff(&handoff, &blockers, stale.as_deref(), sweep.at));
    }
    let notepad = Notepad {
        priority: section(notes(workspace, Tier::Priority)?),
        working: section((working, hidden)),
        scratch: section(notes(workspace, Tier::Scratch)?),
    };
    Ok((notepad, progress))
}

/// The items that a section shows, oldest first, and how many more it has no room for.
pub fn notes(workspace: &Workspace, tier: Tier) -> Result<(Vec<Item>, usize)> {
    let ledger = &workspace.ledger;
    let worktree = workspace.project.worktree();
    let of_tier = Selection { tier: Some(tier), limit: SHOWN, ..Selection::default() };
    // Scratch is usually empty, and counting it is cheaper than finding the live sessions.
    if tier == Tier::Scratch && ledger.count_others(&of_tier, &[], 1)? == 0 {
        return Ok((Vec::new(), 0));
    }
    // Rules never give way to newer notes, and a question outlives its session.
    let (main, lasting) = match tier {
        Tier::Priority => (of_tier, Selection { kinds: &Kind::RULES, ..of_tier }),
        _ => (
            Selection { among: Among::LiveIn(&worktree, Time::now()), ..of_tier },
            Selection { kinds: &[Kind::Question], limit: Some(20), ..of_tier },
        ),
    };
    // The work of a live session moves with it from branch to branch.
    let list = if tier == Tier::Priority { Here::items } else { Here::unended };
    let (here, mut seen) = (Here::of(workspace), HashSet::new());
    let mut items = list(&here, &main)?;
    let may_hide = tier == Tier::Priority || Some(items.len()) == SHOWN;
    items.extend(list(&here, &lasting)?);
    items.retain(|item| seen.insert(item.id));
    let most = if may_hide { 2 * layout::MANY_HIDDEN } else { 0 };
    let hidden = ledger.count_others(&main, &items, most)?;
    // A teammate's open question is in `questions`, but is no note on the work done here.
    let is_theirs = |item: &Item| {
        item.synced_from.is_some() && item.session.is_none() && tier != Tier::Priority
    };
    items.retain(|item| item.status != Status::Snoozed && !is_theirs(item));
    items.reverse();
    Ok((items, hidden))
}

/// Deletes the priority note with this title, or with the only title that holds these words.
pub fn delete_priority(writer: &Writer, title: &str) -> Result<Item> {
    let wanted = normalise(title);
    let items = Here::of(writer)
        .unended(&Selection { tier: Some(Tier::Priority), ..Selection::default() })?;
    let names = |item: &Item| {
        let shown = layout::title(item);
        [format!("{}: {shown}", item.kind), shown, item.text.clone(), item.id.to_string()]
            .map(|name| normalise(&name))
    };
    let mut matches: Vec<_> = items.iter().filter(|item| names(item).contains(&wanted)).collect();
    if matches.is_empty() && !wanted.is_empty() {
        matches = items.iter().filter(|item| normalise(item.title()).contains(&wanted)).collect();
    }
    match matches[..] {
        [item] => record::mark(writer, item, Status::Deleted),
        [] => Err(Error::input(format!("no priority note has the title `{}`", clip(title, 60)))
            .hint("`ledger notepad` shows the titles")),
        _ => {
            let lines = matches
                .iter()
                .take(10)
                .map(|item| format!("\n  {} {}", item.id, layout::title(item)));
            Err(Error::input(format!(
                "several priority notes have that title:{}",
                lines.collect::<String>()
            ))
            .hint("choose with `ledger delete ID`"))
        }
    }
}

/// Empties Working or Scratch. Questions stay, as only an answer or a drop ends one.
pub fn clear(writer: &Writer, tier: Tier) -> Result<Vec<Item>> {
    let worktree = writer.project.worktree();
    if tier == Tier::Working && !work_in_progress(writer)?.is_empty() {
        let item = progress_id(writer);
        writer.append(record::next_mark(writer, item, Status::Cleared)?)?;
    }
    let among = Among::LiveIn(&worktree, Time::now());
    clear_all(
        writer,
        Here::of(writer).unended(&Selection { tier: Some(tier), among, ..Selection::default() })?,
    )
}

/// The Scratch notes that a compaction clears: this session's, but not those of others.
pub fn own_scratch(workspace: &Workspace) -> Result<Vec<Item>> {
    let mut notes = notes(workspace, Tier::Scratch)?.0;
    notes.retain(|note| note.session.is_none() || note.session == workspace.session);
    Ok(notes)
}

pub fn clear_all(writer: &Writer, mut notes: Vec<Item>) -> Result<Vec<Item>> {
    notes.retain(|note| note.kind != Kind::Question);
    notes.iter().map(|note| record::mark(writer, note, Status::Cleared)).collect()
}

/// Progress notes are not items. Clearing them puts a mark on this id, which represents them all.
fn progress_id(workspace: &Workspace) -> Id {
    Id::of("progress notes", &workspace.project.worktree())
}

fn progress_cleared_at(workspace: &Workspace) -> Result<Time> {
    Ok(workspace
        .ledger
        .marks(progress_id(workspace))?
        .iter()
        .map(|mark| mark.at)
        .max()
        .unwrap_or_default())
}

type Work = (Option<String>, Option<Recorded<Sweep>>);

/// Each live session of this worktree with its last sweep, and the last sweep made outside one.
fn work_in_progress(workspace: &Workspace) -> Result<Vec<Work>> {
    let (ledger, now) = (&workspace.ledger, Time::now());
    let (worktree, branch) = (workspace.project.worktree(), workspace.project.work_branch());
    let closed = match handoff::on_this_branch(workspace)? {
        Some(sweep) if !sweep.closed.is_empty() => Some(sweep),
        _ => ledger.last_closing_on(&worktree, branch.as_deref())?,
    };
    let cleared_at = progress_cleared_at(workspace)?;
    let is_open = |sweep: &Recorded<Sweep>| {
        sweep.at > cleared_at
            && sweep.closed.is_empty()
            && closed.as_ref().is_none_or(|closed| sweep.counter > closed.counter)
            && Here::of(workspace).reach(&sweep.spot()) == Reach::Here
    };
    let live = ledger
        .sessions(now + -Session::SILENCE)?
        .into_iter()
        .filter(|session| session.is_live(now));
    let mut work = Vec::new();
    for session in live.map(|session| Some(session.name)).chain([None]) {
        let sweep = ledger.previous_sweep(session.as_deref(), &worktree, branch.as_deref())?;
        let is_here = match (&sweep, &session) {
            (Some(sweep), _) => sweep.origin.worktree == worktree,
            (None, Some(name)) => {
                ledger.session_events(name)?.last().is_some_and(|event| event.worktree == worktree)
            }
            (None, None) => false,
        };
        if is_here {
            work.push((session, sweep.filter(is_open)));
        }
    }
    Ok(work)
}

/// The files that the sweep described, then any others that the session was seen to write.
fn files_of(
    workspace: &Workspace,
    session: Option<&str>,
    sweep: Option<&Recorded<Sweep>>,
) -> Result<(Vec<FileNote>, Time)> {
    let mut files = sweep.map(|sweep| sweep.handoff.files.clone()).unwrap_or_default();
    let mut at = sweep.map(|sweep| sweep.at).unwrap_or_default();
    if let Some(session) = session {
        let described: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
        for (path, written_at) in
            workspace.ledger.paths_written(session, progress_cleared_at(workspace)?)?
        {
            at = at.max(written_at);
            files.extend(
                (!described.contains(&path)).then(|| FileNote { path, ..FileNote::default() }),
            );
        }
    }
    Ok((files, at))
}

/// A note for each session that has files. Git is asked about them all at once.
fn file_notes(git: Option<&Git>, written: &[(Vec<FileNote>, Time)]) -> Vec<Note> {
    let shown = written.iter().flat_map(|(files, _)| files.iter().take(layout::FILES_SHOWN));
    let paths: Vec<_> = shown.map(|file| file.path.as_str()).collect();
    let committed = git.map(|git| git.committed(&paths)).unwrap_or_default();
    let with_git_status = |file: &FileNote| WrittenFile {
        committed: committed.get(file.path.as_str()).copied(),
        file: file.clone(),
    };
    let note = |(files, at): &(Vec<FileNote>, Time)| {
        Note::of_files(&files.iter().map(with_git_status).collect::<Vec<_>>(), *at)
    };
    written.iter().map(note).collect()
}
