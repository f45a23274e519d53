//! Works out every change to a client's files before making any, so that a file that cannot be
//! read stops everything and a dry run shows exactly what a real one does.

use std::fs;
use std::path::{Path, PathBuf};

use super::codex_config::{self, CodexConfig};
use super::place::{BOM, Client, Place};
use super::program::Program;
use super::receipt::{self, Layout, Receipt, skill_hash};
use super::settings::Settings;
use super::skills::{self, SKILLS, Skill};
use crate::error::{Error, OnPath, Result};
use crate::project::disk;

/// One file's text before and after; none where there is no file.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// What of ours it holds, in a few words.
    pub holds: &'static str,
    /// Whether most of it is the person's.
    pub is_settings: bool,
}

pub struct Plan<'a> {
    pub place: Place,
    pub changes: Vec<Change>,
    program: &'a Program,
    receipt: Receipt,
    /// Ours to remove once they are empty.
    spent_folders: Vec<PathBuf>,
}

/// Takes our entries out of a file that is mostly the person's.
type Strip<'a> = fn(&Plan<'a>, &str) -> Result<String>;

impl<'a> Plan<'a> {
    pub fn install(place: Place, program: &'a Program, hooks: bool) -> Result<Self> {
        let mut plan = Self::new(place, program)?;
        let name = plan.place.settings_file();
        let holds =
            if !hooks && plan.has_hooks()? { "hooks removed" } else { plan.settings_hold(hooks) };
        plan.put_in(name, holds, Self::strip_settings, |plan, text| {
            plan.fill_settings(text, hooks)
        })?;
        if plan.place.client == Client::Codex {
            plan.put_in(codex_config::FILE, "MCP server", Self::strip_server, Self::fill_server)?;
        }
        SKILLS.iter().try_for_each(|skill| plan.put_skill(skill))?;
        plan.note_new_folders();
        // First, so that an install that is cut short can still be undone.
        let rest = std::mem::take(&mut plan.changes);
        plan.set(
            receipt::FILE,
            Some(serde_json::to_string_pretty(&plan.receipt)? + "\n"),
            RECEIPT,
        )?;
        plan.changes.extend(rest);
        Ok(plan)
    }

    pub fn uninstall(place: Place, program: &'a Program) -> Result<Self> {
        let mut plan = Self::new(place, program)?;
        let name = plan.place.settings_file();
        plan.push(name, plan.without_ours(name, Self::strip_settings)?, plan.settings_hold(true))?;
        if plan.place.client == Client::Codex {
            plan.push(
                codex_config::FILE,
                plan.without_ours(codex_config::FILE, Self::strip_server)?,
                "MCP server",
            )?;
        }
        SKILLS.iter().try_for_each(|skill| plan.remove_skill(skill))?;
        plan.set(receipt::FILE, None, RECEIPT)?;
        let ours = folders().filter(|name| plan.receipt.created.contains(name));
        plan.spent_folders = ours.map(|name| plan.place.folder.join(name)).collect();
        Ok(plan)
    }

    pub fn apply(&self) -> Result<()> {
        for Change { path, after, .. } in &self.changes {
            match after {
                Some(text) => disk::replace(path, text.as_bytes())?,
                None => fs::remove_file(path).on_path("remove", path)?,
            }
        }
        for folder in &self.spent_folders {
            // Fails, as it should, where someone has put a file of their own.
            fs::remove_dir(folder).ok();
        }
        Ok(())
    }

    fn new(place: Place, program: &'a Program) -> Result<Self> {
        let receipt = Receipt::read(&place)?;
        Ok(Self { place, changes: Vec::new(), program, receipt, spent_folders: Vec::new() })
    }

