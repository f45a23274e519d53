//! Pure functions over text. Nothing here knows of the ledger, the clock or the disk.

pub mod claim;
mod clean;
pub mod cues;
mod cut;
pub mod instructions;
mod normalise;
pub mod questions;
mod redact;
pub mod search;
pub mod sentences;
pub mod verdict;
pub mod words;
mod wrap;

pub use clean::{clean, inert, inert_json, inline};
pub use cut::{clip, counted, length};
pub use normalise::normalise;
pub use wrap::wrap;
