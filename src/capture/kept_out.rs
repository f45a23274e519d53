//! Sessions that ran under `LEDGER_OFF`. Their transcripts look like any other, so each is marked
//! while it runs, and no later hook or command reads it, or a fork of it.

use std::cell::RefCell;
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

/// One of the two marks is enough. The one in our own folder lists the session's transcripts.
pub fn mark(session: &str, transcript: Option<&Path>) -> Result<()> {
    let write = |mark: &Path, line: Option<&str>| {
        let listed = fs::read_to_string(mark).unwrap_or_default();
        let new = line.filter(|line| !listed.lines().any(|old| old == *line));
        let text = new.map(|line| format!("{line}\n")).unwrap_or_default();
        let file = disk::private_file().append(true).open(mark);
        file.and_then(|mut file| file.write_all(text.as_bytes())).on_path("write", mark)
    };
    let beside =
        transcript.filter(|path| path.is_file()).map(|path| path.with_extension(EXTENSION));
    let is_marked = beside.is_some_and(|mark| write(&mark, None).is_ok());
    let folder = folder().ok_or_else(|| Error::failed("there is no home folder"));
    let marked = folder.and_then(|folder| {
        disk::create_private_dir(&folder)?;
        write(&folder.join(Session::id(session).hex()), transcript.and_then(Path::to_str))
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

/// The transcripts that are kept out, each with the time of its last change. They are looked up when
/// they are first needed.
#[derive(Default)]
pub(super) struct Originals {
    listed: RefCell<Option<Vec<(PathBuf, Time)>>>,
}

impl Originals {
    /// Marks one more.
    pub fn add(&self, session: &str, transcript: &Path) -> Result<()> {
        self.listed.take();
        mark(session, Some(transcript))
    }

    /// Whether a transcript that begins with these facts is a fork of one. Most clients' forks do
    /// not name their parent, but begin with a copy of its messages. What the ledger holds already
    /// came from some earlier, ordinary session.
    pub fn have_fork(&self, ledger: &Ledger, transcript: &Path, facts: &[Fact]) -> Result<bool> {
        // Most people never keep a session out, and need not pay for listing folders.
        let Some(folder) = folder().filter(|folder| folder.exists()) else { return Ok(false) };
        for fact in facts {
            if let Body::Message(Message { role: Role::Prompt, .. }) | Body::Compaction(_) =
                fact.body
                && !ledger.has_fact(fact.id)?
            {
                let mut listed = self.listed.borrow_mut();
                let listed = listed.get_or_insert_with(|| listed_in(&folder));
                let mut beside = marked_beside(transcript);
                beside.retain(|original| !listed.contains(original));
                return Ok(listed.iter().chain(&beside).any(|(original, changed)| {
                    fact.at - *changed < CLOCK_SLACK
                        && created(original) <= created(transcript)
                        && clients::has_fact(original, fact.id).unwrap_or(false)
                }));
            }
        }
        Ok(false)
    }
}

fn listed_in(folder: &Path) -> Vec<(PathBuf, Time)> {
    let lists: String = disk::entries(folder).iter().flat_map(fs::read_to_string).collect();
    lists.lines().map(PathBuf::from).filter_map(with_last_change).collect()
}

/// Our own folder lacks one that was marked in a container, or has been moved since.
fn marked_beside(transcript: &Path) -> Vec<(PathBuf, Time)> {
    let beside = transcript.parent().map(disk::entries).unwrap_or_default();
    let marks = beside.iter().filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    marks.map(|mark| mark.with_extension("jsonl")).filter_map(with_last_change).collect()
}

fn with_last_change(transcript: PathBuf) -> Option<(PathBuf, Time)> {
    clients::stamp(&transcript).map(|stamp| (transcript, stamp.changed))
}

fn folder() -> Option<PathBuf> {
    Some(homes::user_data()?.join("kept-out"))
}
