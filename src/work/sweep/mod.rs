//! The sweep: begin, record, and the receipt.

mod apply;
mod begin;

use apply::{apply, digest, references};
pub use begin::begin;

use super::views::Shown;
use super::{Workspace, backup, capture, guesses, handoff, lookup, views};
use crate::error::Result;
use crate::formats::receipt::{Receipt, Similar};
use crate::model::{Recorded, Sweep, SweepDocument};

/// Commits the whole document, then writes the files. One with nothing new leaves no trace.
pub fn record(workspace: &mut Workspace, document: &SweepDocument) -> Result<Receipt> {
    views::take_edits(workspace);
    let start = workspace.ledger.last_row()?;
    let was_begun = views::stub::is_own(workspace);
    let attempt = |workspace: &Workspace| {
        catch_up(workspace);
        lookup::prepare(workspace, &Vec::from_iter(references(document).map(|(_, id)| id)))?;
        workspace.ledger.transaction(|| apply(workspace, document, was_begun))
    };
    // With no ledger yet, a first attempt in memory shows whether there is cause to make one.
    let trial = if workspace.ledger.is_stored() { None } else { Some(attempt(workspace)?) };
    let (sweep, is_new) = match trial {
        Some((sweep, false)) => (sweep, false),
        _ => {
            workspace.create_ledger()?;
            attempt(workspace)?
        }
    };
    // A retry may follow a crash between the commit and the files.
    let is_repeat = workspace.ledger.has_swept(workspace.session.as_deref(), digest(document))?;
    let shown =
        if is_new || is_repeat { views::refresh_since(workspace, start) } else { Shown::default() };
    workspace.tolerate(views::stub::finish(workspace, is_new));
    if is_new {
        backup::if_due(workspace);
        let files = document.handoff.files.len();
        Ok(Receipt { files, ..receipt_showing(workspace, &sweep, shown)? })
    } else {
        let known = lookup::items(workspace, &sweep.outcome.known)?;
        let unsaved = sweep.unsaved[document.unsaved.len()..].to_vec();
        Ok(Receipt {
            nothing_new: true,
            known,
            unsaved,
            partial: document.partial,
            ..Receipt::default()
        })
    }
}

/// The receipt of this session's last sweep, or outside a session of this worktree's.
pub fn last_receipt(workspace: &Workspace) -> Result<Option<Receipt>> {
    let last = match own_last_sweep(workspace)? {
        None => workspace.ledger.last_sweep_in(&workspace.project.worktree())?,
        own => own,
    };
    last.map(|sweep| receipt(workspace, &sweep)).transpose()
}

pub fn receipt(workspace: &Workspace, sweep: &Sweep) -> Result<Receipt> {
    receipt_showing(workspace, sweep, Shown { files: views::present(workspace), resume: None })
}

fn receipt_showing(workspace: &Workspace, sweep: &Sweep, shown: Shown) -> Result<Receipt> {
    let outcome = &sweep.outcome;
    let mut similar = Vec::new();
    for &(id, earlier) in &outcome.similar {
        similar.extend(workspace.ledger.item(earlier)?.map(|earlier| Similar { id, earlier }));
    }
    Ok(Receipt {
        nothing_new: false,
        saved: lookup::items(workspace, &outcome.saved)?,
        updated: lookup::items(workspace, &outcome.updated)?,
        known: lookup::items(workspace, &outcome.known)?,
        ended: lookup::items(workspace, &outcome.ended)?,
        similar,
        files: sweep.handoff.files.len(),
        unsaved: sweep.unsaved.clone(),
        partial: sweep.partial,
        written: shown.files,
        resume: match shown.resume {
            None => handoff::resume(workspace)?.map(|resume| resume.render()),
            known => known,
        },
    })
}

fn own_last_sweep(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let Some(session) = &workspace.session else { return Ok(None) };
    workspace.ledger.last_sweep_of(session)
}

/// A sweep also captures, for people who have no hooks; it never fails for want of that.
fn catch_up(workspace: &Workspace) {
    if workspace.tolerate(capture::current(workspace)).is_some() {
        workspace.tolerate(guesses::refresh(workspace));
    }
}
