//! OpenCode's database, which serves every project. It holds credentials too, so it is never copied:
//! it is opened read-only, and these queries of its session tables are all that is asked of it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::clients::shared::json::mended;
use crate::error::{Error, Result};
use crate::model::{Time, Undone};
use crate::project::{disk, homes};

/// Readers wait only while OpenCode recovers or checkpoints its log.
const LOCK_TIMEOUT: Duration = Duration::from_millis(250);

/// An upgraded database has the tables of both.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    One,
    Two,
}

impl Version {
    fn sessions(self) -> &'static str {
        match self {
            Self::One => "session",
            Self::Two => "session_v2",
        }
    }

    /// The table of messages, and their order in a session.
    fn messages(self) -> (&'static str, &'static str) {
        match self {
            Self::One => ("message", "time_created, id"),
            Self::Two => ("session_message", "seq"),
        }
    }
}

pub struct Session {
    pub id: String,
    pub version: Version,
    /// Set for a subagent's.
    pub parent: Option<String>,
    pub folder: String,
    pub created: Time,
    pub updated: Time,
}

/// One message as it is stored.
pub struct Stored {
    /// The message's type. Empty for version 1, which has it in `data`.
    pub kind: String,
    pub data: String,
    pub updated: Time,
}

pub struct Database {
    pub path: PathBuf,
    connection: Connection,
    versions: Vec<Version>,
}

