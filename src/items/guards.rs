//! A rule's guards and who set them. Only the person can remove an `ask` of their own.

use crate::error::{Error, Result};
use crate::model::{Guards, Id, Item, Strength};
use crate::workspace::Workspace;

pub fn of(workspace: &Workspace, rule: Id) -> Result<Guards> {
    let history = workspace.ledger.history(rule)?;
    Ok(Guards::derive(history.iter().flat_map(|history| &history.sightings)))
}

/// Refuses to let an agent simply remove a rule that has the person's `ask`.
pub fn check_agent_may_end(workspace: &Workspace, item: &Item) -> Result<()> {
    if item.details.ask.is_empty() || item.status.has_ended() {
        return Ok(());
    }
    let Some(pattern) = of(workspace, item.id)?.ask.into_iter().next() else { return Ok(()) };
    let id = item.id;
    Err(Error::input(format!("{id} asks the person before `{pattern}`, and only they can end it"))
        .hint(format!(
            "they can do so in a terminal of their own; or record what they said with `--supersedes {id} --quote \"their words\"`"
        )))
}

/// Tells whoever just set guards how they will act, which may differ from what was asked for.
pub fn remarks(workspace: &Workspace, rule: &Item) -> Result<Vec<String>> {
    let guards = of(workspace, rule.id)?;
    let listed = |wanted| {
        let patterns = guards.in_force().filter(|(_, strength)| *strength == wanted);
        Vec::from_iter(patterns.map(|(pattern, _)| format!("`{pattern}`"))).join(", ")
    };
    let (before, ask) = (listed(Strength::Before), listed(Strength::Ask));
    let lines = [
        (!before.is_empty(), format!("An agent is stopped once before {before}.")),
        (!ask.is_empty(), format!("The person is asked before {ask}; only they can change that.")),
        (
            guards.has_proposed(),
            format!("`ask` acts as `before` until the person runs `ledger pin {}`.", rule.id),
        ),
        (before.is_empty() && ask.is_empty(), "It has no guard.".to_owned()),
    ];
    Ok(lines.into_iter().filter_map(|(applies, line)| applies.then_some(line)).collect())
}
