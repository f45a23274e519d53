//! Brings notes into the ledger. What it already holds is left as it is, so nothing is revived.

mod decision_record;
pub mod formats;
mod memory;
mod records;
mod sources;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};

use crate::app::App;
use crate::capture::visits::Visits;
use crate::error::{OnPath, Result};
use crate::items::record::Effect;
use crate::model::{Body, Fact, Id, Kind, Origin, Sweep, SweepOutcome};
use crate::project::disk;
use crate::views::keep;
use crate::views::known::Known;
use crate::views::notes::{Notes, is_cut};
use crate::workspace::Writer;
use crate::{clients, export, handoff};
use formats::Format;
use serde::Serialize;
use sources::{NoteFile, Sources};

#[derive(Default, Serialize)]
pub struct ImportReport {
    #[serde(flatten)]
    pub counts: ImportCounts,
    pub files: Vec<FileReport>,
    /// Files in a folder that were not read, each with the reason.
    pub skipped: Vec<Skipped>,
    /// Items that were ended, because their file no longer has them.
    pub ended: usize,
    /// The file whose handoff became this branch's.
    pub handoff: Option<String>,
}

#[derive(Default, Clone, Copy, Serialize)]
pub struct ImportCounts {
    pub added: usize,
    pub updated: usize,
    pub known: usize,
    /// Facts of an export that stay out, because they were forgotten.
    pub forgotten: usize,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub format: Format,
    #[serde(flatten)]
    pub counts: ImportCounts,
    /// Entries that were left out, because the file has only their start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut_short: Vec<String>,
    /// How many came in with only the start of a reason or other detail.
    #[serde(skip)]
    pub cut_details: usize,
    /// Decision records that are kept but not active, each with the status that we could not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_status: Vec<String>,
    /// What was read, new or not.
    #[serde(skip)]
    pub kinds: BTreeMap<Kind, usize>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// Imports files and folders: all of them, or if one cannot be read, none.
pub fn run(app: &mut App, paths: &[PathBuf], dry_run: bool) -> Result<ImportReport> {
    let sources = Sources::gather(app, paths)?;
    let import = |writer: &Writer| {
        let mut report = ImportReport::default();
        for (name, file) in &sources.exports {
            report.add(import_export(writer, name, file)?);
        }
        if !sources.notes.is_empty() {
            import_notes(writer, &sources.notes, &mut report)?;
        }
        report.ended = memory::end_what_was_taken_out(writer, paths)?;
        Ok(report)
    };
    // Without a ledger, `write` would first try all of it in memory.
    if sources.is_large() && !dry_run {
        app.create_ledger()?;
    }
    let report = if dry_run { app.rehearse(import)? } else { app.write(&[], import)? };
    Ok(ImportReport { skipped: sources.skipped, ..report })
}

/// Imports each client's memory of this project. Skipped at a path that another project has used,
/// since the memory may be that project's.
pub fn clients_memory(app: &mut App, dry_run: bool) -> Result<Option<ImportReport>> {
    let mut folders: Vec<_> =
        clients::ALL.iter().filter_map(|client| client.memory_folder(&app.project)).collect();
    folders.retain(|folder| !disk::entries(folder).is_empty());
    if folders.is_empty() || Visits::at(&app.project.root, &app.project).is_shared() {
        return Ok(None);
    }
    run(app, &folders, dry_run).map(Some)
}

fn import_export(writer: &Writer, name: &str, mut file: &File) -> Result<FileReport> {
    file.rewind().on_path("read", Path::new(name))?;
    let export::MergeCounts { added, known, forgotten } =
        export::read(writer, BufReader::new(file), name)?;
    let counts = ImportCounts { added, known, forgotten, updated: 0 };
    Ok(FileReport { counts, ..FileReport::new(name, Format::Export) })
}

fn import_notes(writer: &Writer, files: &[NoteFile], report: &mut ImportReport) -> Result<()> {
    let known = Known::load(writer)?;
    let mut handoffs = Vec::new();
    for file in files {
        let mut read = FileReport::new(&file.name, file.format);
        let ids = import_entries(writer, &known, file, &mut read)?;
        if let Some(note) = file.notes.handoff_note() {
            let effect = match known.has_handoff(&file.notes.handoff) {
                true => Effect::Known,
                false => keep::entry(writer, &known, &note, file.notes.at)?.0,
            };
            read.count(Kind::Note, effect);
            if effect == Effect::Saved && file.notes.handoff.has_progress() {
                handoffs.push((file, ids));
            }
        }
        report.add(read);
    }
    if files.iter().any(|file| file.format == Format::DecisionRecord) {
        records::link(writer)?;
    }
    if let Some((file, ids)) = handoffs.into_iter().max_by_key(|(file, _)| file.notes.at)
        && handoff::current(writer)?.is_none()
    {
        adopt(writer, &file.notes, ids)?;
        report.handoff = Some(file.name.clone());
    }
    Ok(())
}

/// Returns the ids of the items that the file added or changed.
fn import_entries(
    writer: &Writer,
    known: &Known,
    file: &NoteFile,
    read: &mut FileReport,
) -> Result<Vec<Id>> {
    let generated = known.generated_lines(&file.text);
    let mut ids = Vec::new();
    for entry in &file.notes.entries {
        let at = entry.at.or(file.notes.at);
        let (effect, id) = match file.format {
            Format::DecisionRecord => {
                read.unknown_status.extend(records::unknown_status(entry));
                records::state(writer, entry, at, &file.name)?
            }
            Format::Memory if writer.project.is_global() && !entry.draft.kind.is_rule() => continue,
            Format::Instructions | Format::Memory => {
                memory::state(writer, &entry.draft, at, &file.name)?
            }
            _ if generated.contains(entry) => (Effect::Known, None),
            _ if entry.ended.is_some() => continue,
            _ if entry.is_cut() && known.news(entry)?.is_some() => {
                read.cut_short.push(entry.draft.text.clone());
                continue;
            }
            _ => keep::entry(writer, known, entry, at)?,
        };
        if effect != Effect::Known && entry.draft.details.texts().any(|text| is_cut(text)) {
            read.cut_details += 1;
        }
        ids.extend(id);
        read.count(entry.draft.kind, effect);
    }
    Ok(ids)
}

/// Makes a file's handoff this branch's, as of the file's date.
fn adopt(writer: &Writer, notes: &Notes, saved: Vec<Id>) -> Result<()> {
    let sweep = Sweep {
        origin: Origin { session: None, ..writer.origin() },
        handoff: notes.handoff.clone(),
        outcome: SweepOutcome { saved, ..SweepOutcome::default() },
        counter: writer.ledger.next_sweep_counter()?,
        ..Sweep::default()
    };
    writer
        .ledger
        .append(&Fact::new(Body::Sweep(Box::new(sweep)), keep::statement(notes.at).at))
        .map(drop)
}

impl FileReport {
    fn new(path: &str, format: Format) -> Self {
        Self {
            path: path.to_owned(),
            format,
            counts: ImportCounts::default(),
            cut_short: Vec::new(),
            cut_details: 0,
            unknown_status: Vec::new(),
            kinds: BTreeMap::new(),
        }
    }

    fn count(&mut self, kind: Kind, effect: Effect) {
        *self.kinds.entry(kind).or_default() += 1;
        match effect {
            Effect::Saved => self.counts.added += 1,
            Effect::Updated => self.counts.updated += 1,
            Effect::Known => self.counts.known += 1,
        }
    }
}

impl ImportReport {
    fn add(&mut self, file: FileReport) {
        self.counts.added += file.counts.added;
        self.counts.updated += file.counts.updated;
        self.counts.known += file.counts.known;
        self.counts.forgotten += file.counts.forgotten;
        self.files.push(file);
    }
}
