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

/// Spare lines go in while the brief is shorter than this. With the request for rules that follows
/// it, that makes under 3,000.
const FILLED_CHARS: usize = 2_600;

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
    /// How many at the end are spare: they go in after every other line, if the brief is still short.
    pub spare: usize,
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
    fn frame(&self, shown: usize) -> [String; 2] {
        let hidden =
            self.more + self.lines[shown..].iter().map(|line| line.ids.len()).sum::<usize>();
        match (self.heading.as_str(), hidden) {
            ("", _) => Default::default(),
            (_, 0) if shown == 0 => Default::default(),
            (heading, 0) => [format!("{heading}:\n"), String::new()],
            (heading, _) => {
                let at_least = if self.more == MANY { "+" } else { "" };
                let more = if shown == 0 { "not shown" } else { "more" };
                [
                    format!("{heading}:\n"),
                    format!("- {hidden}{at_least} {more}: {}\n", self.command),
                ]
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

    /// Takes the section's next lines until `wanted` are shown, or one does not fit. The first brings
    /// the heading and the count with it.
    fn fill(&mut self, section: &Section, shown: &mut Option<usize>, wanted: usize) {
        for index in shown.unwrap_or(0)..wanted {
            let frame = if shown.is_none() { section.frame(0).concat() } else { String::new() };
            if !self.take(&(frame + &section.render_line(index))) {
                return;
            }
            *shown = Some(index + 1);
        }
    }
}

/// As much of the sections as fits under the title. With nothing to say, it is empty.
pub fn fit(title: &str, sections: &[Section], budget: usize) -> Brief {
    let mut room = Room(budget, CLIENT_CAP_BYTES);
    let mut text = format!("{title}\n");
    if !room.take(&text) {
        return Brief::default();
    }
    // For each section that is in, how many of its lines are.
    let mut shown = vec![None; sections.len()];
    for helping in [0, 1, FIRST_HELPING, usize::MAX] {
        for (section, shown) in sections.iter().zip(&mut shown) {
            let needed = section.lines.len() - section.spare;
            room.fill(section, shown, needed.min(helping.max(section.essential)));
        }
    }
    // A section of spare lines alone at least says how many it has, and where they are.
    for (section, shown) in sections.iter().zip(&mut shown) {
        if shown.is_none() && section.spare > 0 && room.take(&section.frame(0).concat()) {
            *shown = Some(0);
        }
    }
    room.0 = room.0.saturating_sub(budget.saturating_sub(FILLED_CHARS));
    for (section, shown) in sections.iter().zip(&mut shown) {
        room.fill(section, shown, section.lines.len());
    }
    let mut ids = Vec::new();
    for (section, shown) in sections.iter().zip(&shown) {
        let Some(shown) = *shown else { continue };
        let [heading, count] = section.frame(shown);
        text.extend(
            [heading]
                .into_iter()
                .chain((0..shown).map(|index| section.render_line(index)))
                .chain([count]),
        );
        ids.extend(section.lines[..shown].iter().flat_map(|line| &line.ids));
    }
    if shown.iter().all(Option::is_none) {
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
