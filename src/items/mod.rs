//! What every feature needs of an item: finding it by id, recording it, and its one-line wording.

mod by_hand;
pub mod guards;
pub mod lookup;
pub mod record;
pub mod related;
pub mod remarks;
pub mod upkeep;
pub mod wording;

pub use by_hand::{add, change_each, delete, pin};
