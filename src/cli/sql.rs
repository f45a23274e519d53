use std::io::{self, IsTerminal};

use console::{Alignment, measure_text_width, pad_str};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Context;
use super::output::{STRONG, paint, width};
use crate::error::Result;
use crate::store::Table;
use crate::text::inline;

/// Run a read-only SQL query over the ledger's stable views
#[derive(clap::Args)]
#[command(after_help = "\
Views:
  items        id, kind, text, title, why, evidence, rejected, options, files,
               scope, said_by, tier, status, answer, supersedes, seen, at,
               session, branch, author, line, cues, quote, sessions, before, ask, standing
  messages     id, kind, text, at, session, branch, line
  writes       path, at, session
  compactions  id, trigger, tokens_before, summary, at, session, line

Example:
  ledger sql \"SELECT kind, count(*) FROM items WHERE status = 'active' GROUP BY kind\"")]
pub struct Args {
    /// One SELECT, in SQLite's dialect
    #[arg(allow_hyphen_values = true)]
    query: String,
}

/// A row as a JSON object, with its keys in the order of the columns.
struct Record<'a>(&'a [String], &'a [Value]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let table = context.with_app(|app| app.select(&args.query))?;
    let records: Vec<_> = table.rows.iter().map(|row| Record(&table.columns, row)).collect();
    context.print(&records, || {
        let lines = cells(&table);
        match io::stdout().is_terminal() {
            true => aligned(&lines),
            false => lines.iter().map(|line| line.join("\t") + "\n").collect(),
        }
    })
}

/// The names of the columns, then the rows.
fn cells(table: &Table) -> Vec<Vec<String>> {
    let text = |cell: &Value| match cell {
        Value::Null => String::new(),
        Value::String(text) => inline(text),
        number => number.to_string(),
    };
    let names = table.columns.iter().map(|name| inline(name)).collect();
    std::iter::once(names)
        .chain(table.rows.iter().map(|row| row.iter().map(text).collect()))
        .collect()
}

fn aligned(lines: &[Vec<String>]) -> String {
    const GAP: &str = "  ";
    const NARROWEST: usize = 8;
    let widest = |column: usize| lines.iter().map(|line| measure_text_width(&line[column])).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(widest).collect();
    // The widest columns give way until the table fits.
    let room = width();
    let fits =
        |cap: &usize| widths.iter().map(|width| width.min(cap) + GAP.len()).sum::<usize>() <= room;
    let cap = (NARROWEST..room).rev().find(fits).unwrap_or(NARROWEST);
    let line = |cells: &Vec<String>| {
        let padded = cells
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| pad_str(cell, width.min(cap), Alignment::Left, Some("…")));
        padded.collect::<Vec<_>>().join(GAP).trim_end().to_owned() + "\n"
    };
    paint(STRONG, line(&lines[0])) + &lines[1..].iter().map(line).collect::<String>()
}
