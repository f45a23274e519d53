//! What the person has marked as not to be kept: `<private>…</private>`.

use std::ops::Range;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut unclosed) = (Vec::new(), Vec::new());
    for (start, _) in text.match_indices('<') {
        let is_tag = |tag: &&str| {
            text.get(start..start + tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag))
        };
        let Some(tag) = ["<private>", "</private>"].into_iter().find(is_tag) else { continue };
        let end = start + tag.len();
        let is_mentioned = text[..start].ends_with('`') && text[end..].starts_with('`');
        match tag {
            _ if is_mentioned => {}
            "<private>" => unclosed.push(start..end),
            _ => spans.extend(unclosed.pop().map(|opening| opening.start..end)),
        }
    }
    let left_open = unclosed.into_iter().find(|tag| opens_a_passage(text, tag));
    spans.extend(left_open.map(|tag| tag.start..text.len()));
    spans
}

/// Someone may forget the closing tag. But macOS writes `<private>` in its logs for a value that it
/// hides, and `List<Private>` is a type.
fn opens_a_passage(text: &str, tag: &Range<usize>) -> bool {
    let (before, after) = (&text[..tag.start], &text[tag.end..]);
    let starts_line = before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
    starts_line || after.starts_with(char::is_alphanumeric)
}
