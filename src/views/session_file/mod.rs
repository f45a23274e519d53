//! Saving session files, and finding this project's among those of all projects.

pub mod layout;
pub mod read;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::places::sessions_folder;
use crate::capture::visits::Visits;
use crate::error::{Error, OnPath, Result};
use crate::items::lookup;
use crate::model::{FileNote, Item, Kind, Recorded, Status, Sweep, Tier, Time, when};
use crate::project::{Git, Project, disk};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::text::{clean, clip};
use crate::workspace::Workspace;
use crate::{handoff, questions, views};
use layout::SessionFile;
pub use read::Header;

/// Items of one sort, and lines of git's status. A reader would not get through more.
const ENOUGH: usize = 60;

/// Rows in the table of files. Git takes longer over each path, the more it is asked about.
const FILES_SHOWN: usize = 200;

/// A session file on disk.
#[derive(Serialize)]
pub struct Saved {
    pub path: PathBuf,
    pub at: Time,
    #[serde(skip)]
    pub header: Header,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    modified: Time,
}

/// What has happened in git since a file was saved.
#[derive(Serialize)]
pub struct Since {
    /// The branch that it was saved on, if that is not this one.
    pub saved_on: Option<String>,
    pub commits: usize,
    /// The files that those commits changed, and those changed since and not committed.
    pub changed: Vec<String>,
}

/// Writes a new file, and gives its path and text.
pub fn save(workspace: &Workspace, topic: &str) -> Result<(PathBuf, String)> {
    let file = gather(workspace, clean(topic))?;
    let text = file.render();
    let topic = if file.topic.is_empty() { &file.handoff.goal } else { &file.topic };
    let names = (1..).map(|attempt| layout::name(file.at, topic, attempt));
    let path = disk::write_new(&sessions_folder()?, names, text.as_bytes()).map_err(|error| {
        error.hint(
            "in an agent's sandbox, run this one command outside it: it writes to the home folder",
        )
    })?;
    if !layout::is_well_formed(&path, &fs::read_to_string(&path).on_path("read", &path)?) {
        return Err(Error::failed(format!(
            "{} does not read back as a session file",
            path.display()
        )));
    }
    Ok((path, text))
}

fn gather(workspace: &Workspace, topic: String) -> Result<SessionFile> {
    let (ledger, git) = (&workspace.ledger, workspace.project.git.as_ref());
    let own = workspace.session.as_deref().map(|session| ledger.last_sweep_of(session));
    let sweep = match own.transpose()?.flatten() {
        Some(own) if own.handoff.has_progress() => Some(own),
        own => handoff::current(workspace)?.or(own),
    };
    let mut handoff = sweep.as_ref().map(|sweep| sweep.handoff.clone()).unwrap_or_default();
    if let Some(closed) = sweep.as_ref().filter(|sweep| !sweep.closed.is_empty()) {
        handoff.state = format!("Closed: {}", closed.closed);
    }
    let mut sessions = Vec::from_iter(workspace.session.as_deref());
    sessions.extend(sweep.as_ref().and_then(|sweep| sweep.origin.session.as_deref()));
    let more_files = add_written(workspace, &sessions, &mut handoff.files)?;
    Ok(SessionFile {
        at: Time::now(),
        topic,
        project: workspace.project.root.display().to_string(),
        branch: workspace.project.branch().unwrap_or_default(),
        commit: git.and_then(Git::head).unwrap_or_default(),
        handoff,
        more_files,
        stale: sweep
            .as_ref()
            .map(|sweep| handoff::staleness(workspace, sweep))
            .transpose()?
            .flatten(),
        items: items(workspace, &sessions, sweep.as_ref())?,
        git: git.map(git_state).unwrap_or_default(),
    })
}

