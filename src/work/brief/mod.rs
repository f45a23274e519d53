//! Chooses what a context is handed: this session's state first, and nothing that it already has.

mod kept;
mod said;
mod standing;

use std::collections::HashSet;

use kept::Kept;

use super::{Workspace, audit, guesses};
use crate::error::Result;
use crate::formats::brief::{self, Brief, Line, Section};
use crate::model::audit::{Audit, UnitKind};
use crate::model::{Thread, Time};
use crate::text::{counted, length};

/// A subagent gets the constraints alone, in this many characters.
const SUBAGENT_BUDGET: usize = 1_000;

/// Why a context needs a brief.
#[derive(PartialEq)]
pub enum Occasion {
    New,
    Resumed,
    /// It replaces this session, which `/clear` has just ended.
    Cleared(String),
    Compacted,
}

/// All that the sections are drawn from.
struct Sources<'a> {
    workspace: &'a Workspace,
    occasion: &'a Occasion,
    /// The session whose work the context carries on; empty for a new one.
    thread: Thread,
    /// The compaction that has just happened.
    audit: Option<Audit>,
    now: Time,
}

/// `reminders` go first, whatever else has to give way.
pub fn compose(
    workspace: &Workspace,
    occasion: &Occasion,
    budget: usize,
    reminders: Vec<String>,
) -> Result<Brief> {
    let sources = Sources::gather(workspace, occasion)?;
    let standing = standing::lines(&sources)?;
    let opening = reminders.into_iter().chain(standing.lines).map(Line::plain).collect();
    let mut sections = vec![Section { lines: opening, ..Section::default() }];
    sections.extend(said::sections(&sources)?);
    let title =
        format!("Project ledger, {}: a record of earlier work, for reference.", sources.now.date());
    let mut brief = brief::fit(&title, &sections, budget);
    if !brief.text.is_empty() {
        brief.notice = notice(&sources, &brief, standing.headline);
    }
    Ok(brief)
}

/// What the workspace's session would be handed now.
pub fn current(workspace: &Workspace, budget: usize) -> Result<Brief> {
    workspace.tolerate(super::capture::current(workspace));
    let occasion = match &workspace.session {
        Some(session) if !workspace.ledger.compactions_of(session)?.is_empty() => {
            Occasion::Compacted
        }
        Some(_) => Occasion::Resumed,
        None => Occasion::New,
    };
    compose(workspace, &occasion, budget, Vec::new())
}

pub fn for_subagent(workspace: &Workspace) -> Result<String> {
    let sections = said::rules_for_subagent(&Sources::gather(workspace, &Occasion::Resumed)?)?;
    Ok(brief::fit("Project ledger: rules on record.", &sections, SUBAGENT_BUDGET).text)
}

impl<'a> Sources<'a> {
    fn gather(workspace: &'a Workspace, occasion: &'a Occasion) -> Result<Self> {
        let ledger = &workspace.ledger;
        let session = match occasion {
            Occasion::New => None,
            Occasion::Cleared(session) => Some(session),
            Occasion::Resumed | Occasion::Compacted => workspace.session.as_ref(),
        };
        let thread = session.map(|session| ledger.thread(session)).transpose()?.unwrap_or_default();
        if let Some(session) = session {
            workspace.tolerate(guesses::refresh_session(workspace, session));
        }
        let audit =
            if *occasion == Occasion::Compacted { audit::latest(ledger, &thread)? } else { None };
        Ok(Self { workspace, occasion, thread, audit, now: Time::now() })
    }

    fn session(&self) -> Option<&str> {
        Some(self.thread.session.as_str()).filter(|session| !session.is_empty())
    }

    /// Whether the context has lost the conversation; a resumed one still has it.
    fn has_lost_the_conversation(&self) -> bool {
        matches!(self.occasion, Occasion::Cleared(_) | Occasion::Compacted)
    }

    fn kept(&self) -> Kept<'_> {
        Kept::by(self.audit.as_ref())
    }
}

fn notice(sources: &Sources, brief: &Brief, headline: Option<String>) -> String {
    let size = counted(length(&brief.text), "character");
    let handed: HashSet<_> = brief.ids.iter().collect();
    let units = sources.audit.iter().flat_map(|audit| &audit.units);
    let dropped = units.filter(|unit| {
        unit.verdict.is_loss() && (unit.guess.is_none() || handed.contains(&unit.id))
    });
    let (restored, left): (Vec<_>, Vec<_>) = dropped.partition(|unit| handed.contains(&unit.id));
    let kinds = UnitKind::ALL.into_iter().filter_map(|kind| {
        let count = restored.iter().filter(|unit| unit.kind == kind).count();
        (count > 0).then(|| counted(count, &kind.to_string()))
    });
    let kinds = kinds.collect::<Vec<_>>().join(", ");
    match headline {
        _ if !kinds.is_empty() => {
            let rest =
                if left.is_empty() { String::new() } else { format!(", not {} more", left.len()) };
            format!(
                "ledger: the summary dropped {kinds}; restored them{rest} ({size}). `ledger audit` shows which."
            )
        }
        Some(headline) => format!("ledger: {headline} ({size})"),
        None => format!("ledger: handed over {} ({size})", counted(handed.len(), "note")),
    }
}
