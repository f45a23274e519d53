//! Edits a client's JSON settings, keeping every byte that is not ours. Both clients list hooks
//! in one shape; Claude Code's file also holds permission rules.

use std::fmt::{self, Display};

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use super::Installation;
use super::program::Program;
use super::{Check, Place};
use crate::error::{Error, Result};

/// The events that Claude Code and Codex both have, and last one of Claude Code's own.
pub const EVENTS: [&str; 11] = [
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
    "PreToolUse",
    "PostToolUseFailure",
];

/// The tools that run commands or write files. In Codex, `Edit` also means `apply_patch`.
pub const GUARDED_TOOLS: &str = "Bash|PowerShell|Edit|MultiEdit|NotebookEdit|Write";

/// The tools for which an event starts the hook, where that is not all of them.
fn matcher(event: &str) -> Option<&'static str> {
    match event {
        "PreToolUse" => Some(GUARDED_TOOLS),
        "PermissionRequest" => Some("Bash"),
        "PostToolUseFailure" => Some("Bash|PowerShell"),
        _ => None,
    }
}

/// The clients' own default is ten minutes. Codex allows the end of a session three seconds at most.
fn timeout_seconds(event: &str) -> u32 {
    if event == "SessionEnd" { 3 } else { 30 }
}

pub struct Settings {
    /// Its nodes hold only weak links to their parents.
    document: CstRootNode,
    top: CstObject,
}

