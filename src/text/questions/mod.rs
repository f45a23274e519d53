//! Word rules for questions: what a message asks, and whether a later one answers it.

mod answering;
mod asking;
mod gist;
mod options;
mod phrases;
mod question;
mod response;
mod wording;

pub use answering::{Distance, Verdict, judge};
pub use asking::asked;
pub use gist::Gist;
pub use question::{Nature, Question};
pub use response::Response;
