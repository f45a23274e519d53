//! Where a session's requests went and how they were signed, in a form that holds no key.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

pub type Variables = BTreeMap<String, String>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// A host, or a provider's name. None for the vendor's own endpoint.
    pub endpoint: Option<String>,
    /// The client's folder, if a variable chose it. Each such folder has its own sign-in.
    pub home: Option<PathBuf>,
    /// A digest of who is signed in there, if the route relies on that.
    pub account: Option<String>,
    /// The environment variables that choose the endpoint or sign the requests.
    pub variables: BTreeMap<String, Noted>,
    /// The client's settings and flags that do.
    pub settings: BTreeMap<String, Noted>,
    /// Why this may not be the whole route.
    pub doubt: Option<String>,
}

/// What is kept of a value.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Noted {
    Plain(String),
    /// For anything that may be a secret: enough to recognise it, and too little to use.
    Digest(String),
    /// The client has a value, and hides it from its hooks.
    Hidden,
}

impl Noted {
    pub fn of(value: &str, is_plain: bool) -> Self {
        if is_plain { Self::Plain(value.to_owned()) } else { Self::Digest(digest(value)) }
    }

    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Plain(value) => Some(value),
            _ => None,
        }
    }

    pub fn matches(&self, value: &str) -> bool {
        match self {
            Self::Plain(noted) => noted == value,
            Self::Digest(noted) => *noted == digest(value),
            Self::Hidden => !value.is_empty(),
        }
    }
}

impl Route {
    /// Gives the command the route's variables. A secret is taken from the first of `sources` that
    /// holds the very value that the session had.
    pub fn set_variables(&self, command: &mut Command, sources: &[&Variables]) -> Result<()> {
        for (name, noted) in &self.variables {
            let mut at_hand = sources.iter().filter_map(|source| source.get(name));
            let found = at_hand.find(|value| noted.matches(value)).map(String::as_str);
            let Some(value) = noted.plain().or(found) else {
                let why = match noted {
                    Noted::Hidden => format!(
                        "the session signed in with {name}, which the client hides from hooks, and so from automatic runs"
                    ),
                    _ => format!("the session's {name} is not set here, or has another value"),
                };
                return Err(Error::failed(why)
                    .hint(format!("run `ledger distill` in a shell with the session's {name}")));
            };
            command.env(name, value);
        }
        Ok(())
    }

    /// Fails if `file`, whose variables the client puts above ours, would change the route.
    pub fn refuse_override(&self, file: &str, variables: &Variables) -> Result<()> {
        let differs = |(name, value): &(&String, &String)| {
            self.variables.get(*name).map_or(!value.is_empty(), |noted| !noted.matches(value))
        };
        variables.iter().find(differs).map_or(Ok(()), |(name, _)| {
            Err(Error::failed(format!("{file} gives {name} a value that the session did not have"))
                .hint("put that setting back as it was"))
        })
    }

    pub fn refuse_other_account(&self, signed_in: Option<String>) -> Result<()> {
        if self.account == signed_in {
            return Ok(());
        }
        Err(Error::failed("the client is no longer signed in as it was for the session")
            .hint("sign in as you were then"))
    }

    /// The variable that holds the key or token, if one does.
    pub fn key_variable(&self) -> Option<&str> {
        let mut names = self.variables.keys().map(String::as_str);
        names.find(|name| name.ends_with("KEY") || name.ends_with("TOKEN"))
    }
}

/// This process's variables, but for those that are not text.
pub fn environment() -> Variables {
    let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.into_string().ok()?;
        // Windows ignores the case of a name.
        Some((if cfg!(windows) { name.to_uppercase() } else { name }, value.into_string().ok()?))
    };
    env::vars_os().filter_map(as_text).collect()
}

/// 32 bits: enough to tell a person's few keys apart.
pub fn digest(value: &str) -> String {
    blake3::hash(value.as_bytes()).to_hex()[..8].to_owned()
}

/// Whether a URL has no password, no query, and no part that is long enough to be a key.
pub fn is_plain_url(url: &str) -> bool {
    let mut path = url.split_once("://").into_iter().flat_map(|(_, rest)| rest.split('/').skip(1));
    !url.contains(['@', '?', '#']) && path.all(|part| part.len() < 16)
}

/// A call gets the session's proxy. If the session had none, it keeps the one that is set now.
pub fn is_proxy(name: &str) -> bool {
    ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"].contains(&name.to_uppercase().as_str())
}

/// The host and port of a URL.
pub fn host(url: &str) -> String {
    let after_scheme = url.trim().split_once("://").map_or(url.trim(), |(_, rest)| rest);
    let authority = after_scheme.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default().to_lowercase()
}
