//! Compressed copies of the transcript, one per compaction, for those who turn them on.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::error::{OnPath, Result};
use crate::model::Time;
use crate::project::disk;

const KEPT: usize = 5;
const SUFFIX: &str = ".jsonl.zst";

/// The fastest level, as the compaction waits for it.
const LEVEL: i32 = 1;

const WARNING: &str = "\
These are whole transcripts, and nothing in them is redacted: they hold every secret, file and
tool result that the sessions saw. `zstd -d` unpacks one. `archive = false` stops them.
";

pub fn keep(ledger_dir: &Path, transcript: &Path) -> Result<()> {
    let dir = ledger_dir.join("archive");
    disk::create_private_dir(&dir)?;
    let session = transcript.file_stem().unwrap_or_default().to_string_lossy();
    let target = dir.join(format!("{}-{session}{SUFFIX}", Time::now().rfc3339().replace(':', "")));
    let write = || {
        disk::private_file()
            .truncate(true)
            .open(dir.join("README"))?
            .write_all(WARNING.as_bytes())?;
        let mut copy = tempfile::NamedTempFile::new_in(&dir)?;
        zstd::stream::copy_encode(File::open(transcript)?, copy.as_file_mut(), LEVEL)?;
        copy.persist(&target)?;
        let mut copies: Vec<_> = fs::read_dir(&dir)?.flatten().map(|entry| entry.path()).collect();
        copies.retain(|path| *path != target && path.to_string_lossy().ends_with(SUFFIX));
        copies.sort();
        copies.iter().rev().skip(KEPT - 1).try_for_each(fs::remove_file)
    };
    write().on_path("write", &target)
}
