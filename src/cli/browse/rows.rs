//! What each tab lists, and what is shown of the chosen row.

use std::cmp::Reverse;

use crate::error::Result;
use crate::model::search::{Filter, Hit, Sort};
use crate::model::{Item, Kind, Standing, Time};
use crate::questions;
use crate::search::sessions::{self, Overview};
use crate::search::show::{self, Shown};
use crate::search::{self, Found, speaker, spoken, status_label};
use crate::text::search::Terms;
use crate::workspace::Workspace;

/// Nobody scrolls further through hits; another word is quicker.
const HITS: usize = 30;

/// The most rules, questions or sessions that are listed. Typing reaches the rest.
const LISTED: usize = 100;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
pub enum Tab {
    Search,
    Sessions,
    Rules,
    Questions,
}

pub enum Row {
    Hit(Hit),
    Session(Box<Overview>),
}

/// What a tab shows for the typed words.
#[derive(Default)]
pub struct List {
    pub rows: Vec<Row>,
    pub terms: Terms,
    /// How the words were read, if not as they stand.
    pub reading: String,
}

impl From<Found> for List {
    fn from(found: Found) -> Self {
        let reading = found.reading();
        Self { rows: found.hits.into_iter().map(Row::Hit).collect(), terms: found.terms, reading }
    }
}

impl Tab {
    /// `backlog` holds the listed questions, once they have been read.
    pub fn list(
        self,
        workspace: &Workspace,
        words: &str,
        backlog: &mut Option<Vec<Item>>,
    ) -> Result<List> {
        let find = |filter: &Filter, limit| {
            search::search(workspace, words, filter, &workspace.project.root, limit)
        };
        let item_row = |item: Item| Row::Hit(Hit::Item(Box::new(item.into())));
        let session_row = |session| Row::Session(Box::new(session));
        let is_blank = words.trim().is_empty();
        Ok(match self {
            Self::Search => find(&Filter::default(), HITS)?.into(),
            Self::Rules => {
                let sorts = Kind::RULES.map(Sort::Item).into();
                let mut found = find(&Filter { sorts, ..Filter::default() }, LISTED)?;
                if found.terms.literal.is_empty() {
                    found.hits.sort_by_key(rule_order);
                }
                found.into()
            }
            Self::Questions if is_blank => {
                let latest = questions::listed(workspace, Some(LISTED))?;
                List { rows: latest.into_iter().map(item_row).collect(), ..List::default() }
            }
            Self::Questions => {
                if backlog.is_none() {
                    *backlog = Some(questions::listed(workspace, None)?);
                }
                let (listed, terms) = (backlog.iter().flatten(), Terms::new(words));
                let listed = listed.filter(|item| terms.admit(&item.searched_text()));
                List { rows: listed.cloned().map(item_row).collect(), terms, ..List::default() }
            }
            Self::Sessions if is_blank => {
                let latest = sessions::list(workspace, Time(0), Some(LISTED))?;
                List { rows: latest.into_iter().map(session_row).collect(), ..List::default() }
            }
            Self::Sessions => {
                let found = find(&Filter::default(), HITS)?;
                let listed = sessions::of_hits(workspace, &found.hits)?;
                List { rows: listed.into_iter().map(session_row).collect(), ..found.into() }
            }
        })
    }

    /// What stands in place of an empty list, before anything is typed.
    pub fn nothing(self) -> &'static str {
        match self {
            Self::Search => "Nothing yet. Your sessions and what `ledger add` records come here.",
            Self::Sessions => "No sessions yet.",
            Self::Rules => "No rules yet. `ledger add constraint TEXT` records one.",
            Self::Questions => "No open questions.",
        }
    }
}

/// Recorded rules before guessed ones, pinned ones first, then the most repeated.
fn rule_order(hit: &Hit) -> Option<impl Ord + use<>> {
    let Hit::Item(hit) = hit else { return None };
    Some((hit.item.guess.map(Reverse), !hit.item.pinned, Reverse(hit.item.sessions)))
}

impl Row {
    pub fn item(&self) -> Option<&Item> {
        if let Self::Hit(Hit::Item(hit)) = self { Some(&hit.item) } else { None }
    }

    pub fn is_message(&self) -> bool {
        matches!(self, Self::Hit(Hit::Message(_)))
    }

    /// Its time, what it is, and its words.
    pub fn columns(&self) -> (Time, String, String) {
        match self {
            Self::Session(session) => {
                (session.at, session.branch.clone().unwrap_or_default(), session.topic.clone())
            }
            Self::Hit(Hit::Message(hit)) => {
                (hit.said.at, speaker(&hit.said, "you").to_owned(), spoken(&hit.said, None))
            }
            Self::Hit(Hit::Item(hit)) => {
                let item = &hit.item;
                let label = match (item.guess, item.pinned) {
                    (Some(_), _) => format!("{}?", item.kind),
                    (None, true) => format!("{} *", item.kind),
                    // The column has no room for caveats, which are in the preview.
                    (None, false)
                        if !item.status.has_ended() && item.standing != Standing::Holds =>
                    {
                        item.standing.to_string()
                    }
                    (None, false) => status_label(&Item { caveats: Vec::new(), ..item.clone() }),
                };
                (item.last_at, label, item.text.clone())
            }
        }
    }

    /// What `ledger show` would print, but that a message has only its own exchange around it.
    pub fn shown(&self, workspace: &Workspace) -> Result<Shown> {
        match self {
            Self::Session(session) => show::show(workspace, &session.session),
            Self::Hit(Hit::Item(hit)) => show::show(workspace, &hit.item.id.hex()),
            Self::Hit(Hit::Message(hit)) => {
                let mut exchange = workspace.ledger.exchange(hit.said.id)?;
                if exchange.is_empty() {
                    exchange.push(hit.said.clone());
                }
                Ok(Shown::Message { said: hit.said.clone(), exchange })
            }
        }
    }
}
