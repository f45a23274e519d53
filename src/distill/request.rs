//! What a model is sent: the instructions, the items that it should know of, and the messages.

use std::collections::BTreeSet;
use std::path::Path;

use super::earlier::{self, Asked};
use super::known;
use crate::error::Result;
use crate::model::{Body, Form, Item, Message, Recorded, Role, Status};
use crate::text::{clean, clip, inline, length};
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// Bytes of messages in one request: about 10,000 tokens, which a small model still reads closely.
const PART_BYTES: usize = 40_000;

/// For what is not known before a call, above all its reply. The daily cap sets as much aside as a
/// dry run adds, so that it never reserves less than the person was told.
pub const MARGIN_TOKENS: u64 = 2_500;

const PROMPT_CHARS: usize = 6_000;
const PLAN_CHARS: usize = 4_000;
const REPLY_CHARS: usize = 2_000;

/// A prompt this short may mean nothing without the reply before it, which then gets more room.
const TERSE_CHARS: usize = 120;
const ANSWERED_REPLY_CHARS: usize = 5_000;

/// The options and questions that are kept from the middle of a long message.
const CHOICES: usize = 12;
const LINE_CHARS: usize = 200;
const FILES: usize = 25;
const EARLIER_SESSIONS: usize = 60;

/// As much of a session as goes in one request.
pub struct Part {
    pub session: String,
    /// Whether a script ran the session, for one prompt.
    pub is_scripted: bool,
    /// Each has a line. The first may be a reply that was read before, and that the next answers.
    pub messages: Vec<Recorded<Message>>,
    pub last_line: u64,
    /// Commands that nobody replied to are not worth a call.
    pub is_worth_a_call: bool,
    conversation: String,
    files: BTreeSet<String>,
}

pub struct Request {
    pub text: String,
    /// The only items and earlier requests that the reply may name.
    pub listed: Vec<Item>,
    pub earlier: Vec<Asked>,
}

/// The session after the line `read_to`, in order. What a fork inherited is left to its parent.
pub fn parts(workspace: &Workspace, session: &str, read_to: u64) -> Result<Vec<Part>> {
    let thread = workspace.ledger.thread(session)?;
    let is_scripted = thread.is_one_shot();
    let mut messages = thread.messages;
    messages.retain(|message| message.session == session && message.line.is_some());
    for message in &mut messages {
        // An early copy is cited by the id that it will have.
        message.id = Body::Message(message.body.clone()).id();
    }
    let shown = |at: usize| shown(&messages[at], messages.get(at + 1).map(|next| &next.body));

    let mut parts = Vec::new();
    let mut at = messages.iter().take_while(|message| message.line <= Some(read_to)).count();
    while at < messages.len() {
        let start = at;
        let follows_reply = at > 0 && messages[at - 1].role == Role::Reply;
        let (first, mut conversation) =
            if follows_reply { (at - 1, shown(at - 1)) } else { (at, String::new()) };
        // Messages that share a line stay together, because progress is recorded by line.
        while at < messages.len()
            && (conversation.len() < PART_BYTES || messages[at].line == messages[at - 1].line)
        {
            conversation += &shown(at);
            at += 1;
        }
        let lines = messages[first].line..=messages[at - 1].line;
        let writes = thread.writes.iter().filter(|write| {
            !write.subagent && lines.contains(&write.line) && !Path::new(&write.path).has_root()
        });
        parts.push(Part {
            session: session.to_owned(),
            is_scripted,
            messages: messages[first..at].to_vec(),
            last_line: lines.end().unwrap_or_default(),
            is_worth_a_call: messages[start..at].iter().any(|said| said.form != Form::Command),
            conversation,
            files: writes.map(|write| clip(&write.path, LINE_CHARS)).collect(),
        });
    }
    Ok(parts)
}

impl Part {
    /// About what a call takes, read and written. The known items are not chosen until it is made.
    pub fn estimate(&self) -> u64 {
        tokens(INSTRUCTIONS) + tokens(&self.conversation) + MARGIN_TOKENS
    }

