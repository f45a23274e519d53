//! What a search asks for, and what it finds.

use serde::Serialize;

use super::{Ask, By, Compaction, Form, Id, Item, Kind, Message, Recorded, Role, Time, parse_name};

/// The parts of a conversation that are searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MessageKind {
    Prompt,
    Reply,
    /// What a compaction put in place of the rest.
    Summary,
}

impl MessageKind {
    fn by(self) -> By {
        if self == Self::Prompt { By::Person } else { By::Agent }
    }
}

/// What `--kind` names: a kind of item, or a part of the conversation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sort {
    Item(Kind),
    Message(MessageKind),
}

impl Sort {
    pub fn parse(name: &str) -> Result<Self, String> {
        name.trim().parse().map(Self::Message).or_else(|_| {
            let unknown = |fault| format!("{fault}, prompt, reply, summary");
            parse_name(name).map(Self::Item).map_err(unknown)
        })
    }
}

/// The default lets through all that has not ended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    /// Empty for every sort.
    pub sorts: Vec<Sort>,
    /// A file or folder, relative to the worktree.
    pub file: Option<String>,
    /// A session's id, or the start of one.
    pub session: Option<String>,
    pub branch: Option<String>,
    pub since: Option<Time>,
    /// The first moment that is left out.
    pub until: Option<Time>,
    pub by: Option<By>,
    pub with_ended: bool,
}

impl Filter {
    /// Whether it leaves out anything besides what has ended.
    pub fn is_narrow(&self) -> bool {
        *self != Self { with_ended: self.with_ended, ..Self::default() }
    }

    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |sort: &Sort| if let Sort::Item(kind) = sort { Some(*kind) } else { None };
        self.sorts.iter().filter_map(kind).collect()
    }

    pub fn wants_items(&self) -> bool {
        self.sorts.is_empty() || !self.kinds().is_empty()
    }

    pub fn parts(&self) -> Vec<MessageKind> {
        let wanted = |part: &MessageKind| {
            (self.sorts.is_empty() || self.sorts.contains(&Sort::Message(*part)))
                && self.by.is_none_or(|by| by == part.by())
        };
        [MessageKind::Prompt, MessageKind::Reply, MessageKind::Summary]
            .into_iter()
            .filter(wanted)
            .collect()
    }
}

/// A captured message or summary, as commands print it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Said {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub kind: MessageKind,
    #[serde(skip)]
    pub form: Form,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asks: Vec<Ask>,
    pub at: Time,
    pub session: String,
    pub branch: Option<String>,
    pub line: Option<u64>,
    /// Whether the person rewound the session to before it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
}

impl From<Recorded<Message>> for Said {
    fn from(Recorded { id, at, body }: Recorded<Message>) -> Self {
        let Message { role, form, text, asks, session, branch, line, .. } = body;
        let kind = if role == Role::Prompt { MessageKind::Prompt } else { MessageKind::Reply };
        Self { id, kind, form, text, asks, at, session, branch, line, undone: false }
    }
}

impl From<Recorded<Compaction>> for Said {
    fn from(Recorded { id, at, body }: Recorded<Compaction>) -> Self {
        let Compaction { summary, session, line, .. } = body;
        let body =
            Message { text: summary.unwrap_or_default(), session, line, ..Message::default() };
        Self { kind: MessageKind::Summary, ..Recorded { id, at, body }.into() }
    }
}

impl Said {
    pub fn searched_text(&self) -> String {
        searched_text(&self.text, &self.asks)
    }
}

/// The message that matches best in one exchange.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MessageHit {
    #[serde(flatten)]
    pub said: Said,
    /// The person's words, the reply and what they said next; the hit is one of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exchange: Vec<Said>,
    /// The other sessions in which the search met the very same words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<String>,
}

impl From<Said> for MessageHit {
    fn from(said: Said) -> Self {
        Self { said, exchange: Vec::new(), also_in: Vec::new() }
    }
}

/// An item, and where its chain of supersessions leads.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ItemHit {
    #[serde(flatten)]
    pub item: Item,
    /// The live items that stand in its place.
    #[serde(serialize_with = "Id::short_list", skip_serializing_if = "Vec::is_empty")]
    pub superseded_by: Vec<Id>,
    /// The superseded item whose words led to this one.
    #[serde(skip)]
    pub found_through: Option<Item>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Hit {
    Item(Box<ItemHit>),
    Message(Box<MessageHit>),
}

impl From<Item> for ItemHit {
    fn from(item: Item) -> Self {
        Self { item, superseded_by: Vec::new(), found_through: None }
    }
}

impl ItemHit {
    pub fn searched_text(&self) -> String {
        self.found_through.as_ref().unwrap_or(&self.item).searched_text()
    }
}

impl Hit {
    /// When it was last said.
    pub fn at(&self) -> Time {
        match self {
            Self::Item(hit) => hit.item.last_at,
            Self::Message(hit) => hit.said.at,
        }
    }

    /// The words by which it was found.
    pub fn searched_text(&self) -> String {
        match self {
            Self::Item(hit) => hit.searched_text(),
            Self::Message(hit) => hit.said.searched_text(),
        }
    }
}

impl Item {
    /// All of it that search reads, besides its text and title.
    pub fn searched_details(&self) -> String {
        let details = self.details.texts().filter(|text| **text != self.details.title);
        let texts: Vec<_> = details.chain(&self.answer).chain([&self.scope]).cloned().collect();
        texts.join("\n")
    }

    pub fn searched_text(&self) -> String {
        [self.details.title.as_str(), &self.text, &self.searched_details()].join("\n")
    }
}

/// A message's text, after whatever its structured questions add to it.
pub fn searched_text(text: &str, asks: &[Ask]) -> String {
    let asked = asks.iter().flat_map(|ask| {
        let options = ask.options.iter().filter(|_| ask.answer.is_empty());
        [&ask.question].into_iter().chain(options)
    });
    let parts = asked.map(String::as_str).filter(|part| !text.contains(part)).chain([text]);
    parts.collect::<Vec<_>>().join("\n")
}
