//! Turns what a person wrote in a generated file into items, before the file is rewritten.

use crate::formats::notepad;
use crate::model::{By, Draft, Kind, Tier};
use crate::store::Lines;

/// Each run of lines that we did not write becomes a note, in the tier whose heading it is under.
pub fn drafts(text: &str, ours: &Lines) -> Vec<Draft> {
    let mut drafts: Vec<Draft> = Vec::new();
    let (mut tier, mut in_run) = (Tier::Working, false);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let tiers = [Tier::Priority, Tier::Working, Tier::Scratch];
        tier =
            tiers.into_iter().find(|&tier| line.trim() == notepad::heading(tier)).unwrap_or(tier);
        match drafts.last_mut() {
            _ if ours.contains(line) => {}
            Some(draft) if in_run => draft.text.extend(["\n", line]),
            _ => drafts.push(Draft {
                by: By::Person,
                tier: Some(tier),
                ..Draft::new(Kind::Note, line)
            }),
        }
        in_run = !ours.contains(line);
    }
    drafts
}
