//! Shares items with other machines and teammates through a git remote.

mod conflicts;
mod incoming;
mod outgoing;
mod unmerged;

use std::time::Duration;

use serde::Serialize;

use crate::app::App;
use crate::error::Result;
use crate::items::lookup;
use crate::items::upkeep::Twin;
use crate::model::{Id, Item};
use crate::project::{Remote, disk};
use crate::store::SyncCursor;
use crate::workspace::{Workspace, Writable, Writer};
pub use conflicts::Conflict;
use incoming::Incoming;

/// Each lost race means that someone else got through, so this many people can push at one moment.
const ATTEMPTS: u32 = 20;

/// How many received items are shown. A first sync brings thousands.
const ARRIVALS: usize = 10;

/// What a sync did, or would do. The counts are of items.
#[derive(Default, Serialize)]
pub struct SyncReport {
    pub remote: String,
    pub sent: usize,
    pub received: usize,
    /// The first few received. Changes to older items, such as one's own, come before new ones.
    #[serde(skip)]
    pub arrivals: Vec<Item>,
    #[serde(skip)]
    touched: Vec<Id>,
    /// The received items that nearly repeat one that was here, or seem to go against it.
    pub twins: Vec<Twin>,
    /// Lines on the remote that were not taken, being unsound or over a limit.
    pub refused: usize,
    /// Whether what the remote held had been deleted or rewritten, so that all is shared afresh.
    pub restarted: bool,
    pub conflicts: Vec<Conflict>,
    /// In a rehearsal, the items that would leave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaving: Option<Vec<Item>>,
}

impl SyncReport {
    fn completed(self, workspace: &Workspace) -> Result<Self> {
        let conflicts = conflicts::all(workspace)?;
        Ok(Self {
            arrivals: lookup::items(workspace, &self.touched[..self.touched.len().min(ARRIVALS)])?,
            twins: conflicts::twins(workspace, &self.touched, &conflicts)?,
            conflicts,
            ..self
        })
    }
}

/// Where a remote is read, and where it is written: the same place, unless it has a push URL.
struct Route<'a> {
    only_read: Option<&'a Remote>,
    written: Vec<Remote>,
}

impl<'a> Route<'a> {
    fn of(remote: &'a Remote) -> Self {
        match remote.push_places() {
            written if written.is_empty() => {
                Self { only_read: None, written: vec![remote.clone()] }
            }
            written => Self { only_read: Some(remote), written },
        }
    }
}

/// Whether nothing has been shared with that remote yet.
pub fn is_first(workspace: &Workspace, remote: &Remote) -> Result<bool> {
    for place in Route::of(remote).written {
        if !workspace.ledger.sync_cursor(&place.name())?.is_some_and(|cursor| cursor.has_sent) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Changes neither the ledger nor the remote.
pub fn rehearse(workspace: &Writable, remote: &Remote) -> Result<SyncReport> {
    let route = Route::of(remote);
    let source = route.only_read.map(|place| place.fetch().map(|tip| (place, tip))).transpose()?;
    let tips = route.written.iter().map(Remote::fetch).collect::<Result<Vec<_>>>()?;
    workspace.rehearse(|writer| {
        let mut report = SyncReport { remote: remote.name(), ..SyncReport::default() };
        if let Some((place, tip)) = &source {
            take_in(writer, place, tip.as_deref(), &mut report)?;
        }
        for (place, tip) in route.written.iter().zip(&tips) {
            let incoming = take_in(writer, place, tip.as_deref(), &mut report)?;
            let outgoing = outgoing::gather(writer, &incoming)?;
            if outgoing.count() >= report.sent {
                (report.sent, report.leaving) = (outgoing.count(), Some(outgoing.items));
            }
        }
        report.completed(workspace)
    })
}

pub fn run(app: &mut App, remote: &Remote) -> Result<SyncReport> {
    let (route, mut report) =
        (Route::of(remote), SyncReport { remote: remote.name(), ..SyncReport::default() });
    if !app.ledger.is_stored() {
        let tips = route.only_read.into_iter().chain(&route.written).map(Remote::fetch);
        if tips.filter_map(Result::transpose).next().transpose()?.is_none() {
            return Ok(report);
        }
    }
    app.create_ledger()?;
    let _only_sync =
        disk::lock(&app.project.ledger_dir.join("sync.lock"), app.caller.lock_timeout())?;
    let before = app.before()?;
    let outcome = (route.only_read.iter().try_for_each(|place| read(app, place, &mut report)))
        .and_then(|()| {
            route.written.iter().try_for_each(|place| exchange(app, place, &mut report))
        });
    // What was received stays, even if nothing could be sent.
    if report.received > 0 {
        app.publish(before);
    }
    outcome?;
    report.completed(app)
}

fn take_in(
    writer: &Writer,
    remote: &Remote,
    tip: Option<&str>,
    report: &mut SyncReport,
) -> Result<Incoming> {
    let start = writer.ledger.last_row()?;
    let incoming = incoming::receive(writer, remote, tip)?;
    let received = writer.ledger.items_touched(start)?;
    report.received += received.len();
    report.touched.extend(received);
    report.refused = report.refused.max(incoming.refused);
    report.restarted |= incoming.was_lost;
    Ok(incoming)
}

/// Receives, and sends nothing.
fn read(app: &App, remote: &Remote, report: &mut SyncReport) -> Result<()> {
    let tip = remote.fetch()?;
    app.transaction(|writer| {
        let row = take_in(writer, remote, tip.as_deref(), report)?.row;
        let cursor = SyncCursor { commit: tip.unwrap_or_default(), row, has_sent: false };
        app.ledger.set_sync_cursor(&remote.name(), &cursor)
    })
}

fn exchange(app: &App, remote: &Remote, report: &mut SyncReport) -> Result<()> {
    let (ledger, mut tip) = (&app.ledger, remote.fetch()?);
    let mut attempt = 0;
    loop {
        let (outgoing, row) = app.transaction(|writer| {
            let incoming = take_in(writer, remote, tip.as_deref(), report)?;
            Ok((outgoing::gather(writer, &incoming)?, ledger.last_row()?))
        })?;
        if !outgoing.lines.is_empty() {
            match remote.push(tip.as_deref(), &outgoing.lines) {
                Ok(commit) => tip = Some(commit),
                Err(error) => {
                    attempt += 1;
                    // Processes that race each wait for a different time, so that one gets through.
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
        report.sent = report.sent.max(outgoing.count());
        let commit = tip.unwrap_or_default();
        // If we are killed before this, the next sync finds the same facts on the remote.
        return ledger.transaction(|| {
            let is_settled =
                ledger.items_touched(row)?.is_empty() && ledger.merged_since(row)?.is_empty();
            ledger.in_bulk(|| {
                outgoing.snapshots.iter().try_for_each(|fact| ledger.append(fact).map(drop))
            })?;
            let row = if is_settled { ledger.last_row()? } else { row };
            ledger.set_sync_cursor(
                &remote.name(),
                &SyncCursor { commit, row, has_sent: outgoing.count() > 0 },
            )
        });
    }
}
