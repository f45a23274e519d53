//! What `install` notes beside a client's files, so that `uninstall` can put each back byte for
//! byte and a person's edit can be told from an older release's text. It holds no copy of the
//! settings, which may hold keys.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::clients::shared::Place;
use crate::error::Result;

pub const FILE: &str = "ledger-install.json";

/// Paths are relative to the client's folder.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// Files and folders that were not there before.
    pub created: BTreeSet<String>,
    /// Permission rules that were not there before.
    pub rules: BTreeSet<String>,
    /// The hash of each skill, and of a file of hooks, as it was written.
    pub skills: BTreeMap<String, String>,
    /// The number of the kept copy, where a skill of the same name was there first.
    pub displaced: BTreeMap<String, u32>,
    pub layouts: BTreeMap<String, Layout>,
}

impl Receipt {
    /// A damaged one counts as none: we then take less to be ours, and lose nothing.
    pub fn read(place: &Place) -> Result<Self> {
        place.parsed(FILE, |text| Ok(serde_json::from_str(text).unwrap_or_default()))
    }
}

/// The difference between a settings file with our entries taken out again and the file as it
/// was: mostly nothing, else white space or an empty list.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    applies_to: String,
    /// Replace the bytes from, to, with.
    splices: Vec<(usize, usize, String)>,
}

impl Layout {
    pub fn between(stripped: &str, original: &str) -> Option<Self> {
        let characters = |text| str::split_inclusive(text, |_| true).collect::<Vec<&str>>();
        let (old, new) = (characters(stripped), characters(original));
        let offsets: Vec<usize> =
            stripped.char_indices().map(|(offset, _)| offset).chain([stripped.len()]).collect();
        // Past the deadline the difference is coarser, and still right.
        let deadline = Instant::now() + Duration::from_secs(1);
        let splices: Vec<_> =
            capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline))
                .iter()
                .filter(|step| step.tag() != DiffTag::Equal)
                .map(|step| {
                    (
                        offsets[step.old_range().start],
                        offsets[step.old_range().end],
                        new[step.new_range()].concat(),
                    )
                })
                .collect();
        (!splices.is_empty()).then(|| Self { applies_to: hash(stripped), splices })
    }

    /// `None` if the person has changed the file since.
    pub fn restore(&self, stripped: &str) -> Option<String> {
        if hash(stripped) != self.applies_to {
            return None;
        }
        let (mut original, mut done) = (String::new(), 0);
        for (from, to, with) in &self.splices {
            original.extend([stripped.get(done..*from)?, with]);
            done = *to;
        }
        Some(original + stripped.get(done..)?)
    }
}

/// Git may check a committed skill out with either line ending.
pub fn skill_hash(text: &str) -> String {
    hash(&text.replace("\r\n", "\n"))
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_layout_gives_back_the_original(stripped in "[a é{}\r\n]{0,30}", original in "[a é{}\r\n]{0,30}") {
            let layout = Layout::between(&stripped, &original);
            prop_assert_eq!(layout.map_or(Some(stripped.clone()), |layout| layout.restore(&stripped)), Some(original));
        }
    }
}
