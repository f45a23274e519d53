//! One finding of `ledger doctor`.

use std::fmt::Display;

use serde::Serialize;

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is off or not set up, perhaps by choice.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub status: Health,
    pub detail: String,
    pub mend: Option<String>,
}

impl Check {
    pub fn ok(name: impl Display, detail: impl Display) -> Self {
        Self { name: name.to_string(), status: Health::Ok, detail: detail.to_string(), mend: None }
    }

    pub fn warning(name: impl Display, detail: impl Display, mend: impl Display) -> Self {
        Self { status: Health::Warning, mend: Some(mend.to_string()), ..Self::ok(name, detail) }
    }

    pub fn failed(name: impl Display, detail: impl Display, mend: impl Display) -> Self {
        Self { status: Health::Failed, ..Self::warning(name, detail, mend) }
    }

    pub fn from_error(name: impl Display, error: Error) -> Self {
        Self { status: Health::Failed, mend: error.hint, ..Self::ok(name, error.message) }
    }
}
