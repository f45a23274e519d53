//! Reading a transcript without knowing whose it is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::ALL;
use super::shared::Client;
use super::shared::Stamp;
use super::shared::jsonl::{self, OPENING_LINES, Opening};
use crate::error::{Error, Result};
use crate::model::{Body, Fact, Id, Recorded, SessionStep, Thread};

pub fn identify(path: &Path) -> Result<Opening<&'static dyn Client>> {
    if let Some(client) = ALL.iter().find(|client| client.stamp(path).is_some()) {
        return Ok(Opening::Known(*client));
    }
    jsonl::opening(path, |row| ALL.iter().copied().find(|client| client.wrote(row)))
}

/// None if the transcript does not exist.
pub fn stamp(path: &Path) -> Option<Stamp> {
    Stamp::of_file(path).or_else(|| ALL.iter().find_map(|client| client.stamp(path)))
}

pub fn not_a_transcript(path: &Path) -> Error {
    Error::input(format!("{} is not a transcript of any known client", path.display()))
        .hint("name one of a client's .jsonl files; with no file, all of this project's are found")
}

/// A transcript, and after it those of the subagents that its session ran.
pub fn with_subagents(transcript: &Path) -> Vec<PathBuf> {
    let subagents = ALL.iter().flat_map(|client| client.subagents(transcript));
    std::iter::once(transcript.to_owned()).chain(subagents).collect()
}

/// What the start of a transcript says.
pub struct Header {
    pub session: String,
    /// The folder that the session began in, normalised; empty if it does not say.
    pub folder: String,
    /// Whether it says that a program runs the client.
    pub headless: bool,
}

/// Reads only as far as the session's id and folder. None if the file is empty or is no client's
/// transcript.
pub fn peek(path: &Path) -> Result<Option<Header>> {
    let Opening::Known(client) = identify(path)? else { return Ok(None) };
    let mut reader = client.open(path, &[])?;
    for _ in 0..OPENING_LINES {
        if reader.next()?.is_none() || !reader.state().folders.start.is_empty() {
            break;
        }
    }
    let state = reader.state();
    Ok(Some(Header {
        session: state.session.clone(),
        folder: state.folders.start.clone(),
        headless: state.headless,
    }))
}

/// Reads only as far as the fact with that id.
pub fn has_fact(path: &Path, id: Id) -> Result<bool> {
    let Opening::Known(client) = identify(path)? else { return Ok(false) };
    let mut reader = client.open(path, &[])?;
    while let Some(facts) = reader.next()? {
        if facts.iter().any(|fact| fact.id == id) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Parses a whole transcript without storing it. A fork's thread includes what it inherited.
pub fn threads(path: &Path) -> Result<Vec<Thread>> {
    let mut reader = match identify(path)? {
        Opening::Known(client) => client.open(path, &[])?,
        Opening::Blank => return Ok(Vec::new()),
        Opening::Foreign => return Err(not_a_transcript(path)),
    };
    let (mut threads, mut undone, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut keep = |facts: Vec<Fact>| {
        for fact in facts.into_iter().filter(|fact| seen.insert(fact.id)) {
            match &fact.body {
                Body::Session(event) if event.step == SessionStep::Undo => {
                    undone.push(event.time..fact.at);
                }
                _ => add_to_thread(&mut threads, fact),
            }
        }
    };
    while let Some(facts) = reader.next()? {
        keep(facts);
    }
    keep(reader.finish());
    Ok(threads.into_iter().map(|thread| thread.without(&undone)).collect())
}

fn add_to_thread(threads: &mut Vec<Thread>, Fact { id, at, body }: Fact) {
    let session = body.session().unwrap_or_default().to_owned();
    let name = match &body {
        Body::Session(fork) => fork.follows.as_ref().unwrap_or(&session),
        _ => &session,
    };
    let index = threads.iter().rposition(|thread| thread.session == *name).unwrap_or_else(|| {
        threads.push(Thread::default());
        threads.len() - 1
    });
    let thread = &mut threads[index];
    thread.session = session;
    match body {
        Body::Message(body) => thread.messages.push(Recorded { id, at, body }),
        Body::Write(body) => thread.writes.push(Recorded { id, at, body }),
        Body::Compaction(body) => thread.compactions.push(Recorded { id, at, body }),
        Body::Restore(body) => thread.restores.push(Recorded { id, at, body }),
        _ => {}
    }
}
