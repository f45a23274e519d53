//! Reads a session for the person's standing instructions, and for the corrections that end them.

use std::collections::HashMap;

use super::{Force, Quote, Ruling, answered, is_plan, quotes};
use crate::detect::claim::Claim;
use crate::model::{
    Ask, Confidence, Details, Form, Guess, Id, Identity, Kind, Message, Recorded, Role, Status,
    Thread, Time,
};
use crate::text::clip;

/// How many instructions back a correction reaches, which keeps a long session linear.
pub const REACH: usize = 200;

/// How many prompts back a correction reaches that does not say what it corrects.
const RECENT_PROMPTS: usize = 10;

/// Enough of a question to know it again, and of a typed answer to act on it.
const CONTEXT_CHARS: usize = 140;
const ANSWER_CHARS: usize = 300;

/// Every instruction of the session, oldest first. One that was replaced is `superseded`.
pub fn detect(thread: &Thread) -> Vec<Guess> {
    instructions_after(Vec::new(), thread, Time::FIRST)
}

/// The same for the prompts after `read_to`, following on the last [`REACH`] that were found before.
pub fn instructions_after(earlier: Vec<Guess>, thread: &Thread, read_to: Time) -> Vec<Guess> {
    let mut found = Found::resumed(earlier);
    let mut reply = "";
    for message in &thread.messages {
        if message.role == Role::Reply {
            reply = &message.text;
            continue;
        }
        found.prompts += 1;
        for (quote, why) in said(message, reply) {
            match message.at > read_to {
                true => found.add(guess(message, quote, why), reply),
                false => found.note_said(&guess(message, quote, why)),
            }
        }
    }
    found.entries.into_iter().map(|entry| entry.guess).collect()
}

/// The binding words of a prompt, each with what it answered.
fn said(message: &Message, reply: &str) -> Vec<(Quote, String)> {
    match message.form {
        Form::Local | Form::Plan => Vec::new(),
        Form::Choice => message.asks.iter().flat_map(chosen).collect(),
        Form::Plain | Form::MidTurn | Form::Refusal | Form::Command => {
            let with_context = |quote: Quote| {
                let why = match message.form {
                    _ if is_plan(&message.text) => {
                        "from the agent's plan, which they approved".to_owned()
                    }
                    Form::Plain => {
                        answered(&quote.text, reply).as_deref().map(answering).unwrap_or_default()
                    }
                    _ => String::new(),
                };
                (quote, why)
            };
            quotes(&message.text).into_iter().map(with_context).collect()
        }
    }
}

/// An answer to the question tool. A pick from a menu is a choice whatever its words.
fn chosen(ask: &Ask) -> Vec<(Quote, String)> {
    let typed = if ask.options.contains(&ask.answer) { Vec::new() } else { quotes(&ask.answer) };
    let whole = Quote { text: clip(&ask.answer, ANSWER_CHARS), force: Force::Leaning };
    let found = if typed.is_empty() && !whole.text.is_empty() { vec![whole] } else { typed };
    found.into_iter().map(|quote| (quote, answering(&ask.question))).collect()
}

fn answering(words: &str) -> String {
    format!("in answer to: {}", clip(words, CONTEXT_CHARS))
}

fn guess(message: &Recorded<Message>, quote: Quote, why: String) -> Guess {
    Guess {
        identity: Identity { kind: Kind::Constraint, text: quote.text, ..Identity::default() },
        details: Details { why, ..Details::default() },
        confidence: match quote.force {
            Force::Rule => Confidence::Sure,
            Force::Leaning => Confidence::Doubtful,
            Force::Remark => Confidence::Minor,
        },
        session: message.session.clone(),
        branch: message.branch.clone(),
        message: message.line.map(|_| message.id),
        line: message.line,
        at: message.at,
        status: Status::Active,
        answer: None,
        ended_at: None,
    }
}

#[derive(Default)]
struct Found {
    entries: Vec<Instruction>,
    places: HashMap<Id, usize>,
    /// How many prompts have been read.
    prompts: usize,
}

struct Instruction {
    guess: Guess,
    ruling: Ruling,
    prompt: usize,
    replaced_by: Option<Id>,
}

impl Found {
    fn resumed(earlier: Vec<Guess>) -> Self {
        let ids: Vec<_> = earlier.iter().map(|guess| guess.identity.id()).collect();
        let said_at: HashMap<_, _> =
            earlier.iter().map(|guess| guess.at).zip(ids.clone()).collect();
        let entry = |guess: Guess| Instruction {
            ruling: Ruling::new(&guess.identity.text),
            prompt: 0,
            replaced_by: guess.ended_at.and_then(|at| said_at.get(&at).copied()),
            guess,
        };
        Self {
            entries: earlier.into_iter().map(entry).collect(),
            places: ids.into_iter().zip(0..).collect(),
            prompts: 0,
        }
    }

    /// Recovers what is not stored of an instruction that was said again: when, and what it ended.
    fn note_said(&mut self, said: &Guess) {
        let id = said.identity.id();
        for (place, entry) in self.entries.iter_mut().enumerate() {
            if self.places.get(&id) == Some(&place) {
                entry.prompt = self.prompts;
            } else if entry.guess.ended_at == Some(said.at) {
                entry.replaced_by = Some(id);
            }
        }
    }

    fn add(&mut self, mut guess: Guess, reply: &str) {
        let ruling = Ruling::new(&guess.identity.text);
        if guess.confidence > Confidence::Minor || ruling.revises {
            self.end_replaced(&mut guess, &ruling, reply);
        }
        let place = *self.places.entry(guess.identity.id()).or_insert(self.entries.len());
        let Some(known) = self.entries.get_mut(place) else {
            return self.entries.push(Instruction {
                guess,
                ruling,
                prompt: self.prompts,
                replaced_by: None,
            });
        };
        // Said again, so it binds again, and takes its place back.
        (known.guess.status, known.guess.ended_at) = (Status::Active, None);
        known.prompt = self.prompts;
        if let Some(&rival) = known.replaced_by.take().and_then(|id| self.places.get(&id)) {
            self.entries[rival].end(&guess);
        }
    }

    fn end_replaced(&mut self, later: &mut Guess, ruling: &Ruling, reply: &str) {
        let mut reply = ruling.is_bare_revision().then(|| Claim::new(reply));
        let earlier = self.entries.iter_mut().rev().take(REACH);
        for entry in earlier.filter(|entry| entry.guess.status == Status::Active) {
            // "SQLite instead" replaces one choice: the one just spoken of, or else a recent one.
            // A reply that names other things has made a proposal, and that is what is turned down.
            let is_recent = self.prompts - entry.prompt <= RECENT_PROMPTS;
            let is_meant = entry.ruling.purpose().is_some()
                && reply.as_ref().is_some_and(|reply| {
                    entry.ruling.is_picked_in(reply) || (is_recent && reply.exact.is_empty())
                });
            if is_meant {
                reply = None;
                later.details.why = entry.ruling.purpose().unwrap_or_default().to_owned();
            }
            if is_meant || (entry.prompt < self.prompts && ruling.overrules(&entry.ruling)) {
                entry.end(later);
                later.confidence = later.confidence.max(entry.guess.confidence);
            }
        }
    }
}

impl Instruction {
    fn end(&mut self, later: &Guess) {
        self.guess.status = Status::Superseded;
        self.guess.ended_at.get_or_insert(later.at);
        self.replaced_by = Some(later.identity.id());
    }
}