    fn settings_hold(&self, hooks: bool) -> &'static str {
        match (self.place.client, hooks) {
            (Client::Codex, _) => "hooks",
            (Client::ClaudeCode, true) => "hooks and permissions",
            (Client::ClaudeCode, false) => "permissions",
        }
    }

    fn has_hooks(&self) -> Result<bool> {
        let text = self.read(self.place.settings_file())?.unwrap_or_default();
        let settings = Settings::parse(text.trim_start_matches(BOM));
        Ok(settings.is_ok_and(|settings| settings.has_hooks(self.program)))
    }

    fn fill_settings(&mut self, text: &str, hooks: bool) -> Result<String> {
        // Codex ignores a hooks file that opens with a byte order mark.
        let text = if hooks && self.place.client == Client::Codex {
            text.trim_start_matches(BOM)
        } else {
            text
        };
        edited(text, Settings::parse, |settings| {
            if hooks {
                settings.set_hooks(&self.place.hook_command(self.program), self.program)?;
            } else {
                settings.remove_hooks(self.program);
            }
            if self.place.client == Client::ClaudeCode {
                let needed = skills::permissions(&self.place, self.program);
                self.receipt
                    .rules
                    .extract_if(.., |rule| !needed.contains(rule))
                    .for_each(|rule| settings.revoke(&rule));
                let allowed = settings.allowed();
                for rule in needed.into_iter().filter(|rule| !allowed.contains(rule)) {
                    settings.allow(&rule)?;
                    self.receipt.rules.insert(rule);
                }
            }
            Ok(())
        })
    }

    fn strip_settings(&self, text: &str) -> Result<String> {
        edited(text, Settings::parse, |settings| {
            settings.remove_hooks(self.program);
            self.receipt.rules.iter().for_each(|rule| settings.revoke(rule));
            Ok(())
        })
    }

    fn fill_server(&mut self, text: &str) -> Result<String> {
        edited(text, CodexConfig::parse, |config| {
            config.set_server(&self.place.program(self.program), self.program)
        })
    }

    fn strip_server(&self, text: &str) -> Result<String> {
        edited(text, CodexConfig::parse, |config| {
            config.remove_server(self.program);
            Ok(())
        })
    }

    /// Adds our entries to a file, and notes what it takes to get back from there.
    fn put_in(
        &mut self,
        name: &str,
        holds: &'static str,
        strip: Strip<'a>,
        fill: impl FnOnce(&mut Self, &str) -> Result<String>,
    ) -> Result<()> {
        let original = self.without_ours(name, strip)?;
        let before = self.read(name)?.unwrap_or_default();
        let after = fill(self, &before).map_err(|error| self.place.unusable(name, &error))?;
        if after == before {
            return Ok(());
        }
        self.receipt.layouts.remove(name);
        if let Some(original) = original {
            let layout = Layout::between(&strip(self, &after)?, &original);
            self.receipt.layouts.extend(layout.map(|layout| (name.to_owned(), layout)));
        } else {
            self.receipt.created.insert(name.to_owned());
        }
        self.push(name, Some(after), holds)
    }

    /// The file as it would be had we never touched it.
    fn without_ours(&self, name: &str, strip: Strip<'a>) -> Result<Option<String>> {
        let Some(text) = self.read(name)? else { return Ok(None) };
        let stripped = strip(self, &text).map_err(|error| self.place.unusable(name, &error))?;
        if self.receipt.created.contains(name)
            && stripped.chars().all(|c| c.is_whitespace() || "{}".contains(c))
        {
            return Ok(None);
        }
        Ok(self
            .receipt
            .layouts
            .get(name)
            .and_then(|layout| layout.restore(&stripped))
            .or(Some(stripped)))
    }

    fn put_skill(&mut self, skill: &Skill) -> Result<()> {
        let (name, text) = (skill.file(), skill.text_for(&self.place, self.program));
        let written = self.receipt.skills.insert(name.clone(), skill_hash(&text));
        if let Some(found) = self.read(&name)? {
            if skill_hash(&found) == skill_hash(&text) {
                return Ok(());
            }
            if written != Some(skill_hash(&found)) {
                let number = self.keep(&name, found)?;
                self.receipt.displaced.extend(written.is_none().then(|| (name.clone(), number)));
            }
        }
        self.set(&name, Some(text), "skill")
    }

    fn remove_skill(&mut self, skill: &Skill) -> Result<()> {
        let name = skill.file();
        let (found, written) = (self.read(&name)?, self.receipt.skills.get(&name));
        let ours = written
            .cloned()
            .unwrap_or_else(|| skill_hash(&skill.text_for(&self.place, self.program)));
        if let Some(edited) = found.filter(|found| skill_hash(found) != ours) {
            if written.is_none() {
                return Ok(());
            }
            self.keep(&name, edited)?;
        }
        let Some(copy) = self.receipt.displaced.get(&name).map(|number| kept_name(&name, *number))
        else {
            return self.set(&name, None, "skill");
        };
        self.set(&name, self.read(&copy)?, "your own skill, put back")?;
        self.set(&copy, None, KEPT)
    }

    /// Saves the person's version of a skill beside it, and returns the copy's number.
    fn keep(&mut self, name: &str, text: String) -> Result<u32> {
        let is_free = |number: &u32| {
            self.place.folder.join(kept_name(name, *number)).symlink_metadata().is_err()
        };
        let number = (1..u32::MAX).find(is_free).unwrap_or(u32::MAX);
        self.set(&kept_name(name, number), Some(text), KEPT).map(|()| number)
    }

    fn note_new_folders(&mut self) {
        self.receipt
            .created
            .extend(folders().filter(|name| !self.place.folder.join(name).exists()));
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        disk::read_if_present(&self.place.folder.join(name))
    }

    /// Replaces a file that is wholly ours. A cloned repository must not point one at another file.
    fn set(&mut self, name: &str, after: Option<String>, holds: &'static str) -> Result<()> {
        let path = self.place.folder.join(name);
        let leaves =
            |root: &Path| dunce::canonicalize(&path).is_ok_and(|real| !real.starts_with(root));
        if path.is_symlink() && self.place.project.as_deref().is_some_and(leaves) {
            return Err(Error::input(format!("{} is a link out of the project", path.display()))
                .hint("remove the link"));
        }
        self.push(name, after, holds)
    }

    fn push(&mut self, name: &str, after: Option<String>, holds: &'static str) -> Result<()> {
        let before = self.read(name)?;
        if before != after {
            let is_settings = [self.place.settings_file(), codex_config::FILE].contains(&name);
            self.changes.push(Change {
                path: self.place.folder.join(name),
                before,
                after,
                holds,
                is_settings,
            });
        }
        Ok(())
    }
}

const RECEIPT: &str = "notes for uninstall";
const KEPT: &str = "your version, kept";

/// The folders that an install may need, each before its parent.
fn folders() -> impl Iterator<Item = String> {
    SKILLS
        .iter()
        .map(|skill| format!("skills/{}", skill.name))
        .chain(["skills".to_owned(), String::new()])
}

fn kept_name(name: &str, number: u32) -> String {
    format!("{name}.kept-{number}")
}

/// Parses, changes and prints a file. If nothing changed, the text is returned as it came.
fn edited<T: ToString>(
    text: &str,
    parse: fn(&str) -> Result<T>,
    change: impl FnOnce(&mut T) -> Result<()>,
) -> Result<String> {
    let body = text.trim_start_matches(BOM);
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
