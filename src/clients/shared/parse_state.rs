//! What every client's reader keeps between lines, and how it records what it finds.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::json::Raw;
use super::paths::Folders;
use crate::model::{
    Ask, Body, Compaction, Fact, FileWrite, Form, Message, Role, SessionEvent, SessionStep, Task,
    TaskStatus, Time, Undone,
};
use crate::text::{clean, clip};

/// The most entries in a [`Waiting`] list or a task list. Real sessions have a handful at a time.
const REMEMBERED: usize = 200;

/// Characters kept of a task's title.
const TASK_CHARS: usize = 300;

/// How many unknown types of row are counted apart, and the characters kept of a name.
const UNKNOWN_TYPES: usize = 20;
const NAME_CHARS: usize = 40;

/// Where the conversation is. Only redacted text is kept here, since it is stored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ParseState {
    pub session: String,
    pub branch: Option<String>,
    pub folders: Folders,
    pub at: Time,
    pub line: u64,
    pub tokens: Option<u64>,
    /// Whether a program runs the client, with no terminal.
    pub headless: bool,
    /// Lines that were not JSON, or too long to read.
    pub damaged: u64,
    /// How many rows there were of each type that this release does not know.
    pub unknown: BTreeMap<String, u64>,
    /// The client's version, where it says.
    pub version: String,
    /// The assistant's latest words, until something shows whether they close the turn.
    pub reply: Option<(Time, Message)>,
    pub tasks: Option<Vec<Task>>,
    /// The turns that are taken back for now, and may be restored; an empty span if there are none.
    /// None where the transcript cannot say.
    #[serde(skip)]
    pub pending_undo: Option<Undone>,
    /// Whether the transcript has lost its beginning, so that a row which was read before may now
    /// get another key.
    #[serde(default)]
    pub is_cut: bool,
    /// When this session's latest message was sent.
    spoke_at: Option<Time>,
    /// The facts found on the current line.
    #[serde(skip)]
    pub facts: Vec<Fact>,
}

impl ParseState {
    /// The assistant's latest words, while it is not known whether they close the turn.
    pub fn trailing_reply(&self) -> Option<(Time, &Message)> {
        self.reply.as_ref().map(|(at, message)| (*at, message))
    }

    pub fn set_time(&mut self, timestamp: Raw) {
        self.at = Time::parse(timestamp.name()).unwrap_or(self.at);
    }

    pub fn set_branch(&mut self, branch: Raw) {
        if let Some(branch) = branch.text().filter(|name| self.branch.as_deref() != Some(name)) {
            self.branch = Some(clean(&branch)).filter(|name| !name.is_empty() && name != "HEAD");
        }
    }

    pub fn set_version(&mut self, version: Raw) {
        if !["", &self.version].contains(&version.name()) {
            self.version = clip(&clean(version.name()), NAME_CHARS);
        }
    }

    /// Counts a row of a type that this release does not know.
    pub fn pass_over(&mut self, kind: &str) {
        let kind = if kind.is_empty() { "no type" } else { kind };
        let has_room = self.unknown.len() < UNKNOWN_TYPES || self.unknown.contains_key(kind);
        let name = if has_room { clip(&clean(kind), NAME_CHARS) } else { "others".to_owned() };
        *self.unknown.entry(name).or_default() += 1;
    }

    /// Sets the session that rows belong to. If the file already has another session's messages,
    /// this one is recorded as its fork.
    pub fn set_session(&mut self, session: &str) {
        if session.is_empty() || session == self.session {
            return;
        }
        self.close_turn();
        let parent = std::mem::replace(&mut self.session, session.to_owned());
        if let Some(time) = self.spoke_at.take() {
            self.facts.push(fork(session, parent, time));
        }
    }

    /// A key for a row that has no id of its own.
    pub fn key_by_time(&self, role: &str) -> String {
        let moment = if self.at == Time::default() { self.line as i64 } else { self.at.0 };
        format!("{}/{moment}/{role}", self.session)
    }

    pub fn message(&self, key: String, role: Role, form: Form, text: String) -> Message {
        Message {
            key,
            session: self.session.clone(),
            role,
            form,
            text,
            asks: Vec::new(),
            line: Some(self.line),
            branch: self.branch.clone(),
            tokens: self.tokens,
            headless: self.headless,
        }
    }

    pub fn say(&mut self, at: Time, message: Message) {
        if !message.text.trim().is_empty() {
            self.spoke_at = self.spoke_at.max(Some(at));
            self.facts.push(Fact::new(Body::Message(message), at));
        }
    }

    pub fn prompt(&mut self, key: String, form: Form, text: String) {
        self.say(self.at, self.message(key, Role::Prompt, form, text));
    }

    /// Records a use of the structured question tool: its questions as a reply, or its answers as a
    /// prompt.
    pub fn choice(&mut self, key: String, role: Role, mut asks: Vec<Ask>) {
        let words =
            |ask: &Ask| if role == Role::Reply { &ask.question } else { &ask.answer }.clone();
        asks.retain(|ask| !words(ask).is_empty());
        let text = asks.iter().map(words).collect::<Vec<_>>().join("\n");
        self.say(self.at, Message { asks, ..self.message(key, role, Form::Choice, text) });
    }

    /// A plan that the person has just approved.
    pub fn plan(&mut self, key: String, text: String) {
        self.say(self.at, self.message(key, Role::Reply, Form::Plan, text));
    }

