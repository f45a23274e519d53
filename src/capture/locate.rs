//! Finds transcripts, whichever client wrote them.

use std::path::{Path, PathBuf};
use std::slice;
use std::time::SystemTime;

use super::starts;
use super::visits::Visits;
use crate::clients;
use crate::clients::shared::Client;
use crate::clients::shared::paths::Worktrees;
use crate::error::Result;
use crate::model::Time;
use crate::project::{Project, homes};
use crate::workspace::Workspace;

/// A session's own transcript, by its id, whichever client it ran in.
pub fn of_session(workspace: &Workspace, session: &str) -> Result<Option<PathBuf>> {
    let read_from = workspace.ledger.transcripts_of(session)?;
    Ok(clients::ALL.iter().find_map(|client| client.transcript_of(session, &read_from)))
}

/// The transcripts of sessions that began in any worktree or subfolder of the project. One that
/// `is_known` to be the project's is not opened.
pub fn of_project(project: &Project, is_known: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let found = clients::ALL.iter().flat_map(|client| of_client(*client, project, &is_known));
    oldest_first(found.collect()).iter().flat_map(|path| clients::with_subagents(path)).collect()
}

pub fn of_client(
    client: &dyn Client,
    project: &Project,
    is_known: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let roots = project.worktree_roots();
    let worktrees = Worktrees::new(&roots);
    let mut shared: Vec<_> = roots.iter().map(|root| (root, Visits::at(root, project))).collect();
    shared.retain(|(_, visits)| visits.is_shared());
    let mut found = Vec::new();
    for (folder, mut paths) in starts::by_folder(client, client.transcripts(&roots), &is_known) {
        let Some(folder) = folder else {
            found.extend(paths);
            continue;
        };
        let is_below =
            |root: &PathBuf| Worktrees::new(slice::from_ref(root)).relative(&folder).is_some();
        if !belongs(&folder, project, &worktrees) {
            // Its folder may have gone, or it may have been ingested by name.
            paths.retain(|path| is_known(path));
        } else if let Some((_, visits)) = shared.iter().find(|(root, _)| is_below(root)) {
            paths.retain(|path| is_known(path) || ran_here(path, visits));
        }
        found.extend(paths);
    }
    found
}

/// Messages that a fork repeats go to whichever session is read first, so read the parent first.
pub fn oldest_first(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by_cached_key(|path| (created(path), path.clone()));
    paths
}

/// When a file was made, or where the system does not say, last changed.
pub fn created(path: &Path) -> Option<SystemTime> {
    let of_file = path.metadata().and_then(|file| file.created().or(file.modified()));
    of_file.ok().or_else(|| clients::ALL.iter().find_map(|client| client.begun(path)))
}

fn ran_here(transcript: &Path, visits: &Visits) -> bool {
    let session = clients::peek(transcript).ok().flatten().map(|header| header.session);
    visits.is_ours(session.as_deref(), created(transcript).map_or_else(Time::now, Time::from))
}

fn belongs(folder: &str, project: &Project, worktrees: &Worktrees) -> bool {
    if !Path::new(folder).is_absolute() {
        return false;
    }
    match Project::discover(Path::new(folder)) {
        // A repository inside ours is a project of its own.
        Ok(Project { git: Some(theirs), .. }) => {
            project.git.as_ref().is_some_and(|ours| ours.common_dir == theirs.common_dir)
        }
        // So is a folder with its own ledger, and every folder below the home folder.
        Ok(theirs) if theirs.root != project.root => {
            theirs.root.starts_with(&project.root)
                && !theirs.ledger_dir.exists()
                && homes::real_home().is_none_or(|home| !home.starts_with(&project.root))
        }
        Ok(_) => true,
        Err(_) => worktrees.relative(folder).is_some(),
    }
}
