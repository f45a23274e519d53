//! A fact as it is stored and as it travels: not yet understood, and not yet trusted.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use strum::VariantNames;

use super::fact::canonical_json;
use super::{Body, Fact, Id, Time, limits};
use crate::text::{clean, clip, inert};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Envelope {
    pub id: Id,
    #[serde(rename = "type")]
    pub type_name: String,
    pub version: u32,
    pub at: Time,
    pub body: Box<RawValue>,
}

/// A fact from outside that is fit to store.
pub struct Admitted {
    pub fact: Fact,
    /// Its content, with any optional field that a later release has added.
    pub json: String,
}

impl Envelope {
    pub fn of(fact: &Fact) -> serde_json::Result<Self> {
        Ok(Self {
            id: fact.id,
            type_name: fact.body.type_name().to_owned(),
            version: Fact::VERSION,
            at: fact.at,
            body: RawValue::from_string(fact.body.json())?,
        })
    }

    /// The fact inside, if it matches its hash; nothing if it is from a later release.
    pub fn open(&self) -> Result<Option<Fact>, String> {
        self.opened(&self.content()?)
    }

    /// [`open`](Self::open) for what someone else wrote. A hash vouches for neither an item's
    /// spelling nor a message's text, so the content is cleaned again, which may rename it.
    pub fn admit(&self) -> Result<Option<Admitted>, String> {
        let mut content = self.content()?;
        let Some(fact) = self.opened(&content)? else { return Ok(None) };
        if fact.body.counter() > limits::COUNTER {
            return Err(format!("its counter is over the limit of {}", limits::COUNTER));
        }
        let was_live = disarm(&mut content);
        let body = if was_live { self.parsed(&content)? } else { fact.body.clone() };
        let cleaned = Fact::new(body, self.at);
        let (json, whole) = (cleaned.body.json(), canonical_json(&content));
        // A later release may add an optional field to any type but an item, whose fields name it.
        let keeps_extras = whole != json
            && !was_live
            && cleaned.body == fact.body
            && !matches!(fact.body, Body::Item(_))
            && clean(&whole) == whole;
        Ok(Some(if keeps_extras {
            Admitted { fact, json: whole }
        } else {
            Admitted { fact: cleaned, json }
        }))
    }

    fn opened(&self, content: &Value) -> Result<Option<Fact>, String> {
        // Otherwise a slip such as `Item` would pass for a type from a later release.
        if self.type_name.is_empty()
            || !self.type_name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return Err(format!("`{}` is not the name of a type", clip(&self.type_name, 40)));
        }
        if self.version != Fact::VERSION || !Body::VARIANTS.contains(&self.type_name.as_str()) {
            return Ok(None);
        }
        let body = self.parsed(content)?;
        // A field that this release does not know is part of the hash all the same.
        let matches_whole =
            || !matches!(body, Body::Item(_)) && Id::of(&self.type_name, content) == self.id;
        if body.id() != self.id && !matches_whole() {
            return Err(format!("the {} does not match its hash", self.type_name));
        }
        Ok(Some(Fact { id: self.id, at: self.at, body }))
    }

    fn content(&self) -> Result<Value, String> {
        serde_json::from_str(self.body.get())
            .map_err(|error| format!("its body is not readable: {error}"))
    }

    fn parsed(&self, content: &Value) -> Result<Body, String> {
        Body::parse(&self.type_name, content.clone()).map_err(|error| {
            format!("it is not a {}: {}", self.type_name, clip(&error.to_string(), 200))
        })
    }
}

/// Makes every string inert, names of authors and branches included; says whether any was not.
fn disarm(value: &mut Value) -> bool {
    match value {
        Value::String(text) => {
            let harmless = inert(text).into_owned();
            std::mem::replace(text, harmless) != *text
        }
        Value::Array(values) => values.iter_mut().map(disarm).fold(false, std::ops::BitOr::bitor),
        Value::Object(fields) => {
            fields.values_mut().map(disarm).fold(false, std::ops::BitOr::bitor)
        }
        _ => false,
    }
}
