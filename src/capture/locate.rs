//! Finds transcripts where the clients keep them. A folder that cannot be listed holds none.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::Result;
use crate::project::{Project, homes};
use crate::transcripts::paths::Worktrees;
use crate::transcripts::peek;
use crate::workspace::Workspace;

/// A session's own transcript, by its id, whichever client it ran in.
pub fn of_session(workspace: &Workspace, session: &str) -> Result<Option<PathBuf>> {
    let (claude_name, codex_ending) = (format!("{session}.jsonl"), format!("-{session}.jsonl"));
    let is_it = |path: &PathBuf| {
        let name = file_name(path);
        let is_rollout = name.starts_with("rollout-") && name.ends_with(&codex_ending);
        (name == claude_name || is_rollout) && path.is_file()
    };
    let read_before = workspace.ledger.transcripts_of(session)?.into_iter().find(is_it);
    Ok(read_before
        .or_else(|| claude_folders().iter().map(|folder| folder.join(&claude_name)).find(is_it))
        .or_else(|| rollouts().into_iter().find(is_it)))
}

/// The transcripts of sessions that began in any worktree or subfolder of the project.
pub fn of_project(project: &Project) -> Vec<PathBuf> {
    let roots = project.worktree_roots();
    let slugs: Vec<_> = roots.iter().map(|root| homes::slug(root).to_lowercase()).collect();
    // Many folders share a slug, so it only narrows the search: each file says where it began.
    let may_be_ours = |folder: &PathBuf| {
        let name = file_name(folder).to_lowercase();
        slugs.iter().any(|slug| name.starts_with(&slug[..slug.len().min(homes::SLUG_CHARS)]))
    };
    let folders = claude_folders().into_iter().filter(may_be_ours);
    let sessions = folders.flat_map(|folder| entries(&folder)).filter(|path| is_jsonl(path));

    let worktrees = Worktrees::new(&roots);
    let is_ours = |path: &PathBuf| {
        peek(path).is_ok_and(|state| belongs(state.start_folder(), project, &worktrees))
    };
    let found = oldest_first(sessions.chain(rollouts()).filter(is_ours).collect());
    found.iter().flat_map(|path| with_subagents(path)).collect()
}

/// A transcript, and after it the files of the subagents that its session ran.
pub fn with_subagents(transcript: &Path) -> Vec<PathBuf> {
    let subagents = below(&transcript.with_extension("").join("subagents"));
    std::iter::once(transcript.to_owned()).chain(subagents).collect()
}

/// Every `.jsonl` file below a folder.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), entries(folder));
    while let Some(path) = pending.pop() {
        if is_jsonl(&path) {
            found.push(path);
        } else if !path.is_symlink() {
            pending.extend(entries(&path));
        }
    }
    found.sort();
    found
}

/// What a fork repeats belongs to whichever session is read first, so that should be its parent.
pub fn oldest_first(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by_cached_key(|path| (born(path), path.clone()));
    paths
}

/// When a file was made, or where the system does not say, last changed.
pub fn born(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.created().or(file.modified())).ok()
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
                && homes::home().is_none_or(|home| !home.starts_with(&project.root))
        }
        Ok(_) => true,
        Err(_) => worktrees.relative(folder).is_some(),
    }
}

fn claude_folders() -> Vec<PathBuf> {
    homes::claude().map(|home| entries(&home.join("projects"))).unwrap_or_default()
}

fn rollouts() -> Vec<PathBuf> {
    let under =
        |home: PathBuf| ["sessions", "archived_sessions"].map(|name| below(&home.join(name)));
    homes::codex().map(under).unwrap_or_default().concat()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file()
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
