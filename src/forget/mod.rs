//! Erases things for good: from the database, its copies and the generated files.

mod remains;
mod target;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::app::{App, Fresh, Guesses};
use crate::error::Result;
use crate::items::record::next_mark;
use crate::model::{Body, Fact, Id, Session, Status, Via};
use crate::views;
use crate::workspace::{Workspace, Writer};
pub use remains::Remains;
use serde::Serialize;
pub use target::Target;

/// How much goes.
#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub items: usize,
    /// Compaction summaries count as messages.
    pub messages: usize,
    pub sweeps: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub counts: Counts,
    /// Damaged databases cannot be edited, so they are removed whole.
    pub damaged_files: usize,
    pub remains: Remains,
}

/// What to erase, and what to bar from coming back.
#[derive(Default)]
struct Plan {
    erased: Vec<Id>,
    barred: Vec<Id>,
    shared: Vec<Id>,
    counts: Counts,
}

pub fn preview(workspace: &Workspace, target: &Target) -> Result<Counts> {
    Ok(Plan::of(workspace, target)?.counts)
}

pub fn run(app: &mut App, target: &Target) -> Result<Forgotten> {
    if matches!(target, Target::Before(_)) && Plan::of(app, target)?.erased.is_empty() {
        return Ok(Forgotten::default());
    }
    if !app.ledger.is_stored() {
        app.create_ledger()?;
        app.catch_up(Fresh::EVERYTHING, &[])?;
    }
    // Hand edits are taken in first, or the text would come back as one.
    in_each_worktree(app, |_| Ok(()));
    let traces = remains::Traces::of(app, target)?;
    let counts = app.transaction(|writer| erase(writer, target))?;
    app.refresh_guesses(Guesses::All)?;
    let outdated = in_each_worktree(app, views::remove_spent_resume);
    let damaged_files = scrub(app).map_err(|error| {
        error.hint(
            "it is gone from the ledger, but its bytes may linger; run the same command again",
        )
    })?;
    app.tolerate(app.back_up());
    Ok(Forgotten { counts, damaged_files, remains: traces.remains(app, outdated)? })
}

fn erase(writer: &Writer, target: &Target) -> Result<Counts> {
    let (ledger, plan) = (&writer.ledger, Plan::of(writer, target)?);
    // A tombstone stays on this machine. These marks hold no text, and hide the items from teammates.
    let marks = plan.shared.iter().map(|&item| next_mark(writer, item, Status::Deleted));
    let marks = marks.collect::<Result<Vec<_>>>()?;
    ledger.erase(&plan.erased)?;
    match target {
        Target::Session(name) => ledger.erase_side_rows(name)?,
        Target::Before(time) => ledger.erase_early_before(*time)?,
        Target::Early(reply) => ledger.erase_early_reply(&reply.session)?,
        Target::One(_) => {}
    }
    for mark in marks {
        writer.append(mark)?;
    }
    for target in plan.barred {
        if !ledger.is_forgotten(target)? {
            writer.append(Body::Tombstone(ledger.next_tombstone(target, false)?))?;
        }
    }
    Ok(plan.counts)
}

/// Removes every byte of what was erased, and says how many damaged databases went with it.
fn scrub(workspace: &Workspace) -> Result<usize> {
    let Some(copies) = workspace.ledger.copies() else { return Ok(0) };
    let _lock = copies.lock(workspace.lock_timeout)?;
    // The backups stay until this has shown that the database is sound.
    workspace.ledger.scrub()?;
    let damaged = copies.damaged().len();
    copies.remove_all()?;
    Ok(damaged)
}

/// Brings the generated files of every worktree that has any up to date, then does `also` there.
/// Gives the files that were left as they were.
fn in_each_worktree(app: &App, also: impl Fn(&Workspace) -> Result<()>) -> Vec<PathBuf> {
    let mut outdated = Vec::new();
    app.refresh_every_worktree(|there, current| {
        there.tolerate(also(there));
        let is_outdated = |path: &PathBuf| !current.contains(&views::shown(there, path));
        outdated.extend(views::existing(there).filter(is_outdated));
    });
    outdated
}

impl Plan {
    fn of(workspace: &Workspace, target: &Target) -> Result<Self> {
        let (ledger, mut plan) = (&workspace.ledger, Self::default());
        match target {
            Target::One(id) => match ledger.fact(*id)?.map(|fact| fact.body) {
                Some(Body::Sweep(_)) => {
                    plan.counts.sweeps += 1;
                    plan.bar(*id);
                }
                Some(Body::Item(_)) => plan.add_item(workspace, *id)?,
                Some(_) => plan.add_message(*id),
                None if ledger.is_forgotten(*id)? => {}
                None => plan.add_item(workspace, *id)?,
            },
            Target::Early(reply) => plan.add_message(Body::Message(reply.clone()).id()),
            Target::Before(time) => {
                ledger.said_before(*time)?.into_iter().for_each(|id| plan.add_message(id))
            }
            Target::Session(name) => plan.add_session(workspace, name)?,
        }
        Ok(plan)
    }

    fn add_session(&mut self, workspace: &Workspace, name: &str) -> Result<()> {
        let mut stated = BTreeSet::new();
        for Fact { id, body, .. } in workspace.ledger.facts_of_session(name)? {
            stated.extend(body.item());
            self.counts.sweeps += usize::from(matches!(body, Body::Sweep(_)));
            match body {
                // Each is barred by itself, since a fork's transcript holds it under another session.
                Body::Message(_) | Body::Compaction(_) => self.add_message(id),
                _ => self.erased.push(id),
            }
        }
        for item in stated {
            if is_only_of(workspace, item, name)? {
                self.add_item(workspace, item)?;
            }
        }
        self.erased.extend(workspace.ledger.marks_distilled_from(name)?);
        self.barred.push(Session::id(name));
        Ok(())
    }

    fn add_item(&mut self, workspace: &Workspace, id: Id) -> Result<()> {
        self.erased.extend(workspace.ledger.facts_about(id)?.iter().map(|fact| fact.id));
        self.counts.items += 1;
        self.shared.extend(workspace.ledger.is_shared(id)?.then_some(id));
        self.bar(id);
        Ok(())
    }

    fn add_message(&mut self, id: Id) {
        self.counts.messages += 1;
        self.bar(id);
    }

    fn bar(&mut self, id: Id) {
        self.erased.push(id);
        self.barred.push(id);
    }
}

/// Whether the item began in that session, and nobody here has stated it outside it.
fn is_only_of(workspace: &Workspace, item: Id, session: &str) -> Result<bool> {
    let Some((item, history)) = workspace.ledger.item(item)?.zip(workspace.ledger.history(item)?)
    else {
        return Ok(false);
    };
    let mut statements =
        history.sightings.iter().filter(|sighting| !matches!(sighting.via, Via::Pin | Via::Sync));
    Ok(item.session.as_deref() == Some(session)
        && statements.all(|sighting| sighting.origin.session.as_deref() == Some(session)))
}
