//! Guards: patterns on a rule that stop a matching tool call.

pub mod counts;
pub mod matcher;
pub mod shell;
pub mod wording;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::items::guards;
use crate::model::{Item, Pattern, Strength, ToolCall};
use crate::project::{Project, homes};
use crate::standing::Here;
use crate::workspace::Workspace;
use matcher::Checkout;
use shell::Command;

/// A rule, with the strongest of its guards that matches a call.
pub struct Match {
    pub rule: Item,
    pub pattern: String,
    pub strength: Strength,
    /// The folder of the ledger that holds the rule.
    pub dir: PathBuf,
}

/// The rules that hold here and guard the call, the strongest first. `folder` is where the agent is.
pub fn matches(workspace: &Workspace, call: &ToolCall, folder: &Path) -> Result<Vec<Match>> {
    let (project, here) = (&workspace.project, Here::of(workspace));
    let attempt =
        Attempt { call, outline: call.outline(), commands: OnceCell::new(), folder, project };
    let with_rules = |global: &Workspace| {
        Ok(Vec::from_iter(
            attempt.matches_in(global)?.into_iter().map(|found| (found.rule.clone(), found)),
        ))
    };
    let global = here.find_global(with_rules).into_iter();
    let mut all = Vec::from_iter(global.map(|(rule, found)| Match { rule, ..found }));
    for found in attempt.matches_in(workspace)? {
        all.push(Match { rule: here.judge(found.rule)?, ..found });
    }
    all.sort_by_key(|found| Reverse(found.strength));
    // A rule that was made global may be the project's too.
    let mut seen = HashSet::new();
    all.retain(|found| found.rule.standing.applies() && seen.insert(found.rule.id));
    Ok(all)
}

/// A tool call, and the folder that it is made in.
struct Attempt<'a> {
    call: &'a ToolCall,
    outline: String,
    /// A shell line is parsed once, and only if some pattern's words are in it.
    commands: OnceCell<Vec<Command>>,
    folder: &'a Path,
    project: &'a Project,
}

impl Attempt<'_> {
    /// The matches among one ledger's rules, whether or not those rules hold here.
    fn matches_in(&self, source: &Workspace) -> Result<Vec<Match>> {
        let mut found = Vec::new();
        for rule in source.ledger.guarded_rules()?.into_iter().filter(|rule| rule.kind.is_rule()) {
            let patterns = rule.details.ask.iter().chain(&rule.details.before);
            let matching: Vec<_> = patterns.filter(|text| self.fits(text, &rule.scope)).collect();
            if matching.is_empty() {
                continue;
            }
            let guards = guards::of(source, rule.id)?;
            let strongest = guards.in_force().find(|(text, _)| matching.contains(text));
            if let Some((pattern, strength)) = strongest {
                let dir = source.project.ledger_dir.clone();
                found.push(Match { rule, pattern: pattern.clone(), strength, dir });
            }
        }
        Ok(found)
    }

    fn fits(&self, pattern: &str, scope: &str) -> bool {
        let Ok(pattern) = pattern.parse::<Pattern>() else { return false };
        let guard = Guard { pattern: &pattern, scope, project: self.project };
        pattern.action.signs().iter().all(|sign| self.outline.contains(sign))
            && match self.call {
                ToolCall::Shell(line) => guard.covers_commands(
                    self.commands.get_or_init(|| shell::commands(line)),
                    self.folder,
                ),
                ToolCall::Edit(paths) => paths.iter().any(|path| guard.covers_edit(path)),
            }
    }
}

/// A pattern, and the scope of its rule.
struct Guard<'a> {
    pattern: &'a Pattern,
    scope: &'a str,
    project: &'a Project,
}

impl Guard<'_> {
    fn covers_commands(&self, commands: &[Command], start: &Path) -> bool {
        let mut switched_to = None::<Checkout>;
        commands.iter().any(|command| {
            let folder = folder_of(command, start);
            let branch = || match switched_to {
                Some(Checkout::Branch(name)) => Some(name.to_owned()),
                Some(Checkout::Unknown) => None,
                // The line may have gone to another worktree, which has a branch of its own.
                None => Project::discover(&folder).as_ref().unwrap_or(self.project).branch(),
            };
            let is_covered = matcher::runs(&self.pattern.action, command)
                && self.reaches(command, &folder)
                && self.is_on(branch);
            let is_file = |name: &str| folder.join(name).exists();
            switched_to = matcher::switches_to(command, is_file).or(switched_to);
            is_covered
        })
    }

    /// A scoped rule's glob may start from the root or from its scope.
    fn covers_edit(&self, path: &str) -> bool {
        let is_named =
            |inner| [path, inner].iter().any(|path| matcher::edits(&self.pattern.action, path));
        self.in_scope(path).is_some_and(is_named) && self.is_on(|| self.project.branch())
    }

    /// Whether the command runs in the rule's scope, or names something there.
    fn reaches(&self, command: &Command, folder: &Path) -> bool {
        let named =
            command.words.iter().map(|word| folder.join(word.rsplit('=').next().unwrap_or(word)));
        let mut places = [folder.to_owned()].into_iter().chain(named);
        self.scope.is_empty()
            || places.any(|place| {
                self.in_scope(&self.project.relative(&place.to_string_lossy())).is_some()
            })
    }

    /// The path relative to the rule's scope. None if it is outside the scope or the worktree.
    fn in_scope<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_outside = Path::new(path).has_root() || path.starts_with("../");
        Path::new(path).strip_prefix(self.scope).ok().filter(|_| !is_outside)?.to_str()
    }

    fn is_on(&self, branch: impl FnOnce() -> Option<String>) -> bool {
        let Some(wanted) = &self.pattern.branch else { return true };
        branch().is_some_and(|name| matcher::fits(wanted)(&name))
    }
}

fn folder_of(command: &Command, start: &Path) -> PathBuf {
    let mut folder = command.folder.clone();
    if let ("git", [option, chosen, ..]) = (command.program.as_str(), &command.words[..])
        && option == "-C"
    {
        folder.push(chosen);
    }
    let step = |folder: PathBuf, part: &OsStr| match part.to_str() {
        Some("~" | "$HOME") => homes::home().unwrap_or(folder),
        _ => folder.join(part),
    };
    folder.iter().fold(start.to_owned(), step)
}
