//! The name of a fact: a BLAKE3 hash of its content.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, Result};

/// Displays as its first eight hex digits, and serialises whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub [u8; 32]);

impl Id {
    /// The hash recipe: a type's name, a newline, and the canonical JSON of what identifies it.
    pub fn of(type_name: &str, identity: &impl Serialize) -> Self {
        let text = format!("{type_name}\n{}", super::fact::canonical_json(identity));
        Self(blake3::hash(text.as_bytes()).into())
    }

    pub fn hex(&self) -> String {
        blake3::Hash::from(self.0).to_hex().to_string()
    }

    pub fn from_hex(hex: &str) -> Option<Self> {
        blake3::Hash::from_hex(hex).ok().map(|hash| Self(hash.into()))
    }

    /// All the ids that start with what someone typed. Brackets, as views print them, may stay on.
    pub fn starting_with(typed: &str) -> Result<RangeInclusive<Self>> {
        let prefix = typed.trim().trim_matches(['[', ']', '`']);
        let padded = |digit: &str| {
            Self::from_hex(&format!(
                "{prefix}{}",
                digit.repeat(64_usize.checked_sub(prefix.len())?)
            ))
        };
        match (padded("0"), padded("f")) {
            (Some(first), Some(last)) if prefix.len() >= 4 => Ok(first..=last),
            _ => Err(Error::input(format!("`{}` is not an id", crate::text::clip(typed, 40)))
                .hint("an id is four or more hex digits, as `ledger query` shows them")),
        }
    }

    /// For `serialize_with`, in what people and programs read.
    pub fn short<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }

    pub fn short_list<S: Serializer>(ids: &[Self], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(ids.iter().map(Self::to_string))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.hex()[..8])
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.hex())
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_hex(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a hash is 64 hex digits"))
    }
}
