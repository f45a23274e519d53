//! Text in and out: the sweep document, the generated files, and what agents and people are shown.

pub mod asides;
pub mod brief;
pub mod decision_log;
pub mod export;
pub mod hits;
pub mod known;
pub mod notepad;
pub mod notes;
pub mod page;
pub mod phrases;
pub mod receipt;
pub mod resume;
pub mod session_file;
pub mod shown;
pub mod summary_block;
pub mod sweep;
