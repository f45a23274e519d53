//! The unit of storage: content, named by its hash. `docs/reference/schema.md` specifies the format.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::statement::{clean_all, clean_list};
use super::{
    Compaction, FileWrite, Id, Identity, Mark, Merge, Message, Restore, SessionEvent, Sighting,
    Sweep, Time, limits,
};
use crate::text::{clean, length};

#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub id: Id,
    pub at: Time,
    pub body: Body,
}

#[derive(
    Debug, Clone, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames,
)]
#[serde(tag = "type", content = "body", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Body {
    Item(Identity),
    Sighting(Box<Sighting>),
    Mark(Mark),
    Sweep(Box<Sweep>),
    Session(SessionEvent),
    Message(Message),
    Write(FileWrite),
    Compaction(Compaction),
    Restore(Restore),
    Tombstone(Tombstone),
    Merge(Merge),
}

/// Says that something was erased, so that no transcript or peer brings it back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    /// An item, a captured thing, or a whole session's id.
    pub target: Id,
    /// One above the highest seen for the target. The highest wins.
    pub counter: u32,
    /// Set when an explicit `add` has brought the target back.
    #[serde(default)]
    pub lifted: bool,
}

impl Fact {
    /// The format version of every type that this release writes.
    pub const VERSION: u32 = 1;

    /// Redacts the content and hashes it.
    pub fn new(mut body: Body, at: Time) -> Self {
        body.clean();
        Self { id: body.id(), at, body }
    }
}

impl Body {
    pub fn type_name(&self) -> &'static str {
        self.into()
    }

    pub fn id(&self) -> Id {
        match self {
            Self::Item(identity) => identity.id(),
            Self::Message(Message { key, .. })
            | Self::Compaction(Compaction { key, .. })
            | Self::Write(FileWrite { key, .. })
            | Self::Restore(Restore { key, .. }) => {
                Id::of(self.type_name(), &json!({ "key": key }))
            }
            _ => Id::of(self.type_name(), &self.content()),
        }
    }

    /// The content as it is stored and exported.
    pub fn json(&self) -> String {
        canonical_json(&self.content())
    }

    /// Reads stored content back.
    pub fn parse(type_name: &str, content: Value) -> serde_json::Result<Self> {
        serde_json::from_value(json!({ "type": type_name, "body": content }))
    }

    /// The session that it belongs to, if to any.
    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Item(_) | Self::Mark(_) | Self::Tombstone(_) | Self::Merge(_) => None,
            Self::Sighting(sighting) => sighting.origin.session.as_deref(),
            Self::Sweep(sweep) => sweep.origin.session.as_deref(),
            Self::Session(SessionEvent { session, .. })
            | Self::Message(Message { session, .. })
            | Self::Write(FileWrite { session, .. })
            | Self::Compaction(Compaction { session, .. })
            | Self::Restore(Restore { session, .. }) => Some(session),
        }
    }

    /// The item that it says something about, if any.
    pub fn item(&self) -> Option<Id> {
        match self {
            Self::Item(identity) => Some(identity.id()),
            Self::Sighting(sighting) => Some(sighting.item),
            Self::Mark(mark) => Some(mark.item),
            _ => None,
        }
    }

    /// Orders facts of one type, so that no clock is needed.
    pub fn counter(&self) -> u32 {
        match self {
            Self::Sighting(sighting) => sighting.revision,
            Self::Mark(Mark { counter, .. }) | Self::Tombstone(Tombstone { counter, .. }) => {
                *counter
            }
            Self::Sweep(sweep) => sweep.counter,
            _ => 0,
        }
    }

    fn content(&self) -> Value {
        json!(self)["body"].take()
    }

    /// Names every variant, so that a new one forces a decision about its secrets.
    fn clean(&mut self) {
        match self {
            Self::Item(identity) => clean_all([&mut identity.text, &mut identity.scope]),
            Self::Sighting(sighting) => {
                sighting.details.clean();
                clean_all([&mut sighting.quote, &mut sighting.spelling, &mut sighting.source]);
            }
            Self::Mark(mark) => clean_all([&mut mark.answer]),
            Self::Sweep(sweep) => {
                sweep.handoff.clean();
                clean_list(&mut sweep.unsaved);
                clean_all([&mut sweep.closed]);
            }
            Self::Message(message) => *message = std::mem::take(message).cleaned(),
            Self::Compaction(Compaction { summary, .. }) => {
                *summary = summary.as_ref().map(|text| bounded(text, limits::SUMMARY_CHARS));
            }
            Self::Write(FileWrite { path, .. }) | Self::Restore(Restore { path, .. }) => {
                clean_all([path])
            }
            Self::Session(_) | Self::Tombstone(_) | Self::Merge(_) => {}
        }
    }
}

/// Cleans first and cuts second, since half a secret would no longer be recognised.
pub(super) fn bounded(text: &str, limit: usize) -> String {
    const GAP: &str = "\n[…]\n";
    let text = clean(text);
    let size = length(&text);
    if size <= limit {
        return text;
    }
    let half = (limit - length(GAP)) / 2;
    text.chars().take(half).chain(GAP.chars()).chain(text.chars().skip(size - half)).collect()
}

/// Compact JSON with sorted keys and no empty fields, so that a later release can add an optional
/// field without renaming any fact.
pub fn canonical_json(content: &impl Serialize) -> String {
    fn prune(value: &mut Value) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(prune),
            Value::Object(fields) => {
                fields.values_mut().for_each(prune);
                fields.retain(|_, value| !is_empty(value));
                fields.sort_keys();
            }
            _ => {}
        }
    }
    fn is_empty(value: &Value) -> bool {
        match value {
            Value::Null => true,
            Value::Bool(set) => !set,
            Value::Number(number) => number.as_u64() == Some(0),
            Value::String(text) => text.is_empty(),
            Value::Array(values) => values.is_empty(),
            Value::Object(fields) => fields.is_empty(),
        }
    }
    let mut value = json!(content);
    prune(&mut value);
    value.to_string()
}
