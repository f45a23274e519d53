//! Every test here runs the built binary, with real SQLite and real git, in a home of its own.

mod completions;
mod page;
mod support;

mod architecture;
mod audit;
mod branches;
mod brief;
#[cfg(unix)]
mod browse;
mod capture;
mod copilot;
#[cfg(target_os = "linux")]
mod dates;
mod distill;
mod doctor;
mod edits;
mod exchanges;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod first_saying;
mod forget;
mod gate;
mod global;
mod guard;
mod guesses;
mod handover;
mod hooks;
mod import;
mod install;
mod items;
#[cfg(target_os = "linux")]
mod languages;
mod limits;
mod long_sessions;
mod long_text;
mod manual;
mod memory;
mod on_the_spot;
mod opencode;
mod projects;
mod query;
mod questions;
mod recall;
mod released;
mod repair;
#[cfg(unix)]
mod rules;
mod secrets;
mod session;
mod sessions;
mod show;
mod sql;
mod summary_block;
mod sweep;
mod sync;
#[cfg(unix)]
mod terminal;
mod upkeep;
mod views;
