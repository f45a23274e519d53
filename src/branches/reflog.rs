//! What the reflogs tell of each branch, even one that has been renamed or deleted: where it was
//! cut from, which commits were made on it, and where it stood whenever it was left.

use std::collections::{BTreeMap, HashMap};

use crate::project::Git;

#[derive(Default)]
pub struct Reflog {
    /// Each branch's commits in the order that it had them, with whether it was left there.
    steps: HashMap<String, Vec<(String, bool)>>,
    made_on: HashMap<String, String>,
    renamed: HashMap<String, String>,
    /// The branch and the commit that each branch began at. A detached HEAD has the empty name.
    cut_from: HashMap<String, (String, String)>,
}

/// A commit, and what moved the ref there.
type Move<'a> = (&'a str, &'a str);

impl Reflog {
    pub fn read(git: &Git) -> Self {
        let log = [
            "log",
            "--walk-reflogs",
            "--all",
            "--no-show-signature",
            "--max-count=20000",
            "--format=%gD%x09%H%x09%gs",
        ];
        let log = git.output(&log).unwrap_or_default();
        let mut by_ref = BTreeMap::<_, Vec<Move>>::new();
        for line in log.lines().rev() {
            if let [name, commit, why] = line.splitn(3, '\t').collect::<Vec<_>>()[..] {
                let name = name.rsplit_once("@{").map_or(name, |(name, _)| name);
                by_ref.entry(name).or_default().push((commit, why));
            }
        }
        let mut reflog = Self::default();
        for (name, moves) in by_ref.iter().filter(|(name, _)| name.ends_with("HEAD")) {
            if !name.starts_with("refs/") {
                reflog.read_head(moves, *name == "HEAD");
            }
        }
        for (name, moves) in &by_ref {
            name.strip_prefix("refs/heads/")
                .into_iter()
                .for_each(|name| reflog.read_branch(name, moves));
        }
        reflog
    }

    /// What a branch is called now.
    pub fn name<'a>(&'a self, branch: &'a str) -> &'a str {
        let names =
            std::iter::successors(Some(branch), |name| self.renamed.get(*name).map(String::as_str));
        names.take(self.renamed.len() + 1).last().unwrap_or(branch)
    }

    pub fn made_on(&self, commit: &str) -> Option<&str> {
        self.made_on.get(commit).map(|branch| self.name(branch))
    }

    /// The branches that this one was cut from, nearest first, each with the commit of the cut.
    pub fn forebears<'a>(&'a self, branch: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let parent =
            |name: &str| self.cut_from.get(name).map(|(from, at)| (self.name(from), at.as_str()));
        std::iter::successors(parent(branch), move |(from, _)| parent(from))
            .take(self.cut_from.len())
    }

    /// Where a branch went after a commit: its next one, where it was next left, and its last.
    pub fn after(&self, branch: &str, commit: Option<&str>) -> [Option<&str>; 3] {
        let steps = [branch, self.name(branch)].into_iter().filter_map(|name| self.steps.get(name));
        let mut steps = steps.map(Vec::as_slice);
        let from =
            |steps: &[(String, bool)]| steps.iter().position(|(own, _)| Some(&**own) == commit);
        let since =
            steps.clone().find_map(|steps| Some(&steps[from(steps)?..])).unwrap_or_default();
        let next = since.iter().find(|(own, _)| Some(&**own) != commit);
        let left = since.iter().find(|(own, is_left)| *is_left && Some(&**own) != commit);
        let last = steps.next_back().and_then(<[_]>::last);
        [next, left, last].map(|step| step.map(|(commit, _)| commit.as_str()))
    }

    /// HEAD's log names a branch only on leaving it, so the moves since the last checkout wait.
    fn read_head(&mut self, moves: &[Move], is_own: bool) {
        let mut start = 0;
        for (index, (commit, why)) in moves.iter().enumerate() {
            self.note_rename(why);
            let Some((from, to)) = why
                .strip_prefix("checkout: moving from ")
                .and_then(|names| names.split_once(" to "))
            else {
                continue;
            };
            self.note_steps(from, &moves[start..index]);
            let stays = index > 0 && moves[index - 1].0 == *commit;
            let cut = stays.then(|| (from.to_owned(), (*commit).to_owned()));
            if is_own {
                self.cut_from.remove("");
                self.cut_from.extend(cut.clone().map(|cut| (String::new(), cut)));
            }
            if let Some(cut) = cut.filter(|_| !self.steps.contains_key(to)) {
                self.cut_from.insert(to.to_owned(), cut);
            }
            start = index;
        }
    }

    fn read_branch(&mut self, name: &str, moves: &[Move]) {
        moves.iter().for_each(|(_, why)| self.note_rename(why));
        self.note_steps(name, moves);
        let Some((commit, why)) = moves.first() else { return };
        let first_name =
            self.cut_from.keys().find(|old| !old.is_empty() && self.name(old) == name).cloned();
        let switched =
            first_name.and_then(|old| self.cut_from.remove(&old)).filter(|(_, at)| at == commit);
        let cut = match why.strip_prefix("branch: Created from ") {
            Some("HEAD") => switched,
            from => from.map(|from| {
                (from.trim_start_matches("refs/heads/").to_owned(), (*commit).to_owned())
            }),
        };
        self.cut_from.extend(cut.map(|cut| (name.to_owned(), cut)));
    }

    fn note_steps(&mut self, branch: &str, moves: &[Move]) {
        let steps = self.steps.entry(branch.to_owned()).or_default();
        for (index, (commit, why)) in moves.iter().enumerate() {
            steps.push(((*commit).to_owned(), index + 1 == moves.len()));
            let makes =
                ["commit", "cherry-pick", "revert", "am:", "rebase (pick)", "rebase (continue)"];
            if makes.iter().any(|verb| why.starts_with(verb)) {
                self.made_on.insert((*commit).to_owned(), branch.to_owned());
            }
        }
    }

    fn note_rename(&mut self, why: &str) {
        let names = why.strip_prefix("Branch: renamed refs/heads/");
        if let Some((old, new)) = names.and_then(|names| names.split_once(" to refs/heads/")) {
            self.renamed.remove(new);
            self.renamed.insert(old.to_owned(), new.to_owned());
        }
    }
}
