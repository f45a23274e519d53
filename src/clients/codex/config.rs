//! Edits Codex's `config.toml`, keeping its comments and order. Codex's sandbox cannot write to
//! `.git/`, so its agent records through our MCP server, which runs outside the sandbox.

use std::fmt::{self, Display};

use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::clients::shared::program::{NAME, Program};
use crate::error::{Error, Result};

pub const FILE: &str = "config.toml";
const SERVERS: &str = "mcp_servers";

/// Codex starts a server with an almost empty environment; these say where things are.
const PASSED_VARIABLES: [&str; 5] =
    ["LEDGER_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

pub struct CodexConfig {
    document: DocumentMut,
    crlf: bool,
}

impl CodexConfig {
    pub fn parse(text: &str) -> Result<Self> {
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            // The parser's own message quotes the line, which may hold a key.
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            Error::input(format!("{} at line {}", error.message(), before.split('\n').count()))
        })?;
        Ok(Self { document, crlf: text.contains("\r\n") })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// The number of tokens at which Codex is set to compact. The chosen profile's setting wins.
    pub fn compaction_limit(&self) -> Option<u64> {
        const KEY: &str = "model_auto_compact_token_limit";
        let profile = self.get(&["profile"]).and_then(Item::as_str);
        let limit =
            profile.and_then(|name| self.get(&["profiles", name, KEY])).or(self.get(&[KEY]));
        limit?.as_integer()?.try_into().ok().filter(|&tokens| tokens > 0)
    }

    /// The command of our server, if it is there.
    pub fn server(&self, program: &Program) -> Option<&str> {
        self.get(&[SERVERS, NAME, "command"])?
            .as_str()
            .filter(|command| program.is_meant_by(command))
    }

    /// Whatever else the person has set on our server stays.
    pub fn set_server(&mut self, command: &str, program: &Program) -> Result<()> {
        let current = self.server(program);
        if current.is_none() && self.get(&[SERVERS, NAME]).is_some() {
            return Err(Error::input(format!("another MCP server is called `{NAME}`")));
        }
        let is_current = current == Some(command);
        let mut headless = Table::new();
        headless.set_implicit(true);
        let servers = self.document.entry(SERVERS).or_insert(headless.into()).as_table_like_mut();
        let servers = servers.ok_or_else(|| Error::input(format!("`{SERVERS}` is not a table")))?;
        if !servers.contains_key(NAME) {
            servers.insert(NAME, Table::new().into());
        }
        let server = &mut self.document[SERVERS][NAME];
        if !is_current {
            server["command"] = value(command);
        }
        server["args"].or_insert(value(Array::from_iter(["mcp"])));
        server["env_vars"].or_insert(value(Array::from_iter(PASSED_VARIABLES)));
        server["default_tools_approval_mode"].or_insert(value("approve"));
        Ok(())
    }

    pub fn remove_server(&mut self, program: &Program) {
        if self.server(program).is_some()
            && let Some(servers) = self.document[SERVERS].as_table_like_mut()
        {
            servers.remove(NAME);
        }
    }
}

impl Display for CodexConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.document.to_string();
        // toml_edit ends every line with LF, except inside a string.
        f.write_str(&if self.crlf {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        })
    }
}
