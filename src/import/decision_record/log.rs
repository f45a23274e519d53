//! Several decision records in one file, each under a heading of the same level.

use super::{is_known, read_one};
use crate::views::notes::Notes;
use crate::views::notes::outline::Section;

/// None unless there are two records or more.
pub fn read(sections: &[Section]) -> Option<Notes> {
    (1..=3).find_map(|level| read_at(sections, level))
}

fn read_at(sections: &[Section], level: usize) -> Option<Notes> {
    // Some files give a record's own sections the level of its title.
    let opens =
        |section: &Section| section.level < level || section.level == level && !is_known(section);
    let (mut log, mut records, mut loose_parts) = (Notes::default(), 0, 0);
    for group in sections.chunk_by(|_, next| !opens(next)) {
        let is_titled = group[0].level == level && !is_known(&group[0]);
        match is_titled.then(|| read_one(group, 0, "")).flatten() {
            Some(Notes { at, mut entries, doubtful_dates, .. }) => {
                records += 1;
                entries.iter_mut().for_each(|entry| entry.at = at);
                log.entries.extend(entries);
                log.doubtful_dates.extend(doubtful_dates);
            }
            None => {
                loose_parts += group.iter().filter(|section| is_known(section)).count();
                let said = group.iter().filter(|section| !section.body.is_empty());
                log.keep(&said.map(Section::markdown).collect::<Vec<_>>().join("\n\n"));
            }
        }
    }
    // With a context and a decision of its own, the file is one record that has parts.
    (records >= 2 && loose_parts < 2).then_some(log)
}
