//! How full a session's context is, from the end of its transcript alone.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::json::{each_record, mended};
use super::{claude, codex};
use crate::error::{OnPath, Result};

/// Bytes to look back. The first nearly always does; the rest get past a large tool result.
const TAILS: [u64; 3] = [32 << 10, 512 << 10, 8 << 20];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fill {
    /// Zero just after a compaction, unless the client says more.
    pub tokens: u64,
    /// The model's window, which only Codex records.
    pub window: Option<u64>,
}

/// None if the model has not answered lately.
pub fn context_fill(path: &Path) -> Result<Option<Fill>> {
    search_tail(path).on_path("read", path)
}

fn search_tail(path: &Path) -> std::io::Result<Option<Fill>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    for length in TAILS.map(|length| length.min(size)) {
        let mut tail = Vec::with_capacity(length as usize);
        file.seek(SeekFrom::Start(size - length))?;
        (&file).take(length).read_to_end(&mut tail)?;
        let fill = tail.rsplit(|&byte| byte == b'\n').find_map(fill_on_line);
        if fill.is_some() || length == size {
            return Ok(fill);
        }
    }
    Ok(None)
}

fn fill_on_line(line: &[u8]) -> Option<Fill> {
    let mentions = |word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
    if !["usage\"", "\"compact"].into_iter().any(mentions) {
        return None;
    }
    let (line, mut fill) = (mended(line), None);
    each_record(&line, |row: claude::Row| fill = row.fill());
    if fill.is_none() {
        each_record(&line, |row: codex::Row| fill = row.fill());
    }
    fill
}
