//! The skills, compiled in, and the permissions that they need.

use super::place::Place;
use super::program::{NAME, Program, quoted};

pub struct Skill {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! skills {
    ($($name:literal),*) => {
        &[$(Skill { name: $name, text: include_str!(concat!("../../../skill/", $name, "/SKILL.md")) }),*]
    };
}

pub const SKILLS: &[Skill] =
    skills!["save-before-compact", "save-session", "resume-session", "ledger"];

impl Skill {
    pub fn file(&self) -> String {
        format!("skills/{}/SKILL.md", self.name)
    }

    /// The front matter with its closing line, and the rest.
    pub fn parts(&self) -> (&'static str, &'static str) {
        const FENCE: &str = "\n---\n";
        self.text.split_at(self.text.find(FENCE).map_or(0, |start| start + FENCE.len()))
    }

    /// The program's path stays out of the front matter, where Claude Code would take
    /// a bracket in a path for the end of a rule; the rules in the settings cover it.
    pub fn text_for(&self, place: &Place, program: &Program) -> String {
        let (front, body) = self.parts();
        format!("{front}{}", with_program(body, &quoted(&place.program(program))))
    }

    /// What follows the program's name in each `Bash(ledger …)` of `allowed-tools`.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.parts()
            .0
            .split("Bash(ledger ")
            .skip(1)
            .filter_map(|rule| Some(rule.split_once(')')?.0))
    }
}

/// Respells each command: those that open a code span, or a line of a code block.
pub fn with_program(body: &str, program: &str) -> String {
    let mut in_block = false;
    let respell = |line: &str| {
        in_block ^= line.trim_start().starts_with("```");
        if in_block && line.trim_start().starts_with("ledger ") {
            line.replacen(NAME, program, 1)
        } else {
            line.replace("`ledger ", &format!("`{program} "))
        }
    };
    body.split_inclusive('\n').map(respell).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::*;

    #[test]
    fn every_file_under_skill_is_compiled_in() {
        let list = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("skill");
        let on_disk: BTreeSet<_> = list(&root).flat_map(|skill| list(&skill)).collect();
        assert_eq!(
            on_disk,
            SKILLS.iter().map(|skill| root.join(skill.name).join("SKILL.md")).collect()
        );
    }

    #[test]
    fn only_commands_are_respelled() {
        let body = "Run `ledger log`: the\nledger holds it, as `ledger` says.\n  ```sh\n  ledger add ledger\n  ```\n";
        let respelled = "Run `/x log`: the\nledger holds it, as `ledger` says.\n  ```sh\n  /x add ledger\n  ```\n";
        assert_eq!(with_program(body, "/x"), respelled);
    }
}
