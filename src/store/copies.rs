//! The other copies of the database in the ledger's folder: backups, and damaged files set aside.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::Ledger;
use crate::error::{OnPath, Result};
use crate::model::Time;
use crate::project::{DATABASE, disk};

/// Damage may go unnoticed for a day or two; more than this would only cost space.
const BACKUPS_KEPT: usize = 3;

pub struct Copies<'a>(pub &'a Path);

impl Copies<'_> {
    /// Oldest first.
    pub fn backups(&self) -> Vec<PathBuf> {
        let mut backups = disk::entries(&self.0.join("backups"));
        backups.retain(|path| path.extension().is_some_and(|extension| extension == "db"));
        // The names are dates, which a clock that once ran ahead would put out of order.
        backups.sort_by_cached_key(|path| {
            (path.metadata().and_then(|file| file.modified()).ok(), path.clone())
        });
        backups
    }

    /// The databases that were set aside, oldest first.
    pub fn damaged(&self) -> Vec<PathBuf> {
        let files =
            disk::entries(&self.0.join("damaged")).into_iter().map(|dir| dir.join(DATABASE));
        files.filter(|file| file.exists()).collect()
    }

    pub fn exist(&self) -> bool {
        !(self.backups().is_empty() && self.damaged().is_empty())
    }

    /// Whether the caller is the first to set about the backup of that name. A backup that fails
    /// leaves its claim behind, and so is not tried over and over.
    pub fn claim(&self, name: &str) -> bool {
        let backup = self.backup(name);
        !backup.exists()
            && disk::create_private_dir(&self.0.join("backups")).is_ok()
            && disk::private_file().create_new(true).open(backup.with_extension("part")).is_ok()
    }

    /// Keeps backups, `forget` and repair out of each other's way.
    pub fn lock(&self, lock_timeout: Duration) -> Result<File> {
        disk::lock(&self.0.join("copies.lock"), lock_timeout)
    }

    /// Moves the database and its side files into a new folder, and gives that folder.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        let mut names =
            ["", "-wal", "-shm", "-journal"].map(|ending| format!("{DATABASE}{ending}")).to_vec();
        names.retain(|name| self.0.join(name).exists());
        if names.is_empty() {
            return Ok(None);
        }
        let parent = self.0.join("damaged");
        disk::create_private_dir(&parent)?;
        let prefix = Time::now().local().format("%Y-%m-%d-%H%M%S-").to_string();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let dir = builder.prefix(&prefix).rand_bytes(4).tempdir_in(&parent);
        let dir = dir.on_path("write in", &parent)?.keep();
        for name in names {
            let file = self.0.join(&name);
            fs::rename(&file, dir.join(name)).on_path("move", &file)?;
        }
        Ok(Some(dir))
    }

    /// Where a repair does its work.
    pub fn workshop(&self) -> PathBuf {
        self.0.join("repairing")
    }

    /// Removes the backups, the damaged files and what an interrupted repair left.
    pub fn remove_all(&self) -> Result<()> {
        [self.0.join("backups"), self.0.join("damaged"), self.workshop()]
            .iter()
            .try_for_each(|dir| disk::remove_dir(dir))
    }

    /// Backs up under that name and drops the oldest backups. The caller holds the lock.
    pub(super) fn back_up(&self, connection: &Connection, name: &str) -> Result<()> {
        let (dir, backup) = (self.0.join("backups"), self.backup(name));
        let part = backup.with_extension("part");
        disk::create_private_dir(&dir)?;
        // SQLite fills an empty file and keeps its mode.
        let file = disk::private_file().truncate(true).open(&part).on_path("create", &part)?;
        if let Err(error) = connection.execute("VACUUM INTO ?", [part.to_string_lossy()]) {
            file.set_len(0).ok();
            return Err(error.into());
        }
        file.sync_all().and_then(|()| fs::rename(&part, &backup)).on_path("write", &backup)?;

        let kept: Vec<_> = self.backups().into_iter().rev().take(BACKUPS_KEPT).collect();
        let mut stale =
            disk::entries(&dir).into_iter().filter(|path| !kept.contains(path) && *path != backup);
        stale.try_for_each(|path| fs::remove_file(&path).on_path("remove", &path))
    }

    fn backup(&self, name: &str) -> PathBuf {
        self.0.join("backups").join(format!("{name}.db"))
    }
}

impl Ledger {
    /// None for a ledger in memory.
    pub fn copies(&self) -> Option<Copies<'_>> {
        self.dir().map(Copies)
    }

    /// The caller holds [`Copies::lock`].
    pub fn back_up(&self, name: &str) -> Result<()> {
        self.copies().map_or(Ok(()), |copies| copies.back_up(&self.connection, name))
    }

    /// The size of the database.
    pub fn bytes(&self) -> Result<u64> {
        let pragma = |name| self.number(&format!("PRAGMA {name}"), []).map(u64::from);
        Ok(pragma("page_count")? * pragma("page_size")?)
    }
}
