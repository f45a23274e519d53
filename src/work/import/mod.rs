//! Brings notes into the ledger. What it already holds is left as it is, so nothing is revived.

mod held;
mod records;
mod sources;

use std::collections::BTreeMap;
use std::path::PathBuf;

use held::Held;
use serde::Serialize;
use sources::{Content, Source};

use super::statement::{self, Effect, Statement};
use super::{Workspace, handoff, views};
use crate::error::Result;
use crate::formats::notes::{Entry, Format, Notes};
use crate::model::{Body, Fact, Id, Kind, Origin, Outcome, Sweep, Time, Via};

#[derive(Default, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub counts: Counts,
    pub files: Vec<FileReport>,
    /// Files in a folder that were not read, each with the reason.
    pub skipped: Vec<Skipped>,
    /// The file whose handoff became this branch's.
    pub handoff: Option<String>,
}

#[derive(Default, Clone, Copy, Serialize)]
pub struct Counts {
    pub added: usize,
    pub updated: usize,
    pub known: usize,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub format: Format,
    #[serde(flatten)]
    pub counts: Counts,
    /// What was read, new or not.
    #[serde(skip)]
    pub kinds: BTreeMap<Kind, usize>,
}

#[derive(Clone, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// Imports files and folders: all of them, or if one cannot be read, none.
pub fn run(workspace: &mut Workspace, paths: &[PathBuf], dry_run: bool) -> Result<Report> {
    let (sources, skipped) = sources::gather(workspace, paths)?;
    let import = |workspace: &Workspace| apply(workspace, &sources);
    let report = if dry_run {
        workspace.ledger.rehearse(|| import(workspace))?
    } else {
        workspace.change(import)?
    };
    Ok(Report { skipped, ..report })
}

fn apply(workspace: &Workspace, sources: &[Source]) -> Result<Report> {
    let held = Held::load(workspace)?;
    let mut report = Report::default();
    let mut handoffs = Vec::new();
    for source in sources {
        let Content::Notes(format, notes, text) = &source.content;
        let mut file = FileReport {
            path: source.name.clone(),
            format: *format,
            counts: Counts::default(),
            kinds: BTreeMap::new(),
        };
        let generated = held.generated_lines(text);
        let mut ids = Vec::new();
        for entry in &notes.entries {
            let at = entry.at.or(notes.at);
            let (effect, id) = match format {
                Format::DecisionRecord => records::state(workspace, entry, at, &source.name)?,
                _ if generated.holds(entry) => (Effect::Known, None),
                _ => state(workspace, &held, entry, at)?,
            };
            ids.extend(id);
            file.count(entry.draft.kind, effect);
        }
        if let Some(entry) = notes.handoff_note() {
            let is_known = held.has_handoff(&notes.handoff);
            let effect =
                if is_known { Effect::Known } else { state(workspace, &held, &entry, notes.at)?.0 };
            file.count(Kind::Note, effect);
            if effect == Effect::Saved && notes.handoff.has_progress() {
                handoffs.push((source, notes, text, ids));
            }
        }
        report.add(file);
    }
    if report.files.iter().any(|file| file.format == Format::DecisionRecord) {
        records::link(workspace)?;
    }
    if let Some((source, notes, text, ids)) =
        handoffs.into_iter().max_by_key(|(_, notes, ..)| notes.at)
        && handoff::current(workspace)?.is_none()
    {
        adopt(workspace, notes, ids)?;
        views::settle_resume(workspace, text)?;
        report.handoff = Some(source.name.clone());
    }
    Ok(report)
}

fn state(
    workspace: &Workspace,
    held: &Held,
    entry: &Entry,
    at: Option<Time>,
) -> Result<(Effect, Option<Id>)> {
    let Some(draft) = held.news(entry)? else { return Ok((Effect::Known, None)) };
    let stated = statement(at).record(workspace, &draft)?;
    Ok(stated.map_or((Effect::Known, None), |stated| (stated.effect, Some(stated.item.id))))
}

/// It names no session, branch or author, so the same file gives the same facts anywhere.
fn statement(at: Option<Time>) -> statement::Statement {
    let now = Time::now();
    Statement {
        via: Via::Import,
        origin: Origin::default(),
        at: at.map_or(now, |at| at.min(now)),
        is_replay: true,
        message: None,
        line: None,
    }
}

/// Makes a file's handoff this branch's, as of the file's date.
fn adopt(workspace: &Workspace, notes: &Notes, saved: Vec<Id>) -> Result<()> {
    let sweep = Sweep {
        origin: Origin { session: None, ..workspace.origin() },
        handoff: notes.handoff.clone(),
        outcome: Outcome { saved, ..Outcome::default() },
        counter: workspace.ledger.next_sweep_counter()?,
        ..Sweep::default()
    };
    workspace
        .ledger
        .append(&Fact::new(Body::Sweep(Box::new(sweep)), statement(notes.at).at))
        .map(drop)
}

impl FileReport {
    fn count(&mut self, kind: Kind, effect: Effect) {
        *self.kinds.entry(kind).or_default() += 1;
        match effect {
            Effect::Saved => self.counts.added += 1,
            Effect::Updated => self.counts.updated += 1,
            Effect::Known => self.counts.known += 1,
        }
    }
}

impl Report {
    fn add(&mut self, file: FileReport) {
        self.counts.added += file.counts.added;
        self.counts.updated += file.counts.updated;
        self.counts.known += file.counts.known;
        self.files.push(file);
    }
}
