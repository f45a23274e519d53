//! Follows each unit across a session's compactions: a row for the unit, a cell for each verdict.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Compaction;
use crate::audit::account::listed;
use crate::audit::report::{Unit, UnitKind};
use crate::detect::Verdict;
use crate::items::wording::capitalised;
use crate::text::{clip, inline};

/// A group shows its losses and folds the rest away, within these bounds: a few rows that were
/// kept show what keeping looks like, and hundreds of files must not bury the next section.
const FEWEST_SHOWN: usize = 4;
const MOST_SHOWN: usize = 10;

/// A quote beside a row is a reminder; the whole passage is a click away.
const QUOTE_LENGTH: usize = 200;

const TO_CHECK: &str = "to check";

/// The rows of one kind, the surest and worst first.
pub struct Group<'a> {
    pub kind: UnitKind,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    /// As of the last compaction that had it to keep.
    pub unit: &'a Unit,
    pub worst: Verdict,
    /// One for each compaction; none before the unit began, or after it ended.
    pub cells: Vec<Option<Cell<'a>>>,
}

#[derive(Clone)]
pub struct Cell<'a> {
    pub unit: &'a Unit,
    /// Which piece of that compaction's summary holds the evidence.
    pub piece: Option<usize>,
}

pub fn groups<'a>(compactions: &[Compaction<'a>]) -> Vec<Group<'a>> {
    let mut rows = HashMap::new();
    for (column, compaction) in compactions.iter().enumerate() {
        for unit in &compaction.audit.units {
            let row = rows.entry(unit.id).or_insert_with(|| Row {
                unit,
                worst: unit.verdict,
                cells: vec![None; compactions.len()],
            });
            let piece = compaction.summary.as_ref().and_then(|summary| summary.piece_for(unit));
            row.cells[column] = Some(Cell { unit, piece });
            row.worst = row.worst.max(unit.verdict);
            row.unit = unit;
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| (row.gravity(), row.unit.at, row.unit.id));
    let groups = UnitKind::ALL.map(|kind| Group {
        kind,
        rows: rows.extract_if(.., |row| row.unit.kind == kind).collect(),
    });
    groups.into_iter().filter(|group| !group.rows.is_empty()).collect()
}

impl<'a> Group<'a> {
    pub fn title(&self) -> String {
        format!("{}s", capitalised(&self.kind.to_string()))
    }

    pub fn losses(&self) -> usize {
        self.rows.iter().filter(|row| row.worst.is_loss()).count()
    }

    pub fn shown(&self) -> &[Row<'a>] {
        &self.rows[..self.losses().clamp(FEWEST_SHOWN, MOST_SHOWN).min(self.rows.len())]
    }

    pub fn folded(&self) -> &[Row<'a>] {
        &self.rows[self.shown().len()..]
    }

    /// `12 lost and 40 kept`
    pub fn tally(&self) -> String {
        tally(&self.rows, "")
    }

    /// `2 more lost and 40 more kept`
    pub fn folded_tally(&self) -> String {
        tally(self.folded(), "more ")
    }
}

fn tally(rows: &[Row], qualifier: &str) -> String {
    let label = |row: &Row| if row.is_to_check() { TO_CHECK.into() } else { row.worst.to_string() };
    let counts = ["lost", "partial", TO_CHECK, "unknown", "kept"].into_iter().filter_map(|name| {
        let count = rows.iter().filter(|row| label(row) == name).count();
        (count > 0).then(|| format!("{count} {qualifier}{name}"))
    });
    listed(counts).unwrap_or_default()
}

impl Row<'_> {
    pub fn text(&self) -> String {
        inline(&self.unit.text)
    }

    /// A file's folder, with its closing slash, and its name.
    pub fn path(&self) -> (String, String) {
        let mut folder = self.text();
        let name = folder.split_off(folder.rfind('/').map_or(0, |slash| slash + 1));
        (folder, name)
    }

    /// Whether it seems lost, but only by a comparison of words.
    pub fn is_to_check(&self) -> bool {
        let units = self.cells.iter().flatten().map(|cell| cell.unit);
        self.worst.is_loss() && !units.filter(|unit| unit.verdict.is_loss()).any(Unit::is_certain)
    }

    pub fn why(&self) -> String {
        clip(&self.unit.why, QUOTE_LENGTH)
    }

    /// What a summary says instead, if the unit's last verdict is that it says only a part.
    pub fn instead(&self) -> Option<String> {
        let evidence = self.unit.evidence.as_deref();
        let passage = evidence.filter(|_| self.unit.verdict == Verdict::Partial)?;
        Some(clip(passage, QUOTE_LENGTH))
    }

    /// The number of the compaction at which it first fell out, if there are several.
    pub fn fell_at(&self) -> Option<usize> {
        let column = self.cells.iter().position(is_loss)?;
        (self.cells.len() > 1).then_some(column + 1)
    }

    /// Sorts the gravest first. What is missing even now comes before what was settled since.
    fn gravity(&self) -> impl Ord + use<> {
        let is_missing_now = self.cells.last().is_some_and(is_loss);
        (Reverse((self.worst.is_loss(), is_missing_now)), self.unit.gravity())
    }
}

fn is_loss(cell: &Option<Cell>) -> bool {
    cell.as_ref().is_some_and(|cell| cell.unit.verdict.is_loss())
}
