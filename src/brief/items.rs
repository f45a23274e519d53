//! The brief's sections of recorded items: rules, decisions and notes.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::layout::{Line, MANY, Section};
use super::{Sources, WIDTH};
use crate::error::Result;
use crate::handoff;
use crate::items::wording::labelled;
use crate::model::{By, Item, Kind, Tier};
use crate::store::{Among, Selection};
use crate::text::clip;

/// More rules than the largest budget has room for.
const RULES: Option<usize> = Some(400);
const NOTES: usize = 10;
const NAME_CHARS: usize = 40;

/// Only what this person said is given as theirs.
const RULE_HEADINGS: [&str; 3] =
    ["Rules that the person set", "Rules that teammates shared", "Rules that an agent noted"];

/// What was settled on these branches holds on every other.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The rules that the context lacks, under [`RULE_HEADINGS`].
pub fn rules(sources: &Sources) -> Result<[Section; 3]> {
    let ledger = &sources.workspace.ledger;
    let lasting = Selection {
        kinds: &Kind::RULES,
        tier: Some(Tier::Priority),
        limit: RULES,
        oldest_first: true,
        ..Selection::default()
    };
    let mut rules = of_session(sources, &Kind::RULES)?;
    let mut own: HashSet<_> = rules.iter().map(|rule| rule.id).collect();
    rules.extend(of_handoff(sources)?.into_iter().filter(|rule| own.insert(rule.id)));
    let (project, more) = ledger.items_and_more(&lasting, MANY)?;
    let branches = branches(sources);
    let nearby: HashSet<_> = match project.iter().any(|rule| !rule.scope.is_empty()) {
        true => ledger
            .items(&Selection { among: Among::Branches(&branches), ..lasting })?
            .iter()
            .map(|rule| rule.id)
            .collect(),
        false => HashSet::new(),
    };
    let applies = |rule: &Item| is_in_scope(sources, rule) || nearby.contains(&rule.id);
    rules.extend(project.into_iter().filter(|rule| !own.contains(&rule.id) && applies(rule)));
    let kept = sources.kept();
    rules.retain(|rule| !kept.has_item(rule));
    rules.sort_by_key(|rule| (!own.contains(&rule.id), !is_in_scope(sources, rule), rule.kind));
    let mut sections = RULE_HEADINGS.map(|heading| Section {
        heading: heading.to_owned(),
        command: "ledger query --kind constraint --kind feedback",
        ..Section::default()
    });
    for rule in &rules {
        let voice = match rule.by {
            _ if rule.synced_from.is_some() => 1,
            By::Person => 0,
            By::Agent => 2,
        };
        sections[voice].lines.push(item_line(sources, rule));
    }
    if let Some(longest) = sections.iter_mut().max_by_key(|section| section.lines.len()) {
        longest.more = more;
    }
    Ok(sections)
}

