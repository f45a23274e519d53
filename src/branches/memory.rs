//! Git's answers, kept in small files beside the ledger. They hold only hashes and file names, and
//! losing them costs the time to ask again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Reach;
use super::survey::Search;
use crate::model::{Id, Spot, Time};
use crate::project::disk;

const FINDINGS: &str = "findings.json";

/// One worktree's answers by [`key`]. They are true for as long as no ref moves.
#[derive(Default, Serialize, Deserialize)]
pub struct Answers {
    /// A hash of the state of the refs when these answers were given.
    pub stamp: String,
    /// One for each attempt that was made at the spot, the latest first.
    pub by_spot: BTreeMap<String, Vec<Answer>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub reach: Reach,
    /// The latest commit of the work, if it has any of its own.
    pub commit: Option<String>,
    /// A commit of the trunk that holds the work.
    pub landed: Option<String>,
    /// When the work was begun. What was said at its spot before then has the next answer.
    pub since: Option<Time>,
}

impl Answer {
    pub fn plain(reach: Reach) -> Self {
        Self { reach, commit: None, landed: None, since: None }
    }
}

/// What stays true when refs move, in every worktree.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// The last commits of each unmerged spot's work, in case its branch is deleted: by [`key`],
    /// and then by the millisecond at which the attempt was begun.
    pub tips: BTreeMap<String, BTreeMap<i64, Vec<String>>>,
    /// The search for each tip's squash, by that tip.
    pub searches: BTreeMap<String, Search>,
    #[serde(skip)]
    landed_before_facts: BTreeMap<String, String>,
}

impl Findings {
    /// Each commit on a branch starts a search. Past this many, only those in `tips` are kept.
    const SEARCHES_KEPT: usize = 300;

    pub fn all_tips(&self) -> BTreeSet<String> {
        self.tips.values().flat_map(BTreeMap::values).flatten().cloned().collect()
    }

    /// The commit in which release 0.3 saw the spot's work arrive. It kept that only in a file, and
    /// git may have forgotten since.
    pub fn landed_before_facts(&self, spot: &Spot) -> Option<&String> {
        let key = Id::of("spot", &json!({ "branch": spot.branch(), "commit": spot.commit })).hex();
        self.landed_before_facts.get(&key[..16]).filter(|_| !spot.after_merge)
    }

    fn prune(&mut self) {
        let tells = |(start, tips): (&i64, &Vec<_>)| Time(*start) > Time::FIRST || !tips.is_empty();
        self.tips.retain(|_, attempts| attempts.iter().any(tells));
        if self.searches.len() > Self::SEARCHES_KEPT {
            let tips = self.all_tips();
            self.searches.retain(|tip, _| tips.contains(tip));
        }
    }
}

pub fn key(spot: &Spot) -> String {
    Id::of("spot", spot).hex()[..16].to_owned()
}

pub struct Memory {
    /// None until there is a ledger.
    dir: Option<PathBuf>,
}

impl Memory {
    pub fn at(dir: Option<PathBuf>) -> Self {
        Self { dir }
    }

    pub fn findings(&self) -> Findings {
        Findings { landed_before_facts: self.read("landed.json"), ..self.read(FINDINGS) }
    }

    pub fn keep(&self, mut findings: Findings) {
        findings.prune();
        self.write(FINDINGS, &findings);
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
