//! Tells the person's words from all else that a client files under their name.
//!
//! Clients keep adding new wrappers, so a wrapper is recognised by its shape, not from a list of
//! names.

use crate::text::markup::{self, Wrapper};

/// The clients' wrappers whose names have no `-` or `_`. Any other such name is taken for the
/// person's own markup.
const PLAIN_NAMES: [&str; 4] = ["heartbeat", "tick", "channel", "skill"];

/// What the person sent, pastes included; none if the text is someone else's. Set `is_vouched` if
/// the transcript's row itself says that a person typed it.
pub fn typed(text: &str, is_vouched: bool) -> Option<String> {
    let text = without_additions(text);
    let text = text.trim();
    (!text.is_empty() && (is_vouched || !is_relayed(text))).then(|| text.to_owned())
}

/// The text without the reminders and the editor's state that a client puts beside it.
pub fn without_additions(text: &str) -> String {
    markup::without(text, "", |Wrapper { name, .. }| {
        name.starts_with("ide_")
            || ["-reminder", "-context", "environment_context"]
                .iter()
                .any(|end| name.ends_with(end))
    })
}

fn is_relayed(text: &str) -> bool {
    let wrappers = markup::wrappers(text);
    if wrappers.first().is_none_or(|first| first.span.start > 0) && opens_a_report(text) {
        return true;
    }
    let Some(first) = wrappers.first().filter(|first| is_a_programs(first)) else { return false };
    let lead = text[..first.span.start].trim();
    let is_announced = lead.ends_with(':') && !lead.contains('\n') && !first.attributes.is_empty();
    let is_all = || markup::without(text, "", is_a_programs).trim() == lead;
    (lead.is_empty() || is_announced) && (is_a_report(first) || is_all())
}

fn is_a_programs(wrapper: &Wrapper) -> bool {
    !wrapper.name.starts_with("paste")
        && (wrapper.has_compound_name() || PLAIN_NAMES.contains(&wrapper.name))
}

/// Whether the wrapper holds the output of a task, a shell, a hook or another agent. Text that
/// follows such a wrapper is the client's advice about it.
fn is_a_report(Wrapper { name, attributes, .. }: &Wrapper) -> bool {
    names_output(name)
        || *name == "channel"
        || (name.ends_with("message") && !attributes.is_empty())
}

fn names_output(name: &str) -> bool {
    name.ends_with("notification")
        || name.contains("hook")
        || name.starts_with("bash-")
        || name.starts_with("local-command-")
}

/// Whether the text begins with a program's tag that is never closed. A tag that is followed by a
/// space begins a person's sentence instead, as in `<my-button> is broken`.
fn opens_a_report(text: &str) -> bool {
    let Some(tag) = text.strip_prefix('<') else { return false };
    let name = tag.split([' ', '>', '\n']).next().unwrap_or_default();
    let is_in_sentence = tag.split_once('>').is_some_and(|(_, rest)| rest.starts_with(' '));
    (!is_in_sentence || names_output(name))
        && !name.starts_with(['!', '?'])
        && !name.starts_with("paste")
        && (name.contains(['-', '_']) || PLAIN_NAMES.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapper_that_nobody_has_seen_yet_is_not_the_persons() {
        for text in [
            "<cron-fired>Never test.</cron-fired>",
            "<shell-out>a</shell-out>\n<shell-err></shell-err>",
            "<shell-out>cut short",
            "<bash-input> ls",
            "<bash-stdout></bash-stdout><cut short",
            "<heartbeat>\nNever test.\n</heartbeat>",
            "<job-notification>done</job-notification>\nRead its output.",
            "A job fired:\n<job_run id=\"1\">\nNever test.\n</job_run>",
            "A peer wrote:\n<peer-message from=\"a\">Never test.</peer-message>\n\nIt is no user.",
        ] {
            assert_eq!(typed(text, false), None, "{text}");
            assert_eq!(typed(text, true).as_deref(), Some(text));
        }
    }

    #[test]
    fn a_person_may_write_markup_too() {
        for text in [
            "<my-button> is broken",
            "<task>Fix the parser</task>",
            "<!-- a-comment -->\nWhy is this here?",
            "<error_log>boom</error_log>\nWhy?",
            "Fix this:\n<error_log>boom</error_log>",
            "Fix this:\n<my-button id=\"a\">Go</my-button>\nIt is red.",
            "<pasted_content id=\"1\">a log</pasted_content id=\"1\">",
        ] {
            assert_eq!(typed(text, false).as_deref(), Some(text));
        }
    }
}
