//! The questions that wait for the person: finding them, listing them and settling them.

mod backlog;
mod detect;
mod settle;

pub use backlog::{Backlog, Entry, STALE_AFTER, backlog, exchange, for_brief, to_settle};
pub use detect::detect;
pub use settle::{Answered, answer, drop, drop_stale, reopen, snooze, untold_answers};
