//! The brief's section of decisions, failed approaches and what was left unfinished.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Sources;
use super::layout::{MANY, Section};
use crate::error::Result;
use crate::items::related;
use crate::model::{By, Item, Kind, Role, Tier};
use crate::store::{Among, Selection};

/// The rest is counted, and left to recall.
const SHOWN: usize = 10;

/// The facts about the person's set-up that even a long brief has.
const SETUP: usize = 2;

/// How much of the work says what it is about, and the score from which an item bears on it.
const PATHS: usize = 12;
const PROMPTS: usize = 3;
const TERMS: usize = 48;
const BEARS: f64 = 0.45;

const KINDS: [Kind; 7] =
    [Kind::Decision, Kind::Failed, Kind::Blocker, Kind::Task, Kind::Note, Kind::Setup, Kind::Fact];

/// Why an item is offered. A spare one, such as one that is only recent, gives way to every rule.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Bears,
    Spare,
}

/// What is pinned, this session's, what the work touches, this branch's, and then the latest.
pub fn section(sources: &Sources) -> Result<Section> {
    let (here, kept) = (sources.here, sources.kept());
    let is_note = |item: &&Item| !item.kind.is_rule() && item.kind != Kind::Question;
    let mut items: Vec<_> = sources.pinned.iter().filter(is_note).cloned().collect();
    let essential = items.len();

    let mut own = sources.of_session(&KINDS)?;
    // A sweep lists the most important of each kind first; of several sweeps, the latest leads.
    own.reverse();
    own.sort_by_key(|item| (item.tier, Reverse(item.last_at)));
    let of_session: HashSet<_> = own.iter().map(|item| item.id).collect();

    let recent = |count| Selection { limit: Some(count), ..Selection::default() };
    let lasting = |count| Selection { kinds: &KINDS, tier: Some(Tier::Priority), ..recent(count) };
    let among = Among::Branches(&sources.branches);
    let mut unfinished = Vec::new();
    let left = Selection { kinds: &[Kind::Task, Kind::Blocker], ..recent(SHOWN) };
    for item in here.of_open_work(left)? {
        // What a parallel session has left to do is its own business.
        if !sources.is_parallel(&item)? {
            unfinished.push(item);
        }
    }
    // Like a rule, what the person has had to tell an agent about their set-up bears on any work.
    let setup = Selection { kinds: &[Kind::Setup], ..recent(3 * SHOWN) };
    let mut setup = here.items(&setup)?;
    setup.retain(|item| item.by == By::Person && item.quote.is_some());
    setup.sort_by_key(|item| Reverse(item.sessions));
    setup.truncate(SHOWN / 2);
    let more_setup = setup.split_off(setup.len().min(SETUP));
    // All that was ever decided on the trunk is the trunk's, so there that is no reason.
    let is_on_trunk = sources.workspace.branches().is_on_trunk();
    let of_branch = if is_on_trunk { Reason::Spare } else { Reason::Bears };
    // A new session may not take up the last one's work. If it does, recall brings what it touches.
    let has_work = sources.session().is_some() || !sources.handoffs.is_empty();
    let mut nearest = touched(sources)?;
    let near = nearest.split_off(nearest.len().min(SHOWN / 3));
    let candidates = [
        (own, Reason::Bears),
        (setup, Reason::Bears),
        (more_setup, Reason::Spare),
        (nearest, if has_work { Reason::Bears } else { Reason::Spare }),
        (near, Reason::Spare),
        (here.items(&Selection { kinds: &[Kind::Note], ..lasting(SHOWN / 2) })?, Reason::Bears),
        (here.items(&Selection { among, ..lasting(SHOWN / 2) })?, of_branch),
        (here.items(&Selection { kinds: &[Kind::Failed], among, ..recent(SHOWN / 3) })?, of_branch),
        (unfinished, Reason::Bears),
        (here.items(&lasting(3 * SHOWN))?, Reason::Spare),
    ];

    let mut seen: HashSet<_> = items.iter().map(|item| item.id).collect();
    let mut passed = items.len();
    let mut spare = Vec::new();
    for (found, reason) in candidates {
        for item in found {
            let has_room = items.len() + spare.len() < essential + SHOWN;
            if has_room && item.tier != Tier::Scratch && seen.insert(item.id) {
                passed += usize::from(item.tier == Tier::Priority);
                let list = if reason == Reason::Bears { &mut items } else { &mut spare };
                list.extend(Some(item).filter(|item| !kept.has_item(item)));
            }
        }
    }
    let all = sources.workspace.ledger.count_others(&lasting(0), &[], MANY + passed)?;
    let own_left = of_session.iter().filter(|id| !seen.contains(id)).count();
    Ok(Section {
        heading: "Decisions and notes".to_owned(),
        lines: items.iter().chain(&spare).map(|item| sources.line(item)).collect(),
        essential,
        spare: spare.len(),
        more: MANY.min(all.saturating_sub(passed).max(own_left)),
        command: "ledger query WORDS",
    })
}

/// The decisions and failures that name this work's files, or share its words.
fn touched(sources: &Sources) -> Result<Vec<Item>> {
    let (mut paths, mut about) = (Vec::new(), Vec::new());
    paths.extend(sources.thread.writes.iter().rev().map(|write| write.path.as_str()));
    let prompts = sources.thread.messages.iter().rev().filter(|said| said.role == Role::Prompt);
    for sweep in &sources.handoffs {
        let handoff = &sweep.handoff;
        paths.extend(handoff.read_first.iter().map(|reading| reading.path.as_str()));
        paths.extend(handoff.files.iter().map(|file| file.path.as_str()));
        about.extend([&handoff.goal, &handoff.state, &handoff.next].map(String::as_str));
    }
    if let Some(unswept) = &sources.unswept {
        paths.extend(unswept.files.iter().map(String::as_str));
        about.push(&unswept.request);
    }
    about.extend(prompts.take(PROMPTS).map(|prompt| prompt.text.as_str()));
    let branch = sources.workspace.project.branch();
    about.extend(branch.as_deref().filter(|_| !sources.workspace.branches().is_on_trunk()));

    let is_wanted = |item: &Item| {
        let is_settled = matches!(item.kind, Kind::Decision | Kind::Failed);
        let lasts = item.tier == Tier::Priority && KINDS.contains(&item.kind);
        item.standing.applies() && (lasts || is_settled && item.synced_from.is_none())
    };
    let (mut found, mut seen, mut looked_up) = (Vec::new(), HashSet::new(), HashSet::new());
    for path in paths.into_iter().filter(|path| seen.insert(*path)).take(PATHS) {
        let mut names = sources.here.names_of(path)?;
        names.retain(|name| looked_up.insert(name.clone()));
        for name in names.chunks(1) {
            let (among, limit) = (Among::Naming(name), Some(SHOWN / 3));
            let naming = Selection { kinds: &KINDS, among, limit, ..Selection::default() };
            found.extend(sources.here.select(&naming, is_wanted)?);
        }
    }
    let terms = related::Terms::of(&about.join("\n"), TERMS);
    let by_words = related::scored(sources.workspace, &terms, BEARS, 2 * SHOWN)?;
    found.truncate(SHOWN / 2);
    found.extend(by_words.into_iter().map(|(item, _)| item).filter(is_wanted));
    found.truncate(SHOWN * 2 / 3);
    Ok(found)
}
