//! Looking back: searching the ledger, showing one thing in full, and the lists of sessions, files
//! and events.

mod conversation;
mod dates;
pub mod everywhere;
pub mod files;
mod hits;
mod items;
pub mod log;
mod look;
mod query;
pub mod sessions;
pub mod show;
mod suggest;

pub use hits::Found;
pub use look::{Look, paint, short, speaker, spoken, status_label};
pub use query::{DEFAULT_LIMIT, freshness, search};
