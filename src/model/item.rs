//! An item as it stands now, derived from its facts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    By, Confidence, Details, Guards, Id, Identity, Kind, Mark, Recorded, Sighting, Standing,
    Status, Tier, Time, Via,
};
use crate::text::normalise;

/// Its fields are the JSON that commands print.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub kind: Kind,
    pub text: String,
    #[serde(flatten)]
    pub details: Details,
    pub scope: String,
    pub by: By,
    /// Who gave its `why`, `evidence` or `rejected`, where that differs from `by`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons_by: BTreeMap<String, By>,
    pub tier: Tier,
    #[serde(serialize_with = "Id::short_list")]
    pub supersedes: Vec<Id>,
    /// The latest item that disputes it, until one of the two ends or this one is stated again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub later: Option<Dispute>,
    pub status: Status,
    /// This, the caveats and `superseded` depend on what is checked out: see `standing::Here`.
    pub standing: Standing,
    /// What to tell whoever is shown it, such as that its branch has not been merged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
    /// Whether it is from the person's global ledger, and not the project's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    pub answer: Option<String>,
    /// When a snoozed question comes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// When it was first stated.
    pub at: Time,
    #[serde(skip)]
    pub last_at: Time,
    /// The session, branch and author of its first statement.
    pub session: Option<String>,
    pub branch: Option<String>,
    pub author: Option<String>,
    /// The sender's name, if it came by sync and the person here has not said it too. A sender can
    /// claim any name, but cannot make an item look local.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synced_from: Option<String>,
    /// The files of instructions or of memory that it was imported from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    pub seen: u32,
    /// In how many sessions the person said it.
    pub sessions: u32,
    /// Their latest words for it, checked against what they typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    #[serde(skip)]
    pub pinned: bool,
    /// The captured message that it comes from, and that message's line.
    #[serde(skip)]
    pub message: Option<Id>,
    pub line: Option<u64>,
    /// Set when word rules found it and nobody has confirmed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guess: Option<Confidence>,
    /// For a question that was read from the ledger: whether plain `questions` shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<bool>,
}

/// An item that contradicts an earlier one, but was not allowed to supersede it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub text: String,
    pub by: By,
}

const UNNAMED_TEAMMATE: &str = "a teammate";