/// All that these sessions stated, then the rules and whatever is unfinished on this branch.
fn items(
    workspace: &Workspace,
    sessions: &[&str],
    sweep: Option<&Recorded<Sweep>>,
) -> Result<Vec<Item>> {
    let here = Here::of(workspace);
    let all = Selection { oldest_first: true, ..Selection::default() };
    let latest = Selection { limit: Some(ENOUGH), ..Selection::default() };
    let swept = sweep.map(|sweep| sweep.outcome.saved.as_slice()).unwrap_or_default();
    let mut items = lookup::items(workspace, swept)?;
    items.retain(|item| item.standing.applies());
    for &session in sessions {
        items.extend(here.unended(&Selection { among: Among::Session(session), ..all })?);
    }
    if sweep.is_none_or(|sweep| sweep.origin.session.is_none()) {
        items.extend(here.of_this_work(latest)?);
    }
    let lasting = &[Kind::Constraint, Kind::Feedback, Kind::Setup];
    items.extend(here.items(&Selection {
        kinds: lasting,
        tier: Some(Tier::Priority),
        ..latest
    })?);
    let unfinished = &[Kind::Task, Kind::Blocker, Kind::Failed, Kind::Question];
    items.extend(here.of_this_work(Selection { kinds: unfinished, ..latest })?);
    items.extend(handoff::carried(workspace)?);
    items.extend(questions::to_settle(workspace)?);
    let mut seen = HashSet::new();
    let is_live = |item: &Item| matches!(item.status, Status::Active | Status::Open);
    items.retain(|item| is_live(item) && item.tier != Tier::Scratch && seen.insert(item.id));
    items.sort_by_key(|item| (item.kind, item.guess.is_some(), item.at));
    Ok(items)
}

/// Adds the latest files that were written and not described, and says how many found no room.
/// Git says how far they have come.
fn add_written(
    workspace: &Workspace,
    sessions: &[&str],
    files: &mut Vec<FileNote>,
) -> Result<usize> {
    let mut listed: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
    for session in sessions {
        let written = workspace.ledger.paths_written(session, Time::default())?.into_iter();
        let unlisted = written.filter(|(path, _)| listed.insert(path.clone()));
        files.extend(unlisted.map(|(path, _)| FileNote { path, ..FileNote::default() }));
    }
    let more = files.drain(files.len().min(FILES_SHOWN)..).len();
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    let committed =
        workspace.project.git.as_ref().map(|git| git.committed(&paths)).unwrap_or_default();
    for file in files.iter_mut().filter(|file| file.status.is_empty()) {
        let is_done = committed.get(&file.path) == Some(&true);
        file.status = if is_done { "done" } else { "in-progress" }.to_owned();
    }
    Ok(more)
}

fn git_state(git: &Git) -> Vec<String> {
    let Some(changes) = git.changes(&[]) else {
        let cause = git.check().err().map_or("`git status` failed".to_owned(), |why| why.message);
        return vec![format!("not known, as {cause}")];
    };
    let mut lines: Vec<_> = changes
        .iter()
        .take(ENOUGH)
        .map(|change| format!("{} {}", change.code, change.path))
        .collect();
    match changes.len() {
        0 => lines.push("nothing to commit".to_owned()),
        count if count > ENOUGH => lines.push(format!("and {} more", count - ENOUGH)),
        _ => {}
    }
    for command in [&["diff", "--shortstat", "HEAD", "--"][..], &["log", "-5", "--format=%h %s"]] {
        lines.extend(git.output(command).unwrap_or_default().lines().map(str::to_owned));
    }
    lines.iter().map(|line| clean(line)).collect()
}

/// This project's files, newest first.
pub fn list(workspace: &Workspace) -> Result<Vec<Saved>> {
    let mut files = all()?;
    files.retain(|file| file.is_of(workspace));
    Ok(files)
}

/// The newest file with this in its name, or else of that day. This project's come first.
pub fn named(workspace: &Workspace, name: &str) -> Result<Saved> {
    let wanted = name.to_lowercase().replace(' ', "-");
    let day = when::past(name, Time::now()).ok().map(Time::date);
    let mut files = all()?;
    files.sort_by_cached_key(|file| !file.is_of(workspace));
    let by_name = files.iter().position(|file| file.name().to_lowercase().contains(&wanted));
    let by_day = || files.iter().position(|file| Some(file.at.date()) == day);
    let found = by_name.or_else(by_day).map(|place| files.swap_remove(place));
    found.ok_or_else(|| {
        Error::input(format!("no session file has `{}` in its name", clip(name, 60)))
            .hint("`ledger session list` shows the names")
    })
}

