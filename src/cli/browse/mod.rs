//! `ledger browse`: one screen for search, sessions, rules and questions. It only calls what the
//! plain commands call.

mod change;
mod draw;
mod input;
mod rows;
mod state;
mod styled;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use state::Browser;

use super::Context;
use crate::app::{App, Fresh};
use crate::error::{Error, Result};

/// How long a signal to stop, or a closed terminal, may go unnoticed.
const SIGNAL_CHECK: Duration = Duration::from_millis(200);

/// Search as you type; look through sessions, rules and questions
///
/// The keys are shown on screen. Each change is saved at once, and Ctrl-Z undoes it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ledger browse redis")]
pub struct Args {
    /// What to look for first
    words: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if !context.can_ask() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return Err(Error::input("`browse` needs a terminal, and prints no JSON")
            .hint("use `ledger query WORDS`, `ledger sessions` or `ledger questions`"));
    }
    let app = context.app()?;
    app.catch_up(Fresh::EVERYTHING, &[])?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(*signal, Arc::clone(&is_stopped)).map_err(unusable)?;
    }
    thread::spawn(exit_with_the_terminal);
    // This also restores the terminal on a panic.
    let outcome = ratatui::try_init().map_err(unusable).and_then(|mut terminal| {
        // A pasted line break would otherwise be a press of Enter. Not every terminal can tell.
        execute!(io::stdout(), EnableBracketedPaste).ok();
        browse(&mut terminal, context, app, args.words.join(" "), &is_stopped)
    });
    execute!(io::stdout(), DisableBracketedPaste).ok();
    ratatui::try_restore().ok();
    outcome
}

fn browse(
    terminal: &mut DefaultTerminal,
    context: &Context,
    app: App,
    words: String,
    is_stopped: &AtomicBool,
) -> Result<()> {
    let (mut browser, mut kept) = (Browser::new(words), Some(app));
    loop {
        let mut app = kept.take().map_or_else(|| context.app(), Ok)?;
        // Keys that came while the last search ran are taken together.
        while event::poll(Duration::ZERO).map_err(unusable)? {
            if browser.handle(event::read().map_err(unusable)?, &mut app).is_break() {
                return Ok(());
            }
        }
        browser.refresh(&app);
        terminal.draw(|frame| draw::screen(frame, &mut browser)).map_err(unusable)?;
        // An open database is a lock of sorts. One that is only in memory has to stay.
        kept = Some(app).filter(|app| !app.ledger.is_stored());
        while !event::poll(SIGNAL_CHECK).map_err(unusable)? {
            if is_stopped.load(Ordering::Relaxed) {
                return Ok(());
            }
        }
    }
}

/// A closed terminal sends no signal where SIGHUP is ignored, and crossterm would go on reading
/// from it for ever, without returning.
fn exit_with_the_terminal() {
    while io::stdin().is_terminal() {
        thread::sleep(SIGNAL_CHECK);
    }
    process::exit(1);
}

fn unusable(error: io::Error) -> Error {
    Error::failed(format!("cannot use the terminal: {error}")).caused_by(error)
}
