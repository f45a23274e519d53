//! Claude Code's settings: our hooks, and the rules that let the skills run unasked.

use std::collections::BTreeSet;

use super::ClaudeCode;
use crate::clients::shared::program::{NAME, quoted};
use crate::clients::shared::settings::{EVENTS, Settings};
use crate::clients::shared::skills::{SKILLS, Skill};
use crate::clients::shared::{Check, Installation, Place, Program, SettingsFile, Setup, edited};
use crate::error::Result;

const FILE: &str = "settings.json";

impl Setup for ClaudeCode {
    fn files(&self) -> &'static [SettingsFile] {
        &[SettingsFile { name: FILE, holds: ["permissions", "hooks and permissions"], fill, strip }]
    }

    fn events(&self) -> &'static [&'static str] {
        &EVENTS
    }

    fn check_hooks(&self, place: &Place, program: &Program) -> Result<Option<Check>> {
        Ok(settings(place)?.check_hooks(place, FILE, program))
    }

    fn check_access(&self, place: &Place, program: &Program) -> Result<Vec<Check>> {
        let (name, allowed) = (place.label("permissions"), settings(place)?.allowed());
        Ok(vec![match permissions(place, program).iter().find(|rule| !allowed.contains(rule)) {
            Some(rule) => Check::warning(
                name,
                format!("{rule} is not allowed, so it will ask"),
                place.reinstall(),
            ),
            None => Check::ok(name, "the skills run without asking"),
        }])
    }

    fn runs_hook(&self, place: &Place, event: &str, program: &Program) -> bool {
        settings(place).is_ok_and(|settings| settings.runs_hook(event, program))
    }

    fn has_plugin(&self, place: &Place) -> bool {
        let plugins = settings(place).ok().and_then(|settings| settings.get("enabledPlugins"));
        plugins.is_some_and(|plugins| plugins["ledger@session-ledger"] == true)
    }

    fn how_to_wake_hooks(&self) -> &'static str {
        "start Claude Code, trust this folder, and see whether /hooks lists them"
    }

    fn next_step(&self, with_hooks: bool) -> String {
        match with_hooks {
            true => "Next, start a new Claude Code session.",
            false => "Next, in a new Claude Code session: type /save-before-compact before you compact or stop.",
        }
            .to_owned()
    }
}

fn settings(place: &Place) -> Result<Settings> {
    place.parsed(FILE, Settings::parse)
}

fn fill(text: &str, installation: &mut Installation) -> Result<String> {
    edited(text, Settings::parse, |settings| {
        settings.install_hooks(installation)?;
        let needed = permissions(&installation.place, installation.program);
        let outdated = installation.rules.extract_if(.., |rule| !needed.contains(rule));
        outdated.for_each(|rule| settings.revoke(&rule));
        let allowed = settings.allowed();
        for rule in needed.into_iter().filter(|rule| !allowed.contains(rule)) {
            settings.allow(&rule)?;
            installation.rules.insert(rule);
        }
        Ok(())
    })
}

fn strip(text: &str, installation: &Installation) -> Result<String> {
    edited(text, Settings::parse, |settings| {
        settings.remove_hooks(installation.program);
        installation.rules.iter().for_each(|rule| settings.revoke(rule));
        Ok(())
    })
}

/// Claude Code's rules for running the skills without a prompt. A skill's own `allowed-tools`
/// lasts for one turn only, and makes the client ask before the model may start that skill.
fn permissions(place: &Place, program: &Program) -> BTreeSet<String> {
    let word = quoted(&place.program(program));
    let commands = SKILLS.iter().flat_map(Skill::commands);
    let commands =
        commands.flat_map(|command| [NAME, &word].map(|word| format!("Bash({word} {command})")));
    commands.chain(SKILLS.iter().map(|skill| format!("Skill({})", skill.name))).collect()
}
