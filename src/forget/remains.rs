//! Finds the copies that forgetting does not reach, so that the person can deal with them.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::target::{Target, early_messages};
use crate::capture::locate;
use crate::error::Result;
use crate::model::{Body, Fact, Handoff, Id, Time, Via};
use crate::text::words::is_stop_word;
use crate::views::session_file;
use crate::workspace::Workspace;

/// The longest lines of a text say enough about it, and bound the cost of the search.
const LINES_SOUGHT: usize = 20;

/// A line with fewer words, such as "Thanks" or "Next steps", is in too many other texts.
const FEWEST_WORDS: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Remains {
    /// What else in the ledger holds the same words.
    #[serde(serialize_with = "Id::short_list")]
    pub ids: Vec<Id>,
    /// The sessions whose task list holds them.
    pub task_lists: Vec<String>,
    /// Generated files that could not be rewritten, the clients' transcripts, archives of them,
    /// and saved session files.
    pub files: Vec<PathBuf>,
    #[serde(skip)]
    pub has_outdated_views: bool,
    /// The remotes in whose history it may be.
    pub remotes: Vec<String>,
}

/// What is known of the target before it goes.
#[derive(Default)]
pub(super) struct Traces {
    /// The words of each of its lines.
    lines: Vec<Vec<String>>,
    sessions: BTreeSet<String>,
    transcripts: BTreeSet<PathBuf>,
    is_whole_session: bool,
    was_shared: bool,
}

impl Traces {
    pub fn of(workspace: &Workspace, target: &Target) -> Result<Self> {
        let (ledger, mut traces) = (&workspace.ledger, Self::default());
        let facts = match target {
            Target::One(id) => {
                ledger.fact(*id)?.into_iter().chain(ledger.facts_about(*id)?).collect()
            }
            Target::Session(name) => {
                let items: BTreeSet<_> = ledger
                    .facts_of_session(name)?
                    .iter()
                    .filter_map(|fact| fact.body.item())
                    .collect();
                for item in items {
                    traces.was_shared |= ledger.facts_about(item)?.iter().any(is_shared);
                }
                traces.sessions.insert(name.clone());
                traces.is_whole_session = true;
                Vec::new()
            }
            Target::Early(reply) => {
                vec![Fact::new(Body::Message(reply.clone()), Time::default())]
            }
            Target::Before(time) => {
                let sessions = ledger.sessions(Time(i64::MIN))?.into_iter();
                traces.sessions.extend(
                    sessions.filter(|session| session.first_at < *time).map(|session| session.name),
                );
                Vec::new()
            }
        };
        let mut texts: Vec<_> = facts.iter().map(|fact| text_of(&fact.body)).collect();
        if let Target::One(id) = target
            && let Some(guess) = ledger.guess(*id)?
        {
            texts.push(guess.identity.text);
            traces.sessions.insert(guess.session);
        }
        traces.lines = sought_lines(&texts);
        traces.was_shared |= facts.iter().any(is_shared);
        traces
            .sessions
            .extend(facts.iter().filter_map(|fact| fact.body.session()).map(str::to_owned));
        for session in &traces.sessions {
            let known = ledger.transcripts_of(session)?;
            if known.is_empty() && !matches!(target, Target::Before(_)) {
                traces.transcripts.extend(locate::of_session(workspace, session)?);
            }
            traces.transcripts.extend(known);
        }
        Ok(traces)
    }

