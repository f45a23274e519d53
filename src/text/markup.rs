//! The markup that clients put in a prompt, around or beside what the person typed.

use std::collections::HashMap;
use std::ops::Range;

/// How the placeholders for what was attached begin, as in `[Image #1]`.
const PLACEHOLDERS: [&str; 5] =
    ["[Image #", "[Image: ", "[Pasted text #", "[Pasted Content ", "[$"];

/// A whole element such as `<pasted_content id="1">…</pasted_content>`.
#[derive(Debug, PartialEq)]
pub struct Wrapper<'a> {
    pub name: &'a str,
    pub attributes: &'a str,
    pub inside: &'a str,
    pub span: Range<usize>,
}

impl Wrapper<'_> {
    /// Whether it is named as programs name theirs, and as no element of HTML is.
    pub fn has_compound_name(&self) -> bool {
        self.name.contains(['-', '_'])
    }
}

/// The outermost wrappers, whatever their names. In the middle of a line only one with a compound
/// name counts, since people write of `<b>this</b>` too.
pub fn wrappers(text: &str) -> Vec<Wrapper<'_>> {
    let (mut found, mut open) = (Vec::<Wrapper>::new(), HashMap::<_, Vec<_>>::new());
    for tag in text.match_indices('<').filter_map(|(at, _)| Tag::at(text, at)) {
        let unclosed = open.entry(tag.name).or_default();
        if !tag.closes {
            unclosed.push(tag);
            continue;
        }
        // A paste may hold its own wrapper's closing tag, so the true one repeats the attributes.
        let is_closed = |opening: &mut Tag| ["", opening.attributes].contains(&tag.attributes);
        let Some(opening) = unclosed.pop_if(is_closed) else { continue };
        let wrapper = Wrapper {
            name: tag.name,
            attributes: opening.attributes,
            inside: &text[opening.span.end..tag.span.start],
            span: opening.span.start..tag.span.end,
        };
        let before = text[..wrapper.span.start].trim_end_matches([' ', '\t']);
        let follows_one = found
            .iter()
            .rfind(|last| last.span.end <= wrapper.span.start)
            .is_some_and(|last| last.span.end == before.len());
        let stands_apart = before.is_empty() || before.ends_with('\n') || follows_one;
        if stands_apart || (wrapper.has_compound_name() && !before.ends_with('`')) {
            while found.pop_if(|inner| inner.span.start > wrapper.span.start).is_some() {}
            if found.last().is_none_or(|last| last.span.end <= wrapper.span.start) {
                found.push(wrapper);
            }
        }
    }
    found
}

/// The text with `gap` in place of each wrapper that `goes`.
pub fn without(text: &str, gap: &str, goes: impl Fn(&Wrapper) -> bool) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for wrapper in wrappers(text).into_iter().filter(goes) {
        kept.extend([&text[from..wrapper.span.start], gap]);
        from = wrapper.span.end;
    }
    kept + &text[from..]
}

/// The text without its wrappers, its placeholders, and the name of a command or skill before it.
pub fn unmarked(text: &str) -> String {
    let text = without(text, "\n\n", |_| true);
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some(at) = rest.find('[') {
        let (before, from) = rest.split_at(at);
        kept.push_str(before);
        rest = after_placeholder(from).unwrap_or_else(|| {
            kept.push('[');
            &from[1..]
        });
    }
    kept.push_str(rest);
    let mut words = kept.trim();
    while let Some(rest) = after_command(words) {
        words = rest;
    }
    words.to_owned()
}

/// A skill is mentioned as a link, `[$name](path)`, by some editors.
fn after_placeholder(text: &str) -> Option<&str> {
    const LONGEST: usize = 400;
    PLACEHOLDERS.iter().find(|opening| text.starts_with(**opening))?;
    let closer = if text.starts_with("[$") { b')' } else { b']' };
    let end = text.bytes().take(LONGEST).take_while(|&b| b != b'\n').position(|b| b == closer)?;
    let is_whole = closer == b']' || text[..end].contains("](");
    is_whole.then(|| text[end + 1..].trim_start_matches(' '))
}

/// A name is in lower case, unlike `$HOME`, and has no second slash, unlike a path.
fn after_command(text: &str) -> Option<&str> {
    let named = text.strip_prefix(['/', '$'])?;
    let (name, rest) = named.split_once(char::is_whitespace).unwrap_or((named, ""));
    let is_part = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_:".contains(c);
    (name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(is_part))
        .then(|| rest.trim_start())
}

struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    closes: bool,
    span: Range<usize>,
}

impl<'a> Tag<'a> {
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start + 1..];
        // An attribute may hold a `>`, but nothing is looked for past the next tag's start.
        let mut is_quoted = false;
        let end = rest.bytes().take_while(|&byte| byte != b'<').position(|byte| {
            is_quoted ^= byte == b'"';
            byte == b'>' && !is_quoted
        })?;
        let tag = rest[..end].strip_prefix('/').unwrap_or(&rest[..end]);
        let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
        (is_name && !attributes.ends_with('/')).then(|| Self {
            name,
            attributes: attributes.trim(),
            closes: rest.starts_with('/'),
            span: start..start + end + 2,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::inline;

    #[test]
    fn only_what_was_typed_stays() {
        for (text, own) in [
            ("See <paste_1 id=\"a\">x\n\ny</paste_1 id=\"a\"> and go", "See and go"),
            ("<p_c id=\"a\">x</p_c id=\"b\">y</p_c id=\"a\">go", "go"),
            ("<note to=\"a > b\">\n<note>x</note>\n\ny</note>\ngo", "go"),
            ("[Image #1] [Image #2] No red. [Pasted text #1 +9 lines]", "No red."),
            ("$review $lint no red", "no red"),
            ("/team:review no red", "no red"),
            ("[$review](/skills/review/SKILL.md) no red", "no red"),
            ("/model", ""),
        ] {
            assert_eq!(inline(&unmarked(text)), own);
        }
        for text in [
            "Use <b>bold</b>, and Vec<T> if a < b",
            "Drop `<my-tag>x</my-tag>`",
            "Never write <p><b>this</b> here",
            "<div> is never closed",
            "$HOME is wrong, and [$5] (a price) is too",
            "/etc/hosts is wrong [see 1]",
        ] {
            assert_eq!(unmarked(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn wrappers_never_overlap(text in r#"(</?[ab]-x( i="1")?>|[<>"\né\[$]|\[Image #){0,24}"#) {
            let found = wrappers(&text);
            prop_assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
            let wrapped = format!("<z-z>{text}</z-z>");
            prop_assert_eq!(unmarked(&wrapped), "");
        }
    }
}
