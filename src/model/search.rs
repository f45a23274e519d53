//! What a search asks for, and what it finds.

use serde::Serialize;

use super::{Ask, Id, Item, Kind, Message, Recorded, Role, Time, parse_name};

/// What `--kind` names: a kind of item, or one side of the conversation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sort {
    Item(Kind),
    Message(Role),
}

impl Sort {
    pub fn parse(name: &str) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "prompt" => Ok(Self::Message(Role::Prompt)),
            "reply" => Ok(Self::Message(Role::Reply)),
            _ => {
                parse_name(name).map(Self::Item).map_err(|fault| format!("{fault}, prompt, reply"))
            }
        }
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

    pub fn roles(&self) -> Vec<Role> {
        let wanted =
            |role: &Role| self.sorts.is_empty() || self.sorts.contains(&Sort::Message(*role));
        [Role::Prompt, Role::Reply].into_iter().filter(wanted).collect()
    }
}

/// A captured message, as commands print it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Said {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub kind: Role,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asks: Vec<Ask>,
    pub at: Time,
    pub session: String,
    pub branch: Option<String>,
    pub line: Option<u64>,
}

impl From<Recorded<Message>> for Said {
    fn from(Recorded { id, at, body }: Recorded<Message>) -> Self {
        let Message { role, text, asks, session, branch, line, .. } = body;
        Self { id, kind: role, text, asks, at, session, branch, line }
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
    Message(Said),
}

impl From<Item> for ItemHit {
    fn from(item: Item) -> Self {
        Self { item, superseded_by: Vec::new(), found_through: None }
    }
}

impl Hit {
    /// When it was last said.
    pub fn at(&self) -> Time {
        match self {
            Self::Item(hit) => hit.item.last_at,
            Self::Message(said) => said.at,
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
