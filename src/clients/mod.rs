//! Each client's hook protocol and settings.

pub mod hook;
pub mod setup;
