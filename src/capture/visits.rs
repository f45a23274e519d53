//! Records which project was at a path at each time.
//!
//! Clients file sessions by their folder's path, and containers mount every project at the same
//! one. So each session notes, in a log for that path, the project that it found there.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::clients::project_notes;
use crate::model::{Id, Time};
use crate::project::{Project, disk, homes};

#[derive(Serialize, Deserialize)]
struct Visit {
    at: Time,
    /// None for a command.
    session: Option<String>,
    /// Names the project across all its clones: the `clone` value of the first one seen.
    project: String,
    /// The [`disk::birthmark`] of its repository, or outside git of its folder.
    clone: String,
    commit: Option<String>,
    remote: Option<RemoteName>,
}

/// Hashes, since a remote's address may hold a password.
#[derive(Serialize, Deserialize, PartialEq)]
struct RemoteName {
    address: String,
    /// The last part of the address, which a fork shares. None for a remote on this machine.
    hosted_as: Option<String>,
}

/// The log of visits to one path, oldest first.
pub struct Visits {
    all: Vec<Visit>,
    /// The name that the log uses for the current project.
    ours: String,
}

impl Visits {
    /// `root` is the top of one of the project's worktrees.
    pub fn at(root: &Path, project: &Project) -> Self {
        let texts: Vec<_> = logs(root).filter_map(|log| fs::read_to_string(log).ok()).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let mut all: Vec<Visit> =
            lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
        all.sort_by_key(|visit| visit.at);
        let clone = disk::birthmark(own_folder(project));
        let ours = recognise(project, &clone, &all).unwrap_or_else(|| clone.clone());
        // A clone that was made after the last visit has been here since then.
        let made = disk::born(own_folder(project)).map(Time::from);
        if let Some(at) = made.filter(|made| all.last().is_some_and(|last| last.at < *made)) {
            let project = ours.clone();
            all.push(Visit { at, session: None, project, clone, commit: None, remote: None });
        }
        Self { all, ours }
    }

    /// Whether another project has been at this path.
    pub fn is_shared(&self) -> bool {
        self.all.iter().any(|visit| visit.project != self.ours)
    }

    /// A name for this project, if another was at this path first.
    pub fn name_as_newcomer(&self) -> Option<&str> {
        self.all.first().filter(|first| first.project != self.ours).map(|_| self.ours.as_str())
    }

    /// Whether a session that began at `began` ran in this project. If no hook saw the session, it
    /// is assigned to the project that was last seen here before then.
    pub fn is_ours(&self, session: Option<&str>, began: Time) -> bool {
        let is_its = |visit: &&Visit| session.is_some() && visit.session.as_deref() == session;
        let noted = self.all.iter().find(is_its);
        let last = || self.all.iter().rfind(|visit| visit.at <= began).or(self.all.first());
        noted.or_else(last).is_none_or(|visit| visit.project == self.ours)
    }
}

/// Logs that the project is at its path, unless that is already logged for this session.
pub fn note(project: &Project, session: Option<&str>) {
    let Some(log) = log_to_write(&project.root).filter(|_| !project.is_global()) else { return };
    let text = fs::read_to_string(log).unwrap_or_default();
    let is_noted = match session {
        Some(session) => text.contains(&format!("\"{session}\"")),
        None => text
            .lines()
            .last()
            .is_some_and(|last| last.contains(&disk::birthmark(own_folder(project)))),
    };
    if !is_noted {
        note_again(project, session);
    }
}

/// Logs a visit unconditionally. It is used at a session's end, since a later clone may be
/// recognisable only by the last commit. If a sandbox forbids the write, the session is assigned by
/// its time.
pub fn note_again(project: &Project, session: Option<&str>) -> Option<()> {
    let Visits { all, ours } = Visits::at(&project.root, project);
    let clone = disk::birthmark(own_folder(project));
    let arrival = all.last().filter(|last| last.clone == clone && last.commit.is_none());
    let visit = Visit {
        at: arrival.map_or_else(Time::now, |arrival| arrival.at),
        session: session.map(str::to_owned),
        project: ours,
        clone,
        commit: project.head(),
        remote: RemoteName::of(project),
    };
    let log = log_to_write(&project.root)?;
    disk::create_private_dir(log.parent()?).ok()?;
    let line = serde_json::to_string(&visit).ok()? + "\n";
    disk::private_file().append(true).open(log).ok()?.write_all(line.as_bytes()).ok()
}

