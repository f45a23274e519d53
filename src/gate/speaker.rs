//! Checks whether the person really said something. A model's claim is not enough, because what the
//! model read may have been written to mislead it.

use std::cell::OnceCell;

use crate::detect::{
    Claim, Subject, answered, is_negation, is_plain_statement, own_sentences, sentences,
};
use crate::model::{By, Details, Id, Message, Recorded, Role, Time};
use crate::text::words::words;
use crate::text::{clean, clip, inline};

/// Room for the longest sentence that counts as typed.
const QUOTE_CHARS: usize = 800;

/// A statement of more words than this needs two of them in the person's message.
const FEW_WORDS: usize = 3;

/// A statement comes from a paste if one pasted sentence has this share of its words, and more of
/// them than the person typed. The lower share applies when they typed none of its words.
const PASTED_SHARE: f64 = 0.6;
const PASTED_SHARE_IF_NONE_TYPED: f64 = 0.3;

/// Whose statement it is, and how we know.
pub enum Speaker {
    /// The person ran the command themselves.
    Typist,
    /// A model gave the person's words, and they did type them.
    Quoted(Quote),
    /// A model says that the person said it, in a case where no quote is required.
    Claimed,
    /// The agent. If it claimed that the person said it, the reason why that was not believed.
    Agent(Option<Doubt>),
}

/// Words that the person typed, and where.
pub struct Quote {
    /// What is kept: the quote, or its whole sentences where a piece of them could mislead.
    pub words: String,
    pub message: Id,
    pub line: Option<u64>,
    pub at: Time,
    /// The agent's question, if the words answer one.
    pub question: Option<String>,
    /// All that they typed in that message.
    typed: String,
}

/// Why a statement was not taken as the person's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Doubt {
    #[strum(to_string = "no quote of the person's was given")]
    Unquoted,
    #[strum(to_string = "the person did not type that quote in this session")]
    NotTyped,
    #[strum(to_string = "the quote is cut from a sentence that says the opposite")]
    Reversed,
    #[strum(to_string = "the quote says the opposite")]
    Contradicted,
    #[strum(to_string = "the quote has too little in common with it")]
    Unrelated,
    #[strum(to_string = "it comes from something that the person pasted")]
    Pasted,
}

impl Doubt {
    /// How to record it so that it counts.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Unrelated | Self::Contradicted => "in their own words and language, with `quote`",
            _ => "with their exact words as `quote`",
        }
    }
}

impl Speaker {
    pub fn by(&self) -> By {
        if matches!(self, Self::Agent(_)) { By::Agent } else { By::Person }
    }

    pub fn quote(&self) -> Option<&Quote> {
        if let Self::Quoted(quote) = self { Some(quote) } else { None }
    }

    pub fn doubt(&self) -> Option<Doubt> {
        if let Self::Agent(doubt) = self { *doubt } else { None }
    }
}

impl Quote {
    /// The names of the details that come from the person's message rather than from the model.
    pub fn details_among(&self, details: &Details) -> Vec<String> {
        let typed = Subject::of(&self.typed);
        let is_theirs = |text: &String| {
            let is_the_question = self.question.as_ref().is_some_and(|asked| text.ends_with(asked));
            is_the_question || Subject::of(text).is_within(&typed)
        };
        let stated = details.reasons().into_iter().filter(|(_, text)| !text.is_empty());
        stated.filter(|(_, text)| is_theirs(text)).map(|(name, _)| name.to_owned()).collect()
    }

    /// Whether their message, or the question that it answers, has some words of the statement.
    pub fn bears_on(&self, text: &str) -> bool {
        let said = format!("{}\n{}", self.typed, self.question.as_deref().unwrap_or_default());
        let about = Subject::of(text);
        about.shared(&Subject::of(&said)) >= if about.size() > FEW_WORDS { 2 } else { 1 }
    }
}

