//! One search over every ledger that this user has.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::look::{Look, paint};
use super::{Found, search};
use crate::error::Result;
use crate::model::search::{Filter, Hit};
use crate::project::{Project, homes, registry};
use crate::text::inline;
use crate::text::search::Terms;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct ProjectHit {
    /// The top of the project, for `ledger -C`.
    pub project: PathBuf,
    #[serde(flatten)]
    pub hit: Hit,
    #[serde(skip)]
    terms: Terms,
    #[serde(skip)]
    is_unquoted: bool,
}

pub struct FoundEverywhere {
    pub hits: Vec<ProjectHit>,
    has_more: bool,
    /// What this project alone gave, which says why if there is nothing.
    here: Found,
}

/// The other ledgers are read as they are. One that cannot be read is a warning.
pub fn search_everywhere(
    workspace: &Workspace,
    typed: &str,
    filter: &Filter,
    folder: &Path,
    limit: usize,
) -> Result<FoundEverywhere> {
    let (mut placed, mut has_more) = (Vec::new(), false);
    let mut gather = |project: &Project, found: &mut Found| {
        has_more |= found.has_more;
        placed.extend(found.hits.drain(..).enumerate().map(|(place, hit)| {
            let (terms, is_unquoted) = (found.terms.clone(), found.is_unquoted);
            (place, ProjectHit { project: project.root.clone(), hit, terms, is_unquoted })
        }));
    };
    let mut here = search(workspace, typed, filter, folder, limit)?;
    gather(&workspace.project, &mut here);
    for project in registry::others(&workspace.project) {
        let found = Workspace::open(project.clone(), None, workspace.caller)
            .and_then(|there| search(&there, typed, filter, &project.root, limit));
        if let Some(mut found) = workspace.tolerate(found) {
            gather(&project, &mut found);
        }
    }
    // Quotes are dropped only if no project has the phrase.
    here.is_unquoted = placed.iter().all(|(_, hit)| hit.is_unquoted);
    placed.retain(|(_, hit)| hit.is_unquoted == here.is_unquoted);
    // One ledger's scores mean nothing in another. Its order does, and so do the words that match.
    placed.sort_by_cached_key(|(place, ProjectHit { hit, terms, .. })| {
        let place = if terms.literal.is_empty() { 0 } else { *place };
        let is_then = here.period.as_ref().is_some_and(|period| period.has(hit));
        (Reverse((is_then, terms.count_in(&hit.searched_text()))), place, Reverse(hit.at()))
    });
    has_more |= placed.len() > limit;
    let hits = placed.into_iter().take(limit).map(|(_, hit)| hit).collect();
    Ok(FoundEverywhere { hits, has_more, here })
}

impl FoundEverywhere {
    pub fn render(&self, look: &Look) -> String {
        if self.hits.is_empty() {
            return self.here.render(look);
        }
        let entry = |ProjectHit { project, hit, terms, .. }: &ProjectHit| {
            look.hit(hit, terms)
                + &look.note(&format!("in {}", inline(&homes::abbreviated(project))))
        };
        let hint = paint(look.faint, "`ledger -C PROJECT show ID` shows one in full.") + "\n";
        let reading = self.here.reading_of(&Vec::from_iter(self.hits.iter().map(|hit| &hit.hit)));
        look.list(reading + &hint, self.hits.iter().map(entry), self.has_more)
    }
}
