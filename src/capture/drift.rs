//! Whether a client's newest transcripts still read as they should.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use crate::clients;
use crate::clients::shared::Client;
use crate::error::Result;
use crate::model::{Body, Fact, Form, Role};
use crate::project::Project;

/// One transcript alone may be odd, as a subagent's is.
const TRANSCRIPTS: usize = 3;

/// With fewer of them, nothing follows from what is missing.
const ENOUGH_ROWS: u64 = 4;
const ENOUGH_MESSAGES: u64 = 3;

/// What was made of the rows that one version of a client wrote.
#[derive(Default)]
pub struct Sample {
    /// Empty where the rows do not say.
    pub version: String,
    pub rows: u64,
    /// How many there were of each type that this release does not know.
    pub unknown: BTreeMap<String, u64>,
    prompts: u64,
    replies: u64,
}

impl Sample {
    /// Of the version that wrote last. None if the client has written nothing.
    pub fn newest(client: &dyn Client, project: &Project) -> Option<Self> {
        let mut paths = client.transcripts(&project.worktree_roots());
        paths.sort_by_cached_key(|path| Reverse(clients::stamp(path).map(|stamp| stamp.changed)));
        let samples = paths.iter().take(TRANSCRIPTS).flat_map(|path| Self::of(client, path));
        samples.reduce(Self::with)
    }

    pub fn unknown_rows(&self) -> u64 {
        self.unknown.values().sum()
    }

    /// Why the format seems to have changed, if it does. New bookkeeping alone is no sign of that.
    pub fn fault(&self) -> Option<&'static str> {
        let unknown = self.unknown_rows();
        let is_one_sided = |missing, found| missing == 0 && found >= ENOUGH_MESSAGES;
        if self.rows >= ENOUGH_ROWS && unknown * 2 > self.rows {
            Some("most of its rows are not understood")
        } else if is_one_sided(self.prompts, self.replies) {
            Some("none of your prompts is found")
        } else if is_one_sided(self.replies, self.prompts) {
            Some("none of the agent's replies is found")
        } else if self.prompts + self.replies == 0 && unknown >= ENOUGH_ROWS {
            Some("no message is found")
        } else {
            None
        }
    }

    /// A resumed session has several versions' rows, of which the last one's count.
    fn of(client: &dyn Client, path: &Path) -> Result<Self> {
        let mut reader = client.open(path, &[])?;
        let (mut sample, mut earlier) = (Self::default(), BTreeMap::new());
        while let Some(facts) = reader.next()? {
            let state = reader.state();
            if state.version != sample.version {
                if !sample.version.is_empty() {
                    (sample, earlier) = (Self::default(), state.unknown.clone());
                }
                sample.version.clone_from(&state.version);
            }
            sample.rows += 1;
            sample.count(&facts);
        }
        sample.count(&reader.finish());
        for (kind, all) in &reader.state().unknown {
            let new = all - earlier.get(kind).unwrap_or(&0);
            sample.unknown.extend((new > 0).then(|| (kind.clone(), new)));
        }
        Ok(sample)
    }

    fn count(&mut self, facts: &[Fact]) {
        for fact in facts {
            let Body::Message(message) = &fact.body else { continue };
            match (message.role, message.form) {
                (_, Form::Plan) | (Role::Prompt, Form::Plain | Form::Command) => self.prompts += 1,
                (Role::Reply, Form::Plain) => self.replies += 1,
                _ => {}
            }
        }
    }

    fn with(mut self, older: Self) -> Self {
        if older.version == self.version {
            self.rows += older.rows;
            self.prompts += older.prompts;
            self.replies += older.replies;
            for (kind, count) in older.unknown {
                *self.unknown.entry(kind).or_default() += count;
            }
        }
        self
    }
}
