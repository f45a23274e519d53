//! Walks the backlog with single keys. Each key's change is committed before the next is read.

use std::io::IsTerminal;

use anstyle::Style;
use chrono::TimeDelta;
use console::{Key, Term};

use super::list::{MARGIN, beside, card, wrap};
use crate::app::{App, Fresh};
use crate::cli::Context;
use crate::cli::output::{FAINT, GOOD, STRONG, paint, print};
use crate::error::{Error, Result};
use crate::model::{Item, Message, Role, Time};
use crate::questions;
use crate::text::{clip, counted, inline, length};

const SNOOZE: TimeDelta = TimeDelta::weeks(1);

/// How much of each message around the question is shown.
const EXCERPT_CHARS: usize = 400;

/// What the person chose for one question.
enum Step {
    Answer(String),
    Drop,
    Snooze,
    Skip,
    Undo,
    Quit,
}

pub fn run(context: &Context) -> Result<()> {
    let terminal = Term::stdout();
    if context.json || !terminal.is_term() || !std::io::stdin().is_terminal() {
        return Err(Error::input("`questions review` needs a terminal, and prints no JSON")
            .hint("use `ledger questions`, then `answer`, `drop` or `snooze`"));
    }
    context.with_app(|app| review(app, &terminal))
}

fn review(app: &mut App, terminal: &Term) -> Result<()> {
    let backlog = app.read(Fresh::EVERYTHING, |workspace| questions::backlog(workspace, false))?;
    let entries = backlog.entries();
    if entries.is_empty() {
        return print("No open questions.");
    }
    let mut settled: Vec<usize> = Vec::new();
    let mut place = 0;
    while let Some(entry) = entries.get(place) {
        let heading = paint(STRONG, format!("Question {} of {}", place + 1, entries.len()));
        let exchange: String = questions::exchange(app, entry.item)?.iter().map(excerpt).collect();
        print(&format!("\n{heading}\n\n{exchange}{}\n{}", card(entry), keys(entry.item)))?;

        let ids = [entry.item.id.hex()];
        let outcome = match read_step(terminal, entry.item, !settled.is_empty())? {
            Step::Answer(text) => {
                app.write(&ids, |writer| questions::answer(writer, &ids, &text, false))?;
                format!("Answered: {}", clip(&text, 60))
            }
            Step::Drop => app
                .write(&ids, |writer| questions::drop(writer, &ids))
                .map(|_| "Dropped.".to_owned())?,
            Step::Snooze => {
                let until = Time::now() + SNOOZE;
                app.write(&ids, |writer| questions::snooze(writer, &ids, until))?;
                format!("Snoozed until {}.", until.date())
            }
            Step::Skip => {
                place += 1;
                continue;
            }
            Step::Undo => {
                place = settled.pop().unwrap_or(place);
                let ids = [entries[place].item.id.hex()];
                app.write(&ids, |writer| questions::reopen(writer, &ids))?;
                continue;
            }
            Step::Quit => break,
        };
        print(&paint(GOOD, outcome))?;
        settled.push(place);
        place += 1;
    }
    let left = entries.len() - settled.len();
    print(&format!("\nSettled {}; {left} still open.", counted(settled.len(), "question")))
}

fn keys(question: &Item) -> String {
    let picks = match question.details.options.len() {
        0 => "y yes · n no".to_owned(),
        count => format!("1-{} pick", count.min(9)),
    };
    let keys = format!("{picks} · a answer · d drop · s snooze · space skip · u undo · q quit");
    wrap(&keys, 0, FAINT).join("\n")
}

fn read_step(terminal: &Term, question: &Item, can_undo: bool) -> Result<Step> {
    let unread = |error| Error::failed(format!("cannot read the terminal: {error}"));
    let options = &question.details.options;
    loop {
        return Ok(match terminal.read_key_raw().map_err(unread)? {
            Key::Char('y') if options.is_empty() => Step::Answer("Yes".to_owned()),
            Key::Char('n') if options.is_empty() => Step::Answer("No".to_owned()),
            Key::Char(digit @ '1'..='9') => match options.get(digit as usize - '1' as usize) {
                Some(option) => Step::Answer(option.clone()),
                None => continue,
            },
            Key::Char('a') => {
                terminal.write_str("Answer (empty to go back): ").map_err(unread)?;
                match inline(&terminal.read_line().map_err(unread)?) {
                    text if text.is_empty() => continue,
                    text => Step::Answer(text),
                }
            }
            Key::Char('d') => Step::Drop,
            Key::Char('s') => Step::Snooze,
            Key::Char(' ') | Key::Enter | Key::ArrowRight | Key::ArrowDown => Step::Skip,
            Key::Char('u') if can_undo => Step::Undo,
            Key::Char('q' | '\u{4}') | Key::Escape | Key::CtrlC => Step::Quit,
            _ => continue,
        });
    }
}

/// The start of the person's message, or the end of the agent's, where its question is.
fn excerpt(message: &Message) -> String {
    let text = inline(&message.text);
    let (speaker, text) = match (message.role, length(&text).checked_sub(EXCERPT_CHARS)) {
        (Role::Prompt, _) => ("you", clip(&text, EXCERPT_CHARS)),
        (Role::Reply, None | Some(0)) => ("agent", text),
        (Role::Reply, Some(cut)) => {
            let end: String = text.chars().skip(cut).collect();
            ("agent", format!("…{}", end.split_once(' ').map_or(&*end, |(_, whole)| whole)))
        }
    };
    beside(FAINT, speaker, &wrap(&text, MARGIN, Style::new())) + "\n"
}
