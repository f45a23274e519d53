//! Sums up the audits of some compactions, in the words that the terminal, MCP and the page all
//! use.

use std::collections::HashMap;

use super::report::{Audit, JudgedBy, Unit, UnitKind, Verdict};
use crate::model::Confidence;
use crate::text::counted;

/// A unit that was not kept, and the compaction that did not keep it.
pub type Loss<'a> = (&'a Audit, &'a Unit);

/// Each unit once, at its worst, under the last compaction that gave it that verdict.
pub struct Account<'a> {
    compactions: usize,
    /// The surest and gravest first.
    units: Vec<Loss<'a>>,
}

impl<'a> Account<'a> {
    pub fn of(audits: &'a [Audit]) -> Self {
        let (mut units, mut places) = (Vec::<Loss>::new(), HashMap::new());
        let weight = |unit: &Unit| (unit.is_certain(), unit.verdict);
        for audit in audits.iter().rev() {
            for unit in audit.units.iter().filter(|unit| unit.verdict != Verdict::Kept) {
                // A file is the same loss whichever session wrote it, but its id is not.
                let key = if unit.kind == UnitKind::File { Err(&unit.text) } else { Ok(unit.id) };
                let place = *places.entry(key).or_insert(units.len());
                match units.get_mut(place) {
                    None => units.push((audit, unit)),
                    Some(known) if weight(unit) > weight(known.1) => *known = (audit, unit),
                    Some(_) => {}
                }
            }
        }
        units.sort_by_key(|(_, unit)| unit.gravity());
        Self { compactions: audits.len(), units }
    }

    /// `3 compactions lost 2 instructions and 4 files`. It counts only what is certain.
    pub fn headline(&self) -> String {
        let subject = counted(self.compactions, "compaction");
        match by_kind(&self.those(|unit| unit.is_certain() && unit.verdict == Verdict::Lost)) {
            _ if self.compactions == 0 => "No compactions yet".to_owned(),
            Some(lost) => format!("{subject} lost {lost}"),
            None if self.units.is_empty() => format!("No loss found in {subject}"),
            None => format!("No sure loss in {subject}"),
        }
    }

    /// The losses that a model found in what was said or recorded.
    pub fn sure(&self) -> Vec<Loss<'a>> {
        self.those(|unit| unit.verdict.is_loss() && unit.judged_by == JudgedBy::Model)
    }

    /// Those that only a comparison of words found.
    pub fn to_check(&self) -> Vec<Loss<'a>> {
        self.those(|unit| unit.verdict.is_loss() && !unit.is_certain())
    }

    pub fn files(&self) -> Vec<Loss<'a>> {
        self.those(|unit| unit.verdict.is_loss() && unit.kind == UnitKind::File)
    }

    /// What the headline leaves out: `Partly kept: 1 file. To check: 2 instructions.`
    pub fn doubts(&self) -> String {
        let partial = self.those(|unit| unit.is_certain() && unit.verdict == Verdict::Partial);
        let parts = [
            ("Partly kept", partial),
            ("To check", self.to_check()),
            ("Could not be checked", self.those(|unit| unit.verdict == Verdict::Unknown)),
        ];
        let said = parts.map(|(label, units)| Some(format!("{label}: {}.", by_kind(&units)?)));
        said.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn those(&self, is_wanted: impl Fn(&Unit) -> bool) -> Vec<Loss<'a>> {
        self.units.iter().copied().filter(|(_, unit)| is_wanted(unit)).collect()
    }
}

/// `2 instructions and 4 files`
fn by_kind(units: &[Loss]) -> Option<String> {
    listed(UnitKind::ALL.into_iter().filter_map(|kind| {
        let count = units.iter().filter(|(_, unit)| unit.kind == kind).count();
        (count > 0).then(|| counted(count, &kind.to_string()))
    }))
}

impl Audit {
    /// `Kept 2 of 3 instructions and 9 of 9 files`
    pub fn outcome(&self) -> String {
        if self.summary.is_none() {
            return "The summary is encrypted, or not written yet".to_owned();
        }
        let shares = UnitKind::ALL.into_iter().filter_map(|kind| {
            let (kept, all) = self.kept(kind);
            (all > 0).then(|| format!("{kept} of {}", counted(all, &kind.to_string())))
        });
        listed(shares).map_or("Nothing to check".to_owned(), |shares| format!("Kept {shares}"))
    }
}

impl Unit {
    /// What to call it if word rules found it.
    pub fn guess_label(&self) -> Option<&'static str> {
        self.guess
            .map(|confidence| if confidence == Confidence::Sure { "guess" } else { "weak guess" })
    }
}

/// `a, b and c`, or nothing if there are no parts.
pub fn listed(parts: impl Iterator<Item = String>) -> Option<String> {
    let mut parts: Vec<_> = parts.collect();
    let last = parts.pop()?;
    Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
}
