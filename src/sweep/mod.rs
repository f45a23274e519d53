//! The sweep: begin, record, and the receipt.

mod apply;
mod begin;
pub mod document;
mod known;
pub mod receipt;
pub mod summary_block;

use std::collections::HashSet;

use crate::app::{App, Fresh};
use crate::error::Result;
use crate::gate::{self, Conversation, Speaker};
use crate::items::lookup;
use crate::items::upkeep::{self, Twin};
use crate::model::{By, Draft, Recorded, Status, Sweep, SweepDocument};
use crate::views::{self, Refreshed, resume};
use crate::workspace::Workspace;
use apply::{Applied, apply, digest, references};
pub use begin::begin;
use receipt::Receipt;

/// Commits the whole document, then writes the files. One with nothing new leaves no trace.
pub fn record(app: &mut App, document: &SweepDocument) -> Result<Receipt> {
    let was_begun = views::stub::is_own(app);
    let ids = Vec::from_iter(references(document).map(|(_, id)| id.clone()));
    let speakers = speakers(app, &document.items)?;
    let (Applied { sweep, is_new, remarks }, before) =
        app.commit(Fresh::SESSION, &ids, |writer| apply(writer, document, &speakers, was_begun))?;

    // A retry may follow a crash between the commit and the files.
    let is_repeat = app.ledger.has_swept(app.session.as_deref(), digest(document))?;
    let shown = if is_new || is_repeat { app.publish(before) } else { Refreshed::default() };
    app.tolerate(views::stub::finish(app, is_new));
    if is_new {
        let files = document.handoff.files.len();
        Ok(Receipt { files, remarks, ..receipt_showing(app, &sweep, shown)? })
    } else {
        let known = lookup::items(app, &sweep.outcome.known)?;
        let unsaved = sweep.unsaved[document.unsaved.len()..].to_vec();
        Ok(Receipt {
            nothing_new: true,
            known,
            unsaved,
            remarks,
            partial: document.partial,
            ..Receipt::default()
        })
    }
}

/// A sweep's `by: person` needs no quote, since the person runs the sweep and sees its receipt.
fn speakers(app: &App, drafts: &[Draft]) -> Result<Vec<Speaker>> {
    let quotes = drafts.iter().map(|draft| draft.quote.as_str());
    let conversation = match &Vec::from_iter(quotes.filter(|quote| !quote.is_empty()))[..] {
        [] => Conversation::default(),
        quotes => gate::conversation(app, quotes)?,
    };
    let speaker = |draft: &Draft| match draft.by {
        _ if !draft.quote.is_empty() => gate::reported(&conversation, draft),
        By::Person => Speaker::Claimed,
        By::Agent => Speaker::Agent(None),
    };
    Ok(drafts.iter().map(speaker).collect())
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
    receipt_showing(workspace, sweep, Refreshed { files: views::present(workspace), resume: None })
}

fn receipt_showing(workspace: &Workspace, sweep: &Sweep, shown: Refreshed) -> Result<Receipt> {
    let outcome = &sweep.outcome;
    let mut similar = Vec::new();
    for &(id, earlier) in &outcome.similar {
        let pair = workspace.ledger.item(id)?.zip(workspace.ledger.item(earlier)?);
        similar.extend(pair.map(|(item, earlier)| Twin::of(&item, earlier)));
    }
    let (ended, mut leaning) = (lookup::items(workspace, &outcome.ended)?, Vec::new());
    for old in ended.iter().filter(|item| item.status == Status::Superseded) {
        leaning.extend(upkeep::leaning_on(workspace, old)?);
    }
    let mut seen: HashSet<_> = outcome.stated().collect();
    leaning.retain(|item| seen.insert(item.id));
    Ok(Receipt {
        nothing_new: false,
        saved: lookup::items(workspace, &outcome.saved)?,
        updated: lookup::items(workspace, &outcome.updated)?,
        known: lookup::items(workspace, &outcome.known)?,
        ended,
        leaning,
        similar,
        remarks: Vec::new(),
        files: sweep.handoff.files.len(),
        unsaved: sweep.unsaved.clone(),
        partial: sweep.partial,
        written: shown.files,
        resume: match shown.resume {
            None => resume::view(workspace)?.map(|resume| resume.render()),
            known => known,
        },
    })
}

fn own_last_sweep(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let Some(session) = &workspace.session else { return Ok(None) };
    workspace.ledger.last_sweep_of(session)
}
