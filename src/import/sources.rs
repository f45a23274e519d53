//! Finds the files to import, and reads each before anything is changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::formats::{self, Format};
use super::{Skipped, memory};
use crate::error::{Error, OnPath, Result};
use crate::export;
use crate::model::{Time, limits};
use crate::project::{DATABASE, Project, disk};
use crate::text::{without_bom, without_private};
use crate::views::notes::{self, Entry, Notes};
use crate::views::session_file;
use crate::views::session_file::layout::SUFFIX;
use crate::workspace::Workspace;
use crate::{clients, instructions};

const FORMATS: &str = "`import` reads an agent's instructions (AGENTS.md and the like) or memory, a \
    RESUME.md, a notepad.md, a session file, a decision record (Nygard or MADR), or the output of \
    `ledger export`";

/// What is looked at in a folder.
const ENDINGS: [&str; 3] = [".md", ".markdown", SUFFIX];

/// Folders of other people's code, besides the hidden ones.
const NOT_OURS: [&str; 3] = ["node_modules", "target", "vendor"];

#[derive(Default)]
pub struct Sources {
    pub notes: Vec<NoteFile>,
    /// These may be of any size, so they are only opened.
    pub exports: Vec<(String, File)>,
    pub skipped: Vec<Skipped>,
}

pub struct NoteFile {
    /// Its path, as the ledger stores paths.
    pub name: String,
    pub text: String,
    pub format: Format,
    pub notes: Notes,
}

impl Sources {
    /// A file that was named must be read. One that was only found in a folder may be skipped.
    pub fn gather(workspace: &Workspace, paths: &[PathBuf]) -> Result<Self> {
        let mut sources = Self::default();
        for path in paths {
            if path.join(DATABASE).is_file() {
                sources.exports.push((name(workspace, path), export_of(workspace, path)?));
            } else if path.is_dir() {
                sources.add_folder(workspace, path)?;
            } else {
                sources.add_file(workspace, path)?;
            }
        }
        Ok(sources)
    }

    pub fn is_large(&self) -> bool {
        let sizes = self.exports.iter().filter_map(|(_, file)| file.metadata().ok());
        sizes.map(|file| file.len()).sum::<u64>() > limits::DOCUMENT_BYTES as u64
    }

    fn add_file(&mut self, workspace: &Workspace, path: &Path) -> Result<()> {
        let name = name(workspace, path);
        let mut source = open(path)?;
        let start =
            String::from_utf8_lossy(source.fill_buf().map_err(|error| unreadable(path, error))?);
        if without_bom(&start).trim_start().starts_with('{') {
            self.exports.push((name, rereadable(source).on_path("read", path)?));
        } else {
            self.notes.push(read(workspace, source, path, name)?);
        }
        Ok(())
    }

    fn add_folder(&mut self, workspace: &Workspace, folder: &Path) -> Result<()> {
        let (read_before, skipped_before) = (self.notes.len(), self.skipped.len());
        for path in files_in(folder)? {
            let name = name(workspace, &path);
            let file = open(&path).and_then(|source| read(workspace, source, &path, name.clone()));
            match file.and_then(|file| of_this_project(workspace, file)) {
                Ok(file) => self.notes.push(file),
                Err(error) => self.skipped.push(Skipped { path: name, reason: error.message }),
            }
        }
        // An emptied folder still matters: what was imported from it has to end.
        if self.notes.len() > read_before
            || !memory::from_under(workspace, &[folder.to_owned()])?.is_empty()
        {
            return Ok(());
        }
        let example = self.skipped.get(skipped_before).map(|first| format!(": {}", first.reason));
        let message =
            format!("{} holds nothing to import{}", folder.display(), example.unwrap_or_default());
        Err(Error::input(message).hint(FORMATS))
    }
}

fn name(workspace: &Workspace, path: &Path) -> String {
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    workspace.project.relative(&real.to_string_lossy())
}

/// All that the ledger in another folder holds. Its settings stay behind.
fn export_of(workspace: &Workspace, dir: &Path) -> Result<File> {
    let project = Project { ledger_dir: dir.to_owned(), ..workspace.project.clone() };
    let mut copy = tempfile::tempfile().on_path("copy", dir)?;
    export::lines(&Workspace::open(project, None, workspace.caller)?, |line| {
        copy.write_all(line.as_bytes()).on_path("copy", dir).and(Ok(true))
    })?;
    Ok(copy)
}

