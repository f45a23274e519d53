//! Reads what can be read of a backup or a damaged database, without changing it.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, params};

use super::Ledger;
use super::facts::{ENVELOPE, read_envelope};
use crate::error::{Error, OnPath, Result};
use crate::model::Envelope;

/// Failures in a row after which the rest of a table counts as lost. Since the stride grows, this
/// many reach past some millions of facts.
const MOST_FAILURES: i64 = 30_000;

pub struct Source(Connection);

impl Source {
    pub fn backup(file: &Path) -> Result<Self> {
        Self::open(file, OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    /// Works on a copy at `scratch`, since even opening a database can write to it.
    pub fn damaged(file: &Path, scratch: &Path) -> Result<Self> {
        let copy = || {
            fs::copy(file, scratch).on_path("copy", file)?;
            fs::copy(file.with_extension("db-wal"), scratch.with_extension("db-wal")).ok();
            Ok::<_, Error>(())
        };
        copy()?;
        let mut source = Self::open(scratch, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // `fact` is among the first tables made, so without the first page there are few places
        // where it can begin.
        for root in 2..=5 {
            if source.0.prepare(&format!("SELECT {ENVELOPE} FROM fact")).is_ok()
                && source.has_a_fact()?
            {
                break;
            }
            drop(source);
            copy()?;
            let page = first_page(root, &scratch.with_extension("stand-in"))?;
            let grafted = OpenOptions::new()
                .write(true)
                .open(scratch)
                .and_then(|mut file| file.write_all(&page));
            grafted.on_path("write", scratch)?;
            source = Self::open(scratch, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        }
        Ok(source)
    }

    /// Visits each readable fact, stepping over the rest, for as long as `visit` says to go on.
    pub fn each_fact(&self, mut visit: impl FnMut(Envelope) -> Result<bool>) -> Result<()> {
        let sql = format!("SELECT {ENVELOPE}, id FROM fact WHERE id > ? ORDER BY id");
        let Ok(mut statement) = self.0.prepare(&sql) else { return Ok(()) };
        let (mut after, mut failures) = (0_i64, 0);
        while failures < MOST_FAILURES {
            let mut rows = statement.query([after])?;
            loop {
                match rows.next() {
                    Ok(None) => return Ok(()),
                    Ok(Some(row)) => {
                        let number = row.get("id").unwrap_or(after);
                        if number > after {
                            (after, failures) = (number, 0);
                        }
                        if let Ok(envelope) = read_envelope(row)
                            && !visit(envelope)?
                        {
                            return Ok(());
                        }
                    }
                    Err(_) => break,
                }
            }
            failures += 1;
            after = after.saturating_add(1 + failures / 100);
        }
        Ok(())
    }

    /// Hands over which lines were generated, so that they are not taken for a person's edits.
    pub fn copy_generated(&self, ledger: &Ledger) -> Result<()> {
        let Ok(mut statement) = self.0.prepare("SELECT name, lines, previous FROM generated")
        else {
            return Ok(());
        };
        let rows = statement.query_map([], |row| <(String, Vec<u8>, Vec<u8>)>::try_from(row))?;
        for (name, lines, previous) in rows.map_while(Result::ok) {
            ledger.execute(
                "REPLACE INTO generated (name, lines, previous) VALUES (?, ?, ?)",
                params![name, lines, previous],
            )?;
        }
        Ok(())
    }

    fn open(file: &Path, flags: OpenFlags) -> Result<Self> {
        let connection = Connection::open_with_flags(file, flags)?;
        // This makes SQLite put up with a file cut short, and with a schema that is partly lost.
        connection.pragma_update(None, "writable_schema", true).ok();
        Ok(Self(connection))
    }

    fn has_a_fact(&self) -> Result<bool> {
        let mut found = false;
        self.each_fact(|_| {
            found = true;
            Ok(false)
        })?;
        Ok(found)
    }
}

/// A made-up first page, whose schema has only a table of facts that begins on page `root`.
fn first_page(root: u32, scratch: &Path) -> Result<Vec<u8>> {
    const PAGE_BYTES: usize = 4096;
    const PAGE_COUNT: std::ops::Range<usize> = 28..32;
    Connection::open(scratch)?.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA synchronous = OFF; PRAGMA writable_schema = ON;
         CREATE TABLE fact (id INTEGER PRIMARY KEY, {ENVELOPE});
         UPDATE sqlite_schema SET rootpage = {root}"
    ))?;
    let mut page = fs::read(scratch).on_path("read", scratch)?;
    fs::remove_file(scratch).on_path("remove", scratch)?;
    page.resize(PAGE_BYTES, 0);
    // With no count in the header, SQLite goes by the size of the file.
    page[PAGE_COUNT].fill(0);
    Ok(page)
}
