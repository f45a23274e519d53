//! Sets each compaction's summary against everything that its session had built up by then.

mod candidates;
mod judge;
pub mod page;
pub mod report;

use std::collections::HashSet;
use std::path::Path;

use crate::clients;
use crate::error::{Error, Result};
use crate::items::lookup;
use crate::model::{Body, Id, Item, Thread, Time};
use crate::store::Ledger;
use crate::workspace::Workspace;
use candidates::Candidate;
use judge::Judge;
pub use judge::precedes;
use report::{Audit, Report, Timeline};

/// Every compaction of the project, or those that `wanted` names: a compaction or a session.
pub fn project(workspace: &Workspace, wanted: Option<&str>) -> Result<Report> {
    let ledger = &workspace.ledger;
    let mut sessions = ledger.compacted_sessions()?;
    let mut only = None;
    if let Some(typed) = wanted {
        let session;
        (session, only) = resolve(workspace, &sessions, typed)?;
        sessions = vec![session];
    }
    let mut report = Report::default();
    for session in sessions {
        // What a fork inherited is reported under the session that it came from.
        let thread = ledger.thread(&session)?;
        add_session(&mut report, ledger, &thread, inherited(&thread))?;
    }
    // A fork shares its parent's earlier compactions.
    let mut seen = HashSet::new();
    report
        .compactions
        .retain(|audit| only.is_none_or(|id| audit.id == id) && seen.insert(audit.id));
    Ok(report)
}

/// Every compaction of one transcript, or the one whose id is given. No ledger is read or written.
pub fn transcript(path: &Path, wanted: Option<&str>) -> Result<Report> {
    if !path.is_file() {
        return Err(Error::input(format!("there is no file {}", path.display()))
            .hint("give one transcript, a .jsonl file"));
    }
    let (mut report, nothing) = (Report::default(), Ledger::in_memory()?);
    for thread in clients::threads(path)?.iter().filter(|thread| !thread.compactions.is_empty()) {
        add_session(&mut report, &nothing, thread, 0)?;
    }
    if let Some(typed) = wanted {
        let ids = Id::starting_with(typed)?;
        report.compactions.retain(|audit| ids.contains(&audit.id));
        let session = &report.compactions.first().ok_or_else(|| not_a_compaction(typed))?.session;
        report.sessions.retain(|timeline| timeline.session == *session);
    }
    Ok(report)
}

/// What was said or recorded in a session, gathered once for all that a brief asks of it.
pub struct Candidates(Vec<Candidate>);

impl Candidates {
    pub fn of(ledger: &Ledger, thread: &Thread) -> Result<Self> {
        candidates::gather(ledger, thread).map(Self)
    }

    /// The items and guesses that still hold, oldest first.
    pub fn holding(&self) -> Vec<Item> {
        let holding = self.0.iter().filter(|candidate| candidate.ended_at.is_none());
        holding.map(|candidate| candidate.item.clone()).collect()
    }

    /// The session's latest compaction, which may be an early copy or have no known summary yet.
    /// Unlike a report, it holds the person's plain remarks too, as minor guesses.
    pub fn latest_audit(self, ledger: &Ledger, thread: &Thread) -> Result<Option<Audit>> {
        Ok(audits(ledger, thread, self.0, thread.compactions.len().saturating_sub(1))?.pop())
    }
}

fn add_session(report: &mut Report, ledger: &Ledger, thread: &Thread, first: usize) -> Result<()> {
    for mut audit in audits(ledger, thread, candidates::gather(ledger, thread)?, first)? {
        audit.units.retain(|unit| !unit.is_remark());
        report.compactions.push(audit);
    }
    let samples = thread.messages.iter().filter_map(|message| Some((message.at, message.tokens?)));
    let mut samples: Vec<_> = samples.collect();
    samples.sort();
    let sweeps = sweep_times(ledger, thread)?;
    report.sessions.push(Timeline { session: thread.session.clone(), samples, sweeps });
    Ok(())
}

/// The thread's compactions from the place `first` on. Earlier ones only weigh the guesses.
fn audits(
    ledger: &Ledger,
    thread: &Thread,
    mut candidates: Vec<Candidate>,
    first: usize,
) -> Result<Vec<Audit>> {
    let sweeps = sweep_times(ledger, thread)?;
    let mut audits = Vec::new();
    for (number, compaction) in thread.compactions.iter().enumerate() {
        let judge = Judge::new(thread, number);
        judge.adjust_confidence(&mut candidates);
        if number < first {
            continue;
        }
        let own_number = (number + 1).saturating_sub(inherited(thread));
        let handed: HashSet<_> =
            ledger.handover(&thread.session, own_number)?.into_iter().collect();
        let mut units = judge.units(&candidates);
        units.iter_mut().for_each(|unit| unit.restored = handed.contains(&unit.id));
        let since = judge.previous().map(|previous| previous.at);
        audits.push(Audit {
            id: compaction.id,
            session: thread.session.clone(),
            line: compaction.line,
            at: compaction.at,
            trigger: compaction.trigger.clone(),
            tokens_before: compaction.tokens_before,
            tokens_after: compaction.tokens_after,
            summary: compaction.summary.clone(),
            swept: sweeps.iter().any(|&at| since < Some(at) && at <= compaction.at),
            units,
        });
    }
    Ok(audits)
}

/// How many of a fork's compactions came before it began.
fn inherited(thread: &Thread) -> usize {
    thread.compactions.iter().take_while(|compaction| compaction.session != thread.session).count()
}

fn sweep_times(ledger: &Ledger, thread: &Thread) -> Result<Vec<Time>> {
    Ok(ledger.sweeps_of(&thread.session, None)?.iter().rev().map(|sweep| sweep.at).collect())
}

/// The session that `typed` names, or the compaction that it names with its session.
fn resolve(
    workspace: &Workspace,
    sessions: &[String],
    typed: &str,
) -> Result<(String, Option<Id>)> {
    let starts = |name: &&String| typed.len() >= 4 && name.starts_with(typed);
    let named: Vec<_> = sessions.iter().filter(starts).collect();
    if let Some(session) = sessions.iter().find(|name| *name == typed) {
        return Ok((session.clone(), None));
    } else if let [session] = named[..] {
        return Ok((session.clone(), None));
    }
    let ids = Id::starting_with(typed).map_err(|_| not_a_compaction(typed))?;
    // An early copy is no fact yet, but the report gives it an id.
    let early =
        sessions.iter().find(|session| ids.contains(&Ledger::early_id(session, "compaction")));
    if let Some(session) = early {
        return Ok((session.clone(), Some(Ledger::early_id(session, "compaction"))));
    }
    let id = lookup::id(workspace, typed)?;
    match workspace.ledger.fact(id)?.map(|fact| fact.body) {
        Some(Body::Compaction(compaction)) => Ok((compaction.session, Some(id))),
        _ => Err(not_a_compaction(typed)),
    }
}

fn not_a_compaction(typed: &str) -> Error {
    Error::input(format!("`{}` names no compaction", crate::text::clip(typed, 60)))
        .hint("without an id, the audit lists them")
}
