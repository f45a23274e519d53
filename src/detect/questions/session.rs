//! Follows each question that the assistant asked through the rest of its session.

use std::collections::HashMap;

use super::{Distance, Nature, Question, Response, Verdict, asked, judge};
use crate::model::{
    Body, Confidence, Details, Form, Guess, Id, Identity, Kind, Message, Recorded, Role, Status,
    Thread, Time,
};

/// After this many prompts or later questions, the same words are more likely about something new.
const HORIZON: usize = 15;

/// The most prompts that it takes to talk a question over and put it again.
const DISCUSSION: usize = 6;

/// Every question that the assistant asked in the session, with what became of it.
pub fn detect(thread: &Thread) -> Vec<Guess> {
    let mut askings: Vec<Asking> = Vec::new();
    if thread.is_one_shot() {
        return Vec::new();
    }
    for message in &thread.messages {
        // What an approved plan asks, its approval has settled.
        if message.form == Form::Plan {
            askings.pop_if(|proposal| proposal.message.text == message.text);
            continue;
        }
        let old = askings.partition_point(|asking| asking.prompts >= HORIZON);
        let old = old.max(askings.len().saturating_sub(HORIZON));
        let recent = &mut askings[old..];
        match (message.role, message.form) {
            (Role::Reply, _) => {
                let asking = Asking::read(message);
                recent.iter_mut().for_each(|earlier| earlier.see_reply(asking.is_some()));
                askings.extend(asking);
            }
            (Role::Prompt, _) if recent.iter().all(Asking::is_settled) => {}
            (Role::Prompt, Form::Choice) => {
                recent.iter_mut().for_each(|asking| asking.see_choice(message));
                pass_answers_back(recent, message);
            }
            (Role::Prompt, _) => {
                let response = Response::read(&message.text);
                recent.iter_mut().for_each(|asking| asking.see_prompt(message, &response));
                pass_answers_back(recent, message);
            }
        }
    }
    let mut repeats = HashMap::new();
    askings.iter().flat_map(|asking| asking.guesses(&thread.session, &mut repeats)).collect()
}

/// A question that is put again is settled by the answer to the later one.
fn pass_answers_back(mut askings: &mut [Asking], prompt: &Recorded<Message>) {
    while let Some((later, before)) = askings.split_last_mut() {
        for (question, fate) in later.pairs() {
            if matches!(fate, Fate::Answered { by, .. } if *by == prompt.id) {
                before.iter_mut().for_each(|earlier| earlier.inherit(later, question, fate));
            }
        }
        askings = before;
    }
}

#[derive(Clone, PartialEq)]
enum Fate {
    /// The person has said nothing since.
    Waiting,
    PassedOver,
    PutOff,
    Discussed,
    Answered {
        words: String,
        by: Id,
        at: Time,
    },
}

impl Fate {
    fn answered(words: String, prompt: &Recorded<Message>) -> Self {
        Self::Answered { words, by: prompt.id, at: prompt.at }
    }

    fn is_open(&self) -> bool {
        !matches!(self, Self::Answered { .. })
    }
}

/// A message that asks, and the conversation since.
struct Asking<'a> {
    message: &'a Recorded<Message>,
    questions: Vec<Question>,
    fates: Vec<Fate>,
    /// Where the person's next message will stand to it, and how many have come.
    distance: Distance,
    prompts: usize,
}

impl<'a> Asking<'a> {
    fn read(message: &'a Recorded<Message>) -> Option<Self> {
        let questions: Vec<_> = if message.form == Form::Choice {
            let worded = message.asks.iter().filter(|ask| !ask.question.is_empty());
            worded.map(|ask| Question::new(&ask.question, ask.options.clone())).collect()
        } else {
            asked(&message.text)
        };
        let fates = vec![Fate::Waiting; questions.len()];
        let asking = Self { message, questions, fates, distance: Distance::Next, prompts: 0 };
        (!asking.questions.is_empty()).then_some(asking)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Question, &Fate)> {
        self.questions.iter().zip(&self.fates)
    }

    fn is_settled(&self) -> bool {
        !self.fates.iter().any(Fate::is_open)
    }

