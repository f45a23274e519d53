//! The questions that wait for the person: listing them and settling them.

mod backlog;
mod listing;
mod settle;

pub use backlog::{
    Backlog, Listed, STALE_AFTER, backlog, exchange, for_brief, listed, of_session, stale_ids,
    to_settle,
};
pub use listing::Listing;
pub use settle::{Answered, answer, drop, mark_told, reopen, snooze, untold_answers};
