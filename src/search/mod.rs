//! Looking back: searching the ledger, showing one thing in full, and the lists of files and events.

pub mod files;
mod hits;
pub mod log;
mod query;
pub mod show;
mod suggest;

pub use hits::{Look, paint};
pub use query::{DEFAULT_LIMIT, freshness, search};
