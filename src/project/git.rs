//! The project's git state. What hooks need is read from files; the rest asks git itself.

use std::collections::{HashMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::{Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::Jj;
use crate::error::{Error, OnPath, Result};
use crate::text::{clean, clip};

/// A git hook or a wrapper passes these on, and they would turn git to another repository.
const REDIRECTIONS: [&str; 14] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_PREFIX",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_REPLACE_REF_BASE",
];

#[derive(Debug, Clone)]
pub struct Git {
    root: PathBuf,
    pub(super) dir: PathBuf,
    /// The folder that all worktrees share.
    pub common_dir: PathBuf,
    pub jj: Option<Jj>,
    /// Set in a jj workspace with no `.git`. Git has its commits, but neither its HEAD nor its index.
    is_jj_only: bool,
    author: OnceLock<Option<String>>,
    working_copy: OnceLock<Option<String>>,
}

/// A file that differs from the last commit.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The two letters of `git status --short`.
    pub code: String,
    pub path: String,
}

/// What git holds of a file that it tracks.
pub enum Tracked {
    Text(String),
    /// A merge has stopped on it.
    Conflict,
}

impl Git {
    /// The repository whose worktree has its top at `root`.
    pub(super) fn at(root: &Path) -> Option<Self> {
        let (dot_git, jj) = (root.join(".git"), Jj::at(root));
        let is_jj_only = jj.is_some() && !dot_git.exists();
        let dir = if is_jj_only {
            jj.as_ref()?.git_dir()?
        } else if dot_git.is_file() {
            root.join(fs::read_to_string(&dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        } else {
            dot_git
        };
        if !dir.join("HEAD").exists() {
            return None;
        }
        let dir = dunce::canonicalize(dir).ok()?;
        let common_dir = match fs::read_to_string(dir.join("commondir")) {
            Ok(relative) => dunce::canonicalize(dir.join(relative.trim())).ok()?,
            Err(_) => dir.clone(),
        };
        Some(Self {
            root: root.to_owned(),
            dir,
            common_dir,
            jj,
            is_jj_only,
            author: OnceLock::new(),
            working_copy: OnceLock::new(),
        })
    }

    /// A git command in this worktree that takes paths literally and leaves the index alone.
    pub fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(["--no-optional-locks", "--literal-pathspecs"]);
        for name in REDIRECTIONS {
            git.env_remove(name);
        }
        if self.is_jj_only {
            git.env("GIT_DIR", &self.dir).env("GIT_WORK_TREE", &self.root);
        }
        git
    }

    /// What git prints, or None if it fails: no operation depends on git's answer.
    pub fn output(&self, arguments: &[&str]) -> Option<String> {
        self.ask(arguments).ok()
    }

    /// What git prints, or else why it would not.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command().args(arguments).stdin(Stdio::null()).output();
        let output = output.map_err(cannot_run)?;
        if !output.status.success() {
            let said = clip(&clean(&String::from_utf8_lossy(&output.stderr)), 400);
            return Err(Error::failed(format!("git refuses this folder: {said}"))
                .hint("do as git says, until `git status` works here"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    /// What git prints for some input. It fetches nothing, and with a `scratch` folder it puts
    /// any new objects there.
    pub fn feed(&self, arguments: &[&str], input: &str, scratch: Option<&Path>) -> Option<String> {
        let mut git = self.command();
        git.args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(as_stdin(input.as_bytes()).ok()?);
        if let Some(scratch) = scratch {
            // Quoted, so that a colon in the path does not make it a list.
            let objects = serde_json::to_string(&self.common_dir.join("objects")).ok()?;
            git.env("GIT_OBJECT_DIRECTORY", scratch)
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects);
        }
        let output = git.output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Why git does not work here, if it does not.
    pub fn check(&self) -> Result<()> {
        self.ask(&["rev-parse", "--git-dir"]).map(drop)
    }

    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.dir.join("HEAD")).ok().filter(|_| !self.is_jj_only)?;
        let Some(name) = head.trim().strip_prefix("ref: refs/heads/") else {
            return self.rebasing();
        };
        match name {
            // A reftable repository keeps only this placeholder in the file.
            ".invalid" => {
                let ask = ["--git-dir", self.dir.to_str()?, "symbolic-ref", "--short", "HEAD"];
                self.output(&ask).or_else(|| self.rebasing())
            }
            name => Some(name.to_owned()),
        }
    }

    /// A rebase detaches HEAD, but the work is still that branch's.
    fn rebasing(&self) -> Option<String> {
        let named = |folder| fs::read_to_string(self.dir.join(folder).join("head-name")).ok();
        let name = ["rebase-merge", "rebase-apply"].into_iter().find_map(named)?;
        Some(name.trim().strip_prefix("refs/heads/")?.to_owned())
    }

    /// The branch that another worktree has checked out.
    pub fn branch_in(&self, worktree: &str) -> Option<String> {
        let linked = self.common_dir.join("worktrees").join(worktree);
        let dir = if worktree.is_empty() { self.common_dir.clone() } else { linked };
        Self { dir, is_jj_only: false, ..self.clone() }.branch()
    }

    pub fn is_used_by_jj(&self) -> bool {
        self.jj.is_some() || self.common_dir.join("refs/jj").exists()
    }

    /// Whether the work in hand is jj's working copy. jj may leave git's HEAD on a branch, and the
    /// work is then that branch's only once git itself has moved HEAD.
    pub fn is_led_by_jj(&self) -> bool {
        let changed = |path: PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        self.jj.as_ref().is_some_and(|jj| {
            self.branch().is_none()
                || changed(jj.operations()) >= changed(self.dir.join("logs/HEAD"))
        })
    }

    pub fn worktree(&self) -> String {
        let name = match &self.jj {
            Some(jj) if jj.first_root() != Some(&self.root) => self.root.file_name(),
            _ => self.dir.file_name().filter(|_| self.dir != self.common_dir),
        };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn worktree_roots(&self) -> Vec<PathBuf> {
        // Each linked worktree's folder here names its `.git` file, perhaps relatively.
        let dot_git = |entry: fs::DirEntry| {
            let named =
                entry.path().join(fs::read_to_string(entry.path().join("gitdir")).ok()?.trim());
            Some(dunce::canonicalize(&named).unwrap_or(named))
        };
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let dot_gits = linked.filter_map(dot_git).chain([self.common_dir.clone()]);
        dot_gits
            .filter(|path| path.ends_with(".git"))
            .filter_map(|path| Some(path.parent()?.to_owned()))
            .collect()
    }

    pub fn author(&self) -> Option<String> {
        self.author.get_or_init(|| self.output(&["config", "user.name"])).clone()
    }

    pub fn head(&self) -> Option<String> {
        if self.is_jj_only {
            return self.jj.as_ref()?.commits("@-").pop();
        }
        self.loose_head().or_else(|| self.output(&["rev-parse", "--verify", "HEAD"]))
    }

    /// The commit that stands for the work in hand. Under jj that is the working copy, whose change
    /// keeps its id however it is rewritten.
    pub fn work_commit(&self) -> Option<String> {
        let ask = || self.jj.as_ref().filter(|_| self.is_led_by_jj())?.commits("@").pop();
        self.working_copy.get_or_init(ask).clone().or_else(|| self.head())
    }

    /// The commit, where it has a file of its own. Starting git costs as much as a hook.
    fn loose_head(&self) -> Option<String> {
        let head = fs::read_to_string(self.dir.join("HEAD")).ok()?;
        let commit = match head.trim().strip_prefix("ref: ") {
            Some(name) => fs::read_to_string(self.common_dir.join(name)).ok()?,
            None => head,
        };
        let commit = commit.trim().to_owned();
        let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(commit)
    }

    pub fn commits_since(&self, commit: &str) -> Option<usize> {
        if self.loose_head().as_deref() == Some(commit) {
            return Some(0);
        }
        let range = format!("{commit}..{}", self.head()?);
        self.output(&["rev-list", "--count", "--end-of-options", &range])?.parse().ok()
    }

    /// What is not committed among `paths`, or with none given in the whole worktree.
    pub fn changes(&self, paths: &[&str]) -> Option<Vec<Change>> {
        self.status("--ignored=no", paths)
    }

    /// Whether each path is committed as it stands. One that git knows nothing of is left out.
    pub fn committed(&self, paths: &[&str]) -> HashMap<String, bool> {
        // Git refuses the whole command over one path that lies outside the worktree.
        let is_inside = |path: &&str| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let inside: Vec<_> =
            paths.iter().copied().filter(|path| !path.is_empty()).filter(is_inside).collect();
        let asked = Some(&inside).filter(|paths| !paths.is_empty());
        let Some(listed) = asked.and_then(|paths| self.status("--ignored=matching", paths)) else {
            return HashMap::new();
        };
        // Git is silent about a file of its own only if it is committed, which spares asking again.
        let names: HashSet<_> = listed.iter().map(|entry| Path::new(&entry.path)).collect();
        let is_listed = |path: &str| Path::new(path).ancestors().any(|path| names.contains(path));
        let clean = inside.into_iter().filter(|path| !is_listed(path) && self.looks_after(path));
        let changed = listed.iter().filter(|entry| entry.code != "!!");
        let changed = changed.map(|change| (change.path.clone(), false));
        clean.map(|path| (path.to_owned(), true)).chain(changed).collect()
    }

    fn status(&self, ignored: &str, paths: &[&str]) -> Option<Vec<Change>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ignored, "--"];
        let listing = (!self.is_jj_only).then(|| self.output(&[&status, paths].concat()))??;
        let change = |entry: &str| {
            Some(Change { code: entry.get(..2)?.to_owned(), path: entry.get(3..)?.to_owned() })
        };
        Some(listing.split('\0').filter_map(change).collect())
    }

    /// Whether the path is a file's own name, in its own letter case, and in no other repository.
    fn looks_after(&self, path: &str) -> bool {
        let file = self.root.join(path);
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        dunce::canonicalize(&file).is_ok_and(|real| real == file && real.is_file())
            && !file.starts_with(self.root.join(".git"))
            && folders.all(|folder| !folder.join(".git").exists())
    }

    /// Whether git tracks anything at or below the path, in any letter case, or cannot say.
    pub(super) fn may_track(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        let pattern = format!(":(literal,icase){}", super::homes::slashed(inside));
        let listed = self.output(&["--no-literal-pathspecs", "ls-files", "--", &pattern]);
        listed.is_none_or(|files| !files.is_empty())
    }

    /// The tracked files of this name, in any folder.
    pub fn files_called(&self, name: &str) -> Vec<String> {
        let pattern = format!(":(glob)**/{}", name);
        let listed = self.output(&["--no-literal-pathspecs", "ls-files", "-z", "--", &pattern]);
        listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// The file as the index has it: as git last wrote it, or was given it.
    pub fn tracked(&self, path: &str) -> Option<Tracked> {
        let entry = self.output(&["ls-files", "--stage", "--", path])?;
        match entry.split_whitespace().collect::<Vec<_>>()[..] {
            [_, blob, "0", ..] => self.output(&["cat-file", "blob", blob]).map(Tracked::Text),
            [] => None,
            _ => Some(Tracked::Conflict),
        }
    }

    /// Keeps a generated file out of `git status`. A file that the person tracks stays tracked.
    pub fn exclude(&self, path: &str) -> Result<()> {
        let file = self.common_dir.join("info").join("exclude");
        let rules = fs::read(&file).unwrap_or_default();
        let rule = format!("/{path}");
        if String::from_utf8_lossy(&rules).lines().any(|line| line == rule) {
            return Ok(());
        }
        let gap = if rules.is_empty() || rules.ends_with(b"\n") { "" } else { "\n" };
        fs::create_dir_all(self.common_dir.join("info"))
            .and_then(|()| OpenOptions::new().create(true).append(true).open(&file))
            .and_then(|mut rules| rules.write_all(format!("{gap}{rule}\n").as_bytes()))
            .on_path("write", &file)
    }
}

/// Unlike a pipe, a file cannot fill up while git waits for us to read its output.
pub(super) fn as_stdin(input: &[u8]) -> std::io::Result<fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input).and_then(|()| file.rewind()).map(|()| file)
}

pub(super) fn cannot_run(error: std::io::Error) -> Error {
    Error::failed(format!("cannot run git: {error}"))
        .hint("install git, or put it on the PATH")
        .caused_by(error)
}
