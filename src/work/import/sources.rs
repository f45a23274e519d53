//! Finds the files to import, and reads each before anything is changed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Skipped;
use crate::error::{Error, Result};
use crate::formats::notes::{self, Format, Notes};
use crate::formats::session_file;
use crate::project::disk;
use crate::work::{Workspace, session_files};

const FORMATS: &str = "`import` reads a RESUME.md, a notepad.md (ours or oh-my-claudecode's), a \
    session file, a decision record (Nygard or MADR), or the output of `ledger export`";

/// What is looked at in a folder.
const ENDINGS: [&str; 3] = [".md", ".markdown", session_file::SUFFIX];

/// Folders of other people's code, besides the hidden ones.
const NOT_OURS: [&str; 3] = ["node_modules", "target", "vendor"];

pub struct Source {
    /// Its path as the ledger stores paths.
    pub name: String,
    pub content: Content,
}

pub enum Content {
    Notes(Format, Box<Notes>, String),
}

/// A file that was named must be read. One that was only found in a folder may be skipped.
pub fn gather(workspace: &Workspace, paths: &[PathBuf]) -> Result<(Vec<Source>, Vec<Skipped>)> {
    let (mut sources, mut skipped) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            let name = name(workspace, path);
            let content = read(workspace, path, &name)?;
            sources.push(Source { name, content });
            continue;
        }
        let before = (sources.len(), skipped.len());
        for file in files_in(path)? {
            let name = name(workspace, &file);
            match read(workspace, &file, &name)
                .and_then(|content| of_this_project(workspace, content, &name))
            {
                Ok(content) => sources.push(Source { name, content }),
                Err(error) => skipped.push(Skipped { path: name, reason: error.message }),
            }
        }
        if sources.len() == before.0 {
            let example = skipped.get(before.1).map(|first| format!(": {}", first.reason));
            let message = format!(
                "{} holds nothing to import{}",
                path.display(),
                example.unwrap_or_default()
            );
            return Err(Error::input(message).hint(FORMATS));
        }
    }
    Ok((sources, skipped))
}

fn name(workspace: &Workspace, path: &Path) -> String {
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    workspace.project.relative(&real.to_string_lossy())
}

fn read(workspace: &Workspace, path: &Path, name: &str) -> Result<Content> {
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    let text = disk::read_document(file, name)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((format, notes)) = notes::read(&text, &file_name) else {
        let fault = if file_name.ends_with(session_file::SUFFIX) {
            "has none of a session file's sections: another tool's hook writes such files, and they hold nothing worth importing"
        } else {
            "is in no known format"
        };
        return Err(Error::input(format!("{name} {fault}")).hint(FORMATS));
    };
    let note = notes.handoff_note();
    if let Some(fault) =
        notes.entries.iter().chain(&note).flat_map(|entry| entry.draft.faults()).next()
    {
        return Err(Error::input(format!("{name}: {fault}")));
    }
    if let Some(date) = notes.doubtful_dates.first() {
        workspace.tolerate::<()>(Err(Error::input(format!(
            "{name}: the date {date} was not used, since its day and month could be either way round"
        ))
        .hint("write it year first, as in 2026-11-24; --dry-run checks a file without importing it")));
    }
    Ok(Content::Notes(format, Box::new(notes), text))
}

/// The session files of all projects share one folder.
fn of_this_project(workspace: &Workspace, content: Content, name: &str) -> Result<Content> {
    if let Content::Notes(Format::SessionFile, _, text) = &content
        && let Some(project) = notes::Header::read(text, name).and_then(|header| header.project)
        && !session_files::is_this_project(workspace, &project)
    {
        return Err(Error::input(format!(
            "{name} is from {project}; name the file to import it here"
        )));
    }
    Ok(content)
}

/// In order of their paths. Links to folders are not followed, as they may go round in a circle.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| unreadable(&folder, error))?.flatten() {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend(
                    (!name.starts_with('.') && !NOT_OURS.contains(&&*name)).then(|| entry.path()),
                );
            } else if ENDINGS.iter().any(|ending| name.ends_with(ending)) && entry.path().is_file()
            {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path, error: std::io::Error) -> Error {
    Error::input(format!("cannot read {}: {error}", path.display()))
        .hint("name a file or folder that you can read")
}
