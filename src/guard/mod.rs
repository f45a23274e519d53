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
use crate::store::{self, SieveEntry};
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

/// The patterns that match a call, in the project's ledger and in the global one. Finding them
/// opens neither.
pub struct Suspects {
    own: Vec<SieveEntry>,
    global: Vec<SieveEntry>,
}

impl Suspects {
    /// `folder` is where the agent is.
    pub fn of(project: &Project, call: &ToolCall, folder: &Path) -> Self {
        // A shell line is parsed once, and only if some pattern's words are in it.
        let (outline, commands) = (call.outline(), OnceCell::new());
        let fits = |SieveEntry { pattern, scope, .. }: &SieveEntry| {
            let Ok(pattern) = pattern.parse::<Pattern>() else { return false };
            let guard = Guard { pattern: &pattern, scope, project };
            match call {
                ToolCall::Shell(line) => {
                    guard.covers_commands(commands.get_or_init(|| shell::commands(line)), folder)
                }
                ToolCall::Edit(paths) => paths.iter().any(|path| guard.covers_edit(path)),
            }
        };
        let within = |dir: &Path| store::sift(dir, &outline).into_iter().filter(fits).collect();
        Self {
            own: within(&project.ledger_dir),
            global: homes::global_ledger().as_deref().map(within).unwrap_or_default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.global.is_empty()
    }

    /// Their rules that hold here and guard the call, the strongest first.
    pub fn matches(&self, workspace: &Workspace) -> Result<Vec<Match>> {
        let (here, mut all) = (Here::of(workspace), Vec::new());
        if !self.global.is_empty() {
            let global = here.find_global(|global| {
                let found = in_force(global, &self.global)?.into_iter();
                Ok(found.map(|found| (found.rule.clone(), found)).collect())
            });
            all.extend(global.into_iter().map(|(rule, found)| Match { rule, ..found }));
        }
        for found in in_force(workspace, &self.own)? {
            all.push(Match { rule: here.judge(found.rule)?, ..found });
        }
        all.sort_by_key(|found| Reverse(found.strength));
        // A rule that was made global may be the project's too, and several patterns may match.
        let mut seen = HashSet::new();
        all.retain(|found| found.rule.standing.applies() && seen.insert(found.rule.id));
        Ok(all)
    }
}

/// The suspects that their rules still have, whether or not those rules hold here.
fn in_force(source: &Workspace, suspects: &[SieveEntry]) -> Result<Vec<Match>> {
    let mut found = Vec::new();
    for SieveEntry { rule, pattern, .. } in suspects {
        let (guards, rule) = (guards::of(source, *rule)?, source.ledger.item(*rule)?);
        if let Some(rule) = rule.filter(|rule| rule.kind.is_rule())
            && let Some((_, strength)) = guards.in_force().find(|(text, _)| *text == pattern)
        {
            let dir = source.project.ledger_dir.clone();
            found.push(Match { rule, pattern: pattern.clone(), strength, dir });
        }
    }
    Ok(found)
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
