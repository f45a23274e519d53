//! Takes in facts from outside, in any order: the merge behind `import` and `sync`.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::error::Result;
use crate::model::{Admitted, Body, Envelope, Fact, Id, Session, Time, Via};
use crate::store::Ledger;

/// What became of the facts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct MergeCounts {
    pub added: usize,
    pub known: usize,
    /// Left out, because what they are about has been forgotten here.
    pub forgotten: usize,
}

pub struct Merge<'a> {
    ledger: &'a Ledger,
    counts: MergeCounts,
    /// By target. They wait until the end, so that the order of the facts does not matter.
    tombstones: BTreeMap<Id, Vec<Admitted>>,
    /// The items whose text had to be cleaned, by their old and their new id.
    renamed: BTreeMap<Id, Id>,
    /// The copies that an earlier release had redacted, of items that have now come in whole.
    stand_ins: Vec<Id>,
}

/// Runs `feed` in one transaction. Gives the counts, and the things that were forgotten elsewhere
/// but are held here: nothing from outside erases.
pub fn run(
    ledger: &Ledger,
    feed: impl FnOnce(&mut Merge) -> Result<()>,
) -> Result<(MergeCounts, Vec<Id>)> {
    ledger.transaction(|| {
        let mut merge = Merge {
            ledger,
            counts: MergeCounts::default(),
            tombstones: BTreeMap::new(),
            renamed: ledger.renames()?.into_iter().collect(),
            stand_ins: Vec::new(),
        };
        ledger.in_bulk(|| feed(&mut merge))?;
        merge.follow_renames()?;
        merge.drop_stand_ins()?;
        let spared = merge.settle_tombstones()?;
        Ok((merge.counts, spared))
    })
}

impl Merge<'_> {
    /// `admitted` is what [`Envelope::admit`] made of the envelope.
    pub fn take(&mut self, envelope: &Envelope, admitted: Option<Admitted>) -> Result<()> {
        let Some(admitted) = admitted else {
            return self.count(envelope.id, self.ledger.carry(envelope)?);
        };
        match &admitted.fact.body {
            Body::Tombstone(tombstone) => {
                self.tombstones.entry(tombstone.target).or_default().push(admitted);
                return Ok(());
            }
            Body::Item(_) if admitted.fact.id != envelope.id => {
                if self.ledger.is_forgotten(envelope.id)? {
                    return self.count(envelope.id, false);
                }
                self.ledger.remember_rename(envelope.id, admitted.fact.id)?;
                self.renamed.insert(envelope.id, admitted.fact.id);
            }
            Body::Item(_) => self.stand_ins.extend(self.renamed.remove(&envelope.id)),
            _ => {}
        }
        self.append(&admitted)
    }

    fn append(&mut self, Admitted { fact, json }: &Admitted) -> Result<()> {
        self.count(fact.id, self.ledger.append_as(fact, || json.clone())?)
    }

    fn count(&mut self, id: Id, was_added: bool) -> Result<()> {
        match was_added {
            true => self.counts.added += 1,
            false if self.ledger.has_fact(id)? => self.counts.known += 1,
            false => self.counts.forgotten += 1,
        }
        Ok(())
    }

    /// Moves all that was said of each item under its old id to its new one. What stayed behind
    /// would belong to no item, where `forget` could not reach it.
    fn follow_renames(&mut self) -> Result<()> {
        let (mut moving, mut copied) = (BTreeMap::new(), Vec::new());
        for &old in self.renamed.keys() {
            let about = self.ledger.facts_about(old)?;
            if self.ledger.has_fact(old)? {
                // An earlier release stored it here as it was, and nothing from outside erases.
                copied.extend(about);
            } else {
                let mut successors = self.ledger.sightings_of_successors(old)?;
                successors.retain(|fact| self.under_new_ids(fact).id != fact.id);
                moving.extend(about.into_iter().chain(successors).map(|fact| (fact.id, fact)));
            }
        }
        for fact in &copied {
            self.ledger.append(&self.under_new_ids(fact))?;
        }
        for fact in moving.values() {
            // It is counted as what it becomes, so that taking it in again adds nothing.
            let moved = self.under_new_ids(fact);
            self.counts.added = self.counts.added.saturating_sub(1);
            self.count(moved.id, self.ledger.append(&moved)?)?;
        }
        self.ledger.erase(&Vec::from_iter(moving.into_keys()))
    }

    /// One stays if anything was done with it here, or if it stands for another item too.
    fn drop_stand_ins(&self) -> Result<()> {
        let is_as_sent =
            |fact: &Fact| matches!(&fact.body, Body::Sighting(own) if own.via == Via::Sync);
        for &id in self.stand_ins.iter().filter(|id| !self.renamed.values().any(|new| new == *id)) {
            let about = self.ledger.facts_about(id)?;
            if about.iter().all(is_as_sent) {
                self.ledger.erase(&Vec::from_iter(about.iter().map(|fact| fact.id).chain([id])))?;
            }
        }
        Ok(())
    }

    fn under_new_ids(&self, fact: &Fact) -> Fact {
        let rename = |id: &mut Id| *id = *self.renamed.get(id).unwrap_or(id);
        let mut body = fact.body.clone();
        match &mut body {
            Body::Sighting(sighting) => {
                rename(&mut sighting.item);
                sighting.supersedes.iter_mut().for_each(rename);
                // Two items that differed only in a secret are now one.
                sighting.supersedes.retain(|old| *old != sighting.item);
            }
            Body::Mark(mark) => rename(&mut mark.item),
            _ => {}
        }
        if body == fact.body { fact.clone() } else { Fact::new(body, fact.at) }
    }

    fn settle_tombstones(&mut self) -> Result<Vec<Id>> {
        let mut spared = Vec::new();
        if self.tombstones.is_empty() {
            return Ok(spared);
        }
        let sessions = self.ledger.sessions(Time(i64::MIN))?;
        let sessions: HashSet<_> =
            sessions.iter().map(|session| Session::id(&session.name)).collect();
        let lifts =
            |admitted: &Admitted| matches!(&admitted.fact.body, Body::Tombstone(own) if own.lifted);
        for (target, mut group) in std::mem::take(&mut self.tombstones) {
            let winner = group.iter().max_by_key(|own| (own.fact.body.counter(), !lifts(own)));
            let ours = self.ledger.next_tombstone(target, false)?.counter - 1;
            let forgets =
                winner.is_some_and(|winner| !lifts(winner) && winner.fact.body.counter() >= ours);
            if self.ledger.is_forgotten(target)? {
                // Only an `add` here brings back what was forgotten here.
                for own in std::mem::take(&mut group) {
                    match lifts(&own) && !self.ledger.has_fact(own.fact.id)? {
                        true => self.counts.forgotten += 1,
                        false => group.push(own),
                    }
                }
            } else if forgets && (self.ledger.has_fact(target)? || sessions.contains(&target)) {
                spared.push(target);
                continue;
            }
            group.iter().try_for_each(|tombstone| self.append(tombstone))?;
        }
        Ok(spared)
    }
}
