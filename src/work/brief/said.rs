//! The brief's sections: rules, the person's words, questions, decisions and files.

use std::collections::HashSet;

use super::Sources;
use crate::error::Result;
use crate::formats::brief::{Line, Section, folder_lines};
use crate::formats::phrases::{gist, labelled};
use crate::model::audit::{UnitKind, Verdict};
use crate::model::{By, Confidence, Guess, Id, Item, Kind, Status, Tier};
use crate::store::Selection;
use crate::text::clip;
use crate::work::questions;

const WIDTH: usize = 260;

/// More rules than the largest budget has room for.
const RULES: Option<usize> = Some(400);
const QUOTES: usize = 20;
const QUESTIONS: usize = 3;
const NOTES: usize = 10;

/// What was settled on these branches holds on every other.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

const RULE_KINDS: [Kind; 2] = [Kind::Constraint, Kind::Feedback];

pub fn sections(sources: &Sources) -> Result<Vec<Section>> {
    let [theirs, others] = rules(sources)?;
    let mut sections = vec![theirs, others];
    if sources.has_lost_the_conversation() {
        sections.push(quotes(sources, Confidence::Minor)?);
    }
    sections.extend([open_questions(sources)?, notes(sources)?]);
    if sources.has_lost_the_conversation() {
        sections.push(files(sources));
    }
    Ok(sections)
}

pub fn rules_for_subagent(sources: &Sources) -> Result<Vec<Section>> {
    let [theirs, others] = rules(sources)?;
    Ok(vec![theirs, others, quotes(sources, Confidence::Sure)?])
}

/// The person's rules, and those that only an agent has stated.
fn rules(sources: &Sources) -> Result<[Section; 2]> {
    let ledger = &sources.workspace.ledger;
    let lasting = Selection {
        kinds: &RULE_KINDS,
        tier: Some(Tier::Priority),
        limit: RULES,
        oldest_first: true,
        ..Selection::default()
    };
    let mut rules = of_session(sources, &RULE_KINDS)?;
    let own: HashSet<_> = rules.iter().map(|rule| rule.id).collect();
    let project = ledger.items(&lasting)?;
    let more = ledger.count_items(&lasting)? - project.len();
    let branches = branches(sources);
    let nearby: HashSet<_> = match project.iter().any(|rule| !rule.scope.is_empty()) {
        true => ledger
            .items(&Selection { branches: Some(&branches), ..lasting })?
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
    let (theirs, others): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.by == By::Person);
    let section = |heading: &str, rules: &[&Item], more| Section {
        heading: heading.to_owned(),
        lines: rules.iter().map(|rule| item_line(sources, rule)).collect(),
        more,
        command: "ledger query --kind constraint --kind feedback",
    };
    let more_theirs = if theirs.len() >= others.len() { more } else { 0 };
    Ok([
        section("Rules that the person set", &theirs, more_theirs),
        section("Rules that an agent noted", &others, more - more_theirs),
    ])
}

/// The person's standing instructions, as word rules found them, that the context no longer has.
fn quotes(sources: &Sources, least: Confidence) -> Result<Section> {
    let mut quotes: Vec<(Confidence, Id, String, String)> = match &sources.audit {
        Some(audit) => {
            let dropped = audit
                .units
                .iter()
                .filter(|unit| unit.kind == UnitKind::Instruction && unit.verdict != Verdict::Kept);
            dropped
                .filter_map(|unit| {
                    Some((unit.guess?, unit.id, unit.text.clone(), unit.why.clone()))
                })
                .collect()
        }
        None => {
            let guesses = sources.workspace.ledger.guesses_of(&sources.thread.session)?.into_iter();
            let binds = |guess: &Guess| {
                guess.status == Status::Active && guess.confidence > Confidence::Minor
            };
            guesses
                .filter(binds)
                .map(|g| (g.confidence, g.identity.id(), g.identity.text, g.details.why))
                .collect()
        }
    };
    quotes.retain(|(confidence, ..)| *confidence >= least);
    quotes.reverse();
    quotes.sort_by_key(|(confidence, ..)| std::cmp::Reverse(*confidence));
    let line = |(_, id, text, why): &(Confidence, Id, String, String)| {
        let context =
            if why.is_empty() { String::new() } else { format!(" ({})", clip(why, WIDTH / 2)) };
        Line { text: format!("\"{}\"{context}", clip(text, WIDTH)), ids: vec![*id] }
    };
    Ok(Section {
        heading: "The person said, earlier in this work".to_owned(),
        lines: quotes.iter().take(QUOTES).map(line).collect(),
        more: quotes.len().saturating_sub(QUOTES),
        command: "ledger audit",
    })
}

