//! The brief's list of the files that the context no longer knows it wrote.

use std::collections::HashSet;

use super::Sources;
use super::layout::{Section, folder_lines};
use crate::audit::report::UnitKind;
use crate::detect::Verdict;
use crate::model::Id;

pub fn section(sources: &Sources) -> Section {
    let mut paths: Vec<(Id, &str)> = match &sources.audit {
        Some(audit) => {
            let mut dropped: Vec<_> = audit
                .units
                .iter()
                .filter(|unit| unit.kind == UnitKind::File && unit.verdict != Verdict::Kept)
                .collect();
            dropped.sort_by_key(|unit| unit.at);
            dropped.iter().map(|unit| (unit.id, unit.text.as_str())).collect()
        }
        None => sources.thread.writes.iter().map(|write| (write.id, write.path.as_str())).collect(),
    };
    paths.reverse();
    let mut seen = HashSet::new();
    paths.retain(|(_, path)| seen.insert(*path));
    Section {
        heading: "Files written".to_owned(),
        lines: folder_lines(&paths),
        command: "ledger files",
        ..Section::default()
    }
}
