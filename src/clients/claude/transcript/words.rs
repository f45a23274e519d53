//! Tells the person's words from everything else that Claude Code files under "user".

use crate::clients::shared::json::Raw;
use crate::clients::shared::speaker;
use crate::model::{Ask, Form};

/// How the notices begin that the client writes with no wrapper.
const NOTICES: [&str; 2] = ["[Request interrupted", "Stop hook feedback:"];

/// What the client says beside the result of a search for a tool.
const TOOL_LOADED: &str = "Tool loaded.";

/// The client's own commands that hand their arguments to the agent, unless those are one word
/// such as `clear`.
const PASSED_ON: [&str; 2] = ["goal", "plan"];

/// Who a row says that it is from.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Person,
    /// The row does not say. Older clients never do, and newer ones not always.
    Unsaid,
    Other,
}

impl Sender {
    pub fn of(origin: Raw, source: Raw) -> Self {
        match (origin.get("kind").or(origin).name(), source.name()) {
            (_, "system") => Self::Other,
            ("human", _) | ("", "typed" | "suggestion_accepted") => Self::Person,
            ("", "" | "queued" | "sdk") => Self::Unsaid,
            _ => Self::Other,
        }
    }
}

/// What the person typed, out of a row's texts. It has the form `plain` unless it is a command.
pub fn typed(texts: &[String], sender: Sender, plain: Form) -> Option<(Form, String)> {
    if sender == Sender::Other {
        return None;
    }
    let texts: Vec<_> = texts.iter().map(|text| speaker::without_additions(text)).collect();
    if let Some(command) = texts.iter().find_map(|text| command(text.trim_start())) {
        return Some(command);
    }
    let typed = texts.iter().filter_map(|text| speaker::typed(text, sender == Sender::Person));
    let is_notice = |text: &String| {
        text == TOOL_LOADED || NOTICES.iter().any(|notice| text.starts_with(notice))
    };
    let own: Vec<_> = typed.filter(|text| !is_notice(text)).collect();
    (!own.is_empty()).then(|| (plain, own.join("\n")))
}

/// Reads a slash command. One for the agent opens with `<command-message>`, and one that the client
/// runs itself with `<command-name>`.
fn command(text: &str) -> Option<(Form, String)> {
    let is_local = text.starts_with("<command-name>");
    if !is_local && !text.starts_with("<command-message>") {
        return None;
    }
    let name = element(text, "command-name")?.trim_start_matches('/');
    let arguments = element(text, "command-args").unwrap_or_default();
    let is_passed_on = PASSED_ON.contains(&name) && arguments.contains(char::is_whitespace);
    let form = if is_local && !is_passed_on { Form::Local } else { Form::Command };
    Some((form, format!("/{name} {arguments}").trim_end().to_owned()))
}

/// The reason in the result of a tool call that the person refused.
pub fn refusal(result: &str) -> Option<&str> {
    let (notice, reason) = result.split_once("the user said:")?;
    let is_refusal = ["The user doesn't want to", "Permission for this tool use was denied"]
        .iter()
        .any(|opening| notice.starts_with(opening));
    is_refusal.then_some(reason)
}

/// The answers given so far, if the reason is the client's note that the person left its
/// structured questions to talk them over.
pub fn answers_before_leaving(reason: &str) -> Option<Vec<Ask>> {
    let note = reason.trim_start().strip_prefix("The user wants to clarify these questions")?;
    let answered = |entry: &str| {
        let (question, answer) = entry.split_once("\"\n  Answer: ")?;
        Some(Ask { question: question.to_owned(), answer: answer.to_owned(), ..Ask::default() })
    };
    Some(note.split("\n- \"").filter_map(answered).collect())
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, inside) = text.split_once(&format!("<{name}>"))?;
    Some(inside.rsplit_once(&format!("</{name}>")).map_or(inside, |(inside, _)| inside).trim())
}
