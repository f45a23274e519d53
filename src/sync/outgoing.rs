//! Decides what leaves the machine.
//!
//! An item travels as it stands: its text, one sighting that sums up its details, and its winning
//! mark. Earlier wordings stay here, as do the sessions, branches and messages that it came from,
//! and the quote of what the person typed.

use std::collections::{HashSet, VecDeque};

use super::incoming::{Incoming, shared_name};
use super::unmerged;
use crate::error::{Error, Result};
use crate::export::jsonl;
use crate::forget::has_secret;
use crate::model::{
    Body, Details, Envelope, Fact, Id, Item, Kind, Mark, NO_GUARD, Origin, Recorded, Sighting,
    Status, Tier, Via, limits,
};
use crate::store::History;
use crate::workspace::{Workspace, Writer};

#[derive(Default)]
pub struct Outgoing {
    pub lines: Vec<String>,
    /// The items whose text is among the lines, as it leaves.
    pub items: Vec<Item>,
    /// The deleted and forgotten items, of which only a mark leaves.
    withdrawn: usize,
    /// The new sightings among the lines. Once sent they are kept here too, which is how an item
    /// is known to be shared.
    pub snapshots: Vec<Fact>,
}

impl Outgoing {
    /// How many items the lines are about.
    pub fn count(&self) -> usize {
        self.items.len() + self.withdrawn
    }
}

struct Collector<'a> {
    workspace: &'a Workspace,
    remote: &'a Incoming,
    outgoing: Outgoing,
}

/// All that is to be shared and that the remote lacks. It looks only at what has changed or been
/// merged since the last sync, and at this clone's work in progress.
pub fn gather(writer: &Writer, remote: &Incoming) -> Result<Outgoing> {
    let ledger = &writer.ledger;
    for merge in writer.branches().new_merges(ledger)? {
        writer.append(Body::Merge(merge))?;
    }
    let mut collector = Collector { workspace: writer, remote, outgoing: Outgoing::default() };
    let mut pending = VecDeque::from(ledger.items_touched(remote.row)?);
    pending.extend(ledger.merged_since(remote.row)?);
    pending.extend(ledger.shared_in_progress()?);
    let mut shared = HashSet::new();
    while let Some(id) = pending.pop_front() {
        if !shared.contains(&id) && collector.consider(id, &shared)? {
            shared.insert(id);
            pending.extend(ledger.replacements(id)?);
        }
    }
    Ok(collector.outgoing)
}

