//! Recalls the recorded failures and facts that are related to a failed command.

use super::{Context, Recalled, best_few, is_worth_recalling, wording};
use crate::clients::shared::Failure;
use crate::error::Result;
use crate::items::related::{self, Terms};
use crate::model::{Item, Kind};
use crate::text::clip;
use crate::workspace::Workspace;

/// Stricter than at a prompt, since most failures are the ordinary steps of the work.
const THRESHOLD: f64 = 0.9;

/// A cause takes a few lines, and a whole log would drown it. So the output is read in passages of
/// this many lines, up to this many from each end.
const PASSAGE_LINES: usize = 3;
const PASSAGES: usize = 6;

const LINE_CHARS: usize = 200;
const MOST_TERMS: usize = 48;

/// How many items are weighed for a passage. Most are of other kinds.
const WEIGHED: usize = 24;

pub fn at_failure(workspace: &Workspace, context: &Context, failure: &Failure) -> Result<Recalled> {
    let command = clip(failure.command.lines().next().unwrap_or_default(), LINE_CHARS);
    let mut found = Vec::new();
    for passage in passages(&failure.output) {
        let terms = Terms::of(&format!("{passage}\n{command}"), MOST_TERMS);
        found.extend(related::scored(workspace, &terms, THRESHOLD, WEIGHED)?);
    }
    let items = best_few(workspace, context, found, may_explain_a_failure)?;
    Ok(wording::for_failure(&items))
}

fn may_explain_a_failure(item: &Item) -> bool {
    matches!(item.kind, Kind::Failed | Kind::Fact) && is_worth_recalling(item)
}

fn passages(output: &str) -> Vec<String> {
    let is_telling =
        |line: &&str| line.contains(char::is_alphabetic) && !line.starts_with("Exit code ");
    let lines = Vec::from_iter(output.lines().filter(is_telling));
    if lines.is_empty() {
        // The command alone may still say enough.
        return vec![String::new()];
    }
    let mut passages = Vec::from_iter(lines.chunks(PASSAGE_LINES));
    if passages.len() > 2 * PASSAGES {
        passages.drain(PASSAGES..passages.len() - PASSAGES);
    }
    let text = |lines: &[&str]| lines.iter().map(|line| clip(line, LINE_CHARS) + "\n").collect();
    passages.into_iter().map(text).collect()
}
