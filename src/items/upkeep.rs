//! What a new item may do to the earlier ones. Words cannot settle that, so this only points.

use serde::Serialize;

use super::record::Stated;
use super::{lookup, related};
use crate::detect::{Claim, Gist};
use crate::error::Result;
use crate::model::{Id, Item, Kind};
use crate::text::clip;
use crate::workspace::Workspace;

const WIDTH: usize = 100;

/// How many of the nearest items are looked at, and how many that leaned on one are named.
const LOOKED_AT: usize = 8;
const NAMED: usize = 3;

/// An item, and an earlier one that is nearly the same or seems to say otherwise.
#[derive(Serialize)]
pub struct Twin {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub earlier: Item,
    pub opposite: bool,
}

impl Twin {
    pub fn of(item: &Item, earlier: Item) -> Self {
        Self { id: item.id, opposite: is_opposite(item, &earlier), earlier }
    }

    pub fn line(&self) -> String {
        let verb = if self.opposite { "may go against" } else { "resembles" };
        format!("{} {verb} {}", self.id, line(&self.earlier))
    }
}

/// The live item that this one most likely repeats or goes against, other than those in `except`.
pub fn twin(workspace: &Workspace, item: &Item, except: &[Id]) -> Result<Option<Twin>> {
    let own = Gist::of(&item.text);
    let mut others = workspace.ledger.resembling(item)?;
    if is_a_choice(item) {
        let about = [item.text.clone(), item.details.rejected.join("\n")].join("\n");
        others.extend(related::nearest(workspace, &about, LOOKED_AT)?);
    }
    others.retain(|other| other.id != item.id && !except.contains(&other.id));
    let ranked = others.into_iter().rev().filter_map(|other| {
        let nearness = own.nearness(&Gist::of(&other.text)).filter(|_| other.kind == item.kind);
        let twin = Twin::of(item, other);
        (twin.opposite || nearness.is_some()).then(|| (nearness.unwrap_or_default(), twin))
    });
    Ok(ranked.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, twin)| twin))
}

/// Live items that name a superseded one, or what it chose and its successor does not.
pub fn leaning_on(workspace: &Workspace, old: &Item) -> Result<Vec<Item>> {
    let successors = workspace.ledger.successors(old.id)?;
    let (claim, id) = (Claim::new(&old.text), old.id.to_string());
    let standing: Vec<_> = successors.iter().map(|item| Claim::new(&item.text)).collect();
    let is_gone = |term: &&String| standing.iter().all(|new| !new.mentions(term));
    let leans = |item: &Item| {
        let text = format!("{}\n{}", item.text, item.details.why);
        let own = Claim::new(&text);
        let mut gone = claim.terms().filter(is_gone).filter(|term| own.mentions(term));
        text.contains(&id) || gone.any(|term| claim.exact.contains(term) || own.shared(&claim) > 1)
    };
    let mut found = related::nearest(workspace, &format!("{} {id}", old.text), 2 * LOOKED_AT)?;
    found.retain(|item| successors.iter().all(|new| new.id != item.id) && leans(item));
    found.truncate(NAMED);
    Ok(found)
}

/// What whoever added an item should look at next, a line each.
pub fn advice(workspace: &Workspace, stated: &Stated) -> Result<String> {
    let mut text = String::new();
    if stated.item.seen == 1
        && let Some(twin) = twin(workspace, &stated.item, &[])?
    {
        text += &format!("{}\n", twin.line());
        text += "Both are kept. If it replaces that one, add it again with `supersedes`.\n";
    }
    for old in lookup::items(workspace, &stated.superseded)? {
        for item in leaning_on(workspace, &old)? {
            text += &format!("May have leaned on {}: {}\n", old.id, line(&item));
        }
    }
    Ok(text)
}

pub fn line(item: &Item) -> String {
    format!("{} {}: {}", item.id, item.kind, clip(&item.text, WIDTH))
}

fn is_a_choice(item: &Item) -> bool {
    item.kind == Kind::Decision || item.kind.is_rule()
}

/// One denies or turned down what the other says, or they differ in just the thing that they name.
fn is_opposite(one: &Item, other: &Item) -> bool {
    let (a, b) = (Claim::new(&one.text), Claim::new(&other.text));
    let shared = a.shared(&b);
    let turns_down = |item: &Item, own: &Claim, chosen: &Claim| {
        item.details.rejected.iter().map(|text| Claim::new(text)).any(|rejected| {
            let mut apart = rejected.terms().filter(|term| !own.mentions(term));
            let is_named = 2 * chosen.shared(&rejected) >= rejected.size();
            is_named && apart.any(|term| chosen.mentions(term)) && !chosen.denies(&rejected)
        })
    };
    let names_another = |own: &Claim, rival: &Claim| {
        let is_name = |term: &&String| term.starts_with(char::is_alphabetic);
        own.size() == shared + 1 && own.exact.iter().filter(is_name).any(|t| !rival.mentions(t))
    };
    let is_swap = shared > 1 && names_another(&a, &b) && names_another(&b, &a) && !a.has_denial;
    let denies = a.contradicts(&b) && 2 * shared >= a.size().min(b.size()) && shared > 1;
    let rejects = shared > 0 && (turns_down(one, &a, &b) || turns_down(other, &b, &a));
    is_a_choice(one) && is_a_choice(other) && (is_swap || denies || rejects)
}
