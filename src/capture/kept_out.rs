//! Sessions that ran under `LEDGER_OFF`. Their transcripts look like any other, so each is marked
//! while it runs, and no later hook or command reads it, or a fork of it.

use std::cell::OnceCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use chrono::TimeDelta;

use super::locate::created;
use crate::clients;
use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Fact, Message, Role, Session, Time};
use crate::project::{disk, homes};
use crate::store::Ledger;

/// The extension of a mark beside the transcript, for containers that share only that folder.
const EXTENSION: &str = "ledger-off";

/// A file's times are coarser than a row's.
const CLOCK_SLACK: TimeDelta = TimeDelta::seconds(2);

pub fn is_asked_for() -> bool {
    env::var_os("LEDGER_OFF").is_some_and(|off| !off.is_empty() && off != "0")
}

/// One of the two marks is enough. The one in our own folder says where the transcript is.
pub fn mark(session: &str, transcript: Option<&Path>) -> Result<()> {
    let write = |mark: &Path, text: &str| {
        let file = disk::private_file().truncate(!text.is_empty()).open(mark);
        file.and_then(|mut file| file.write_all(text.as_bytes())).on_path("write", mark)
    };
    let beside =
        transcript.filter(|path| path.is_file()).map(|path| path.with_extension(EXTENSION));
    let is_marked = beside.is_some_and(|mark| write(&mark, "").is_ok());
    let folder = folder().ok_or_else(|| Error::failed("there is no home folder"));
    let marked = folder.and_then(|folder| {
        disk::create_private_dir(&folder)?;
        let place = transcript.and_then(Path::to_str).unwrap_or_default();
        write(&folder.join(Session::id(session).hex()), place)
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

/// The transcripts that are kept out, looked up when they are first needed.
#[derive(Default)]
pub(super) struct Originals(OnceCell<Vec<(PathBuf, Time)>>);

impl Originals {
    /// Whether a transcript that begins with these facts is a fork of one. Most clients' forks do
    /// not name their parent, but begin with a copy of its messages. What the ledger holds already
    /// came from some earlier, ordinary session.
    pub fn have_fork(&self, ledger: &Ledger, transcript: &Path, facts: &[Fact]) -> Result<bool> {
        let originals = self.0.get_or_init(marked_transcripts);
        if originals.is_empty() {
            return Ok(false);
        }
        for fact in facts {
            if let Body::Message(Message { role: Role::Prompt, .. }) | Body::Compaction(_) =
                fact.body
                && !ledger.has_fact(fact.id)?
            {
                return Ok(originals.iter().any(|(original, changed)| {
                    fact.at - *changed < CLOCK_SLACK
                        && created(original) <= created(transcript)
                        && clients::has_fact(original, fact.id).unwrap_or(false)
                }));
            }
        }
        Ok(false)
    }
}

/// Each with the time of its last change.
fn marked_transcripts() -> Vec<(PathBuf, Time)> {
    let marks = folder().map(|folder| disk::entries(&folder)).unwrap_or_default();
    let paths = marks.iter().flat_map(fs::read_to_string).map(PathBuf::from);
    paths.filter_map(|path| clients::stamp(&path).map(|stamp| (path, stamp.changed))).collect()
}

fn folder() -> Option<PathBuf> {
    Some(homes::user_data()?.join("kept-out"))
}
