//! Whether a command or a path is one that a pattern names. Nothing here reads a file.

use super::shell::Command;
use crate::clients::shared::program::NAME;
use crate::model::pattern::{Action, WILDCARDS, glob, is_option};

/// Git's own options that take the next word as their value. It has no others.
const GIT_VALUES: [&str; 6] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

/// Options that take no value in nearly any program. Any other may or may not.
const SWITCHES: [&str; 9] =
    ["-q", "--quiet", "--silent", "--verbose", "-y", "--yes", "-g", "--global", "--force"];

/// `-rf` is two options, but `-delete` is one.
const MOST_LETTERS: usize = 4;

pub fn runs(action: &Action, command: &Command) -> bool {
    let Action::Run { program, arguments, options } = action else { return false };
    // `uv run pytest` obeys "never bare `pytest`", but `npx prisma migrate` still migrates.
    let is_bare = arguments.is_empty() && options.is_empty();
    if *program != command.program || program == NAME || is_bare && command.is_through_runner {
        return false;
    }
    let given = || command.words.iter().take_while(|word| *word != "--").filter(|w| is_option(w));
    options.iter().all(|option| has_option(given, option)) && starts_with(command, arguments)
}

/// `path` is from the worktree's root. A glob that names a folder covers all that is in it.
pub fn edits(action: &Action, path: &str) -> bool {
    let Action::Edit { glob: text } = action else { return false };
    let mut with_folders = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
    glob(text).is_ok_and(|glob| with_folders.any(|name| glob.is_match(name)))
}

/// Whether a word or a branch's name is the one wanted, which may be a glob.
pub fn fits(wanted: &str) -> impl Fn(&str) -> bool {
    let as_glob = wanted.contains(WILDCARDS).then(|| globset::Glob::new(wanted).ok()).flatten();
    let as_glob = as_glob.map(|glob| glob.compile_matcher());
    move |word| {
        plain(word) == plain(wanted) || as_glob.as_ref().is_some_and(|glob| glob.is_match(word))
    }
}

/// `./build/` and `build` are one folder.
fn plain(word: &str) -> &str {
    let name = word.strip_prefix("./").unwrap_or(word).trim_end_matches('/');
    if name.is_empty() { word.get(..1).unwrap_or(word) } else { name }
}

/// What a command leaves checked out.
#[derive(Clone, Copy)]
pub enum Checkout<'a> {
    Branch(&'a str),
    /// Something that the line does not name, such as a pull request's branch or a new worktree's.
    Unknown,
}

/// Returns None if the command leaves the branch as it is. `is_file` tells `git checkout Makefile`
/// from `git checkout main`.
pub fn switches_to(command: &Command, is_file: impl Fn(&str) -> bool) -> Option<Checkout<'_>> {
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    let (is_checkout, rest) = match (command.program.as_str(), &words[..]) {
        ("git", [verb @ ("switch" | "checkout"), rest @ ..]) => (*verb == "checkout", rest),
        ("git", ["init" | "clone", ..] | ["worktree", "add", ..])
        | ("gh", ["pr", "checkout", ..]) => return Some(Checkout::Unknown),
        _ => return None,
    };
    let creates = |option: &str| {
        matches!(option, "--create" | "--force-create" | "--orphan")
            || letters(option).is_some_and(|letters| letters.ends_with(['b', 'B', 'c', 'C']))
    };
    if let Some(pair) = rest.windows(2).find(|pair| creates(pair[0])) {
        return Some(Checkout::Branch(pair[1]));
    }
    // A file that is being restored may be missing, but then its extension gives it away.
    let has_extension = |name: &str| {
        name.rsplit_once('.')
            .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && end != "x")
    };
    match Vec::from_iter(rest.iter().copied().filter(|word| !is_option(word)))[..] {
        [name] if is_checkout && (is_file(name) || has_extension(name)) => None,
        ["-"] => Some(Checkout::Unknown),
        [name] => Some(Checkout::Branch(name)),
        _ => None,
    }
}

fn has_option<'a, I: Iterator<Item = &'a String>>(given: impl Fn() -> I, wanted: &str) -> bool {
    let is_wanted = fits(wanted);
    let name = |word: &'a String| word.split('=').next().unwrap_or(word);
    let has_letter =
        |letter| given().filter_map(|word| letters(word)).any(|all| all.contains(letter));
    given().any(|word| is_wanted(word) || is_wanted(name(word)))
        || letters(wanted).is_some_and(|wanted| wanted.chars().all(has_letter))
}

/// The one-letter options in a word such as `-rf`.
fn letters(word: &str) -> Option<&str> {
    let are_letters = |rest: &&str| rest.bytes().all(|byte| byte.is_ascii_alphabetic());
    word.strip_prefix('-').filter(are_letters).filter(|rest| rest.len() <= MOST_LETTERS)
}

/// Whether its first arguments are those wanted, once options and their values are skipped. Only
/// the program knows which options take a value, so both readings are followed.
fn starts_with(command: &Command, wanted: &[String]) -> bool {
    let wanted: Vec<_> = wanted.iter().map(|word| fits(word)).collect();
    // For each way of parsing the words so far, how many of the wanted arguments have matched.
    let (mut readings, mut option) = (vec![0], None::<&str>);
    for word in &command.words {
        if readings.contains(&wanted.len()) {
            break;
        }
        let advanced = |word: &str| {
            Vec::from_iter(readings.iter().filter(|&&met| wanted[met](word)).map(|met| met + 1))
        };
        let is_gits_own = command.program == "git" && readings == [0];
        let (may_be_value, may_be_argument) = match option.take() {
            Some(name) if is_gits_own => (GIT_VALUES.contains(&name), !GIT_VALUES.contains(&name)),
            Some(name) => (!SWITCHES.contains(&name) && !name.starts_with("--no-"), true),
            None => (false, true),
        };
        let mut next = match word.split_once('=') {
            Some((_, value)) if is_option(word) => [advanced(value), readings].concat(),
            // `cargo +nightly test`
            None if word == "--" || word.starts_with('+') && readings == [0] => readings,
            None if is_option(word) => {
                option = Some(word);
                readings
            }
            _ if !may_be_argument => readings,
            _ if may_be_value => [advanced(word), readings].concat(),
            _ => advanced(word),
        };
        next.sort_unstable();
        next.dedup();
        readings = next;
    }
    readings.contains(&wanted.len())
}
