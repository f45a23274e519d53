//! Where a rollout's history comes from, when that is in another file.

use std::fs;
use std::path::Path;

use crate::clients::codex::sessions::FOLDERS;
use crate::clients::shared::json::Raw;
use crate::clients::shared::jsonl;
use crate::model::Time;

/// Codex's list of the sessions that it imported, in its home folder.
const IMPORTS: &str = "external_agent_session_imports.json";

/// A revert starts a new file, `…-<thread>_<rollout>.jsonl`, which continues from a point in the
/// thread's previous file.
pub fn is_revert(path: &Path, thread: &str) -> bool {
    jsonl::stem(path).is_some_and(|stem| stem.contains(&format!("{thread}_")))
}

/// The time of the first row that the revert took back.
pub fn reverted_from(path: &Path, base: Raw) -> Option<Time> {
    let id = Some(base.get("thread_id").name()).filter(|id| !id.is_empty())?;
    let find = |folder: &Path| {
        let mut files = jsonl::below(folder).into_iter();
        files.find(|file| jsonl::stem(file).is_some_and(|stem| stem.ends_with(id)))
    };
    let earlier = find(path.parent()?).or_else(|| {
        let home = home_of(path)?;
        FOLDERS.iter().find_map(|name| find(&home.join(name)))
    })?;
    jsonl::time_at(&earlier, base.get("end_byte_offset").parse()?)
}

/// The other client's session that a thread was imported from.
pub fn imported_from(path: &Path, thread: &str) -> Option<String> {
    let imports = fs::read_to_string(home_of(path)?.join(IMPORTS)).ok()?;
    let records: Vec<Raw> = Raw::of(&imports).get("records").parse()?;
    let record = records.iter().find(|record| record.get("imported_thread_id").name() == thread)?;
    jsonl::stem(Path::new(&record.get("source_path").string())).map(str::to_owned)
}

fn home_of(rollout: &Path) -> Option<&Path> {
    let is_theirs = |folder: &&Path| FOLDERS.iter().any(|name| folder.ends_with(name));
    rollout.ancestors().find(is_theirs)?.parent()
}
