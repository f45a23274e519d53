//! The audit as one HTML file that needs no network and no script.
//!
//! This module works out what to show. `templates/` lays it out, and escapes every value.

mod chart;
mod grid;
mod highlight;

use super::account::Account;
use super::report::{Audit, AuditReport, Timeline, UnitKind};
use crate::detect::Verdict;
use crate::error::{Error, Result};
use crate::items::wording::thousands;
use crate::text::{clip, counted};
use askama::Template;
use chart::Chart;
use grid::Group;
use highlight::Highlighted;

pub fn render(report: &AuditReport) -> Result<String> {
    let audits = report.compactions.chunk_by(|a, b| a.session == b.session);
    let mut sessions: Vec<_> = audits.zip(&report.sessions).map(Session::new).collect();
    sessions
        .sort_by_key(|session| std::cmp::Reverse(session.compactions.last().map(|c| c.audit.at)));
    let account = Account::of(&report.compactions);
    Page {
        headline: account.headline(),
        doubts: account.doubts(),
        earlier: report.earlier,
        sessions,
    }
    .render()
    .map_err(Error::failed)
}

#[derive(Template)]
#[template(path = "audit.html", whitespace = "minimize")]
struct Page<'a> {
    headline: String,
    doubts: String,
    earlier: usize,
    /// The latest first.
    sessions: Vec<Session<'a>>,
}

struct Session<'a> {
    name: String,
    title: String,
    headline: String,
    groups: Vec<Group<'a>>,
    chart: Option<Chart>,
    compactions: Vec<Compaction<'a>>,
}

impl<'a> Session<'a> {
    fn new((audits, timeline): (&'a [Audit], &Timeline)) -> Self {
        let compactions: Vec<_> = audits.iter().map(Compaction::new).collect();
        let groups = grid::groups(&compactions);
        Self {
            name: clip(&timeline.session, 40),
            title: timeline.title(48),
            headline: Account::of(audits).headline(),
            chart: Chart::new(timeline, audits),
            groups,
            compactions,
        }
    }

    /// The marks that the grid uses, each with its meaning.
    fn legend(&self) -> Vec<(&'static str, &'static str)> {
        let units = || self.compactions.iter().flat_map(|compaction| &compaction.audit.units);
        let has = |verdict| units().any(|unit| unit.verdict == verdict);
        let marks = [
            (has(Verdict::Kept), ("kept", "kept")),
            (has(Verdict::Partial), ("partial", "partly lost or changed")),
            (has(Verdict::Lost), ("lost", "lost")),
            (has(Verdict::Unknown), ("unknown", "cannot be checked")),
            (units().any(|unit| unit.restored), ("restored", "restored by the brief")),
        ];
        marks.into_iter().filter_map(|(is_used, mark)| is_used.then_some(mark)).collect()
    }
}

struct Compaction<'a> {
    audit: &'a Audit,
    summary: Option<Highlighted<'a>>,
}

impl<'a> Compaction<'a> {
    fn new(audit: &'a Audit) -> Self {
        let summary = audit.summary.as_deref().map(|text| Highlighted::new(text, &audit.units));
        Self { audit, summary }
    }

    /// `auto · 167k → 21k tokens · swept first`
    fn circumstances(&self) -> String {
        let sizes = [self.audit.tokens_before, self.audit.tokens_after];
        let sizes: Vec<_> = sizes.into_iter().map_while(|size| size.map(thousands)).collect();
        let parts = [
            self.audit.trigger.as_deref().map(|trigger| clip(trigger, 20)),
            (!sizes.is_empty()).then(|| format!("{} tokens", sizes.join(" → "))),
            Some(if self.audit.swept { "swept first" } else { "no sweep" }.to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