    /// `outdated` are the generated files that could not be rewritten.
    pub fn remains(mut self, workspace: &Workspace, outdated: Vec<PathBuf>) -> Result<Remains> {
        let (ledger, mut ids) = (&workspace.ledger, Vec::new());
        if !self.lines.is_empty() {
            let mut holders = early_messages(workspace)?;
            holders.retain(|copy| self.is_in(&text_of(&copy.body)));
            ledger.each_fact(|envelope| {
                // Parsing every fact would take ten times as long as this first look.
                if self.may_be_in(&envelope.body.get().to_lowercase()) {
                    holders.extend(
                        envelope
                            .open()
                            .ok()
                            .flatten()
                            .filter(|fact| self.is_in(&text_of(&fact.body))),
                    );
                }
                Ok(true)
            })?;
            for Fact { id, body, .. } in holders {
                ids.push(body.item().unwrap_or(id));
                if let Some(session) = body.session() {
                    self.transcripts.extend(ledger.transcripts_of(session)?);
                }
            }
            let mut seen = HashSet::new();
            ids.retain(|id| seen.insert(*id));
        }

        let task_lists = self.task_lists(workspace)?;
        for session in &task_lists {
            self.transcripts.extend(ledger.transcripts_of(session)?);
        }

        let archive = workspace.project.ledger_dir.join("archive");
        let archived =
            std::fs::read_dir(archive).into_iter().flatten().flatten().map(|entry| entry.path());
        let archived = archived.filter(|path| {
            self.sessions.iter().any(|session| path.to_string_lossy().contains(session))
        });
        let saved = workspace
            .tolerate(session_file::list(workspace))
            .unwrap_or_default()
            .into_iter()
            .filter(|file| {
                self.is_in(&file.text)
                    || self.is_whole_session
                        && self.sessions.iter().any(|session| file.text.contains(session))
            });
        // A session in a database is named below that file.
        let file =
            |path: &PathBuf| Some(path.ancestors().take(2).find(|path| path.is_file())?.to_owned());
        let files = self.transcripts.iter().filter_map(file).collect::<BTreeSet<_>>().into_iter();
        let files = files.chain(archived).chain(saved.map(|file| file.path));
        Ok(Remains {
            ids,
            task_lists,
            has_outdated_views: !outdated.is_empty(),
            files: outdated.into_iter().chain(files).collect(),
            remotes: if self.was_shared { ledger.remotes()? } else { Vec::new() },
        })
    }

    fn task_lists(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let mut holders = Vec::new();
        for session in workspace.ledger.sessions_with_tasks()? {
            if workspace.ledger.tasks(&session)?.iter().any(|task| self.is_in(&task.text)) {
                holders.push(session);
            }
        }
        Ok(holders)
    }

    fn may_be_in(&self, lower_case: &str) -> bool {
        self.lines.iter().any(|line| line.iter().all(|word| lower_case.contains(word)))
    }

    fn is_in(&self, text: &str) -> bool {
        let held: HashSet<_> = words(text).into_iter().collect();
        self.lines.iter().any(|line| line.iter().all(|word| held.contains(word)))
    }
}

fn is_shared(fact: &Fact) -> bool {
    matches!(&fact.body, Body::Sighting(sighting) if sighting.via == Via::Sync)
}

/// The first text is the thing itself, and is sought however short it is.
fn sought_lines(texts: &[String]) -> Vec<Vec<String>> {
    let lines = texts.iter().flat_map(|text| text.lines()).map(words);
    let lines: BTreeSet<_> = lines.filter(|line| line.len() >= FEWEST_WORDS).collect();
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
    lines.truncate(LINES_SOUGHT);
    lines.extend(texts.first().map(|text| words(text)).filter(|whole| !whole.is_empty()));
    lines
}

/// Whole words as they are spelt, unlike the search's, so that they are found in raw JSON too.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !is_stop_word(word));
    words.map(str::to_owned).collect()
}

/// What people or agents wrote in a fact, a field to a line.
fn text_of(body: &Body) -> String {
    let paths;
    let texts: Vec<&String> = match body {
        Body::Item(identity) => vec![&identity.text],
        Body::Sighting(sighting) => sighting.details.texts().chain([&sighting.quote]).collect(),
        Body::Mark(mark) => vec![&mark.answer],
        Body::Message(message) => {
            let asks = message
                .asks
                .iter()
                .flat_map(|ask| [&ask.question, &ask.answer].into_iter().chain(&ask.options));
            asks.chain([&message.text]).collect()
        }
        Body::Compaction(compaction) => compaction.summary.iter().collect(),
        Body::Sweep(sweep) => {
            let Handoff { goal, state, completed, remaining, next, tests, read_first, files } =
                &sweep.handoff;
            // On a line of its own, a path would be sought in every message that names the file.
            let named = read_first.iter().map(|reading| reading.path.as_str());
            paths =
                Vec::from_iter(named.chain(files.iter().map(|file| file.path.as_str()))).join(" ");
            let lists = completed.iter().chain(remaining).chain(&sweep.unsaved);
            lists
                .chain([goal, state, next, tests, &sweep.closed, &paths])
                .chain(read_first.iter().map(|reading| &reading.why))
                .chain(files.iter().flat_map(|file| [&file.status, &file.note]))
                .collect()
        }
        Body::Session(_) | Body::Write(_) | Body::Restore(_) | Body::Tombstone(_) => Vec::new(),
    };
    texts.into_iter().map(String::as_str).collect::<Vec<_>>().join("\n")
}
