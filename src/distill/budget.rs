//! The daily cap on automatic runs, which all of the person's projects share.
//!
//! A day is one file of numbers, whose sum is what has been used. A call adds its estimate before
//! it is made and the difference afterwards, so runs that overlap see each other's calls, and a
//! run that is killed stays counted.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, OnPath, Result};
use crate::model::Time;
use crate::project::{disk, homes};

const LOCK: &str = "lock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// Tokens that are counted for a call that is yet to be made.
pub struct Reservation {
    day: PathBuf,
    tokens: u64,
}

/// None if the tokens would take the day past `cap`. An error if they cannot be counted.
pub fn reserve(tokens: u64, cap: u64) -> Result<Option<Reservation>> {
    let (folder, day) = (folder()?, today()?);
    let cannot_count = |error: Error| {
        Error::failed(format!(
            "no automatic call is made, since none could be counted: {}",
            error.message
        ))
        .hint("make that folder writable, or set XDG_STATE_HOME to one that is")
    };
    std::fs::create_dir_all(&folder).on_path("create", &folder).map_err(cannot_count)?;
    let lock = folder.join(LOCK);
    disk::private_file().open(&lock).on_path("write", &lock).map_err(cannot_count)?;
    let _one_at_a_time = disk::lock(&lock, LOCK_TIMEOUT)?;
    if spent(&day)?.saturating_add(tokens) > cap {
        return Ok(None);
    }
    // Yesterday's is kept for a run that began before midnight.
    let yesterday = folder.join((Time::now() + chrono::TimeDelta::days(-1)).date());
    for old in disk::entries(&folder).iter().filter(|file| **file < yesterday) {
        std::fs::remove_file(old).ok();
    }
    add(&day, tokens.into()).map_err(cannot_count)?;
    Ok(Some(Reservation { day, tokens }))
}

impl Reservation {
    pub fn settle(self, used: u64) -> Result<()> {
        add(&self.day, i128::from(used) - i128::from(self.tokens))
    }
}

/// The tokens that automatic runs have used today, or are using now.
pub fn spent_today() -> Result<u64> {
    spent(&today()?)
}

fn spent(day: &Path) -> Result<u64> {
    let lines = disk::read_if_present(day)?.unwrap_or_default();
    let sum = lines.lines().flat_map(str::parse).fold(0, i128::saturating_add);
    Ok(sum.max(0).try_into().unwrap_or(u64::MAX))
}

fn add(day: &Path, tokens: i128) -> Result<()> {
    let file = disk::private_file().append(true).open(day);
    file.and_then(|mut file| file.write_all(format!("{tokens}\n").as_bytes())).on_path("write", day)
}

fn folder() -> Result<PathBuf> {
    Ok(homes::user_state().ok_or_else(|| Error::failed("there is no home folder"))?.join("distill"))
}

fn today() -> Result<PathBuf> {
    Ok(folder()?.join(Time::now().date()))
}
