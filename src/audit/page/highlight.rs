//! Cuts a summary into plain pieces and the passages that verdicts rest on.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::audit::report::Unit;
use crate::detect::Verdict;
use crate::model::Id;
use crate::text::inert;

pub struct Highlighted<'a> {
    /// The whole summary, in order.
    pub pieces: Vec<Piece<'a>>,
    piece_of: HashMap<Id, usize>,
}

pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// The worst verdict that rests on it; none for plain text.
    pub verdict: Option<Verdict>,
}

impl<'a> Highlighted<'a> {
    pub fn new(summary: &'a str, units: &[Unit]) -> Self {
        let mut highlighted = Self { pieces: Vec::new(), piece_of: HashMap::new() };
        let mut done = 0;
        for (range, units) in passages(summary, units) {
            highlighted.push(&summary[done..range.start], &[]);
            done = range.end;
            highlighted.push(&summary[range], &units);
        }
        highlighted.push(&summary[done..], &[]);
        highlighted
    }

    pub fn piece_for(&self, unit: &Unit) -> Option<usize> {
        self.piece_of.get(&unit.id).copied()
    }

    fn push(&mut self, text: &'a str, units: &[&Unit]) {
        self.piece_of.extend(units.iter().map(|unit| (unit.id, self.pieces.len())));
        let verdict = units.iter().map(|unit| unit.verdict).max();
        self.pieces.push(Piece { text: inert(text), verdict });
    }
}

/// Where the evidence stands, in order, with its units. Passages that overlap become one.
fn passages<'a>(summary: &str, units: &'a [Unit]) -> Vec<(Range<usize>, Vec<&'a Unit>)> {
    let locate = |unit: &'a Unit| {
        let evidence = unit.evidence.as_deref()?;
        summary.find(evidence).map(|start| (start..start + evidence.len(), unit))
    };
    let mut found: Vec<_> = units.iter().filter_map(locate).collect();
    found.sort_by_key(|(range, _)| range.start);
    let mut passages: Vec<(Range<usize>, Vec<_>)> = Vec::new();
    for (range, unit) in found {
        match passages.last_mut() {
            Some((last, units)) if range.start < last.end => {
                last.end = last.end.max(range.end);
                units.push(unit);
            }
            _ => passages.push((range, vec![unit])),
        }
    }
    passages
}