impl Database {
    /// The databases on this machine. A build for another channel, as by Nix or from source, names
    /// its own `opencode-CHANNEL.db`.
    pub fn paths() -> Vec<PathBuf> {
        let Some(folder) = super::folder("XDG_DATA_HOME", ".local/share") else {
            return Vec::new();
        };
        let is_database = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name == "opencode.db" || (name.starts_with("opencode-") && name.ends_with(".db"))
        };
        let paths = match homes::variable("OPENCODE_DB") {
            Some(name) => vec![folder.join(name)],
            None => disk::entries(&folder).into_iter().filter(is_database).collect(),
        };
        paths.into_iter().filter(|path| path.is_file()).collect()
    }

    /// Opened once, since a command asks about each of a project's sessions in turn.
    pub fn at(path: &Path) -> Result<Rc<Self>> {
        thread_local!(static OPEN: RefCell<Vec<Rc<Database>>> = const { RefCell::new(Vec::new()) });
        OPEN.with_borrow_mut(|open| match open.iter().find(|open| open.path == path) {
            Some(database) => Ok(database.clone()),
            None => Ok(open.push_mut(Rc::new(Self::open(path)?)).clone()),
        })
    }

    fn open(path: &Path) -> Result<Self> {
        let connect = || {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.busy_timeout(LOCK_TIMEOUT)?;
            let mut versions = Vec::new();
            for version in [Version::One, Version::Two] {
                if connection.table_exists(None, version.sessions())? {
                    versions.push(version);
                }
            }
            Ok(Self { path: path.to_owned(), connection, versions })
        };
        let database = connect().map_err(|error: rusqlite::Error| unreadable(path, error))?;
        if database.versions.is_empty() {
            return Err(unreadable(path, "it has no table of sessions"));
        }
        Ok(database)
    }

    /// The sessions of every project, without subagents'. One that was upgraded to version 2 is
    /// listed twice.
    pub fn top_sessions(&self) -> Result<Vec<Session>> {
        self.sessions("parent_id IS NULL", [])
    }

    pub fn children(&self, parent: &str) -> Result<Vec<Session>> {
        self.sessions("parent_id = ?", [parent])
    }

    /// If both versions have the session, the copy that was used last.
    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.sessions("id = ?", [id])?.into_iter().max_by_key(|session| session.updated))
    }

    /// The session that a subagent works for, however deep; for any other, itself.
    pub fn top_of(&self, session: &Session) -> String {
        const DEEPEST: usize = 16;
        let parent = |id: &String| self.session(id).ok()??.parent;
        let line = std::iter::successors(session.parent.clone(), parent);
        line.take(DEEPEST).last().unwrap_or_else(|| session.id.clone())
    }

    /// `opencode run` forbids questions, in version 1. Version 2 leaves no such sign.
    pub fn is_headless(&self, session: &Session) -> bool {
        let sql = format!(
            "SELECT 1 FROM {} AS session, json_each(permission) WHERE session.id = ? \
             AND value ->> 'permission' = 'question' AND value ->> 'action' = 'deny'",
            session.version.sessions()
        );
        self.rows(&sql, [&session.id], |_| Ok(())).is_ok_and(|rules| !rules.is_empty())
    }

    /// The ids of its messages, in order.
    pub fn messages(&self, session: &Session) -> Result<Vec<String>> {
        let (table, order) = session.version.messages();
        let sql = format!("SELECT id FROM {table} WHERE session_id = ? ORDER BY {order}");
        self.rows(&sql, [&session.id], |row| row.get(0))
    }

    /// How many messages it has, and when the latest was begun. Both come from an index, so this is
    /// quick.
    pub fn extent(&self, session: &Session) -> Result<(u64, Time)> {
        let (table, _) = session.version.messages();
        let sql = format!("SELECT count(*), max(time_created) FROM {table} WHERE session_id = ?");
        let extent = |row: &Row| {
            let latest = row.get::<_, Option<i64>>(1)?.map_or(session.created, Time);
            Ok((row.get::<_, u32>(0)?.into(), latest))
        };
        Ok(self.rows(&sql, [&session.id], extent)?.pop().unwrap_or_default())
    }

    /// The turns that /undo has taken back. It only marks the session: /redo lifts the mark, and
    /// the next prompt deletes the turns.
    pub fn undone(&self, session: &Session) -> Option<Undone> {
        let (sessions, (messages, _)) = (session.version.sessions(), session.version.messages());
        let sql = format!(
            "SELECT first.time_created, (SELECT max(time_created) FROM {messages} WHERE session_id = ?1)
             FROM {sessions} AS session JOIN {messages} AS first ON first.id = revert ->> 'messageID'
             WHERE session.id = ?1"
        );
        let span = |row: &Row| Ok(Time(row.get(0)?)..Time(row.get::<_, i64>(1)? + 1));
        self.rows(&sql, [&session.id], span).ok()?.pop()
    }

    pub fn message(&self, version: Version, id: &str) -> Result<Option<Stored>> {
        let sql = match version {
            Version::One => "SELECT '', data, time_updated FROM message WHERE id = ?",
            Version::Two => "SELECT type, data, time_updated FROM session_message WHERE id = ?",
        };
        let stored = |row: &Row| {
            Ok(Stored { kind: row.get(0)?, data: json(row, 1)?, updated: Time(row.get(2)?) })
        };
        Ok(self.rows(sql, [id], stored)?.pop())
    }

    /// The content of a message of version 1.
    pub fn parts(&self, message: &str) -> Result<Vec<String>> {
        let sql = "SELECT data FROM part WHERE message_id = ? ORDER BY id";
        self.rows(sql, [message], |row| json(row, 0))
    }

    fn sessions(&self, condition: &str, values: impl Params + Copy) -> Result<Vec<Session>> {
        let mut sessions = Vec::new();
        for &version in &self.versions {
            let sql = format!(
                "SELECT id, parent_id, directory, time_created, time_updated FROM {} \
                 WHERE {condition}",
                version.sessions()
            );
            sessions.extend(self.rows(&sql, values, |row| {
                Ok(Session {
                    id: row.get(0)?,
                    version,
                    parent: row.get(1)?,
                    folder: row.get(2)?,
                    created: Time(row.get(3)?),
                    updated: Time(row.get(4)?),
                })
            })?);
        }
        Ok(sessions)
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self.connection.prepare_cached(sql);
        rows.and_then(|mut query| query.query_map(values, read)?.collect())
            .map_err(|error| unreadable(&self.path, error))
    }
}

fn json(row: &Row, column: usize) -> rusqlite::Result<String> {
    Ok(mended(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

/// A plain `?` would report SQLite's error as damage to the ledger.
fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot read {}: {cause}", homes::abbreviated(path)))
        .hint("if OpenCode itself works, its format has changed: upgrade ledger")
}