impl Item {
    /// The branches that the item belongs to, where `""` means all. Imported items in Working
    /// belong to none, except questions. Nor do a teammate's items, unless they are in Priority.
    pub fn branches<'a>(&self, sightings: &'a [Recorded<Sighting>]) -> BTreeSet<&'a str> {
        let counts = |sighting: &&Recorded<Sighting>| match sighting.via {
            _ if self.status.has_ended() && self.status != Status::Superseded => false,
            Via::Import => self.tier == Tier::Priority || self.kind == Kind::Question,
            Via::Sync => self.tier == Tier::Priority && self.synced_from.is_some(),
            _ => true,
        };
        let branch = |sighting: &'a Recorded<Sighting>| sighting.body.origin.branch.as_deref();
        sightings.iter().filter(counts).map(|sighting| branch(sighting).unwrap_or("")).collect()
    }

    /// The files and folders that it is about: those that it was given, and any path in its words.
    pub fn paths(&self) -> BTreeSet<&str> {
        let is_path = |word: &&str| {
            let has_ending = word.rsplit_once('.').is_some_and(|(name, ending)| {
                name.len() > 1
                    && (1..=5).contains(&ending.len())
                    && ending.starts_with(char::is_lowercase)
            });
            (has_ending || word.contains('/')) && !word.contains("://")
        };
        let Details { title, why, evidence, .. } = &self.details;
        let words = [&self.text, title, why, evidence]
            .into_iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c)));
        let mentioned = words.map(|word| word.trim_end_matches(['.', ':', '?'])).filter(is_path);
        mentioned.filter_map(bare_path).chain(self.given_paths()).collect()
    }

    /// Its files and its scope.
    pub fn given_paths(&self) -> BTreeSet<&str> {
        self.details.files.iter().chain([&self.scope]).filter_map(|path| bare_path(path)).collect()
    }

    /// Folds an item's facts. The order in which they are given, or arrived, makes no difference.
    pub fn derive(
        identity: &Recorded<Identity>,
        sightings: &[Recorded<Sighting>],
        marks: &[Recorded<Mark>],
    ) -> Self {
        let can_rise =
            identity.kind.is_rule() && !Sighting::are_of_one_task(identity.kind, sightings);
        let mut sightings: Vec<_> = sightings.iter().collect();
        sightings.sort_by_key(|sighting| sighting.rank());
        let first = sightings.first();

        let mut details = Details::default();
        sightings.iter().for_each(|sighting| details.update(&sighting.details));
        let guards = Guards::derive(sightings.iter().copied());
        (details.ask, details.before) = (guards.all_asks(), guards.before);

        let respelt = sightings.iter().map(|sighting| &sighting.spelling).rfind(|spelling| {
            !spelling.is_empty() && normalise(spelling) == normalise(&identity.text)
        });

        let is_stated =
            sightings.iter().any(|sighting| matches!(sighting.via, Via::Sweep | Via::Hand));
        let tiers = sightings.iter().filter(|sighting| {
            let gives_way = sighting.via.is_found() || !sighting.source.is_empty();
            sighting.tier.is_some() && !(is_stated && gives_way)
        });
        let tier = tiers.max_by_key(|sighting| sighting.via.is_deliberate());

        let by_person = || sightings.iter().filter(|s| s.by == By::Person && s.via != Via::Sync);
        let sessions: BTreeSet<_> = by_person().filter_map(|s| s.origin.session.as_ref()).collect();
        let quoted = by_person().filter(|s| !s.quote.is_empty()).max_by_key(|s| (s.at, s.id));
        let pinned = tier.is_some_and(|s| s.via == Via::Pin && s.tier == Some(Tier::Priority));
        let tier = match tier {
            // A found rule starts in Working, and rises once the person says it in a second
            // session.
            Some(s) if s.via.is_found() && can_rise && sessions.len() > 1 => Tier::Priority,
            _ => tier.and_then(|sighting| sighting.tier).unwrap_or(identity.kind.default_tier()),
        };
        let sources: BTreeSet<_> = sightings.iter().map(|sighting| &sighting.source).collect();
        let mark = Mark::winner(marks);
        let status = mark.map_or(identity.kind.live_status(), |mark| mark.status);
        let supersedes: BTreeSet<_> =
            sightings.iter().flat_map(|s| &s.supersedes).copied().collect();
        // What was synced counts as a statement only of an item that began elsewhere.
        let began_here = first.is_some_and(|sighting| sighting.via != Via::Sync);
        let counted =
            || sightings.iter().filter(|sighting| !began_here || sighting.via != Via::Sync);
        let stated = || counted().filter(|sighting| sighting.via != Via::Pin);
        let by = counted().map(|sighting| sighting.by).max().unwrap_or_default();
        let reasons_by = details.reasons().into_iter().filter_map(|reason| {
            let is_theirs = counted().any(|sighting| sighting.has_from_the_person(&reason));
            let giver = if is_theirs { By::Person } else { By::Agent };
            (giver != by && !reason.1.is_empty()).then(|| (reason.0.to_owned(), giver))
        });

        Self {
            id: identity.id,
            kind: identity.kind,
            text: respelt.unwrap_or(&identity.text).clone(),
            synced_from: synced_from(&sightings, details.texts().chain(respelt)),
            details,
            scope: identity.scope.clone(),
            by,
            reasons_by: reasons_by.collect(),
            later: None,
            tier,
            supersedes: supersedes.into_iter().collect(),
            status,
            standing: Standing::by(status),
            caveats: Vec::new(),
            global: false,
            answer: mark.map(|mark| mark.answer.clone()).filter(|answer| !answer.is_empty()),
            until: mark.and_then(|mark| mark.until),
            at: stated().map(|sighting| sighting.at).min().unwrap_or(identity.at),
            last_at: stated().map(|sighting| sighting.at).max().unwrap_or(identity.at),
            session: first.and_then(|sighting| sighting.origin.session.clone()),
            branch: first.and_then(|sighting| sighting.origin.branch.clone()),
            author: first.and_then(|sighting| sighting.origin.author.clone()),
            sources: sources.into_iter().filter(|source| !source.is_empty()).cloned().collect(),
            seen: stated().count() as u32,
            sessions: sessions.len() as u32,
            quote: quoted.map(|sighting| sighting.quote.clone()),
            pinned,
            message: sightings.iter().find_map(|sighting| sighting.message),
            line: sightings.iter().find_map(|sighting| sighting.line),
            guess: None,
            listed: None,
        }
    }

    /// The item as of `now`: a snooze that has run out leaves the question open.
    pub fn woken(mut self, now: Time) -> Self {
        if self.status == Status::Snoozed && self.until.is_none_or(|until| until <= now) {
            (self.status, self.until) = (Status::Open, None);
        }
        self
    }

    /// Whether it is the person's, in words that a model chose.
    pub fn is_paraphrased(&self) -> bool {
        self.quote.as_ref().is_some_and(|quote| !normalise(quote).contains(&normalise(&self.text)))
    }

    /// The file to name as its speaker, unless the person has said it too. One outside the project
    /// goes by its last folder and its name.
    pub fn origin_file(&self) -> Option<&str> {
        let path = self.sources.first().filter(|_| self.by != By::Person)?;
        let is_outside = std::path::Path::new(path).is_absolute();
        let start = path.rmatch_indices('/').nth(1).filter(|_| is_outside);
        Some(&path[start.map_or(0, |(slash, _)| slash + 1)..])
    }

    /// The teammate who added details to something that the person here said.
    pub fn amended_by(&self) -> Option<&str> {
        let first_speaker = self.author.as_deref().unwrap_or(UNNAMED_TEAMMATE);
        let sender = self.synced_from.as_deref().filter(|_| self.by == By::Person)?;
        (sender != first_speaker).then_some(sender)
    }

    /// Its title, or failing that its text.
    pub fn title(&self) -> &str {
        if self.details.title.is_empty() { &self.text } else { &self.details.title }
    }
}

