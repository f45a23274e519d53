//! Git's answers, kept in two small files beside the ledger. They hold only hashes, and losing
//! them costs the time to ask again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reach;
use crate::model::{Id, Spot};
use crate::project::{Git, disk};
use crate::workspace::Workspace;

const LANDED: &str = "landed.json";

pub struct Memory {
    /// None until there is a ledger.
    dir: Option<PathBuf>,
    file: String,
    here: Answers,
    /// The commit that holds each spot's work. It outlasts the branch and its reflog.
    landed: Option<BTreeMap<String, String>>,
}

/// True for as long as HEAD stays where it is.
#[derive(Default, Serialize, Deserialize)]
struct Answers {
    head: String,
    reach: BTreeMap<String, Reach>,
}

impl Memory {
    pub fn load(workspace: &Workspace, git: &Git) -> Self {
        let dir = workspace.ledger.dir().map(|dir| dir.join("branches"));
        let file = format!("{}.json", Id::of("worktree", &git.worktree()));
        let head = Id::of("head", &(git.head(), git.branch(), git.head_log_size())).hex();
        let stored = read::<Answers>(dir.as_deref(), &file);
        let here =
            if stored.head == head { stored } else { Answers { head, ..Answers::default() } };
        Self { dir, file, here, landed: None }
    }

    pub fn reach(&self, spot: &Spot) -> Option<Reach> {
        self.here.reach.get(&key(spot)).copied()
    }

    pub fn landed(&mut self, spot: &Spot) -> Option<String> {
        self.all_landed().get(&key(spot)).cloned()
    }

    pub fn remember(&mut self, spot: &Spot, reach: Reach, landed: Option<String>) {
        self.here.reach.insert(key(spot), reach);
        self.all_landed().extend(landed.map(|commit| (key(spot), commit)));
    }

    /// A sandbox may refuse this, and git is then asked again.
    pub fn save(&self) {
        let Some((dir, landed)) = self.dir.as_ref().zip(self.landed.as_ref()) else { return };
        for (name, json) in
            [(&*self.file, serde_json::json!(self.here)), (LANDED, serde_json::json!(landed))]
        {
            let write =
                |()| disk::replace_from(Some(dir), &dir.join(name), json.to_string().as_bytes());
            disk::create_private_dir(dir).and_then(write).ok();
        }
    }

    fn all_landed(&mut self) -> &mut BTreeMap<String, String> {
        self.landed.get_or_insert_with(|| read(self.dir.as_deref(), LANDED))
    }
}

fn key(spot: &Spot) -> String {
    Id::of("spot", spot).hex()[..16].to_owned()
}

fn read<T: DeserializeOwned + Default>(dir: Option<&Path>, name: &str) -> T {
    let bytes = dir.and_then(|dir| fs::read(dir.join(name)).ok());
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
