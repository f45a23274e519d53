//! Works out what goes with the thing that is to be forgotten.

use std::collections::BTreeSet;

use super::words::{taken_from, texts};
use super::{ForgetCounts, Target};
use crate::error::Result;
use crate::model::{Body, Fact, Id, Session, Via};
use crate::workspace::Workspace;

/// What to erase, and what to bar from coming back.
#[derive(Default)]
pub struct Plan {
    pub erased: Vec<Id>,
    pub barred: BTreeSet<Id>,
    pub shared: Vec<Id>,
    pub counts: ForgetCounts,
}

impl Plan {
    pub fn of(workspace: &Workspace, targets: &[Target]) -> Result<Self> {
        let mut plan = Self::default();
        targets.iter().try_for_each(|target| plan.add(workspace, target))?;
        Ok(plan)
    }

    fn add(&mut self, workspace: &Workspace, target: &Target) -> Result<()> {
        let ledger = &workspace.ledger;
        match target {
            Target::One(id) => match ledger.fact(*id)?.map(|fact| fact.body) {
                Some(Body::Sweep(_)) => self.counts.sweeps += usize::from(self.bar(*id)),
                Some(Body::Item(_)) => self.add_item(workspace, *id)?,
                Some(said) => self.add_with_derived(workspace, &said)?,
                None if ledger.is_forgotten(*id)? => {}
                None => self.add_item(workspace, *id)?,
            },
            Target::Early(reply) => {
                self.add_with_derived(workspace, &Body::Message(reply.clone()))?
            }
            Target::Before(time) => {
                ledger.said_before(*time)?.into_iter().for_each(|id| self.add_message(id))
            }
            Target::Session(name) => self.add_session(workspace, name)?,
        }
        Ok(())
    }

    /// A message or a summary goes with what word rules or a model took from it. What someone set
    /// out to record stays, and is listed as a copy.
    fn add_with_derived(&mut self, workspace: &Workspace, said: &Body) -> Result<()> {
        let (ledger, source) = (&workspace.ledger, said.id());
        self.add_message(source);
        let is_from_it = taken_from(&texts(said).join("\n"));
        let is_summary = matches!(said, Body::Compaction(_));
        let mut items = BTreeSet::new();
        for Fact { id, body, .. } in ledger.found_sightings()? {
            let Body::Sighting(sighting) = &body else { continue };
            let Some(item) = ledger.item(sighting.item)? else { continue };
            // A summariser names no message for most of what it writes, so its words have to tell.
            let could_be = match is_summary {
                true => sighting.via == Via::Summary,
                false => sighting.message.is_none(),
            };
            if sighting.message == Some(source)
                || could_be && body.session() == said.session() && is_from_it(&item.text)
            {
                self.erased.push(id);
                items.insert(item.id);
            }
        }
        for id in ledger.marks_distilled_from(said.session().unwrap_or_default())? {
            if let Some(Fact { body: Body::Mark(mark), .. }) = ledger.fact(id)? {
                self.erased.extend((!is_summary && is_from_it(&mark.answer)).then_some(id));
            }
        }
        for item in items {
            let sightings = ledger.sightings(item)?;
            let mut statements = sightings.iter().filter(|own| is_statement(own.via));
            if statements.all(|own| self.erased.contains(&own.id)) {
                self.add_item(workspace, item)?;
            }
        }
        Ok(())
    }

    fn add_session(&mut self, workspace: &Workspace, name: &str) -> Result<()> {
        let mut stated = BTreeSet::new();
        for Fact { id, body, .. } in workspace.ledger.facts_of_session(name)? {
            stated.extend(body.item());
            self.counts.sweeps += usize::from(matches!(body, Body::Sweep(_)));
            match body {
                // Each is barred by itself, since a fork's transcript holds it under another session.
                Body::Message(_) | Body::Compaction(_) => self.add_message(id),
                _ => self.erased.push(id),
            }
        }
        for item in stated {
            if is_only_of(workspace, item, name)? {
                self.add_item(workspace, item)?;
            }
        }
        self.erased.extend(workspace.ledger.marks_distilled_from(name)?);
        self.barred.insert(Session::id(name));
        Ok(())
    }

    fn add_item(&mut self, workspace: &Workspace, id: Id) -> Result<()> {
        if self.bar(id) {
            self.erased.extend(workspace.ledger.facts_about(id)?.iter().map(|fact| fact.id));
            self.counts.items += 1;
            self.shared.extend(workspace.ledger.is_shared(id)?.then_some(id));
        }
        Ok(())
    }

    fn add_message(&mut self, id: Id) {
        self.counts.messages += usize::from(self.bar(id));
    }

    /// Says whether it was new to the plan.
    fn bar(&mut self, id: Id) -> bool {
        self.erased.push(id);
        self.barred.insert(id)
    }
}

fn is_statement(via: Via) -> bool {
    !matches!(via, Via::Pin | Via::Sync)
}

/// Whether the item began in that session, and nobody here has stated it outside it.
fn is_only_of(workspace: &Workspace, item: Id, session: &str) -> Result<bool> {
    let Some((item, history)) = workspace.ledger.item(item)?.zip(workspace.ledger.history(item)?)
    else {
        return Ok(false);
    };
    let mut statements = history.sightings.iter().filter(|sighting| is_statement(sighting.via));
    Ok(item.session.as_deref() == Some(session)
        && statements.all(|sighting| sighting.origin.session.as_deref() == Some(session)))
}
