//! The commit that a shared item carries while its work is unmerged. A teammate's brief keeps the
//! item out until that commit has reached them, or until it is shared again with none.

use crate::branches::Reach;
use crate::error::Result;
use crate::model::{Item, Spot};
use crate::standing::{Here, telling};
use crate::workspace::Workspace;

/// `sent` is what the item last carried. It only ever moves on: from no commit yet, to a commit, to
/// untraceable or for a rule abandoned, to none. Otherwise two people whose work stands differently
/// would correct each other for ever.
pub fn commit(workspace: &Workspace, item: &Item, sent: Option<&str>) -> Result<Option<String>> {
    let (ledger, branches, here) = (&workspace.ledger, workspace.branches(), Here::of(workspace));
    // A rule holds on every branch. Its commit only says whether it may replace another for good.
    let is_rule = item.kind.is_rule();
    if workspace.project.git.is_none() || item.pinned || is_rule && item.supersedes.is_empty() {
        return Ok(None);
    }
    // An item of the trunk may have superseded another on a branch alone.
    let mut statements = vec![ledger.spots_of(item.id)?];
    for &old in &item.supersedes {
        statements.push(ledger.spots_replacing(old, item.id)?.0);
    }
    let is_waiting =
        |spots: &Vec<Spot>| !spots.iter().rev().any(|spot| branches.is_settled(ledger, spot));
    let waiting = statements.into_iter().map(telling).find(is_waiting).unwrap_or_default();
    let Some(spot) = waiting.iter().rev().min_by_key(|spot| here.reach(spot)) else {
        return Ok(None);
    };
    Ok(match (here.reach(spot), sent.filter(|sent| *sent != Spot::UNCOMMITTED)) {
        _ if spot.is_shared() => sent.map(str::to_owned),
        (Reach::Here, _) if branches.is_on_trunk() => None,
        (Reach::Abandoned, _) if is_rule => Some(Spot::ABANDONED.to_owned()),
        // Its branch is back, or may have been merged after all.
        (_, Some(Spot::ABANDONED)) => None,
        (Reach::Unsure, _) if !is_rule => Some(Spot::UNTRACEABLE.to_owned()),
        (_, Some(sent)) => Some(sent.to_owned()),
        (_, None) => {
            branches.commit_of(ledger, spot).or_else(|| Some(Spot::UNCOMMITTED.to_owned()))
        }
    })
}
