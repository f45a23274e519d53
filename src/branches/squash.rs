//! Finds work that arrived under other commits: by a squash, a rebase or a cherry-pick.
//!
//! Patch ids would miss a squash that met a conflict or took a last correction, so this compares
//! the changed lines themselves.

use std::collections::HashSet;

use crate::project::Git;

/// The share of a branch's changed lines that must have arrived, in tenths.
const TENTHS: usize = 9;

/// Enough of a large branch's files to know it by.
const MOST_FILES: usize = 40;

const PATCH: [&str; 6] =
    ["--patch", "--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color"];

/// The commit behind `head` with which the work of `tip` had arrived. None if it has not, or if
/// git does not have the tip.
pub fn landing(git: &Git, tip: &str, head: &str) -> Option<String> {
    let base = git.output(&["merge-base", tip, head]).filter(|base| base != head)?;
    let files = git.output(&["diff", "--name-only", "--no-renames", "-z", &base, tip, "--"])?;
    let files: Vec<_> = files.split_terminator('\0').take(MOST_FILES).collect();
    let range = format!("{base}..{head}");
    let log = ["log", "--reverse", "--no-merges", "--no-show-signature", "--format=%x00%H"];
    let log = Some(&files)
        .filter(|files| !files.is_empty())
        .and_then(|files| git.output(&[&log[..], &PATCH, &[&range, "--"], files].concat()));
    let log = log.filter(|log| !log.is_empty())?;

    let own = git.output(&[&["diff"][..], &PATCH, &[&base, tip, "--"], &files].concat())?;
    let mut missing: HashSet<_> = changes(&own).collect();
    let may_lack = missing.len() * (10 - TENTHS) / 10;
    let mut commits = log.split('\0').filter_map(|commit| commit.split_once('\n'));
    let landing = commits.find(|(_, patch)| {
        for change in changes(patch) {
            missing.remove(&change);
        }
        missing.len() <= may_lack
    });
    landing.map(|(commit, _)| commit.to_owned())
}

/// Each added or removed line, with its file. A file with no lines to show counts by its header.
fn changes(patch: &str) -> impl Iterator<Item = (&str, &str)> {
    patch.split("diff --git ").skip(1).flat_map(|part| {
        let file = part.lines().next().unwrap_or_default();
        let lines: Vec<_> = match part.split_once("\n@@") {
            Some((_, hunks)) => hunks.lines().filter(|line| line.starts_with(['+', '-'])).collect(),
            None => vec![""],
        };
        lines.into_iter().map(move |line| (file, line.trim_end()))
    })
}
