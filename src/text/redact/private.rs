//! What the person has marked as not to be kept: `<private>…</private>`.

use std::ops::Range;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut unclosed) = (Vec::new(), Vec::new());
    for (start, _) in text.match_indices('<') {
        let Some((length, is_closing)) = tag(&text[start..]) else { continue };
        let end = start + length;
        let is_mentioned = text[..start].ends_with('`') && text[end..].starts_with('`');
        match is_closing {
            _ if is_mentioned => {}
            false => unclosed.push(start..end),
            true => spans.extend(unclosed.pop().map(|opening| opening.start..end)),
        }
    }
    let left_open = unclosed.into_iter().find(|tag| opens_a_passage(text, tag));
    spans.extend(left_open.map(|tag| tag.start..text.len()));
    spans
}

/// The length of the tag that the text begins with, and whether it closes. As in HTML, it may have
/// attributes, or a space before its end.
fn tag(text: &str) -> Option<(usize, bool)> {
    const NAME: &str = "private";
    let closing = text.strip_prefix("</");
    let (name, rest) = closing.unwrap_or(&text[1..]).split_at_checked(NAME.len())?;
    let rest = name.eq_ignore_ascii_case(NAME).then_some(rest)?;
    let (inside, after) = rest.split_at(rest.find(['<', '>', '\n'])?);
    let is_tag = inside.trim().is_empty() || inside.starts_with(' ') && inside.contains('=');
    (is_tag && after.starts_with('>')).then(|| (text.len() - after.len() + 1, closing.is_some()))
}

/// Someone may forget the closing tag. But macOS writes `<private>` in its logs for a value that it
/// hides, and `List<Private>` is a type.
fn opens_a_passage(text: &str, tag: &Range<usize>) -> bool {
    let (before, after) = (&text[..tag.start], &text[tag.end..]);
    let starts_line = before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
    starts_line || after.starts_with(char::is_alphanumeric)
}
