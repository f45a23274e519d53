//! Searches a transcript from its end, such as for how full the context is, without reading it all.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::json::mended;
use crate::error::{OnPath, Result};

/// How many bytes from the end are searched, in turn. The first is nearly always enough; the others
/// get past a large tool result.
const TAILS: [u64; 3] = [32 << 10, 512 << 10, 8 << 20];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fill {
    /// Zero just after a compaction, unless the client reports the new size.
    pub tokens: u64,
    /// The model's window, where the transcript records it.
    pub window: Option<u64>,
}

/// The last fill that `on_line` finds, among the lines that hold one of the `signs`.
pub fn last_fill(
    path: &Path,
    from: u64,
    signs: &[&str],
    on_line: impl Fn(&str) -> Option<Fill>,
) -> Result<Option<Fill>> {
    search_tail(path, from, signs, on_line).on_path("read", path)
}

/// The last value that `on_line` finds, searched in the same way. None also if the transcript
/// cannot be read.
pub fn last_in<T>(
    path: &Path,
    signs: &[&str],
    on_line: impl FnMut(&str) -> Option<T>,
) -> Option<T> {
    search_tail(path, 0, signs, on_line).ok()?
}

fn search_tail<T>(
    path: &Path,
    from: u64,
    signs: &[&str],
    mut on_line: impl FnMut(&str) -> Option<T>,
) -> std::io::Result<Option<T>> {
    let has_sign = |line: &&[u8]| {
        signs.iter().any(|sign| memchr::memmem::find(line, sign.as_bytes()).is_some())
    };
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    // A line that was still being written at `from` is looked at again.
    let most = size.checked_sub(from).map_or(size, |new| size.min(new + TAILS[0]));
    let mut end = size;
    for length in TAILS.map(|length| length.min(most)) {
        let (start, mut piece) = (size - length, Vec::with_capacity(length as usize));
        file.seek(SeekFrom::Start(start))?;
        (&file).take(end - start).read_to_end(&mut piece)?;
        // The first line may be cut, so it is left to the next piece. No line is looked at twice.
        let cut =
            if length == most { 0 } else { memchr::memchr(b'\n', &piece).unwrap_or(piece.len()) };
        end = start + cut as u64;
        let lines = piece[cut..].rsplit(|&byte| byte == b'\n');
        let found = lines.filter(has_sign).find_map(|line| on_line(&mended(line)));
        if found.is_some() || length == most {
            return Ok(found);
        }
    }
    Ok(None)
}
