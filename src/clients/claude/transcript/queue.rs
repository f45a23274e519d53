//! Prompts typed while the agent works. Some versions of the client hand them to the model without
//! writing a row, which leaves only the queue's own bookkeeping.

use serde::{Deserialize, Serialize};

use super::{Row, words};
use crate::clients::shared::parse_state::{ParseState, Waiting, digest};
use crate::model::{Form, Message, Role, Time};

/// Each entry is named by its text's digest. None stands for what the person did not type.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    queued: Waiting<Option<Message>>,
    /// Taken out for the model during a turn, and given no row so far.
    taken: Waiting<(Time, Message)>,
    /// Stated without a row, which may yet come late.
    stated: Waiting<()>,
}

impl Queue {
    pub fn read(&mut self, row: &Row, state: &mut ParseState) {
        state.set_time(row.timestamp);
        let typed = words::typed(&[row.content.prose()], Form::MidTurn).map(|(_, text)| text);
        let name = digest(typed.as_deref().unwrap_or_default());
        match row.operation.name() {
            "enqueue" => {
                // Background tasks report through this queue too, in markup or JSON.
                let typed = typed.filter(|text| !text.starts_with(['<', '{']));
                let key = format!("{}/{name}", state.key_by_time("queued"));
                let message =
                    |text| state.message(key, Role::Prompt, Form::MidTurn, text).cleaned();
                self.queued.add(&name, typed.map(message));
            }
            "remove" => {
                let entry = if row.content.exists() {
                    self.queued.take(&name).map(|message| (name, message))
                } else {
                    self.queued.take_oldest()
                };
                if let Some((name, Some(message))) = entry {
                    self.taken
                        .add(&name, (state.at, Message { line: Some(state.line), ..message }));
                }
            }
            // It starts the next turn, as an ordinary row.
            "dequeue" => drop(self.queued.take_oldest()),
            // The person took them back to edit.
            "popAll" => self.queued = Waiting::default(),
            _ => {}
        }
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
