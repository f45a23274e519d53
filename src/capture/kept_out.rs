//! Sessions that ran under `LEDGER_OFF`. Their transcripts look like any other, so each is marked
//! while it runs, and no later hook or command reads it.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, OnPath, Result};
use crate::model::Session;
use crate::project::{disk, homes};

/// Of the mark beside a transcript, for containers that share no other part of the home folder.
const EXTENSION: &str = "ledger-off";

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

fn folder() -> Option<PathBuf> {
    Some(homes::user_data()?.join("kept-out"))
}
