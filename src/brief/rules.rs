//! The brief's sections of rules.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Sources;
use super::layout::{MANY, Section};
use crate::audit;
use crate::error::Result;
use crate::handoff;
use crate::model::{By, Item, Kind, Tier, Via};
use crate::store::{Among, Selection};

/// Few rules take fewer characters, so no more are read than a budget of these has room for.
const SHORT_RULE: usize = 40;
const MOST_RULES: usize = 400;

/// Only what this person said is given as theirs.
const HEADINGS: [&str; 4] = [
    "Rules that the person set",
    "Rules that the person keeps for all their projects, unless this one says otherwise",
    "Rules that teammates shared",
    "Rules that an agent noted",
];

const PARAPHRASED: &str = ", in an agent's words";
const BUT_FOR_QUOTES: &str = " unless in quotes";

/// The rules that the context lacks, under [`HEADINGS`].
pub fn sections(sources: &Sources) -> Result<[Section; 4]> {
    let mut rules = sources.of_session(&Kind::RULES)?;
    rules.extend(of_handoff(sources)?);
    let own: HashSet<_> = rules.iter().map(|rule| rule.id).collect();

    let tier = Some(Tier::Priority);
    let limit = Some((sources.request.budget / SHORT_RULE).clamp(10, MOST_RULES));
    let lasting = Selection { kinds: &Kind::RULES, tier, limit, ..Selection::default() };
    let mut latest = sources.here.items(&lasting)?;
    let most = if Some(latest.len()) == limit { MANY } else { 0 };
    let more = sources.workspace.ledger.count_others(&lasting, &latest, most)?;
    // A sweep lists the most important first, and the sort below keeps that order.
    latest.reverse();
    rules.extend(latest);
    if more > 0 {
        rules.extend(sources.here.items(&Selection { among: Among::Repeated, ..lasting })?);
    }
    let found = Selection { tier: Some(Tier::Working), ..lasting };
    for rule in
        sources.here.select(&found, |rule| rule.standing.applies() && rule.quote.is_some())?
    {
        rules.extend(counts_from_one_saying(sources, &rule)?.then_some(rule));
    }
    rules.extend(sources.pinned.iter().filter(|item| item.kind.is_rule()).cloned());
    rules.extend(sources.here.global_rules().into_iter().filter(|rule| rule.standing.applies()));

    let (kept, mut seen) = (sources.kept(), HashSet::new());
    rules.retain(|rule| seen.insert(rule.id) && (rule.pinned || !kept.has_item(rule)));
    rules.retain(|rule| !sources.is_already_read(rule));
    rules.sort_by_key(|rule| {
        let place = (!rule.pinned, !own.contains(&rule.id), !is_in_scope(sources, rule));
        (place, Reverse(rule.sessions.max(1)), Reverse(rule.last_at))
    });
    let mut sections = HEADINGS.map(|heading| Section {
        heading: heading.to_owned(),
        command: "ledger rules",
        ..Section::default()
    });
    // One note in the heading costs less than one on each line.
    let has_paraphrases = rules.iter().any(|rule| rule.is_paraphrased());
    let mut has_quotes = [false; HEADINGS.len()];
    for rule in &mut rules {
        let voice = match rule.by {
            _ if rule.global => 1,
            _ if rule.synced_from.is_some() && rule.amended_by().is_none() => 2,
            By::Person => 0,
            By::Agent => 3,
        };
        if has_paraphrases && rule.by == By::Person && voice != 2 {
            // With no quote, only a rule typed outside any session is surely in their words.
            if !rule.is_paraphrased() && (rule.quote.is_some() || rule.session.is_none()) {
                rule.text = format!("\"{}\"", rule.text);
                has_quotes[voice] = true;
            }
            let exception = if has_quotes[voice] { BUT_FOR_QUOTES } else { "" };
            sections[voice].heading = format!("{}{PARAPHRASED}{exception}", HEADINGS[voice]);
        }
        sections[voice].lines.push(sources.line(rule));
        sections[voice].essential += usize::from(rule.pinned);
    }
    if let Some(longest) = sections.iter_mut().max_by_key(|section| section.lines.len()) {
        longest.more = more;
    }
    Ok(sections)
}

/// Whether a rule that a model found the person saying is for all work. Unpinning it says otherwise.
fn counts_from_one_saying(sources: &Sources, rule: &Item) -> Result<bool> {
    if rule.session.is_some() && rule.session.as_deref() == sources.session() {
        return Ok(sources.holding.iter().any(|held| held.id == rule.id));
    }
    let ledger = &sources.workspace.ledger;
    let sightings = ledger.sightings(rule.id)?;
    let is_unpinned = sightings.iter().any(|said| said.via == Via::Pin);
    Ok(!is_unpinned && !sources.here.is_for_its_work(rule)? && !audit::was_corrected(ledger, rule)?)
}

/// The rules that earlier sessions set for the work in hand. A parallel one's are its own business.
fn of_handoff(sources: &Sources) -> Result<Vec<Item>> {
    let [last] = &sources.handoffs[..] else { return Ok(Vec::new()) };
    let mut rules = Vec::new();
    for item in handoff::working_rules(sources.workspace)? {
        let is_own = item.session.is_some() && item.session.as_deref() == sources.session();
        let is_handed_on = item.session == last.origin.session || !sources.is_parallel(&item)?;
        if !is_own && is_handed_on {
            rules.push(item);
        }
    }
    Ok(rules)
}

/// Whether an item is for the whole project, or for a folder that the session has written in.
fn is_in_scope(sources: &Sources, item: &Item) -> bool {
    let folder = format!("{}/", item.scope);
    item.scope.is_empty()
        || sources.thread.writes.iter().any(|write| write.path.starts_with(&folder))
}
