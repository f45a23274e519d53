//! The audit for a terminal: a line for each compaction, then the losses.

use std::collections::HashSet;

use console::measure_text_width;

use crate::audit::account::{Account, Loss};
use crate::audit::report::{Audit, AuditReport, Unit, UnitKind};
use crate::cli::output::{BAD, FAINT, GOOD, ID, STRONG, fit, paint, width};
use crate::detect::{Verdict, is_bare_question};
use crate::items::wording::thousands;
use crate::search::short;
use crate::text::{clip, counted, wrap};

/// How much of a project's history fits a screen.
pub const COMPACTIONS: usize = 12;
const LOSSES: usize = 12;

/// The columns before a loss's text, and before the lines below it.
const LOSS_INDENT: usize = 29;

/// Enough of a loss to judge it by, and of each line below it: four and two lines at 80 columns.
const LOSS_CHARS: usize = 180;
const ASIDE_CHARS: usize = 95;

pub struct View {
    /// Whether to cut nothing short.
    pub is_whole: bool,
    /// Whether other commands know the ids.
    pub is_stored: bool,
}

impl View {
    pub fn render(&self, report: &AuditReport) -> String {
        if report.compactions.is_empty() {
            return match self.is_stored {
                true => {
                    "No compactions in this project's sessions yet. \
                         `ledger audit --transcript FILE` reads any other."
                }
                false => "This transcript has no compactions, so nothing was lost.",
            }
            .to_owned();
        }
        let account = Account::of(&report.compactions);
        let mut lines = table(report);
        if report.earlier > 0 {
            let earlier = counted(report.earlier, "earlier compaction");
            lines.push(paint(FAINT, format!("{earlier}: raise --limit")));
        }
        lines.extend([String::new(), paint(STRONG, account.headline())]);
        let doubts = wrap(&account.doubts(), width(), 0);
        lines.extend((!doubts.is_empty()).then_some(doubts));
        let sections = [
            ("Missing from the summary, as a model read it", account.sure()),
            ("Not found by its words, so lost or only reworded", account.to_check()),
            ("Files that the summary does not name", account.files()),
        ];
        for (heading, losses) in sections.iter().filter(|(_, losses)| !losses.is_empty()) {
            lines.extend([String::new(), paint(STRONG, heading)]);
            lines.extend(self.loss_lines(report, losses));
        }
        lines.extend(self.advice(&sections.map(|(_, losses)| losses).concat()));
        lines.join("\n")
    }

    fn limit(&self, screenful: usize) -> usize {
        if self.is_whole { usize::MAX } else { screenful }
    }

    /// The worst losses. Among several sessions, each stands under the compaction that lost it.
    fn loss_lines(&self, report: &AuditReport, losses: &[Loss]) -> Vec<String> {
        let worst = &losses[..losses.len().min(self.limit(LOSSES))];
        let (mut lines, mut seen) = (Vec::new(), HashSet::new());
        for (audit, _) in worst.iter().filter(|(audit, _)| seen.insert(audit.id)) {
            let place = format!("At {} in ", audit.id);
            let heading = paint(FAINT, format!("{place}{}", title(report, audit, place.len())));
            lines.extend((report.sessions.len() > 1).then_some(heading));
            let own = worst.iter().filter(|(other, _)| other.id == audit.id);
            lines.extend(own.map(|(_, unit)| self.loss(unit)));
        }
        if losses.len() > worst.len() {
            lines.push(paint(FAINT, format!("and {} more", losses.len() - worst.len())));
        }
        lines
    }

    fn loss(&self, unit: &Unit) -> String {
        let verdict = format!("{:7}", unit.verdict);
        let verdict = if unit.verdict == Verdict::Lost { paint(BAD, verdict) } else { verdict };
        let restored = if unit.restored { paint(GOOD, "  restored") } else { String::new() };
        let guess = unit.guess_label().map(|label| format!("  ({label})"));
        let marks = paint(FAINT, guess.unwrap_or_default()) + &restored;
        let used = LOSS_INDENT + measure_text_width(&marks);
        let mut lines = match unit.kind {
            UnitKind::File => vec![fit_path(&unit.text, used)],
            _ => self.passage(&unit.text, LOSS_CHARS),
        };
        match lines.last_mut() {
            Some(last) if used + measure_text_width(last) <= width() => *last += &marks,
            _ if used > LOSS_INDENT => lines.push(marks.replacen("  ", "", 1)),
            _ => {}
        }
        let needs_why = match unit.kind {
            UnitKind::Question => is_bare_question(&unit.text),
            kind => kind == UnitKind::Instruction,
        };
        let why = needs_why.then(|| unit.why.clone());
        let evidence = unit.evidence.as_ref().map(|evidence| format!("summary: {evidence}"));
        for aside in why.into_iter().chain(evidence) {
            lines.extend(self.passage(&aside, ASIDE_CHARS).iter().map(|line| paint(FAINT, line)));
        }
        let text = lines.join(&format!("\n{:LOSS_INDENT$}", ""));
        format!("{} {verdict} {:11} {text}", paint(ID, unit.id), unit.kind)
    }

