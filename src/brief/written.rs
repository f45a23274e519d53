//! Leaves out the rules that the agent already reads in the project's file of instructions.

use super::Sources;
use crate::detect::Claim;
use crate::model::Item;
use crate::project::disk;
use crate::text::words::words;

/// Only the same words count: a paraphrase may be the opposite.
pub fn leave_out(sources: &Sources, rules: &mut Vec<Item>) {
    if rules.is_empty() {
        return;
    }
    let root = &sources.workspace.project.root;
    let read = |name: &str| disk::read_if_present(&root.join(name)).ok().flatten();
    let mut texts: Vec<_> =
        sources.request.instructions.iter().filter_map(|name| read(name)).collect();
    let imports =
        texts.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix('@'));
    let imported: Vec<_> = imports.filter_map(|name| read(name.trim())).collect();
    texts.extend(imported);

    let spaced = |text: &str| format!(" {} ", words(text).join(" "));
    let lines: Vec<_> =
        texts.iter().flat_map(|text| text.lines()).map(|line| (line, spaced(line))).collect();
    if lines.is_empty() {
        return;
    }
    rules.retain(|rule| {
        let own = spaced(&rule.text);
        let says_it = |(line, spoken): &(&str, String)| {
            spoken.contains(&own) && !Claim::new(line).denies(&Claim::new(&rule.text))
        };
        own.trim().is_empty() || !lines.iter().any(says_it)
    });
}
