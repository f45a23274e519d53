//! How recalled items are put. They are a record and not an order: the person may be changing
//! their mind, and clients have flagged orders from a hook as prompt injection.

use crate::branches::{Branches, Reach};
use crate::error::Result;
use crate::items::wording::{labelled, superseded_elsewhere};
use crate::model::{By, Id, Item};
use crate::text::{clip, inline, length, without_closing_tags};

const BUDGET: usize = 590;
const NAME_CHARS: usize = 30;

const FOR_PROMPT: &str = "ledger: on record. If this request goes against one, say so first; if \
the person confirms, go ahead and supersede it.";
const FOR_TASK: &str = "ledger: on record, and perhaps of use for this task.";

#[derive(Default)]
pub struct Recalled {
    pub text: String,
    /// The one line that the person sees.
    pub notice: String,
    /// What the context need not be told again.
    pub told: Vec<Id>,
}

pub fn for_request(branches: &Branches, items: &[Item], is_persons: bool) -> Result<Recalled> {
    fit(branches, items, if is_persons { FOR_PROMPT } else { FOR_TASK }, "")
}

pub fn for_file(branches: &Branches, items: &[Item], path: &str, more: usize) -> Result<Recalled> {
    let heading = format!("ledger: on record for {}.", clip(path, 80));
    fit(branches, items, &heading, if more > 0 { "- more: ledger query --file PATH\n" } else { "" })
}

fn fit(branches: &Branches, items: &[Item], heading: &str, footing: &str) -> Result<Recalled> {
    let Some(first) = items.first() else { return Ok(Recalled::default()) };
    let safe = |text: &str| without_closing_tags(&inline(text)).into_owned();
    let tags = items.iter().map(|item| Ok(format!(" [{}]\n", safe(&tag(branches, item)?))));
    let tags = tags.collect::<Result<Vec<_>>>()?;
    let mut text = format!("{}\n", safe(heading));
    let fixed = length(&text) + length(footing) + length(&tags.concat()) + 2 * items.len();
    let mut room = BUDGET.saturating_sub(fixed);
    for (place, (item, tag)) in items.iter().zip(&tags).enumerate() {
        let width = room / (items.len() - place);
        let line = clip(&safe(&labelled(item, width)), width);
        room = room.saturating_sub(length(&line));
        text += &format!("- {line}{tag}");
    }
    let others = if items.len() > 1 { format!(" and {} more", items.len() - 1) } else { "".into() };
    Ok(Recalled {
        text: text + footing,
        notice: format!("ledger: recalled \"{}\" [{}]{others}", clip(&first.text, 60), first.id),
        told: items.iter().map(|item| item.id).collect(),
    })
}

/// Its id, who said it and when, and its branch if that work has not come here.
fn tag(branches: &Branches, item: &Item) -> Result<String> {
    let who = match (&item.synced_from, item.by) {
        (Some(name), _) => format!("teammate {}", clip(name, NAME_CHARS)),
        (None, By::Person) => "the person".to_owned(),
        (None, By::Agent) => "an agent".to_owned(),
    };
    let (reach, branch) = branches.of_item(item)?;
    let branch = branch.map(|name| format!("branch {}", clip(&name, NAME_CHARS)));
    let branch = branch.unwrap_or_else(|| "another branch".to_owned());
    let place = match reach {
        Reach::Elsewhere => format!(", on {branch}, not merged"),
        Reach::Unknown => format!(", on {branch}"),
        _ => superseded_elsewhere(item).map(|why| format!(", {why}")).unwrap_or_default(),
    };
    Ok(format!("{}, {who}, {}{place}", item.id, item.at.date()))
}
