//! Works out every change to a client's files before making any, so that a file that cannot be
//! read stops everything and a dry run shows exactly what a real one does.

use std::fs;
use std::path::{Path, PathBuf};

use super::receipt::{self, Layout, Receipt, skill_hash};
use crate::clients::shared::skills::{SKILLS, Skill};
use crate::clients::shared::{Installation, Place, Program, SettingsFile};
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

/// A file that is wholly ours, until the person edits it.
struct OwnFile {
    name: String,
    text: String,
    holds: &'static str,
}

pub struct Plan<'a> {
    pub changes: Vec<Change>,
    installation: Installation<'a>,
    receipt: Receipt,
    /// Ours to remove once they are empty.
    spent_folders: Vec<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn install(place: Place, program: &'a Program, hooks: bool) -> Result<Self> {
        let mut plan = Self::new(place, program, hooks)?;
        for (index, file) in plan.place().client.files().iter().enumerate() {
            let has_hooks = || {
                plan.place()
                    .client
                    .check_hooks(plan.place(), program)
                    .is_ok_and(|check| check.is_some())
            };
            let loses_hooks = index == 0 && !hooks && has_hooks();
            plan.put_in(
                file,
                if loses_hooks { "hooks removed" } else { file.holds[usize::from(hooks)] },
            )?;
        }
        plan.receipt.rules = plan.installation.rules.clone();
        match plan.hooks_file() {
            Some(file) if hooks => plan.put(file)?,
            Some(file) => plan.remove(file)?,
            None => {}
        }
        plan.skills().into_iter().try_for_each(|skill| plan.put(skill))?;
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
        let mut plan = Self::new(place, program, false)?;
        for file in plan.place().client.files() {
            plan.push(file.name, plan.without_ours(file)?, file.holds[1])?;
        }
        plan.hooks_file()
            .into_iter()
            .chain(plan.skills())
            .try_for_each(|file| plan.remove(file))?;
        plan.set(receipt::FILE, None, RECEIPT)?;
        let ours = plan.folders().filter(|name| plan.receipt.created.contains(name));
        plan.spent_folders = ours.map(|name| plan.place().folder.join(name)).collect();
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

    pub fn place(&self) -> &Place {
        &self.installation.place
    }

    fn new(place: Place, program: &'a Program, with_hooks: bool) -> Result<Self> {
        let receipt = Receipt::read(&place)?;
        let installation =
            Installation { place, program, with_hooks, rules: receipt.rules.clone() };
        Ok(Self { changes: Vec::new(), installation, receipt, spent_folders: Vec::new() })
    }

    /// Adds our entries to a file, and notes what it takes to get back from there.
    fn put_in(&mut self, file: &SettingsFile, holds: &'static str) -> Result<()> {
        let (name, original) = (file.name, self.without_ours(file)?);
        let before = self.read(name)?.unwrap_or_default();
        let after = (file.fill)(&before, &mut self.installation)
            .map_err(|error| self.place().unusable(name, &error))?;
        if after == before {
            return Ok(());
        }
        self.receipt.layouts.remove(name);
        if let Some(original) = original {
            let layout = Layout::between(&(file.strip)(&after, &self.installation)?, &original);
            self.receipt.layouts.extend(layout.map(|layout| (name.to_owned(), layout)));
        } else {
            self.receipt.created.insert(name.to_owned());
        }
        self.push(name, Some(after), holds)
    }

    /// The file as it would be had we never touched it.
    fn without_ours(&self, file: &SettingsFile) -> Result<Option<String>> {
        let name = file.name;
        let Some(text) = self.read(name)? else { return Ok(None) };
        let stripped = (file.strip)(&text, &self.installation)
            .map_err(|error| self.place().unusable(name, &error))?;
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

    fn hooks_file(&self) -> Option<OwnFile> {
        let file = self.place().client.hooks_file()?;
        let text = (file.text)(self.place(), self.installation.program);
        Some(OwnFile { name: file.name.to_owned(), text, holds: file.holds })
    }

    fn skills(&self) -> Vec<OwnFile> {
        let Installation { place, program, .. } = &self.installation;
        let text = |skill| place.client.skill_text(skill, place, program);
        let file = |skill: &'static Skill| OwnFile {
            name: skill.file(),
            text: text(skill),
            holds: "skill",
        };
        SKILLS.iter().map(file).collect()
    }

    fn put(&mut self, OwnFile { name, text, holds }: OwnFile) -> Result<()> {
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
        self.set(&name, Some(text), holds)
    }

    fn remove(&mut self, OwnFile { name, text, holds }: OwnFile) -> Result<()> {
        let (found, written) = (self.read(&name)?, self.receipt.skills.remove(&name));
        let ours = written.clone().unwrap_or_else(|| skill_hash(&text));
        if let Some(edited) = found.filter(|found| skill_hash(found) != ours) {
            if written.is_none() {
                return Ok(());
            }
            self.keep(&name, edited)?;
        }
        let Some(copy) =
            self.receipt.displaced.remove(&name).map(|number| kept_name(&name, number))
        else {
            return self.set(&name, None, holds);
        };
        self.set(&name, self.read(&copy)?, "your own, put back")?;
        self.set(&copy, None, KEPT)
    }

    /// Saves the person's version of a file beside it, and returns the copy's number.
    fn keep(&mut self, name: &str, text: String) -> Result<u32> {
        let is_free = |number: &u32| {
            self.place().folder.join(kept_name(name, *number)).symlink_metadata().is_err()
        };
        let number = (1..u32::MAX).find(is_free).unwrap_or(u32::MAX);
        self.set(&kept_name(name, number), Some(text), KEPT).map(|()| number)
    }

    fn note_new_folders(&mut self) {
        let folder = &self.installation.place.folder;
        self.receipt.created.extend(self.folders().filter(|name| !folder.join(name).exists()));
    }

    /// The folders that an install may need, each before its parent.
    fn folders(&self) -> impl Iterator<Item = String> + use<> {
        let hooks = self.place().client.hooks_file().and_then(|file| file.name.rsplit_once('/'));
        let skills = SKILLS.iter().map(|skill| format!("skills/{}", skill.name));
        let others = hooks.map(|(folder, _)| folder).into_iter().chain(["skills", ""]);
        skills.chain(others.map(str::to_owned))
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        disk::read_for_editing(&self.place().folder.join(name))
    }

    /// Replaces a file that is wholly ours. A cloned repository must not point one at another file.
    fn set(&mut self, name: &str, after: Option<String>, holds: &'static str) -> Result<()> {
        let path = self.place().folder.join(name);
        let leaves =
            |root: &Path| dunce::canonicalize(&path).is_ok_and(|real| !real.starts_with(root));
        if path.is_symlink() && self.place().project.as_deref().is_some_and(leaves) {
            return Err(Error::input(format!("{} is a link out of the project", path.display()))
                .hint("remove the link"));
        }
        self.push(name, after, holds)
    }

    fn push(&mut self, name: &str, after: Option<String>, holds: &'static str) -> Result<()> {
        let before = self.read(name)?;
        if before != after {
            let is_settings = self.place().client.files().iter().any(|file| file.name == name);
            self.changes.push(Change {
                path: self.place().folder.join(name),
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

fn kept_name(name: &str, number: u32) -> String {
    format!("{name}.kept-{number}")
}
