//! Sessions that ran under `LEDGER_OFF`. Their transcripts look like any other, so each is marked
//! while it runs, and no later hook or command reads it, or a fork of it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use chrono::TimeDelta;

use super::locate::created;
use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Compaction, Fact, Message, Role, Session, Time};
use crate::project::{disk, homes};
use crate::store::Ledger;

/// The extension of a mark beside the transcript, for containers that share only that folder.
const EXTENSION: &str = "ledger-off";

/// A file's times are coarser than a row's.
const CLOCK_SLACK: TimeDelta = TimeDelta::seconds(2);

pub fn is_asked_for() -> bool {
    env::var_os("LEDGER_OFF").is_some_and(|off| !off.is_empty() && off != "0")
}

/// One of the two marks is enough.
pub fn mark(session: &str, transcript: Option<&Path>) -> Result<()> {
    let touch = |mark: &Path| disk::private_file().open(mark).map(drop).on_path("write", mark);
    let beside =
        transcript.filter(|path| path.is_file()).map(|path| path.with_extension(EXTENSION));
    let is_marked = beside.is_some_and(|mark| touch(&mark).is_ok());
    let folder = folder().ok_or_else(|| Error::failed("there is no home folder"));
    let marked = folder.and_then(|folder| {
        disk::create_private_dir(&folder)?;
        touch(&folder.join(Session::id(session).hex()))
    });
    if is_marked { Ok(()) } else { marked }
}

pub fn has_session(session: &str) -> bool {
    folder().is_some_and(|folder| folder.join(Session::id(session).hex()).exists())
}

/// A subagent's transcript lies two folders down from its session's.
pub fn has_transcript(transcript: &Path) -> bool {
    transcript.ancestors().step_by(2).take(2).any(|path| path.with_extension(EXTENSION).exists())
}

/// Whether the fact is of such a session, or says that its own is a fork of one.
pub(super) fn has_fact(fact: &Fact) -> bool {
    let parent =
        if let Body::Session(event) = &fact.body { event.follows.as_deref() } else { None };
    fact.body.session().into_iter().chain(parent).any(has_session)
}

/// Claude Code's forks do not name their parent. They lie beside it, and begin with a copy of its
/// rows, ids and all. What the ledger holds already came from some earlier, ordinary session.
pub(super) fn has_original(ledger: &Ledger, transcript: &Path, facts: &[Fact]) -> Result<bool> {
    // Most people never keep a session out, and need not pay for listing a folder.
    let is_in_use = folder().is_some_and(|folder| folder.exists());
    let Some(beside) = transcript.parent().filter(|_| is_in_use) else { return Ok(false) };
    for fact in facts {
        if let Body::Message(Message { key, role: Role::Prompt, .. })
        | Body::Compaction(Compaction { key, .. }) = &fact.body
            && !ledger.has_fact(fact.id)?
        {
            let marks = disk::entries(beside).into_iter();
            let marks = marks.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
            return Ok(marks.map(|mark| mark.with_extension("jsonl")).any(|original| {
                created(&original) <= created(transcript) && has_row(&original, key, fact.at)
            }));
        }
    }
    Ok(false)
}

/// A transcript that was last changed before the row's time is not opened.
fn has_row(transcript: &Path, id: &str, at: Time) -> bool {
    let changed = transcript.metadata().and_then(|file| file.modified());
    changed.is_ok_and(|changed| at - Time::from(changed) < CLOCK_SLACK)
        && fs::read(transcript)
            .is_ok_and(|rows| String::from_utf8_lossy(&rows).contains(&format!("\"{id}\"")))
}

fn folder() -> Option<PathBuf> {
    Some(homes::user_data()?.join("kept-out"))
}