/// The person's messages in a session.
#[derive(Default)]
pub struct Conversation(Vec<Prompt>);

struct Prompt {
    message: Recorded<Message>,
    reply_before: String,
    /// What the person typed, in sentences and as [`spaced`] normalises it.
    typed: OnceCell<Vec<String>>,
    spaced: OnceCell<String>,
    /// The subject words of each pasted sentence.
    pasted: OnceCell<Vec<Subject>>,
}

impl Conversation {
    pub fn of(messages: impl IntoIterator<Item = Recorded<Message>>) -> Self {
        let (mut prompts, mut reply) = (Vec::new(), String::new());
        for message in messages {
            match message.role {
                Role::Reply => reply = message.body.text,
                Role::Prompt => prompts.push(Prompt {
                    message,
                    reply_before: std::mem::take(&mut reply),
                    typed: OnceCell::new(),
                    spaced: OnceCell::new(),
                    pasted: OnceCell::new(),
                }),
            }
        }
        Self(prompts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whose statement `text` is, going by the `quote` that a model gave for it. With a `line`,
    /// the quote must be in the message there.
    pub fn speaker(&self, text: &str, quote: &str, line: Option<u64>) -> Speaker {
        match self.check(Some(text), quote, line) {
            Ok(quote) => Speaker::Quoted(quote),
            Err(doubt) => Speaker::Agent(Some(doubt)),
        }
    }

    /// Whether the words are in any of the person's messages, typed or pasted.
    pub fn has(&self, quote: &str) -> bool {
        let quoted = spaced(quote_and_remark(quote).0);
        self.0.iter().rev().any(|prompt| spaced(&prompt.message.text).contains(&quoted))
    }

    /// Finds the quote in the person's messages. Even one as short as "no" is accepted.
    pub fn find(&self, quote: &str, line: Option<u64>) -> Option<Quote> {
        self.check(None, quote, line).ok()
    }

    fn check(&self, text: Option<&str>, quote: &str, line: Option<u64>) -> Result<Quote, Doubt> {
        let quote = &inline(&clean(quote_and_remark(quote).0));
        let quoted = spaced(quote);
        if quoted.trim().is_empty() {
            return Err(Doubt::Unquoted);
        }
        let is_cited = |prompt: &Prompt| line.is_none() || prompt.message.line == line;
        let holds_it = |prompt: &Prompt| is_cited(prompt) && prompt.spaced().contains(&quoted);
        let place = self.0.iter().rposition(holds_it).ok_or(Doubt::NotTyped)?;
        let prompt = &self.0[place];
        let question = prompt.question_answered_by(quote);
        // A word such as "the" is in any message.
        let is_slight = Subject::of(quote).size() == 0 && quoted != prompt.spaced();
        if text.is_some() && is_slight && question.is_none() {
            return Err(Doubt::Unrelated);
        }
        if prompt.denies(quote) {
            return Err(Doubt::Reversed);
        }
        let is_declined =
            |text| question.as_ref().is_some_and(|asked| declines(quote, asked, text));
        if text.is_some_and(|text| is_negation(text, quote) || is_declined(text)) {
            return Err(Doubt::Contradicted);
        }
        if text.is_some_and(|text| prompt.is_outdone_by_a_paste(text, &self.0[..place])) {
            return Err(Doubt::Pasted);
        }
        let Recorded { id, at, body } = &prompt.message;
        let sentences = prompt.sentences_around(&quoted);
        Ok(Quote {
            words: clip(
                if is_plain_statement(&sentences) { quote } else { &sentences },
                QUOTE_CHARS,
            ),
            message: *id,
            line: body.line,
            at: *at,
            question,
            typed: prompt.typed().join(" "),
        })
    }
}

impl Prompt {
    fn typed(&self) -> &[String] {
        self.typed.get_or_init(|| own_sentences(&self.message.own_text()))
    }

    fn spaced(&self) -> &str {
        self.spaced.get_or_init(|| spaced(&self.typed().join(" ")))
    }

    fn pasted(&self) -> &[Subject] {
        self.pasted.get_or_init(|| {
            let pieces = self.message.text.lines().flat_map(|line| line.split(". "));
            pieces
                .filter(|piece| !self.spaced().contains(&spaced(piece)))
                .map(Subject::of)
                .collect()
        })
    }

    /// The fewest typed sentences that hold the words, at the first place where they occur.
    fn sentences_around(&self, quoted: &str) -> String {
        let typed = self.typed();
        let holds = |run: &[String]| spaced(&run.join(" ")).contains(quoted);
        let places = Vec::from_iter(0..=typed.len());
        let end = places.partition_point(|&end| !holds(&typed[..end])).min(typed.len());
        let start = (0..end).rfind(|&start| holds(&typed[start..end])).unwrap_or(0);
        typed[start..end].join(" ")
    }

    /// Whether the quote was cut from its opposite, as "use floats" from "never use floats".
    fn denies(&self, quote: &str) -> bool {
        let (quoted, claim) = (spaced(quote), Claim::new(quote));
        let mut holding = sentences(&self.message.own_text());
        holding.retain(|sentence| spaced(sentence).contains(&quoted));
        !holding.is_empty() && holding.iter().all(|sentence| Claim::new(sentence).denies(&claim))
    }

    /// Whether a paste, in this message or an earlier one, matches the text better than what was
    /// typed.
    fn is_outdone_by_a_paste(&self, text: &str, earlier: &[Self]) -> bool {
        let about = Subject::of(text);
        let typed = about.shared(&Subject::of(&self.typed().join(" ")));
        let has_source = |prompt: &Self, share: f64| {
            let mut counts = prompt.pasted().iter().map(|pasted| about.shared(pasted));
            let least = ((share * about.size() as f64).ceil() as usize).max(about.size().min(2));
            counts.any(|count| count > typed && count >= least)
        };
        let share_here = if typed == 0 { PASTED_SHARE_IF_NONE_TYPED } else { PASTED_SHARE };
        typed < about.size()
            && (has_source(self, share_here)
                || earlier.iter().any(|prompt| has_source(prompt, PASTED_SHARE)))
    }

    fn question_answered_by(&self, quote: &str) -> Option<String> {
        let quoted = spaced(quote);
        let picked = self.message.asks.iter().find(|ask| spaced(&ask.answer).contains(&quoted));
        picked.map(|ask| ask.question.clone()).or_else(|| answered(quote, &self.reply_before))
    }
}

/// Whether the answer is a bare "no", and the statement says yes to the question.
fn declines(answer: &str, question: &str, statement: &str) -> bool {
    let [answer, asked, stated] = [answer, question, statement].map(Claim::new);
    let is_bare_no = answer.has_denial && answer.size() == 0;
    is_bare_no
        && !asked.has_denial
        && !stated.has_denial
        && stated.size() > 0
        && asked.covers(&stated)
}

/// A quote without its quotation marks, and the remark that a model likes to add after it.
pub fn quote_and_remark(text: &str) -> (&str, &str) {
    let split = |(open, close): (char, char)| {
        let inside = text.strip_prefix(open)?;
        let with_remark = inside.split_once(&format!("{close} ("));
        let remarked = with_remark.map(|(quote, remark)| (quote, remark.trim_end_matches(')')));
        remarked.or_else(|| Some((inside.strip_suffix(close)?, "")))
    };
    let found = [('"', '"'), ('“', '”'), ('「', '」')].into_iter().find_map(split);
    found.filter(|(quote, _)| !quote.trim().is_empty()).unwrap_or((text, ""))
}

/// The words of a text joined by spaces, so that matching a quote ignores case and punctuation.
pub fn spaced(text: &str) -> String {
    format!(" {} ", words(&text.replace(['\'', '’'], "")).join(" "))
}
