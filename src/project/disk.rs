//! Reading, replacing and locking files safely.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;

use crate::error::{Error, OnPath, Result};
use crate::model::limits;
use crate::text::without_bom;

/// The hint for a file system that cannot lock files, such as some network shares.
pub const LOCAL_DISK_HINT: &str = "set LEDGER_DIR to a folder on a local disk";

const DRAFT_PREFIX: &str = ".ledger-";
const DRAFT_SUFFIX: &str = ".tmp";

/// A whole document's text.
pub fn read_document(source: impl Read, name: &str) -> Result<String> {
    Ok(without_bom(&read_exactly(source, name)?).to_owned())
}

/// Reads UTF-8, and stops at the limit rather than at the end of memory.
fn read_exactly(source: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = source.take(limits::DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::input(format!("cannot read {name}: {error}")).caused_by(error))?;
    if bytes.len() > limits::DOCUMENT_BYTES {
        let limit = limits::DOCUMENT_BYTES >> 20;
        return Err(Error::input(format!("{name} is over the limit of {limit} MiB"))
            .hint("split it, or leave long text in a file and name that file"));
    }
    String::from_utf8(bytes)
        .map_err(|_| Error::input(format!("{name} is not UTF-8 text")).hint("save it as UTF-8"))
}

/// A document that was named on the command line.
pub fn read_named(path: &Path) -> Result<String> {
    let missing =
        || Error::input(format!("there is no file {}", path.display())).hint("check the path");
    read_if_present(path)?.ok_or_else(missing)
}

/// A file's text, or nothing if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<String>> {
    Ok(read_for_editing(path)?.map(|text| without_bom(&text).to_owned()))
}

/// The same with any byte order mark, for a file that must be put back byte for byte.
pub fn read_for_editing(path: &Path) -> Result<Option<String>> {
    match File::open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        file => read_exactly(file.on_path("read", path)?, &path.display().to_string()).map(Some),
    }
}

/// Replaces a file in one step, keeping its mode. A symlink stays, and its target is replaced.
/// A new file is for its owner alone.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let (target, dir) = destination(path);
    draft_in(&dir, content).and_then(|draft| put(draft, &target)).on_path("write", path)
}

/// [`replace`] for a file that can be made again, and so need not wait for the disk.
///
/// The temporary file is made in `workshop`, so that a kill leaves nothing beside the target. If
/// that fails, as across file systems, it is made beside the target, after clearing any old ones.
pub fn replace_from(workshop: Option<&Path>, path: &Path, content: &[u8]) -> Result<()> {
    let (target, dir) = destination(path);
    fs::create_dir_all(&dir).on_path("write", path)?;
    let draft = workshop.and_then(|workshop| unsynced_draft_in(workshop, content).ok());
    if draft.is_some_and(|draft| put(draft, &target).is_ok()) {
        return Ok(());
    }
    remove_drafts(&dir);
    replace(path, content)
}

/// Removes the temporary files that killed processes left in a folder.
pub fn remove_drafts(dir: &Path) {
    let is_draft = |name: &str| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX);
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// The path with its symbolic links resolved, or as it is if that fails.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The file that a write to this path changes, and its folder.
fn destination(path: &Path) -> (PathBuf, PathBuf) {
    let target = resolved(path);
    let dir = target.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    (target.clone(), dir.to_owned())
}

fn put(draft: NamedTempFile, target: &Path) -> std::io::Result<()> {
    if let Ok(existing) = fs::metadata(target) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Writes a file under the first of the names that is free, never over another, and whole or not
/// at all.
pub fn write_new(
    dir: &Path,
    names: impl Iterator<Item = String>,
    content: &[u8],
) -> Result<PathBuf> {
    let mut draft = draft_in(dir, content).on_path("write to", dir)?;
    for path in names.map(|name| dir.join(name)) {
        match draft.persist_noclobber(&path) {
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
            done => {
                return done.map_err(|failure| failure.error).on_path("write", &path).and(Ok(path));
            }
        }
    }
    Err(Error::failed(format!("{} has no free name left", dir.display())))
}

/// A temporary file with this content, flushed to disk and ready to be renamed.
fn draft_in(dir: &Path, content: &[u8]) -> std::io::Result<NamedTempFile> {
    let draft = unsynced_draft_in(dir, content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn unsynced_draft_in(dir: &Path, content: &[u8]) -> std::io::Result<NamedTempFile> {
    fs::create_dir_all(dir)?;
    let mut draft =
        tempfile::Builder::new().prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX).tempfile_in(dir)?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
}

pub fn create_private_dir(dir: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir).on_ledger_path("create", dir)
}

/// Removes a folder with all that is in it, if it is there.
pub fn remove_dir(dir: &Path) -> Result<()> {
    match fs::remove_dir_all(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.on_path("remove", dir),
    }
}

/// Options that create a missing file for its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true);
    options
}

/// Holds a lock until the file is dropped or the process dies.
pub fn lock(path: &Path, lock_timeout: Duration) -> Result<File> {
    let file = private_file().open(path).on_ledger_path("lock", path)?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => {
                return Err(error)
                    .on_path("lock", path)
                    .map_err(|error| error.hint(LOCAL_DISK_HINT));
            }
            Err(TryLockError::WouldBlock) if started.elapsed() < lock_timeout => {
                std::thread::sleep(Duration::from_millis(2));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Error::busy(format!("another process holds {}", path.display())));
            }
        }
    }
}

/// What a folder holds. One that cannot be listed holds nothing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// When a file or folder was made, where the file system says.
pub fn born(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.created().ok().filter(|time| *time != SystemTime::UNIX_EPOCH)
}

/// Identifies a folder. It differs for a copy or a later folder at the same path, and survives a
/// move.
pub fn birthmark(folder: &Path) -> String {
    #[cfg(unix)]
    let inode = folder.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::ino);
    #[cfg(not(unix))]
    let inode = None::<u64>;
    let since_1970 = born(folder).and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    format!("{:x}-{:x}", since_1970.unwrap_or_default().as_nanos(), inode.unwrap_or_default())
}
