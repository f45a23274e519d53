//! Which items name a file, also under a name that it had, and which have lost their files.

use super::Here;
use crate::error::Result;
use crate::model::Item;
use crate::text::{clip, inline};

const PATH_CHARS: usize = 60;

/// The ways in which an item might spell a file: whole, by its last folders, or by a folder above.
fn spellings(path: &str) -> impl Iterator<Item = &str> {
    let slashes = || path.match_indices('/').map(|(at, _)| at);
    let endings = slashes().map(|at| &path[at + 1..]).filter(|ending| ending.contains('/'));
    [path].into_iter().chain(endings).chain(slashes().rev().map(|at| &path[..at]))
}

impl Here<'_> {
    /// The names under which items are about a file, the closest first. This is the one meaning of
    /// "names this file"; [`Among::Naming`](crate::store::Among::Naming) takes them.
    pub fn names_of(&self, path: &str) -> Result<Vec<String>> {
        let ledger = &self.workspace.ledger;
        if !ledger.names_any_path()? {
            return Ok(vec![path.to_owned()]);
        }
        let (mut names, moves) = (Vec::new(), &self.workspace.branches().moves(ledger));
        for name in spellings(path) {
            let former = moves.paths.keys().filter(|old| {
                moves.later_names(old).any(|later| later == name)
                    && !self.exists(old)
                    && moves
                        .later_names(old)
                        .take_while(|later| *later != name)
                        .all(|later| !self.exists(later))
            });
            names.extend([name.to_owned()].into_iter().chain(former.cloned()));
        }
        if let Some((_, bare)) = path.rsplit_once('/')
            && ledger.is_named(bare)?
            && self.is_the_only(bare, path)
        {
            names.insert(1, bare.to_owned());
        }
        Ok(names)
    }

    /// Adds a caveat if one of the item's files has moved, or all are gone. A missing file is gone
    /// only if git saw it deleted, since it may be one that is yet to be written.
    pub(super) fn judge_files(&self, item: &mut Item) {
        let (given, mut gone, mut caveats) = (item.given_paths(), 0, Vec::new());
        for path in given.iter().filter(|path| !self.exists(path)) {
            let short = |path: &str| clip(&inline(path), PATH_CHARS);
            let moves = self.workspace.branches().moves(&self.workspace.ledger);
            match moves.later_names(path).find(|name| self.exists(name)) {
                Some(new) => caveats.push(format!("{} is now {}", short(path), short(new))),
                None => gone += usize::from(moves.paths.contains_key(*path)),
            }
        }
        caveats.truncate(1);
        caveats.extend((gone > 0 && gone == given.len()).then(|| "its files are gone".to_owned()));
        item.caveats.extend(caveats);
    }

    /// A bare `queue.rs` means the one file of that name; a bare `mod.rs` could mean any.
    fn is_the_only(&self, bare: &str, path: &str) -> bool {
        let namesakes = self.workspace.project.git.as_ref().map(|git| git.files_called(bare));
        !self.exists(bare) && namesakes.iter().flatten().all(|file| file == path)
    }

    fn exists(&self, path: &str) -> bool {
        self.workspace.project.root.join(path).exists()
    }
}
