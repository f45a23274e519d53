//! Tells the person's words from all else that Codex and its apps send as their message.

use crate::clients::shared::json::Raw;
use crate::clients::shared::parse_state::ask;
use crate::clients::shared::speaker;
use crate::model::Ask;
use crate::text::markup;

/// How the heading begins that the apps put between their context and the person's words.
const REQUEST_HEADING: &str = "## My request";

/// What the terminal sends when the person approves the plan that was just proposed.
const APPROVAL: &str = "Implement the plan.";

/// How the line begins that the client puts above an approved plan.
const ABOVE_PLAN: [&str; 2] =
    ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below"];

pub enum Said {
    Typed(String),
    /// Answers to questions that the agent asked without waiting.
    Answers(Vec<Ask>),
    Plan(String),
    NotTheirs,
}

/// `proposed` is the plan of the turn before, if it had one.
pub fn read(message: &str, proposed: Option<String>) -> Said {
    let text = request(message);
    if let Some(plan) = proposed.filter(|_| text == APPROVAL) {
        return Said::Plan(plan);
    }
    if ABOVE_PLAN.iter().any(|opening| text.starts_with(opening))
        && let Some((_, plan)) = text.split_once('\n')
    {
        return Said::Plan(plan.trim().to_owned());
    }
    match markup::wrappers(text).first() {
        Some(reply) if reply.name.ends_with("question_reply") => {
            let answered = |entry: Raw| Ask { answer: entry.get("answer").string(), ..ask(entry) };
            Said::Answers(Raw::of(reply.inside).list().into_iter().map(answered).collect())
        }
        _ => speaker::typed(text, false).map_or(Said::NotTheirs, Said::Typed),
    }
}

/// The message without the context that an app put above it.
pub fn request(message: &str) -> &str {
    let has_context = message.trim_start().starts_with(['#', '<']);
    let below = message.match_indices(REQUEST_HEADING).find_map(|(at, _)| {
        let (heading, request) = message[at..].split_once(':')?;
        let is_heading = heading.ends_with("for Codex") || (has_context && !heading.contains('\n'));
        is_heading.then_some(request)
    });
    below.unwrap_or(message).trim()
}
