//! Checks everything that a model reports, before it is recorded: an agent's `add`, a sweep, the
//! summariser's block and `distill`. It decides who said a thing, whether it is already known, and
//! what it may replace.

mod add;
mod global;
mod speaker;

use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::app::{App, Fresh};
use crate::capture::locate;
use crate::clients;
use crate::detect::{Gist, Relation};
use crate::error::Result;
use crate::items::record::{self, Stated, Statement};
use crate::items::{lookup, related, upkeep};
use crate::model::{By, Details, Draft, Id, Item, Kind, Pattern, Sighting, Status, Tier, Via};
use crate::workspace::{Workspace, Writer};
pub use add::{add, speaker_of};
pub use global::{add_global, pin_global, require_person, unpin_global};
pub use speaker::{Conversation, Doubt, Quote, Speaker, quote_and_remark, spaced};

/// How many of the nearest live items, and of the latest deleted ones, a statement is compared with.
const NEAREST: usize = 12;
const DELETED: usize = 500;

/// A statement as it is to be recorded.
pub struct Admitted {
    draft: Draft,
    statement: Statement,
    /// The items that the statement asked to replace, but is not allowed to.
    spared: Vec<Item>,
    doubt: Option<Doubt>,
}

impl Admitted {
    /// Tells the agent how the result differs from what it asked for, one line per difference.
    pub fn remarks(&self, id: Id) -> Vec<String> {
        let doubt = self.doubt.map(|doubt| {
            format!(
                "{id} is not kept as the person's: {doubt}. If they said it, record it again {}.",
                doubt.remedy()
            )
        });
        let spared = self.spared.iter().map(|old| {
            format!("{} still stands: only the person's own words, as `quote`, can end it.", old.id)
        });
        doubt.into_iter().chain(spared).collect()
    }

    /// Returns None if the item has been forgotten.
    pub fn record(&self, writer: &Writer) -> Result<Option<Stated>> {
        self.statement.record(writer, &self.draft)
    }
}

/// Decides how a draft is recorded. Returns None for a found item (see [`Via::is_found`]) that adds
/// nothing new. Any other draft is always admitted.
pub fn admit(
    workspace: &Workspace,
    mut statement: Statement,
    given: &Draft,
    speaker: &Speaker,
) -> Result<Option<Admitted>> {
    let mut draft = Draft { by: speaker.by(), ..record::placed(workspace, given) };
    let patterns = draft.details.before.iter_mut().chain(&mut draft.details.ask);
    for pattern in patterns {
        // An agent's file tools take absolute paths, so it writes them, but a glob starts at the root.
        if let Some(path) =
            pattern.strip_prefix("edit ").filter(|path| Path::new(path).is_absolute())
        {
            let inside = format!("edit {}", workspace.project.relative(path));
            if inside.parse::<Pattern>().is_ok() {
                *pattern = inside;
            }
        }
    }
    if let Some(quote) = speaker.quote() {
        (statement.message, statement.line) = (Some(quote.message), quote.line);
        statement.quote.clone_from(&quote.words);
    }
    if speaker.doubt() == Some(Doubt::Pasted) {
        draft.tier = Some(Tier::Working);
    }

    let mut spared = Vec::new();
    for typed in std::mem::take(&mut draft.supersedes) {
        let global = lookup::global_rule(workspace, &typed)?;
        let old = global.map_or_else(|| lookup::item(workspace, &typed), Ok)?;
        match replacing(workspace, &old, &draft, &statement)? {
            Replacing::Allowed => draft.supersedes.push(typed),
            Replacing::Disputed => statement.disputes.push(old.id),
            Replacing::Refused => spared.push(old),
        }
    }
    let changes_nothing_else = draft.supersedes.is_empty() && statement.disputes.is_empty();
    let mut known =
        workspace.ledger.item(draft.identity(statement.origin.session.as_deref()).id())?;
    if known.is_none() && changes_nothing_else && !matches!(speaker, Speaker::Typist) {
        known = same_as(workspace, &draft, statement.via)?;
        if let Some(same) = &known {
            (draft.kind, draft.text) = (same.kind, same.text.clone());
        }
    }

    if statement.via.is_found() {
        let adds_something = match &known {
            None => !was_deleted(workspace, &draft, &statement)?,
            // An ended item comes back only when a superseded choice is chosen again.
            Some(item) if item.status.has_ended() => {
                item.status == Status::Superseded && !draft.supersedes.is_empty()
            }
            Some(_) => draft.by == By::Person || !changes_nothing_else,
        };
        if !adds_something {
            return Ok(None);
        }
        draft = as_a_finding(workspace, draft, known.as_ref())?;
    }
    if let Some(quote) = speaker.quote() {
        statement.quoted_details = quote.details_among(&draft.details);
    }
    Ok(Some(Admitted { draft, statement, spared, doubt: speaker.doubt() }))
}

/// Who said a draft that the working agent reports. Its wording must relate to the quote. That is
/// stricter than for found items, because this agent can try again.
pub fn reported(conversation: &Conversation, draft: &Draft) -> Speaker {
    match conversation.speaker(&draft.text, &draft.quote, None) {
        Speaker::Quoted(quote) if !quote.bears_on(&draft.text) => {
            Speaker::Agent(Some(Doubt::Unrelated))
        }
        speaker => speaker,
    }
}

