//! Shares items with other machines and teammates through a git remote.

mod incoming;
mod outgoing;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::app::App;
use crate::error::Result;
use crate::items::lookup;
use crate::model::{Id, Item};
use crate::project::{Remote, disk};
use crate::store::{Ledger, SyncCursor};
use crate::workspace::Workspace;

/// Each lost race means that someone else got through, so this many people can push at one moment.
const ATTEMPTS: u32 = 20;

/// How many received items are shown. A first sync brings thousands.
const ARRIVALS: usize = 10;

/// What a sync did, or would do. The counts are of items.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub remote: String,
    pub sent: usize,
    pub received: usize,
    /// The first few received. Changes to older items, such as one's own, come before new ones.
    #[serde(skip)]
    pub arrivals: Vec<Item>,
    /// Lines on the remote that were not taken, being unsound or over a limit.
    pub refused: usize,
    pub conflicts: Vec<Conflict>,
    /// In a rehearsal, the items that would leave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaving: Option<Vec<Item>>,
}

/// An item that people replaced in different ways, all of which stand.
#[derive(Debug, Serialize)]
pub struct Conflict {
    #[serde(serialize_with = "Id::short")]
    pub superseded: Id,
    pub successors: Vec<Item>,
}

/// Whether nothing has been shared with that remote yet.
pub fn is_first(workspace: &Workspace, remote: &Remote) -> Result<bool> {
    Ok(!workspace.ledger.sync_cursor(&remote.name())?.is_some_and(|cursor| cursor.has_sent))
}

/// Changes neither the ledger nor the remote.
pub fn rehearse(workspace: &Workspace, remote: &Remote) -> Result<Report> {
    let (ledger, tip) = (&workspace.ledger, remote.fetch()?);
    workspace.rehearse(|writer| {
        let start = ledger.last_row()?;
        let incoming = incoming::receive(writer, remote, tip.as_deref())?;
        let outgoing = outgoing::gather(workspace, &incoming)?;
        Ok(Report {
            remote: remote.name(),
            sent: outgoing.count(),
            received: ledger.items_touched(start)?.len(),
            arrivals: Vec::new(),
            refused: incoming.refused,
            conflicts: conflicts(ledger)?,
            leaving: Some(outgoing.items),
        })
    })
}

pub fn run(app: &mut App, remote: &Remote) -> Result<Report> {
    let mut report = Report { remote: remote.name(), ..Report::default() };
    if !app.ledger.is_stored() && remote.fetch()?.is_none() {
        return Ok(report);
    }
    app.create_ledger()?;
    let _only_sync = disk::lock(&app.project.ledger_dir.join("sync.lock"), app.lock_timeout)?;
    let before = app.before()?;
    let outcome = exchange(app, remote, &mut report);
    // What was received stays, even if nothing could be sent.
    if report.received > 0 {
        app.publish(before);
    }
    outcome?;
    Ok(Report { conflicts: conflicts(&app.ledger)?, ..report })
}

fn exchange(app: &App, remote: &Remote, report: &mut Report) -> Result<()> {
    let (ledger, mut tip) = (&app.ledger, remote.fetch()?);
    let mut attempt = 0;
    loop {
        let (outgoing, row) = app.transaction(|writer| {
            let start = ledger.last_row()?;
            let incoming = incoming::receive(writer, remote, tip.as_deref())?;
            let received = ledger.items_touched(start)?;
            report.received += received.len();
            report.arrivals.extend(lookup::items(app, &received[..received.len().min(ARRIVALS)])?);
            report.refused = incoming.refused;
            Ok((outgoing::gather(app, &incoming)?, ledger.last_row()?))
        })?;
        if !outgoing.lines.is_empty() {
            match remote.push(tip.as_deref(), &outgoing.lines) {
                Ok(commit) => tip = Some(commit),
                Err(error) => {
                    attempt += 1;
                    // Racers get apart by waiting for different times.
                    let pause = u64::from(attempt * (20 + std::process::id() % 40));
                    std::thread::sleep(Duration::from_millis(pause));
                    let moved = remote.fetch()?;
                    if moved == tip || attempt == ATTEMPTS {
                        return Err(error);
                    }
                    tip = moved;
                    continue;
                }
            }
        }
        report.sent = outgoing.count();
        let Some(commit) = tip else { return Ok(()) };
        // If this is never reached, the next sync finds the same facts on the remote.
        return ledger.transaction(|| {
            let is_settled = ledger.items_touched(row)?.is_empty();
            ledger.in_bulk(|| {
                outgoing.snapshots.iter().try_for_each(|fact| ledger.append(fact).map(drop))
            })?;
            let row = if is_settled { ledger.last_row()? } else { row };
            ledger.set_sync_cursor(
                &remote.name(),
                &SyncCursor { commit, row, has_sent: report.sent > 0 },
            )
        });
    }
}

fn conflicts(ledger: &Ledger) -> Result<Vec<Conflict>> {
    let (mut conflicts, mut seen) = (Vec::new(), BTreeSet::new());
    for superseded in ledger.forks()? {
        let successors = ledger.successors(superseded)?;
        // One person may well split a decision in two.
        let is_disputed =
            successors.iter().any(|item| item.synced_from != successors[0].synced_from);
        if is_disputed
            && seen.insert(successors.iter().map(|item| item.id).collect::<BTreeSet<_>>())
        {
            conflicts.push(Conflict { superseded, successors });
        }
    }
    Ok(conflicts)
}
