//! Chooses what a context is handed: this session's state first, and nothing that it already has.

mod files;
mod items;
mod kept;
mod layout;
mod opening;
mod questions;
mod quotes;

use std::collections::HashSet;

use crate::audit::Candidates;
use crate::audit::report::{Audit, Unit, UnitKind};
use crate::error::Result;
use crate::model::{Confidence, Item, Recorded, Session, Sweep, Thread, Time};
use crate::text::{counted, length};
use crate::workspace::Workspace;
use kept::Kept;
use layout::{Brief, Line, Section};

/// A subagent gets the constraints alone, in this many characters.
const SUBAGENT_BUDGET: usize = 1_000;

/// The most characters of one item, with its reason.
const WIDTH: usize = 260;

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
    /// What was said or recorded in that session and still holds, oldest first.
    holding: Vec<Item>,
    /// The compaction that has just happened.
    audit: Option<Audit>,
    /// Where the work stood; several where the context might mean any of them.
    handoffs: Vec<Recorded<Sweep>>,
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
    let opening::Opening { lines, headline } = opening::lines(&sources)?;
    let opening = reminders.into_iter().chain(lines).map(Line::plain).collect();
    let mut sections = vec![Section { lines: opening, ..Section::default() }];
    sections.extend(items::rules(&sources)?);
    let ([questions, doubtful], notes) = (questions::sections(&sources)?, items::notes(&sources)?);
    if sources.has_lost_the_conversation() {
        // A remark is worth its tokens only as a hedge against a compaction.
        let least = if sources.audit.is_some() { Confidence::Minor } else { Confidence::Doubtful };
        let [instructions, remarks] = quotes::sections(&sources, least);
        sections.extend([
            instructions,
            questions,
            notes,
            files::section(&sources),
            doubtful,
            remarks,
        ]);
    } else {
        sections.extend([questions, notes]);
    }
    let title =
        format!("Project ledger, {}: a record of earlier work, for reference.", sources.now.date());
    let mut brief = layout::fit(&title, &sections, budget);
    if !brief.text.is_empty() {
        brief.notice = notice(&sources, &brief, headline);
    }
    Ok(brief)
}

/// What the workspace's session would be handed now.
pub fn current(workspace: &Workspace, budget: usize) -> Result<Brief> {
    let occasion = match &workspace.session {
        Some(session) if !workspace.ledger.compactions_of(session)?.is_empty() => {
            Occasion::Compacted
        }
        Some(_) => Occasion::Resumed,
        None => Occasion::New,
    };
    compose(workspace, &occasion, budget, Vec::new())
}

pub fn for_subagent(workspace: &Workspace) -> Result<Brief> {
    let sources = Sources::gather(workspace, &Occasion::Resumed)?;
    let ([theirs, shared, noted], [instructions, _]) =
        (items::rules(&sources)?, quotes::sections(&sources, Confidence::Sure));
    let sections = [theirs, instructions, shared, noted];
    Ok(layout::fit("Project ledger: rules on record.", &sections, SUBAGENT_BUDGET))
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
        let candidates = Candidates::of(ledger, &thread)?;
        let holding = candidates.holding();
        let audit = match occasion {
            Occasion::Compacted => candidates.latest_audit(ledger, &thread)?,
            _ => None,
        };
        let (handoffs, now) = (Vec::new(), Time::now());
        let sources = Self { workspace, occasion, thread, holding, audit, handoffs, now };
        Ok(Self { handoffs: opening::handoffs(&sources)?, ..sources })
    }

    fn session(&self) -> Option<&str> {
        Some(self.thread.session.as_str()).filter(|session| !session.is_empty())
    }

    /// Whether the context has lost the conversation; a resumed one still has it.
    fn has_lost_the_conversation(&self) -> bool {
        matches!(self.occasion, Occasion::Cleared(_) | Occasion::Compacted)
    }

    /// Whether the item comes from a session that is running beside this one, or did.
    fn is_parallel(&self, item: &Item) -> Result<bool> {
        let ledger = &self.workspace.ledger;
        let Some(author) = &item.session else { return Ok(false) };
        let began = ledger.session(&self.thread.session)?.map_or(self.now, |own| own.first_at);
        let ended_after = |author: &Session| author.ended_at.is_some_and(|ended| ended > began);
        Ok(ledger
            .session(author)?
            .is_some_and(|author| author.outlasts(began, self.now) || ended_after(&author)))
    }

    fn units(&self) -> impl Iterator<Item = &Unit> {
        self.audit.iter().flat_map(|audit| &audit.units)
    }

    fn kept(&self) -> Kept<'_> {
        Kept::by(self.audit.as_ref())
    }
}

fn notice(sources: &Sources, brief: &Brief, headline: Option<String>) -> String {
    let size = counted(length(&brief.text), "character");
    let handed: HashSet<_> = brief.ids.iter().collect();
    let dropped = sources.units().filter(|unit| {
        unit.verdict.is_loss()
            && !unit.is_remark()
            && (unit.guess.is_none() || handed.contains(&unit.id))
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
