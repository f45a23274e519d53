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
    /// From the person, but the row does not give the words, as for a shell command.
    Wordless,
    /// From a background task or another agent.
    Report,
}

/// Each entry is named by its text's digest.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    queued: Waiting<Entry>,
    /// Handed to the model during a turn, and not yet seen as a row of their own.
    taken: Waiting<(Time, Message)>,
    /// Recorded from the queue alone. If their row comes late, it is skipped.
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

    /// Removes the entry that a row names. If it names none, this follows the client's order: the
    /// person's prompts, then reports, and a slash command only once the turn is over.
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

    /// Notes that a prompt has a row of its own. Returns false if it was already recorded from the
    /// queue.
    pub fn delivered(&mut self, text: &str, form: Form) -> bool {
        let name = digest(text);
        if form == Form::Plain {
            self.stated = Waiting::default();
        }
        self.taken.take(&name).is_some()
            || self.queued.take(&name).is_some()
            || self.stated.take(&name).is_none()
    }

    /// Records the prompts that the model was handed. It has replied since, so they may never get a
    /// row.
    pub fn record_undelivered(&mut self, state: &mut ParseState) {
        while let Some((name, (at, message))) = self.taken.take_oldest() {
            self.stated.add(&name, ());
            state.say(at, message);
        }
    }
}
