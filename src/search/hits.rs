//! What a search found, as text.

use super::dates::Period;
use super::look::Look;
use crate::model::search::Hit;
use crate::text::search::Terms;
use crate::text::{clip, inline};

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub terms: Terms,
    /// The time that the search named.
    pub period: Option<Period>,
    /// Whether its quotes were dropped, since nothing has those words in that order.
    pub is_unquoted: bool,
    /// Whether the limit left some out.
    pub has_more: bool,
    /// With hits: the typed words that nothing has.
    pub unmatched: Vec<String>,
    /// With no hit: whether an ended item would be one.
    pub has_ended: bool,
    /// With no hit: whether there would be one without the filter.
    pub has_unfiltered: bool,
    /// With no hit: the nearest words that the ledger has.
    pub suggestions: Vec<String>,
}

impl Found {
    pub fn render(&self, look: &Look) -> String {
        let mut text = self.reading();
        if self.hits.is_empty() {
            return text + &self.nothing();
        }
        if !self.unmatched.is_empty() {
            let words = self.unmatched.join("`, `");
            text += &format!("Nothing found for `{words}`. These match the other words:\n");
        }
        look.list(text, self.hits.iter().map(|hit| look.hit(hit, &self.terms)), self.has_more)
    }

    /// A line for each way in which the search was not taken word for word.
    pub fn reading(&self) -> String {
        self.reading_of(&Vec::from_iter(&self.hits))
    }

    pub(super) fn reading_of(&self, hits: &[&Hit]) -> String {
        let mut text = String::new();
        if let Some(period) = &self.period {
            let is_missed = !hits.is_empty() && !hits.iter().any(|hit| period.has(hit));
            let missed = if is_missed { " These are from other times." } else { "" };
            text += &format!("Read `{}` as {period}.{missed}\n", inline(&period.typed));
        }
        if self.is_unquoted && !hits.is_empty() {
            text += "Nothing has the quoted words as they stand. These match without the quotes.\n";
        }
        text
    }

    fn nothing(&self) -> String {
        let opening = match self.terms.literal.as_str() {
            "" => "Nothing found.".to_owned(),
            typed => format!("Nothing found for `{}`.", clip(typed, 60)),
        };
        let advice = if self.has_ended {
            "Something that has ended matches: add --all.".to_owned()
        } else if self.has_unfiltered {
            "Without the filters there are hits.".to_owned()
        } else if !self.suggestions.is_empty() {
            format!("The nearest words in the ledger: {}.", self.suggestions.join(", "))
        } else if self.terms.literal.is_empty() && self.period.is_some() {
            "`ledger sessions` shows when there was work.".to_owned()
        } else if self.terms.literal.is_empty() {
            "`ledger add` records an item, and `ledger ingest` reads past sessions.".to_owned()
        } else {
            "Try other words for it.".to_owned()
        };
        format!("{opening} {advice}")
    }
}
