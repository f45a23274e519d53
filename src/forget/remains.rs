//! Finds the copies that forgetting does not reach, so that the person can deal with them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::target::{Target, early_messages};
use super::words::{Likeness, Sought, own_texts, texts};
use crate::capture::locate;
use crate::error::Result;
use crate::model::{Body, Fact, Id, Time, Via};
use crate::views::session_file;
use crate::workspace::Workspace;

/// A phrase that more sessions than this have used is a turn of speech, and no copy.
const MOST_SESSIONS: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Remains {
    /// What else in the ledger holds the same words, the fullest copy first.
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
    sought: Sought,
    /// What a whole session recorded. It is too much to seek in the ledger, but not in saved files.
    recorded: Sought,
    sessions: BTreeSet<String>,
    transcripts: BTreeSet<PathBuf>,
    is_whole_session: bool,
    was_shared: bool,
}

impl Traces {
    pub fn add(&mut self, workspace: &Workspace, target: &Target) -> Result<()> {
        let ledger = &workspace.ledger;
        let facts = match target {
            Target::One(id) => {
                ledger.fact(*id)?.into_iter().chain(ledger.facts_about(*id)?).collect()
            }
            Target::Session(name) => {
                let facts = ledger.facts_of_session(name)?;
                for sweep in facts.iter().filter(|fact| matches!(fact.body, Body::Sweep(_))) {
                    self.recorded.add(&own_texts(&sweep.body));
                }
                for item in BTreeSet::from_iter(facts.iter().filter_map(|fact| fact.body.item())) {
                    ledger.item(item)?.iter().for_each(|item| self.recorded.add(&[&item.text]));
                    self.was_shared |= ledger.facts_about(item)?.iter().any(is_shared);
                }
                self.sessions.insert(name.clone());
                self.is_whole_session = true;
                Vec::new()
            }
            Target::Early(reply) => {
                vec![Fact::new(Body::Message(reply.clone()), Time::default())]
            }
            Target::Before(time) => {
                let sessions = ledger.sessions(Time(i64::MIN))?.into_iter();
                self.sessions.extend(
                    sessions.filter(|session| session.first_at < *time).map(|session| session.name),
                );
                Vec::new()
            }
        };
        let guess = if let Target::One(id) = target { ledger.guess(*id)? } else { None };
        let mut texts: Vec<_> = facts.iter().flat_map(|fact| own_texts(&fact.body)).collect();
        texts.extend(guess.as_ref().map(|guess| &*guess.identity.text));
        self.sought.add(&texts);
        self.sessions.extend(guess.map(|guess| guess.session));
        self.was_shared |= facts.iter().any(is_shared);
        self.sessions
            .extend(facts.iter().filter_map(|fact| fact.body.session()).map(str::to_owned));
        for session in &self.sessions {
            let known = ledger.transcripts_of(session)?;
            if known.is_empty() && !matches!(target, Target::Before(_)) {
                self.transcripts.extend(locate::of_session(workspace, session)?);
            }
            self.transcripts.extend(known);
        }
        Ok(())
    }

    /// `outdated` are the generated files that could not be rewritten.
    pub fn remains(mut self, workspace: &Workspace, outdated: Vec<PathBuf>) -> Result<Remains> {
        let (ledger, mut ids, mut seen) = (&workspace.ledger, Vec::new(), HashSet::new());
        for Holder { id, session, .. } in self.holders(workspace)? {
            ids.extend(seen.insert(id).then_some(id));
            if let Some(session) = session {
                self.transcripts.extend(ledger.transcripts_of(&session)?);
            }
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
                    || self.recorded.find_in(&file.text).is_some()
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

    fn holders(&self, workspace: &Workspace) -> Result<Vec<Holder>> {
        let mut holders = Vec::new();
        if self.sought.is_empty() {
            return Ok(holders);
        }
        let mut consider = |Fact { id, body, .. }: Fact| {
            holders.extend(self.sought.find_in(&texts(&body).join("\n")).map(|likeness| Holder {
                id: body.item().unwrap_or(id),
                session: body.session().map(str::to_owned),
                likeness,
            }));
        };
        early_messages(workspace)?.into_iter().for_each(&mut consider);
        workspace.ledger.each_fact(|envelope| {
            envelope.open().into_iter().flatten().for_each(&mut consider);
            Ok(true)
        })?;

        let mut users = HashMap::<_, HashSet<_>>::new();
        for Holder { session, likeness, .. } in &holders {
            for &phrase in &likeness.phrases {
                users.entry(phrase).or_default().insert(session.clone());
            }
        }
        holders.retain_mut(|Holder { likeness, .. }| {
            likeness.phrases.retain(|phrase| users[phrase].len() <= MOST_SESSIONS);
            likeness.has_line || !likeness.phrases.is_empty()
        });
        holders.sort_by_key(|it| Reverse((it.likeness.has_line, it.likeness.phrases.len())));
        Ok(holders)
    }

    fn is_in(&self, text: &str) -> bool {
        self.sought.find_in(text).is_some()
    }
}

/// Something in the ledger that holds some of the words.
struct Holder {
    id: Id,
    session: Option<String>,
    likeness: Likeness,
}

fn is_shared(fact: &Fact) -> bool {
    matches!(&fact.body, Body::Sighting(sighting) if sighting.via == Via::Sync)
}