/// Decisions, failed approaches and what was left unfinished: this session's, then this branch's,
/// then the trunk's.
pub fn notes(sources: &Sources) -> Result<Section> {
    let ledger = &sources.workspace.ledger;
    let own_kinds = [
        Kind::Decision,
        Kind::Failed,
        Kind::Blocker,
        Kind::Task,
        Kind::Note,
        Kind::Setup,
        Kind::Fact,
    ];
    let mut items = of_session(sources, &own_kinds)?;
    // A sweep lists the most important of each kind first; of several sweeps, the latest leads.
    items.reverse();
    items.sort_by_key(|item| (item.tier, Reverse(item.last_at)));
    let branches = branches(sources);
    let recent = Selection { limit: Some(NOTES), ..Selection::default() };
    let lasting = Selection { kinds: &own_kinds, tier: Some(Tier::Priority), ..recent };
    let here = Among::Branches(&branches[..1]);
    items.extend(ledger.items(&Selection {
        kinds: &[Kind::Note],
        among: Among::Branches(&branches),
        limit: Some(NOTES / 2),
        ..lasting
    })?);
    items.extend(ledger.items(&Selection { among: here, limit: Some(NOTES / 2), ..lasting })?);
    items.extend(ledger.items(&Selection {
        kinds: &[Kind::Failed],
        among: here,
        limit: Some(NOTES / 3),
        ..recent
    })?);
    for item in
        ledger.items(&Selection { kinds: &[Kind::Task, Kind::Blocker], among: here, ..recent })?
    {
        // What a parallel session has left to do is its own business.
        if !sources.is_parallel(&item)? {
            items.push(item);
        }
    }
    items.extend(ledger.items(&Selection { among: Among::Branches(&branches), ..lasting })?);

    let (kept, mut seen) = (sources.kept(), HashSet::new());
    items.retain(|item| item.tier != Tier::Scratch && seen.insert(item.id) && !kept.has_item(item));
    let closed_at =
        handoff::closed_at(sources.workspace, sources.workspace.project.branch().as_deref())?;
    items.retain(|item| {
        item.tier == Tier::Priority || item.kind == Kind::Failed || item.last_at > closed_at
    });
    let lasting_seen = |item: &&Item| item.tier == Tier::Priority;
    let unread = ledger.count_items_up_to(
        &Selection { among: Among::Branches(&branches), ..lasting },
        MANY + NOTES + items.len(),
    )?;
    let unread = unread.saturating_sub(items.iter().filter(lasting_seen).count().max(NOTES));
    Ok(Section {
        heading: "Decisions and notes".to_owned(),
        lines: items.iter().take(NOTES).map(|item| item_line(sources, item)).collect(),
        more: MANY.min(unread + items.len().saturating_sub(NOTES)),
        command: "ledger query WORDS",
    })
}

fn of_session(sources: &Sources, kinds: &[Kind]) -> Result<Vec<Item>> {
    let Some(session) = sources.session() else { return Ok(Vec::new()) };
    let own =
        Selection { kinds, among: Among::Session(session), limit: RULES, ..Selection::default() };
    let mut items = sources.workspace.ledger.items(&own)?;
    // A rule quoted from the conversation ends with the correction that replaced it.
    let holding: HashSet<_> = sources.holding.iter().map(|item| item.id).collect();
    items.retain(|item| item.message.is_none() || holding.contains(&item.id));
    Ok(items)
}

/// The rules that earlier sessions set for the work in hand. A parallel one's are its own business.
fn of_handoff(sources: &Sources) -> Result<Vec<Item>> {
    let [last] = &sources.handoffs[..] else { return Ok(Vec::new()) };
    let mut rules = Vec::new();
    let branch = sources.workspace.project.branch();
    for item in handoff::working_rules(sources.workspace, branch.as_deref())? {
        let is_own = item.session.is_some() && item.session.as_deref() == sources.session();
        let is_handed_on = item.session == last.origin.session || !sources.is_parallel(&item)?;
        if !is_own && is_handed_on {
            rules.push(item);
        }
    }
    Ok(rules)
}

/// This branch first, then the trunk.
fn branches(sources: &Sources) -> Vec<String> {
    [sources.workspace.project.branch().unwrap_or_default()]
        .into_iter()
        .chain(TRUNKS.map(str::to_owned))
        .collect()
}

/// Whether an item is for the whole project, or for a folder that the session has written in.
fn is_in_scope(sources: &Sources, item: &Item) -> bool {
    let folder = format!("{}/", item.scope);
    item.scope.is_empty()
        || sources.thread.writes.iter().any(|write| write.path.starts_with(&folder))
}

/// The title carries today's date, so only an older item needs its own.
fn item_line(sources: &Sources, item: &Item) -> Line {
    let date = Some(item.at.date()).filter(|date| *date != sources.now.date());
    let sender = item.synced_from.as_ref().map(|name| format!("from {}", clip(name, NAME_CHARS)));
    let tag = sender.into_iter().chain(date).collect::<Vec<_>>().join(", ");
    let tag = if tag.is_empty() { tag } else { format!(" [{tag}]") };
    Line { text: format!("{}{tag}", labelled(item, WIDTH)), ids: vec![item.id] }
}
