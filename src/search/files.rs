//! The files that were worked on: written by an agent's tools, or changed since the last commit.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::clients::shared::paths::Worktrees;
use crate::error::Result;
use crate::model::{Item, Kind, Time};
use crate::standing::Here;
use crate::store::{Among, Selection, SessionWrites};
use crate::text::path::normalise;
use crate::workspace::Workspace;

/// Its fields are the JSON that `files` prints.
#[derive(Debug, Default, Serialize)]
pub struct File {
    pub path: String,
    /// Zero for a file that was changed only through the shell or by hand.
    pub writes: u32,
    /// The latest write.
    pub at: Option<Time>,
    /// Whether it differs from the last commit; None if git cannot tell.
    pub uncommitted: Option<bool>,
    /// The latest first.
    pub sessions: Vec<SessionWrites>,
    /// Looked up only for a file that was asked about by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Vec<Item>>,
}

/// The stored name of what someone typed in `folder`; empty for the top of the worktree.
/// A path that means nothing there is taken from the project's root, as the ledger prints paths.
pub fn name(workspace: &Workspace, typed: &str, folder: &Path) -> Result<String> {
    let near = name_from(workspace, typed, folder);
    let is_meant = Path::new(typed).starts_with(".")
        || Path::new(typed).starts_with("..")
        || folder.join(typed).exists()
        || !workspace.ledger.writes_under(&near)?.is_empty();
    Ok(if is_meant { near } else { name_from(workspace, typed, &workspace.project.root) })
}

fn name_from(workspace: &Workspace, typed: &str, folder: &Path) -> String {
    let path = normalise(typed, &folder.to_string_lossy());
    let worktrees = Worktrees::new(&workspace.project.worktree_roots());
    let resolved = || Some(normalise(dunce::canonicalize(&path).ok()?.to_str()?, ""));
    let inside = |path: &str| worktrees.relative(path).map(str::to_owned);
    inside(&path).or_else(|| inside(&resolved()?)).unwrap_or(path)
}

/// The file with this stored name, or the files below it: the latest written first.
pub fn list(workspace: &Workspace, place: &str) -> Result<Vec<File>> {
    let mut files = BTreeMap::<String, File>::new();
    for (path, by_session) in workspace.ledger.writes_under(place)? {
        let file = files.entry(path).or_default();
        file.writes += by_session.writes;
        file.at = file.at.max(Some(by_session.at));
        file.sessions.push(by_session);
    }
    add_git_status(workspace, place, &mut files);

    let is_folder = place.is_empty() || files.keys().any(|path| path != place);
    if !is_folder {
        let decisions = decisions_naming(workspace, place)?;
        if !(decisions.is_empty() && files.is_empty()) {
            files.entry(place.to_owned()).or_default().decisions = Some(decisions);
        }
    }
    let mut files: Vec<_> = files.into_iter().map(|(path, file)| File { path, ..file }).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.at));
    Ok(files)
}

fn add_git_status(workspace: &Workspace, place: &str, files: &mut BTreeMap<String, File>) {
    let only = if place.is_empty() { &[][..] } else { &[place] };
    let Some(changes) = workspace.project.git.as_ref().and_then(|git| git.changes(only)) else {
        return;
    };
    let is_inside = |path: &str| !path.starts_with('/') && path.get(1..3) != Some(":/");
    for (path, file) in files.iter_mut() {
        file.uncommitted = is_inside(path).then_some(false);
    }
    for change in changes {
        files.entry(change.path).or_default().uncommitted = Some(true);
    }
}

fn decisions_naming(workspace: &Workspace, path: &str) -> Result<Vec<Item>> {
    let here = Here::of(workspace);
    let among = Among::Naming(&here.names_of(path)?);
    here.unended(&Selection { kinds: &[Kind::Decision], among, ..Selection::default() })
}
