//! Reads a transcript that is a growing file of JSON Lines, or such a file that was compressed.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::json::{self, Raw, each_record};
use super::lines::{Line, Lines};
use super::parse_state::ParseState;
use super::paths::Worktrees;
use super::{Cursor, Reader};
use crate::error::{OnPath, Result};
use crate::model::{Fact, Time};

/// Bytes hashed at each end of what was read.
const SAMPLE: u64 = 1024;

/// A transcript says whose it is, and where it began, well within this many lines.
pub const OPENING_LINES: usize = 1000;

/// One client's rows, with what it must remember from one to the next.
pub trait Parser: Default + Serialize + DeserializeOwned + 'static {
    /// A new parser. Override this if it needs the path of the file.
    fn of_file(_path: &Path) -> Self {
        Self::default()
    }

    /// Returns false if the line was not valid JSON.
    fn read_line(&mut self, line: &str, state: &mut ParseState) -> bool;
}

#[derive(Default, Serialize, Deserialize)]
struct Progress<P> {
    newlines: u64,
    parser: P,
    state: ParseState,
}

type Source = BufReader<Box<dyn Read>>;

struct FileReader<P> {
    path: PathBuf,
    lines: Lines<Source>,
    /// The bytes read so far. A compressed file is always read whole, so there it stays zero until
    /// the end.
    offset: u64,
    is_compressed: bool,
    progress: Progress<P>,
}

pub fn open<P: Parser>(path: &Path, worktrees: &[PathBuf]) -> Result<Box<dyn Reader>> {
    let mut progress = Progress { parser: P::of_file(path), ..Progress::default() };
    progress.state.session = path.file_stem().unwrap_or_default().to_string_lossy().into();
    reader(path, 0, progress, worktrees)
}

pub fn resume<P: Parser>(
    path: &Path,
    cursor: &Cursor,
    worktrees: &[PathBuf],
) -> Option<Box<dyn Reader>> {
    if is_compressed(path) {
        return None;
    }
    fingerprint(path, cursor.position).ok().filter(|now| *now == cursor.fingerprint)?;
    let progress: Progress<P> = serde_json::from_str(cursor.state.get()).ok()?;
    reader(path, cursor.position, progress, worktrees).ok()
}

fn reader<P: Parser>(
    path: &Path,
    offset: u64,
    mut progress: Progress<P>,
    worktrees: &[PathBuf],
) -> Result<Box<dyn Reader>> {
    progress.state.folders.worktrees = Worktrees::new(worktrees);
    Ok(Box::new(FileReader {
        path: path.to_owned(),
        lines: lines(path, offset)?,
        offset,
        is_compressed: is_compressed(path),
        progress,
    }))
}

impl<P: Parser> Reader for FileReader<P> {
    fn next(&mut self) -> Result<Option<Vec<Fact>>> {
        let Progress { newlines, parser, state } = &mut self.progress;
        let line = match self.lines.next() {
            // What was read of a compressed file before the damage is still good.
            Err(_) if self.is_compressed => {
                state.damaged += 1;
                None
            }
            line => line.on_path("read", &self.path)?,
        };
        let Some(line) = line.filter(is_whole) else {
            if self.is_compressed {
                self.offset = self.path.metadata().on_path("read", &self.path)?.len();
            }
            return Ok(None);
        };
        state.line = *newlines + 1;
        let is_sound = line.text.is_some_and(|text| parser.read_line(&text, state));
        state.damaged += u64::from(!is_sound);
        self.offset += if self.is_compressed { 0 } else { line.size };
        *newlines += u64::from(line.ended);
        Ok(Some(std::mem::take(&mut state.facts)))
    }

    fn finish(&mut self) -> Vec<Fact> {
        self.progress.state.close_turn();
        std::mem::take(&mut self.progress.state.facts)
    }

    fn state(&self) -> &ParseState {
        &self.progress.state
    }

    fn position(&self) -> u64 {
        self.offset
    }

    fn cursor(&self) -> Result<Cursor> {
        Ok(Cursor {
            position: self.offset,
            fingerprint: fingerprint(&self.path, self.offset).on_path("read", &self.path)?,
            state: serde_json::value::to_raw_value(&self.progress)?,
        })
    }
}

/// What the start of a file shows.
pub enum Opening<T> {
    Known(T),
    /// Nothing yet, as in a transcript that has only just been begun.
    Blank,
    /// Something that no client writes.
    Foreign,
}

/// Offers the opening rows to `recognise` until it knows one.
pub fn opening<T>(path: &Path, recognise: impl Fn(Raw) -> Option<T>) -> Result<Opening<T>> {
    let (mut lines, mut known, mut is_foreign) = (lines(path, 0)?, None, false);
    for _ in 0..OPENING_LINES {
        let line = match lines.next() {
            Err(_) if is_compressed(path) => return Ok(Opening::Foreign),
            line => line.on_path("read", path)?,
        };
        let Some(line) = line.filter(is_whole) else { break };
        let is_sound = each_record(&line.text.unwrap_or_default(), |row: Raw| {
            known = known.take().or_else(|| recognise(row));
            is_foreign |= known.is_none() && !row.get("type").exists();
        });
        is_foreign |= !is_sound;
        if let Some(known) = known {
            return Ok(Opening::Known(known));
        }
    }
    Ok(if is_foreign { Opening::Foreign } else { Opening::Blank })
}

/// The time of the row that starts at that byte of the uncompressed text.
pub fn time_at(path: &Path, offset: u64) -> Option<Time> {
    let mut lines = lines(path, offset).ok()?;
    let line = lines.next().ok()??.text?;
    Time::parse(Raw::of(&line).get("timestamp").name())
}

/// Every `.jsonl` and `.jsonl.zst` file below a folder, in no order.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    // A folder's listing gives each entry's type, which spares thousands of system calls.
    let files = entries.filter(|entry| entry.file_type().is_file() || entry.path().is_file());
    files.map(|entry| entry.into_path()).filter(|path| stem(path).is_some()).collect()
}

pub fn is_jsonl(path: &Path) -> bool {
    stem(path).is_some() && path.is_file()
}

/// The file's name without `.jsonl` or `.jsonl.zst`; none if it ends in neither.
pub fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// Whether the client has finished writing the line. One with no newline is finished if it is valid
/// JSON, or could never become that.
fn is_whole(line: &Line) -> bool {
    let needs_no_end = |text: &str| json::is_sound(text) || !json::may_begin_record(text);
    line.ended || line.text.as_deref().is_some_and(needs_no_end)
}

pub(super) fn lines(path: &Path, offset: u64) -> Result<Lines<Source>> {
    let open = || -> io::Result<Box<dyn Read>> {
        let mut file = File::open(path)?;
        if is_compressed(path) {
            let mut text = zstd::Decoder::new(file)?;
            io::copy(&mut (&mut text).take(offset), &mut io::sink())?;
            return Ok(Box::new(text));
        }
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    };
    Ok(Lines::new(BufReader::with_capacity(64 << 10, open().on_path("read", path)?)))
}

fn fingerprint(path: &Path, offset: u64) -> io::Result<String> {
    let (mut file, mut hasher) = (File::open(path)?, blake3::Hasher::new());
    let mut sample = vec![0; SAMPLE.min(offset) as usize];
    for start in [0, offset.saturating_sub(SAMPLE)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut sample)?;
        hasher.update(&sample);
    }
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}
