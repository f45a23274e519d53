//! Long messages and summaries are most of a ledger, so they are stored compressed. What someone
//! recorded never is, and stays readable with nothing but `sqlite3`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::{FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use zstd::bulk::{Compressor, Decompressor};

use crate::model::{Body, limits};

/// Anything shorter shrinks too little to pay for the time.
const SHORTEST_PACKED: usize = 900;

/// The fastest, as hooks wait for it.
const LEVEL: i32 = 1;

/// Of an SQL function's error only the words come through, so damage is known by these.
pub(super) const UNREADABLE: &str = "a compressed fact is unreadable";

/// A fact's JSON as its column holds it: text, or a zstd frame.
pub(super) fn packed<'a>(body: &Body, json: &'a str) -> ToSqlOutput<'a> {
    let is_captured = matches!(body, Body::Message(_) | Body::Compaction(_));
    let is_worth_it = is_captured && (SHORTEST_PACKED..=limits::LINE_BYTES).contains(&json.len());
    is_worth_it.then(|| compress(json).ok()).flatten().map_or(json.into(), ToSqlOutput::from)
}

pub(super) fn unpacked(stored: ValueRef<'_>) -> FromSqlResult<Cow<'_, str>> {
    thread_local!(static CONTEXT: RefCell<Decompressor<'static>> = RefCell::default());
    let ValueRef::Blob(frame) = stored else { return stored.as_str().map(Cow::from) };
    // A damaged frame may claim any size.
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().unwrap_or(0);
    let room = (size as usize).min(limits::LINE_BYTES);
    let bytes = CONTEXT.with_borrow_mut(|context| context.decompress(frame, room));
    String::from_utf8(bytes.map_err(FromSqlError::other)?)
        .map(Cow::from)
        .map_err(FromSqlError::other)
}

/// Gives SQL the function `unpacked(body)`.
pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("unpacked", 1, flags, |call| {
        let unreadable = |_| rusqlite::Error::UserFunctionError(UNREADABLE.into());
        unpacked(call.get_raw(0)).map(Cow::into_owned).map_err(unreadable)
    })
}

fn compress(json: &str) -> io::Result<Vec<u8>> {
    thread_local!(static CONTEXT: RefCell<Compressor<'static>> = RefCell::default());
    CONTEXT.with_borrow_mut(|context| {
        context.set_compression_level(LEVEL)?;
        // A message's hash does not cover its text, so only this shows a changed byte.
        context.include_checksum(true)?;
        context.compress(json.as_bytes())
    })
}
