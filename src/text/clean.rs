//! Makes text safe to store and to show.

use std::borrow::Cow;

use super::redact::redact;

/// Text as it is stored: trimmed, with plain newlines, no terminal escapes and no secrets.
pub fn clean(text: &str) -> String {
    redact(inert(text).trim()).into_owned()
}

/// Text that cannot drive a terminal. Newlines and tabs stay.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(|c| is_hidden(c) || is_odd_newline(c)) {
        return Cow::Borrowed(text);
    }
    let lines = text.replace("\r\n", "\n").replace(is_odd_newline, "\n");
    // Stripped line by line, so that an escape left open cannot swallow the rest of the text.
    let stripped = lines.split_inclusive('\n').flat_map(anstream::adapter::strip_str);
    Cow::Owned(stripped.flat_map(str::chars).filter(|&c| !is_hidden(c)).collect())
}

/// Text on one line, so that it cannot start a heading or a section of what surrounds it.
pub fn inline(text: &str) -> String {
    if is_printable_ascii(text) && !text.contains("  ") {
        return text.trim().to_owned();
    }
    inert(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text that cannot end the tag in which a client wraps what a hook says.
pub fn without_closing_tags(text: &str) -> Cow<'_, str> {
    if text.contains("</") { text.replace("</", "<\\/").into() } else { text.into() }
}

/// Serialised JSON, with those characters escaped that a terminal would obey and JSON lets stand.
pub fn inert_json(json: String) -> String {
    let is_live = |c: char| c >= '\u{7f}' && (is_hidden(c) || is_odd_newline(c));
    if !json.contains(is_live) {
        return json;
    }
    let spelt = |c: char| if is_live(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(spelt).collect()
}

/// Most text is. With no early way out, the test runs on many bytes at a time.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

fn is_odd_newline(c: char) -> bool {
    matches!(c, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Control characters, the byte order mark, and the marks that reorder what a reader sees.
fn is_hidden(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text without the byte order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_go_and_words_stay() {
        assert_eq!(clean(" \u{1b}[31mred\u{1b}[0m\r\nnext\u{7}\u{202e}\tcafé "), "red\nnext\tcafé");
        assert_eq!(inline("a\n## b\u{2028}c"), "a ## b c");
        assert!(clean("open \u{1b}]0;title\nsecond line").ends_with("second line"));
    }
}
