//! Each client's hook protocol and settings.

pub mod setup;
