//! The files that clients read by themselves: instructions such as AGENTS.md, and their own memory.

pub mod block;
pub mod conflicts;
mod listed;
mod read;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::clients::shared::Client;
use crate::detect::Claim;
use crate::model::Item;
use crate::project::Project;
use crate::project::disk::{self, resolved};
use crate::text::words::words;
pub use read::{are_in_folders, is_instructions, read};

/// A file's name as the source of an item: relative inside the worktree, absolute outside it. A link
/// keeps its own name, by which its client knows it.
pub fn source_name(project: &Project, path: &Path) -> String {
    let named = path.parent().zip(path.file_name()).filter(|_| !path.is_dir());
    let path = named.map_or_else(
        || resolved(path),
        |(folder, name)| resolved(&Path::new(".").join(folder)).join(name),
    );
    project.relative(&path.to_string_lossy())
}

/// What a client already gives its agent, and we need not repeat. Files are read on first use.
pub struct AlreadyRead<'a> {
    project: &'a Project,
    client: &'a dyn Client,
    /// Its files of instructions, and those that they pull in with `@path`.
    files: OnceCell<Vec<(PathBuf, String)>>,
    written: OnceCell<Written>,
    /// The words of each source that has been looked at; none for one that the client does not read.
    sources: RefCell<HashMap<String, HashSet<String>>>,
}

impl<'a> AlreadyRead<'a> {
    pub fn by(client: &'a dyn Client, project: &'a Project) -> Self {
        Self {
            project,
            client,
            files: OnceCell::new(),
            written: OnceCell::new(),
            sources: RefCell::default(),
        }
    }

    /// Whether the item was imported from a file that the client reads, and is still there.
    pub fn has_source_of(&self, item: &Item) -> bool {
        let mut sources = self.sources.borrow_mut();
        item.sources.iter().any(|source| {
            let there = sources.entry(source.clone()).or_insert_with(|| self.words_in(source));
            // A rule may be put together from a heading, a line and `(in GLOB)`, in any order.
            !there.is_empty()
                && words(&item.text).iter().all(|word| word == "in" || there.contains(word))
        })
    }

    fn words_in(&self, source: &str) -> HashSet<String> {
        let source = resolved(&self.project.root.join(source));
        let mut own = self.places().into_iter().chain(self.client.memory_folder(self.project));
        let is_read = own.any(|place| source.starts_with(resolved(&place)))
            || self.files().iter().any(|(path, _)| *path == source);
        let text = is_read.then(|| disk::read_if_present(&source).ok()?).flatten();
        words(&text.unwrap_or_default()).into_iter().collect()
    }

    /// Whether its instructions give a rule in the same words, wherever the rule came from.
    pub fn says(&self, rule: &Item) -> bool {
        let texts = || self.files().iter().map(|(_, text)| text.as_str());
        rule.kind.is_rule() && self.written.get_or_init(|| Written::of(texts())).says(rule)
    }

    /// The paths of the client's instruction files, in the project and in the client's own folder.
    fn places(&self) -> Vec<PathBuf> {
        let (names, home) = (self.client.about().instructions, self.client.home());
        let own =
            names.iter().filter_map(|name| Some(home.as_ref()?.join(Path::new(name).file_name()?)));
        names.iter().map(|name| self.project.root.join(name)).chain(own).collect()
    }

    fn files(&self) -> &[(PathBuf, String)] {
        self.files.get_or_init(|| {
            let read = |path: PathBuf| {
                let text = path.is_file().then(|| disk::read_if_present(&path).ok()?)??;
                Some((resolved(&path), text))
            };
            let mut files: Vec<_> = self.places().into_iter().filter_map(read).collect();
            let pulled_in = files.iter().flat_map(|(path, text)| {
                let names = text.lines().filter_map(|line| line.strip_prefix('@'));
                names.filter_map(|name| Some(path.parent()?.join(name.trim())))
            });
            let pulled_in: Vec<_> = pulled_in.filter_map(read).collect();
            files.extend(pulled_in);
            files
        })
    }
}

/// Lines of instructions, each with its words between spaces.
struct Written(Vec<(String, String)>);

impl Written {
    fn of<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        Self(
            texts
                .into_iter()
                .flat_map(str::lines)
                .map(|line| (line.to_owned(), spaced(line)))
                .collect(),
        )
    }

    /// Only the same words count: a paraphrase may be the opposite.
    fn says(&self, rule: &Item) -> bool {
        let own = spaced(&rule.text);
        let says_it = |(line, spoken): &(String, String)| {
            spoken.contains(&own) && !Claim::new(line).denies(&Claim::new(&rule.text))
        };
        !own.trim().is_empty() && self.0.iter().any(says_it)
    }
}

fn spaced(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}
