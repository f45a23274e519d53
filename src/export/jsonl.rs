//! Facts as JSON Lines, for an export and for what `sync` keeps in git. Each line stands alone, so
//! that files can be filtered, sorted and joined.

use std::io::{BufRead, Read};

use serde::Deserialize;

use crate::model::{Envelope, limits};
use crate::text::without_bom;
use crate::text::{clip, inert_json};

/// Names the file, and the version of the layout of its lines.
pub const HEADER: &str = "{\"ledger\":\"export\",\"version\":1}\n";

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "ledger")]
    _kind: String,
    version: u32,
}

pub fn line(envelope: &Envelope) -> serde_json::Result<String> {
    Ok(inert_json(serde_json::to_string(envelope)?) + "\n")
}

/// Each fact with its line number, or what is wrong with that line. Reading ends at a line that is
/// too long, whose end may never come.
pub fn read(mut source: impl BufRead) -> impl Iterator<Item = (usize, Result<Envelope, String>)> {
    let (mut bytes, mut is_lost) = (Vec::new(), false);
    let lines = (1..).map_while(move |number| {
        if is_lost {
            return None;
        }
        bytes.clear();
        let most = limits::LINE_BYTES as u64 + 1;
        let fault = match source.by_ref().take(most).read_until(b'\n', &mut bytes) {
            Ok(0) => return None,
            Ok(size) if size <= limits::LINE_BYTES => return Some((number, parse(&bytes))),
            Ok(_) => format!("it is over the limit of {} MiB", limits::LINE_BYTES >> 20),
            Err(error) => error.to_string(),
        };
        is_lost = true;
        Some((number, Err(fault)))
    });
    lines.filter_map(|(number, parsed)| Some((number, parsed.transpose()?)))
}

/// Gives nothing for a header or a blank line.
fn parse(bytes: &[u8]) -> Result<Option<Envelope>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
    let text = without_bom(text).trim();
    if text.is_empty() {
        return Ok(None);
    }
    serde_json::from_str(text).map(Some).or_else(|error| match serde_json::from_str(text) {
        Ok(Header { version: 1, .. }) => Ok(None),
        Ok(Header { version, .. }) => {
            Err(format!("version {version} of the export needs a newer release"))
        }
        Err(_) if error.is_eof() => Err("it is cut short".to_owned()),
        Err(_) => {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            Err(format!("it is not a fact of a ledger: {}", clip(&cause, 200)))
        }
    })
}
