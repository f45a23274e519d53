//! Compares each compaction's summary with everything that its session had built up by then.

pub mod account;
mod candidates;
mod certainty;
mod judge;
pub mod page;
pub mod report;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::capture::topic;
use crate::clients;
use crate::error::{Error, Result};
use crate::items::lookup;
use crate::model::{Body, Id, Item, Thread, Time};
use crate::store::Ledger;
use crate::workspace::Workspace;
use candidates::Candidate;
pub use candidates::was_corrected;
use judge::Judge;
pub use judge::precedes;
use report::{Audit, AuditReport, Timeline};

/// The `latest` compactions of the project, or of what `wanted` names: a compaction or a session.
/// Each is set against its whole session, so a limit is what keeps the work linear.
pub fn project(workspace: &Workspace, wanted: Option<&str>, latest: usize) -> Result<AuditReport> {
    let ledger = &workspace.ledger;
    let mut sessions = ledger.compacted_sessions()?;
    let mut only = None;
    if let Some(typed) = wanted {
        let session;
        (session, only) = resolve(workspace, &sessions, typed)?;
        sessions = vec![session];
    }
    let mut report = AuditReport::default();
    for session in sessions.iter().rev() {
        if report.compactions.len() == latest {
            report.earlier += ledger.session_counts(session)?.compactions as usize;
            continue;
        }
        // What a fork inherited is reported under the session that it came from.
        let thread = ledger.thread(session)?;
        let own = inherited(&thread)..thread.compactions.len();
        let places = only.map_or(own, |id| place_of(&thread, |other| other == id));
        add_session(&mut report, ledger, &thread, places, latest)?;
    }
    Ok(report)
}

/// The same for one transcript, and a compaction's id. No ledger is read or written.
pub fn transcript(path: &Path, wanted: Option<&str>, latest: usize) -> Result<AuditReport> {
    if !path.is_file() {
        return Err(Error::input(format!("there is no file {}", path.display()))
            .hint("give one transcript, a .jsonl file"));
    }
    let ids = wanted.map(Id::starting_with).transpose()?;
    let (mut report, nothing) = (AuditReport::default(), Ledger::in_memory()?);
    for thread in clients::threads(path)?.iter().rev() {
        let all = 0..thread.compactions.len();
        let places = ids.as_ref().map_or(all, |ids| place_of(thread, |id| ids.contains(&id)));
        add_session(&mut report, &nothing, thread, places, latest)?;
    }
    match wanted {
        Some(typed) if report.compactions.is_empty() => Err(not_a_compaction(typed)),
        _ => Ok(report),
    }
}

/// One compaction of a session with all its units, for a model to go over.
pub fn of_compaction(ledger: &Ledger, session: &str, compaction: Id) -> Result<Option<Audit>> {
    let thread = ledger.thread(session)?;
    let place = place_of(&thread, |id| id == compaction);
    Ok(audits(ledger, &thread, candidates::gather(ledger, &thread)?, place)?.pop())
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
        let count = thread.compactions.len();
        Ok(audits(ledger, thread, self.0, count.saturating_sub(1)..count)?.pop())
    }
}

fn place_of(thread: &Thread, is_wanted: impl Fn(Id) -> bool) -> Range<usize> {
    let place = thread.compactions.iter().position(|compaction| is_wanted(compaction.id));
    place.map_or(0..0, |place| place..place + 1)
}

/// Puts the last of those compactions at the front of the report, until it holds `latest`.
fn add_session(
    report: &mut AuditReport,
    ledger: &Ledger,
    thread: &Thread,
    mut places: Range<usize>,
    latest: usize,
) -> Result<()> {
    let earlier = places.len().saturating_sub(latest - report.compactions.len());
    (report.earlier, places.start) = (report.earlier + earlier, places.start + earlier);
    if places.is_empty() {
        return Ok(());
    }
    let mut audits = audits(ledger, thread, candidates::gather(ledger, thread)?, places)?;
    certainty::restrain(&mut audits, thread);
    report.compactions.splice(..0, audits);

    let samples = thread.messages.iter().filter_map(|message| Some((message.at, message.tokens?)));
    let mut samples: Vec<_> = samples.collect();
    samples.sort();
    let sweeps = sweep_times(ledger, thread)?;
    let topic = Some(topic::of_session(ledger, &thread.session)?).filter(|topic| !topic.is_empty());
    let timeline = Timeline {
        session: thread.session.clone(),
        topic: topic.unwrap_or_else(|| topic::of_messages(&thread.messages)),
        branch: thread.messages.iter().rev().find_map(|message| message.branch.clone()),
        samples,
        sweeps,
    };
    report.sessions.insert(0, timeline);
    Ok(())
}

/// The thread's compactions in those places. Earlier ones only weigh the guesses.
fn audits(
    ledger: &Ledger,
    thread: &Thread,
    mut candidates: Vec<Candidate>,
    places: Range<usize>,
) -> Result<Vec<Audit>> {
    let sweeps = sweep_times(ledger, thread)?;
    let mut audits = Vec::new();
    for (number, compaction) in thread.compactions.iter().enumerate().take(places.end) {
        let judge = Judge::new(thread, number);
        judge.adjust_confidence(near(&mut candidates, thread, number));
        if number < places.start {
            continue;
        }
        let own_number = (number + 1).saturating_sub(inherited(thread));
        let handed: HashSet<_> =
            ledger.handover(&thread.session, own_number)?.into_iter().collect();
        let mut units = judge.units(&candidates, &ledger.verdicts(compaction.id)?);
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

/// The candidates that may be new to a compaction. Clocks are not exact, so these reach from the
/// compaction before last to the next one.
fn near<'a>(
    candidates: &'a mut [Candidate],
    thread: &Thread,
    number: usize,
) -> &'a mut [Candidate] {
    let until = |number: Option<usize>| {
        let at = thread.compactions.get(number?)?.at;
        Some(candidates.partition_point(|candidate| candidate.item.at < at))
    };
    let end = until(Some(number + 1)).unwrap_or(candidates.len());
    let start = until(number.checked_sub(2)).unwrap_or(0).min(end);
    &mut candidates[start..end]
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
