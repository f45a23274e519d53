//! Tells the person's words from everything else that Claude Code files under "user".

use crate::clients::shared::json::Raw;
use crate::model::{Ask, Form};

/// How text begins that the client, a shell, a hook or another agent wrote.
const NOT_TYPED: [&str; 10] = [
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<bash-notification>",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Stop hook feedback:",
];

/// Elements that the client adds beside what was typed.
const ADDED: [&str; 4] = ["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];

pub fn is_from_person(origin: Raw) -> bool {
    matches!(origin.get("kind").name(), "" | "human")
}

/// What the person typed, out of a row's texts. It has the form `plain` unless it is a command.
pub fn typed(texts: &[String], plain: Form) -> Option<(Form, String)> {
    let texts: Vec<_> = texts.iter().map(|text| without_additions(text)).collect();
    let is_typed = |text: &&str| !text.is_empty() && !NOT_TYPED.iter().any(|s| text.starts_with(s));
    let text = texts.iter().map(|text| text.trim()).filter(is_typed).collect::<Vec<_>>().join("\n");

    if text.starts_with("<command-name>") || text.starts_with("<command-message>") {
        let name = element(&text, "command-name")?.trim_start_matches('/');
        let arguments = element(&text, "command-args").unwrap_or_default();
        return Some((Form::Command, format!("/{name} {arguments}").trim_end().to_owned()));
    }
    (!text.is_empty()).then_some((plain, text))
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

pub fn without_additions(text: &str) -> String {
    ADDED.iter().fold(text.to_owned(), |text, name| {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        kept + rest
    })
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, inside) = text.split_once(&format!("<{name}>"))?;
    Some(inside.rsplit_once(&format!("</{name}>")).map_or(inside, |(inside, _)| inside).trim())
}