    /// `destination` is where the request goes. It quotes only sessions that were already sent
    /// there.
    pub fn request(&self, workspace: &Workspace, destination: &str) -> Result<Request> {
        let listed = known::choose(workspace, &self.session, &self.conversation)?;
        let mut text = INSTRUCTIONS.to_owned();
        if !listed.is_empty() {
            text += "\n# Known items\n";
            text.extend(listed.iter().map(known_line));
        }
        let mut sessions = workspace.ledger.sessions_read_by(destination, EARLIER_SESSIONS)?;
        sessions.retain(|session| *session != self.session);
        let earlier = earlier::choose(workspace, &sessions, &self.messages)?;
        if !earlier.is_empty() {
            text += "\n# Earlier requests\n";
            text.extend(earlier.iter().map(|asked| {
                format!("{} {}\n", asked.message.id, clip(&clean(&asked.sentence), LINE_CHARS))
            }));
        }
        if !self.files.is_empty() {
            let files: Vec<_> = self.files.iter().take(FILES).map(String::as_str).collect();
            text += &format!("\n# Files written\n{}\n", files.join(", "));
        }
        text += &format!("\n# Session\n{}", self.conversation);
        text += "\n# End of session\nNow list the entries.\n";
        Ok(Request { text, listed, earlier })
    }
}

/// About how many tokens a text is, in any script.
pub fn tokens(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}

fn known_line(item: &Item) -> String {
    let status = match &item.later {
        _ if item.status == Status::Deleted => " (deleted)".to_owned(),
        Some(later) => format!(" (already disputed by {})", later.id),
        None => String::new(),
    };
    format!("{} {}{status}: {}\n", item.id, item.kind, clip(&clean(&item.text), LINE_CHARS))
}

/// Further lines are indented, so that no text can pass for the start of another message.
fn shown(message: &Message, next: Option<&Message>) -> String {
    let is_answered_tersely = next.is_none_or(|next| length(&next.text) <= TERSE_CHARS);
    let (speaker, limit) = match (message.role, message.form) {
        (_, Form::Plan) => ("Agent's plan, which the person approved", PLAN_CHARS),
        (Role::Reply, _) if is_answered_tersely => ("Agent", ANSWERED_REPLY_CHARS),
        (Role::Reply, _) => ("Agent", REPLY_CHARS),
        (_, Form::Refusal) => ("Person, refusing a step", PROMPT_CHARS),
        (_, Form::Choice) => ("Person, choosing", PROMPT_CHARS),
        _ => ("Person", PROMPT_CHARS),
    };
    let text = match message.role {
        Role::Reply if !message.asks.is_empty() => {
            let asks = message.asks.iter();
            asks.map(|ask| format!("{} ({})\n", ask.question, ask.options.join(" / "))).collect()
        }
        Role::Prompt if message.asks.len() > 1 => {
            let asks = message.asks.iter();
            asks.map(|ask| format!("({}) {}\n", clip(&ask.question, 60), ask.answer)).collect()
        }
        _ => message.text.clone(),
    };
    // An earlier release may have stored a secret.
    let text = shortened(&clean(&text), limit);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    format!("[{}] {speaker}: {}\n", message.line.unwrap_or_default(), lines.join("\n  "))
}

/// The start and the end, and from between them what a later "B" or "yes" might refer to.
fn shortened(text: &str, limit: usize) -> String {
    if length(text) <= limit {
        return text.to_owned();
    }
    let start = text.char_indices().nth(limit / 2).map_or(0, |(at, _)| at);
    let end = text.char_indices().nth_back(limit / 2).map_or(start, |(at, _)| at.max(start));
    // Whole lines, since either cut may go through an option.
    let from = text[..start].rfind('\n').unwrap_or(0);
    let to = text[end..].find('\n').map_or(text.len(), |at| end + at);
    let mut choices: Vec<_> = text[from..to].lines().filter(|line| is_choice(line)).collect();
    choices.drain(..choices.len().saturating_sub(CHOICES));
    let kept: String = choices.iter().map(|line| clip(line, LINE_CHARS) + "\n").collect();
    format!("{}…\n{kept}…{}", &text[..start], &text[end..])
}

/// `2. Keep it`, `**B)** Drop it`, `### Option C: Wait`, or a question.
fn is_choice(line: &str) -> bool {
    let line = inline(&line.replace(['*', '#', '|', '(', '`'], ""));
    let is_label = |word: &str| {
        let bare = word.trim_end_matches(['.', ')', ':']);
        let is_letter = bare.len() == 1 && (bare != word || bare.starts_with(char::is_uppercase));
        bare.parse::<u8>().is_ok()
            || (is_letter && bare.starts_with(char::is_alphabetic) && word != "I")
    };
    line.trim_start_matches("- ").split(' ').take(2).any(is_label) || line.ends_with(['?', '？'])
}
