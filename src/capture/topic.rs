//! What a session was about, in the words of its goal or of its first request.

use crate::error::Result;
use crate::model::{Form, Message, Recorded, Role};
use crate::store::Ledger;
use crate::text::terms::terms;
use crate::text::{clip, inline};

const TOPIC_CHARS: usize = 120;

/// How far into a session its request is looked for.
const OPENING_MESSAGES: u32 = 5;

/// With fewer words about its subject, a prompt is a greeting or a "go on".
const TELLING_WORDS: usize = 2;

pub fn of_session(ledger: &Ledger, session: &str) -> Result<String> {
    let goal = ledger.last_sweep_of(session)?.map(|sweep| sweep.body.handoff.goal);
    if let Some(goal) = goal.filter(|goal| !goal.is_empty()) {
        return Ok(clip(&goal, TOPIC_CHARS));
    }
    let mut opening = ledger.first_messages(session, "prompt", OPENING_MESSAGES)?;
    opening.extend(ledger.first_messages(session, "reply", 1)?);
    opening.sort_by_key(|message| message.at);
    Ok(of_messages(&opening))
}

pub fn of_messages(messages: &[Recorded<Message>]) -> String {
    // An aside in the middle of a turn is no request, nor is a bare "2" that picks from a list.
    let opening = messages.iter().filter(|message| message.form != Form::MidTurn);
    let requests = opening.filter_map(|message| request(message));
    let requests = requests.filter(|request| request.contains(char::is_alphabetic));
    let requests: Vec<_> = requests.take(OPENING_MESSAGES as usize).collect();
    let telling = requests.iter().find(|request| {
        let is_bare_command = request.starts_with('/') && !request.contains(' ');
        !is_bare_command && terms(request).len() >= TELLING_WORDS
    });
    clip(telling.or(requests.first()).map_or("", String::as_str), TOPIC_CHARS)
}

/// What a message asks for: the person's own words, or the title of a plan that they approved.
pub fn request(message: &Message) -> Option<String> {
    let words = match (message.role, message.form) {
        (_, Form::Plan) => title(&message.text).to_owned(),
        (Role::Reply, _) | (_, Form::Local | Form::Choice) => return None,
        (_, Form::Command) => message.text.clone(),
        // A line that ends in a colon introduces a document, which its own title names better.
        _ => match message.own_text().trim_start().split_once(":\n") {
            Some((lead, rest)) if !lead.contains('\n') && rest.trim_start().starts_with("# ") => {
                title(rest).to_owned()
            }
            _ => message.own_text(),
        },
    };
    Some(inline(&words)).filter(|words| !words.is_empty())
}

/// A message's opening as plain words, without Markdown's marks.
pub fn prose(text: &str) -> String {
    let lines = text.lines().filter(|line| line.contains(char::is_alphanumeric)).take(6);
    let lines: Vec<_> = lines.map(|line| line.trim_start_matches(['#', ' '])).collect();
    lines.join(" ").replace("**", "")
}

fn title(document: &str) -> &str {
    let first = document.lines().find(|line| !line.trim().is_empty());
    first.unwrap_or_default().trim_start_matches(['#', ' '])
}
