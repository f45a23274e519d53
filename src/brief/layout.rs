//! The brief: what a new, cleared or compacted context is handed, fitted to a budget.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Id;
use crate::text::{inline, length, without_closing_tags};

/// Past 10,000 a client hands the model only a part, and the request for rules is still to come. Codex
/// counts bytes, so we do too.
const CLIENT_CAP_BYTES: usize = 9_400;

/// The lines that each section gets before any gets more, so that none can starve the rest.
const FIRST_HELPING: usize = 3;

/// Lines that are only there to fill up go in while the brief is shorter than this.
const FILLED_CHARS: usize = 2_500;

/// Where counting takes time, a section stops counting here, and shows that there may be more.
pub const MANY: usize = 200;

/// Characters of file names on one line.
const FOLDER_WIDTH: usize = 400;

#[derive(Default, Serialize)]
pub struct Brief {
    pub text: String,
    /// The one line that the person sees.
    #[serde(skip)]
    pub notice: String,
    /// All that the text holds.
    #[serde(skip)]
    pub ids: Vec<Id>,
}

#[derive(Default)]
pub struct Section {
    /// Empty for lines that stand by themselves.
    pub heading: String,
    /// The most needed first.
    pub lines: Vec<Line>,
    /// How many of them go in before any other section gets a line.
    pub essential: usize,
    /// How many at the end only fill up, once every other line of the brief is in.
    pub filling: usize,
    /// How many more things there are than `lines` holds.
    pub more: usize,
    /// The command that shows what does not fit.
    pub command: &'static str,
}

pub struct Line {
    pub text: String,
    pub ids: Vec<Id>,
}

impl Line {
    pub fn plain(text: String) -> Self {
        Self { text, ids: Vec::new() }
    }
}

impl Section {
    fn render_line(&self, index: usize) -> String {
        let text = without_closing_tags(&inline(&self.lines[index].text)).into_owned();
        if self.heading.is_empty() { format!("{text}\n") } else { format!("- {text}\n") }
    }

    /// The heading, and the count of what is left after `shown` lines.
    fn frame(&self, shown: usize) -> (String, String) {
        let hidden =
            self.more + self.lines[shown..].iter().map(|line| line.ids.len()).sum::<usize>();
        match (self.heading.as_str(), hidden) {
            ("", _) => (String::new(), String::new()),
            (_, 0) if shown == 0 => (String::new(), String::new()),
            (heading, 0) => (format!("{heading}:\n"), String::new()),
            (heading, _) => {
                let at_least = if self.more == MANY { "+" } else { "" };
                (format!("{heading}:\n"), format!("- {hidden}{at_least} more: {}\n", self.command))
            }
        }
    }
}

/// What is left of the budget, in characters and in bytes.
struct Room(usize, usize);

impl Room {
    fn take(&mut self, text: &str) -> bool {
        let left = self.0.checked_sub(length(text)).zip(self.1.checked_sub(text.len()));
        left.map(|(chars, bytes)| *self = Self(chars, bytes)).is_some()
    }
}

/// As much of the sections as fits under the title. With nothing to say, it is empty.
pub fn fit(title: &str, sections: &[Section], budget: usize) -> Brief {
    let mut room = Room(budget, CLIENT_CAP_BYTES);
    let mut text = format!("{title}\n");
    if !room.take(&text) {
        return Brief::default();
    }
    // A section is in once its heading, its count and its first line fit.
    let mut shown = vec![0; sections.len()];
    let helpings = [0, 1, FIRST_HELPING, usize::MAX].map(|helping| (helping, false));
    for (helping, is_filling) in helpings.into_iter().chain([(usize::MAX, true)]) {
        if is_filling {
            room.0 = room.0.saturating_sub(budget.saturating_sub(FILLED_CHARS));
        }
        for (section, shown) in sections.iter().zip(&mut shown) {
            let offered = section.lines.len() - if is_filling { 0 } else { section.filling };
            while *shown < offered.min(helping.max(section.essential)) {
                let frame = if *shown == 0 {
                    <[String; 2]>::from(section.frame(0)).concat()
                } else {
                    String::new()
                };
                if !room.take(&(frame + &section.render_line(*shown))) {
                    break;
                }
                *shown += 1;
            }
        }
    }
    let mut ids = Vec::new();
    for (section, &shown) in sections.iter().zip(&shown).filter(|(_, shown)| **shown > 0) {
        let (heading, count) = section.frame(shown);
        text.extend(
            [heading]
                .into_iter()
                .chain((0..shown).map(|index| section.render_line(index)))
                .chain([count]),
        );
        ids.extend(section.lines[..shown].iter().flat_map(|line| &line.ids));
    }
    if shown.iter().all(|&shown| shown == 0) {
        return Brief::default();
    }
    Brief { text, notice: String::new(), ids }
}

/// Paths grouped by folder, so that hundreds fit. The folder of the first path comes first.
pub fn folder_lines(paths: &[(Id, &str)]) -> Vec<Line> {
    let mut open: BTreeMap<&str, usize> = BTreeMap::new();
    let mut lines: Vec<Line> = Vec::new();
    for &(id, path) in paths {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        match open
            .get(folder)
            .map(|&index| &mut lines[index])
            .filter(|line| line.text.len() < FOLDER_WIDTH)
        {
            Some(line) => {
                line.text.extend([", ", name]);
                line.ids.push(id);
            }
            None => {
                open.insert(folder, lines.len());
                lines.push(Line { text: format!("{folder}/: {name}"), ids: vec![id] });
            }
        }
    }
    // A file alone in its folder reads better, and is found more easily, as a whole path.
    for line in lines.iter_mut().filter(|line| line.ids.len() == 1) {
        line.text = line.text.trim_start_matches("./: ").replacen("/: ", "/", 1);
    }
    lines
}
