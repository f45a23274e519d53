//! Text in and out.

pub mod notes;
pub mod session_file;
