//! What the summary kept, which the brief need not pay for again.

use std::collections::HashSet;

use crate::audit::report::Audit;
use crate::detect::{Statement, Summary, Verdict};
use crate::model::{Id, Item};

pub struct Kept<'a> {
    kept: HashSet<Id>,
    judged: HashSet<Id>,
    summary: Option<Summary<'a>>,
}

impl<'a> Kept<'a> {
    pub fn by(audit: Option<&'a Audit>) -> Self {
        let units = || audit.iter().flat_map(|audit| &audit.units);
        Self {
            kept: units()
                .filter(|unit| unit.verdict == Verdict::Kept)
                .map(|unit| unit.id)
                .collect(),
            judged: units().map(|unit| unit.id).collect(),
            summary: audit.and_then(|audit| audit.summary.as_deref()).map(Summary::new),
        }
    }

    pub fn has(&self, id: Id) -> bool {
        self.kept.contains(&id)
    }

    /// The audit judges this session's items; one from an earlier session is judged here.
    pub fn has_item(&self, item: &Item) -> bool {
        if self.judged.contains(&item.id) { self.has(item.id) } else { self.says(&item.text) }
    }

    pub fn says(&self, text: &str) -> bool {
        let keeps =
            |summary: &Summary| summary.statement(&Statement::new(text)).verdict == Verdict::Kept;
        self.summary.as_ref().is_some_and(keeps)
    }
}
