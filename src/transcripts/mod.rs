//! Reads either client's transcript into one neutral stream of facts.
//!
//! Reading can stop after any line and carry on in another process: [`State`] is all that it needs.

mod claude;
mod codex;
mod fill;
mod json;
mod lines;
pub mod paths;
mod scene;
mod summary;

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Fact, Message, Recorded, Task, Thread, Time};
pub use fill::{Fill, context_fill};
pub use json::lenient_json;
use json::{Raw, each_record};
use lines::Lines;
use paths::Worktrees;
use scene::Scene;
pub use scene::fork;
pub use summary::bare_summary;

/// How far a transcript has been read, and what was still undecided there. Its text is redacted.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// Bytes read.
    pub offset: u64,
    /// Lines that were not JSON, or too long to read.
    pub damaged: u64,
    newlines: u64,
    /// Whether a line before the first known row was no typed record at all.
    has_strange_start: bool,
    client: Option<Client>,
    scene: Scene,
}

#[derive(Debug, Serialize, Deserialize)]
enum Client {
    Claude(claude::Claude),
    Codex(codex::Codex),
}

impl State {
    /// Whether the file is something else. One that has only just been begun is not.
    pub fn is_foreign(&self) -> bool {
        self.client.is_none() && self.has_strange_start
    }

    /// The session of the latest line.
    pub fn session(&self) -> &str {
        &self.scene.session
    }

    /// The folder that the session started in, as [`paths::normalise`] spells it.
    pub fn start_folder(&self) -> &str {
        &self.scene.folders.start
    }

    /// The assistant's latest words, while it is not known whether they close the turn.
    pub fn trailing_reply(&self) -> Option<(Time, &Message)> {
        self.scene.reply.as_ref().map(|(at, message)| (*at, message))
    }

    /// The agent's own task list; none if it never kept one.
    pub fn tasks(&self) -> Option<&[Task]> {
        self.scene.tasks.as_deref()
    }

    fn read_line(&mut self, line: &str) {
        self.scene.line = self.newlines + 1;
        if self.client.is_none() {
            let sound = each_record(line, |row: Raw| {
                self.has_strange_start |= !row.get("type").exists();
                self.client = self.client.take().or(Client::of(row));
            });
            self.has_strange_start |= !sound;
        }
        let scene = &mut self.scene;
        let sound = match &mut self.client {
            Some(Client::Claude(claude)) => each_record(line, |row| claude.read(&row, scene)),
            Some(Client::Codex(codex)) => each_record(line, |row| codex.read(&row, scene)),
            None => json::is_sound(line),
        };
        self.damaged += u64::from(!sound);
    }
}

impl Client {
    fn of(row: Raw) -> Option<Self> {
        let kind = row.get("type").text()?;
        let has = |field| row.get(field).exists();
        if has("payload") && codex::ROW_TYPES.contains(&&*kind) {
            Some(Self::Codex(codex::Codex::default()))
        } else if has("sessionId") || has("leafUuid") || row.get("message").get("role").exists() {
            Some(Self::Claude(claude::Claude::default()))
        } else {
            None
        }
    }
}

pub struct Reader {
    path: PathBuf,
    lines: Lines<BufReader<File>>,
    state: State,
}

impl Reader {
    /// Carries on from `state`. Paths inside any of the `worktrees` come out relative.
    pub fn open(path: &Path, mut state: State, worktrees: &[PathBuf]) -> Result<Self> {
        let mut file = File::open(path).on_path("read", path)?;
        if state.offset > 0 {
            file.seek(SeekFrom::Start(state.offset)).on_path("read", path)?;
        } else {
            state.scene.session = path.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        state.scene.folders.worktrees = Worktrees::new(worktrees);
        let lines = Lines::new(BufReader::with_capacity(64 << 10, file));
        Ok(Self { path: path.to_owned(), lines, state })
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The facts that one more line settles; none at the end, or at a line still being written.
    pub fn next_line(&mut self) -> Result<Option<Vec<Fact>>> {
        let Some(line) = self.lines.next().on_path("read", &self.path)? else { return Ok(None) };
        match line.text.as_deref() {
            // Text that no record could begin with is not waiting for its end.
            Some(text) if line.ended || json::is_sound(text) || !json::may_begin_record(text) => {
                self.state.read_line(text)
            }
            None if line.ended => self.state.damaged += 1,
            _ => return Ok(None),
        }
        self.state.offset += line.size;
        self.state.newlines += u64::from(line.ended);
        Ok(Some(std::mem::take(&mut self.state.scene.facts)))
    }

    /// Takes the transcript to be over, so that its trailing reply closes the last turn.
    pub fn finish(&mut self) -> Vec<Fact> {
        self.state.scene.close_turn();
        std::mem::take(&mut self.state.scene.facts)
    }
}

/// The refusal of a file in which no line was a known client's.
pub fn not_a_transcript(path: &Path) -> Error {
    Error::input(format!("{} is not a Claude Code or Codex transcript", path.display()))
        .hint("they are the .jsonl files under ~/.claude/projects and ~/.codex/sessions")
}

/// Reads no further than it takes to tell whose the transcript is, and where it began.
pub fn peek(path: &Path) -> Result<State> {
    const LINES: usize = 1000;
    let mut reader = Reader::open(path, State::default(), &[])?;
    for _ in 0..LINES {
        if reader.next_line()?.is_none() || !reader.state.start_folder().is_empty() {
            break;
        }
    }
    Ok(reader.state)
}

/// Everything in one transcript, with no ledger. A fork's thread includes what it inherited.
pub fn threads(path: &Path) -> Result<Vec<Thread>> {
    let mut reader = Reader::open(path, State::default(), &[])?;
    let (mut threads, mut seen) = (Vec::new(), HashSet::new());
    let mut keep = |facts: Vec<Fact>| {
        let unseen = facts.into_iter().filter(|fact| seen.insert(fact.id));
        unseen.for_each(|fact| add_to_thread(&mut threads, fact));
    };
    while let Some(facts) = reader.next_line()? {
        keep(facts);
    }
    keep(reader.finish());
    if reader.state.is_foreign() { Err(not_a_transcript(path)) } else { Ok(threads) }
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
