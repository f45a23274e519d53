//! The commits behind some tips, read from git in one call, and the files that commits change.

use std::collections::HashMap;

use crate::project::Git;

/// Work that lies further back than this is not traced.
const MOST_COMMITS: &str = "--max-count=20000";

/// Commits are numbered from the newest.
pub struct Graph {
    ids: Vec<String>,
    numbers: HashMap<String, usize>,
    parents: Vec<Vec<usize>>,
    /// jj's id for each commit's change, which stays the same when the commit is rewritten.
    changes: Vec<Option<String>>,
}

/// A set of a graph's commits: one flag for each, by its number.
pub type Commits = Vec<bool>;

/// A file that a commit changed, and its name afterwards; none if it was deleted.
pub type FileChange = (String, Option<String>);

impl Graph {
    /// Tips that git no longer has are passed over.
    pub fn behind<'a>(git: &Git, tips: impl Iterator<Item = &'a str>) -> Self {
        let tips: String = tips.filter(|tip| is_hash(tip)).map(|tip| format!("{tip}\n")).collect();
        let mut list = vec!["rev-list", "--parents", "--ignore-missing", MOST_COMMITS, "--stdin"];
        let has_headers = git.is_used_by_jj();
        list.extend(has_headers.then_some("--header"));
        let listing = git.feed(&list, &tips, None).unwrap_or_default();
        let records: Vec<_> =
            listing.split_terminator(if has_headers { '\0' } else { '\n' }).collect();
        let line_of = |number: usize| records[number].lines().next().unwrap_or_default().split(' ');

        let ids: Vec<String> =
            (0..records.len()).flat_map(|n| line_of(n).next()).map(Into::into).collect();
        let numbers: HashMap<_, _> = ids.iter().cloned().zip(0..).collect();
        let parents = |n| line_of(n).skip(1).filter_map(|id| numbers.get(id).copied()).collect();
        let change = |record: &&str| {
            Some(record.lines().find_map(|line| line.strip_prefix("change-id "))?.to_owned())
        };
        let parents = (0..records.len()).map(parents).collect();
        Self { ids, numbers, parents, changes: records.iter().map(change).collect() }
    }

    pub fn has(&self, commits: &Commits, commit: &str) -> bool {
        self.numbers.get(commit).is_some_and(|&number| commits[number])
    }

    /// The tips and all their ancestors.
    pub fn ancestors(&self, tips: &[impl AsRef<str>]) -> Commits {
        self.walk(tips, usize::MAX)
    }

    /// The commits that were made on the tips' own lines, or fast-forwarded onto them.
    pub fn first_parents(&self, tips: &[impl AsRef<str>]) -> Commits {
        self.walk(tips, 1)
    }

    pub fn descends(&self, commit: &str, from: &str) -> bool {
        self.has(&self.ancestors(&[commit]), from)
    }

    /// The commits whose numbers pass the test, newest first.
    pub fn list(&self, test: impl Fn(usize) -> bool) -> impl Iterator<Item = &str> {
        (0..self.ids.len()).filter(move |&number| test(number)).map(|number| &*self.ids[number])
    }

    pub fn parent(&self, commit: &str) -> Option<&str> {
        Some(&self.ids[*self.parents[*self.numbers.get(commit)?].first()?])
    }

    /// Every commit of the same jj change; none for a commit that jj did not make.
    pub fn versions(&self, commit: &str) -> Vec<String> {
        let change = self.numbers.get(commit).map(|&number| &self.changes[number]);
        let change = change.filter(|change| change.is_some());
        self.list(|number| Some(&self.changes[number]) == change).map(Into::into).collect()
    }

    fn walk(&self, tips: &[impl AsRef<str>], parents_followed: usize) -> Commits {
        let mut found = vec![false; self.ids.len()];
        let mut next: Vec<_> =
            tips.iter().filter_map(|tip| self.numbers.get(tip.as_ref())).collect();
        while let Some(&number) = next.pop() {
            if !std::mem::replace(&mut found[number], true) {
                next.extend(self.parents[number].iter().take(parents_followed));
            }
        }
        found
    }
}

/// What each commit changed. A line of the form `COMMIT BASE` compares those two.
pub fn changed_files(git: &Git, commits: &[&str]) -> Option<Vec<Vec<FileChange>>> {
    if commits.is_empty() {
        return Some(Vec::new());
    }
    let diff = ["diff-tree", "--stdin", "--always", "-r", "-z", "-M", "--name-status"];
    let printed = git.feed(&diff, &(commits.join("\n") + "\n"), None)?;
    let (mut fields, mut all) = (printed.split_terminator('\0'), Vec::<Vec<_>>::new());
    while let Some(field) = fields.next() {
        if is_hash(field) {
            all.push(Vec::new());
            continue;
        }
        let before = fields.next()?;
        let after = match field.chars().next() {
            Some('R') => fields.next(),
            Some('D') => None,
            _ => Some(before),
        };
        all.last_mut()?.push((before.to_owned(), after.map(str::to_owned)));
    }
    Some(all)
}

/// An import or a teammate may have put anything in place of a commit, such as an option.
pub fn is_hash(text: &str) -> bool {
    text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
