//! Finds earlier items that a new one may repeat, contradict or make stale. Comparing words cannot
//! be sure, so this only advises.

use serde::Serialize;

use super::record::Stated;
use super::{lookup, related};
use crate::detect::{Claim, Gist, Relation};
use crate::error::Result;
use crate::model::{Id, Item, Kind};
use crate::standing::Here;
use crate::text::clip;
use crate::workspace::Workspace;

const WIDTH: usize = 100;

/// How many of the nearest items are compared, and how many dependants of an item are listed.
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
        let is_opposed = gist(item).compare(&gist(&earlier)) == Relation::Opposed;
        let opposite = is_opposed && is_a_choice(item) && is_a_choice(&earlier);
        Self { id: item.id, opposite, earlier }
    }

    pub fn line(&self) -> String {
        let verb = if self.opposite { "may go against" } else { "resembles" };
        format!("{} {verb} {}", self.id, line(&self.earlier))
    }
}

/// The live item that this one most likely repeats or goes against, other than those in `except`.
pub fn twin(workspace: &Workspace, item: &Item, except: &[Id]) -> Result<Option<Twin>> {
    let own = gist(item);
    let mut others = workspace.ledger.resembling(item)?;
    if is_a_choice(item) {
        let about = [item.text.clone(), item.details.rejected.join("\n")].join("\n");
        others.extend(related::nearest(workspace, &about, LOOKED_AT)?);
    }
    others.retain(|other| other.id != item.id && !except.contains(&other.id));
    let ranked = others.into_iter().rev().filter_map(|other| {
        let theirs = gist(&other);
        let is_related = own.compare(&theirs) != Relation::Different;
        let (likeness, is_of_a_kind) = (own.likeness(&theirs), other.kind == item.kind);
        let twin = is_related.then(|| Twin::of(item, other))?;
        (twin.opposite || is_of_a_kind).then_some((likeness, twin))
    });
    Ok(ranked.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, twin)| twin))
}

/// Live items that may depend on a superseded one: they name it, or something that it chose and its
/// successor does not.
pub fn leaning_on(workspace: &Workspace, old: &Item) -> Result<Vec<Item>> {
    let successors = Here::of(workspace).successors(old.id)?;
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

pub fn gist(item: &Item) -> Gist<'_> {
    Gist::new(&item.text, &item.details.rejected)
}

fn is_a_choice(item: &Item) -> bool {
    item.kind == Kind::Decision || item.kind.is_rule()
}
