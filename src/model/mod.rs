//! The types that everything else passes around. No SQL and no I/O.

mod captured;
mod draft;
mod envelope;
mod fact;
mod guard;
mod guess;
mod id;
mod item;
mod kinds;
pub mod limits;
pub mod pattern;
pub mod search;
mod session;
mod spot;
mod statement;
mod sweep;
mod time;
pub mod when;

pub use captured::{
    Ask, Compaction, FileWrite, Form, Message, Recorded, Restore, Role, Task, TaskStatus, Thread,
};
pub use draft::Draft;
pub use envelope::{Admitted, Envelope};
pub use fact::{Body, Fact, Tombstone, canonical_json};
pub use guard::{Guards, NO_GUARD, Strength};
pub use guess::Guess;
pub use id::Id;
pub use item::Item;
pub use kinds::{By, Confidence, Kind, Standing, Status, Tier, parse_name};
pub use pattern::{Pattern, ToolCall};
pub use session::{Origin, Session, SessionEvent, SessionStep, Undone};
pub use spot::{Merge, Spot};
pub use statement::{Details, Identity, Mark, Sighting, Via};
pub use sweep::{Answer, FileNote, Handoff, Reading, Sweep, SweepDocument, SweepOutcome, block_of};
pub use time::Time;
