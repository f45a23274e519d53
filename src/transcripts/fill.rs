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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_fill_is_the_main_agents_latest_count() {
        let reply = |usage| json!({"type": "assistant", "message": {"usage": usage}});
        let counted =
            reply(json!({"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": 300}));
        let info = json!({"last_token_usage": {"total_tokens": 7}, "model_context_window": 9});
        let codex = json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}});
        let fill = |tokens, window| Some(Fill { tokens, window });
        for (first, last, expected) in [
            (&counted, reply(json!({"input_tokens": 0})), fill(321, None)),
            (
                &counted,
                json!({"isSidechain": true, "message": {"usage": {"input_tokens": 5}}}),
                fill(321, None),
            ),
            (&counted, json!({"toolUseResult": "x".repeat(600_000)}), fill(321, None)),
            (&counted, json!({"type": "system", "subtype": "compact_boundary"}), fill(0, None)),
            (&codex, json!({"payload": {"type": "token_count", "info": null}}), fill(7, Some(9))),
            (&codex, json!({"type": "compacted", "payload": {}}), fill(0, None)),
            (&json!({}), json!({}), None),
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("{first}\n{last}\n{{\"usage\":")).unwrap();
            assert_eq!(context_fill(file.path()).unwrap(), expected, "{last:.200}");
        }
    }
}
