//! Git's branches and their logs. They are read from files, unless the repository uses reftable.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::Git;
use crate::model::Time;

/// One entry of a reflog.
pub struct Move {
    pub commit: String,
    /// What moved the ref there.
    pub why: String,
    /// Git keeps only whole seconds.
    pub at: Time,
}

impl Move {
    fn new(commit: &str, why: &str, seconds: &str) -> Self {
        let at = Time(seconds.parse().unwrap_or(0_i64).saturating_mul(1000));
        Self { commit: commit.to_owned(), why: why.to_owned(), at }
    }
}

impl Git {
    /// The branch that `origin` calls its default, or else the first remote that names one.
    pub fn default_branch(&self) -> Option<String> {
        let targets = if self.has_reftable() {
            self.output(&["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"])?
        } else {
            let remotes = fs::read_dir(self.common_dir.join("refs/remotes")).ok()?.flatten();
            remotes.flat_map(|remote| fs::read_to_string(remote.path().join("HEAD"))).collect()
        };
        let named =
            targets.lines().filter_map(|line| line.split_once("refs/remotes/")?.1.split_once('/'));
        let (_, branch) = named.min_by_key(|(remote, _)| (*remote != "origin", *remote))?;
        Some(branch.to_owned())
    }

    /// A branch's reflog, oldest first, if it has a file of its own.
    pub fn branch_log(&self, branch: &str) -> Vec<Move> {
        read_log(&self.common_dir.join("logs/refs/heads").join(branch))
    }

    /// The reflogs, oldest first: `refs/heads/NAME` for each branch, `HEAD` for this worktree, and
    /// `worktrees/NAME/HEAD` for the others, where the main one has the empty name.
    pub fn reflogs(&self) -> BTreeMap<String, Vec<Move>> {
        let mut logs = BTreeMap::<_, Vec<_>>::new();
        if self.has_reftable() {
            let log =
                ["log", "-g", "--all", "--no-show-signature", "--date=unix", "--format=%gD %H %gs"];
            for line in self.output(&log).unwrap_or_default().lines().rev() {
                if let [name, commit, why] = line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                    let (name, at) =
                        name.trim_end_matches('}').rsplit_once("@{").unwrap_or_default();
                    let name = name.replace("main-worktree/", "worktrees//");
                    logs.entry(name).or_default().push(Move::new(commit, why, at));
                }
            }
            return logs;
        }
        let top = self.common_dir.join("logs");
        for file in WalkDir::new(top.join("refs/heads")).into_iter().flatten() {
            let name = file.path().strip_prefix(&top).unwrap_or(file.path());
            logs.insert(name.to_string_lossy().replace('\\', "/"), read_log(file.path()));
        }
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.map(|dir| (dir.file_name().to_string_lossy().into_owned(), dir.path()));
        for (name, dir) in linked.chain([(String::new(), self.common_dir.clone())]) {
            let name =
                if dir == self.dir { "HEAD".into() } else { format!("worktrees/{name}/HEAD") };
            logs.insert(name, read_log(&dir.join("logs/HEAD")));
        }
        logs
    }

    /// Differs whenever a branch or a HEAD has moved, come or gone. Git replaces a ref by renaming
    /// a file, which shows in the time of its folder.
    pub fn refs_stamp(&self) -> Vec<(u64, SystemTime)> {
        let shared = |name| self.common_dir.join(name);
        let folders = ["refs/heads", "refs/remotes"].map(shared).into_iter().flat_map(WalkDir::new);
        let folders = folders.flatten().filter(|entry| entry.file_type().is_dir());
        let own = ["HEAD", "logs/HEAD", "reftable"].map(|name| self.dir.join(name));
        (folders.map(walkdir::DirEntry::into_path))
            .chain(["packed-refs", "reftable", "worktrees"].map(shared))
            .chain(own)
            .chain(self.jj.as_ref().map(super::Jj::operations))
            .filter_map(|path| path.metadata().ok())
            .filter_map(|file| Some((file.len(), file.modified().ok()?)))
            .collect()
    }

    fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }
}

fn read_log(file: &Path) -> Vec<Move> {
    let bytes = fs::read(file).unwrap_or_default();
    let entry = |line: &str| {
        // OLD NEW NAME <EMAIL> SECONDS ZONE, then a tab and the reason.
        let (fields, why) = line.split_once('\t').unwrap_or((line, ""));
        Some(Move::new(fields.split(' ').nth(1)?, why, fields.rsplit(' ').nth(1)?))
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect()
}