    /// Takes back all that was said from that time until now.
    pub fn undo(&mut self, since: Time) {
        self.close_turn();
        if since < self.at {
            let event = session_event(&self.session, SessionStep::Undo, since);
            self.facts.push(Fact::new(Body::Session(event), self.at));
        }
    }

    pub fn hold_reply(&mut self, key: String, text: String) {
        let message = self.message(key, Role::Reply, Form::Plain, text).cleaned();
        if !message.text.is_empty() {
            self.reply = Some((self.at, message));
        }
    }

    pub fn close_turn(&mut self) {
        if let Some((at, message)) = self.reply.take() {
            self.say(at, message);
        }
    }

    /// Describes a write. [`Self::wrote`] records it once it is known to have succeeded.
    pub fn write(&self, key: String, path: &str, subagent: bool) -> FileWrite {
        let (session, path) = (self.session.clone(), self.folders.name(path));
        FileWrite { key, session, path, line: None, subagent }
    }

    /// Records a write, at the line that shows it to have succeeded.
    pub fn wrote(&mut self, write: FileWrite) {
        if !write.path.is_empty() {
            let write = FileWrite { line: Some(self.line), ..write };
            self.facts.push(Fact::new(Body::Write(write), self.at));
        }
    }

    pub fn compacted(&mut self, compaction: Compaction) {
        self.close_turn();
        let compaction = Compaction {
            session: self.session.clone(),
            line: Some(self.line),
            tokens_before: compaction.tokens_before.or(self.tokens),
            ..compaction
        };
        self.tokens = compaction.tokens_after;
        self.facts.push(Fact::new(Body::Compaction(compaction), self.at));
    }

    /// Replaces the task list. `title` is the field that holds each task's text.
    pub fn set_tasks(&mut self, list: Raw, title: &str) {
        let tasks = list.list().into_iter();
        let task = |entry: Raw| task("", entry.get(title), entry.get("status"));
        self.tasks = Some(tasks.map(task).filter(|task| !task.text.is_empty()).collect());
    }

    /// Adds or changes one task. An absent title or status stays as it was.
    pub fn update_task(&mut self, id: &str, title: Raw, status: Raw) {
        let tasks = self.tasks.get_or_insert_default();
        let new = task(id, title, status);
        match tasks.iter().position(|task| task.id == id) {
            Some(index) if status.name() == "deleted" => drop(tasks.remove(index)),
            Some(index) => {
                let old = &mut tasks[index];
                old.status = if status.exists() { new.status } else { old.status };
                if title.exists() {
                    old.text = new.text;
                }
            }
            None if title.exists() => {
                tasks.push(new);
                tasks.drain(..tasks.len().saturating_sub(REMEMBERED));
            }
            None => {}
        }
    }
}

fn task(id: &str, title: Raw, status: Raw) -> Task {
    let status = status.parse().unwrap_or(TaskStatus::Pending);
    Task { id: id.to_owned(), text: clip(&clean(&title.string()), TASK_CHARS), status }
}

/// The fact that `session` began as a copy of `parent` as it stood at `time`.
pub fn fork(session: &str, parent: String, time: Time) -> Fact {
    let event = session_event(session, SessionStep::Fork, time);
    Fact::new(Body::Session(SessionEvent { follows: Some(parent), ..event }), time)
}

fn session_event(session: &str, step: SessionStep, time: Time) -> SessionEvent {
    SessionEvent {
        session: session.to_owned(),
        step,
        time,
        branch: None,
        worktree: String::new(),
        follows: None,
        commit: None,
    }
}

/// One question of the structured question tool, which has the same shape in most clients.
pub fn ask(question: Raw) -> Ask {
    let label = |option: Raw| option.get("label").or(option).string();
    let options = question.get("options").list().into_iter().map(label).collect();
    let words = question.get("question").or(question.get("title")).string();
    Ask { question: words, options, answer: String::new() }
}

/// A short list of named things that a later line will complete. When it is full, the oldest is
/// dropped.
#[derive(Debug, Serialize, Deserialize)]
pub struct Waiting<T>(VecDeque<(String, T)>);

impl<T> Default for Waiting<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Waiting<T> {
    pub fn add(&mut self, name: &str, thing: T) {
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back((name.to_owned(), thing));
    }

    pub fn take(&mut self, name: &str) -> Option<T> {
        let index = self.0.iter().rposition(|(other, _)| other == name)?;
        self.0.remove(index).map(|(_, thing)| thing)
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().rfind(|(other, _)| other == name).map(|(_, thing)| thing)
    }

    /// Takes out the entry with the lowest rank; of several, the oldest.
    pub fn take_first_by<K: Ord>(&mut self, rank: impl Fn(&T) -> K) -> Option<(String, T)> {
        let index = (0..self.0.len()).min_by_key(|&index| rank(&self.0[index].1))?;
        self.0.remove(index)
    }

    pub fn take_newest(&mut self) -> Option<T> {
        self.0.pop_back().map(|(_, thing)| thing)
    }

    pub fn take_oldest(&mut self) -> Option<(String, T)> {
        self.0.pop_front()
    }
}

/// A short hash, to recognise a text later without storing it.
pub fn digest(text: &str) -> String {
    blake3::hash(text.trim().as_bytes()).to_hex()[..8].to_owned()
}
