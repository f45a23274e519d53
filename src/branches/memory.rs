//! Git's answers, kept in small files beside the ledger. They hold only hashes and file names, and
//! losing them costs the time to ask again.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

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

pub struct Memory {
    /// None until there is a ledger.
    dir: Option<PathBuf>,
    landed: OnceCell<BTreeMap<String, String>>,
}

impl Memory {
    pub fn at(dir: Option<PathBuf>) -> Self {
        Self { dir, landed: OnceCell::new() }
    }

    /// The commit in which release 0.3 saw the spot's work arrive. It kept that only in this file,
    /// and git may have forgotten since.
    pub fn landed_before_facts(&self, spot: &Spot) -> Option<String> {
        let key = Id::of("spot", &json!({ "branch": spot.branch(), "commit": spot.commit })).hex();
        self.landed.get_or_init(|| self.read("landed.json")).get(&key[..16]).cloned()
    }

    pub fn read<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let bytes = self.dir.as_ref().and_then(|dir| fs::read(dir.join(name)).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// A sandbox may refuse this, and git is then asked again.
    pub fn write(&self, name: &str, content: &impl Serialize) {
        let Some((dir, json)) = self.dir.as_ref().zip(serde_json::to_vec(content).ok()) else {
            return;
        };
        let write = |()| disk::replace_from(Some(dir), &dir.join(name), &json);
        disk::create_private_dir(dir).and_then(write).ok();
    }
}
