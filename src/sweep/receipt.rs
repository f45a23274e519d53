//! The receipt of a sweep: what was saved, where, and what was not.

use serde::Serialize;

use crate::items::upkeep::{Twin, line};
use crate::items::wording::{capitalised, revival};
use crate::model::{Item, Tier};
use crate::text::{clip, counted};
use crate::views::notepad::layout;

pub const NOTHING_NEW: &str = "nothing new to save, you're safe to compact";

const WIDTH: usize = 100;

/// A receipt goes into a nearly full context, so long lists are counted.
const LISTED: usize = 30;

#[derive(Default, Serialize)]
pub struct Receipt {
    pub nothing_new: bool,
    pub saved: Vec<Item>,
    pub updated: Vec<Item>,
    pub known: Vec<Item>,
    /// Superseded, answered or done by this sweep.
    pub ended: Vec<Item>,
    pub similar: Vec<Twin>,
    /// Live items that may depend on one that this sweep superseded.
    pub leaning: Vec<Item>,
    /// How the recorded items differ from what the sweep asked for.
    pub remarks: Vec<String>,
    /// How many files the handoff describes.
    #[serde(skip)]
    pub files: usize,
    pub unsaved: Vec<String>,
    pub partial: bool,
    /// The generated files that now show it.
    pub written: Vec<String>,
    pub resume: Option<String>,
}

impl Receipt {
    pub fn render(&self) -> String {
        let (still_ended, known): (Vec<_>, Vec<_>) =
            self.known.iter().partition(|item| item.status.has_ended());
        let mut lines = Vec::new();
        let mut list = |heading: &str, mut entries: Vec<String>| {
            if entries.len() > LISTED {
                let more = format!("and {} more", entries.len() - LISTED);
                entries.splice(LISTED.., [more]);
            }
            if !entries.is_empty() {
                lines.push(format!("{heading}:"));
                lines.extend(entries.iter().map(|entry| format!("  {entry}")));
            }
        };
        if !self.nothing_new {
            for tier in [Tier::Priority, Tier::Working, Tier::Scratch] {
                let saved = self.saved.iter().filter(|item| item.tier == tier);
                list(
                    &format!("Saved to {}", capitalised(tier.into())),
                    saved.map(saved_line).collect(),
                );
            }
            list("Updated", self.updated.iter().map(saved_line).collect());
            list(
                "Ended",
                self.ended.iter().map(|item| format!("{} ({})", line(item), item.status)).collect(),
            );
            list("May have leaned on what was superseded", self.leaning.iter().map(line).collect());
            let twins =
                |opposite| self.similar.iter().filter(move |twin| twin.opposite == opposite);
            list(
                "Nearly the same as an earlier item; both are kept",
                twins(false).map(Twin::line).collect(),
            );
            list(
                "At odds with an earlier item? Both are kept until one `supersedes` the other",
                twins(true).map(Twin::line).collect(),
            );
            list("Already known", known.into_iter().map(line).collect());
        }
        list("Not as asked", self.remarks.clone());
        list(
            "Left unsaved on purpose",
            self.unsaved.iter().map(|text| clip(text, 2 * WIDTH)).collect(),
        );
        list(
            "Ended earlier, and not revived",
            still_ended
                .into_iter()
                .map(|item| format!("{} ({})", line(item), revival(item)))
                .collect(),
        );
        lines.extend(
            (self.files > 0)
                .then(|| format!("Noted the state of {}.", counted(self.files, "file"))),
        );
        lines.push(self.verdict());
        let block = self.resume.as_ref().map(|block| format!("\n{block}")).unwrap_or_default();
        format!("{}\n{block}", lines.join("\n"))
    }

    fn verdict(&self) -> String {
        const PARTIAL: &str = "This sweep was partial: some of the conversation was not covered.";
        if self.nothing_new {
            return if self.partial {
                format!("Nothing new was saved. {PARTIAL}")
            } else {
                NOTHING_NEW.to_owned()
            };
        }
        let places = ["the ledger".to_owned()]
            .into_iter()
            .chain(self.written.clone())
            .collect::<Vec<_>>()
            .join(", ");
        format!(
            "Written to {places}. {}",
            if self.partial { PARTIAL } else { "You're safe to compact." }
        )
    }

    /// The receipt in one line, for a context that lost the whole one.
    pub fn summary(&self) -> String {
        let partial = if self.partial { "; it was partial" } else { "" };
        format!(
            "{} saved, {} updated{partial}",
            counted(self.saved.len(), "item"),
            self.updated.len()
        )
    }
}

fn saved_line(item: &Item) -> String {
    let hint =
        if layout::is_long(item) { " (long: stored whole, shortened in the views)" } else { "" };
    format!("{}{hint}", line(item))
}
