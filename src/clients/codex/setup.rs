//! Codex's settings: our hooks, which the person must approve, and our MCP server.

use super::Codex;
use super::approval::Approval;
use super::config::{self, CodexConfig};
use crate::clients::shared::program::quoted;
use crate::clients::shared::settings::{EVENTS, Settings};
use crate::clients::shared::{
    Check, Health, Installation, Place, Program, SettingsFile, Setup, edited,
};
use crate::error::Result;
use crate::text::without_bom;

const HOOKS: &str = "hooks.json";

const GUARD: &str = "PreToolUse";

const APPROVE: &str = "start Codex, type /hooks and approve ledger's hooks";

impl Setup for Codex {
    fn files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile { name: HOOKS, holds: ["hooks"; 2], fill: fill_hooks, strip: strip_hooks },
            SettingsFile {
                name: config::FILE,
                holds: ["MCP server"; 2],
                fill: fill_server,
                strip: strip_server,
            },
        ]
    }

    fn events(&self) -> &'static [&'static str] {
        &EVENTS[..EVENTS.len() - 1]
    }

    fn check_hooks(&self, place: &Place, program: &Program) -> Result<Option<Check>> {
        let settings = place.parsed(HOOKS, Settings::parse)?;
        Ok(match settings.check_hooks(place, HOOKS, program) {
            Some(check) if check.status == Health::Ok => {
                why_skipped(place, &settings, program)?.or(Some(check))
            }
            check => check,
        })
    }

    fn check_access(&self, place: &Place, program: &Program) -> Result<Vec<Check>> {
        const PART: &str = "MCP server";
        let file = place.shown(config::FILE);
        Ok(vec![match place.parsed(config::FILE, CodexConfig::parse)?.server(program) {
            Some(command) if program.is_started_by(command) => Check::ok(place.label(PART), file),
            Some(other) => {
                place.broken(PART, format!("{file} calls {other}, which is not this program"))
            }
            None => {
                place.broken(PART, format!("not in {file}, so a sandboxed agent cannot record"))
            }
        }])
    }

    fn runs_hook(&self, place: &Place, event: &str, program: &Program) -> bool {
        place.parsed(HOOKS, Settings::parse).is_ok_and(|hooks| hooks.runs_hook(event, program))
    }

    fn how_to_start_guards(&self, place: &Place, program: &Program) -> Option<String> {
        let settings = place.parsed(HOOKS, Settings::parse).ok()?;
        let Some(hook) = settings.hooks(GUARD, program).pop() else {
            return Some(format!("{}, then {APPROVE}", place.reinstall()));
        };
        let approval = Approval::of(&hook, GUARD, &place.folder.join(HOOKS), &users_config().ok()?);
        (approval != Approval::Given).then(|| APPROVE.to_owned())
    }

    fn how_to_wake_hooks(&self) -> &'static str {
        APPROVE
    }

    fn next_step(&self, with_hooks: bool) -> String {
        match with_hooks {
            true => format!("Next, {APPROVE}: until then it skips them in silence."),
            false => "Next, in a new Codex session: type $save-before-compact before you compact or stop.".to_owned(),
        }
    }
}

fn users_config() -> Result<CodexConfig> {
    Place::user(&Codex)?.parsed(config::FILE, CodexConfig::parse)
}

/// Why Codex would skip hooks that are all in place.
fn why_skipped(place: &Place, settings: &Settings, program: &Program) -> Result<Option<Check>> {
    let name = place.label("hooks");
    let config = users_config()?;
    if config.get(&["features", "hooks"]).and_then(|on| on.as_bool()) == Some(false) {
        let mend = "run `codex features enable hooks`";
        return Ok(Some(Check::warning(name, "all hooks are turned off", mend)));
    }
    let (file, hooks) = (place.folder.join(HOOKS), settings.all_hooks(program));
    let approvals: Vec<_> =
        hooks.iter().map(|(event, hook)| Approval::of(hook, event, &file, &config)).collect();
    let skipped = approvals.iter().filter(|approval| **approval != Approval::Given).count();
    let why = match approvals.contains(&Approval::Stale) {
        true => "are not approved as they now stand, so Codex skips them",
        false => "are not approved, so Codex has not run them",
    };
    let loss = Codex.how_to_start_guards(place, program).map_or("", |_| "; guards are not active");
    let fault = format!("{skipped} of {} {why}{loss}", hooks.len());
    Ok((skipped > 0).then(|| Check::warning(name, fault, APPROVE)))
}

fn fill_hooks(text: &str, installation: &mut Installation) -> Result<String> {
    // Codex ignores a hooks file that opens with a byte order mark.
    let text = if installation.with_hooks { without_bom(text) } else { text };
    edited(text, Settings::parse, |settings| {
        settings.install_hooks(installation)?;
        let Installation { place, program, .. } = installation;
        let command = for_powershell(place, program);
        for (_, hook) in settings.all_hooks(program) {
            hook.set("commandWindows", command.as_deref());
        }
        Ok(())
    })
}

/// On Windows, Codex runs hooks with PowerShell. There a quoted first word is only a string, and
/// `||` is an error before version 7. None where the usual command does as well.
fn for_powershell(place: &Place, program: &Program) -> Option<String> {
    let path = place.program(program);
    let call = format!("& '{}' hook", path.replace('\'', "''"));
    match place.project {
        Some(_) => Some(format!("try {{ {call} --via project }} catch {{}}; exit 0")),
        None => (quoted(&path) != path).then_some(call),
    }
}

fn strip_hooks(text: &str, installation: &Installation) -> Result<String> {
    edited(text, Settings::parse, |settings| {
        settings.remove_hooks(installation.program);
        Ok(())
    })
}

fn fill_server(
    text: &str,
    Installation { place, program, .. }: &mut Installation,
) -> Result<String> {
    edited(text, CodexConfig::parse, |config| config.set_server(&place.program(program), program))
}

fn strip_server(text: &str, installation: &Installation) -> Result<String> {
    edited(text, CodexConfig::parse, |config| {
        config.remove_server(installation.program);
        Ok(())
    })
}
