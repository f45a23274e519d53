//! Takes in what is new on a remote, trusting none of it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use crate::error::{Error, Result};
use crate::export::jsonl;
use crate::export::merge::{self, Merge};
use crate::model::{Body, Envelope, Fact, Id, Origin, Sighting, Via, limits};
use crate::project::{Remote, SHARED_REF};
use crate::store::Ledger;
use crate::text::{clean, clip, counted};
use crate::workspace::{Workspace, Writer};

#[derive(Default)]
pub struct Incoming {
    /// The remote has every shared fact up to this row, and these besides.
    pub row: i64,
    pub ids: HashSet<Id>,
    pub refused: usize,
    /// Whether the chain that the remote had at the last sync has gone.
    pub was_lost: bool,
}

/// A bad line is passed over rather than fatal, or one peer could stop everybody's sync for good.
pub fn receive(writer: &Writer, remote: &Remote, tip: Option<&str>) -> Result<Incoming> {
    let ledger = &writer.ledger;
    let known = ledger.sync_cursor(&remote.name())?.filter(|cursor| !cursor.commit.is_empty());
    // If the remote's chain was deleted or rewritten, everything is compared afresh.
    let cursor =
        known.clone().filter(|cursor| tip.is_some_and(|tip| remote.descends(tip, &cursor.commit)));
    let was_lost = known.is_some() && cursor.is_none();
    let Some(tip) = tip else { return Ok(Incoming { was_lost, ..Incoming::default() }) };
    let batches = remote.batches(cursor.as_ref().map(|cursor| cursor.commit.as_str()), tip)?;
    let (batches, oversize): (Vec<_>, _) =
        batches.into_iter().partition(|batch| batch.bytes <= limits::BATCH_BYTES as u64);
    if batches.iter().map(|batch| batch.bytes).sum::<u64>() > limits::SYNC_BYTES {
        let limit = limits::SYNC_BYTES >> 20;
        return Err(Error::failed(format!(
            "{} has more than the limit of {limit} MiB to take in",
            remote.name()
        ))
        .hint(format!("see who pushed it; deleting {SHARED_REF} there starts it afresh")));
    }

    let mut gate = Gate {
        ledger,
        ids: HashSet::new(),
        highest: HashMap::new(),
        refused: 0,
        first_fault: None,
        later: 0,
    };
    oversize
        .iter()
        .for_each(|_| gate.refuse(format!("a batch is over {} MiB", limits::BATCH_BYTES >> 20)));
    merge::run(ledger, |merge| {
        remote.read(&batches, |text| {
            jsonl::read(text).try_for_each(|(_, line)| match line {
                Ok(envelope) => gate.pass(&envelope, merge),
                Err(fault) => {
                    gate.refuse(fault);
                    Ok(())
                }
            })
        })
    })?;
    Ok(Incoming { row: cursor.map_or(0, |cursor| cursor.row), was_lost, ..gate.close(writer) })
}

struct Gate<'a> {
    ledger: &'a Ledger,
    ids: HashSet<Id>,
    /// The highest counter so far, for the items whose counters are suspiciously high.
    highest: HashMap<Id, u32>,
    refused: usize,
    first_fault: Option<String>,
    later: usize,
}

impl Gate<'_> {
    fn pass(&mut self, envelope: &Envelope, merge: &mut Merge) -> Result<()> {
        match envelope.admit() {
            // It stays on the remote, for the releases that can read it.
            Ok(None) => self.later += 1,
            Ok(Some(admitted)) => match self.objection(&admitted.fact, admitted.json.len())? {
                Some(fault) => self.refuse(fault.to_owned()),
                None => {
                    self.ids.extend([envelope.id, admitted.fact.id]);
                    merge.take(envelope, Some(admitted))?;
                }
            },
            Err(fault) => self.refuse(fault),
        }
        Ok(())
    }

    fn objection(&mut self, fact: &Fact, bytes: usize) -> Result<Option<&'static str>> {
        Ok(match &fact.body {
            _ if bytes > limits::SHARED_BYTES => Some("it is too long"),
            Body::Item(_) => None,
            Body::Sighting(sighting) if !claims_nothing_local(sighting) => {
                Some("it poses as a statement made here")
            }
            Body::Sighting(_) | Body::Mark(_) => {
                self.leaps(fact)?.then_some("its counter leaps ahead")
            }
            _ => Some("it is of a type that is never shared"),
        })
    }

    /// A fixed ceiling would not do: a peer could go right up to it, and never be outranked.
    fn leaps(&mut self, fact: &Fact) -> Result<bool> {
        let counter = fact.body.counter();
        let Some(item) = fact.body.item().filter(|_| counter > limits::COUNTER_STEP) else {
            return Ok(false);
        };
        let highest = match self.highest.entry(item) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let held = self.ledger.facts_about(item)?;
                unknown.insert(held.iter().map(|fact| fact.body.counter()).max().unwrap_or(0))
            }
        };
        let leaps = counter > highest.saturating_add(limits::COUNTER_STEP);
        if !leaps {
            *highest = counter.max(*highest);
        }
        Ok(leaps)
    }

    fn refuse(&mut self, fault: String) {
        self.refused += 1;
        self.first_fault.get_or_insert(fault);
    }

    fn close(self, workspace: &Workspace) -> Incoming {
        if let Some(fault) = self.first_fault {
            let lines = counted(self.refused, "line");
            workspace.warn(Error::failed(format!(
                "passed over {lines} on the remote; the first because {fault}"
            )));
        }
        if self.later > 0 {
            let facts = counted(self.later, "fact");
            workspace.warn(
                Error::failed(format!("passed over {facts} from a newer release"))
                    .hint("upgrade to see them"),
            );
        }
        Incoming { ids: self.ids, refused: self.refused, ..Incoming::default() }
    }
}

/// Whether it claims no session, branch or message here, and no name that is more than a name.
fn claims_nothing_local(sighting: &Sighting) -> bool {
    let is_hash = |id: &String| id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let author = sighting.origin.author.as_deref().map(shared_name);
    (sighting.via, sighting.message, sighting.line) == (Via::Sync, None, None)
        && sighting.quote.is_empty()
        && sighting.commit.as_ref().is_none_or(is_hash)
        && sighting.revision > 0
        && sighting.origin == Origin { author, ..Origin::default() }
}

/// A name as it travels: on one line, and too short to smuggle much in.
pub fn shared_name(name: &str) -> String {
    clip(&clean(name), limits::AUTHOR_CHARS)
}
