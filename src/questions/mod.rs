//! The questions that wait for the person: listing them and settling them.

mod backlog;
mod settle;

pub use backlog::{
    Backlog, Listed, STALE_AFTER, backlog, exchange, for_brief, stale_ids, to_settle,
};
pub use settle::{Answered, answer, drop, mark_told, reopen, snooze, untold_answers};
