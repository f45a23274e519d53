//! Pure functions over text. Nothing here knows of the ledger, the clock or the disk.

mod clean;
mod cut;
pub mod markup;
mod normalise;
pub mod path;
pub mod phrases;
mod redact;
pub mod search;
pub mod terms;
pub mod words;
mod wrap;

pub use clean::{clean, inert, inert_json, inline, without_bom, without_closing_tags};
pub use cut::{clip, counted, grouped, length};
pub use normalise::normalise;
pub use redact::{holds_secret, without_lone_secret, without_private};
pub use wrap::wrap;