fn open_questions(sources: &Sources) -> Result<Section> {
    let kept = sources.kept();
    let mut open = questions::for_brief(sources.workspace, sources.session())?;
    open.retain(|question| !kept.has(question.id));
    let line = |question: &Item| Line {
        text: format!("{} [{}]", gist(question, WIDTH), question.id),
        ids: vec![question.id],
    };
    Ok(Section {
        heading: "Asked, and still unanswered by the person".to_owned(),
        lines: open.iter().take(QUESTIONS).map(line).collect(),
        more: open.len().saturating_sub(QUESTIONS),
        command: "ledger questions",
    })
}

/// Decisions, failed approaches and what was left unfinished: this session's, then this branch's,
/// then the trunk's.
fn notes(sources: &Sources) -> Result<Section> {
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
    let branches = branches(sources);
    let recent = Selection { limit: Some(NOTES), ..Selection::default() };
    let lasting = Selection { kinds: &own_kinds, tier: Some(Tier::Priority), ..recent };
    let here = Some(&branches[..1]);
    items.extend(ledger.items(&Selection {
        kinds: &[Kind::Note],
        branches: Some(&branches),
        limit: Some(NOTES / 2),
        ..lasting
    })?);
    items.extend(ledger.items(&Selection { branches: here, limit: Some(NOTES / 2), ..lasting })?);
    items.extend(ledger.items(&Selection {
        kinds: &[Kind::Failed],
        branches: here,
        limit: Some(NOTES / 3),
        ..recent
    })?);
    for item in ledger.items(&Selection {
        kinds: &[Kind::Task, Kind::Blocker],
        branches: here,
        ..recent
    })? {
        // What a session that is still running has left to do is its own business.
        let author =
            item.session.as_deref().map(|name| ledger.session(name)).transpose()?.flatten();
        items.extend(author.is_none_or(|author| !author.is_live(sources.now)).then_some(item));
    }
    items.extend(ledger.items(&Selection { branches: Some(&branches), ..lasting })?);

    let (kept, mut seen) = (sources.kept(), HashSet::new());
    items.retain(|item| item.tier != Tier::Scratch && seen.insert(item.id) && !kept.has_item(item));
    let lasting_seen = |item: &&Item| item.tier == Tier::Priority;
    let unread = ledger.count_items(&Selection { branches: Some(&branches), ..lasting })?;
    let unread = unread.saturating_sub(items.iter().filter(lasting_seen).count().max(NOTES));
    Ok(Section {
        heading: "Decisions and notes".to_owned(),
        lines: items.iter().take(NOTES).map(|item| item_line(sources, item)).collect(),
        more: unread + items.len().saturating_sub(NOTES),
        command: "ledger query WORDS",
    })
}

fn files(sources: &Sources) -> Section {
    let mut paths: Vec<(Id, &str)> = match &sources.audit {
        Some(audit) => {
            let mut dropped: Vec<_> = audit
                .units
                .iter()
                .filter(|unit| unit.kind == UnitKind::File && unit.verdict != Verdict::Kept)
                .collect();
            dropped.sort_by_key(|unit| unit.at);
            dropped.iter().map(|unit| (unit.id, unit.text.as_str())).collect()
        }
        None => sources.thread.writes.iter().map(|write| (write.id, write.path.as_str())).collect(),
    };
    paths.reverse();
    let mut seen = HashSet::new();
    paths.retain(|(_, path)| seen.insert(*path));
    Section {
        heading: "Files written".to_owned(),
        lines: folder_lines(&paths),
        more: 0,
        command: "ledger files",
    }
}

fn of_session(sources: &Sources, kinds: &[Kind]) -> Result<Vec<Item>> {
    let Some(session) = sources.session() else { return Ok(Vec::new()) };
    sources.workspace.ledger.items(&Selection {
        kinds,
        session: Some(session),
        limit: RULES,
        ..Selection::default()
    })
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
    let date = date.map(|date| format!(" [{date}]")).unwrap_or_default();
    Line { text: format!("{}{date}", labelled(item, WIDTH)), ids: vec![item.id] }
}
