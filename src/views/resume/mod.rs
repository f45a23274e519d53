//! RESUME.md: this file chooses what it shows, `layout` writes that, and `read` reads one back.

mod layout;
pub mod read;

use crate::error::Result;
use crate::handoff::{self, parallel};
use crate::items::lookup;
use crate::model::{By, Item, Kind, Status, Tier};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::workspace::Workspace;
pub use layout::{Resume, is_handoff, split_stub, stub};

/// More of one kind than a handoff could use, even in full.
const ENOUGH: Option<usize> = Some(50);

pub fn view(workspace: &Workspace) -> Result<Option<Resume>> {
    let Some(sweep) = handoff::current(workspace)? else { return Ok(None) };
    let here = Here::of(workspace);
    let all = Selection { limit: ENOUGH, ..Selection::default() };
    let swept = lookup::items(workspace, &Vec::from_iter(sweep.outcome.stated()))?;
    let of_session = match sweep.origin.session.as_deref() {
        Some(session) => here.items(&Selection { among: Among::Session(session), ..all })?,
        None => here.of_this_work(all)?,
    };
    let mut rules = here.items(&Selection {
        kinds: &Kind::RULES,
        tier: Some(Tier::Priority),
        oldest_first: true,
        ..all
    })?;
    rules.sort_by_key(|rule| (rule.by != By::Person, rule.kind));
    let unfinished = here
        .of_this_work(Selection { kinds: &[Kind::Question, Kind::Blocker, Kind::Task], ..all })?;
    let carried = handoff::carried(workspace)?;

    let mut resume = Resume {
        stale: handoff::staleness(workspace, &sweep)?,
        at: sweep.at,
        closed: sweep.closed.clone(),
        handoff: sweep.handoff.clone(),
        ..Resume::default()
    };
    if resume.handoff.goal.is_empty() {
        resume.handoff.goal = workspace.project.name();
    }
    let was_swept = |item: &Item| swept.iter().any(|own| own.id == item.id);
    let mut seen = std::collections::HashSet::new();
    for item in rules.iter().chain(&swept).chain(&of_session).chain(&unfinished).chain(&carried) {
        if !item.standing.applies()
            || item.status == Status::Snoozed
            || item.tier == Tier::Scratch
            || !seen.insert(item.id)
        {
            continue;
        }
        let list = match item.kind {
            Kind::Question => &mut resume.questions,
            Kind::Decision if was_swept(item) => &mut resume.decisions,
            Kind::Failed | Kind::Blocker => &mut resume.caveats,
            Kind::Constraint | Kind::Feedback => &mut resume.rules,
            _ => &mut resume.others,
        };
        list.push(item.clone());
    }
    resume.others.sort_by_key(|item| item.kind);
    Ok(Some(resume))
}

/// What `resume` adds below the block: parallel handoffs, and later work that nobody swept.
pub fn besides(workspace: &Workspace) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    if let Some(latest) = handoff::on_this_branch(workspace)? {
        let others = parallel::perhaps_beside(workspace, &latest)?;
        let heading =
            "Other sessions left work here; `ledger show ID` gives one in full:".to_owned();
        let lines = [heading].into_iter().chain(others.iter().map(parallel::list_line));
        parts.extend((!others.is_empty()).then(|| lines.collect()));
    }
    parts.extend(handoff::unswept(workspace, true)?.map(|unswept| unswept.lines()));
    Ok(parts.iter().map(|lines: &Vec<_>| lines.join("\n") + "\n").collect())
}