/// One of our entries under an event.
pub struct Hook {
    /// The first word of the command.
    pub program: String,
    /// The index of its group and its index there, under which Codex stores its approval.
    pub position: (usize, usize),
    entry: CstObject,
    group: CstNode,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        // Both clients ignore a file with a comment or a trailing comma, so it must be strict JSON.
        serde_json::from_str::<Value>(text).map_err(Error::input)?;
        let document = CstRootNode::parse(text, &ParseOptions::default()).map_err(Error::input)?;
        let top = document.object_value().ok_or_else(|| Error::input("it is not a JSON object"))?;
        Ok(Self { document, top })
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.top.get(key)?.to_serde_value()
    }

    pub fn hooks(&self, event: &str, program: &Program) -> Vec<Hook> {
        let mut ours = Vec::new();
        for (group_index, group) in elements(self.list("hooks", event)).into_iter().enumerate() {
            for (index, entry) in entries(&group).iter().enumerate() {
                if let Some(entry) = entry.as_object()
                    && let Some(command) =
                        entry.get("command").and_then(|command| string(&command.value()?))
                    && let Some([first, second, ..]) = shlex::split(&command).as_deref()
                    && program.is_meant_by(first)
                    && second == "hook"
                {
                    let (program, position) = (first.clone(), (group_index, index));
                    ours.push(Hook { program, position, entry, group: group.clone() });
                }
            }
        }
        ours
    }

    /// Leaves one hook of ours under each event. One that is there keeps its place, so that
    /// Codex's approval of it and of its neighbours holds.
    pub fn set_hooks(&self, events: &[&str], command: &str, program: &Program) -> Result<()> {
        for &event in events {
            let mut ours = self.hooks(event, program).into_iter();
            if let Some(old) = ours.next().and_then(|hook| hook.entry.get("command")) {
                if old.to_serde_value() != Some(command.into()) {
                    old.set_value(command.into());
                }
                ours.for_each(Hook::remove);
            } else {
                let timeout = timeout_seconds(event);
                let entry = json!({"type": "command", "command": command, "timeout": timeout});
                self.list_or_create("hooks", event)?.append(match matcher(event) {
                    Some(tools) => json!({"matcher": tools, "hooks": [entry]}),
                    None => json!({"hooks": [entry]}),
                });
            }
        }
        Ok(())
    }

    /// Our hook under each event that has one.
    pub fn all_hooks(&self, program: &Program) -> Vec<(&'static str, Hook)> {
        let ours = |event| Some((event, self.hooks(event, program).pop()?));
        EVENTS.into_iter().filter_map(ours).collect()
    }

    /// Sets our hooks, or for an installation without them takes them out.
    pub fn install_hooks(&self, installation: &Installation) -> Result<()> {
        let Installation { place, program, with_hooks, .. } = installation;
        if *with_hooks {
            return self.set_hooks(place.client.events(), &place.hook_command(program), program);
        }
        self.remove_hooks(program);
        Ok(())
    }

    pub fn runs_hook(&self, event: &str, program: &Program) -> bool {
        self.hooks(event, program).iter().any(|hook| program.is_started_by(&hook.program))
    }

    /// Whether the file of that name has all of our hooks. None if it has none.
    pub fn check_hooks(&self, place: &Place, name: &str, program: &Program) -> Option<Check> {
        let (hooks, file) = (self.all_hooks(program), place.shown(name));
        let lacks = |event: &&str| hooks.iter().all(|(has, _)| has != event);
        let missing: Vec<_> = place.client.events().iter().copied().filter(lacks).collect();
        let stranger = hooks.iter().find(|(_, hook)| !program.is_started_by(&hook.program));
        Some(if hooks.is_empty() {
            return None;
        } else if let Some((_, Hook { program, .. })) = stranger {
            place.broken("hooks", format!("{file} calls {program}, which is not this program"))
        } else if missing.iter().any(|event| matcher(event).is_none()) {
            place.broken("hooks", format!("{file} lacks {}", missing.join(", ")))
        } else if self.get("disableAllHooks") == Some(true.into()) {
            let mend = format!("remove \"disableAllHooks\" from {file}");
            Check::warning(place.label("hooks"), "all hooks are turned off", mend)
        } else if !missing.is_empty() {
            let loss =
                if missing.contains(&"PreToolUse") { ", so guards are not active" } else { "" };
            let detail = format!("{file} lacks {}{loss}", missing.join(", "));
            Check::warning(place.label("hooks"), detail, place.reinstall())
        } else {
            Check::ok(place.label("hooks"), file)
        })
    }

    pub fn remove_hooks(&self, program: &Program) {
        for event in EVENTS {
            let ours = self.hooks(event, program);
            if !ours.is_empty() {
                ours.into_iter().for_each(Hook::remove);
                self.prune("hooks", event);
            }
        }
    }

    pub fn allowed(&self) -> Vec<String> {
        elements(self.list("permissions", "allow")).iter().filter_map(string).collect()
    }

    pub fn allow(&self, rule: &str) -> Result<()> {
        let rules = self.list_or_create("permissions", "allow")?;
        if rules.elements().is_empty() {
            rules.ensure_multiline();
        }
        rules.append(CstInputValue::from(rule));
        Ok(())
    }

    pub fn revoke(&self, rule: &str) {
        let rules = elements(self.list("permissions", "allow"));
        if let Some(found) = rules.into_iter().rfind(|node| string(node).as_deref() == Some(rule)) {
            found.remove();
            self.prune("permissions", "allow");
        }
    }

    fn list(&self, section: &str, key: &str) -> Option<CstArray> {
        self.top.object_value(section)?.array_value(key)
    }

    fn list_or_create(&self, section: &str, key: &str) -> Result<CstArray> {
        let object = self.top.object_value_or_create(section);
        let object =
            object.ok_or_else(|| Error::input(format!("\"{section}\" is not an object")))?;
        object
            .array_value_or_create(key)
            .ok_or_else(|| Error::input(format!("\"{section}.{key}\" is not a list")))
    }

    /// Removes a list that we emptied, and its section if that was all it held.
    fn prune(&self, section: &str, key: &str) {
        let Some(object) = self.top.object_value(section) else { return };
        if elements(object.array_value(key)).is_empty() {
            let emptied = if object.properties().len() == 1 {
                self.top.get(section)
            } else {
                object.get(key)
            };
            emptied.into_iter().for_each(|property| property.remove());
        }
    }
}

impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.document.fmt(f)
    }
}

impl Hook {
    /// The group that holds it.
    pub fn group(&self) -> Value {
        self.group.to_serde_value().unwrap_or_default()
    }

    /// Sets a field of its entry, or removes it.
    pub fn set(&self, field: &str, text: Option<&str>) {
        match (self.entry.get(field), text) {
            (Some(old), Some(text)) if old.to_serde_value() == Some(text.into()) => {}
            (Some(old), Some(text)) => old.set_value(text.into()),
            (Some(old), None) => old.remove(),
            (None, Some(text)) => drop(self.entry.append(field, text.into())),
            (None, None) => {}
        }
    }

    fn remove(self) {
        if entries(&self.group).len() == 1 { self.group.remove() } else { self.entry.remove() }
    }
}

fn elements(list: Option<CstArray>) -> Vec<CstNode> {
    list.map(|list| list.elements()).unwrap_or_default()
}

fn entries(group: &CstNode) -> Vec<CstNode> {
    elements(group.as_object().and_then(|group| group.array_value("hooks")))
}

fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}
