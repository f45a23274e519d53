//! The code is laid out as ARCHITECTURE.md says.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::manual::{files_under, repository};

/// One source file, without its comments and its tests.
struct Source {
    /// Below `src/`.
    name: String,
    code: String,
}

fn sources() -> Vec<Source> {
    let root = repository("src");
    let files = files_under(&root).into_iter().filter(|path| !path.ends_with("tests.rs"));
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        Source { name, code: code.collect::<Vec<_>>().join("\n") }
    };
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).map(read).collect()
}

impl Source {
    fn module(&self) -> Vec<&str> {
        self.name.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect()
    }

    /// Each path that starts with `crate` or `super`, from the top of the crate.
    fn imports(&self) -> Vec<Vec<&str>> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u:\b)((?:crate|super)(?:::[a-zA-Z0-9_]+)*)(?:::\{([^}]*)\})?").unwrap()
        });
        let mut imports = Vec::new();
        for found in PATH.captures_iter(&self.code) {
            for last in found.get(2).map_or("", |group| group.as_str()).split(',') {
                let mut path = self.module();
                for part in
                    found.get(1).unwrap().as_str().split("::").chain(last.trim().split("::"))
                {
                    match part {
                        "crate" => path.clear(),
                        "super" => drop(path.pop()),
                        "" | "self" => {}
                        _ => path.push(part),
                    }
                }
                imports.push(path);
            }
        }
        imports
    }
}

fn files_matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let matching = sources().into_iter().filter(|source| pattern.is_match(&source.code));
    matching.map(|source| source.name).collect()
}

#[test]
fn imports_point_down_the_list_of_layers() {
    let map = fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let table = map.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let layers: Vec<_> = table
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split('`').next())
        .skip(1)
        .collect();
    let mut sources = sources();
    sources.retain(|source| !["main.rs", "lib.rs"].contains(&source.name.as_str()));
    let present: BTreeSet<_> = sources.iter().map(|source| source.module()[0]).collect();
    assert_eq!(present, layers.iter().copied().collect());

    let depth = |name: &str| layers.iter().position(|layer| *layer == name);
    for source in &sources {
        for import in source.imports().iter().filter(|import| !import.is_empty()) {
            let is_below = depth(import[0]) >= depth(source.module()[0]);
            assert!(is_below, "{} imports {} from above", source.name, import.join("::"));
        }
    }
}

#[test]
fn no_two_folders_import_each_other_at_any_depth() {
    let (sources, mut imports) = (sources(), BTreeSet::new());
    for source in &sources {
        let own = source.module();
        for import in source.imports() {
            let shared = own.iter().zip(&import).take_while(|(a, b)| a == b).count();
            if shared < own.len().min(import.len()) {
                imports.insert((own[..=shared].join("/"), import[..=shared].join("/")));
            }
        }
    }
    imports
        .retain(|(from, to)| [from, to].iter().all(|name| repository("src").join(name).is_dir()));
    assert!(imports.contains(&("views/edits".to_owned(), "views/notes".to_owned())));
    for (from, to) in &imports {
        assert!(
            !imports.contains(&(to.clone(), from.clone())),
            "{from} and {to} import each other"
        );
    }
}

#[test]
fn only_the_app_decides_what_is_fresh() {
    let steps = r"capture::(all|current|transcript)\(|guesses::refresh|views::(take_edits|refresh)|backup::(if_due|take)";
    assert_eq!(files_matching(steps), ["app.rs"]);
}

#[test]
fn only_standing_lists_items_to_show() {
    let mut listing = files_matching(r"ledger\s*\.(items|candidates)\(");
    listing.sort();
    // The others show nothing: they compare what is said with all that was said before.
    assert_eq!(
        listing,
        [
            "distill/record.rs",
            "standing/global.rs",
            "standing/mod.rs",
            "sweep/summary_block/mod.rs",
            "views/known.rs"
        ]
    );
}

#[test]
fn hardly_any_file_outside_its_folder_names_a_client() {
    let mut naming = files_matching(r"(?:^|[^a-z-])(?i-u:claude|codex|opencode|copilot)");
    naming.retain(|name| !name.starts_with("clients/"));
    naming.sort();
    // An example in the help, the folder that a session began in, and where the notepad lives.
    assert_eq!(naming, ["cli/mcp.rs", "project/root.rs", "views/places.rs"]);
}
