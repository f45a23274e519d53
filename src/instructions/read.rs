//! What a file of instructions, or of a client's memory, says.

use std::path::Path;

use super::{block, listed};
use crate::clients;
use crate::model::{Draft, Kind};
use crate::text::{inline, normalise};
use crate::views::notes::outline::{self, field};
use crate::views::notes::working;

/// The index of a memory folder. Its client loads it whole, and the other files when it needs them.
const MEMORY_INDEX: &str = "MEMORY.md";

/// None if the file is neither instructions nor memory, judged by its content and its name.
///
/// Everything goes to Working: a file may have hundreds of rules, which must not crowd out the
/// person's.
pub fn read(path: &Path, text: &str) -> Option<Vec<Draft>> {
    let text = outline::tidy(text);
    let (matter, body) = FrontMatter::split(&text);
    if is_instructions(path) {
        Some(rules(&block::without(body), &matter.list("paths")))
    } else if let Some(memory) = memory(&matter, body) {
        Some(vec![memory])
    } else {
        let is_index = path.ends_with(MEMORY_INDEX);
        let is_topic =
            path.parent()?.ends_with("memory") && path.with_file_name(MEMORY_INDEX).is_file();
        (is_index || is_topic).then(|| loose_memories(body, is_index))
    }
}

/// Whether a file has the name of some client's instructions, in any folder and letter case, or
/// lies in a client's folder of rules.
pub fn is_instructions(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase().replace('\\', "/");
    clients::instructions().map(str::to_lowercase).any(|name| match name.rsplit('/').next() {
        Some(file) if file.ends_with(".md") => path.rsplit('/').next() == Some(file),
        _ => path.contains(&format!("/{name}/")),
    })
}

/// Whether there are globs, and each names a folder, by which a rule can be recalled.
pub fn are_in_folders(globs: &[String]) -> bool {
    let has_folder =
        |glob: &String| !glob.split('/').next().unwrap_or_default().contains(['*', '?', '[', '{']);
    !globs.is_empty() && globs.iter().all(has_folder)
}

/// A rule whose globs name no folder goes in the brief, so its text has to include the globs.
fn rules(body: &str, globs: &[String]) -> Vec<Draft> {
    let is_plain = globs.is_empty() || are_in_folders(globs);
    let limit = if is_plain { String::new() } else { format!(" (in `{}`)", globs.join("`, `")) };
    let draft = |listed::Listed { text, details }| {
        let mut draft = working(Kind::Constraint, &format!("{text}{limit}"));
        (draft.details.why, draft.details.files) = (details, globs.to_vec());
        draft
    };
    listed::read(body, false).into_iter().map(draft).collect()
}

/// One memory in a file of its own. Its description is the line that stands by itself.
fn memory(matter: &FrontMatter, body: &str) -> Option<Draft> {
    let kind = match &*matter.value("type").to_lowercase() {
        "feedback" => Kind::Feedback,
        "user" => Kind::Setup,
        "project" | "reference" => Kind::Fact,
        _ => return None,
    };
    let (first, rest) = body.split_once("\n\n").unwrap_or((body, ""));
    let mut said = [matter.value("description"), inline(first), matter.value("name")].into_iter();
    let text = said.find(|text| !text.is_empty())?;
    let why = if normalise(first) == normalise(&text) { rest } else { body };
    let why = match field(why) {
        Some((label, reason)) if label == "why" => reason,
        _ => why,
    };
    let mut draft = working(kind, &text);
    draft.details.why = why.replace(":**", ":").replace("\n**", "\n");
    Some(draft)
}

/// Memories written straight into the index, or into a file on one topic.
fn loose_memories(body: &str, is_index: bool) -> Vec<Draft> {
    let kind = if is_index { Kind::Fact } else { Kind::Note };
    let is_link = |text: &str| text.contains('[') && text.contains(".md)");
    let draft = |listed::Listed { text, details }| {
        let mut draft = working(kind, &text);
        draft.details.why = details;
        draft
    };
    let all = listed::read(body, true).into_iter();
    all.filter(|memory| !is_index || !is_link(&memory.text)).map(draft).collect()
}

/// The block between `---` lines on top. Models write it, and often not as valid YAML, so it is
/// read by the line.
struct FrontMatter<'a>(Vec<&'a str>);

impl<'a> FrontMatter<'a> {
    fn split(text: &'a str) -> (Self, &'a str) {
        let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
        let (matter, body) = parts.unwrap_or(("", text));
        (Self(matter.lines().collect()), body.trim())
    }

    /// What follows a key at any depth: the rest of its line, then the lines that belong to it.
    fn lines(&self, key: &str) -> Vec<&'a str> {
        let named = |line: &'a str| {
            line.split_once(':').filter(|(name, _)| name.trim().eq_ignore_ascii_case(key))
        };
        let Some((at, (name, value))) =
            self.0.iter().enumerate().find_map(|(at, line)| Some((at, named(line)?)))
        else {
            return Vec::new();
        };
        let indent = |line: &str| line.len() - line.trim_start().len();
        let belongs =
            |line: &&&str| line.is_empty() || indent(line) > indent(name) || line.starts_with("- ");
        [&value]
            .into_iter()
            .chain(self.0[at + 1..].iter().take_while(belongs))
            .map(|line| line.trim())
            .collect()
    }

    fn value(&self, key: &str) -> String {
        let mut lines = self.lines(key);
        lines.retain(|line| !["|", ">", "|-", ">-"].contains(line));
        unquoted(&inline(&lines.join(" ")))
    }

    /// Written with dashes, in brackets or with commas alone. A comma in `{a,b}` is part of a glob.
    fn list(&self, key: &str) -> Vec<String> {
        let mut values = Vec::new();
        for line in self.lines(key).into_iter().filter(|line| !line.starts_with('#')) {
            let line = line.split(" #").next().unwrap_or_default().trim_start_matches("- ");
            let mut depth = 0;
            let ends_value = |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                c == ',' && depth == 0
            };
            let bare = |value: &str| {
                value.trim_matches(['[', ']', '"', '\'', ' ']).trim_start_matches("./").to_owned()
            };
            values.extend(line.split(ends_value).map(bare).filter(|value| !value.is_empty()));
        }
        values
    }
}

fn unquoted(value: &str) -> String {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (within('"'), within('\'')) {
        (Some(inside), _) => serde_json::from_str(value).unwrap_or_else(|_| inside.to_owned()),
        (_, Some(inside)) => inside.replace("''", "'"),
        _ => value.to_owned(),
    }
}
