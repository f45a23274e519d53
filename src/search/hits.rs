//! What a search found, as text.

use super::look::Look;
use crate::model::search::Hit;
use crate::text::clip;
use crate::text::search::Terms;

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub terms: Terms,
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
        if self.hits.is_empty() {
            return self.nothing();
        }
        let mut text = String::new();
        if !self.unmatched.is_empty() {
            let words = self.unmatched.join("`, `");
            text += &format!("Nothing found for `{words}`. These match the other words:\n");
        }
        look.list(text, self.hits.iter().map(|hit| look.hit(hit, &self.terms)), self.has_more)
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
        } else if self.terms.literal.is_empty() {
            "`ledger add` records an item, and `ledger ingest` reads past sessions.".to_owned()
        } else {
            "Try other words for it.".to_owned()
        };
        format!("{opening} {advice}")
    }
}
