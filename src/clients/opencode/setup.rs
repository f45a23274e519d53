//! OpenCode loads every file in its plugins folder, and runs commands unasked: no setting changes.

use std::path::PathBuf;

use super::database::Database;
use crate::clients::shared::skills::Skill;
use crate::clients::shared::{Check, HooksFile, Place, Program, Setup};
use crate::error::Result;
use crate::project::homes::abbreviated;

/// The line of `plugin.js` that is given the command.
const COMMAND: &str = "const COMMAND = ";

impl Setup for super::OpenCode {
    fn hooks_file(&self) -> Option<&'static HooksFile> {
        Some(&HooksFile {
            name: "plugins/ledger.js",
            holds: "plugin",
            guard_event: "execute.before",
            text,
            program,
        })
    }

    /// Version 1 would run an inline command outside the session. The skill then has the agent do it.
    fn skill_text(&self, skill: &Skill, place: &Place, program: &Program) -> String {
        let text = skill.text_for(place, program);
        text.split_inclusive("\n\n").filter(|paragraph| !paragraph.starts_with("!`")).collect()
    }

    fn check_access(&self, place: &Place, _program: &Program) -> Result<Vec<Check>> {
        let check = |path: PathBuf| match Database::at(&path).and_then(|it| it.top_sessions()) {
            Ok(_) => Check::ok(place.label("sessions"), abbreviated(&path)),
            Err(error) => Check::from_error(place.label("sessions"), error),
        };
        Ok(Database::paths().into_iter().map(check).collect())
    }

    fn how_to_wake_hooks(&self) -> &'static str {
        "restart OpenCode, and in version 2 its service; version 1 must be 1.18.29 or later"
    }

    fn next_step(&self, with_hooks: bool) -> String {
        if with_hooks {
            return "Next, restart OpenCode.".to_owned();
        }
        "Next, restart OpenCode: type @save-before-compact (in version 1, /save-before-compact) \
         before you compact or stop."
            .to_owned()
    }
}

fn text(place: &Place, program: &Program) -> String {
    let word = place.program(program);
    let command: Vec<_> = [word.as_str()].into_iter().chain(place.hook_arguments()).collect();
    let line = format!("{COMMAND}{};", serde_json::json!(command));
    include_str!("plugin.js").replacen(&format!("{COMMAND}[];"), &line, 1)
}

fn program(text: &str) -> Option<String> {
    let list = text.lines().find_map(|line| line.strip_prefix(COMMAND))?.strip_suffix(';')?;
    serde_json::from_str::<Vec<String>>(list).ok()?.into_iter().next()
}
