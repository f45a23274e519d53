//! Where RESUME.md and the notepad go, when the usual place may be somebody else's.

use std::fs;
use std::path::{Path, PathBuf};

use super::notes::dates;
use super::{View, resume, write};
use crate::capture::visits::Visits;
use crate::clients::{notes_home, project_notes};
use crate::error::{Error, OnPath, Result};
use crate::model::Id;
use crate::project::{disk, homes};
use crate::workspace::Workspace;

/// Where the handoff goes, in order of preference.
pub const RESUME_PATHS: [&str; 2] = ["RESUME.md", ".claude/RESUME.md"];

const NOTEPAD: &str = "notepad.md";

/// Names the project whose notepad lies beside it: `my_app` and `my-app` share that folder.
const OWNER: &str = "notepad.owner";

/// The first place that holds a handoff, else the first that is free, else the ledger's folder.
pub fn resume_path(workspace: &Workspace) -> PathBuf {
    let project = &workspace.project;
    let mut places = RESUME_PATHS.map(|path| project.root.join(path)).to_vec();
    places.retain(|path| stays_inside(path, &project.root));
    let text = |path: &PathBuf| disk::read_if_present(path).ok().flatten().unwrap_or_default();
    let is_handoff = |path: &&PathBuf| resume::is_handoff(&text(path));
    // Someone may have typed above the first line, or changed it.
    let is_ours = |path: &&PathBuf| {
        let text = text(path);
        let is_dated = |line: &str| resume::is_handoff(line) && dates::find(line).is_some();
        let name = View::Resume.name(workspace);
        !text.is_empty()
            && workspace.ledger.generated_lines(&name).is_ok_and(|ours| {
                let is_our_step = |line: &str| line.starts_with("Next: ") && ours.contains(line);
                !ours.is_empty() && text.lines().any(|line| is_dated(line) || is_our_step(line))
            })
    };
    let chosen = (places.iter().find(is_handoff))
        .or_else(|| places.iter().find(is_ours))
        .or_else(|| places.iter().find(|path| is_free(path)));
    chosen
        .cloned()
        .unwrap_or_else(|| project.ledger_dir.join(project.worktree()).join(RESUME_PATHS[0]))
}

/// The usual notepad, unless another project with the same slug or path had it first.
pub fn notepad_path(workspace: &Workspace) -> Result<PathBuf> {
    let root = &workspace.project.root;
    let dir = project_notes(root)
        .ok_or_else(|| Error::failed("the notepad has no home folder to go in").hint("set HOME"))?;
    let visits = Visits::at(root, &workspace.project);
    let newcomer = visits.name_as_newcomer();
    let name = format!("{}{}", root.to_string_lossy(), newcomer.unwrap_or_default());
    let second = dir.join(format!("notepad-{}.md", Id::of("notepad", &name)));
    let is_taken =
        newcomer.is_some() || other_owner(&dir, root).is_some_and(|owner| owner.is_dir());
    let path = if is_taken || second.exists() { second } else { dir.join(NOTEPAD) };
    if path.is_symlink() && !stays_inside(&path, root) {
        return Err(Error::failed(format!(
            "{} is a link out of the project, so it was not written",
            path.display()
        ))
        .hint("remove the link; `ledger notepad` prints the notepad"));
    }
    Ok(path)
}

/// [`notepad_path`], made this project's for writing.
pub fn claim_notepad(workspace: &Workspace) -> Result<PathBuf> {
    let (path, root) = (notepad_path(workspace)?, &workspace.project.root);
    let Some(dir) = path.parent().filter(|_| path.ends_with(NOTEPAD)) else { return Ok(path) };
    match other_owner(dir, root) {
        Some(gone) => set_aside(workspace, dir, &gone)?,
        None if dir.join(OWNER).exists() => return Ok(path),
        None => {}
    }
    write(workspace, &dir.join(OWNER), root.to_string_lossy().as_bytes())?;
    Ok(path)
}

fn other_owner(dir: &Path, root: &Path) -> Option<PathBuf> {
    let owner = fs::read_to_string(dir.join(OWNER)).ok()?;
    (owner != root.to_string_lossy()).then(|| owner.into())
}

/// Moves aside the notes of a project that no longer exists, unless it is this one, renamed.
fn set_aside(workspace: &Workspace, dir: &Path, owner: &Path) -> Result<()> {
    let path = dir.join(NOTEPAD);
    let text = disk::read_if_present(&path)?.unwrap_or_default();
    if workspace.ledger.generated_lines(&View::Notepad.name(workspace))?.cover(&text) {
        return Ok(());
    }
    let names = (1..).map(|number| format!("notepad-earlier-{number}.md"));
    let kept = homes::abbreviated(&disk::write_new(dir, names, text.as_bytes())?);
    workspace.warn(
        Error::failed(format!("the notepad of {} was moved to {kept}", owner.display()))
            .hint("`ledger import` reads it, if its notes belong here"),
    );
    fs::remove_file(&path).on_path("remove", &path)
}

/// Whether writing to the path would write inside `root`, whatever links are on the way.
fn stays_inside(path: &Path, root: &Path) -> bool {
    let nearest = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    nearest
        .and_then(|nearest| dunce::canonicalize(nearest).ok())
        .is_some_and(|real| real.starts_with(root))
}

/// `resume.md` takes the name too, since on some file systems it is the same file.
fn is_free(path: &Path) -> bool {
    let Some((dir, name)) = path.parent().zip(path.file_name()) else { return false };
    match fs::read_dir(dir) {
        Ok(siblings) => {
            !siblings.flatten().any(|sibling| sibling.file_name().eq_ignore_ascii_case(name))
        }
        Err(_) => !dir.exists(),
    }
}

pub fn shown(workspace: &Workspace, path: &Path) -> String {
    let is_in_home = notes_home().is_some_and(|home| path.starts_with(home));
    match path.strip_prefix(&workspace.project.root) {
        Ok(inside) if !is_in_home => homes::slashed(inside),
        _ => homes::abbreviated(path),
    }
}

/// Where the session files of all projects go.
pub fn sessions_folder() -> Result<PathBuf> {
    let home = notes_home().ok_or_else(|| {
        Error::failed("session files have no home folder to go in").hint("set HOME")
    })?;
    Ok(home.join("sessions"))
}
