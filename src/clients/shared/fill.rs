//! How full a session's context is, from the end of its transcript alone.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::json::mended;
use crate::error::{OnPath, Result};

/// Bytes to look back. The first nearly always does; the rest get past a large tool result.
const TAILS: [u64; 3] = [32 << 10, 512 << 10, 8 << 20];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fill {
    /// Zero just after a compaction, unless the client says more.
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
    let fill_on_line = |line: &[u8]| {
        let has = |sign: &&str| memchr::memmem::find(line, sign.as_bytes()).is_some();
        signs.iter().any(has).then(|| on_line(&mended(line)))?
    };
    search_tail(path, from, fill_on_line).on_path("read", path)
}

fn search_tail(
    path: &Path,
    from: u64,
    fill_on_line: impl Fn(&[u8]) -> Option<Fill>,
) -> std::io::Result<Option<Fill>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    // A line that was still being written at `from` is looked at again.
    let most = size.checked_sub(from).map_or(size, |new| size.min(new + TAILS[0]));
    for length in TAILS.map(|length| length.min(most)) {
        let mut tail = Vec::with_capacity(length as usize);
        file.seek(SeekFrom::Start(size - length))?;
        (&file).take(length).read_to_end(&mut tail)?;
        let fill = tail.rsplit(|&byte| byte == b'\n').find_map(&fill_on_line);
        if fill.is_some() || length == most {
            return Ok(fill);
        }
    }
    Ok(None)
}
