//! Copilot says when it begins a summary, works on meanwhile, and never says that it is done.
//! So a small file notes how long the transcript was then, until a later hook finds the summary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::rows::Row;
use crate::clients::shared::json::{each_record, mended};
use crate::model::Session;
use crate::project::{disk, homes};

pub fn expect(session: &str, transcript: &Path) -> Option<()> {
    let (note, length) = (note(session)?, transcript.metadata().ok()?.len());
    disk::create_private_dir(note.parent()?).ok()?;
    // An earlier note is kept, since its compaction has not been found yet.
    File::create_new(note).ok()?.write_all(length.to_string().as_bytes()).ok()
}

/// Looks for the expected summary. Only one hook finds it, even if several run at once.
pub fn find(session: &str, transcript: &Path) -> Option<()> {
    let note = note(session)?;
    let from = fs::read_to_string(&note).ok()?.parse().ok()?;
    let mut file = File::open(transcript).ok()?;
    // A rewind shortens the transcript.
    if file.metadata().ok()?.len() < from {
        fs::remove_file(note).ok();
        return None;
    }
    file.seek(SeekFrom::Start(from)).ok()?;
    let mut is_found = false;
    for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
        if memchr::memmem::find(&line, b"compaction_complete").is_some() {
            each_record(&mended(&line), |row: Row| is_found |= row.is_compaction());
        }
    }
    is_found.then(|| fs::remove_file(note).ok())?
}

/// The note's path, in the folder of hook files, where old ones are deleted.
fn note(session: &str) -> Option<PathBuf> {
    let name = format!("{}.compacting", &Session::id(session).hex()[..16]);
    Some(homes::user_state()?.join("sessions").join(name))
}