    fn see_reply(&mut self, asks: bool) {
        self.distance = match self.distance {
            Distance::Next | Distance::Overtaken => Distance::Overtaken,
            Distance::Near if !asks => Distance::Near,
            _ => Distance::Far,
        };
    }

    fn see_choice(&mut self, choice: &Recorded<Message>) {
        for ask in choice.asks.iter().filter(|ask| !ask.answer.is_empty()) {
            let text = Question::new(&ask.question, Vec::new()).text;
            for (question, fate) in self.questions.iter().zip(&mut self.fates) {
                if fate.is_open() && question.text == text {
                    *fate = Fate::answered(ask.answer.clone(), choice);
                }
            }
        }
    }

    fn see_prompt(&mut self, prompt: &Recorded<Message>, response: &Response) {
        self.prompts += 1;
        if self.is_settled() {
            return;
        }
        // What was typed while the agent worked was not written with the question in view.
        let distance = if prompt.form == Form::MidTurn { Distance::Far } else { self.distance };
        let is_reply = distance != Distance::Far && !response.is_command();
        let verdicts = judge(response, &self.questions, distance);
        for (fate, verdict) in self.fates.iter_mut().zip(verdicts).filter(|pair| pair.0.is_open()) {
            *fate = match verdict {
                Verdict::Answers(words) => Fate::answered(words, prompt),
                _ if !is_reply => continue,
                Verdict::PutsOff => Fate::PutOff,
                Verdict::Discusses => Fate::Discussed,
                Verdict::Ignores => Fate::PassedOver,
            };
        }
        if is_reply {
            let is_talked_over = distance != Distance::Overtaken
                && self.fates.iter().all(|fate| *fate == Fate::Discussed);
            self.distance = if is_talked_over { Distance::Near } else { Distance::Far };
        }
    }

    /// Takes over the fate of a later message's question wherever that is its own put again.
    fn inherit(&mut self, later: &Self, question: &Question, fate: &Fate) {
        let may_have_grown = self.questions.len() == 1
            && self.prompts <= later.prompts + DISCUSSION
            && match self.fates[0] {
                Fate::Discussed => true,
                // Once the person has moved on, "Shall I fix the test?" is about the new matter.
                Fate::PassedOver => !self.questions[0].is_left_behind_by(question),
                _ => false,
            };
        for (own, own_fate) in self.questions.iter().zip(&mut self.fates) {
            let is_same =
                || own.is_repeated_by(question) || (may_have_grown && own.grew_into(question));
            if own_fate.is_open() && is_same() {
                *own_fate = fate.clone();
            }
        }
    }

    fn guesses(&self, session: &str, repeats: &mut HashMap<Id, u32>) -> Vec<Guess> {
        // A reply that ends a live transcript is held under a passing id; this is the one it will keep.
        let message = self.message.line.map(|_| Body::Message(self.message.body.clone()).id());
        let guess = |(question, fate): (&Question, &Fate)| {
            let mut identity = Identity {
                kind: Kind::Question,
                text: question.text.clone(),
                session: Some(self.message.session.clone()),
                ..Identity::default()
            };
            identity.repeat = *repeats.entry(identity.id()).and_modify(|n| *n += 1).or_default();
            let (status, answer, ended_at) = match fate {
                Fate::Answered { words, at, .. } => {
                    (Status::Answered, Some(words.clone()), Some(*at))
                }
                _ => (Status::Open, None, None),
            };
            Guess {
                identity,
                details: Details {
                    why: question.context.clone(),
                    options: question.options.clone(),
                    ..Details::default()
                },
                confidence: self.confidence(question, fate),
                session: session.to_owned(),
                branch: self.message.branch.clone(),
                message,
                line: self.message.line,
                at: self.message.at,
                status,
                answer,
                ended_at,
            }
        };
        self.pairs().map(guess).collect()
    }

    fn confidence(&self, question: &Question, fate: &Fate) -> Confidence {
        let is_decision = question.nature == Nature::Decision || self.message.form == Form::Choice;
        match fate {
            _ if question.nature == Nature::Chore && !is_decision => Confidence::Minor,
            Fate::Discussed => Confidence::Doubtful,
            Fate::PassedOver if !is_decision => Confidence::Minor,
            _ => Confidence::Sure,
        }
    }
}
