//! RESUME.md: the handoff, in one block that a reader with no memory can act on.

use crate::items::remarks::{self, Remark, tags};
use crate::items::wording::{self, gist, labelled};
use crate::model::{Handoff, Item, Time};
use crate::text::{clip, counted, length};

const BUDGET: usize = 1_200;
const OPENING: &str = "RESUME -";
const IN_PROGRESS: &str = " - sweep in progress ";

/// Widths to try for the listed lines. Shorter lines are better than missing ones, down to the
/// width at which a reason no longer makes sense.
const WIDTHS: [usize; 2] = [260, 170];

/// The state and the next step matter most, so they do not shrink with the rest.
const PROSE_WIDTH: usize = 330;

const GOAL_WIDTH: usize = 130;

#[derive(Default)]
pub struct Resume {
    pub handoff: Handoff,
    pub at: Time,
    /// What happened, if the work is finished.
    pub closed: String,
    /// How long ago the next step was stated, if the work has moved since.
    pub stale: Option<String>,
    pub questions: Vec<Item>,
    /// The last sweep's decisions.
    pub decisions: Vec<Item>,
    /// Failed approaches and blockers.
    pub caveats: Vec<Item>,
    /// Constraints and feedback.
    pub rules: Vec<Item>,
    pub others: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum ItemList {
    ReadFirst,
    Context,
    Open,
}

struct Line {
    section: ItemList,
    /// Its place within the section.
    order: usize,
    text: String,
}

impl Resume {
    /// The block, within its budget.
    pub fn render(&self) -> String {
        let mut block = String::new();
        for width in WIDTHS {
            let (lines, essential) = self.lines(width);
            let mut shown = 0;
            while shown < lines.len() && length(&self.block(width, &lines, shown + 1)) <= BUDGET {
                shown += 1;
            }
            block = self.block(width, &lines, shown);
            if shown >= essential {
                break;
            }
        }
        block
    }

    /// The block with nothing cut or left out.
    pub fn render_full(&self) -> String {
        let width = usize::MAX / 2;
        let (lines, _) = self.lines(width);
        self.block(width, &lines, lines.len())
    }

    /// Every line, the most needed first, and how many of them are essential.
    fn lines(&self, width: usize) -> (Vec<Line>, usize) {
        let line = |section, order, text| Line { section, order, text };
        let context = |items: &[Item], order| -> Vec<Line> {
            items
                .iter()
                .map(|item| line(ItemList::Context, order, labelled(item, width) + &tags(item)))
                .collect()
        };
        let question = |item: &Item| {
            line(ItemList::Open, 0, format!("{} [{}]", gist(item, width.max(WIDTHS[0])), item.id))
        };
        let mut questions = self.questions.iter().map(question);
        let mut decisions = context(&self.decisions, 0).into_iter();
        let mut rules = context(&self.rules, 1).into_iter();
        let mut caveats = context(&self.caveats, 2).into_iter();
        let mut reading = self.handoff.read_first.iter().map(|reading| {
            let text = wording::joined(&[reading.path.clone(), reading.why.clone()], " - ");
            line(ItemList::ReadFirst, 0, clip(&text, width))
        });

        // Questions and decisions take turns, so that many of one cannot crowd out the other.
        let mut lines = Vec::new();
        lines.extend(questions.next().into_iter().chain(decisions.next()).chain(caveats.next()));
        lines.extend(rules.next().into_iter().chain(reading.next()));
        while questions.len() + decisions.len() > 0 {
            lines.extend(questions.next().into_iter().chain(decisions.next()));
        }
        let essential = lines.len();

        lines.extend(rules.by_ref().take(2));
        lines.extend(reading.chain(caveats).chain(rules));
        if !self.handoff.tests.is_empty() {
            lines.push(line(
                ItemList::Context,
                4,
                clip(&format!("Tests: {}", self.handoff.tests), width),
            ));
        }
        lines.extend(context(&self.others, 3));
        (lines, essential)
    }

    fn block(&self, width: usize, lines: &[Line], shown: usize) -> String {
        let date = self.at.date();
        if !self.closed.is_empty() {
            return format!(
                "{OPENING} CLOSED {date}: {}\n",
                clip(&self.closed, width.max(BUDGET - 40))
            );
        }
        let prose_width = width.max(PROSE_WIDTH);
        let mut block = vec![format!(
            "{OPENING} {} - {date}",
            clip(&self.handoff.goal, GOAL_WIDTH.max(width / 2))
        )];
        let state = wording::state(&self.handoff, prose_width);
        if !state.is_empty() {
            block.push(format!("State: {state}"));
        }
        let sections = [
            (ItemList::ReadFirst, "Read first:"),
            (ItemList::Context, "Key context:"),
            (ItemList::Open, "Open:"),
        ];
        for (section, heading) in sections {
            let mut own: Vec<_> =
                lines[..shown].iter().filter(|line| line.section == section).collect();
            own.sort_by_key(|line| line.order);
            let mut bullets: Vec<_> = own.iter().map(|line| format!("- {}", line.text)).collect();
            if section == ItemList::Context && shown < lines.len() {
                let open = lines[shown..].iter().filter(|line| line.section == ItemList::Open);
                let asked = Some(open.count()).filter(|count| *count > 0);
                let asked = asked.map(|count| format!(" ({})", counted(count, "question")));
                let (count, asked) = (lines.len() - shown, asked.unwrap_or_default());
                let command = format!("resume --full{asked}");
                bullets.push(format!("- {}", Remark::More.with(&[&count.to_string(), &command])));
            }
            if !bullets.is_empty() {
                block.push(heading.to_owned());
                block.append(&mut bullets);
            }
        }
        if !self.handoff.next.is_empty() {
            let age = remarks::age(self.stale.as_deref());
            block.push(format!("Next: {}{age}", clip(&self.handoff.next, prose_width)));
        }
        block.join("\n") + "\n"
    }
}

/// Whether a file is a handoff, and not somebody's own file of the same name.
pub fn is_handoff(text: &str) -> bool {
    text.starts_with(OPENING)
}

/// The line that stands on top of the file while a sweep runs.
pub fn stub(goal: &str, now: Time) -> String {
    format!("{OPENING} {}{IN_PROGRESS}{}\n", clip(goal, GOAL_WIDTH), now.date())
}

/// A file's stub line, or nothing, and all that follows it.
pub fn split_stub(text: &str) -> (&str, &str) {
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    let ends_in_date =
        |(_, date): (&str, &str)| date.trim().chars().all(|c| c.is_ascii_digit() || c == '-');
    let is_stub = is_handoff(first) && first.rsplit_once(IN_PROGRESS).is_some_and(ends_in_date);
    text.split_at(if is_stub { first.len() } else { 0 })
}
