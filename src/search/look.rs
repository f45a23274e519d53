//! How one hit is laid out, for a terminal or for an agent.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::items::wording::{caveats, joined};
use crate::model::search::{Hit, ItemHit, MessageHit, MessageKind, Said};
use crate::model::{By, Form, Id, Item};
use crate::text::search::{Snippet, Terms};
use crate::text::{clip, inline, wrap};

/// The space available, the styles, and who is reading.
#[derive(Clone, Copy)]
pub struct Look {
    pub width: usize,
    /// The lines that a list may take, where its top would otherwise scroll away.
    pub height: Option<usize>,
    pub id: Style,
    pub strong: Style,
    pub faint: Style,
    /// What the person is called.
    pub person: &'static str,
}

pub const INDENT: &str = "         ";

/// Less is too little to judge a hit by, so on a narrow screen a snippet takes several lines.
const SNIPPET_COLUMNS: usize = 140;

/// Enough of an author's name, and of a branch's, to know it by.
const NAME_CHARS: usize = 32;
const SHORTEST_BRANCH: usize = 12;

impl Look {
    /// For an agent: no styles, and no "you" that it could take for itself.
    pub fn plain(width: usize) -> Self {
        let none = Style::new();
        Self { width, height: None, id: none, strong: none, faint: none, person: "person" }
    }

    /// As many of the entries as fit below `text`, and a line to say if there are more.
    pub fn list(
        &self,
        mut text: String,
        entries: impl Iterator<Item = String>,
        mut has_more: bool,
    ) -> String {
        for (place, entry) in entries.enumerate() {
            let lines = text.lines().count() + entry.lines().count();
            if place > 0 && self.height.is_some_and(|height| lines >= height) {
                has_more = true;
                break;
            }
            text += &entry;
        }
        if has_more {
            text += &paint(self.faint, "There are more: raise --limit, or narrow the search.");
        }
        text
    }

    pub fn hit(&self, hit: &Hit, terms: &Terms) -> String {
        match hit {
            Hit::Item(hit) => self.item(hit, terms) + &self.note(&self.origin(&hit.item)),
            Hit::Message(hit) => self.message(hit, terms),
        }
    }

    /// Its text and its reason, and any other field that matches.
    pub fn item(&self, hit: &ItemHit, terms: &Terms) -> String {
        let item = &hit.item;
        let lead = format!("{} {}:", item.last_at.date(), status_label(item));
        let words = self.snippet(&item.text, terms, lead.len(), SNIPPET_COLUMNS);
        let mut text =
            self.line(&format!("{} {} {words}", paint(self.id, item.id), paint(self.faint, lead)));
        for (name, value) in fields(item) {
            let is_telling = matches!(name, "why" | "evidence" | "answer" | "rejected" | "scope");
            if is_telling || name != "cues" && terms.count_in(&value) > 0 {
                text += &self.aside(name, &value, terms, SNIPPET_COLUMNS);
            }
        }
        if let Some(old) = &hit.found_through {
            let reasons =
                if terms.count_in(&old.text) > 0 { String::new() } else { old.details.why.clone() };
            let words = joined(&[old.text.clone(), reasons], ": ");
            text += &self.aside(&format!("superseded {}", old.id), &words, terms, SNIPPET_COLUMNS);
        }
        if !hit.superseded_by.is_empty() {
            let ids: Vec<_> = hit.superseded_by.iter().map(Id::to_string).collect();
            text += &self.aside("superseded by", &ids.join(", "), &Terms::default(), 0);
        }
        text
    }

    /// Who said it, and where.
    fn origin(&self, item: &Item) -> String {
        let by = match (item.synced_from.as_deref().or(item.origin_file()), item.by) {
            (Some(author), By::Person) => clip(author, NAME_CHARS),
            (Some(author), By::Agent) => format!("from {}", clip(author, NAME_CHARS)),
            (None, By::Person) => self.person.to_owned(),
            (None, By::Agent) if item.session.is_none() => "recorded here".to_owned(),
            (None, By::Agent) => "agent".to_owned(),
        };
        let times = (item.sessions > 1).then(|| format!("said in {} sessions", item.sessions));
        let session = item.session.as_deref().map(|session| format!("session {}", short(session)));
        let pinned = item.pinned.then(|| "pinned".to_owned());
        self.placed(&by, item.branch.as_deref(), [session, times, pinned].into_iter().flatten())
    }

