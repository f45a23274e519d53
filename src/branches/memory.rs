//! Git's answers, kept in small files beside the ledger. They hold only hashes and file names, and
//! losing them costs the time to ask again.

use std::collections::BTreeMap;
use std::fs;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reach;
use super::squash::Search;
use crate::model::{Id, Spot};
use crate::project::disk;

/// One worktree's answers by [`key`]. They are true for as long as no ref moves.
#[derive(Default, Serialize, Deserialize)]
pub struct Answers {
    pub stamp: String,
    pub by_spot: BTreeMap<String, Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub reach: Reach,
    /// The latest commit of the work, if it has any of its own.
    pub commit: Option<String>,
    /// A commit of the trunk that holds the work.
    pub landed: Option<String>,
}

/// What stays true when refs move, in every worktree.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// The commits at which each unmerged spot's work was last seen to stop, by [`key`].
    pub tips: BTreeMap<String, Vec<String>>,
    pub searches: BTreeMap<String, Search>,
}

impl Findings {
    /// Each commit on a branch starts a search. Past this many, those of no known tip are dropped.
    const SEARCHES_KEPT: usize = 300;

    pub fn prune(&mut self) {
        self.tips.retain(|_, tips| !tips.is_empty());
        if self.searches.len() > Self::SEARCHES_KEPT {
            self.searches.retain(|tip, _| self.tips.values().any(|tips| tips.contains(tip)));
        }
    }
}

pub fn key(spot: &Spot) -> String {
    Id::of("spot", spot).hex()[..16].to_owned()
}

/// The folder of those files; none until there is a ledger.
pub struct Memory(pub Option<std::path::PathBuf>);

impl Memory {
    pub fn read<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let bytes = self.0.as_ref().and_then(|dir| fs::read(dir.join(name)).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// A sandbox may refuse this, and git is then asked again.
    pub fn write(&self, name: &str, content: &impl Serialize) {
        let Some((dir, json)) = self.0.as_ref().zip(serde_json::to_vec(content).ok()) else {
            return;
        };
        let write = |()| disk::replace_from(Some(dir), &dir.join(name), &json);
        disk::create_private_dir(dir).and_then(write).ok();
    }
}
