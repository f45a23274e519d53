//! `add`, from a terminal, an agent's shell or MCP.

use super::{Doubt, Speaker, admit, conversation, reported};
use crate::app::App;
use crate::error::{Error, Result};
use crate::items::record::{self, Effect, Stated, Statement};
use crate::items::{guards, lookup, upkeep, wording};
use crate::model::{By, Draft, Via};
use crate::workspace::Writer;

/// What `add` did.
pub struct Added {
    pub stated: Stated,
    /// Warnings and advice for whoever added it, one per line.
    pub remarks: String,
}

/// Whose statement the draft is. `by_hand` says that no agent is running the command.
pub fn speaker_of(app: &App, draft: &Draft, by_hand: bool) -> Result<Speaker> {
    if by_hand && draft.by == By::Person {
        return Ok(Speaker::Typist);
    }
    if draft.quote.is_empty() && draft.by == By::Agent {
        return Ok(Speaker::Agent(None));
    }
    if !draft.quote.is_empty() {
        return Ok(reported(&conversation(app, &[&draft.quote])?, draft));
    }
    let conversation = conversation(app, &[])?;
    // `by: person` without a quote is trusted when there is no conversation to check it against,
    // unless the rule has an `ask` guard.
    let hangs_on_it = !draft.details.ask.is_empty();
    Ok(match conversation.speaker(&draft.text, &draft.text, None) {
        Speaker::Agent(_) if conversation.is_empty() && !hangs_on_it => Speaker::Claimed,
        Speaker::Agent(Some(Doubt::NotTyped)) => Speaker::Agent(Some(Doubt::Unquoted)),
        speaker => speaker,
    })
}

pub fn add(writer: &Writer, draft: &Draft, speaker: &Speaker) -> Result<Added> {
    if !draft.details.guard_faults(draft.kind).is_empty() {
        return Err(Error::input(draft.faults().join("\n")).hint(
            "nothing was saved, not even the rule. Add it again with a plain command as the \
             pattern (no regular expression), or without `before` and `ask`",
        ));
    }
    record::prepare_to_add(writer, draft)?;
    let lost = || Error::failed(format!("the {} could not be brought back", draft.kind));
    let admitted = admit(writer, Statement::new(writer, Via::Hand), draft, speaker)?;
    let admitted = admitted.ok_or_else(lost)?;
    let stated = admitted.record(writer)?.ok_or_else(lost)?;

    let (item, mut remarks) = (&stated.item, Vec::new());
    if speaker.quote().is_some() && stated.effect == Effect::Saved {
        remarks.push(format!("It is kept as the person's. `ledger delete {}` undoes it.", item.id));
    }
    remarks.extend(admitted.remarks(item.id));
    if draft.details.states_guards() && item.kind.is_rule() {
        remarks.extend(guards::remarks(writer, item)?);
        remarks.extend(lookup::global_copy_remark(writer, item.id));
    }
    remarks.extend(stated.superseded.iter().map(|id| format!("It supersedes {id}.")));
    remarks
        .extend(item.status.has_ended().then(|| format!("It stays {}.", wording::revival(item))));
    let remarks = remarks.into_iter().map(|line| line + "\n").collect::<String>();
    Ok(Added { remarks: remarks + &upkeep::advice(writer, &stated)?, stated })
}
