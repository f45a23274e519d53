//! Rules that the project's files of instructions seem to contradict.

use std::collections::BTreeSet;
use std::fmt;

use walkdir::WalkDir;

use super::{read, source_name};
use crate::clients;
use crate::detect::{Gist, Relation};
use crate::model::{Id, Item};
use crate::project::{Project, disk};
use crate::text::clip;

pub struct Conflict {
    pub rule: Id,
    pub file: String,
    /// What the file says.
    pub line: String,
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} seems to say otherwise: \"{}\"", self.file, clip(&self.line, 160))
    }
}

/// The first conflict of each rule. A file that cannot be read contradicts nothing.
pub fn find<'a>(project: &Project, rules: impl IntoIterator<Item = &'a Item>) -> Vec<Conflict> {
    let found = clients::instructions()
        .flat_map(|name| WalkDir::new(project.root.join(name)).into_iter().flatten());
    let paths: BTreeSet<_> =
        found.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect();
    let mut stated = Vec::new();
    for path in paths {
        let text = disk::read_if_present(&path).ok().flatten().unwrap_or_default();
        let (file, drafts) = (source_name(project, &path), read(&path, &text));
        stated.extend(drafts.into_iter().flatten().map(|draft| (file.clone(), draft.text)));
    }
    let stated: Vec<_> =
        stated.iter().map(|(file, line)| (file, line, Gist::new(line, &[]))).collect();
    let conflict = |rule: &Item| {
        let own = Gist::new(&rule.text, &rule.details.rejected);
        // Skip the rule's own file: its lines often differ in a word or two on purpose.
        let mut others = stated.iter().filter(|(file, ..)| !rule.sources.contains(file));
        let (file, line, _) = others.find(|(.., gist)| gist.compare(&own) == Relation::Opposed)?;
        Some(Conflict { rule: rule.id, file: (*file).clone(), line: (*line).clone() })
    };
    rules.into_iter().filter_map(conflict).collect()
}
