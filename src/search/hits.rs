//! Search results as text, for a terminal or for an agent.

use anstyle::Style;

use crate::items::wording::joined;
use crate::model::search::{Hit, ItemHit, Said, searched_text};
use crate::model::{Id, Item, Time};
use crate::text::search::{Snippet, Terms};
use crate::text::{clip, wrap};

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

/// How wide the lines may be, and how their parts are set off. The default has no styles.
#[derive(Default)]
pub struct Look {
    pub width: usize,
    pub id: Style,
    pub strong: Style,
    pub faint: Style,
}

const INDENT: &str = "         ";

/// Less is too little to judge a hit by, so on a narrow screen a snippet takes several lines.
const SNIPPET_COLUMNS: usize = 140;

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
        text.extend(self.hits.iter().map(|hit| look.hit(hit, &self.terms)));
        if self.has_more {
            text += &paint(look.faint, "There are more: raise --limit, or narrow the search.");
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
        } else if self.terms.literal.is_empty() {
            "`ledger add` records an item, and `ledger ingest` reads past sessions.".to_owned()
        } else {
            "Try other words for it.".to_owned()
        };
        format!("{opening} {advice}")
    }
}

impl Look {
    pub fn hit(&self, hit: &Hit, terms: &Terms) -> String {
        match hit {
            Hit::Item(hit) => self.item(hit, terms),
            Hit::Message(said) => self.message(said, terms),
        }
    }

    /// Its text and its reason, and any other field that matches.
    pub fn item(&self, hit: &ItemHit, terms: &Terms) -> String {
        let item = &hit.item;
        let mut text = self.headline(item.id, item.last_at, &status_label(item), &item.text, terms);
        for (name, value) in fields(item) {
            let is_telling = matches!(name, "why" | "evidence" | "answer" | "rejected" | "scope");
            if is_telling || name != "cues" && terms.count_in(&value) > 0 {
                text += &self.aside(name, &value, terms);
            }
        }
        if let Some(old) = &hit.found_through {
            let reasons =
                if terms.count_in(&old.text) > 0 { String::new() } else { old.searched_details() };
            let words = joined(&[old.text.clone(), reasons], ": ");
            text += &self.aside(&format!("superseded {}", old.id), &words, terms);
        }
        if !hit.superseded_by.is_empty() {
            let ids: Vec<_> = hit.superseded_by.iter().map(Id::to_string).collect();
            text += &self.aside("superseded by", &ids.join(", "), &Terms::default());
        }
        text
    }

    pub fn message(&self, said: &Said, terms: &Terms) -> String {
        self.headline(
            said.id,
            said.at,
            said.kind.into(),
            &searched_text(&said.text, &said.asks),
            terms,
        )
    }

    fn headline(&self, id: Id, at: Time, label: &str, text: &str, terms: &Terms) -> String {
        let lead = format!("{} {label}:", at.date());
        let text = self.snippet(text, terms, INDENT.len() + lead.len() + 1);
        self.line(&format!("{} {} {text}", paint(self.id, id), paint(self.faint, lead)))
    }

    fn aside(&self, name: &str, text: &str, terms: &Terms) -> String {
        let text = self.snippet(text, terms, INDENT.len() + name.len() + 2);
        self.line(&format!("{INDENT}{} {text}", paint(self.faint, format!("{name}:"))))
    }

    fn line(&self, text: &str) -> String {
        wrap(text, self.width, INDENT.len()) + "\n"
    }

    fn snippet(&self, text: &str, terms: &Terms, used: usize) -> String {
        let width = self.width.saturating_sub(used).max(SNIPPET_COLUMNS);
        Snippet::new(text, terms, width).marked(|found| paint(self.strong, found))
    }
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Its kind, and whatever keeps it from being a plain live item: `decision (superseded)`.
pub fn status_label(item: &Item) -> String {
    let status = (item.status != item.kind.live_status()).then(|| item.status.to_string());
    let notes: Vec<_> =
        item.guess.map(|_| "detected".to_owned()).into_iter().chain(status).collect();
    if notes.is_empty() {
        item.kind.to_string()
    } else {
        format!("{} ({})", item.kind, notes.join(", "))
    }
}

/// The details that an item has, by name.
pub fn fields(item: &Item) -> Vec<(&'static str, String)> {
    let details = &item.details;
    let mut fields = vec![
        ("title", if details.title == item.text { String::new() } else { details.title.clone() }),
        ("scope", item.scope.clone()),
        // A guess has no reason, only the words around it.
        (if item.guess.is_some() { "context" } else { "why" }, details.why.clone()),
        ("evidence", details.evidence.clone()),
        ("rejected", details.rejected.join("; ")),
        ("options", details.options.join(" / ")),
        ("answer", item.answer.clone().unwrap_or_default()),
        ("files", details.files.join(", ")),
        ("quote", item.quote.clone().unwrap_or_default()),
        ("cues", details.cues.join(", ")),
    ];
    fields.retain(|(_, value)| !value.is_empty());
    fields
}