pub fn at_path(path: &Path) -> Result<Saved> {
    let text = disk::read_if_present(path)?.unwrap_or_default();
    let Some(header) = Header::read(&text, &path.file_name().unwrap_or_default().to_string_lossy())
    else {
        return Err(Error::input(format!(
            "{} has none of a session file's sections",
            path.display()
        ))
        .hint("`ledger session list` shows the files that have"));
    };
    let modified = modified(path).unwrap_or_default();
    // Other tools' files give a day and no time, and copying a file changes its own time.
    let is_exact = header.commit.is_some();
    let at = header.at.filter(|at| is_exact || at.date() != modified.date()).unwrap_or(modified);
    Ok(Saved { path: path.to_owned(), at, header, text, modified })
}

fn all() -> Result<Vec<Saved>> {
    let paths =
        fs::read_dir(sessions_folder()?).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths =
        paths.filter(|path| path.to_string_lossy().ends_with(layout::SUFFIX) && path.is_file());
    let mut files: Vec<_> = paths.filter_map(|path| at_path(&path).ok()).collect();
    files.sort_by_key(|file| std::cmp::Reverse((file.at, file.modified)));
    Ok(files)
}

fn modified(path: &Path) -> Option<Time> {
    fs::metadata(path).ok()?.modified().ok().map(Time::from)
}

/// Whether a file's `Project` means this one: any of its worktrees, or if no such folder is there,
/// its name.
pub fn is_this_project(workspace: &Workspace, project: &str) -> bool {
    let (here, path) = (&workspace.project, Path::new(project));
    let shared = |project: &Project| {
        project.git.as_ref().map_or(&project.root, |git| &git.common_dir).clone()
    };
    match Some(path).filter(|path| path.is_absolute()).and_then(|path| Project::discover(path).ok())
    {
        Some(there) => shared(&there) == shared(here),
        None => {
            let name = project.split(" (").next().map(Path::new).and_then(Path::file_name);
            name.is_some_and(|name| name.eq_ignore_ascii_case(here.name()))
        }
    }
}

impl Saved {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn is_of(&self, workspace: &Workspace) -> bool {
        self.header.project.as_ref().is_some_and(|project| is_this_project(workspace, project))
            && Visits::at(&workspace.project.root, &workspace.project).is_ours(None, self.modified)
    }

    /// Nothing outside git.
    pub fn since(&self, workspace: &Workspace) -> Option<Since> {
        let git = workspace.project.git.as_ref()?;
        let counted = |commit: String| Some((git.commits_since(&commit)?, commit));
        let then =
            || git.output(&["rev-list", "-1", &format!("--before={}", self.at.rfc3339()), "HEAD"]);
        let stated = self
            .header
            .commit
            .clone()
            .filter(|commit| commit.chars().all(|c| c.is_ascii_hexdigit()));
        let (commits, base) =
            stated.and_then(counted).or_else(|| counted(then().filter(|id| !id.is_empty())?))?;
        let committed = git.output(&["diff", "--name-only", "-z", &base, "HEAD", "--"])?;
        let saved = if self.at.date() == self.modified.date() { self.modified } else { self.at };
        let is_later = |path: &String| {
            modified(&workspace.project.root.join(path)).is_none_or(|time| time > saved)
        };
        let uncommitted = git.changes(&[])?.into_iter().map(|change| change.path).filter(is_later);
        let mut changed: Vec<_> =
            committed.split_terminator('\0').map(str::to_owned).chain(uncommitted).collect();
        changed.retain(|path| !views::RESUME_PATHS.contains(&path.as_str()));
        changed.sort();
        changed.dedup();
        let saved_on =
            self.header.branch.clone().filter(|branch| Some(branch) != git.branch().as_ref());
        Some(Since { saved_on, commits, changed })
    }
}
