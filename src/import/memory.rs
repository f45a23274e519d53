//! Imports instruction files and a client's memory. These keep changing, so the ledger follows
//! them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::instructions;
use crate::items::record::{Effect, Statement, mark, placed};
use crate::model::{Draft, Id, Item, Kind, Status, Time, Via};
use crate::project::disk;
use crate::views::keep::statement;
use crate::workspace::{Workspace, Writer};

/// The status of an item that was removed from its file. Unlike a deleted one, it returns if its
/// line does.
const TAKEN_OUT: Status = Status::Cleared;

/// States one item of the file at `source`. Nobody knows who wrote the line, so it is not the
/// person's until they say it or pin it.
pub fn state(
    writer: &Writer,
    draft: &Draft,
    at: Option<Time>,
    source: &str,
) -> Result<(Effect, Option<Id>)> {
    let mut draft = scoped(writer, draft, source);
    // What was recorded here keeps its tier and its reason.
    if let Some(item) = writer.ledger.item(draft.identity(None).id())?
        && !is_only_imported(writer, &item)?
    {
        draft = Draft { scope: draft.scope, ..Draft::new(draft.kind, draft.text) };
    }
    let statement = Statement { source: source.to_owned(), ..statement(at) };
    let Some(stated) = statement.record(writer, &draft)? else { return Ok((Effect::Known, None)) };
    if stated.item.status == TAKEN_OUT {
        mark(writer, &stated.item, Status::Active)?;
        return Ok((Effect::Updated, Some(stated.item.id)));
    }
    Ok((stated.effect, Some(stated.item.id)))
}

/// Ends what came from these files or folders and is now in no file, and gives how many that was.
pub fn end_what_was_taken_out(writer: &Writer, paths: &[PathBuf]) -> Result<usize> {
    let (mut files, mut ended) = (HashMap::new(), 0);
    for item in from_under(writer, paths)? {
        let is_still_there = item.sources.iter().any(|source| {
            let ids = files.entry(source.clone()).or_insert_with(|| ids_in(writer, source));
            ids.as_ref().is_none_or(|ids| ids.contains(&item.id))
        });
        if !is_still_there && is_only_imported(writer, &item)? {
            mark(writer, &item, TAKEN_OUT)?;
            ended += 1;
        }
    }
    Ok(ended)
}

/// The live items that came from these files or folders.
pub fn from_under(workspace: &Workspace, paths: &[PathBuf]) -> Result<Vec<Item>> {
    let project = &workspace.project;
    let paths: Vec<_> = paths
        .iter()
        .map(|path| project.root.join(instructions::source_name(project, path)))
        .collect();
    let is_under = |source: &String| {
        let source = project.root.join(source);
        paths.iter().any(|path| source.starts_with(path))
    };
    let mut items = workspace.ledger.items_with_sources()?;
    items.retain(|item| item.sources.iter().any(is_under));
    Ok(items)
}

/// The ids of the items now in a file. None if it exists but cannot be read, so that no rule is
/// ended by mistake.
fn ids_in(workspace: &Workspace, source: &str) -> Option<HashSet<Id>> {
    let path = workspace.project.root.join(source);
    let Some(text) = disk::read_if_present(&path).ok()? else { return Some(HashSet::new()) };
    let drafts = instructions::read(&path, &text)?;
    Some(drafts.iter().map(|draft| scoped(workspace, draft, source).identity(None).id()).collect())
}

fn is_only_imported(workspace: &Workspace, item: &Item) -> Result<bool> {
    let sightings = workspace.ledger.sightings(item.id)?;
    Ok(!item.pinned && sightings.iter().all(|said| !said.source.is_empty() || said.via == Via::Pin))
}

/// Instructions in `services/billing` are scoped to that folder. A client's hidden folder gives no
/// scope.
fn scoped(workspace: &Workspace, draft: &Draft, source: &str) -> Draft {
    let folder = source
        .rsplit_once('/')
        .filter(|_| draft.kind == Kind::Constraint && Path::new(source).is_relative());
    let names = folder.iter().flat_map(|(folder, _)| folder.split('/'));
    let scope = names.take_while(|name| !name.starts_with('.')).collect::<Vec<_>>().join("/");
    placed(workspace, &Draft { scope, ..draft.clone() })
}