    /// About `chars` of someone's text, or all that one line holds, as lines beside the indent.
    fn passage(&self, text: &str, chars: usize) -> Vec<String> {
        let room = width() - LOSS_INDENT;
        let text = clip(text, self.limit(chars.max(room)));
        wrap(&text, room, 0).lines().map(str::to_owned).collect()
    }

    fn advice(&self, losses: &[Loss]) -> Vec<String> {
        if losses.is_empty() {
            return Vec::new();
        }
        let mut advice = vec![String::new()];
        if !self.is_whole {
            let worst = losses[0].0.id;
            let file = if self.is_stored { "" } else { " --transcript FILE" };
            advice.push(format!("`ledger audit {worst}{file}` shows one compaction in full."));
        }
        let unsure = losses.iter().find(|(_, unit)| !unit.is_certain());
        if let Some((audit, _)) = unsure.filter(|_| self.is_stored) {
            let session = short(&audit.session);
            advice.push(format!("`ledger distill {session}` has a model judge that session."));
        }
        if self.is_stored && losses.iter().any(|(_, unit)| unit.guess.is_some()) {
            advice.push(
                "`ledger pin ID` keeps a guess for good; `ledger delete ID` dismisses it."
                    .to_owned(),
            );
        }
        advice
    }
}

/// Its session's topic and branch, beside `used` columns.
fn title(report: &AuditReport, audit: &Audit, used: usize) -> String {
    let session = report.sessions.iter().find(|session| session.session == audit.session);
    let fitted = session.map(|session| {
        let beside = used + measure_text_width(&session.title(0));
        session.title(width().saturating_sub(beside).clamp(16, 48))
    });
    fitted.unwrap_or_default()
}

/// A path that fits, cut at its start: its end is what tells it from the others.
fn fit_path(path: &str, used: usize) -> String {
    let endings = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    let mut spellings = std::iter::once(path.to_owned()).chain(endings);
    spellings.find(|spelling| fit(spelling, used) == *spelling).unwrap_or_else(|| fit(path, used))
}

/// A line for each compaction, under its session, with how many of each kind it kept.
fn table(report: &AuditReport) -> Vec<String> {
    let audits = &report.compactions;
    let occurs = |kind: &UnitKind| audits.iter().any(|audit| audit.kept(*kind).1 > 0);
    let widest = |kind: UnitKind| {
        let cells = audits.iter().map(|audit| cell(audit, kind).len());
        cells.fold(format!("{kind}s").len(), usize::max)
    };
    let columns: Vec<_> =
        UnitKind::ALL.into_iter().filter(occurs).map(|k| (k, widest(k))).collect();
    let heads: String =
        columns.iter().map(|(kind, width)| format!(" {:>width$}", format!("{kind}s"))).collect();
    let mut lines =
        vec![paint(STRONG, format!("{:25} cause  tokens swept{heads}", "Kept by each summary"))];
    for session in audits.chunk_by(|a, b| a.session == b.session) {
        let id = short(&session[0].session);
        lines.push(paint(
            FAINT,
            format!("session {id}: {}", title(report, &session[0], id.len() + 10)),
        ));
        lines.extend(session.iter().map(|audit| row(audit, &columns)));
    }
    lines
}

fn row(audit: &Audit, columns: &[(UnitKind, usize)]) -> String {
    let painted = |&(kind, width): &(UnitKind, usize)| {
        let text = format!(" {:>width$}", cell(audit, kind));
        let has_loss =
            audit.units.iter().any(|unit| unit.kind == kind && unit.verdict == Verdict::Lost);
        if has_loss { paint(BAD, text) } else { text }
    };
    let trigger = clip(audit.trigger.as_deref().unwrap_or("-"), 6);
    let tokens = audit.tokens_before.map_or("-".to_owned(), thousands);
    let swept = if audit.swept { "yes" } else { "no" };
    let cells: String = columns.iter().map(painted).collect();
    let (id, at) = (paint(ID, audit.id), audit.at.minute());
    format!("{id} {at} {trigger:6} {tokens:>6} {swept:5}{cells}")
}

/// `3/7`, or `?/7` where none could be checked.
fn cell(audit: &Audit, kind: UnitKind) -> String {
    let mut units = audit.units.iter().filter(|unit| unit.kind == kind);
    match audit.kept(kind) {
        (_, 0) => "-".to_owned(),
        (_, all) if units.all(|unit| unit.verdict == Verdict::Unknown) => format!("?/{all}"),
        (kept, all) => format!("{kept}/{all}"),
    }
}
