//! Recognises a known item in a file that shows it shortened, by its title, or with its reason.

use std::collections::{BTreeMap, HashSet};

use super::notes::{Entry, NO_REASON, Passage};
use crate::error::Result;
use crate::items::{lookup, wording};
use crate::model::{Details, Draft, Handoff, Id, Item, Kind};
use crate::store::{Lines, Selection};
use crate::text::normalise;
use crate::text::words::words;
use crate::views;
use crate::workspace::Workspace;

/// Words that the generated files put around what they show.
const LAYOUT: &str = "completed remaining read first in confirmed by failed because reason rejected \
    options scope files next action tests blocked on of done";

/// Past this a reason starts afresh, and the earlier ones are left to the item's history.
const MERGED_BYTES: usize = 4_000;

/// What the ledger held when the import began.
pub struct Known<'a> {
    workspace: &'a Workspace,
    /// By each normalised text that a view may open the item with.
    items: BTreeMap<String, Vec<Id>>,
    /// The words of each sweep's handoff.
    handoffs: Vec<HashSet<String>>,
    generated: Vec<Lines>,
}

impl<'a> Known<'a> {
    pub fn load(workspace: &'a Workspace) -> Result<Self> {
        let ledger = &workspace.ledger;
        let mut items = BTreeMap::<_, Vec<_>>::new();
        let mut around = format!("{LAYOUT} {}", workspace.project.name());
        for item in ledger.items(&Selection { with_ended: true, ..Selection::default() })? {
            // The notepad lists blockers within its note on the handoff.
            if item.kind == Kind::Blocker {
                around.extend([" ", &item.text]);
            }
            let scoped = format!("In {}/: {}", item.scope, item.text);
            let scoped = (!item.scope.is_empty()).then_some(&scoped);
            for name in [&item.text, &item.details.title].into_iter().chain(scoped) {
                items.entry(normalise(name)).or_default().push(item.id);
            }
        }
        items.remove("");
        let words_of = |handoff: &Handoff| {
            vocabulary(said(handoff).chain([&around]).chain(&wording::tally(handoff)))
        };
        let handoffs = ledger.sweeps(None)?.iter().map(|sweep| words_of(&sweep.handoff)).collect();
        Ok(Self { workspace, items, handoffs, generated: views::generated_lines(workspace)? })
    }

    /// The lines of a text that we lately wrote to RESUME.md or the notepad.
    pub fn generated_lines(&self, text: &str) -> Passage {
        Passage::of(
            text.lines().filter(|line| self.generated.iter().any(|ours| ours.contains(line))),
        )
    }

    pub fn has_handoff(&self, handoff: &Handoff) -> bool {
        let own = vocabulary(said(handoff));
        !own.is_empty() && self.handoffs.iter().any(|known| own.is_subset(known))
    }

    /// What the entry adds, if anything. It adds to an item's details, and never replaces them.
    pub fn news(&self, entry: &Entry) -> Result<Option<Draft>> {
        if entry.ended.is_some() {
            return Ok(None);
        }
        let ledger = &self.workspace.ledger;
        let mut draft = entry.draft.clone().cleaned();
        let id = draft.identity(None).id();
        let mut by_id = Vec::new();
        if let Some(shown) = entry.id.as_deref().map(Id::starting_with).transpose()? {
            if ledger.forgotten_in(&shown)?.is_some() {
                return Ok(None);
            }
            by_id = ledger.ids_in(&shown)?;
        }
        let own = vocabulary(
            draft.details.texts().chain([&draft.text]).filter(|text| *text != NO_REASON),
        );
        if draft.kind == Kind::Task && entry.at.is_some() && self.is_progress_note(&draft, &own) {
            return Ok(None);
        }
        // On one line, a bracket in the text may have been taken for the start of its reason.
        let line = format!("{} ({}{})", draft.text, draft.details.why, draft.details.evidence);
        let named = [self.named_by(&draft.text), self.named_by(&line)].concat();
        for candidate in named.into_iter().chain([id]).chain(by_id.clone()) {
            let item = lookup::find_item(self.workspace, candidate)?;
            // A view does not always say what kind an item is.
            let fits = |item: &Item| {
                [Kind::Note, item.kind].contains(&draft.kind) || by_id.contains(&item.id)
            };
            let item = item.filter(fits);
            if item
                .map(|item| self.ever_said(&item))
                .transpose()?
                .is_some_and(|known| own.is_subset(&known))
            {
                return Ok(None);
            }
        }
        if let Some(item) = ledger.item(id)? {
            draft = Draft { tier: None, details: merged(item.details, draft.details), ..draft };
        }
        Ok(Some(draft))
    }

