//! Every test here runs the built binary, with real SQLite and real git, in a home of its own.

mod completions;
mod support;

mod capture;
mod doctor;
mod import;
mod install;
mod questions;
mod session;
mod sweep;
