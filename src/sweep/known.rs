//! What `sweep begin` tells the agent that the ledger already holds.

use serde::Serialize;

use crate::items::{remarks, wording};
use crate::model::{Handoff, Item, Kind};
use crate::text::{clip, counted, length};

/// It is read when the context is nearly full.
const BUDGET: usize = 2_000;
const WIDTH: usize = 100;

#[derive(Default, Serialize)]
pub struct Known {
    pub handoff: Option<Handoff>,
    /// This session's items.
    pub items: Vec<Item>,
    pub questions: Vec<Item>,
    /// Other sessions' items that still hold.
    pub earlier: Vec<Item>,
    /// How many more of those there are.
    #[serde(skip)]
    pub unlisted: usize,
    pub branch: Option<String>,
    pub uncommitted: Vec<String>,
}

impl Known {
    pub fn render(&self) -> String {
        let mut top = vec!["Sweep begun.".to_owned()];
        if let Some(handoff) = self.handoff.as_ref().filter(|handoff| handoff.has_progress()) {
            top.push(format!(
                "Last handoff: {} - {}",
                clip(&handoff.goal, 60),
                wording::state(handoff, 160)
            ));
        }
        let sections = [
            ("Saved this session:", &self.items),
            (
                "Open questions (close with `answered: ID text`, or `done: ID` if moot):",
                &self.questions,
            ),
            ("Saved earlier:", &self.earlier),
        ];
        let total = self.unlisted + sections.iter().map(|(_, items)| items.len()).sum::<usize>();
        if total == 0 {
            top.push("The ledger holds no items yet.".to_owned());
        }
        let git = self.git();
        let more = |count| format!("{count} more: ledger query WORDS");
        let fixed: usize =
            top.iter().chain(&git).chain([&more(total)]).map(|line| length(line) + 1).sum();
        let mut room = BUDGET.saturating_sub(fixed);

        // The first two sections take turns, so that neither crowds the other out.
        let rounds = 0..self.items.len().max(self.questions.len());
        let order = rounds
            .flat_map(|round| [(0, round), (1, round)])
            .chain((0..self.earlier.len()).map(|round| (2, round)));
        let mut lines: [Vec<String>; 3] = Default::default();
        let mut shown = 0;
        for (section, index) in order {
            let (heading, items) = sections[section];
            let Some(item) = items.get(index) else { continue };
            let text = if index == 0 { format!("{heading}\n{}", line(item)) } else { line(item) };
            let Some(left) = room.checked_sub(length(&text) + 1) else { break };
            room = left;
            shown += 1;
            lines[section].push(text);
        }
        let rest = (shown < total).then(|| more(total - shown));
        top.into_iter()
            .chain(lines.concat())
            .chain(rest)
            .chain(git)
            .map(|line| line + "\n")
            .collect()
    }

    fn git(&self) -> Option<String> {
        let branch = clip(self.branch.as_ref()?, 60);
        Some(match self.uncommitted.len() {
            0 => format!("Git: {branch}, nothing uncommitted"),
            count => {
                let paths = clip(&self.uncommitted.join(", "), 240);
                format!("Git: {branch}, {} uncommitted: {paths}", counted(count, "file"))
            }
        })
    }
}

fn line(item: &Item) -> String {
    let label = match (item.kind, item.guess) {
        (Kind::Question, None) => String::new(),
        (Kind::Question, Some(_)) => "(guess) ".to_owned(),
        (kind, _) => format!("{kind}: "),
    };
    format!("{} {label}{}{}", item.id, clip(&item.text, WIDTH), remarks::tags(item))
}
