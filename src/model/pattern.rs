//! The patterns by which a rule names the calls that it guards.

use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

use super::limits;
use crate::text::{clip, length};

pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

const RUN: &str = "run:";
const EDIT: &str = "edit:";

/// What an agent is about to do.
#[derive(Debug, Clone, PartialEq)]
pub enum ToolCall {
    Shell(String),
    /// The files that a file tool writes.
    Edit(Vec<String>),
}

impl ToolCall {
    /// The call's words between slashes, as in `run:/git/push/`. It holds the
    /// [`signs`](Action::signs) of every action that matches the call.
    pub fn outline(&self) -> String {
        let (sort, text) = match self {
            // `\n` ends a line for `printf`, but `\npm` runs `npm`.
            Self::Shell(line) if line.contains("\\n") => {
                (RUN, format!("{line} {}", line.replace("\\n", " ")).replace("\\\n", ""))
            }
            Self::Shell(line) => (RUN, line.replace("\\\n", "")),
            Self::Edit(paths) => (EDIT, paths.join(" ")),
        };
        format!("{sort}/{}/", unquoted(&text).replace(|c: char| !c.is_alphanumeric(), "/"))
    }
}

/// `git push --force`, `edit generated/**` or `git commit on main`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    pub action: Action,
    /// The branch that must be checked out, as a glob.
    pub branch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// A program by its name, its first arguments in order, and options that may stand anywhere.
    Run { program: String, arguments: Vec<String>, options: Vec<String> },
    /// A file tool's write, by a glob from the worktree's root.
    Edit { glob: String },
}

impl Pattern {
    pub const EXAMPLES: &str = "`git push`, `edit generated/**` or `git commit on main`";

    fn read(typed: &str) -> Result<Self, String> {
        if length(typed) > limits::PATTERN_CHARS {
            return Err(format!("is over the limit of {} characters", limits::PATTERN_CHARS));
        }
        if typed.contains(['\n', '|', '&', ';', '<', '>', '(', ')', '`']) || typed.contains(", ") {
            return Err("is not one plain command; give each its own pattern".to_owned());
        }
        // A backslash is a Windows path's separator here, never an escape.
        let mut words = shlex::split(&typed.replace('\\', "/")).ok_or("has an unclosed quote")?;
        let (branch, words_taken) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [.., "on", "the", name, "branch"] => (Some(checked_glob(name)?), 4),
            [.., "on", name, "branch"] | [.., "on", "branch", name] => {
                (Some(checked_glob(name)?), 3)
            }
            [.., "on", name] => (Some(checked_glob(name)?), 2),
            _ => (None, 0),
        };
        words.truncate(words.len() - words_taken);
        let action = match words.split_first() {
            Some((verb, paths)) if verb.eq_ignore_ascii_case("edit") => {
                Action::edit(paths, branch.is_some())?
            }
            Some((program, rest)) => Action::run(program, rest)?,
            None => return Err("names no command".to_owned()),
        };
        Ok(Self { action, branch })
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        Self::read(typed).map_err(|fault| {
            format!("the pattern `{}` {fault}. Examples: {}", clip(typed, 60), Self::EXAMPLES)
        })
    }
}

impl Action {
    /// The words that a call cannot match without, for a test that needs no parser.
    pub fn signs(&self) -> Vec<String> {
        let (sort, words) = match self {
            Self::Edit { glob } => (EDIT, vec![glob]),
            // The letters of short options can come in any order.
            Self::Run { program, arguments, options } => {
                let long = options.iter().filter(|option| option.starts_with("--"));
                (RUN, [program].into_iter().chain(arguments).chain(long).collect())
            }
        };
        let mut signs = vec![sort.to_owned()];
        for word in words {
            // Nothing is certain beside a wildcard, nor once a set or a choice has opened.
            let word = unquoted(word.split_inclusive(['[', '{']).next().unwrap_or_default());
            let parts = word.split(|c: char| !c.is_alphanumeric() && !WILDCARDS.contains(&c));
            let certain = parts.filter(|part| !part.is_empty() && !part.contains(WILDCARDS));
            signs.extend(certain.map(|part| format!("/{part}/")));
        }
        signs
    }

    fn run(program: &str, rest: &[String]) -> Result<Self, String> {
        let program = program_name(program);
        // `.env.*` and `*.*.js` are globs, but `push.*--force` would never match.
        let is_regex = |word: &String| {
            let mut following = word.split(".*").skip(1);
            following.any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '-'))
        };
        if rest.iter().chain([&program]).any(is_regex) {
            return Err("looks like a regular expression".to_owned());
        }
        if program.contains(['*', '?']) {
            return Err("has a wildcard for its program, and could match every command".to_owned());
        }
        if !program.starts_with(char::is_alphanumeric) || program.contains(['=', ' ', '$']) {
            return Err("does not start with the name of a program".to_owned());
        }
        // The clients' own lists end a pattern with `*` or `:*`. Here that is always implied.
        let mut rest = rest.to_vec();
        if let Some(last) = rest.last_mut().filter(|last| *last == "*" || last.ends_with(":*")) {
            last.truncate(last.len().saturating_sub(":*".len()));
        }
        let words = rest.iter().filter(|word| !word.is_empty()).map(|word| checked_glob(word));
        let words: Vec<_> = words.collect::<Result<_, _>>()?;
        let (options, arguments) = words.into_iter().partition(|word| is_option(word));
        Ok(Self::Run { program, arguments, options })
    }

    fn edit(paths: &[String], is_for_a_branch: bool) -> Result<Self, String> {
        let [path] = paths else { return Err("needs one path or glob after `edit`".to_owned()) };
        let path = path.trim_start_matches("./").trim_matches('/');
        if path.starts_with('~') || path.split('/').any(|part| part == "..") {
            return Err("leaves the worktree, from whose root its glob starts".to_owned());
        }
        if path.chars().all(|c| "*/.".contains(c)) && !path.split('/').any(|part| part == ".*") {
            return match is_for_a_branch {
                true => Ok(Self::Edit { glob: "**".to_owned() }),
                false => Err("would match every edit".to_owned()),
            };
        }
        // As in .gitignore, `*.lock` is meant for every folder.
        let anywhere = if path.starts_with('*') && !path.contains('/') { "**/" } else { "" };
        Ok(Self::Edit { glob: checked_glob(&format!("{anywhere}{path}"))? })
    }
}

/// `git`, for `/usr/bin/git` or `Git.exe`.
pub fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.strip_suffix(".exe").or(name.strip_suffix(".cmd")).unwrap_or(&name).to_owned()
}

pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word != "--"
}

/// A glob in which only `**` crosses a `/`.
pub fn glob(text: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(text).literal_separator(true).build()?.compile_matcher())
}

fn unquoted(text: &str) -> String {
    text.replace(['"', '\''], "").to_lowercase()
}

fn checked_glob(text: &str) -> Result<String, String> {
    let fault = |error: globset::Error| format!("is not a valid glob: {}", error.kind());
    GlobBuilder::new(text).build().map(|_| text.to_owned()).map_err(fault)
}
