//! Text that someone has ~~struck through~~.

use pulldown_cmark::{Event, Options, Parser, Tag};

/// What is left of a line and what was struck from it, if anything was.
pub fn split(line: &str) -> Option<(String, String)> {
    let (mut left, mut struck, mut done) = (String::new(), String::new(), 0);
    let events = Parser::new_ext(line, Options::ENABLE_STRIKETHROUGH).into_offset_iter();
    for (event, range) in events {
        // Markdown also strikes between single tildes, which people mean as "about" or "home".
        let is_struck = event == Event::Start(Tag::Strikethrough) && range.start >= done;
        if is_struck && line[range.clone()].starts_with("~~") {
            left.push_str(&line[done..range.start]);
            struck.extend([line[range.clone()].trim_matches('~'), " "]);
            done = range.end;
        }
    }
    (done > 0).then(|| (left + &line[done..], struck))
}

/// Whether nothing is left of a line but its timestamp, its label and what stands in brackets.
pub fn is_all(line: &str) -> bool {
    let Some((left, _)) = split(line) else { return false };
    let (mut depth, mut outside) = (0, String::new());
    for c in left.chars() {
        depth += i32::from("([".contains(c));
        outside.extend((depth <= 0).then_some(c));
        depth -= i32::from(")]".contains(c));
    }
    !outside.split_once(':').map_or(&*outside, |(_, value)| value).contains(char::is_alphanumeric)
}

/// The line without what was struck from it.
pub fn left(line: &str) -> String {
    split(line).map_or_else(|| line.to_owned(), |(left, _)| crate::text::inline(&left))
}