    /// Whether a task only says what the notepad shows of a handoff.
    fn is_progress_note(&self, task: &Draft, own: &HashSet<String>) -> bool {
        !task.details.why.is_empty() && self.handoffs.iter().any(|known| own.is_subset(known))
    }

    /// The items that a text may be a view of: whole, with an aside in brackets, or cut short.
    fn named_by(&self, text: &str) -> Vec<Id> {
        /// More than a line of a view can hold, or than could share its opening by chance.
        const ENOUGH: usize = 20;
        let asides = text.match_indices(" (").take(ENOUGH).map(|(start, _)| &text[..start]);
        let whole = asides.chain([text]).filter_map(|name| self.items.get(&normalise(name)));
        let opening = text.strip_suffix('…').map(normalise);
        let cut = opening.iter().flat_map(|opening| {
            let from = self.items.range(opening.clone()..).take(ENOUGH);
            from.take_while(move |(name, _)| name.starts_with(opening)).map(|(_, ids)| ids)
        });
        whole.chain(cut).flatten().copied().collect()
    }

    fn ever_said(&self, item: &Item) -> Result<HashSet<String>> {
        let history = self.workspace.ledger.history(item.id)?;
        let earlier =
            history.iter().flat_map(|history| &history.sightings).map(|said| &said.details);
        let around = format!("{LAYOUT} {} {}", item.kind, item.scope);
        let details = earlier.chain([&item.details]).flat_map(Details::texts);
        Ok(vocabulary(details.chain([&item.text, &around])))
    }
}

fn vocabulary<'t>(texts: impl Iterator<Item = &'t String>) -> HashSet<String> {
    texts.flat_map(|text| words(text)).collect()
}

/// A file with no note may be one that was only seen to be written, which no sweep names.
fn said(handoff: &Handoff) -> impl Iterator<Item = &String> {
    let Handoff { goal, state, completed, remaining, next, tests, read_first, files } = handoff;
    let noted = files.iter().filter(|file| !file.note.is_empty());
    [goal, state, next, tests]
        .into_iter()
        .chain(completed)
        .chain(remaining)
        .chain(read_first.iter().flat_map(|reading| [&reading.path, &reading.why]))
        .chain(noted.flat_map(|file| [&file.path, &file.note]))
}

/// Combines two versions of an item's details, since we cannot tell which is better.
fn merged(mut known: Details, read: Details) -> Details {
    let Details { title, why, rejected, options, evidence, files, cues, before, ask } = read;
    for (known, read) in
        [(&mut known.title, title), (&mut known.why, why), (&mut known.evidence, evidence)]
    {
        if known.is_empty() || known == NO_REASON || known.len() > MERGED_BYTES && !read.is_empty()
        {
            *known = read;
        } else if read != NO_REASON && !known.contains(&read) {
            known.extend(["\n", &read]);
        }
    }
    for (known, mut read) in [
        (&mut known.rejected, rejected),
        (&mut known.options, options),
        (&mut known.files, files),
        (&mut known.cues, cues),
        (&mut known.before, before),
        (&mut known.ask, ask),
    ] {
        read.retain(|value| !known.contains(value));
        known.append(&mut read);
    }
    known
}
