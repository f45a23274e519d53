//! The line form: `key: value`, with fields and further text indented below.

use super::Node;
use super::entries::{is_entry_key, is_field_key, is_list_key};
use crate::text::clip;

pub(super) fn read(text: &str, skipped: usize, faults: &mut Vec<String>) -> Vec<Node> {
    let indent_of = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
    let margin = text.lines().next().map_or(0, indent_of);
    let mut entries: Vec<Node> = Vec::new();
    // The indent of the code block that the text is in, if it is in one.
    let mut code_indent = None;
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let place = format!("line {}", skipped + index + 1);
        let is_indented = indent_of(line) > margin;
        let is_fence = line.trim_start().starts_with("```");
        code_indent = code_indent.filter(|_| is_indented);
        let keyed = key_and_value(line).filter(|_| code_indent.is_none());
        match (keyed.map(|(key, value)| Node::new(&place, key, value)), entries.last_mut()) {
            // A field that lost its indent still has one clear meaning.
            (Some(field), Some(entry)) if is_indented || (is_field_key(&field.key) && !is_entry_key(&field.key)) => {
                entry.fields.push(field);
            }
            (Some(entry), _) => entries.push(entry),
            (None, Some(entry)) if is_indented || bullet(line).is_some() => {
                let kept = code_indent.unwrap_or(usize::MAX).min(indent_of(line));
                let text: String = line.trim_end().chars().skip(kept).collect();
                let siblings = if entry.fields.is_empty() { &mut entries } else { &mut entry.fields };
                continue_last(siblings, &place, &text);
            }
            (None, _) => faults.push(format!(
                "{place}: `{}` has no key; write `key: value`, or indent it to continue the line above",
                clip(line, 40)
            )),
        }
        if is_fence && is_indented {
            code_indent = code_indent.xor(Some(indent_of(line)));
        }
    }
    entries
}

/// Adds text to the last value or, for a bullet under a list's key, a new element to the list.
fn continue_last(siblings: &mut Vec<Node>, place: &str, text: &str) {
    let Some(last) = siblings.last_mut() else { return };
    match bullet(text).filter(|_| is_list_key(&last.key)) {
        Some(element) if last.value.is_empty() => element.clone_into(&mut last.value),
        Some(element) => {
            let sibling = Node::new(place, &last.key, element);
            siblings.push(sibling);
        }
        None if last.value.is_empty() => text.clone_into(&mut last.value),
        None => last.value.extend(["\n", text]),
    }
}

fn bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).map(str::trim)
}

/// Splits `key: value`, also as a bullet or with the key in bold. An unknown word counts as a key
/// only if it looks meant as one, so that a URL or a `file:line` can continue a text.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = bullet(line).unwrap_or(line).split_once([':', '：'])?;
    let is_bold = key.trim_start().starts_with("**") && !key.ends_with("**");
    let value = if is_bold { value.trim_start_matches('*') } else { value };
    let key = key.trim().trim_matches('*');
    let name = super::entries::canonical_key(key);
    let is_known = (is_entry_key(&name) || is_field_key(&name)) && !value.starts_with("//");
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let looks_meant = is_word && value.chars().next().is_none_or(char::is_whitespace);
    (is_known || looks_meant).then(|| (key, value.trim()))
}
