//! The wording of recalled items. They are put as a record, not as an order: the person may be
//! changing their mind, and clients have flagged orders from a hook as prompt injection.

use crate::items::wording::{caveats, with_quote};
use crate::model::{By, Id, Item};
use crate::text::{clip, inline, length, without_closing_tags};

const BUDGET: usize = 590;
const NAME_CHARS: usize = 30;

const FOR_PROMPT: &str = "ledger: on record. If this request goes against one, say so first; if \
the person confirms, go ahead and supersede it.";
const FOR_TASK: &str = "ledger: on record, and perhaps of use for this task.";
const FOR_FAILURE: &str = "ledger: on record, and perhaps about this failure.";

#[derive(Default)]
pub struct Recalled {
    pub text: String,
    /// The one line that the person sees.
    pub notice: String,
    /// What the context need not be told again.
    pub told: Vec<Id>,
}

pub fn for_request(items: &[Item], is_persons: bool) -> Recalled {
    fit(items, if is_persons { FOR_PROMPT } else { FOR_TASK }, "")
}

pub fn for_failure(items: &[Item]) -> Recalled {
    fit(items, FOR_FAILURE, "")
}

pub fn for_file(items: &[Item], path: &str, more: usize) -> Recalled {
    let heading = format!("ledger: on record for {}.", clip(path, 80));
    fit(items, &heading, if more > 0 { "- more: ledger query --file PATH\n" } else { "" })
}

fn fit(items: &[Item], heading: &str, footing: &str) -> Recalled {
    let Some(first) = items.first() else { return Recalled::default() };
    let safe = |text: &str| without_closing_tags(&inline(text)).into_owned();
    let tags = items.iter().map(|item| format!(" [{}]\n", safe(&tag(item))));
    let tags: Vec<_> = tags.collect();
    let mut text = format!("{}\n", safe(heading));
    let fixed = length(&text) + length(footing) + length(&tags.concat()) + 2 * items.len();
    let mut room = BUDGET.saturating_sub(fixed);
    for (place, (item, tag)) in items.iter().zip(&tags).enumerate() {
        let width = room / (items.len() - place);
        let line = clip(&safe(&with_quote(item, width)), width);
        room = room.saturating_sub(length(&line));
        text += &format!("- {line}{tag}");
    }
    let others = if items.len() > 1 { format!(" and {} more", items.len() - 1) } else { "".into() };
    Recalled {
        text: text + footing,
        notice: format!("ledger: recalled \"{}\" [{}]{others}", clip(&first.text, 60), first.id),
        told: items.iter().map(|item| item.id).collect(),
    }
}

/// Its id, who said it and when, and its caveats.
pub fn tag(item: &Item) -> String {
    let who = match (&item.synced_from, item.by) {
        (Some(name), _) if item.amended_by().is_some() => {
            format!("the person, with details from teammate {}", clip(name, NAME_CHARS))
        }
        (Some(name), _) => format!("teammate {}", clip(name, NAME_CHARS)),
        (None, By::Person) if item.global => "the person, for all projects".to_owned(),
        (None, _) if item.is_paraphrased() => "the person, in an agent's words".to_owned(),
        (None, by) => clip(item.origin_file().unwrap_or(by.in_words()), NAME_CHARS),
    };
    let caveats = caveats(item).map(|caveats| format!(", {caveats}")).unwrap_or_default();
    format!("{}, {who}, {}{caveats}", item.id, item.at.date())
}