fn open(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(|error| unreadable(path, error))
}

/// The file itself, or if it is a pipe, a copy.
fn rereadable(mut source: BufReader<File>) -> io::Result<File> {
    if source.get_ref().metadata()?.is_file() {
        return Ok(source.into_inner());
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source, &mut copy)?;
    Ok(copy)
}

fn read(workspace: &Workspace, source: impl Read, path: &Path, name: String) -> Result<NoteFile> {
    let text = without_private(&disk::read_document(source, &name)?);
    notes::check_size(&text, &name)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((format, notes)) = kept_up(path, &text).or_else(|| formats::read(&text, &file_name))
    else {
        let fault = if file_name.ends_with(SUFFIX) {
            "has none of a session file's sections: another tool's hook writes such files, and \
             they hold nothing worth importing"
        } else {
            "is in no known format"
        };
        return Err(Error::input(format!("{name} {fault}")).hint(FORMATS));
    };
    notes::check_count(&name, notes.entries.len(), limits::SWEEP_ENTRIES, "entries")?;
    let note = notes.handoff_note();
    if let Some(fault) =
        notes.entries.iter().chain(&note).flat_map(|entry| entry.draft.faults()).next()
    {
        return Err(Error::input(format!("{name}: {fault}")));
    }
    if let Some(date) = notes.doubtful_dates.first() {
        let doubt = format!("{name}: the date {date} was not used, as it reads two ways");
        workspace.warn(Error::input(doubt).hint("write it as in 2026-11-24"));
    }
    let is_kept_up = matches!(format, Format::Instructions | Format::Memory);
    let name = if is_kept_up { instructions::source_name(&workspace.project, path) } else { name };
    Ok(NoteFile { name, text, format, notes })
}

/// Reads instructions or memory, as of when the file last changed.
fn kept_up(path: &Path, text: &str) -> Option<(Format, Notes)> {
    let path = &std::path::absolute(path).ok()?;
    let drafts = instructions::read(path, text)?;
    let format =
        if instructions::is_instructions(path) { Format::Instructions } else { Format::Memory };
    let changed = path.metadata().and_then(|file| file.modified()).ok();
    let at =
        changed.map(|time| Time(chrono::DateTime::<chrono::Utc>::from(time).timestamp_millis()));
    let entries = drafts.into_iter().map(|draft| Entry { draft, ..Entry::default() }).collect();
    Some((format, Notes { at: at.filter(|at| at.is_storable()), entries, ..Notes::default() }))
}

/// The session files of all projects share one folder.
fn of_this_project(workspace: &Workspace, file: NoteFile) -> Result<NoteFile> {
    let NoteFile { name, text, format, .. } = &file;
    if *format == Format::SessionFile
        && let Some(project) =
            session_file::Header::read(text, name).and_then(|header| header.project)
        && !session_file::is_this_project(workspace, &project)
    {
        return Err(Error::input(format!(
            "{name} is from {project}; name the file to import it here"
        )));
    }
    Ok(file)
}

/// In order of their paths. Links to folders are not followed, as they may go round in a circle.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let is_passed_over = |entry: &DirEntry| {
        entry.file_type().is_dir()
            && (name(entry).starts_with('.') || NOT_OURS.contains(&&*name(entry)))
    };
    let (walk, mut files) = (WalkDir::new(folder).min_depth(1).sort_by_file_name(), Vec::new());
    for entry in walk.into_iter().filter_entry(|entry| !is_passed_over(entry)) {
        let entry = entry.map_err(|error| unreadable(folder, error.into()))?;
        if ENDINGS.iter().any(|ending| name(&entry).ends_with(ending)) && entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    // Some instructions lie in a client's hidden folder.
    let hidden = clients::instructions().filter(|name| name.starts_with('.'));
    for path in hidden.map(|name| folder.join(name)).filter(|path| path.exists()) {
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::input(format!("cannot read {}: {error}", path.display()))
        .hint("name a file or folder that you can read")
        .caused_by(error)
}
