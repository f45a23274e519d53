//! The speed figures: whole processes of the real binary, on made-up data of a realistic shape.
//!
//! `cargo bench` runs everything. `cargo bench -- hooks query 1x` runs those parts at that scale.

#[cfg(unix)]
mod browse;
mod commands;
mod dice;
mod global;
mod guards;
mod history;
mod hooks;
mod project;
mod prose;
mod table;
mod transcript;

use history::FACTS_IN_A_YEAR;
use project::{Project, bytes_in};
use table::Table;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Part = fn(&mut Table, &Project) -> Result<()>;

const MB: u64 = 1_000_000;

/// Runs of a command that takes milliseconds.
const RUNS: usize = 40;

/// How many busy years the ledger holds.
const SCALES: [(&str, usize); 2] = [("1x", 1), ("10x", 10)];

const PARTS: &[(&str, Part)] = &[
    ("query", commands::query),
    #[cfg(unix)]
    ("browse", browse::keys),
    ("hooks", hooks::all),
    ("guards", guards::before_a_call),
    ("global", global::hooks),
    ("sweep", commands::sweep),
    ("audit", commands::audit),
    ("ingest", commands::ingest),
];

/// It has ledgers of its own, and one scale.
const SYNC: &str = "sync";

fn main() -> Result<()> {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` runs benchmarks too, but without this flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let all_scales = SCALES.map(|(name, _)| name);
    let all_parts = PARTS.iter().map(|(name, _)| *name).chain([SYNC]).collect::<Vec<_>>();
    let choices = [&all_scales[..], &all_parts].concat();
    if let Some(unknown) = words.iter().find(|word| !choices.contains(&word.as_str())) {
        return Err(format!("`{unknown}` is not one of: {}", choices.join(" ")).into());
    }
    let (scales, parts) = (chosen(&all_scales, &words), chosen(&all_parts, &words));

    let mut table = Table::new()?;
    for (name, scale) in SCALES {
        if scales.contains(&name) && parts != [SYNC] {
            at_scale(&mut table, name, scale * FACTS_IN_A_YEAR, &parts)?;
        }
    }
    if parts.contains(&SYNC) {
        let sent = commands::sync(&mut table)?;
        table.print(&format!(
            "{FACTS_IN_A_YEAR} shared facts; ten more send {:.1} kB",
            sent as f64 / 1e3
        ));
    }
    Ok(())
}

fn at_scale(table: &mut Table, name: &str, facts: usize, parts: &[&str]) -> Result<()> {
    let project = Project::new(name)?;
    project.load(name, |export| history::sessions(export, facts))?;
    let size = bytes_in(&project.database())? / MB;
    for (_, part) in PARTS.iter().filter(|(name, _)| parts.contains(name)) {
        part(table, &project)?;
    }
    table.print(&format!("{facts} facts, {size} MB on disk"));
    Ok(())
}

/// Those of the names that are among the words, or all of them if none is.
fn chosen<'a>(names: &[&'a str], words: &[String]) -> Vec<&'a str> {
    let named: Vec<_> =
        names.iter().copied().filter(|name| words.iter().any(|word| word == name)).collect();
    if named.is_empty() { names.to_vec() } else { named }
}

/// A run that skipped its work would look fast.
fn expect(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(format!("it should be that {what}").into()) }
}
