//! The changes that a key can make to an item, and how to undo each. The ledger is append-only, so
//! an undo is one more change.

use crate::app::App;
use crate::error::{Error, Result};
use crate::items::{self, lookup, record};
use crate::model::{By, Details, Draft, Id, Item, Kind, NO_GUARD, Tier};
use crate::text::clip;
use crate::workspace::Writer;
use crate::{gate, questions};

pub enum Change {
    /// Unpins what is pinned.
    Pin,
    /// Copies a rule to the person's global ones.
    MakeGlobal,
    Correct(String),
    /// The guards as [`guards_line`] writes them.
    Guard(String),
    Delete,
    Answer(String),
}

/// A change that was made, with the item as it was.
pub struct Made {
    change: Change,
    before: Item,
    /// The same item, or for a correction the one that took its place.
    after: Id,
}

impl Change {
    pub fn make(self, app: &mut App, item: &Item) -> Result<Made> {
        let ids = [item.id.hex()];
        if matches!(self, Self::MakeGlobal) {
            gate::pin_global(app, &ids)?;
            return Ok(Made { change: self, before: item.clone(), after: item.id });
        }
        let (before, after) = app.write(&ids, |writer| {
            // The row may be minutes old.
            let before = lookup::item(writer, &ids[0])?;
            match &self {
                Self::Pin if before.pinned => drop(items::pin(writer, &ids, Tier::Working)?),
                Self::Pin => drop(items::pin(writer, &ids, Tier::Priority)?),
                Self::MakeGlobal => {}
                Self::Delete if before.kind == Kind::Question => {
                    drop(questions::drop(writer, &ids)?)
                }
                Self::Delete => drop(items::delete(writer, &ids)?),
                Self::Answer(text) => drop(questions::answer(writer, &ids, text, false)?),
                Self::Guard(line) => set_guards(writer, &before, line)?,
                Self::Correct(text) => {
                    if before.status.has_ended() {
                        return Err(Error::input(format!("{} is {}", before.id, before.status)));
                    }
                    let draft = Draft { text: text.clone(), by: By::Person, ..restated(&before) };
                    let after = replace(writer, before.id, draft, before.pinned)?;
                    return Ok((before, after));
                }
            }
            Ok((before, item.id))
        })?;
        Ok(Made { change: self, before, after })
    }
}

impl Made {
    /// `Pinned 4be1c07a: Queue events in Postgres`
    pub fn account(&self) -> String {
        let verb = match self.change {
            Change::Pin if self.before.pinned => "Unpinned",
            Change::Pin => "Pinned",
            Change::MakeGlobal => "Made global",
            Change::Correct(_) => "Corrected",
            Change::Guard(_) => "Set the guards of",
            Change::Delete if self.before.kind == Kind::Question => "Dropped",
            Change::Delete => "Deleted",
            Change::Answer(_) => "Answered",
        };
        format!("{verb} {}: {}", self.before.id, clip(&self.before.text, 100))
    }

    pub fn undo(&self, app: &mut App) -> Result<()> {
        let (before, ids) = (&self.before, [self.before.id.hex()]);
        if matches!(self.change, Change::MakeGlobal) {
            return gate::unpin_global(app, before);
        }
        app.write(&ids, |writer| match self.change {
            Change::MakeGlobal => Ok(()),
            Change::Pin if before.pinned => items::pin(writer, &ids, Tier::Priority).map(drop),
            Change::Pin => {
                items::pin(writer, &ids, Tier::Working)?;
                // Only a statement can put an item in Priority without pinning it.
                match before.tier {
                    Tier::Working => Ok(()),
                    _ => items::add(writer, &restated(before)).map(drop),
                }
            }
            Change::Correct(_) => {
                replace(writer, self.after, restated(before), before.pinned).map(drop)
            }
            Change::Guard(_) => set_guards(writer, before, &guards_line(before)),
            Change::Delete | Change::Answer(_) => {
                let answer = before.answer.as_deref().unwrap_or_default();
                let now = lookup::item(writer, &ids[0])?;
                record::mark_with(writer, &now, before.status, answer, before.until).map(drop)
            }
        })
    }
}

/// `before npm install, ask git push`
pub fn guards_line(rule: &Item) -> String {
    let before = rule.details.before.iter().map(|pattern| format!("before {pattern}"));
    let ask = rule.details.ask.iter().map(|pattern| format!("ask {pattern}"));
    before.chain(ask).collect::<Vec<_>>().join(", ")
}

/// A pattern with no word before it has the strength of the one that it follows.
fn set_guards(writer: &Writer, rule: &Item, line: &str) -> Result<()> {
    let (mut before, mut ask) = (vec![NO_GUARD.to_owned()], vec![NO_GUARD.to_owned()]);
    let mut is_ask = false;
    for entry in line.split(", ").map(str::trim).filter(|entry| !entry.is_empty()) {
        let pattern;
        (is_ask, pattern) = match entry.split_once(' ') {
            Some(("before" | "before:", rest)) => (false, rest),
            Some(("ask" | "ask:", rest)) => (true, rest),
            _ => (is_ask, entry),
        };
        if is_ask { &mut ask } else { &mut before }.push(pattern.to_owned());
    }
    let details = Details { before, ask, ..Details::default() };
    items::add(writer, &Draft { details, by: By::Person, tier: None, ..restated(rule) }).map(drop)
}

fn restated(item: &Item) -> Draft {
    Draft {
        details: item.details.clone(),
        scope: item.scope.clone(),
        by: item.by,
        tier: Some(item.tier),
        ..Draft::new(item.kind, &item.text)
    }
}

fn replace(writer: &Writer, old: Id, draft: Draft, is_pinned: bool) -> Result<Id> {
    let new = items::add(writer, &Draft { supersedes: vec![old.hex()], ..draft })?.item;
    if is_pinned {
        items::pin(writer, &[new.id.hex()], Tier::Priority)?;
    }
    Ok(new.id)
}