    /// `you · on main · session 5f0c2a9e`, with as much of the branch as fits beside the indent.
    pub fn placed(
        &self,
        first: &str,
        branch: Option<&str>,
        rest: impl Iterator<Item = String>,
    ) -> String {
        let rest: String = rest.map(|part| format!(" · {part}")).collect();
        let used = INDENT.len() + first.width() + " · on ".width() + rest.width();
        let room = self.width.saturating_sub(used).max(SHORTEST_BRANCH);
        let branch = branch.map(|branch| format!(" · on {}", clip(branch, room)));
        format!("{first}{}{rest}", branch.unwrap_or_default())
    }

    fn message(&self, hit: &MessageHit, terms: &Terms) -> String {
        let MessageHit { said, exchange, also_in } = hit;
        let others =
            if also_in.is_empty() { String::new() } else { format!(" and {} more", also_in.len()) };
        let session = format!("session {}{others}", short(&said.session));
        let rest = [session].into_iter().chain(said.undone.then(|| "undone".to_owned()));
        let about = paint(self.faint, self.placed(&said.at.date(), said.branch.as_deref(), rest));
        let mut text = self.line(&format!("{} {about}", paint(self.id, said.id)));
        let shown = if exchange.is_empty() { std::slice::from_ref(said) } else { exchange };
        for (place, message) in shown.iter().enumerate() {
            let earlier = place.checked_sub(1).map(|place| &shown[place]);
            let words = spoken(message, earlier)
                .replace("**", if terms.list.is_empty() { "**" } else { "" });
            // Show the person's next message from its start, where a "no" would be.
            let is_next = message.kind == MessageKind::Prompt && place > 0;
            let (terms, least) = match message.id == said.id {
                true => (terms, SNIPPET_COLUMNS),
                false if is_next => (&Terms::default(), 0),
                false => (terms, 0),
            };
            let name = speaker(message, self.person);
            let name = if is_next { format!("then {name}") } else { name.to_owned() };
            text += &self.aside(&name, &words, terms, least);
        }
        text
    }

    /// A faint line under an entry.
    pub fn note(&self, text: &str) -> String {
        self.line(&format!("{INDENT}{}", paint(self.faint, text)))
    }

    pub fn aside(&self, name: &str, text: &str, terms: &Terms, least: usize) -> String {
        let text = self.snippet(text, terms, name.width() + 1, least);
        self.line(&format!("{INDENT}{} {text}", paint(self.faint, format!("{name}:"))))
    }

    fn line(&self, text: &str) -> String {
        wrap(text, self.width, INDENT.len()) + "\n"
    }

    /// What fits the line beside a label of that width, or `least` columns if that is more.
    pub fn snippet(&self, text: &str, terms: &Terms, label: usize, least: usize) -> String {
        let width = self.width.saturating_sub(INDENT.len() + label + 1).max(least).max(10);
        Snippet::new(text, terms, width).marked(|found| paint(self.strong, found))
    }
}

pub fn speaker(said: &Said, person: &'static str) -> &'static str {
    match said.kind {
        MessageKind::Prompt => person,
        MessageKind::Reply if said.form == Form::Plan => "approved plan",
        MessageKind::Reply => "agent",
        MessageKind::Summary => "summary",
    }
}

/// A message's words. A menu's answer comes with its question, unless that stands right above it.
pub fn spoken(said: &Said, earlier: Option<&Said>) -> String {
    if said.asks.is_empty()
        || (said.kind == MessageKind::Prompt && earlier.is_some_and(|e| !e.asks.is_empty()))
    {
        return said.text.clone();
    }
    let asks = said.asks.iter().map(|ask| match ask.answer.is_empty() {
        true if ask.options.is_empty() => ask.question.clone(),
        true => format!("{} ({})", ask.question, ask.options.join(" / ")),
        false if said.kind == MessageKind::Prompt => {
            format!("{} (asked: {})", ask.answer, ask.question)
        }
        false => format!("{} → {}", ask.question, ask.answer),
    });
    asks.collect::<Vec<_>>().join("\n")
}

/// As much of a session's id as tells it from the others. Some begin with a word or the time.
pub fn short(session: &str) -> String {
    let is_ordered = session.as_bytes().get(14) == Some(&b'7') || session.contains('_');
    inline(session).chars().take(if is_ordered { 13 } else { 8 }).collect()
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Its kind, and whatever keeps it from being a plain live item: `decision (superseded)`.
pub fn status_label(item: &Item) -> String {
    let status = (item.status != item.kind.live_status()).then(|| item.status.to_string());
    let notes: Vec<_> = item
        .guess
        .map(|_| "detected".to_owned())
        .into_iter()
        .chain(status)
        .chain(caveats(item))
        .collect();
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
        ("before", details.before.join(", ")),
        ("ask", details.ask.join(", ")),
        ("quote", item.quote.clone().unwrap_or_default()),
        ("cues", details.cues.join(", ")),
    ];
    fields.retain(|(_, value)| !value.is_empty());
    fields
}
