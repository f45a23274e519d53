//! Writing to the terminal: colour where it is wanted, lines that fit, and a quiet closed pipe.

use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use console::Term;

use crate::error::{Error, Result};
use crate::model::Item;
use crate::search::Look;
pub use crate::search::paint;
use crate::text::{inert, inline, wrap};

pub const ID: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The terminal's styles and width, for the views that an agent gets plain.
pub fn look() -> Look {
    Look { width: width(), height: None, id: ID, strong: STRONG, faint: FAINT, person: "you" }
}

/// The same for a list whose best entry is its first, which stays on screen unless a limit is given.
pub fn look_within(limit: Option<usize>) -> Look {
    /// The command, and the prompt that follows it.
    const SHELL_LINES: usize = 2;
    let rows = Term::stdout().size_checked().filter(|_| limit.is_none()).map(|(rows, _)| rows);
    Look { height: rows.map(|rows| usize::from(rows).saturating_sub(SHELL_LINES)), ..look() }
}

/// Prints text with a final newline. Styles are dropped for a pipe, or under `NO_COLOR`.
pub fn print(text: &str) -> Result<()> {
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    is_heard(write!(anstream::stdout().lock(), "{text}{newline}")).map(drop)
}

/// Whether anyone is still reading, given the outcome of a write to stdout.
pub fn is_heard(written: std::io::Result<()>) -> Result<bool> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot print: {error}")).caused_by(error))
        }
        written => Ok(written.is_ok()),
    }
}

/// Asks at the terminal, and fails unless the answer is yes.
pub fn confirm(question: &str) -> Result<()> {
    let mut stdout = anstream::stdout();
    is_heard(write!(stdout, "{question} [y/N] ").and_then(|()| stdout.flush()))?;
    let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::failed("stopped; nothing was changed")),
    }
}

/// Tells the person on stderr; `level` is `error` or `warning`.
pub fn report(level: &str, error: &Error) {
    remark(&format!("{} {}", paint(BAD, format!("{level}:")), inert(&error.to_string())));
}

/// Says something on stderr, where it cannot be taken for the command's result.
pub fn remark(text: &str) {
    writeln!(anstream::stderr(), "{}", flowed(text, &Term::stderr())).ok();
}

/// Prints text for a person to read.
pub fn say(text: &str) -> Result<()> {
    print(&flowed(text, &Term::stdout()))
}

/// At a terminal, long lines are broken between words and keep their indent. A pipe gets them whole.
fn flowed(text: &str, stream: &Term) -> String {
    let Some(width) = columns(stream) else { return text.to_owned() };
    let flow = |line: &str| wrap(line, width, line.len() - line.trim_start_matches(' ').len());
    text.split('\n').map(flow).collect::<Vec<_>>().join("\n")
}

fn columns(stream: &Term) -> Option<usize> {
    stream.size_checked().map(|(_, columns)| usize::from(columns).max(40))
}

/// The terminal's width, or for a pipe a width that keeps most lines whole.
pub fn width() -> usize {
    columns(&Term::stdout()).unwrap_or(200)
}

/// Someone's text on one line that fits beside `used` columns of other things.
pub fn fit(text: &str, used: usize) -> String {
    let (text, room) = (inline(text), width().saturating_sub(used).max(20));
    // Wide characters take two columns, so the cut may have to come sooner.
    let cuts = (room / 2..=room).rev().map(|limit| crate::text::clip(&text, limit));
    cuts.into_iter().find(|cut| console::measure_text_width(cut) <= room).unwrap_or_default()
}

/// What was done to an item: `Saved 4be1c07a decision: Queue events in Postgres`.
pub fn item_line(verb: &str, item: &Item) -> String {
    let kind = item.kind.to_string();
    format!(
        "{verb} {} {kind}: {}\n",
        paint(ID, item.id),
        fit(&item.text, verb.len() + kind.len() + 12)
    )
}
