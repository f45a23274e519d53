//! What a client adds to `install`, `uninstall` and `doctor`.

use std::collections::BTreeSet;

use super::skills::Skill;
use super::{Check, Place, Program};
use crate::error::Result;
use crate::text::without_bom;

pub trait Setup {
    /// The files that get entries of ours, the one with the hooks first.
    fn files(&self) -> &'static [SettingsFile] {
        &[]
    }

    /// The events under which the first of those files gets our hook.
    fn events(&self) -> &'static [&'static str] {
        &[]
    }

    /// Where its hooks are, if they are in a file of their own.
    fn hooks_file(&self) -> Option<&'static HooksFile> {
        None
    }

    /// A skill as it is written for this client.
    fn skill_text(&self, skill: &Skill, place: &Place, program: &Program) -> String {
        skill.text_for(place, program)
    }

    /// Whether our hooks here would run. None if there are none.
    fn check_hooks(&self, place: &Place, program: &Program) -> Result<Option<Check>> {
        self.hooks_file().map_or(Ok(None), |file| file.check(place, program))
    }

    /// Whatever else the skills need here.
    fn check_access(&self, _place: &Place, _program: &Program) -> Result<Vec<Check>> {
        Ok(Vec::new())
    }

    /// Whether a hook here starts this program for the event of that name.
    fn runs_hook(&self, place: &Place, _event: &str, program: &Program) -> bool {
        self.hooks_file().is_some_and(|file| file.starts(place, program))
    }

    /// How to fix it, if the hooks installed here would not check guarded calls.
    fn how_to_start_guards(&self, place: &Place, program: &Program) -> Option<String> {
        let has_check = match self.hooks_file() {
            Some(file) => file.read(place).is_ok_and(|text| text.contains(file.guard_event)),
            None => self.runs_hook(place, "PreToolUse", program) || self.has_plugin(place),
        };
        (!has_check).then(|| place.reinstall())
    }

    fn has_plugin(&self, _place: &Place) -> bool {
        false
    }

    /// What to try when the hooks look right but have never run.
    fn how_to_wake_hooks(&self) -> &'static str;

    /// What the person should do once it is installed.
    fn next_step(&self, with_hooks: bool) -> String;
}

/// A file in the client's folder that is mostly the person's.
pub struct SettingsFile {
    pub name: &'static str,
    /// What of ours it holds, in a few words: without hooks, and with them.
    pub holds: [&'static str; 2],
    /// Gives the text with our entries.
    pub fill: fn(&str, &mut Installation) -> Result<String>,
    /// Gives the text without them.
    pub strip: fn(&str, &Installation) -> Result<String>,
}

/// A file that is wholly ours, for a client that loads all that it finds in a folder.
pub struct HooksFile {
    pub name: &'static str,
    /// What the client calls it.
    pub holds: &'static str,
    /// The client's name for the event before a tool call.
    pub guard_event: &'static str,
    pub text: fn(&Place, &Program) -> String,
    /// The first word of the command in such a text.
    pub program: fn(&str) -> Option<String>,
}

impl HooksFile {
    fn read(&self, place: &Place) -> Result<String> {
        place.parsed(self.name, |text| Ok(without_bom(text).replace("\r\n", "\n")))
    }

    fn starts(&self, place: &Place, program: &Program) -> bool {
        let word = self.read(place).ok().and_then(|text| (self.program)(&text));
        word.is_some_and(|word| program.is_started_by(&word))
    }

    fn check(&self, place: &Place, program: &Program) -> Result<Option<Check>> {
        let (text, file) = (self.read(place)?, place.shown(self.name));
        Ok(Some(match (self.program)(&text) {
            _ if text.is_empty() => return Ok(None),
            None => place.broken(self.holds, format!("{file} does not call this program")),
            Some(word) if !program.is_started_by(&word) => {
                place.broken(self.holds, format!("{file} calls {word}, which is not this program"))
            }
            Some(_) if !text.contains(self.guard_event) => Check::warning(
                place.label(self.holds),
                format!("{file} lacks {}, so guards are not active", self.guard_event),
                place.reinstall(),
            ),
            Some(_) if text != (self.text)(place, program) => Check::warning(
                place.label(self.holds),
                format!("{file} was edited, or written for another release or another PATH"),
                place.reinstall(),
            ),
            Some(_) => Check::ok(place.label(self.holds), file),
        }))
    }
}

pub struct Installation<'a> {
    pub place: Place,
    pub program: &'a Program,
    pub with_hooks: bool,
    /// The permission rules that were not there before us.
    pub rules: BTreeSet<String>,
}

/// Parses, changes and prints a file. If nothing changed, the text is returned as it came.
pub fn edited<T: ToString>(
    text: &str,
    parse: fn(&str) -> Result<T>,
    change: impl FnOnce(&mut T) -> Result<()>,
) -> Result<String> {
    let body = without_bom(text);
    let mut document = parse(body)?;
    let before = document.to_string();
    change(&mut document)?;
    let after = document.to_string();
    Ok(if after == before {
        text.to_owned()
    } else {
        format!("{}{after}", &text[..text.len() - body.len()])
    })
}