/// The conversation of the session at work, in which to look for these quotes. A client writes its
/// transcript a moment late, so it is read again a few times while a quote is missing.
pub fn conversation(app: &App, quotes: &[&str]) -> Result<Conversation> {
    const PAUSES_MS: [u64; 3] = [100, 200, 400];
    let mut conversation = conversation_so_far(app)?;
    for pause in PAUSES_MS {
        if app.session.is_none() || quotes.iter().all(|quote| conversation.has(quote)) {
            break;
        }
        thread::sleep(Duration::from_millis(pause));
        conversation = conversation_so_far(app)?;
    }
    Ok(conversation)
}

fn conversation_so_far(app: &App) -> Result<Conversation> {
    let Some(session) = &app.session else { return Ok(Conversation::default()) };
    app.catch_up(Fresh::SESSION, &[])?;
    let mut messages = app.ledger.thread(session)?.messages;
    // With no ledger yet, or with capture off, only the transcript has it.
    if messages.is_empty()
        && let Some(path) = locate::of_session(app, session)?
    {
        let threads = app.tolerate(clients::threads(&path)).unwrap_or_default();
        messages = threads.into_iter().flat_map(|thread| thread.messages).collect();
    }
    Ok(Conversation::of(messages))
}

enum Replacing {
    Allowed,
    /// Both items stand, and the old one is shown with the new.
    Disputed,
    Refused,
}

fn replacing(workspace: &Workspace, old: &Item, new: &Draft, how: &Statement) -> Result<Replacing> {
    let is_persons = new.by == By::Person;
    // The person sees what the working agent records, and can undo it. They do not see found items
    // being recorded, so the stricter checks below apply to those.
    if !how.via.is_found() {
        let asks_them = old.by == By::Person && !old.details.ask.is_empty();
        return Ok(if is_persons || !asks_them { Replacing::Allowed } else { Replacing::Refused });
    }
    let is_later = old.status == Status::Active && old.last_at <= how.at;
    let binds = old.by == By::Person || old.tier == Tier::Priority;
    let is_only_theirs_to_dispute = old.pinned || (old.kind.is_rule() && binds);
    if !is_later || new.kind == Kind::Question || (is_only_theirs_to_dispute && !is_persons) {
        return Ok(Replacing::Refused);
    }
    let was_typed = |said: &Sighting| said.via == Via::Hand && said.message.is_none();
    let is_kept = old.pinned
        || !old.details.ask.is_empty()
        || was_ever(workspace, old, |said| was_typed(said) || came_from_outside(said))?;
    Ok(if is_kept || (binds && !is_persons) { Replacing::Disputed } else { Replacing::Allowed })
}

/// The live item that the draft repeats in other words. Only rules and found items are merged like
/// this: anything else that was recorded on purpose keeps its own wording.
fn same_as(workspace: &Workspace, draft: &Draft, via: Via) -> Result<Option<Item>> {
    if draft.kind == Kind::Question || !(draft.kind.is_rule() || via.is_found()) {
        return Ok(None);
    }
    let gist = Gist::new(&draft.text, &draft.details.rejected);
    Ok(related::nearest(workspace, &draft.text, NEAREST)?.into_iter().find(|item| {
        (item.kind == draft.kind || (item.kind.is_rule() && draft.kind.is_rule()))
            && item.scope == draft.scope
            && gist.compare(&upkeep::gist(item)) == Relation::Same
    }))
}

/// Whether a found item repeats a deleted one. Being merely similar is enough, unless the person
/// said it after the deletion.
fn was_deleted(workspace: &Workspace, draft: &Draft, how: &Statement) -> Result<bool> {
    let gist = Gist::new(&draft.text, &draft.details.rejected);
    for item in workspace.ledger.deleted_items(DELETED)? {
        let stays_deleted = match gist.compare(&upkeep::gist(&item)) {
            Relation::Same => true,
            Relation::Alike if item.kind == draft.kind => {
                draft.by == By::Agent || workspace.ledger.last_marked(item.id)? >= how.at
            }
            _ => false,
        };
        if stays_deleted {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A new found item starts in Working, and keeps its guards only if the person said it. A known
/// item gains cues or guards only if it has none.
fn as_a_finding(workspace: &Workspace, mut draft: Draft, known: Option<&Item>) -> Result<Draft> {
    if draft.by == By::Agent {
        (draft.details.before, draft.details.ask) = Default::default();
    }
    let Some(known) = known else { return Ok(Draft { tier: Some(Tier::Working), ..draft }) };
    let mut details = Details::default();
    if known.details.before.is_empty() && known.details.ask.is_empty() {
        (details.before, details.ask) = (draft.details.before, draft.details.ask);
    }
    if known.details.cues.is_empty() {
        details.cues = draft.details.cues;
    }
    // Working gives way to a tier set by a sweep or a pin. It would override the tier of an
    // imported or synced item, so for those none is set.
    let tier = (!was_ever(workspace, known, came_from_outside)?).then_some(Tier::Working);
    Ok(Draft { details, tier, ..draft })
}

fn came_from_outside(sighting: &Sighting) -> bool {
    matches!(sighting.via, Via::Import | Via::Sync)
}

fn was_ever(workspace: &Workspace, item: &Item, test: impl Fn(&Sighting) -> bool) -> Result<bool> {
    let sightings = workspace.ledger.sightings(item.id)?;
    Ok(sightings.iter().any(|sighting| test(sighting)))
}
