//! Prompts typed while the agent works. Some versions of the client hand them to the model without
//! writing a row, which leaves only the queue's own bookkeeping.

use serde::{Deserialize, Serialize};

use super::Row;
use super::words::{self, Sender};
use crate::clients::shared::parse_state::{ParseState, Waiting, digest};
use crate::model::{Form, Message, Role, Time};

#[derive(Debug, Serialize, Deserialize)]
enum Entry {
    Typed(Message),
    /// The person's too, but with no words given, as for a shell command.
    Wordless,
    /// From a background task or another agent.
    Report,
}

/// Each entry is named by its text's digest.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    queued: Waiting<Entry>,
    /// Taken out for the model during a turn, and given no row so far.
    taken: Waiting<(Time, Message)>,
    /// Stated without a row, which may yet come late.
    stated: Waiting<()>,
}

impl Queue {
    pub fn read(&mut self, row: &Row, state: &mut ParseState) {
        state.set_time(row.timestamp);
        let typed = words::typed(&[row.content.prose()], Sender::Unsaid, Form::MidTurn);
        let typed = typed.map(|(_, text)| text);
        let name = digest(typed.as_deref().unwrap_or_default());
        match row.operation.name() {
            "enqueue" => {
                // Background tasks report through this queue too, in JSON if not in markup.
                let typed = typed.filter(|text| !text.starts_with('{'));
                let key = format!("{}/{name}", state.key_by_time("queued"));
                let message =
                    |text| state.message(key, Role::Prompt, Form::MidTurn, text).cleaned();
                let entry = match typed {
                    Some(text) => Entry::Typed(message(text)),
                    None if row.content.prose().is_empty() => Entry::Wordless,
                    None => Entry::Report,
                };
                self.queued.add(&name, entry);
            }
            "remove" => {
                if let Some((name, Entry::Typed(message))) = self.leave(row, name, false) {
                    self.taken
                        .add(&name, (state.at, Message { line: Some(state.line), ..message }));
                }
            }
            // It starts the next turn, as an ordinary row.
            "dequeue" => drop(self.leave(row, name, true)),
            // The person took them back to edit.
            "popAll" => self.queued = Waiting::default(),
            _ => {}
        }
    }

    /// Takes out the entry that a row names. Where it names none, the client serves the person
    /// before any task, but holds a slash command back until the turn is over.
    fn leave(&mut self, row: &Row, name: String, starts_turn: bool) -> Option<(String, Entry)> {
        if row.content.exists() {
            return self.queued.take(&name).map(|message| (name, message));
        }
        self.queued.take_first_by(|entry| match entry {
            Entry::Typed(message) if !starts_turn && message.text.starts_with('/') => 2,
            Entry::Typed(_) | Entry::Wordless => 0,
            Entry::Report => 1,
        })
    }

    /// Notes that a prompt has a row of its own after all, and says whether it is still unstated.
    pub fn delivered(&mut self, text: &str, form: Form) -> bool {
        let name = digest(text);
        if form == Form::Plain {
            self.stated = Waiting::default();
        }
        self.taken.take(&name).is_some()
            || self.queued.take(&name).is_some()
            || self.stated.take(&name).is_none()
    }

    /// The model has gone on, so what was taken may never get a row.
    pub fn state_undelivered(&mut self, state: &mut ParseState) {
        while let Some((name, (at, message))) = self.taken.take_oldest() {
            self.stated.add(&name, ());
            state.say(at, message);
        }
    }
}
