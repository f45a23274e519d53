//! Guards: the rules that stand in the way of a tool call.

pub mod counts;
pub mod matcher;
pub mod shell;
pub mod wording;

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::items::guards;
use crate::model::{Item, Pattern, Strength, ToolCall};
use crate::project::Project;
use crate::standing::Here;
use crate::workspace::Workspace;
use shell::Command;

/// A rule, with the strongest of its guards that matches a call.
pub struct Match {
    pub rule: Item,
    pub pattern: String,
    pub strength: Strength,
    /// The folder of the ledger that holds the rule.
    pub dir: PathBuf,
}

/// The rules that hold here and guard the call. `folder` is where the agent is.
pub fn matches(workspace: &Workspace, call: &ToolCall, folder: &Path) -> Result<Vec<Match>> {
    let (project, outline) = (&workspace.project, call.outline());
    let commands = LazyCell::new(|| match call {
        ToolCall::Shell(line) => shell::commands(line),
        ToolCall::Edit(_) => Vec::new(),
    });
    // Each rule of a ledger with its strongest guard that matches, whether or not it holds here.
    let matching_in = |source: &Workspace| {
        let mut found = Vec::new();
        for rule in source.ledger.guarded_rules()?.into_iter().filter(|rule| rule.kind.is_rule()) {
            let is_match = |text: &String| {
                let Ok(pattern) = text.parse::<Pattern>() else { return false };
                let guard = Guard { pattern: &pattern, scope: &rule.scope, project };
                pattern.action.signs().iter().all(|sign| outline.contains(sign))
                    && match call {
                        ToolCall::Shell(_) => guard.covers_commands(&commands, folder),
                        ToolCall::Edit(paths) => paths.iter().any(|path| guard.covers_edit(path)),
                    }
            };
            let patterns = rule.details.ask.iter().chain(&rule.details.before);
            let matching: Vec<_> = patterns.filter(|text| is_match(text)).collect();
            if matching.is_empty() {
                continue;
            }
            let guards = guards::of(source, rule.id)?;
            if let Some((pattern, strength)) =
                guards.in_force().find(|(text, _)| matching.contains(text))
            {
                found.push((rule, (pattern.clone(), strength, source.project.ledger_dir.clone())));
            }
        }
        Ok(found)
    };
    let here = Here::of(workspace);
    let mut found = here.find_global(matching_in);
    for (rule, guard) in matching_in(workspace)? {
        found.push((here.judge(rule)?, guard));
    }
    found.retain(|(rule, _)| rule.standing.applies());
    // A rule that was made global may be the project's too.
    found.sort_by_key(|(_, (_, strength, _))| Reverse(*strength));
    let mut seen = HashSet::new();
    found.retain(|(rule, _)| seen.insert(rule.id));
    let as_match = |(rule, (pattern, strength, dir))| Match { rule, pattern, strength, dir };
    Ok(found.into_iter().map(as_match).collect())
}

/// A pattern, in the place where its rule applies.
struct Guard<'a> {
    pattern: &'a Pattern,
    scope: &'a str,
    project: &'a Project,
}

impl Guard<'_> {
    fn covers_commands(&self, commands: &[Command], start: &Path) -> bool {
        let mut switched_to = None;
        commands.iter().any(|command| {
            let is_covered = matcher::runs(&self.pattern.action, command) && {
                let folder = folder_of(command, start);
                // The line may have gone to another worktree, which has a branch of its own.
                let checked_out =
                    || Project::discover(&folder).as_ref().unwrap_or(self.project).branch();
                self.reaches(command, &folder)
                    && self.is_on(|| switched_to.map(str::to_owned).or_else(checked_out))
            };
            switched_to = matcher::switches_to(command).or(switched_to);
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

    /// The rest of a stored path that lies in the rule's scope, and so in the worktree.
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
    let mut folder = start.join(&command.folder);
    if let ("git", [option, chosen, ..]) = (command.program.as_str(), &command.words[..])
        && option == "-C"
    {
        folder.push(chosen);
    }
    folder
}
