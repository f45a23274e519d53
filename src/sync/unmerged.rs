//! The commit that a shared item carries while its work is unmerged. A teammate's brief keeps the
//! item out until that commit has reached them.

use std::collections::HashMap;

use crate::branches::{Branches, Reach};
use crate::error::Result;
use crate::model::{Item, Sighting, Spot};
use crate::project::Git;
use crate::workspace::Workspace;

pub struct Unmerged<'a> {
    workspace: &'a Workspace,
    branches: Branches<'a>,
    /// By branch and commit, which many items have in common.
    commits: HashMap<(Option<String>, Option<String>), Option<String>>,
}

impl<'a> Unmerged<'a> {
    pub fn of(workspace: &'a Workspace) -> Self {
        Self { workspace, branches: Branches::of(workspace), commits: HashMap::new() }
    }

    /// `shared` is how the item was last shared. Once that has no commit it never gets one again, or
    /// two people whose work stands differently would correct each other for ever.
    pub fn commit(&mut self, item: &Item, shared: Option<&Sighting>) -> Result<Option<String>> {
        let Self { workspace, branches, commits } = self;
        let sent = shared.and_then(|shared| shared.commit.clone());
        let Some(git) = &workspace.project.git else { return Ok(None) };
        if item.pinned || item.kind.is_rule() || shared.is_some() && sent.is_none() {
            return Ok(None);
        }
        let stated = workspace.ledger.spots_of(item.id)?.into_iter().filter(|(_, synced)| !synced);
        let mut first = None;
        for (spot, _) in stated {
            if spot == Spot::default() || branches.is_trunk(spot.branch.as_deref()) {
                return Ok(None);
            }
            match branches.reach(&spot) {
                Reach::Merged | Reach::Everywhere => return Ok(None),
                Reach::Here if branches.is_on_trunk() => return Ok(None),
                Reach::Here | Reach::Elsewhere => first = first.or(Some(spot)),
                Reach::Unknown => {}
            }
        }
        Ok(match first {
            Some(spot) if sent.is_none() || sent == spot.commit => {
                let known = commits.entry((spot.branch.clone(), spot.commit.clone()));
                known.or_insert_with(|| own_commit(git, branches, spot)).clone()
            }
            _ => sent,
        })
    }
}

/// A decision often comes before its branch's first commit, at one that everybody already has. The
/// branch's latest commit then stands for the work.
fn own_commit(git: &Git, branches: &Branches, spot: Spot) -> Option<String> {
    let is_on_trunk = |commit: &String| {
        let holders = ["branch", "--all", "--format=%(refname:lstrip=-1)", "--contains", commit];
        git.output(&holders).unwrap_or_default().lines().any(|name| branches.is_trunk(Some(name)))
    };
    let tip = || {
        let branch = format!("refs/heads/{}", spot.branch.as_ref()?);
        git.output(&["rev-parse", "--quiet", "--verify", &branch])
    };
    let own = spot.commit.clone().filter(|commit| !is_on_trunk(commit));
    own.or_else(|| tip().filter(|tip| !is_on_trunk(tip))).or(spot.commit)
}