/// The name under which the log has this clone, or another of the same project.
fn recognise(project: &Project, clone: &str, all: &[Visit]) -> Option<String> {
    if all.is_empty() {
        return None;
    }
    // Failing that, the folder may have become a repository since the last visit.
    let seen = all.iter().find(|visit| visit.clone == clone);
    let seen = seen.or(all.last().filter(|last| last.clone == disk::birthmark(&project.root)));
    seen.or_else(|| other_clone(project, all)).map(|visit| visit.project.clone())
}

fn other_clone<'a>(project: &Project, all: &'a [Visit]) -> Option<&'a Visit> {
    /// Enough to reach back past unpushed work, and few enough for a command line.
    const MOST_COMMITS: usize = 200;
    let remote = RemoteName::of(project);
    if let Some(visit) = all.iter().find(|visit| remote.is_some() && visit.remote == remote) {
        return Some(visit);
    }
    // Two projects that began from one template share its commits, but not their names.
    let name = remote.and_then(|remote| remote.hosted_as);
    let may_be_ours = |visit: &&Visit| {
        let theirs = visit.remote.as_ref().and_then(|remote| remote.hosted_as.as_ref());
        name.as_ref().zip(theirs).is_none_or(|(ours, theirs)| ours == theirs)
    };
    let candidates = || all.iter().rev().filter(may_be_ours);
    let mut seen = HashSet::new();
    let commits = candidates().filter_map(|visit| visit.commit.as_deref());
    let mut arguments = vec!["rev-list", "--no-walk", "--ignore-missing", "--end-of-options"];
    arguments.extend(commits.filter(|commit| seen.insert(*commit)).take(MOST_COMMITS));
    let held = project.git.as_ref()?.output(&arguments)?;
    candidates().find(|visit| visit.commit.as_ref().is_some_and(|commit| held.contains(commit)))
}

impl RemoteName {
    /// Of the first remote, however its address is spelt. Starting git would cost as much as a hook.
    fn of(project: &Project) -> Option<Self> {
        let config = fs::read_to_string(project.git.as_ref()?.common_dir.join("config")).ok()?;
        let (_, remotes) = config.split_once("[remote ")?;
        let url = remotes.lines().find_map(|line| line.trim().strip_prefix("url = "))?;
        let is_hosted = url.find(':').is_some_and(|colon| colon > 1) && !url.starts_with("file:");
        let address =
            url.rsplit("://").next()?.rsplit('@').next()?.replace(':', "/").to_lowercase();
        let address = address.trim_end_matches('/').trim_end_matches(".git");
        let hosted_as = address.rsplit('/').next().filter(|_| is_hosted).map(short_hash);
        Some(Self { address: short_hash(address), hosted_as })
    }
}

fn own_folder(project: &Project) -> &Path {
    project.git.as_ref().map_or(&project.root, |git| &git.common_dir)
}

/// The paths of the log. The first is beside the transcripts, since containers often share no other
/// part of the home folder. The second is for a path that has no transcript folder.
fn logs(root: &Path) -> impl Iterator<Item = PathBuf> {
    let name = format!("ledger-visits-{}", short_hash(&root.to_string_lossy()));
    let with_transcripts = project_notes(root);
    let folders = [
        with_transcripts.filter(|dir| dir.is_dir()),
        homes::user_state().map(|dir| dir.join("visits")),
    ];
    folders.into_iter().flatten().map(move |folder| folder.join(&name))
}

fn log_to_write(root: &Path) -> Option<PathBuf> {
    logs(root).next()
}

fn short_hash(text: &str) -> String {
    Id::of("visit", &text).hex()[..16].to_owned()
}
