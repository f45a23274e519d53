//! The marked block of rules that `rules --write` keeps in a file that the team reviews.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::Written;
use crate::error::{Error, OnPath, Result};
use crate::export::escaped;
use crate::model::{By, Item, Kind};
use crate::project::disk;
use crate::standing::Here;
use crate::store::Selection;
use crate::text::{clean, clip, inline, without_bom};
use crate::workspace::Writable;

const BEGIN: &str = "<!-- ledger rules: begin -->";
const END: &str = "<!-- ledger rules: end -->";
const BY_AN_AGENT: &str = " (noted by an agent)";
const FROM: &str = " (from ";

#[derive(Default, Serialize)]
pub struct BlockReport {
    pub path: String,
    /// The lines that the block now has.
    pub rules: usize,
    pub added: usize,
    pub removed: usize,
    /// Rules that were left out because the rest of the file says them.
    pub already_there: usize,
    pub changed: bool,
}

/// Makes the block show `rules`. A line there that this ledger does not know is a teammate's, or
/// was typed by hand, and stays.
pub fn write(workspace: &Writable, path: &Path, rules: &[Item]) -> Result<BlockReport> {
    let before = disk::read_for_editing(path)?.unwrap_or_default();
    let place = find(&before).map_err(|fault| {
        Error::input(format!("{} {fault}", path.display()))
            .hint(format!("leave one line `{BEGIN}` and, below it, one line `{END}`"))
    })?;
    let mut report = BlockReport {
        path: super::source_name(&workspace.project, path),
        ..BlockReport::default()
    };
    let elsewhere = Written::of([&*without(&before)]);
    let is_there = |rule: &&Item| elsewhere.says(rule) || rule.sources.contains(&report.path);
    let (there, mut wanted): (Vec<_>, Vec<_>) = rules.iter().partition(is_there);
    wanted.sort_by_key(|rule| (rule.at, rule.id));

    let name = format!("rules in {}", report.path);
    let all = Selection { kinds: &Kind::RULES, with_ended: true, ..Selection::default() };
    let mut ours = workspace.ledger.generated_lines(&name)?;
    Here::of(workspace).select(&all, |_| true)?.iter().for_each(|rule| ours.add(&bullet(rule)));
    let (mut lines, mut written) = (Vec::new(), Vec::new());
    let mut wanted: Vec<_> = wanted.into_iter().map(|rule| (bullet(rule), rule)).collect();
    for line in before[place.clone().unwrap_or_default()].lines() {
        let said = without_speaker(line.trim_end());
        let is_it = |(bullet, _): &(String, _)| bullet == said || bullet == line.trim_end();
        match wanted.iter().position(is_it).map(|at| wanted.remove(at)) {
            // A teammate's run added who said this rule. Keep that line as it is.
            Some((bullet, rule)) if speaker(rule).is_empty() && line.contains(FROM) => {
                lines.push(line.to_owned());
                written.push(bullet);
            }
            Some((bullet, rule)) => {
                lines.push(format!("{bullet}{}", speaker(rule)));
                written.push(bullet);
            }
            None if !said.is_empty() && (ours.contains(said) || ours.contains(line)) => {
                report.removed += 1
            }
            None => lines.push(line.to_owned()),
        }
    }
    report.added = wanted.len();
    for (bullet, rule) in wanted {
        lines.push(format!("{bullet}{}", speaker(rule)));
        written.push(bullet);
    }
    let after = with_block(&before, place, &lines);
    report.rules = lines.iter().filter(|line| !line.trim().is_empty()).count();
    (report.already_there, report.changed) = (there.len(), after != before);
    if report.changed {
        workspace.transaction(|writer| {
            writer.ledger.remember_generated(&name, &written.join("\n"), "")
        })?;
        // Create the file with normal permissions first, because `replace` would make a new one
        // private.
        File::options().append(true).create(true).open(path).on_path("write", path)?;
        disk::replace(path, after.as_bytes())?;
    }
    Ok(report)
}

/// The file with these lines in its block, in the file's own line ends.
fn with_block(file: &str, place: Option<Range<usize>>, lines: &[String]) -> String {
    let end = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let block: String = lines.iter().map(|line| format!("{line}{end}")).collect();
    match place {
        Some(place) => [&file[..place.start], &block, &file[place.end..]].concat(),
        None if lines.is_empty() => file.to_owned(),
        None => {
            let gap = if without_bom(file).is_empty() {
                0
            } else {
                2 - usize::from(file.ends_with('\n'))
            };
            format!("{file}{}{BEGIN}{end}{block}{END}{end}", end.repeat(gap))
        }
    }
}

/// Where the lines between the marks are. Marks in a code block are someone's example.
fn find(text: &str) -> Result<Option<Range<usize>>, &'static str> {
    let (mut marks, mut at, mut is_code) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let bare = without_bom(line).trim();
        is_code ^= bare.starts_with("```") || bare.starts_with("~~~");
        if !is_code && [BEGIN, END].contains(&bare) {
            marks.push((bare, at..at + line.len()));
        }
        at += line.len();
    }
    match &marks[..] {
        [] if is_code => Err("ends within a code block"),
        [] => Ok(None),
        [(BEGIN, begin), (END, end)] => Ok(Some(begin.end..end.start)),
        _ => Err("has marks of a block of rules that do not pair up"),
    }
}

/// A text without the rules in its block, which are ours and not to be read back.
pub fn without(text: &str) -> String {
    let place = find(text).ok().flatten().unwrap_or_default();
    [&text[..place.start], &text[place.end..]].concat()
}

/// A rule as a line for a file of instructions, without a secret that an earlier release let in.
pub fn bullet(rule: &Item) -> String {
    let scope = if rule.scope.is_empty() { String::new() } else { format!("In {}/: ", rule.scope) };
    let (text, mut is_code) = (inline(&clean(&format!("{scope}{}", rule.text))), false);
    // In such a file, a bare `@path` pulls that file in.
    let words = text.split(' ').map(|word| {
        let is_import = !is_code && word.starts_with('@') && !word.contains('`');
        is_code ^= word.matches('`').count() % 2 == 1;
        if is_import { format!("`{word}`") } else { word.to_owned() }
    });
    format!("- {}", escaped(&words.collect::<Vec<_>>().join(" ")))
}

/// Who said the rule, or nothing if the person did.
fn speaker(rule: &Item) -> String {
    let plain = |name: &str| clip(name, 40).replace(|c| "@<>()[]`".contains(c), "");
    match (&rule.synced_from, rule.origin_file(), rule.by) {
        (Some(name), ..) => format!("{FROM}{})", plain(name)),
        (None, _, By::Person) => String::new(),
        (None, Some(file), _) if rule.sources.iter().any(|source| source == file) => {
            format!("{FROM}{})", plain(file))
        }
        (None, _, By::Agent) => BY_AN_AGENT.to_owned(),
    }
}

fn without_speaker(line: &str) -> &str {
    let named = line.strip_suffix(')').and_then(|line| line.rsplit_once(FROM));
    line.strip_suffix(BY_AN_AGENT).or(named.map(|(rule, _)| rule)).unwrap_or(line)
}