impl Collector<'_> {
    /// Adds the item's news if it is one to share, and says whether it is.
    fn consider(&mut self, id: Id, shared: &HashSet<Id>) -> Result<bool> {
        let ledger = &self.workspace.ledger;
        let Some(mut history) = ledger.history(id)? else {
            if ledger.is_forgotten(id)? {
                self.withdraw(id, &ledger.marks(id)?)?;
            }
            return Ok(false);
        };
        // Git shares a file of instructions, and a client's memory is private.
        history.sightings.retain(|sighting| sighting.source.is_empty());
        for Recorded { body: sighting, .. } in &mut history.sightings {
            sighting.quote.clear();
            // What word rules or a model said of an item quotes the conversation; its cues and
            // guards do not.
            if sighting.via.is_found() {
                let Details { cues, before, ask, .. } = std::mem::take(&mut sighting.details);
                sighting.details = Details { cues, before, ask, ..Details::default() };
            }
        }
        history.sightings.sort_by_key(Recorded::<Sighting>::rank);
        let item = Item::derive(&history.identity, &history.sightings, &history.marks);
        let was_shared = history.sightings.iter().any(|own| own.via == Via::Sync && !is_bare(own));
        let mut replaces_shared = false;
        for old in &item.supersedes {
            replaces_shared = replaces_shared || shared.contains(old) || ledger.is_shared(*old)?;
        }
        let is_wanted = replaces_shared
            || item.tier == Tier::Priority
            || item.tier == Tier::Working && matches!(item.kind, Kind::Failed | Kind::Question);
        let is_stated = history.sightings.iter().any(|own| !own.via.is_found() && !is_bare(own));
        if item.status != Status::Deleted && (was_shared || is_wanted && is_stated) {
            return self.send(item, history).map(|()| true);
        }
        if was_shared {
            self.withdraw(id, &history.marks)?;
        }
        if replaces_shared {
            self.send_bare(&item, &history.sightings)?;
        }
        Ok(was_shared || replaces_shared)
    }

    /// For an item that stays here: only what it superseded, and whether that work is merged.
    /// Without that, a teammate would take the older item's mark to hold on every branch.
    fn send_bare(&mut self, item: &Item, ranked: &[Recorded<Sighting>]) -> Result<()> {
        let Some(Fact { at, body: Body::Sighting(whole), .. }) = self.snapshot(item, ranked)?
        else {
            return Ok(());
        };
        let mut shared = ranked.iter().filter(|own| own.via == Via::Sync);
        if shared.next_back().is_some_and(|last| {
            (&last.supersedes, &last.commit) == (&whole.supersedes, &whole.commit)
        }) {
            return Ok(());
        }
        let bare =
            Sighting { details: Details::default(), tier: None, spelling: String::new(), ..*whole };
        let fact = Fact::new(Body::Sighting(Box::new(bare)), at);
        self.outgoing.lines.push(jsonl::line(&Envelope::of(&fact)?)?);
        self.outgoing.snapshots.push(fact);
        Ok(())
    }

    fn send(&mut self, item: Item, history: History) -> Result<()> {
        let snapshot = self.snapshot(&item, &history.sightings)?;
        let synced = history.sightings.iter().filter(|own| own.via == Via::Sync);
        let mut news = Vec::new();
        for id in synced.clone().map(|own| own.id) {
            news.extend(self.is_news(id)?.then_some(id));
        }
        news.extend(self.unsent_mark(item.id, &history.marks)?);
        if news.is_empty() && snapshot.is_none() {
            return Ok(());
        }
        // The remote may have missed the item while it was deleted, so it gets enough to show it.
        let latest = synced
            .map(|own| own.id)
            .next_back()
            .filter(|id| snapshot.is_none() && !news.contains(id));
        let mut lines = Vec::new();
        for id in [item.id].into_iter().chain(latest).chain(news) {
            if self.remote.ids.contains(&id) {
                continue;
            }
            // An earlier release may have stored one, and a fact cannot be redacted under its hash.
            if self.workspace.ledger.fact(id)?.is_some_and(|fact| has_secret(&fact.body)) {
                let fault = format!("{} seems to hold a secret, and is not shared", item.id);
                let mend = format!("`ledger forget {}` erases it; add it again without", item.id);
                self.workspace.warn(Error::failed(fault).hint(mend));
                return Ok(());
            }
            lines.extend(self.line(id)?);
        }
        if let Some(snapshot) = &snapshot {
            lines.push(jsonl::line(&Envelope::of(snapshot)?)?);
        }
        if lines.iter().any(|line| line.len() > limits::SHARED_BYTES) {
            self.workspace.warn(Error::failed(format!("{} is too long to share", item.id)));
            return Ok(());
        }
        self.outgoing.lines.extend(lines);
        self.outgoing.snapshots.extend(snapshot);
        self.outgoing.items.push(item);
        Ok(())
    }

    /// A sighting that outranks all the others and says how the item stands, unless the last that
    /// was shared already does.
    fn snapshot(&mut self, item: &Item, ranked: &[Recorded<Sighting>]) -> Result<Option<Fact>> {
        let Some(last) = ranked.last() else { return Ok(None) };
        let shared = ranked.iter().rfind(|own| own.via == Via::Sync).map(|own| &own.body);
        let commit =
            unmerged::commit(self.workspace, item, shared.and_then(|own| own.commit.as_deref()))?;
        let is_respelt = ranked.iter().any(|own| own.spelling == item.text);
        let spelling = if is_respelt { item.text.clone() } else { String::new() };
        let details = with_cleared_guards(item.details.clone(), ranked);
        if let Some(shared) = shared {
            // A pin here outranks a teammate's tier, but must not be sent again after every sync.
            let was_moved =
                last.via != Via::Sync && (shared.tier != Some(item.tier) || item.by > shared.by);
            // Going back to an earlier choice changes no field, but its time decides which stands.
            let replaces_again = last.via != Via::Sync && !last.supersedes.is_empty();
            if (&shared.details, &shared.supersedes, &shared.commit, &shared.spelling)
                == (&details, &item.supersedes, &commit, &spelling)
                && !(was_moved || replaces_again)
            {
                return Ok(None);
            }
        }
        let author = item.author.clone().filter(|_| shared.is_none());
        let author = author.or_else(|| self.workspace.project.git.as_ref()?.author());
        let sighting = Sighting {
            item: item.id,
            revision: last.revision.saturating_add(1),
            details,
            tier: Some(item.tier),
            supersedes: item.supersedes.clone(),
            by: item.by,
            via: Via::Sync,
            origin: Origin {
                author: author.as_deref().map(shared_name).filter(|name| !name.is_empty()),
                ..Origin::default()
            },
            message: None,
            line: None,
            quote: String::new(),
            quoted_details: Vec::new(),
            source: String::new(),
            disputes: Vec::new(),
            commit,
            spelling,
        };
        let at = if shared.is_none() { item.at } else { item.last_at };
        Ok(Some(Fact::new(Body::Sighting(Box::new(sighting)), at)))
    }

    /// The winning mark, if the remote may lack it. One that was made before its item was shared
    /// has never left.
    fn unsent_mark(&self, item: Id, marks: &[Recorded<Mark>]) -> Result<Option<Id>> {
        let Some(mark) = Mark::winner(marks).map(|mark| mark.id) else { return Ok(None) };
        let ledger = &self.workspace.ledger;
        let is_newly_shared =
            !ledger.is_forgotten(item)? && !ledger.was_shared_by(item, self.remote.row)?;
        Ok((self.is_news(mark)? || is_newly_shared && !self.remote.ids.contains(&mark))
            .then_some(mark))
    }

    fn withdraw(&mut self, item: Id, marks: &[Recorded<Mark>]) -> Result<()> {
        if let Some(mark) = self.unsent_mark(item, marks)? {
            let line = self.line(mark)?;
            self.outgoing.lines.extend(line);
            self.outgoing.withdrawn += 1;
        }
        Ok(())
    }

    fn is_news(&self, fact: Id) -> Result<bool> {
        Ok(!self.remote.ids.contains(&fact)
            && self.workspace.ledger.is_newer(fact, self.remote.row)?)
    }

    fn line(&self, fact: Id) -> Result<Option<String>> {
        Ok(self.workspace.ledger.envelope_of(fact)?.as_ref().map(jsonl::line).transpose()?)
    }
}

/// Whether a shared sighting only says what its item superseded.
fn is_bare(sighting: &Sighting) -> bool {
    sighting.via == Via::Sync && sighting.tier.is_none() && !sighting.supersedes.is_empty()
}

/// An empty list states nothing, so a guard that was shared and is now gone is cleared in words.
fn with_cleared_guards(mut details: Details, sightings: &[Recorded<Sighting>]) -> Details {
    for shared in sightings.iter().filter(|own| own.via == Via::Sync).map(|own| &own.details) {
        for (now, then) in [(&mut details.before, &shared.before), (&mut details.ask, &shared.ask)]
        {
            if now.is_empty() && !then.is_empty() {
                now.push(NO_GUARD.to_owned());
            }
        }
    }
    details
}