/// A path without its line, anchor or wildcard.
fn bare_path(path: &str) -> Option<&str> {
    let path = path.split([':', '#']).next()?.trim_start_matches("./");
    // A glob is about the folder above its first wildcard.
    let folder = path.find(['*', '{']).map(|at| path[..at].rsplit_once('/').unwrap_or_default().0);
    let path = folder.unwrap_or(path).trim_end_matches('/');
    Some(path).filter(|path| !path.is_empty())
}

/// Who sent the item, or else whoever sent details that nobody here has stated.
fn synced_from<'a>(
    ranked: &[&Recorded<Sighting>],
    mut shown: impl Iterator<Item = &'a String>,
) -> Option<String> {
    let says = |sighting: &Sighting, text: &String| {
        sighting.details.texts().chain([&sighting.spelling]).any(|said| said == text)
    };
    let (synced, local): (Vec<&Recorded<Sighting>>, Vec<_>) =
        ranked.iter().partition(|sighting| sighting.via == Via::Sync);
    let is_ours =
        ranked.first()?.via != Via::Sync || local.iter().any(|sighting| sighting.by == By::Person);
    let sender = if is_ours {
        let foreign =
            shown.find(|text| !text.is_empty() && !local.iter().any(|own| says(own, text)))?;
        synced.iter().find(|sighting| says(sighting, foreign))?
    } else {
        synced.first()?
    };
    Some(sender.origin.author.clone().unwrap_or_else(|| UNNAMED_TEAMMATE.to_owned()))
}
