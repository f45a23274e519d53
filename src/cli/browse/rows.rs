//! What each tab lists, and what is shown of the chosen row.

use std::cmp::Reverse;

use crate::error::Result;
use crate::model::search::{Filter, Hit, Sort};
use crate::model::{Item, Kind, Standing, Time};
use crate::questions;
use crate::search::sessions::{self, Overview};
use crate::search::show::{self, Shown};
use crate::search::{self, speaker, spoken, status_label};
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

impl Tab {
    /// `backlog` holds the listed questions, once they have been read.
    pub fn rows(
        self,
        workspace: &Workspace,
        words: &str,
        backlog: &mut Option<Vec<Item>>,
    ) -> Result<(Vec<Row>, Terms)> {
        let find = |filter: &Filter, limit| {
            search::search(workspace, words, filter, &workspace.project.root, limit)
        };
        let (hits, terms) = match self {
            Self::Search => {
                find(&Filter::default(), HITS).map(|found| (found.hits, found.terms))?
            }
            Self::Rules => {
                let sorts = Kind::RULES.map(Sort::Item).into();
                let mut found = find(&Filter { sorts, ..Filter::default() }, LISTED)?;
                if found.terms.literal.is_empty() {
                    found.hits.sort_by_key(rule_order);
                }
                (found.hits, found.terms)
            }
            Self::Questions if words.trim().is_empty() => {
                let latest = questions::listed(workspace, Some(LISTED))?.into_iter();
                (latest.map(|item| Hit::Item(Box::new(item.into()))).collect(), Terms::default())
            }
            Self::Questions => {
                if backlog.is_none() {
                    *backlog = Some(questions::listed(workspace, None)?);
                }
                let (listed, terms) = (backlog.iter().flatten(), Terms::new(words));
                let listed = listed.filter(|item| terms.admit(&item.searched_text()));
                (listed.map(|item| Hit::Item(Box::new(item.clone().into()))).collect(), terms)
            }
            Self::Sessions => {
                let (listed, terms) = match words.trim() {
                    "" => (sessions::list(workspace, Time(0), Some(LISTED))?, Terms::default()),
                    _ => {
                        let found = find(&Filter::default(), HITS)?;
                        (sessions::of_hits(workspace, &found.hits)?, found.terms)
                    }
                };
                return Ok((listed.into_iter().map(Box::new).map(Row::Session).collect(), terms));
            }
        };
        Ok((hits.into_iter().map(Row::Hit).collect(), terms))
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
