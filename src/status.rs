//! Where the project stands, in a few figures.

use serde::Serialize;

use crate::error::Result;
use crate::model::{Handoff, Item, Kind, Tier, Time};
use crate::standing::Here;
use crate::store::Selection;
use crate::workspace::Workspace;
use crate::{distill, handoff, questions, views};

#[derive(Serialize)]
pub struct Status {
    pub project: String,
    pub branch: Option<String>,
    /// The work in hand, and when that was said; none once it is closed.
    #[serde(skip)]
    pub handoff: Option<(Handoff, Time)>,
    /// How many turns and commits have passed since.
    #[serde(skip)]
    pub stale: Option<String>,
    pub cut_short: bool,
    /// The items in force, but for questions; and of those, how many are rules, decisions, or in
    /// Priority.
    pub items: usize,
    pub rules: usize,
    pub decisions: usize,
    pub priority: usize,
    pub questions: usize,
    pub sessions: usize,
    /// The sessions that have ended, and that no model has read.
    pub unread: usize,
    pub compactions: usize,
    pub distill: distill::Usage,
}

pub fn status(workspace: &Workspace) -> Result<Status> {
    let ledger = &workspace.ledger;
    let backlog = questions::backlog(workspace, false)?;
    let sweep = handoff::current(workspace)?.filter(|sweep| sweep.handoff.has_progress());
    let items = Here::of(workspace).items(&Selection::default())?;
    let count = |test: fn(&Item) -> bool| items.iter().filter(|item| test(item)).count();
    Ok(Status {
        project: workspace.project.name(),
        branch: workspace.project.branch(),
        stale: sweep
            .as_ref()
            .map(|sweep| handoff::staleness(workspace, sweep))
            .transpose()?
            .flatten(),
        handoff: sweep.map(|sweep| (sweep.body.handoff, sweep.at)),
        cut_short: views::stub::is_present(workspace),
        items: count(|item| item.kind != Kind::Question),
        rules: count(|item| item.kind.is_rule()),
        decisions: count(|item| item.kind == Kind::Decision),
        unread: distill::unread_sessions(workspace)?,
        priority: count(|item| item.tier == Tier::Priority),
        questions: backlog.entries().len(),
        sessions: ledger.sessions(Time(0))?.len(),
        compactions: ledger.count_compactions()?,
        distill: distill::usage(workspace)?,
    })
}
